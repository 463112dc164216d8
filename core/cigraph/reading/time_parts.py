"""A time that is spread over several columns: a date and a clock, or year, month, day and so on."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from cigraph.numerics import Floats
from cigraph.reading.dates import Stamps, TimeOfDay, assemble, read_clock
from cigraph.reading.spelling import LOOKS_LIKE_CLOCK, STAMP_NAME, TIME_NAME, Kind, month_number
from cigraph.reading.table import Column, rarely_changes


class _Part(NamedTuple):
    names: str
    least: int
    most: int
    after: tuple[str, ...] = ()  # it needs one of these parts
    unless: tuple[str, ...] = ()  # and none of these


HOUR_NAME = r"hour|hr|hh|he|hhmm|hr mn|time|stunde|uhrzeit|zeit|hora|ora|heure|uur|时"
_DATE_PARTS = {
    "year": _Part(r"year|yr|yy|yyyy|jahr|a[nñ]o|anno|ann[ée]e|jaar|年", 0, 2999),
    "month": _Part(r"month|mon|mo|mm|mn|monat|mes|mese|mois|maand|月|period", 1, 12, ("year",)),
    "quarter": _Part(r"quarter|qtr|period", 1, 4, ("year",), ("month",)),
    "day": _Part(r"day|dy|dd|da|day of month|tag|d[ií]a|giorno|jour|dag|日", 1, 31, ("month",)),
    "yearday": _Part(r"doy|day|jday|yday|day of year|julian day", 1, 366, ("year",), ("day",)),
    "week": _Part(r"week|wk|kw", 1, 53, ("year",), ("month", "yearday")),
}
_CLOCK_PARTS = {
    "hour": _Part(HOUR_NAME, 0, 240000, ("day", "yearday")),
    "minute": _Part(r"minutes?|min|mi|mn|mm|分", 0, 59, ("hour",)),
    "second": _Part(r"seconds?|sec|ss|秒", 0, 60, ("minute",)),
}
_UNNAMED_PARTS = {"year": (1800, 2100), "month": (1, 12), "day": (1, 31), "hour": (0, 24), "minute": (0, 59)}
_QUALIFIER = r"(?:(?:start|begin\w*|end\w*|local|obs|utc|gmt|lst|est|of day) ?)*"
_CLOCK_READING = r"sun|max|min\b|gust|peak|offset|duration|length"  # sunrise is a reading, not a stamp
Parts = dict[str, Column]


def is_clock(column: Column) -> bool:
    if column.kind is not Kind.TIME:
        return False
    like_clocks = filter(LOOKS_LIKE_CLOCK.fullmatch, column.sample)
    clocks = [cell for cell in like_clocks if not re.search(r"\d[-/.]\d+[-/.]\d{4}|/", cell)]
    dotted_date = column.mentions(r"\bdat") and all("." in cell and ":" not in cell for cell in clocks)
    return 2 * len(clocks) > len(column.sample) and not dotted_date


@dataclass(frozen=True)
class TimeParts:
    """Finds the parts of a time among a table's columns."""

    columns: list[Column]
    clocks: list[Column]  # those that are written like 13:45
    chosen: bool  # the user said that all these columns hold the time

    def whole_time(self, named: bool, year_suffices: bool) -> Stamps | None:
        """The time from a column of years and those that refine it."""
        parts = self._by_name(_DATE_PARTS | _CLOCK_PARTS, {}) if named else self._by_position()
        if not parts or (len(parts) == 1 and not (year_suffices and parts["year"].known.min() > 1000)):
            return None
        date = {name: column for name, column in parts.items() if name in _DATE_PARTS}
        fields = {name: _numbers(column, name) for name, column in date.items()}
        fields["year"] = np.where(np.isnan(list(fields.values())).any(axis=0), np.nan, fields["year"])
        stamps = Stamps(assemble(fields), list(date.values()))
        if "hour" in parts:
            stamps.add(_from_hours(parts))
        elif parts.keys() & {"day", "yearday"} and (clocks := self._stamps_among(self.clocks, parts)):
            stamps.add(read_clock(clocks[0]))
        return stamps

    def time_of_day(self, date: Column) -> TimeOfDay | None:
        """The time of day that goes with a column of dates."""

        def distance(clock: Column) -> int:
            return self.columns.index(clock) - self.columns.index(date)

        def remoteness(clock: Column) -> tuple[int, float]:
            return -len(set(clock.words.split()) & set(date.words.split())), abs(distance(clock) - 0.5)

        near = [clock for clock in self.clocks if abs(distance(clock)) == 1 or clock.mentions(TIME_NAME)]
        if clocks := self._stamps_among(near, {"day": date}):
            return self._with_am_or_pm(min(clocks, key=remoteness))
        parts = self._by_name(_CLOCK_PARTS, {"day": date})
        return _from_hours(parts) if "hour" in parts else None

    def _stamps_among(self, clocks: list[Column], date: Parts) -> list[Column]:
        """With one row a day, a clock such as "bed time" is a reading."""
        clocks = [clock for clock in clocks if self.chosen or not clock.mentions(_CLOCK_READING)]
        plain = f"{_QUALIFIER}({HOUR_NAME}|{STAMP_NAME}|column \\d+) ?{_QUALIFIER}"
        return [clock for clock in clocks if self.chosen or clock.is_called(plain) or _rows_share(date, 0.03)]

    def _with_am_or_pm(self, column: Column) -> TimeOfDay:
        clock = read_clock(column)
        for half in self.columns[self.columns.index(column) + 1 :][:1]:
            if half.sample and set(half.sample) <= {"am", "pm"}:
                afternoon = half.mapped(lambda text: text == "pm")
                return TimeOfDay(clock.seconds % 43200 + 43200 * afternoon, [column, half], clock.offsets)
        return clock

    def _by_name(self, wanted: dict[str, _Part], known: Parts) -> Parts:
        parts = dict(known)
        for name, part in wanted.items():
            if (part.after and not parts.keys() & part.after) or parts.keys() & part.unless:
                continue
            called = re.compile(f"{_QUALIFIER}({part.names}) ?{_QUALIFIER}")
            for column in self.columns:
                if column.is_called(called) and column not in parts.values() and self._fits(column, name, parts):
                    parts[name] = column
                    break
        return parts

    def _fits(self, column: Column, name: str, earlier: Parts) -> bool:
        part = (_DATE_PARTS | _CLOCK_PARTS)[name]
        if not _mostly_within(_numbers(column, name), part.least, part.most, whole=name not in ("hour", "second")):
            return False
        if name in _DATE_PARTS or self.chosen or column.is_called("minute|second"):
            return True
        if name == "hour" and np.isnan(_seconds_in(column.known)).mean() > 0.1:
            return False
        # "hr", "min" and "mm" also name measurements. As a part of the time, they would tell rows apart.
        return rarely_changes(column.known) or _rows_share(earlier)

    def _by_position(self) -> Parts:
        parts: Parts = {}
        for column, (name, (least, most)) in zip(self.columns, _UNNAMED_PARTS.items(), strict=False):
            if (parts and not _rows_share(parts)) or not _mostly_within(column.values, least, most, whole=True):
                break
            parts[name] = column
        return parts


def _mostly_within(values: Floats, least: int, most: int, whole: bool) -> bool:
    values = values[~np.isnan(values)]
    if not len(values) or (whole and (values % 1).any()):
        return False
    return bool(np.mean((values >= least) & (values <= most)) > 0.9)


def _rows_share(parts: Parts, share: float = 0.2) -> bool:
    """Whether these parts leave more than a `share` of the rows with another's time."""
    keys = {name: column.values if column.numeric else column.distinct()[0] for name, column in parts.items()}
    return bool(pd.DataFrame(keys).duplicated().mean() > share)


def _numbers(column: Column, part: str) -> Floats:
    """A part's values, also where months and quarters are written as March, M03 or Q1."""
    if column.numeric or part not in ("month", "quarter"):
        return column.values[:0] if column.words == "period" else column.values  # period 3 could be either
    return column.mapped(lambda text: month_number(re.sub(rf"^{part[0]}(?=\d)", "", text)))


def _from_hours(parts: Parts) -> TimeOfDay:
    seconds, used = _seconds_in(parts["hour"].values), [parts["hour"]]
    for name, size in (("minute", 60), ("second", 1)):
        if name in parts:
            seconds = seconds - seconds % (60 * size) + parts[name].values * size
            used.append(parts[name])
    return TimeOfDay(seconds, used)


def _seconds_in(hour: Floats) -> Floats:
    """Seconds since midnight from HHMMSS, HHMM, a fraction of the day, HH.MM or hours."""
    top = np.nanquantile(hour, 0.99)
    hundredths = set(np.unique(np.round(hour[~np.isnan(hour)] % 1 * 100)))
    if top > 2400:
        return hour // 10000 * 3600 + hour // 100 % 100 * 60 + hour % 100
    if top > 24:
        return np.where(hour % 100 < 60, hour // 100 * 3600 + hour % 100 * 60, np.nan)
    if top < 1:
        return np.round(hour * 86400)
    if max(hundredths) < 60 and not hundredths <= {0, 25, 50}:
        return hour // 1 * 3600 + np.round(hour % 1 * 100) * 60
    return np.round(hour * 3600)
