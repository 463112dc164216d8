"""Times that are counts: from a well-known start, as Unix time is, or from the start of the recording."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cigraph.numerics import Floats
from cigraph.reading.dates import EPOCH, Stamps, after, disorder, read_clock, read_dates, read_formatted
from cigraph.reading.questions import Ambiguous, role_question
from cigraph.reading.spelling import says
from cigraph.reading.table import Column, Table
from cigraph.reading.time_parts import in_seconds, is_clock
from cigraph.settings.reading import ReadSettings

UNIX_TIME = "Unix time"
_DAY = 86400
_UNITS = {"us": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600}
# Counts of days: the range of their values, and their value on 1 January 1970.
_DAY_COUNTS = {
    "spreadsheet days": (1e4, 7e4, 25569),
    "MATLAB days": (7e5, 7.6e5, 719529),
    "Julian days": (2.4e6, 2.5e6, 2440587.5),
}
_SHORT_STAMP = re.compile(r"\d\d(0[1-9]|1[0-2])[0-3]\d([01]\d|2[0-3])[0-5]\d")
_MODIFIED_JULIAN_EPOCH = 40587
_ON_MONTH = 0.065  # months; what rounding a year to two decimals can leave
_DAY_OF_MONTH, _MONTH = r"(0[1-9]|[12]\d|3[01])", r"(0[1-9]|1[0-2])"
_DIGITS_OF_DATES = (
    rf"({_DAY_OF_MONTH}{_MONTH}|{_MONTH}{_DAY_OF_MONTH})(19|20)?\d\d",
    rf"\d\d{_MONTH}{_DAY_OF_MONTH}",
)


def _is_steady(steps: Floats, tolerance: float) -> bool:
    usual = np.median(steps) if len(steps) else 0
    return bool(usual and np.mean(np.abs(steps - usual) <= tolerance * abs(usual)) > 0.8)


def _runs_one_way(values: Floats) -> bool:
    """A name such as "time" is not enough: it may be how long each row's event took."""
    steps = np.diff(values)
    return len(values) < 2 or bool(steps.any() and disorder(values) <= 0.1 * np.count_nonzero(steps))


def _unit_of(column: Column, settings: ReadSettings) -> str:
    named = (unit for unit in (*_UNITS, "d") if says(f"{column.name} {column.unit}", f"unit_{unit}"))
    return next(named, "") if settings.time_unit == "auto" else settings.time_unit


def counted_time(column: Column, table: Table, settings: ReadSettings, chosen: bool) -> Stamps | None:
    """A number that counts days or seconds from a well-known start, or a year with a month or a fraction."""
    named = chosen or column.mentions("time")
    if not (named or column is table.columns[0]) or not len(known := column.known):
        return None
    low, high = np.quantile(known, [0.02, 0.98])
    if low < 1e8 and _unit_of(column, settings) not in ("", "d", "spreadsheet"):
        return None
    # A long table need not be in order, but then the name must leave no doubt.
    unix_by_name = 1e8 < low <= high < 2 * low and (chosen or column.is_called("stamp") or column.mentions("unix"))
    if not (unix_by_name or column.mentions("year") or column.words == "date" or _runs_one_way(known)):
        return None
    if stamps := _years(column, named, table):
        return stamps
    # 2103120000 would pass for Unix time, but a count of seconds does not keep to the calendar's digits for long.
    if len(set(column.sample)) > 20 and all(map(_SHORT_STAMP.fullmatch, column.sample)) and np.diff(known).max() > 1000:
        return replace(read_formatted([column], "%y%m%d%H%M"), note="YYMMDDhhmm")
    for per_second in (1, 1e3, 1e6, 1e9):
        in_range = (1e8 if named else 9e8) <= low / per_second and high / per_second < 4e9
        if in_range and (named or _is_unix_time(column, np.diff(known) / per_second, table, settings)):
            times = after(EPOCH, column.values / per_second)
            return Stamps(times, [column], np.zeros(len(times)), note=UNIX_TIME)
    for name, (least, most, epoch) in _DAY_COUNTS.items():
        if least <= low and high < most and _counts_days(column, named, table, settings):
            days = column.values - (_MODIFIED_JULIAN_EPOCH if column.words == "mjd" else epoch)
            return Stamps(after(EPOCH, in_seconds(days)), [column], note=name)
    return None


def _years(column: Column, named: bool, table: Table) -> Stamps | None:
    """Years such as 2021, with months as in 202103 or 3.2021, or with decimals."""
    known, year = column.known, r"(1[6-9]|20)\d\d"
    digits = [cell for cell in column.sample if cell[:1].isdigit()]
    if not (named or _is_steady(np.diff(known), 0.01)) or known.max() > 2100 * 100:
        return None
    for pattern in (rf"{year}\.?(0[1-9]|1[0-2])", rf"(0?[1-9]|1[0-2])\.{year}", year):
        if all(re.fullmatch(pattern, cell) for cell in digits):
            return read_dates(column, "dmy", table.lines)
    dated = column.mentions("year") or column.mentions("date") or np.ptp(known) < 0.26 * (len(known) - 1)
    if not (named and 1700 < known.min() <= known.max() < 2100 and dated):
        return None
    months = (known - 1970) * 12
    if (np.abs(months - months.round()) < _ON_MONTH).all():  # twelfths are months, whatever their lengths
        firsts = (np.nan_to_num(column.values - 1970) * 12).round().astype("M8[M]").astype("M8[us]")
        return Stamps(after(firsts, 0 * column.values), [column], note="years with decimals")
    start = (np.nan_to_num(column.values, nan=1970) // 1 - 1970).astype("M8[Y]")
    length = ((start + 1).astype("M8[s]") - start) / np.timedelta64(1, "s")
    times = after(start.astype("M8[us]"), np.round(column.values % 1 * length))
    return Stamps(times, [column], note="years with decimals")


def _is_unix_time(column: Column, steps: Floats, table: Table, settings: ReadSettings) -> bool:
    """A meter's total or a population of a billion also rises, but not as evenly as a clock."""
    steps = np.abs(steps[steps != 0])
    if not len(steps):
        return False
    whole_minutes = np.mean((steps + 2) % 60 <= 4) > 0.8
    if not table.named or column.is_called("elapsed") or _is_steady(steps, 0.002) or whole_minutes:
        return True
    if np.median(steps) < _DAY:
        raise _time_or_channel(column, table, settings)
    return False


def _time_or_channel(column: Column, table: Table, settings: ReadSettings) -> Ambiguous:
    asked = f"The column {column.name} only rises, but by uneven steps. What is it?"
    return role_question(asked, settings, column.name, {"time": "the time", "channel": "a channel"}, table.lines[:3])


def _counts_days(column: Column, named: bool, table: Table, settings: ReadSettings) -> bool:
    """43200 is a day of 2018 to a spreadsheet, and noon to an instrument that counts seconds."""
    if settings.time_unit != "auto":
        return settings.time_unit == "spreadsheet"
    if column.mentions("date") or column.words == "mjd" or (named and column.known[0] > 1e5):
        return True
    steps = np.abs(np.diff(column.known))
    step = np.median(steps[steps > 0]) if steps.any() else 0
    minutes = step * 1440
    if named and step in (0.25, 0.5, 1):
        choices = {"seconds": "s", "days, as a spreadsheet counts them": "spreadsheet"}
        raise Ambiguous(f"What does the column {column.name} count?", "time_unit", choices, table.lines[:3])
    by_the_clock = minutes < 61 or abs(minutes / 60 - round(minutes / 60)) < 0.01
    round_number = any(abs(step / size - 1) < 1e-4 for size in (0.001, 0.002, 0.005, 0.01, 0.02, 0.04, 0.025))
    return bool(0 < step < 1 and by_the_clock and not round_number and (named or _is_steady(steps, 0.1)))


def elapsed_time(columns: list[Column], table: Table, settings: ReadSettings, chosen: bool) -> Stamps | None:
    """A stopwatch, or a clock without a date. It counts from the day that the file states, or else from 1970."""
    for column in columns:
        first, seconds = column is table.columns[0], None
        if is_clock(column) and (chosen or first or column.mentions("time")):
            seconds, note = _dateless_clock(column), "a clock without a date"
        elif (chosen or column.is_called("elapsed") or column.unit == "elapsed s") and len(column.known) > 1:
            seconds, note = _stopwatch(column, table, settings, chosen)
        if seconds is not None:
            return _from_origin(seconds, [column], table, note)
    if "step" in table.facts:
        return _from_origin(
            float(table.facts["step"].replace(",", ".")) * np.arange(len(table.lines), dtype=float),
            [],
            table,
            "the step that the file states",
        )
    return None


def _from_origin(seconds: Floats, columns: list[Column], table: Table, note: str) -> Stamps:
    origin = pd.to_datetime(re.sub(r"\D+", " ", table.facts.get("origin", "")), format="%Y %m %d", errors="coerce")
    if pd.isna(origin):
        return Stamps(after(EPOCH, seconds), columns, elapsed=True, note=f"{note}, and placed in January 1970")
    return Stamps(after(np.datetime64(origin, "us"), seconds), columns, note=f"{note} from {origin:%Y-%m-%d}")


def _dateless_clock(column: Column) -> Floats | None:
    seconds = read_clock(column).seconds
    known = ~np.isnan(seconds)
    steps = np.diff(seconds[known], prepend=seconds[known][:1])
    # Minutes and seconds, all that a spreadsheet left of the time, look like hours that start again at 60.
    two_fields = not any("day" in cell or cell.count(":") > 1 for cell in column.sample)
    wraps_at_60 = two_fields and _DAY < np.nanmax(seconds, initial=0) < 60 * 3600 and (steps < 0).any()
    if wraps_at_60 or re.fullmatch(r"\d+:\d\d\.\d+", column.sample[0]):
        return None
    seconds[known] += _DAY * ((steps < -_DAY / 2).cumsum() - (steps > 80000).cumsum())
    return seconds if known.any() and _runs_one_way(seconds[known]) else None


def has_digits_of_dates(column: Column) -> bool:
    """Such as 31012023 or 230131, whose order only the user can tell. No stopwatch keeps to these digits for long."""
    cells = {cell.zfill(8 if len(cell) > 6 else 6) for cell in column.sample if len(cell) > 4}
    is_varied = len(cells) > max(20, 0.9 * len(set(column.sample)))
    return is_varied and any(all(re.fullmatch(pattern, cell) for cell in cells) for pattern in _DIGITS_OF_DATES)


def _stopwatch(column: Column, table: Table, settings: ReadSettings, chosen: bool) -> tuple[Floats | None, str]:
    steps, unit = np.diff(column.known), _unit_of(column, settings)
    steady, first = _is_steady(steps[steps != 0], 0.1), column is table.columns[0]
    if not chosen:
        numbers_rows = not unit and column.whole and (steps == 1).all()
        if (
            numbers_rows
            or has_digits_of_dates(column)
            or not _runs_one_way(column.known)
            or np.median(steps[steps != 0]) < 0
        ):
            return None, ""
        if not (steady or column.mentions("time") or column.unit == "elapsed s" or (first and unit)):
            if first and not disorder(column.known):
                raise _time_or_channel(column, table, settings)
            return None, ""
    if not unit and steady and any(abs(np.median(steps) * rows - 1) < 1e-3 for rows in (24, 48, 96, 144, 288, 1440)):
        return in_seconds(column.values), "elapsed time, taken as days"
    seconds = in_seconds(column.values) if unit == "d" else column.values * _UNITS.get(unit, 1)
    return seconds, "elapsed time" if unit else "elapsed time, taken as seconds"
