"""From cells to numbers, whichever marks they use for decimals and thousands."""

import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.errors import DataError, short_list
from cigraph.numerics import Flags, Floats
from cigraph.reading.questions import Ambiguous, Journal, option_names
from cigraph.reading.spelling import EITHER, MISSING_WORDS, NUMBER, Kind
from cigraph.reading.table import Column, Table, floats, folded, matches
from cigraph.settings.reading import NONE, ReadSettings

_SPELLINGS = {
    "point": r"^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3})(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$",
    "comma": r"^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?$",
}
_LARGEST = 1e300  # sums of anything larger could be infinite
_OTHER = {"point": "comma", "comma": "point"}
_COMMAS_FOR_BOTH = r"^([-+]?\d{1,3}),(\d{3})(?:,(\d{3}))?,(\d\d?)$"  # 1,234,5
_MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9}
_SWITCHES = {"true|on|yes": 1.0, "false|off|no": 0.0}


def as_number(text: str, option: str) -> float:
    try:
        return np.nan if text == NONE else float(text.replace(",", "."))
    except ValueError:
        raise DataError(f"Give {option_names(option)} numbers or 'none', and not '{text}'.") from None


class _Spelt:
    """A column's distinct cells, read with a decimal point and with a decimal comma."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.places, texts = column.distinct()
        self.texts = folded(texts)
        self.missing = pc.is_in(self.texts, pa.array(MISSING_WORDS)).to_numpy(zero_copy_only=False)
        digits, self.factor, self.limits = self._undressed(pc.utf8_ltrim(self.texts, "'"))
        self.both_ways = bool(matches(digits, _COMMAS_FOR_BOTH).any())
        if self.both_ways:
            digits = pc.replace_substring_regex(digits, _COMMAS_FOR_BOTH, r"\1\2\3,\4")
        self.readings = {}
        for (mark, spelling), grouping in zip(_SPELLINGS.items(), ",.", strict=True):
            plain = pc.replace_substring(pc.if_else(matches(digits, spelling), digits, ""), grouping, "")
            self.readings[mark] = floats(pc.utf8_ltrim(pc.replace_substring(plain, ",", "."), "+"))
        self.either = matches(digits, EITHER)
        self.example = digits[int(self.either.argmax())].as_py()
        self.written = "comma" if "," in self.example else "point"  # the mark in the cells that could be either
        point, comma = (~np.isnan(reading) for reading in self.readings.values())
        votes = {"point": (point & ~comma).sum(), "comma": (comma & ~point).sum()}
        # The mark that the column itself shows. A stray cell, such as a total, does not outweigh all the others.
        shown = max(votes.values()) > 0.03 * self.either.sum() and not (self.both_ways and self.either.any())
        self.mark = max(votes, key=votes.__getitem__) if shown else ""

    def _undressed(self, texts: pa.Array) -> tuple[pa.Array, Floats, Flags]:
        """The digits without signs of currency and units, the factor that these stand for, and which are limits."""
        factor, limits = np.ones(len(texts)), np.zeros(len(texts), bool)
        dressed = matches(texts, r"[^-+\d.,]|\d-$") & ~self.missing
        if not dressed.any():
            return texts, factor, limits
        parts = pc.extract_regex(texts.filter(dressed), f"^{NUMBER}$")
        before, sign, digits, minus, unit = (field.fill_null("") for field in parts.flatten())
        units, rows = unit.to_numpy(zero_copy_only=False), np.bincount(self.places, minlength=len(texts))
        found = Counter(filter(None, units))
        usual = units == max(found, key=found.__getitem__, default="")
        bare = texts.filter(~dressed & ~self.missing)
        # 1.2K beside 939 is a multiple. Throughout a column, or beside larger bare numbers, the letter is a unit.
        if found.keys() <= _MULTIPLES.keys() and (
            len(found) > 1 or ("k" in found and matches(bare, r"^-?\d{3}$").any())
        ):
            scale = np.array([_MULTIPLES.get(letter, 1) for letter in units])
        else:  # a stray letter may mean anything
            throughout = 2 * rows[dressed][usual].sum() > rows[~self.missing].sum()
            scale = np.where((units == "") | (usual & throughout), 1, np.nan)
        negative = matches(before, r"\(") | matches(sign, "-") | matches(minus, "-")
        factor[dressed], limits[dressed] = np.where(negative, -scale, scale), matches(before, "[<>≤≥]")
        digits = pc.replace_substring(pc.replace_substring_regex(digits, "[ '’]", ""), "d", "e")
        return pc.replace_with_mask(texts, pa.array(dressed), digits), factor, limits

    def leap(self) -> float:
        """By how many powers of ten the series leaps more between 990 and 1.030 as decimals than as thousands."""
        small, large = (np.abs(self.readings[mark]) for mark in (self.written, _OTHER[self.written]))
        bare = (small == large) & (small > 0) & (small != 999)
        places = self.places[(bare | self.either)[self.places]]
        changes = np.flatnonzero(np.diff(self.either[places]))
        if not len(changes) or (small[bare] >= 1000).any():
            return 0
        as_decimals, as_thousands = (
            np.abs(np.log10(size[places[changes + 1]] / size[places[changes]])) for size in (small, large)
        )
        leap = float(np.nan_to_num(np.median(as_decimals - as_thousands)))
        return leap if len(changes) > 2 else max(leap, 0)  # one small number may be a count below the table

    def question(self, table: Table) -> Ambiguous:
        point, comma = (f"{reading[self.either.argmax()]:g}" for reading in self.readings.values())
        asked = f"In the column {self.column.name}, is {self.example} the number {point} or {comma}?"
        return Ambiguous(asked, "decimal", {point: "point", comma: "comma"}, table.lines[self.either[self.places]][:3])

    def fill(self, mark: str, word_values: dict[str, float]) -> None:
        values = np.where(np.isnan(self.readings[mark]), self.readings[_OTHER[mark]], self.readings[mark]) * self.factor
        values[np.abs(values) > _LARGEST] = np.nan
        wanted, understood = _is_wanted(self.column), self.missing.copy()
        if wanted and np.isnan(values).all():
            word_values = _SWITCHES | word_values
        for word, value in word_values.items():
            found = matches(self.texts, f"(?i)^(?:{word})$")
            values[found], understood[found] = value, True
        unread = np.isnan(values) & ~understood
        unreadable, readable = np.flatnonzero(unread[self.places]), int((~np.isnan(values))[self.places].sum())
        one_word = unread.sum() <= 2 and (~np.isnan(values)).sum() >= 4  # such as 'calm' or 'dry', however often
        if readable >= len(unreadable) or one_word or (wanted and readable):
            self.column.values, self.column.unreadable = values[self.places], unreadable


def read_numbers(table: Table, settings: ReadSettings, journal: Journal) -> None:
    """Fill in the values of every column that is mostly numbers."""
    spelt, either, votes = [], [], Counter[str]()
    for column in table.columns:
        if column.numeric or column.role in ("left out", "site", "parameter") or not _has_numbers(column):
            continue
        dots = _read_plain(column)
        if dots == "decimal":
            votes["point"] += 1
        elif dots == "either":
            either.append(column)
        elif dots == "mixed":
            spelt.append(_Spelt(column))
    votes.update(cells.mark for cells in spelt if cells.mark)
    points_in_doubt = votes["comma"] or table.separator == ";" or not all(cells.mark for cells in spelt)
    if points_in_doubt or settings.decimal == "comma":
        spelt += map(_Spelt, either)
    doubtful = [cells for cells in spelt if not cells.mark and cells.either.any()]
    if settings.decimal == "auto" and doubtful:
        _settle_marks(doubtful, votes, table, journal)
    mark = settings.decimal
    if mark == "auto":
        mark = "comma" if votes["comma"] > votes["point"] else "point"
    note = "Numbers have a decimal comma: 1,5 is one and a half, and 1.500 is fifteen hundred."
    journal.decide("decimal", mark, note if mark == "comma" else "")
    given = {re.escape(word.lower()): as_number(value, "word_values") for word, value in settings.word_values}
    for cells in spelt:
        cells.fill(cells.mark or mark, {**cells.column.word_values, **given})
    if limited := [cells.column.name for cells in spelt if cells.limits.any() and cells.column.numeric]:
        journal.notes.append(f"In {short_list(limited)}, readings such as '<5' were taken at their limit.")


def _is_wanted(column: Column) -> bool:
    """Whether even a few numbers among words are worth reading. A long table may keep both in one column."""
    return column.role in ("channel", "value") or column.is_called("value") or bool(column.word_values)


def _has_numbers(column: Column) -> bool:
    if column.kind is not Kind.TEXT or _is_wanted(column):
        return column.kind is not Kind.TIME
    words = {cell for cell in column.sample if cell[:1].isalpha()}
    return len(words) in (1, 2) and bool(matches(column.cells, r"^\s*-?\d").any())


def _read_plain(column: Column) -> str:
    """Read a column of plain numbers, and say what its dots are. 'mixed' means that each cell needs a look."""
    cells = column.cells
    if column.word_values:
        return "mixed"
    if not column.typed and not MISSING_WORDS.isdisjoint(column.sample):
        cells = pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(MISSING_WORDS)), None, cells)
    with suppress(pa.ArrowInvalid):
        cells[:100].cast(pa.float64(), safe=False)  # a cast that fails is slow, so fail early
        column.values = np.concatenate([[], *cells.cast(pa.float64(), safe=False).chunks])
        if max(np.fmax.reduce(column.values, initial=0), -np.fmin.reduce(column.values, initial=0)) > _LARGEST:
            column.values[np.abs(column.values) > _LARGEST] = np.nan
        if column.typed:
            return "decimal" if pa.types.is_floating(cells.type) else "none"
        dotted = [cell for cell in column.sample if "." in cell]
        sure = sum(not re.match(EITHER, cell) for cell in dotted)
        if sure > 1 or sure == len(dotted) > 0:
            return "decimal"
        has_dot = pc.match_substring(cells, ".")
        if not pc.any(has_dot).as_py():
            return "none"
        return "either" if pc.all(has_dot).as_py() else "mixed"
    return "mixed"


def _settle_marks(doubtful: list[_Spelt], votes: Counter[str], table: Table, journal: Journal) -> None:
    """Decide what 1.234 means where a column's spelling does not say: by its sizes, or else by the other columns."""
    usual = "comma" if table.separator == ";" else "point"
    for cells in doubtful:
        leap, expected = cells.leap(), cells.written == max(votes, key=votes.__getitem__, default=usual)
        if leap > (2 if expected else 0):
            cells.mark = _OTHER[cells.written]
            journal.notes.append(
                f"In {cells.column.name}, the mark in {cells.example} groups thousands, as the numbers beside it show."
            )
        elif leap > 1:
            raise cells.question(table)
        elif leap < -2:
            cells.mark = cells.written
    shown = +votes or Counter(cells.mark for cells in doubtful if cells.mark)
    others = set(table.columns) - {cells.column for cells in doubtful}
    samples = (cell for column in others if column.kind is Kind.NUMBER for cell in column.sample)
    never_groups = any(re.search(r",\d{3}$|^-?\d{4}", cell) for cell in samples)
    for cells in (cells for cells in doubtful if not cells.mark):
        if cells.written == "comma" and set(shown) == {"comma"}:
            settled = never_groups and not cells.both_ways  # beside 1,5, a column like 1,234 may be another program's
        elif len(shown) > 1:
            settled = cells.written == "point" and table.separator == "," and shown["point"] > shown["comma"]
        else:
            settled = not cells.both_ways and (bool(shown) or cells.written == usual)
        if not settled:
            raise cells.question(table)
        cells.mark = max(shown, key=shown.__getitem__, default=usual)
    votes.update(cells.mark for cells in doubtful if not +votes)
