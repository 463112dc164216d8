"""From text to times. Times are microseconds since 1970 on the file's own clock."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cigraph.errors import DataError
from cigraph.numerics import Floats, Integers
from cigraph.reading.questions import Ambiguous, option_names
from cigraph.reading.spelling import CLOCK, MONTH_NAME, STAMPS, month_number
from cigraph.reading.step import sampling_step
from cigraph.reading.table import Column, floats, folded
from cigraph.reading.zones import zone_hours

Times = NDArray[np.datetime64]
ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
EPOCH = np.datetime64("1970-01-01", "us")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
# How pandas is to read the fields of a date. Where the order is in doubt, those of `_BY_ORDER` are tried too.
_FORMATS = (
    "%Y %m %d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %m", "%Y %b", "%m %Y", "%b %Y", "%b %y",
    "%Y day %j", "%G week %V %u", "%Y",
)  # fmt: skip
_BY_ORDER = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d", "%y %b %d")}
_REWRITES = (
    (r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3"),
    (r"^(\d{4})\W(\d{3})$", r"\1 day \2"),
    (r"^(\d{4})\W?w(\d+)$", r"\1 week \2 1"),
    (r"^q(\d)\W?(\d{4})$", r"\2q\1"),
)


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
    ending: bool = False  # the day's last stamp is 24:00, so stamps mark the end of their interval
    elapsed: bool = False  # they count from a start that is not known
    note: str = ""

    @property
    def all_at_midnight(self) -> bool:
        return not any((times > times.astype("M8[D]")).any() for times in (self.times[:100], self.times))

    def at(self, clock: TimeOfDay) -> "Stamps":
        """These dates at a time of day."""
        return replace(
            self,
            times=after(self.times.astype("M8[D]").astype("M8[us]"), clock.seconds),
            columns=[*self.columns, *clock.columns],
            offsets=self.offsets if clock.offsets is None else clock.offsets,
            ending=bool((clock.seconds == 86400).any() and not (clock.seconds == 0).any()),
        )


def after(start: Times | np.datetime64, seconds: Floats) -> Times:
    """NaT where either is missing, or the sum is outside any calendar."""
    usable = np.abs(seconds) < 3e10
    elapsed = np.round(np.where(usable, seconds, 0) * 1e6).astype("m8[us]")
    return np.where(usable, start + elapsed, np.datetime64("NaT", "us"))


def disorder(values: Any) -> int:
    """How often times or numbers move against their usual direction."""
    gaps = np.isnan(values)
    values = values[~gaps] if gaps.any() else values
    return int(min(np.count_nonzero(values[1:] > values[:-1]), np.count_nonzero(values[1:] < values[:-1])))


def _fields(texts: pa.Array, patterns: Sequence[str]) -> pd.DataFrame:
    """The named groups of the first pattern that fits each text, as text."""
    texts = pc.replace_substring_regex(folded(texts), r"^'|\.0+$| +( )", r"\1")
    found, waiting = [], np.arange(len(texts))
    for pattern in patterns:
        groups = pc.extract_regex(texts.take(waiting), f"^(?:{pattern})$")
        fits = groups.is_valid().to_numpy(zero_copy_only=False)
        found.append(pa.Table.from_struct_array(groups.filter(fits)).to_pandas().set_axis(waiting[fits]))
        waiting = waiting[~fits]
    names = ["date", "year", "days", "hour", "minute", "second", "half", "zone"]
    return pd.concat(found).reindex(index=range(len(texts)), columns=names).astype("str").fillna("")


def _clock(fields: pd.DataFrame, places: Integers, columns: list[Column]) -> TimeOfDay:
    days, hour, minute, second = (
        np.nan_to_num(floats(pc.replace_substring_regex(pa.array(fields[name], pa.string()), "[,:]", ".")))
        for name in ("days", "hour", "minute", "second")
    )
    hour = np.where((fields["half"] == "") | (hour > 12), hour, hour % 12 + 12 * (fields["half"] == "p"))
    seconds = np.where((minute < 60) & (second < 61), ((24 * days + hour) * 60 + minute) * 60 + second, np.nan)
    codes, zones = fields["zone"].factorize()
    hours = np.array([zone_hours(zone, among=set(zones)) for zone in zones])
    return TimeOfDay(seconds[places], columns, None if np.isnan(hours).all() else hours[codes][places])


def read_clock(column: Column) -> TimeOfDay:
    places, texts = column.distinct()
    fields = _fields(texts, [CLOCK])
    clock = _clock(fields, places, [column])
    clock.seconds[(fields["hour"] == "").to_numpy()[places]] = np.nan
    return clock


def _plain_date(text: str) -> str:
    """A date's fields with spaces between them, and its month's name in English."""
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"q([1-4])$", lambda quarter: f" {3 * int(quarter[1]) - 2}", text)
    fields = re.findall(rf"\d+|{MONTH_NAME}|day|week", text)
    return " ".join(
        field if field.isdecimal() or field in ("day", "week") else _MONTHS.split()[int(month_number(field)) - 1]
        for field in fields
    )


def _dates(texts: pd.Index, order: str) -> Times:
    dates = np.full(len(texts), np.datetime64("NaT", "us"))
    for spelling in (*_BY_ORDER[order], *_FORMATS):
        waiting = np.isnat(dates) & (texts.str.count(" ") == spelling.count(" "))
        if waiting.any():
            found = pd.to_datetime(texts[waiting], format=spelling, errors="coerce")
            if "%y" in spelling:
                found = found.where(~(found.year > 2045), found - pd.DateOffset(years=100))
            dates[waiting] = found.as_unit("us")
    return dates


def read_dates(column: Column, order: str, lines: Integers, clock: TimeOfDay | None = None) -> Stamps:
    """`clock` is the time of day from other columns, which helps to tell the day from the month."""
    if not column.numeric and (clock is None or column.typed):
        with suppress(pa.ArrowInvalid):
            column.cells[:100].cast(pa.timestamp("us"))
            stamps = Stamps(column.cells.cast(pa.timestamp("us")).to_numpy(), [column])
            return stamps.at(clock) if clock else stamps
    places, texts = column.distinct()
    fields = _fields(texts, [*STAMPS, r"(?P<date>[\d.]{4,7})"])
    own = _clock(fields, places, [])
    own.seconds[own.seconds >= 25 * 3600] = np.nan
    if clock:  # spreadsheets often give the date only on the day's first row
        blank = np.asarray(pc.equal(texts, ""))[places]
        places = places[np.maximum.accumulate(np.where(blank, 0, np.arange(len(places))))]
    codes, written = (fields["date"] + " " + fields["year"]).factorize()
    plain = pd.Index([_plain_date(text.strip()) for text in written], dtype="str")
    in_doubt = plain.str.match(r"\d\d? (\d|\w+ \d\d$)").any()
    possible = list(ORDERS) if in_doubt else ["dmy"]
    readings = {
        name: Stamps(_dates(plain, name)[codes[places]], [column], own.offsets).at(clock or own)
        for name in ([order] if order in ORDERS else possible)
    }
    order = _likeliest_order({name: stamps.times for name, stamps in readings.items()}, column, lines)
    return replace(readings[order], order=order if plain.str.match(r"\d\d? \d\d? \d").any() else "")


def _likeliest_order(readings: dict[str, Times], column: Column, lines: Integers) -> str:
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
    slots = {
        order: spans[order] / (sampling_step(index) or pd.Timedelta(days=1)) + 1 for order, index in indexes.items()
    }
    likely = [order for order in slots if slots[order] < 1.5 * min(slots.values())]
    dotted = all(re.match(r"\d+\.", cell) for cell in column.sample if cell[:1].isdigit())
    if (dotted and "dmy" in likely) or all(indexes[order].equals(indexes[likely[0]]) for order in likely):
        return likely[0]
    row = int(np.argmax((readings[likely[0]] != readings[likely[1]]) & ~np.isnat(readings[likely[0]])))
    choices = {f"{pd.Timestamp(readings[order][row]):%d %B %Y} ({ORDERS[order]})": order for order in likely}
    raise Ambiguous(
        f"Which date is '{column.text(row)}' in the column {column.name}?", "date_order", choices, lines[row : row + 3]
    )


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
