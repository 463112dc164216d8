"""Numbers that stand for a missing reading."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from cigraph.errors import short_list
from cigraph.numerics import Floats
from cigraph.reading.numbers import as_number
from cigraph.reading.questions import Journal
from cigraph.reading.series import Readings
from cigraph.reading.spelling import VOCABULARY
from cigraph.reading.table import Column

_NINES = {float(f"{'9' * whole}.{'9' * decimals}") for whole in range(1, 10) for decimals in range(5)}
_OTHERS = (-200, -127, -888, -8888, -7777, -6999, -7999, -32767, -32768, 6999, 7999, 32767, 65535, 77777, 88888)
_USUAL = np.array([*_OTHERS, *(-code for code in _NINES), *(code for code in _NINES if code >= 99)])
_CODES = np.union1d(_USUAL, _USUAL.astype(np.float32))
_FEWEST_LEVELS = 12  # with fewer distinct readings, such as a list of prices, a gap between them says little
_FILL_VALUE = 1e20  # model output marks gaps with 1e20 to 1e38


def _stated_codes(column: Column, remarks: str) -> list[float]:
    """The codes that the format states, or the file's own text: for all columns, or in a line about this one."""
    if not remarks.strip():
        return list(column.missing)
    number, meaning = r"(?<![\w.])(-?\d{2,}(?:\.\d+)?)(?![\w-])", VOCABULARY["no_reading"]
    own = "\n".join(re.findall(rf"(?m)^\W*{re.escape(column.name)} ?[=:].*", remarks))
    for_this = re.findall(rf"(?i){number} ?[=:] ?{meaning}", own)
    for_all = re.findall(rf"(?im)^\W*(?:missing|no ?data|fill|fehlwert)[a-z_ ]{{0,30}}[:=, ]+{number}\W*$", remarks)
    return [*column.missing, *map(float, for_this + for_all)]


def drop_codes(series: dict[str, Readings], remarks: str, given: tuple[str, ...], journal: Journal) -> None:
    """Replace the codes for a missing value by NaN, in place. Codes that are given or stated are the only ones."""
    numbers = [as_number(text, "missing_codes") for text in given]
    stated = {column: numbers or _stated_codes(column, remarks) for column in {own.column for own in series.values()}}
    codes = {name: stated[own.column] or missing_codes_in(own.values) for name, own in series.items()}
    if known := {code for found in codes.values() for code in found}:
        codes = {name: stated[own.column] or missing_codes_in(own.values, known) for name, own in series.items()}
    count, where, found = 0, [], set[float]()
    for name, values in ((name, series[name].values) for name in series if codes[name]):
        coded = np.isin(values, [*codes[name], *np.array(codes[name], np.float32)])
        if coded.any():
            found.update(np.unique(values[coded]))
            values[coded] = np.nan
            count += int(coded.sum())
            where.append(name)
    listed = short_list(dict.fromkeys(f"{code:.7g}" for code in sorted(found)))
    note = listed and f"{listed} marks a missing reading in {short_list(where)} ({count:,} in all)."
    journal.decide("missing_codes", listed or "none", note)


def missing_codes_in(values: ArrayLike, known: Collection[float] = ()) -> list[float]:
    """The usual codes, such as -999, that cannot be readings of this channel. `values` are in time order.

    Less is asked of a code that is `known` from another channel. A sensor's ceiling is a reading.
    """
    readings = np.asarray(values, float)
    low, high = np.fmin.reduce(readings, initial=np.inf), np.fmax.reduce(readings, initial=-np.inf)
    fills = [end for end in (low, high) if _FILL_VALUE <= abs(end) < np.inf and (np.abs(readings) < 1e10).any()]
    coded = np.isin(readings, [*_CODES[(low <= _CODES) & (high >= _CODES)], *fills])
    if not coded.any():
        return []
    codes, counts = np.unique(readings[coded], return_counts=True)
    rest = np.sort(readings[~coded & np.isfinite(readings)])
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
    few_levels = np.count_nonzero(np.diff(rest)) < _FEWEST_LEVELS - 1
    if code < 0 and few_levels and not known and low < 0:
        return code < 10 * low  # an inverter at rest may draw 100 or 200 W
    if code < 0:
        return low >= 0 or gap > (spread if code > -99 else min(-0.8 * code, max(-0.2 * code, 0.25 * spread)))
    if known:
        return gap > max(0.2 * code, 0.25 * spread)
    if few_levels or (count == 1 and code < 999):
        return code > 10 * high and gap > spread  # a price of 999, or one reading of 99, may well top the others
    return gap > max(0.5 * code, spread)


def _piles_up(code: float, count: int, rest: Floats, known: bool) -> bool:
    """Among real readings, a code shows as a pile far higher than its neighbours'. At their top, that is a ceiling."""
    place = np.searchsorted(rest, code)
    neighbours = np.unique(rest[max(place - 200, 0) : place + 200], return_counts=True)[1]
    could_be_code = code <= -99 or (code >= 999 and (known or place < len(rest)))
    return bool(could_be_code and count > (3 if known else 10) * neighbours.max())
