"""Numbers that stand for a missing reading."""

import numpy as np

from cigraph.errors import DataError, short_list
from cigraph.numerics import Floats
from cigraph.reading.result import Record, option_names
from cigraph.settings.reading import NONE, ReadSettings

_NINES = {float(f"{'9' * whole}.{'9' * decimals}") for whole in range(1, 10) for decimals in range(5)}
_OTHER_CODES = (-200, -127, -888, -8888, -7777, -6999, -7999, -32767, -32768, 6999, 7999, 32767, 65535)
_CODES = np.array(sorted({*_OTHER_CODES, *(-code for code in _NINES), *(code for code in _NINES if code >= 99)}))
_FILL_VALUE = 1e20  # model output marks gaps with 1e20 to 1e38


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
    note = listed and f"{listed} marks a missing reading in {where} ({count:,} in all)."
    record.decide("missing_codes", listed or "none", note)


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
    if not len(rest):  # 99, 99.9 and 99.99 together are readings
        return [float(code) for code in codes if len(codes) == 1 or code < 0]
    return [
        float(code)
        for code, count in zip(codes, counts, strict=True)
        if _lies_far(code, rest[0], rest[-1], code in known) or _piles_up(code, count, rest, code in known)
    ]


def _lies_far(code: float, low: float, high: float, known: bool) -> bool:
    """Whether a code is well outside the range of the other readings."""
    gap, spread = max(low - code, code - high), high - low
    if code > 0:  # a humidity of 99 or a price of 999 may well top all the others
        return gap > max(0.2 * code, 0.25 * spread) if known else gap > max(0.5 * code, spread)
    if low >= 0:
        return True
    return gap > spread if code > -99 else gap > min(-0.8 * code, max(-0.2 * code, 0.25 * spread))


def _piles_up(code: float, count: int, rest: Floats, known: bool) -> bool:
    """Among real readings, a code shows as a pile far higher than its neighbours'. Humidity does pile up at 99."""
    place = np.searchsorted(rest, code)
    neighbours = np.unique(rest[max(place - 200, 0) : place + 200], return_counts=True)[1]
    return bool((code <= -99 or code >= 999) and count > (3 if known else 10) * neighbours.max())
