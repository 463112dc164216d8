"""Times that are counts: from a well-known start, as Unix time is, or from the start of the recording."""

import re

import numpy as np

from cigraph.reading.dates import EPOCH, Stamps, after, assemble, read_clock, read_dates
from cigraph.reading.spelling import DATES, DATES_LIKE_NUMBERS, STAMP_NAME, TIME_NAME
from cigraph.reading.table import Column, is_steady
from cigraph.reading.time_parts import is_clock

UNIX_TIME = "Unix time"
_DAY = 86400
# Counts of days: the range of their values, and their value on 1 January 1970.
_DAY_COUNTS = {
    "spreadsheet days": (1e4, 7e4, 25569),
    "MATLAB days": (7e5, 7.6e5, 719529),
    "Julian days": (2.4e6, 2.5e6, 2440587.5),
}
_SHORT_UNITS = {"ms|msec|millis|milliseconds": 1e-3, "s|secs?|seconds?": 1, "mins?|minutes?": 60, "h|hrs?|hours?": 3600}
_UNITS = _SHORT_UNITS | {"d|days?": _DAY}
_DURATION_NAME = rf"\b({'|'.join(_SHORT_UNITS)}|elapsed)$"
_ELAPSED_NAME = (
    rf"((elapsed|relative|rel|run|test) )?(time|t|zeit|timestamp|elapsed|x value)( in)?( ({'|'.join(_UNITS)}))?|"
    r"seconds?|secs|millis|minutes?|hours?|days?"
)


def counted_time(column: Column, order: str, chosen: bool, first: bool) -> Stamps | None:
    """A number that counts days or seconds from a well-known start, or a year with a month or a fraction."""
    named = chosen or column.mentions(TIME_NAME)
    if not (named or first) or not len(column.known):
        return None
    low, high = np.quantile(column.known, [0.02, 0.98])
    is_duration = low < 1e8 and column.mentions(_DURATION_NAME)
    if is_duration or not (_runs_like_time(column, low, high, named) or (chosen and low > 1e8)):
        return None
    like_years = any(1800 * scale < low < high < 2100 * scale for scale in (1, 100))
    digits = [cell for cell in column.sample if cell[:1].isdigit()]
    for pattern in DATES_LIKE_NUMBERS:
        if (named or like_years) and all(re.fullmatch(pattern, cell) for cell in digits):
            return read_dates(column, order, [*DATES, pattern])
    if named and 1700 < low <= high < 2100 and column.mentions("year|date|time"):
        start = assemble({"year": column.values // 1})
        length = (assemble({"year": column.values // 1 + 1}) - start) / np.timedelta64(1, "s")
        return Stamps(after(start, np.round(column.values % 1 * length)), [column], note="years with decimals")
    return _unix_time(column, low, high, named) or _day_count(column, low, high, named)


def _runs_like_time(column: Column, low: float, high: float, named: bool) -> bool:
    """A name such as "residence time" is not enough: a time runs one way, and an unnamed one at a steady pace."""
    like_unix_time = 1e8 < low <= high < 2 * low and column.mentions(r"time|date|\bts\b|epoch|unix|utc")
    if like_unix_time or column.is_called(STAMP_NAME):
        return True
    steps = np.diff(column.known)
    if not len(steps) or low == high:
        return False
    if named:
        return bool(max(np.mean(steps >= 0), np.mean(steps <= 0)) > 0.9)
    return is_steady(steps, tolerance=0.1)


def _unix_time(column: Column, low: float, high: float, named: bool) -> Stamps | None:
    for per_second in (1, 1e3, 1e6, 1e9):
        steps = np.abs(np.diff(column.known[:1000])) / per_second
        # A population of a billion also grows steadily, but not by whole minutes.
        like_a_clock = named or np.median(steps) < 3600 or np.mean((steps + 5) % 60 <= 10) > 0.8
        if like_a_clock and (1e8 if named else 9e8) <= low / per_second and high / per_second < 4e9:
            times = after(EPOCH, column.values / per_second)
            return Stamps(times, [column], np.zeros(len(times)), note=UNIX_TIME)
    return None


def _day_count(column: Column, low: float, high: float, named: bool) -> Stamps | None:
    recent_with_clock = 3e4 < low < high < 5e4 and not column.whole and abs(np.median(np.diff(column.known))) < 1
    for name, (least, most, epoch) in _DAY_COUNTS.items():
        if least <= low and high < most and (named or recent_with_clock):
            seconds = (column.values - epoch) * _DAY
            minutes = np.round(seconds / 60) * 60  # days are saved with too few decimals to hit the second
            seconds = minutes if np.nanmax(np.abs(seconds - minutes)) < 5 else np.round(seconds)
            return Stamps(after(EPOCH, seconds), [column], note=name)
    return None


def relative_time(columns: list[Column], chosen: bool) -> Stamps | None:
    """A stopwatch, or a clock without a date, placed on the first day of 1970."""
    for column in columns:
        first = column is columns[0]
        if is_clock(column) and (chosen or first or column.mentions(TIME_NAME)):
            if stamps := _dateless_clock(column):
                return stamps
        elif (chosen or column.is_called(_ELAPSED_NAME)) and (steps := np.diff(column.known)).any():
            advances = (steps >= 0).all() and (first or column.mentions("time|zeit") or is_steady(steps, 0.5))
            if chosen or advances or (first and column.mentions("^(time|elapsed)")):
                return _stopwatch(column, numbers_rows=not chosen and column.whole and bool((steps == 1).all()))
    return None


def _dateless_clock(column: Column) -> Stamps | None:
    seconds = read_clock(column).seconds
    known = ~np.isnan(seconds)
    steps = np.diff(seconds[known], prepend=seconds[known][:1])
    # Minutes and seconds, all that a spreadsheet left of the time, look like hours that start again at 60.
    two_fields = not any("day" in cell or cell.count(":") > 1 for cell in column.sample)
    wraps_at_60 = two_fields and _DAY < np.nanmax(seconds, initial=0) < 60 * 3600 and (steps < 0).any()
    if wraps_at_60 or re.fullmatch(r"\d+:\d\d\.\d+", column.sample[0]):
        return None
    seconds[known] += _DAY * ((steps < -_DAY / 2).cumsum() - (steps > 80000).cumsum())
    return Stamps(after(EPOCH, seconds), [column], note="a clock without a date, placed in January 1970")


def _stopwatch(column: Column, numbers_rows: bool) -> Stamps | None:
    unit = next((size for names, size in _UNITS.items() if column.mentions(rf"\b({names})$")), None)
    if unit is None and numbers_rows:
        return None
    note = f"elapsed time{'' if unit else ', taken as seconds'} and placed in January 1970"
    return Stamps(after(EPOCH, column.values * (unit or 1)), [column], note=note)
