"""Numbers that stand for a missing reading."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from cigraph.errors import DataError, short_list
from cigraph.numerics import Floats
from cigraph.reading.result import Record, option_names
from cigraph.settings.reading import NONE, ReadSettings

_NINES = {float(f"{'9' * whole}.{'9' * decimals}") for whole in range(1, 10) for decimals in range(5)}
_OTHERS = (-200, -127, -888, -8888, -7777, -6999, -7999, -32767, -32768, 6999, 7999, 32767, 65535, 77777, 88888)
_USUAL = np.array([*_OTHERS, *(-code for code in _NINES), *(code for code in _NINES if code >= 99)])
_CODES = np.union1d(_USUAL, _USUAL.astype(np.float32))
_FEWEST_LEVELS = 12  # with fewer distinct readings, such as a list of prices, a gap between them says little
_FILL_VALUE = 1e20  # model output marks gaps with 1e20 to 1e38


def drop_codes(columns: dict[str, Floats], settings: ReadSettings, record: Record) -> None:
    """Replace the codes for a missing value by NaN, in place."""
    if settings.missing_codes:
        given = _given_codes(settings.missing_codes)
        found = {name: [code for code in given if (values == code).any()] for name, values in columns.items()}
    else:
        found = {name: missing_codes_in(values) for name, values in columns.items()}
        if known := {code for codes in found.values() for code in codes}:
            found = {name: missing_codes_in(values, known) for name, values in columns.items()}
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


def missing_codes_in(values: ArrayLike, known: Collection[float] = ()) -> list[float]:
    """The usual codes, such as -999, that cannot be readings of this channel. `values` are in time order.

    Less is asked of a code that is `known` from another channel. A sensor's ceiling is a reading.
    """
    readings = np.asarray(values, float)
    readings = readings[np.isfinite(readings)]
    if not len(readings):
        return []
    low, high = readings.min(), readings.max()
    fills = [end for end in (low, high) if abs(end) >= _FILL_VALUE and np.abs(readings).min() < 1e10]
    coded = np.isin(readings, [*_CODES[(low <= _CODES) & (high >= _CODES)], *fills])
    if not coded.any():
        return []
    codes, counts = np.unique(readings[coded], return_counts=True)
    rest = np.sort(readings[~coded])
    if not len(rest):  # 99, 99.9 and 99.99 together are readings
        return [float(code) for code in codes if len(codes) == 1 or code < 0]
    return [
        float(code)
        for code, count in zip(codes, counts, strict=True)
        if _lies_apart(code, count, rest, code in known) or _piles_up(code, count, rest, code in known)
    ]


def _lies_apart(code: float, count: int, rest: Floats, known: bool) -> bool:
    strays = min(count - 1, len(rest) // 100)  # a wild reading or two must not hide a code that recurs
    low, high = rest[strays], rest[-1 - strays]
    gap, spread = max(low - code, code - high), high - low
    if code < 0:
        return low >= 0 or gap > (spread if code > -99 else min(-0.8 * code, max(-0.2 * code, 0.25 * spread)))
    if known:
        return gap > max(0.2 * code, 0.25 * spread)
    if np.count_nonzero(np.diff(rest)) < _FEWEST_LEVELS - 1 or (count == 1 and code < 999):
        return code > 10 * high and gap > spread  # a price of 999, or one reading of 99, may well top the others
    return gap > max(0.5 * code, spread)


def _piles_up(code: float, count: int, rest: Floats, known: bool) -> bool:
    """Among real readings, a code shows as a pile far higher than its neighbours'. At their top, that is a ceiling."""
    place = np.searchsorted(rest, code)
    neighbours = np.unique(rest[max(place - 200, 0) : place + 200], return_counts=True)[1]
    could_be_code = code <= -99 or (code >= 999 and (known or place < len(rest)))
    return bool(could_be_code and count > (3 if known else 10) * neighbours.max())
