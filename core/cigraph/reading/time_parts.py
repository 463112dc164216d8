"""A time that is spread over several columns: a date and a clock, or year, month, day and so on."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cigraph.numerics import Floats
from cigraph.reading.dates import Stamps, TimeOfDay, after, disorder, read_clock
from cigraph.reading.spelling import LOOKS_LIKE_CLOCK, VOCABULARY, Kind, month_number
from cigraph.reading.table import Column, Table, rarely_changes

_DAY = 86400
_RANGES = {"year": (0, 2999), "month": (1, 12), "quarter": (1, 4), "day": (1, 31), "yearday": (0, 367), "week": (1, 53)}
_DATES = (("month", "day"), ("yearday",), ("month",), ("quarter",), ("week",), ())  # what may follow the year
_QUALIFIER = f"(?:{VOCABULARY['qualifier']} ?)*"


def is_clock(column: Column) -> bool:
    if column.kind is not Kind.TIME:
        return False
    clocks = [
        cell
        for cell in column.sample
        if LOOKS_LIKE_CLOCK.fullmatch(cell) and not re.search(r"\d[-/.]\d+[-/.]\d{4}|/", cell)
    ]
    dotted_date = column.mentions("date") and all("." in cell and ":" not in cell for cell in clocks)
    return 2 * len(clocks) > len(column.sample) and not dotted_date


def _is_called(column: Column, part: str) -> bool:
    return bool(re.fullmatch(f"{_QUALIFIER}{VOCABULARY[part]} ?{_QUALIFIER}", column.words))


def _within(values: Floats, least: float, most: float, whole: bool = True) -> bool:
    values = values[~np.isnan(values)]
    return bool(
        len(values) and not (whole and (values % 1).any()) and np.mean((values >= least) & (values <= most)) > 0.9
    )


def _shared(*keys: np.ndarray) -> float:
    """The share of rows that these keys do not tell from another."""
    return float(pd.DataFrame(dict(enumerate(keys))).duplicated().mean())


def _numbers(column: Column, part: str) -> Floats:
    """A part's values, also where months and quarters are written as March, M03 or Q1."""
    if column.numeric or part not in ("month", "quarter"):
        return column.values[:0] if column.words == "period" else column.values  # period 3 could be either
    return column.mapped(lambda text: month_number(re.sub(rf"^{part[0]}(?=\d)", "", text)))


def _date_parts(columns: list[Column], named: bool) -> dict[str, Column]:
    """The columns that make the finest date. Without names, they are a year among the first and what follows it."""
    places = {} if named else _places(columns)
    parts = {}
    for part, limits in _RANGES.items():
        candidates = (
            [own for own in columns if _is_called(own, part)]
            if named
            else columns[places.get(part, len(columns)) :][:1]
        )
        fitting = [own for own in candidates if _within(_numbers(own, part), *limits, whole=part != "yearday")]
        if fitting:
            parts[part] = fitting[0]
    finest = next(date for date in _DATES if parts.keys() >= set(date))
    if "year" not in parts and finest not in _DATES[:2]:
        return {}
    return {part: parts[part] for part in ("year", *finest) if part in parts}


def _places(columns: list[Column]) -> dict[str, int]:
    years = [
        at
        for at, own in enumerate(columns[:3])
        if _within(own.values, 1800, 2100) and np.median(np.diff(own.known, prepend=0)) in (0, 1)
    ]
    if not years:
        return {}
    year, following = years[0], [own.values for own in columns[years[0] + 1 :][:3] if own.numeric]
    if len(following) == 3 and _within(following[0] - 30.5 * (following[1] - 1) - following[2], -2.1, 1, whole=False):
        return {"year": year, "month": year + 2, "day": year + 3}  # the day of the year comes first, and agrees
    return {"year": year, "month": year + 1, "yearday": year + 1, "day": year + 2}


def date_from_parts(columns: list[Column], table: Table, chosen: bool) -> Stamps | None:
    """The time from a column of years and those that refine it. Without a year, it is placed in 1970."""
    parts = _date_parts(columns, table.named or chosen)
    fields = {part: _numbers(column, part) for part, column in parts.items()}
    year = fields["year"] if "year" in fields else np.full(len(table.lines), float(table.facts.get("year", 1970)))
    if not parts or (list(parts) == ["year"] and np.nanmin(year) < 1000):
        return None
    if "typical_year" in table.facts and np.nanmax(year) - np.nanmin(year) > 1:  # its months are from different years
        year = np.full(len(year), float(table.facts["typical_year"]))
    year = np.where(year < 100, year + np.where(year > 45, 1900, 2000), year)
    month = fields.get("month", 3 * fields.get("quarter", 1) - 2)
    calendar = pd.DataFrame({"year": year, "month": month, "day": fields.get("day", 1)})
    dates = pd.to_datetime(calendar.where(calendar.abs() < 3000), errors="coerce").dt.as_unit("us")
    days = fields.get("yearday", np.ones(len(year))) - 1
    if "week" in fields:  # ISO weeks: the first holds 4 January
        days = 3 - (dates.dt.day_of_week.to_numpy(float) + 3) % 7 + 7 * (fields["week"] - 1)
    stamps = Stamps(after(dates.to_numpy(), in_seconds(days)), list(parts.values()))
    if parts.keys() & {"day", "yearday"} and stamps.all_at_midnight:
        clock = time_of_day(columns, stamps.columns, stamps.times, chosen)
        stamps = stamps.at(clock) if clock else stamps
    if "year" in parts or "year" in table.facts:
        return stamps
    in_order = not (days < 0).any() and disorder(stamps.times) <= 0.01 * len(year) and _shared(stamps.times) < 0.2
    return replace(stamps, elapsed=True, note="a date without a year, and placed in 1970") if in_order else None


def in_seconds(days: Floats) -> Floats:
    """Days are saved with too few decimals to hit the second, so whole minutes or seconds are taken where they fit."""
    for size, tolerance in ((60, 9), (1, 0.1)):
        rounded = np.round(days * _DAY / size) * size
        if not (np.abs(days * _DAY - rounded) > tolerance).any():
            return rounded
    return np.round(days * _DAY, 2)


def time_of_day(columns: list[Column], date: list[Column], dates: np.ndarray, chosen: bool) -> TimeOfDay | None:
    """The time of day for the `date` columns, from among the others. `dates` is equal where the dates are."""
    distances = {own: place - columns.index(date[-1]) for place, own in enumerate(columns) if own not in date}
    nearest_first = sorted(distances, key=lambda column: abs(distances[column] - 0.25))
    for column in filter(is_clock, nearest_first):
        placed = (abs(distances[column]) == 1 or column.mentions("time")) and not column.mentions("clock_reading")
        plain = _is_called(column, "hour") or _is_called(column, "stamp") or column.unnamed
        if chosen or (placed and (plain or _shared(dates) > 0.03)):  # with one row a day, "bed time" is a reading
            return _with_half_day(read_clock(column), columns[columns.index(column) + 1 :][:1])
    for column in nearest_first:
        named = _is_called(column, "hour") or (chosen and distances[column] > 0)
        follows = distances[column] == 1 and not column.is_called("identifier")
        if not (named or follows) or not len(column.known):
            continue
        # "hr" also names a measurement. As a part of the time, it would tell rows apart.
        if chosen or (named and rarely_changes(column.known)) or _shared(dates) > 0.2:
            seconds, fills_the_day = _seconds_of_day(column.values)
            if seconds is None or not (named or fills_the_day or (column.unnamed and column.whole)):
                continue
            later = [own for own in distances if own is not column and (not own.unnamed or distances[own] > 1)]
            clock = _with_minutes(TimeOfDay(seconds, [column]), later, dates, chosen)
            if named or fills_the_day or _shared(dates, clock.seconds) < 0.05:
                return clock
    return None


def _with_half_day(clock: TimeOfDay, following: list[Column]) -> TimeOfDay:
    for half in following:
        if half.sample and set(half.sample) <= {"am", "pm"}:
            seconds = clock.seconds % 43200 + 43200 * half.mapped(lambda text: text == "pm")
            return TimeOfDay(seconds, [*clock.columns, half], clock.offsets)
    return clock


def _with_minutes(clock: TimeOfDay, columns: list[Column], dates: np.ndarray, chosen: bool) -> TimeOfDay:
    for part, size in (("minute", 60), ("second", 1)):
        free = [column for column in columns if column not in clock.columns]
        named = [column for column in free if _is_called(column, part) or (column is free[0] and column.unnamed)]
        column = next(
            (own for own in named if _within(own.values, 0, 59.999, whole=part == "minute" or own.unnamed)), None
        )
        if column is None:
            break
        # "min" and "mm" also name measurements.
        if not (chosen or column.words == part or rarely_changes(column.known) or _shared(dates, clock.seconds) > 0.2):
            break
        clock = TimeOfDay(clock.seconds - clock.seconds % (60 * size) + column.values * size, [*clock.columns, column])
    return clock


def _seconds_of_day(values: Floats) -> tuple[Floats | None, bool]:
    """The reading of a number as a time of day that spaces the day most evenly, and whether it fills the day."""
    distinct, places = np.unique(values, return_inverse=True)
    top = np.nanquantile(values, 0.97)

    def sixties(hours: Floats, minutes: Floats, seconds: Floats | int = 0) -> Floats:
        return np.where((minutes < 60) & (seconds < 60), 3600 * hours + 60 * minutes + seconds, np.nan)

    ways = [
        in_seconds(distinct / 24),
        sixties(distinct // 1, np.round(distinct % 1 * 100)),  # 13.45
        sixties(distinct // 100, distinct % 100),  # 1345
        sixties(distinct // 10000, distinct // 100 % 100, distinct % 100),  # 134500
        distinct,
        distinct * 60,
        in_seconds(distinct),
    ]
    ways += [(distinct - 1) * _DAY / periods for periods in (48, 96, 288) if 0.95 * periods < top <= periods]
    best, best_share = None, -1.0
    for seconds in ways:
        seconds = np.where((seconds >= 0) & (seconds <= _DAY), seconds, np.nan)
        if np.mean(np.isnan(seconds[places])) <= 0.05 + np.mean(np.isnan(values)):
            known = np.unique(seconds[~np.isnan(seconds)] % _DAY)
            gaps = np.diff(known, append=known[:1] + _DAY)
            share = float(np.mean(gaps == np.median(gaps))) if len(gaps) else 0
            if share > best_share:
                best, best_share = seconds, share
    return None if best is None else best[places], best_share == 1 and len(distinct) >= 24
