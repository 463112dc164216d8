"""Quality flags, and the readings that they reject."""

import re

import numpy as np

from cigraph.errors import short_list
from cigraph.numerics import Flags
from cigraph.reading.result import Record
from cigraph.reading.table import Column, Table

_FLAG_NAME = r"\b(\w*flags?|qc\w*|qa|qn|qf|qualifiers?|validity|verification|prelim|attributes)\b| cd$"
_EVERYDAY_FLAG_NAME = r"\b(status|quality|valid|invalid)\b"  # "sleep quality" and "pump status" are measurements
_FILLERS = {"is", "data", "code", "level", "control", "value", "record", "reading", "measurement", "sensor"}
_INVALID = re.compile(
    r"\b(inv(al(id\w*)?|ld)?|not valid|bad|err(or)?|fault\w*|fail\w*|reject\w*|missing|void|calibration|maintenance|"
    r"ungültig)\b"
)
_STILL_VALID = re.compile(r"\b(no|not|without) (err|fault|fail|missing|bad|invalid)|still valid")
_LEGEND_ENTRY = re.compile(r"(?:^|\s)(-?\w{1,3}) ?(?:[=:,]| -) ?([A-Za-z](?:(?!\s\w{1,3} ?=)[^\n;,])*)")  # 3 = invalid


def is_flag(column: Column, columns: list[Column]) -> bool:
    surely, perhaps = column.mentions(_FLAG_NAME), column.mentions(_EVERYDAY_FLAG_NAME)
    if not column.numeric:
        return surely or perhaps or bool({"valid", "invalid"} & set(column.sample))
    if not (surely or perhaps) or not column.whole or (codes := len(np.unique(column.known))) > 12:
        return False
    subject = set(re.sub(_EVERYDAY_FLAG_NAME, "", column.words).split()) - _FILLERS
    about_readings = not subject or any(
        subject <= set(other.words.split()) and not other.mentions(_EVERYDAY_FLAG_NAME) for other in columns
    )
    yes_or_no = column.mentions("valid") and codes <= 3
    steady = np.count_nonzero(np.diff(column.known)) < 0.35 * len(column.known)
    return surely or (about_readings and bool(yes_or_no or steady))


def apply_flags(table: Table, flags: list[Column], channels: list[Column], record: Record) -> None:
    """Blank the readings whose flag plainly says that they are invalid."""
    if not flags:
        return
    legend = {code.lower() for code, meaning in _LEGEND_ENTRY.findall(table.remarks) if _says_invalid(meaning.lower())}
    outcomes = []
    for flag in flags:
        invalid, codes = _invalid_rows(flag, legend)
        owners = _owners(flag, flags, channels, table.columns) if codes else []
        count = sum(int((~np.isnan(channel.values[invalid])).sum()) for channel in owners)
        for channel in owners:
            channel.values[invalid] = np.nan
        if count:
            outcomes.append(f"{count:,} readings with {flag.name} = {short_list(codes)}")
    listed = short_list(outcomes)
    note = listed and f"Flagged as invalid, and taken as missing: {listed}."
    record.decide("quality_flags", listed or "no reading is flagged invalid", note)


def _says_invalid(text: str) -> bool:
    return bool(_INVALID.search(text.replace("_", " ")) and not _STILL_VALID.search(text))


def _invalid_rows(flag: Column, legend: set[str]) -> tuple[Flags, list[str]]:
    places, distinct = flag.distinct()
    texts = [text.lower().removesuffix(".0") for text in distinct.to_pylist()]
    codes = set(legend)
    if flag.mentions(r"\b(valid|validity|ok)\b"):
        codes |= {"0", "-1", "-99", "false", "f", "no", "n"}
    elif flag.mentions(r"\b(invalid|error|bad)\b"):
        codes |= {"1", "true", "t", "yes", "y"}
    elif flag.mentions(r"\b(qc|qartod)\b") and {"0", "1"} & set(texts):
        codes.add("9")  # invalid or missing in the schemes of AirNow, Argo and QARTOD alike
    if "v" in texts:
        codes.add("i")
    invalid = np.array([text in codes or _says_invalid(text) for text in texts], bool)
    return invalid[places], [text for text, bad in zip(texts, invalid, strict=True) if bad]


def _owners(flag: Column, flags: list[Column], channels: list[Column], columns: list[Column]) -> list[Column]:
    """The channel that a flag names, or else the one before it. A lone flag at either end speaks for the row."""
    named = [channel for channel in channels if f" {channel.words} " in f" {flag.words} "]
    if named:
        return [max(named, key=lambda channel: len(channel.words))]
    place = columns.index
    before = [channel for channel in channels if place(channel) < place(flag)]
    if not channels or (len(flags) == 1 and len(before) in (0, len(channels))):
        return channels
    flags_come_first = place(flags[0]) < place(channels[0]) and place(flags[-1]) < place(channels[-1])
    return channels[len(before) :][:1] if flags_come_first else before[-1:]
