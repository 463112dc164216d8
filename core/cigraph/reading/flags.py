"""Quality flags, and the readings that they reject."""

import re

import numpy as np

from cigraph.errors import short_list
from cigraph.numerics import Flags
from cigraph.reading.questions import Journal, option_names
from cigraph.reading.spelling import VOCABULARY, says, words
from cigraph.reading.table import Column, Table, levels
from cigraph.settings.reading import ReadSettings
from cigraph.words import counted

_LEGEND_ENTRY = re.compile(
    r"(?m)(?:^|[\s,(])(-?\w{1,3}) ?(?:[=:]|(?<![a-zA-Z]),| -) ?([A-Za-z](?:(?!\s\w{1,3} ?=)[^\n,])*)"
)  # 3 = invalid


def _subject(column: Column) -> str:
    """What a flag's name is about: 'temp' for 'temp_QC', and nothing for 'Data quality'."""
    kinds = "|".join(VOCABULARY[meaning] for meaning in ("flag", "everyday_flag", "about_readings"))
    return " ".join(re.sub(rf"\b({kinds})\b", "", words(re.sub(r"[\[(].*", "", column.name) or column.name)).split())


def _named_by(flag: Column, columns: list[Column]) -> Column | None:
    """The column whose name the flag's name repeats: in full, or else without its unit."""
    others = [own for own in columns if own.numeric and not own.mentions("flag") and not own.mentions("everyday_flag")]
    if repeated := [other for other in others if f" {other.words} " in f" {flag.words} "]:
        return max(repeated, key=lambda other: len(other.words))
    subject = set(_subject(flag).split())
    fitting = [other for other in others if subject and subject <= set(other.words.split())]
    return fitting[0] if len(fitting) == 1 else None


def is_flag(column: Column, table: Table) -> bool:
    surely, perhaps = column.mentions("flag"), column.mentions("everyday_flag")
    if not (surely or perhaps):
        return bool({"valid", "invalid"} & set(column.sample)) if not column.numeric else _marks_gaps(column, table)
    owner = _named_by(column, table.columns)
    if not column.numeric:  # "air quality" and "pump status" are about something else
        return surely or owner is not None or not _subject(column)
    if owner is not None and (surely or re.search("source|uncert", column.words)):
        return True
    if levels(column.values) > (12 if column.whole or not surely else 50) or not (surely or column.whole):
        return False
    steady = np.count_nonzero(np.diff(column.known)) < 0.35 * len(column.values)
    yes_or_no = "valid" in column.words and levels(column.values) <= 3
    return surely or ((owner is not None or not _subject(column)) and bool(steady or yes_or_no))


def _marks_gaps(column: Column, table: Table) -> bool:
    """Whatever its name, a column of a few codes is a flag if one stands just where the column before is blank."""
    place = table.columns.index(column)
    before = table.columns[place - 1]
    few_codes = place > 0 and before.numeric and column.whole and levels(column.values[:2000]) <= 5
    if not few_codes or levels(before.values[:2000]) <= 12:
        return False
    blank = np.isnan(before.values) | (before.values <= -999)
    codes = column.values[blank]
    if len(codes) > 2 and not np.isnan(codes).any() and not np.isin(column.values[~blank], codes).any():
        return True
    unnamed = [other for other in table.columns[place % 2 :: 2] if other.unnamed and other.whole]
    return column in unnamed and sum(levels(other.values[:2000]) <= 5 for other in unnamed) >= 3


def apply_flags(table: Table, channels: list[Column], settings: ReadSettings, journal: Journal) -> None:
    """Blank the readings whose flag the user, the format, the file's legend or the flag's own words call invalid."""
    flags = table.having("flag")
    legend = {code.lower(): _says_invalid(meaning) for code, meaning in _LEGEND_ENTRY.findall(table.remarks)}
    given = {code.lower() for code in settings.invalid_flags}
    outcomes, unexplained = [], []
    for flag in flags:
        places, distinct = flag.distinct()
        texts = [text.lower().removesuffix(".0") for text in distinct.to_pylist()]
        invalid = np.isin(texts, list(given)) | _invalid_codes(flag, texts, legend)
        rows, count = invalid[places], 0
        for channel in _owners(flag, flags, channels, table) if invalid.any() else []:
            count += int((~np.isnan(channel.values[rows])).sum())
            channel.values[rows] = np.nan
        if count:
            outcomes.append(
                f"{counted(count, 'reading')} with {flag.name} = {short_list(distinct.filter(invalid).to_pylist())}"
            )
        elif not (flag.stated or invalid.any() or legend) and len(texts) > 1:
            unexplained.append(flag.name)
    listed = short_list(outcomes)
    if flags:
        journal.decide(
            "quality_flags",
            listed or "no reading is flagged invalid",
            listed and f"Flagged as invalid, and taken as missing: {listed}.",
        )
    if unexplained:
        journal.notes.append(
            f"The file does not explain the codes in {short_list(unexplained)}, so all readings were kept. "
            f"Name any that mean invalid with {option_names('invalid_flags')}."
        )


def _says_invalid(text: str) -> bool:
    return says(text, "invalid") and not says(text, "still_valid")


def _invalid_codes(flag: Column, texts: list[str], legend: dict[str, bool]) -> Flags:
    if flag.valid or flag.invalid:
        return np.array(
            [bool(re.fullmatch(flag.valid or flag.invalid, text, re.I)) != bool(flag.valid) for text in texts]
        )
    usual = max(set(flag.sample), key=flag.sample.count, default="").removesuffix(".0")
    codes = {"i"} if "v" in texts else set()
    if re.search(r"\b(valid|validity|ok)\b", flag.words):
        codes |= {"0", "-1", "-99", "false", "f", "no", "n"}
    elif re.search(r"\b(invalid|error|bad)\b", flag.words):
        codes |= {"1", "true", "t", "yes", "y"}
    elif re.search(r"\b(qc|qartod)\b", flag.words) and {"0", "1"} & set(texts):
        codes |= {"4", "9"} if usual == "1" else {"9"}  # in the scale on which 1 is good, 4 is bad
    return np.array([legend.get(text, text in codes or _says_invalid(text)) for text in texts], bool)


def _owners(flag: Column, flags: list[Column], channels: list[Column], table: Table) -> list[Column]:
    """The channel that a flag names, or else the one before it. A lone flag at either end speaks for the row."""
    # A channel whose every cell says "no data" still owns the flag beside it.
    owners = [
        column
        for column in table.columns
        if column in channels or (column.numeric and column.sample and not len(column.known))
    ]
    if named := _named_by(flag, table.columns):
        return [named]
    place = table.columns.index
    before = [owner for owner in owners if place(owner) < place(flag)]
    if len(flags) == 1 and len(before) in (0, len(owners)):
        return channels
    flags_come_first = place(flags[0]) < place(owners[0]) and place(flags[-1]) < place(owners[-1])
    return owners[len(before) :][:1] if flags_come_first else before[-1:]
