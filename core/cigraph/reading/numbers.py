"""From cells to numbers, whichever marks they use for decimals and thousands."""

import re
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.errors import short_list
from cigraph.numerics import Flags, Floats
from cigraph.reading.result import Ambiguous, Record
from cigraph.reading.spelling import MISSING_WORDS, NUMBER, Kind
from cigraph.reading.table import Column, Table, folded, matches
from cigraph.settings.reading import ReadSettings

_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1.234 is a little over one, or over a thousand
_SPELLINGS = {
    "point": r"^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d\d\d?)*,\d{3})(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$",
    "comma": r"^[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?$",
}
_COMMAS_FOR_BOTH = r"^([-+]?\d{1,3}),(\d{3})(?:,(\d{3}))?,(\d\d?)$"  # 1,234,5
_MULTIPLES = {"k": 1e3, "m": 1e6, "b": 1e9}
_SWITCHES = {"true": 1, "on": 1, "yes": 1, "false": 0, "off": 0, "no": 0}


def floats(texts: pa.Array) -> Floats:
    """Digits as numbers, with NaN for empty text."""
    return np.array(pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.float64()).to_numpy(zero_copy_only=False))


class _Spelt:
    """A column's distinct cells, read with a decimal point and with a decimal comma."""

    def __init__(self, column: Column, separator: str) -> None:
        self.column = column
        self.places, self.texts = column.distinct()
        texts = folded(self.texts)
        self.missing = pc.is_in(texts, pa.array(MISSING_WORDS)).to_numpy(zero_copy_only=False)
        digits, self.factor, self.limits = self._undressed(texts)
        self.comma_groups = bool(matches(digits, r",\d{3}[,.]").any())
        if self.comma_groups:
            digits = pc.replace_substring_regex(digits, _COMMAS_FOR_BOTH, r"\1\2\3,\4")
        self.readings = {}
        for mark, spelling in _SPELLINGS.items():
            plain = pc.replace_substring(pc.if_else(matches(digits, spelling), digits, ""), ".,"[mark == "point"], "")
            self.readings[mark] = floats(pc.utf8_ltrim(pc.replace_substring(plain, ",", "."), "+"))
        self.either = matches(digits, _EITHER)
        point, comma = (~np.isnan(reading) for reading in self.readings.values())
        votes = {"point": (point & ~comma).sum(), "comma": (comma & ~point).sum()}
        # The mark that the column itself shows. A stray cell, such as a total, does not outweigh all the others.
        lead = max(votes.values()) - 0.03 * self.either.sum()
        by_size = self._mark_by_size(separator) if lead <= 1 else None
        self.mark = by_size or (max(votes, key=votes.__getitem__) if lead > 0 else None)
        self.comma_groups |= by_size == "point"
        self.comma_is_decimal = bool(votes["comma"])

    def _undressed(self, texts: pa.Array) -> tuple[pa.Array, Floats, Flags]:
        """The digits without signs of currency and units, the factor that these stand for, and which are limits."""
        factor, limits = np.ones(len(texts)), np.zeros(len(texts), bool)
        dressed = matches(texts, r"[^-+\d.,]|\d-$") & ~self.missing
        if dressed.any():
            parts = pc.extract_regex(texts.filter(dressed), f"^{NUMBER}$")
            before, sign, digits, minus, unit = (field.fill_null("") for field in parts.flatten())
            units = unit.to_numpy(zero_copy_only=False)
            rows = np.bincount(self.places, minlength=len(texts))
            usual = pc.mode(unit.dictionary_encode().indices)[0]["mode"].as_py()
            same = units == unit.unique()[usual].as_py()
            if set(units) <= {"", *_MULTIPLES} and len(set(units)) > 1:
                scale = np.array([_MULTIPLES.get(letter, 1) for letter in units])
            else:  # a unit counts if the column has it throughout; a stray letter may mean anything
                throughout = 2 * rows[dressed][same].sum() > rows[~self.missing].sum()
                scale = np.where((units == "") | (same & throughout), 1, np.nan)
            negative = matches(before, r"\(") | matches(sign, "-") | matches(minus, "-")
            factor[dressed] = np.where(negative, -scale, scale)
            limits[dressed] = matches(before, "[<>≤≥]")
            digits = pc.replace_substring(pc.replace_substring_regex(digits, "[ '’]", ""), "d", "e")
            texts = pc.replace_with_mask(texts, pa.array(dressed), digits)
        return texts, factor, limits

    def _mark_by_size(self, separator: str) -> str | None:
        """In 850, 990, 1.030 the mark must group thousands: as decimals, the series would leap a thousandfold."""
        point, comma = self.readings.values()
        bare = point[(point == comma) & (point > 0) & (point != 999)]
        if not (self.either.any() and len(bare)) or bare.max() >= 1000:
            return None
        # More proof is needed against the decimal mark that goes with the separator, and none will do in a plain CSV.
        needed = 3 if self.usual_mark(separator) is None else np.inf if separator == "," else 30
        if np.median(bare) < needed * np.median(np.fmin(np.abs(point), np.abs(comma))[self.either]):
            return None
        return "point" if "," in self.example() else "comma"

    def usual_mark(self, separator: str) -> str | None:
        """The mark in the doubtful cells, if it is the decimal mark that usually goes with the separator."""
        mark = "comma" if "," in self.example() else "point"
        return mark if (mark == "comma") == (separator == ";") else None

    def example(self) -> str:
        return str(self.texts[int(self.either.argmax())])

    def question(self) -> Ambiguous:
        point, comma = (f"{reading[self.either.argmax()]:g}" for reading in self.readings.values())
        asked = f"In the column {self.column.name}, is {self.example()} the number {point} or {comma}?"
        return Ambiguous(asked, "decimal", {point: "point", comma: "comma"})

    def values(self, mark: str) -> Floats:
        other = self.readings["comma" if mark == "point" else "point"]
        return np.where(np.isnan(self.readings[mark]), other, self.readings[mark]) * self.factor


def read_numbers(table: Table, settings: ReadSettings, record: Record) -> None:
    """Fill in the values of every column that is mostly numbers."""
    spelt, undecided, votes = [], [], {"point": 0, "comma": 0}
    for column in table.columns:
        if column.kind is Kind.TIME or (column.kind is Kind.TEXT and not _worth_a_try(column, settings)):
            continue
        plain = _plain_numbers(column)
        dots = "mixed" if plain is None else _dots(column)
        overruled = dots == "decimal" and settings.decimal == "comma" and not column.typed
        if plain is None or dots == "mixed" or overruled:
            spelt.append(_Spelt(column, table.separator))
            if spelt[-1].mark:
                votes[spelt[-1].mark] += 1
        else:
            column.values = plain
            votes["point"] += dots == "decimal"
            undecided += [column] * (dots == "either")
    if undecided and not any(votes.values()) and table.separator == ";":
        spelt.append(_Spelt(undecided.pop(0), table.separator))
    mark = _decimal_mark(spelt, votes, table.separator) if settings.decimal == "auto" else settings.decimal
    note = "Numbers have a decimal comma: 1,5 is one and a half, and 1.500 is fifteen hundred."
    record.decide("decimal", mark, note if mark == "comma" else "")
    if mark == "comma":
        spelt += [_Spelt(column, table.separator) for column in undecided]
    _fill_all(spelt, mark, settings, record)


def _fill_all(spelt: list[_Spelt], mark: str, settings: ReadSettings, record: Record) -> None:
    """Each column by its own decimal mark if it shows one, and otherwise by the file's."""
    auto = settings.decimal == "auto"
    # Where commas both group thousands and mark decimals, no column can speak for another.
    commas_for_both = any(cells.comma_groups for cells in spelt) and any(cells.comma_is_decimal for cells in spelt)
    for cells in spelt:
        own = None if cells.comma_groups and cells.comma_is_decimal else cells.mark
        if auto and commas_for_both and not own and cells.either.any():
            raise cells.question()
        _fill(cells, own if own and (auto or commas_for_both) else mark, _worth_a_try(cells.column, settings))
    if limited := [cells.column.name for cells in spelt if cells.limits.any() and cells.column.numeric]:
        record.notes.append(f"In {short_list(limited)}, readings such as '<5' were taken at their limit.")


def _dots(column: Column) -> str:
    """What the dots are in a column of plain numbers, as far as that can be seen without reading each cell."""
    if column.typed:
        return "decimal" if pa.types.is_floating(column.cells.type) else "none"
    dotted = [cell for cell in column.sample if "." in cell]
    sure = len(dotted) - len(list(filter(re.compile(_EITHER).match, dotted)))
    if sure > 1 or sure == len(dotted) > 0:
        return "decimal"
    has_dot = pc.match_substring(column.cells, ".")
    return "none" if not pc.any(has_dot).as_py() else "either" if pc.all(has_dot).as_py() else "mixed"


def _worth_a_try(column: Column, settings: ReadSettings) -> bool:
    """A long table may keep words and numbers in one column."""
    return column.name in settings.keep_columns or column.words in ("value", "state")


def _plain_numbers(column: Column) -> Floats | None:
    cells = column.cells
    if not column.typed and not MISSING_WORDS.isdisjoint(column.sample):
        cells = pc.if_else(pc.is_in(pc.ascii_lower(cells), pa.array(MISSING_WORDS)), None, cells)
    with suppress(pa.ArrowInvalid):
        cells[:100].cast(pa.float64(), safe=False)  # a cast that fails is slow, so fail early
        values = np.concatenate([[], *cells.cast(pa.float64(), safe=False).chunks])
        values[np.isinf(values)] = np.nan
        return values
    return None


def _decimal_mark(spelt: list[_Spelt], votes: dict[str, int], separator: str) -> str:
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    doubtful = [cells for cells in spelt if cells.either.any()]
    if mark := (doubtful[0].usual_mark(separator) if doubtful else "point"):
        return mark
    raise doubtful[0].question()


def _fill(cells: _Spelt, mark: str, lenient: bool) -> None:
    values = cells.values(mark)
    values[np.isinf(values)] = np.nan
    if lenient and np.isnan(values).all():
        values = np.array([_SWITCHES.get(text.lower(), np.nan) for text in cells.texts.to_pylist()], float)
    unreadable = np.flatnonzero((np.isnan(values) & ~cells.missing)[cells.places])
    readable = int((~np.isnan(values))[cells.places].sum())
    if readable >= len(unreadable) or (lenient and readable):
        cells.column.values, cells.column.unreadable = values[cells.places], unreadable
