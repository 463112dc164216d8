"""Tables whose time runs across the columns: a column for each hour, day, month or date."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cigraph.reading.dates import Stamps, TimeOfDay, read_clock, read_dates
from cigraph.reading.limits import check_shape
from cigraph.reading.questions import Ambiguous, Journal
from cigraph.reading.result import Ignored
from cigraph.reading.spelling import LOOKS_LIKE_CLOCK, MONTH_NAME, Kind, kind_of, month_number
from cigraph.reading.table import Column, Table, levels
from cigraph.settings.reading import ReadSettings

_FEWEST = 8  # columns
HEADED_PARTS = ("time", "hour", "day", "month", "date", "year")  # of the time, which headings can give


class _Slots(NamedTuple):
    part: str  # of the time, which the headings give
    columns: list[list[Column]]  # those of the readings, then those of any flags
    places: np.ndarray  # for each heading: seconds into the day, days or months from the first, or its time


def find_slots(table: Table, stamps: Stamps | None, settings: ReadSettings) -> _Slots | None:
    """The columns whose headings are times, if there are any. Numbers alone must also pass a check."""
    free = table.having("", "channel", "flag")
    if len(free) < _FEWEST or (stamps and not stamps.all_at_midnight):
        return None
    slots = _named(free, stamps) if stamps else _dated(free, table, settings)
    if stamps and not slots:
        slots = _numbered(free, table, stamps)
        if slots and not settings.time_columns and not _are_one_series(slots, table, stamps):
            return None
    return slots if slots and (not settings.time_columns or slots.part in settings.time_columns) else None


def stacked(table: Table, stamps: Stamps | None, slots: _Slots, journal: Journal) -> tuple[Table, Stamps]:
    """The table with a row for each reading. The columns before the first slot label the rows."""
    count, start = len(slots.places), table.columns.index(slots.columns[0][0])
    check_shape(len(table.lines) * count, start + len(slots.columns))
    rows, slot = np.divmod(np.arange(len(table.lines) * count), count)
    places = slots.places[slot]
    if stamps is None:
        stamps = Stamps(places, [])
    elif slots.part in ("hour", "time"):
        stamps = replace(stamps, times=stamps.times[rows], offsets=None).at(TimeOfDay(places, []))
    else:
        months = stamps.times[rows].astype("M8[M]") + (places if slots.part == "month" else 0)
        days = months.astype("M8[D]") + (places if slots.part == "day" else 0)
        exists = days.astype("M8[M]").view(int) == months.view(int)  # there is no 30 February
        rows, slot = rows[exists], slot[exists]
        stamps = replace(stamps, times=days[exists].astype("M8[us]"), offsets=None)

    columns = [replace(column, cells=column.cells.take(rows), values=np.empty(0)) for column in table.columns[:start]]
    for place, own in enumerate(slots.columns):
        name, role = ("value", "value") if place == 0 else (f"flag {place}".removesuffix(" 1"), "flag")
        chunks = [chunk for column in own for chunk in column.cells.cast(pa.string()).chunks]
        cells = pa.chunked_array(chunks, pa.string()).take(slot * len(table.lines) + rows)
        columns.append(replace(own[0], name=name, role=role, cells=cells, values=np.empty(0)))
        for column in own:
            column.role = role
    for column in table.columns[start:]:
        if column.role not in ("value", "flag", "time") and column.sample:
            journal.ignored.append(Ignored(column.name, f"beside the columns for each {slots.part}"))
    journal.notes.append(f"There is a column for each {slots.part}; they were put one after another.")
    return replace(table, columns=columns, lines=table.lines[rows]), stamps


def _headings(columns: list[Column]) -> Column:
    return Column("the header", pa.chunked_array([[column.name.split(" [YR")[0] for column in columns]]))


def _dated(columns: list[Column], table: Table, settings: ReadSettings) -> _Slots | None:
    """Headings that are dates or years. Beside a time, dates would name things such as futures contracts."""
    dates = [column for column in columns if kind_of(column.name) is Kind.TIME]
    years = [column for column in columns if re.fullmatch(r"(18|19|20)\d\d( \[YR\d+\])?", column.name)]
    if {abs(step) for step in np.diff([int(column.name[:4]) for column in years])} != {1}:
        years = []
    for part, own in (("date", dates), ("year", years)):
        if 2 * len(own) > len(columns):
            times = read_dates(_headings(own), settings.date_order, table.lines[:0]).times
            return None if np.isnat(times).all() else _Slots(part, [own], times)
    return None


def _named(columns: list[Column], stamps: Stamps) -> _Slots | None:
    """Headings that are the months of a row's year, or times of its day."""
    months = [column for column in columns if re.fullmatch(MONTH_NAME, column.words)]
    if len(months) == 12 and (pd.DatetimeIndex(stamps.times).dropna().day_of_year == 1).all():
        return _Slots("month", [months], np.array([int(month_number(column.words)) - 1 for column in months]))
    clocks = [own for own in columns if LOOKS_LIKE_CLOCK.fullmatch(own.name.lower()) and kind_of(own.name) is Kind.TIME]
    if 3 * len(clocks) <= len(columns) or len(clocks) < _FEWEST / 2:
        return None
    seconds = read_clock(_headings(clocks)).seconds
    seconds[1:][seconds[1:] == 0] = 86400  # the midnight that ends the day
    alternating = columns[columns.index(clocks[0]) :][: 2 * len(clocks)]
    flags = [alternating[1::2]] if alternating[::2] == clocks and len(alternating) % 2 == 0 else []
    return _Slots("time", [clocks, *flags], seconds)


def _numbered(columns: list[Column], table: Table, stamps: Stamps) -> _Slots | None:
    """As many columns as a day has hours, or a month days: H01, H02 and so on, perhaps with V01, V02 for flags."""
    by_stem = defaultdict(list)
    for column in columns:
        by_stem[re.sub(r"\d+", "#", column.name)].append(column)
    stems = [own for stem, own in by_stem.items() if len(own) >= 24 and stem.count("#") == 1 and not own[0].unnamed]
    if not stems:  # the names say nothing, so only the numbers can
        later = table.columns[max(map(table.columns.index, stamps.columns), default=0) + 1 :]
        numbers = max(
            (list(run) for numeric, run in groupby(later, lambda own: own.numeric) if numeric), key=len, default=[]
        )
        flagged = len(numbers) > 47 and all(levels(column.values) < 5 for column in numbers[1::2])
        stems = [numbers[::2], numbers[1::2]] if flagged else [numbers]
    count = len(stems[0])
    stems = [own for own in stems if len(own) == count]
    if any(levels(column.values) > 12 for own in stems[1:] for column in own):
        return None
    if count == 31 and (pd.DatetimeIndex(stamps.times).dropna().day == 1).all():
        return _Slots("day", stems, np.arange(31))
    count = 24 if count == 25 else count  # the hour that autumn adds is listed as left out
    if count not in (24, 48, 96, 144, 288):
        return None
    from_one = count == 24 and bool(re.fullmatch(r"\D*0?1\D*", stems[0][0].name))
    return _Slots("hour", [own[:count] for own in stems], (np.arange(count) + from_one) * 86400 / count)


def _are_one_series(slots: _Slots, table: Table, stamps: Stamps) -> bool:
    """Whether the columns continue each other, as hours do and channels do not. In doubt, ask."""
    own = slots.columns[0]
    labels = [column.distinct()[0] for column in table.columns[: table.columns.index(own[0])] if not column.role]
    values = np.column_stack([column.values if column.numeric else np.full(len(table.lines), np.nan) for column in own])
    values = pd.DataFrame(values[np.lexsort(labels or [table.lines])])

    def size(differences: pd.DataFrame | pd.Series) -> float:
        return float(np.nan_to_num(pd.Series(np.abs(differences.to_numpy().ravel())).quantile(0.7)))

    usual = values.median()
    departures = values - usual
    across, down = size(departures.diff(axis=1)), size(departures.diff())
    overnight = size(departures[0] - departures.iloc[:, -1].shift())
    wraps = abs(usual.iloc[0] - usual.iloc[-1]) <= 2 * usual.diff().abs().max() + across
    continues, apart = wraps and max(across, overnight) < 0.7 * down, not wraps or across > 1.5 * down
    named = re.fullmatch(r"(h|he|hr|hour|hora|d|day|value)? ?0?[01]", own[0].words)
    if named and not apart and (named[1] or continues):
        return True
    later = table.columns[table.columns.index(slots.columns[-1][-1]) + 1 :]
    among_channels = apart and any(column.numeric and not column.whole for column in later)
    if not continues and (among_channels or not named):
        return False
    times = tuple(column.name for column in stamps.columns)
    choices = {
        "days of the month" if slots.part == "day" else "hours of the day": (*times, slots.part),
        "channels": times,
    }
    asked = f"What do the {len(own)} columns from {own[0].name} on stand for?"
    raise Ambiguous(asked, "time_columns", choices, table.lines[:3])
