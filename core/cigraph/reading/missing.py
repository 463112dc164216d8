"""Numbers that are not readings: codes for a missing value, and values that a flag rejects."""

import re

import numpy as np

from cigraph.errors import DataError, short_list
from cigraph.numerics import Flags, Floats
from cigraph.reading.result import Record, option_names
from cigraph.reading.table import Column, Table
from cigraph.settings.reading import NONE, ReadSettings

_NINES = {float(f"{'9' * whole}.{'9' * decimals}") for whole in range(1, 10) for decimals in range(5)}
_OTHER_CODES = (-200, -127, -888, -8888, -7777, -6999, -7999, -32767, -32768, 6999, 7999, 32767, 65535)
_CODES = np.array(sorted({*_OTHER_CODES, *(-code for code in _NINES), *(code for code in _NINES if code >= 99)}))
_FILL_VALUE = 1e20  # model output marks gaps with 1e20 to 1e38
_INVALID = re.compile(
    r"\b(inv(al(id\w*)?|ld)?|not valid|bad|err(or)?|fault\w*|fail\w*|reject\w*|missing|void|calibration|maintenance|"
    r"ungültig)\b"
)
_STILL_VALID = re.compile(r"\b(no|not|without) (err|fault|fail|missing|bad|invalid)|still valid")


def drop_codes(columns: dict[str, Floats], settings: ReadSettings, record: Record) -> None:
    """Replace the codes for a missing value by NaN, in place."""
    if settings.missing_codes:
        given = _given_codes(settings.missing_codes)
        found = {name: [code for code in given if (values == code).any()] for name, values in columns.items()}
    else:
        found = {name: _codes_in(values, set()) for name, values in columns.items()}
        if known := {code for codes in found.values() for code in codes}:
            found = {name: _codes_in(values, known) for name, values in columns.items()}
    count = 0
    for name, codes in found.items():
        if codes:
            coded = np.isin(columns[name], codes)
            columns[name][coded] = np.nan
            count += int(coded.sum())
    listed = short_list(f"{code:.10g}" for code in sorted({code for codes in found.values() for code in codes}))
    where = short_list(name for name, codes in found.items() if codes)
    record.decide(
        "missing_codes",
        listed or "none",
        f"{listed} marks a missing reading in {where} ({count:,} in all)." if count else "",
    )


def _given_codes(texts: tuple[str, ...]) -> list[float]:
    try:
        return [float(text.replace(",", ".")) for text in texts if text != NONE]
    except ValueError:
        raise DataError(
            f"Give {option_names('missing_codes')} numbers or 'none'. Words count as missing anyway."
        ) from None


def _codes_in(values: Floats, known: set[float]) -> list[float]:
    """The usual codes that stand apart from a channel's readings. Less is asked of one that is `known` from another."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if max(-low, high) < _FILL_VALUE and not np.isin(values, _CODES[(low <= _CODES) & (high >= _CODES)]).any():
        return []
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    ends = [code for code in {*ordered[:1], *ordered[-1:]} if abs(code) >= _FILL_VALUE and np.abs(ordered).min() < 1e10]
    codes = np.array([*_CODES, *ends])
    counts = np.searchsorted(ordered, codes, "right") - np.searchsorted(ordered, codes)
    codes, counts = codes[counts > 0], counts[counts > 0]
    if not len(codes):
        return []
    rest = ordered[~np.isin(ordered, codes)]
    if not len(rest):
        return codes.tolist()
    return [
        float(code)
        for code, count in zip(codes, counts, strict=True)
        if _stands_apart(code, count, rest, code in known)
    ]


def _stands_apart(code: float, count: int, rest: Floats, known: bool) -> bool:
    low, high = rest[0], rest[-1]
    gap = max(low - code, code - high)
    if (code <= -99 and gap > -0.8 * code) or code < 0 <= low:
        return True
    if abs(code) < 99:
        return bool(gap > high - low)
    if gap > max(0.2 * abs(code), (0.25 if known or code < 0 else 1) * (high - low)):
        return True
    # Among real readings, a code shows as a pile far higher than those of its neighbours. Humidity does pile up at 99.
    place = np.searchsorted(rest, code)
    neighbours = np.unique(rest[max(place - 200, 0) : place + 200], return_counts=True)[1]
    return bool((code < 0 or code >= 999) and count > (3 if known else 10) * neighbours.max())


def apply_flags(table: Table, flags: list[Column], channels: list[Column], record: Record) -> None:
    """Blank the readings whose flag plainly says that they are invalid."""
    legend = {
        code.lower()
        for code, meaning in re.findall(
            r"(?:^|\s)(-?\w{1,3}) ?(?:[=:,]| -) ?([A-Za-z](?:(?!\s\w{1,3} ?=)[^\n;,])*)", table.remarks
        )
        if _says_invalid(meaning.lower())
    }
    outcomes = []
    for flag in flags:
        invalid, codes = _invalid_rows(flag, legend)
        owners = _owners(flag, flags, channels, table.columns) if codes else []
        count = sum(int((~np.isnan(channel.values[invalid])).sum()) for channel in owners)
        for channel in owners:
            channel.values[invalid] = np.nan
        if count:
            outcomes.append(f"{count:,} readings with {flag.name} = {short_list(codes)}")
    if flags:
        listed = short_list(outcomes)
        record.decide(
            "quality_flags",
            listed or "no reading is flagged invalid",
            listed and f"Flagged as invalid, and taken as missing: {listed}.",
        )


def _says_invalid(text: str) -> bool:
    return bool(_INVALID.search(text.replace("_", " ")) and not _STILL_VALID.search(text))


def _invalid_rows(flag: Column, legend: set[str]) -> tuple[Flags, list[str]]:
    places, distinct = flag.distinct()
    texts = [text.lower().removesuffix(".0") for text in distinct.to_pylist()]
    codes = set(legend)
    if re.search(r"\b(valid|validity|ok)\b", flag.words):
        codes |= {"0", "-1", "-99", "false", "f", "no", "n"}
    elif re.search(r"\b(invalid|error|bad)\b", flag.words):
        codes |= {"1", "true", "t", "yes", "y"}
    elif re.search(r"\b(qc|qartod)\b", flag.words) and {"0", "1"} & set(texts):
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
    place = columns.index(flag)
    before = [channel for channel in channels if columns.index(channel) < place]
    if len(flags) == 1 and len(before) in (0, len(channels)):
        return channels
    if (
        channels
        and columns.index(flags[0]) < columns.index(channels[0])
        and columns.index(flags[-1]) < columns.index(channels[-1])
    ):
        return channels[len(before) :][:1]  # this file puts each flag first
    return before[-1:]
