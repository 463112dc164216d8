"""From text to times. Times are microseconds since 1970 on the file's own clock."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cigraph.errors import DataError
from cigraph.numerics import Floats
from cigraph.reading.numbers import floats
from cigraph.reading.result import Ambiguous, option_names
from cigraph.reading.spelling import CLOCK, DATES, OFFSET, ZONE_HOURS, month_number
from cigraph.reading.step import sampling_step
from cigraph.reading.table import Column, folded

Times = NDArray[np.datetime64]
Fields = dict[str, Floats]
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
EPOCH = np.datetime64("1970-01-01", "us")


class TimeOfDay(NamedTuple):
    seconds: Floats  # since midnight
    columns: list[Column]
    offsets: Floats | None = None


@dataclass(eq=False)
class Stamps:
    times: Times  # NaT where a row has none
    columns: list[Column]
    offsets: Floats | None = None  # hours east of Greenwich, if the rows state them
    stated_offset: float | None = None  # the same for all rows, and stated apart from the stamps
    order: str = ""  # of day and month, if that had to be decided
    ends_at_24: bool = False  # the day's last stamp is 24:00, so stamps mark the end of their interval
    note: str = ""

    @property
    def all_at_midnight(self) -> bool:
        return not (self.times > self.times.astype("M8[D]")).any()

    def add(self, clock: TimeOfDay) -> None:
        self.times = after(self.times.astype("M8[D]").astype("M8[us]"), clock.seconds)
        self.columns = [*self.columns, *clock.columns]
        self.offsets = self.offsets if clock.offsets is None else clock.offsets
        self.ends_at_24 = _ends_at_24(clock.seconds / 3600)


def _ends_at_24(hours: Floats) -> bool:
    return bool((hours == 24).any() and not (hours == 0).any())


def after(start: Times | np.datetime64, seconds: Floats) -> Times:
    """NaT where either is missing, or the sum is outside any calendar."""
    usable = np.abs(seconds) < 1e11
    elapsed = np.round(np.where(usable, seconds, 0) * 1e6).astype("m8[us]")
    return np.where(usable, start + elapsed, np.datetime64("NaT", "us"))


def assemble(fields: Fields) -> Times:
    """Times from their parts. Any part but the year may be left out; an impossible date is NaT."""

    def part(name: str, default: float) -> Floats:
        return np.nan_to_num(fields.get(name, np.array(default, float)), nan=default)

    year = _full_years(fields["year"])
    month, day = part("month", 1) + 3 * (part("quarter", 1) - 1), part("day", 1)
    valid = (year >= 1000) & (year < 3000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype("M8[M]")
    dates = months.astype("M8[D]") + np.where(valid, day - 1, 0).astype("m8[D]")
    valid &= dates.astype("M8[M]") == months
    days = part("yearday", 1) - 1
    if "week" in fields:  # ISO weeks: the first holds 4 January
        days = days + np.nan_to_num(3 - (dates.astype(np.int64) + 6) % 7 + 7 * (fields["week"] - 1))
    seconds = 86400 * days + _seconds_of_day(fields)
    return after(dates.astype("M8[us]"), np.where(valid, seconds, np.nan))


def _seconds_of_day(fields: Fields) -> Floats:
    days, hour, minute, second = (np.nan_to_num(fields.get(name, 0.0)) for name in ("days", "hour", "minute", "second"))
    if "half" in fields:
        hour = np.where(np.isnan(fields["half"]) | (hour > 12), hour, hour % 12 + fields["half"])
    exists = (hour <= 24) & (minute < 60) & (second < 61)
    return np.where(exists, ((24 * days + hour) * 60 + minute) * 60 + second, np.nan)


def _full_years(year: Floats) -> Floats:
    """Two-digit years run on from the widest gap between them, so that 98, 99, 00 stay in order."""
    short = np.unique(year[year < 100])
    if not len(short):
        return year
    first = short[(np.diff(short, append=short[0] + 100).argmax() + 1) % len(short)]
    century = 1900 if first >= 45 or first > short[0] else 2000
    return np.where(year < 100, century + first + (year - first) % 100, year)


def zone_hours(text: str) -> float:
    """Hours east of Greenwich for 'utc-5', '+0530' or 'cest'; NaN for anything else."""
    if not re.fullmatch(OFFSET, text):
        return ZONE_HOURS.get(text, np.nan)
    digits = re.sub(r"\D", "", text)
    hours = int(digits) if len(digits) < 3 else int(digits[:-2]) + int(digits[-2:]) / 60
    return np.nan if hours > 14 else -hours if "-" in text else hours


def _fields(texts: pa.Array, patterns: Sequence[str]) -> Fields:
    """The parts of each text as numbers, by the first pattern that fits it."""
    fields: Fields = {}
    waiting = np.arange(len(texts))
    for pattern in patterns:
        found = pc.extract_regex(texts.take(waiting), f"^(?:{pattern})$")
        fits = found.is_valid().to_numpy(zero_copy_only=False)
        if not fits.any():
            continue
        for part, cells in zip(found.type, found.filter(fits).flatten(), strict=True):
            encoded = cells.dictionary_encode()
            values = _part_values(part.name, encoded.dictionary)[encoded.indices.to_numpy()]
            if not np.isnan(values).all():
                fields.setdefault(part.name, np.full(len(texts), np.nan))[waiting[fits]] = values
        waiting = waiting[~fits]
    return fields


def _part_values(part: str, texts: pa.Array) -> Floats:
    if part in ("month", "first", "middle"):  # a month's name is negative in a place that could also hold a day
        sign = 1 if part == "month" else -1
        return np.array([month_number(text) * (1 if text.isdecimal() else sign) for text in texts.to_pylist()], float)
    if part == "zone":
        return np.array([zone_hours(text) for text in texts.to_pylist()], float)
    if part == "half":
        return np.array([{"a": 0, "p": 12}.get(text, np.nan) for text in texts.to_pylist()], float)
    return floats(pc.replace_substring_regex(texts, "[,:]", "."))


def _prepared(texts: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(folded(texts), r"^'|\.0+$| +( )", r"\1") if len(texts) else texts


def read_clock(column: Column) -> TimeOfDay:
    places, texts = column.distinct()
    fields = _fields(_prepared(texts), [CLOCK])
    if "hour" not in fields:
        return TimeOfDay(np.full(len(places), np.nan), [column])
    fields["days"] = np.nan_to_num(fields.get("days", 0.0)) + fields["hour"] // 24  # a stopwatch runs past 24 hours
    fields["hour"] = fields["hour"] % 24
    seconds = np.where(np.isnan(fields["hour"]), np.nan, _seconds_of_day(fields))
    return TimeOfDay(seconds[places], [column], fields["zone"][places] if "zone" in fields else None)


def read_dates(column: Column, order: str, patterns: Sequence[str] = DATES, clock: TimeOfDay | None = None) -> Stamps:
    """`clock` is the time of day from other columns, which helps to tell the day from the month."""
    if not column.numeric and clock is None:
        with suppress(pa.ArrowInvalid):
            column.cells[:100].cast(pa.timestamp("us"))
            return Stamps(column.cells.cast(pa.timestamp("us")).to_numpy(), [column])
    places, texts = column.distinct()
    fields = _fields(_prepared(texts), patterns)
    fields.setdefault("year", np.full(len(texts), np.nan))

    if clock:  # spreadsheets often give the date only on the day's first row
        blank = np.asarray(pc.equal(texts, ""))[places]
        places = places[np.maximum.accumulate(np.where(blank, 0, np.arange(len(places))))]
    offsets = fields["zone"][places] if "zone" in fields else None

    def stamps_from(parts: Fields) -> Stamps:
        stamps = Stamps(assemble(parts)[places], [column], offsets)
        stamps.ends_at_24 = "hour" in parts and _ends_at_24(parts["hour"])
        if clock:
            stamps.add(clock)
        return stamps

    if "first" not in fields:
        return stamps_from(fields)
    readings = {name: stamps_from(_ordered(fields, name)) for name in (ORDERS if order == "auto" else [order])}
    order = _likeliest_order({name: stamps.times for name, stamps in readings.items()}, column)
    month_is_named = np.nanmin(np.fmin(fields["first"], fields["middle"])) <= 0
    readings[order].order = "" if month_is_named else order
    return readings[order]


def _ordered(fields: Fields, order: str) -> Fields:
    result = dict(fields)
    for letter, place in zip(order, ("first", "middle", "last"), strict=True):
        name = {"d": "day", "m": "month", "y": "year"}[letter]
        values = np.abs(fields[place]) if letter == "m" else fields[place]
        result[name] = np.where(np.isnan(values), fields.get(name, np.nan), values)
    return result


def _likeliest_order(readings: dict[str, Times], column: Column) -> str:
    """The order under which most dates exist and, among those, the series has the fewest holes."""
    counts = {order: int((~np.isnat(times)).sum()) for order, times in readings.items()}
    most = max(counts.values())
    indexes = {order: pd.DatetimeIndex(readings[order]).dropna().unique() for order in counts if counts[order] == most}
    if len(indexes) == 1 or not most:
        return next(iter(indexes))
    spans = {order: index.max() - index.min() for order, index in indexes.items()}
    if "ymd" in spans and spans["ymd"] >= min(span for order, span in spans.items() if order != "ymd"):
        del indexes["ymd"]  # rare with two-digit years, so it needs evidence
    elif "ymd" in spans and spans["ymd"] * 20 < sorted(spans.values())[1]:
        return "ymd"
    steps = {order: sampling_step(index) or pd.Timedelta(days=1) for order, index in indexes.items()}
    slots = {order: spans[order] / step + 1 for order, step in steps.items()}
    likely = [order for order in slots if slots[order] < 1.5 * min(slots.values())]
    dotted = all(re.match(r"\d+\.", cell) for cell in column.sample if cell[:1].isdigit())
    if (dotted and "dmy" in likely) or all(indexes[order].equals(indexes[likely[0]]) for order in likely):
        return likely[0]
    row = int(np.argmax((readings[likely[0]] != readings[likely[1]]) & ~np.isnat(readings[likely[0]])))
    choices = {f"{pd.Timestamp(readings[order][row]):%d %B %Y} ({ORDERS[order]})": order for order in likely}
    raise Ambiguous(f"Which date is '{column.cells[row]}' in the column {column.name}?", "date_order", choices)


def read_formatted(columns: list[Column], time_format: str) -> Stamps:
    cells = [pc.utf8_trim_whitespace(column.cells.cast(pa.string())) for column in columns]
    texts = pc.binary_join_element_wise(*cells, " ").to_pandas()
    try:
        times = pd.DatetimeIndex(pd.to_datetime(texts, format=time_format, errors="coerce", utc=True))
    except (ValueError, re.error) as error:
        raise DataError(
            f"'{time_format}' is not a time format ({error}). Correct {option_names('time_format')}."
        ) from None
    offsets = np.zeros(len(times)) if "%z" in time_format.lower() else None
    return Stamps(times.tz_localize(None).as_unit("us").to_numpy(), columns, offsets)
