"""Which columns hold the time, and the time of each row."""

import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from cigraph.errors import DataError, unknown_name
from cigraph.reading.dates import Stamps, disorder, read_dates, read_formatted
from cigraph.reading.questions import Ambiguous, option_names
from cigraph.reading.spelling import Kind
from cigraph.reading.table import Column, Table
from cigraph.reading.time_counts import UNIX_TIME, counted_time, elapsed_time, has_digits_of_dates
from cigraph.reading.time_parts import date_from_parts, is_clock, time_of_day
from cigraph.reading.zones import zone_hours
from cigraph.settings.reading import NONE, ReadSettings

_COMPACT_DATE = re.compile(r"(1[89]|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(([01]\d|2[0-4])([0-5]\d){0,2})?")
_DATED = re.compile(r"(?=.*(?<!\d)(19|20)\d\d(?!\d)).*\d:\d\d")


def find_time(table: Table, settings: ReadSettings) -> Stamps | None:
    """The time of each row. Its columns, and those of any other time, are given their role."""
    if settings.time_columns == (NONE,):
        return None
    by_name = {column.name: column for column in table.columns}
    chosen = [by_name[name] for name in settings.time_columns if name in by_name] or table.having("time")
    if settings.time_columns and not chosen:
        raise unknown_name("column", settings.time_columns[0], by_name)
    columns = chosen or table.having("")
    if settings.time_format:
        likely = [column for column in columns if column.kind is Kind.TIME or column.mentions("time")]
        found = [read_formatted(chosen or likely[:1] or table.columns[:1], settings.time_format)]
    else:
        found = [] if "origin" in table.facts else list(_calendar_times(columns, table, settings, bool(chosen)))
    found = [stamps for stamps in found if not np.isnat(stamps.times).all()]
    if not settings.time_format and all(len(pd.unique(stamps.times[:2000])) < 3 for stamps in found):
        free = [column for column in columns if not any(column in stamps.columns for stamps in found)]
        found += filter(None, [elapsed_time(free, table, settings, bool(chosen))])
    if not found:
        _refuse_unread_time(columns, bool(chosen or settings.time_format))
        return None
    best = _best(found)
    _mend_swapped_days(best, table, settings)
    _take_zone_column(best, table.columns)
    for other in found:
        _refuse_parallel_time(table, best, other)
        for column in other.columns:
            column.role, column.reason = ("time", "") if column in best.columns else ("left out", "another time")
    return best


def _calendar_times(columns: list[Column], table: Table, settings: ReadSettings, chosen: bool) -> Iterator[Stamps]:
    """Every time that the columns give: from written dates, from year, month and day, and from counts."""
    dates = _date_columns(columns, chosen)
    for column in dates:
        timed = [cell for cell in column.sample if re.search(r"\d:\d\d|\d{10}", cell)]
        only_dates = all(re.search(r"[ t](00?:00|12:00(:00)? am)", cell) for cell in timed)
        clock = time_of_day(columns, [column], column.distinct()[0], chosen) if only_dates else None
        # Doubt about a later date, such as that of the export, does no harm.
        with nullcontext() if column is dates[0] else suppress(Ambiguous):
            yield read_dates(column, settings.date_order, table.lines, clock)
    rest = [column for column in columns if column not in dates]
    spread = date_from_parts(rest, table, chosen)
    if spread and not (dates and (spread.elapsed or len(spread.columns) == 1)):
        yield spread
        rest = [column for column in rest if column not in spread.columns]
    alone = len(rest) == len(columns)
    for column in rest:
        with nullcontext() if alone else suppress(Ambiguous):
            counted = counted_time(column, table, settings, chosen and alone)
            if counted and alone and counted.all_at_midnight:
                clock = time_of_day(columns, [column], counted.times, chosen)
                counted = counted.at(clock) if clock else counted
            if counted and (alone or column.mentions("time")):
                yield counted


def _date_columns(columns: list[Column], chosen: bool) -> list[Column]:
    clocks = list(filter(is_clock, columns))
    others = [column for column in columns if column not in clocks]
    dates = [
        own
        for own in others
        if own.kind is Kind.TIME or _is_compact_date(own, chosen or own.unnamed or own is columns[0])
    ]
    if clocks and not dates and not clocks[0].is_called("hour"):  # 10.03.04 could be either: then it is the date
        return clocks[:1] if all(cell.count(".") == 2 for cell in clocks[0].sample[:3]) else []
    return dates


def _is_compact_date(column: Column, expected: bool) -> bool:
    """2021081400 is a date if nearly every cell is one. Where none is `expected`, it must vary or be named as one."""
    if not column.numeric or not 1e7 < np.fmax.reduce(column.values[:1000]) < 1e14 or not column.whole:
        return False
    known = column.known
    cells = [f"{number:.0f}" for number in known[:: len(known) // 60 + 1]]
    fitting = list(filter(_COMPACT_DATE.fullmatch, cells))
    if len(fitting) <= 0.9 * len(cells) or not (expected or len(set(fitting)) > 3 or column.mentions("time")):
        return False
    if not all(cell.isdecimal() for cell in column.sample if cell[:1].isdigit()):  # such as 2.0210814E+09
        digits = pa.array(column.values, from_pandas=True).cast(pa.int64(), safe=False)
        column.cells, column.sample = pa.chunked_array([digits.cast(pa.string())]), cells
    return True


def _is_universal(stamps: Stamps) -> bool:
    return stamps.note == UNIX_TIME or any(
        re.search(r"\b(utc|gmt)\b(?! \d)", column.words) for column in stamps.columns
    )


def _best(found: list[Stamps]) -> Stamps:
    """The finest time; of an interval, its start. Local time comes before UTC, unless it has clock changes."""
    if len(found) == 1:
        return found[0]
    sizes = [len(pd.unique(stamps.times)) for stamps in found]
    fine = [stamps for stamps, size in zip(found, sizes, strict=True) if size >= 0.98 * max(sizes)]
    fine.sort(
        key=lambda stamps: (
            disorder(stamps.times) > len(stamps.times) / 10,
            any(column.mentions("end") for column in stamps.columns),
        )
    )
    universal = list(filter(_is_universal, fine))
    local = next((stamps for stamps in fine if stamps not in universal), None)
    if local is None or not universal or local.offsets is not None:
        return local or fine[0]
    hours = np.unique(np.round((local.times - universal[0].times) / np.timedelta64(15, "m"))) / 4
    hours = hours[~np.isnan(hours)]
    if (np.abs(hours) > 14).any():  # not one moment on two clocks
        return fine[0]
    local.stated_offset = float(hours[0]) if len(hours) == 1 else None
    return local if len(hours) == 1 else universal[0]


def _mend_swapped_days(stamps: Stamps, table: Table, settings: ReadSettings) -> None:
    """A spreadsheet that expects the other order swaps day and month up to the 12th, and the times then jump about."""
    jumps = disorder(stamps.times)
    if settings.date_order not in ("auto", "mixed") or stamps.elapsed or not jumps:
        return
    index = pd.DatetimeIndex(stamps.times)
    months = stamps.times.astype("M8[Y]").astype("M8[M]") + np.nan_to_num(index.day - 1).astype(int)
    dates = months.astype("M8[D]") + np.nan_to_num(index.month - 1).astype(int)
    swapped = np.where(index.day <= 12, dates + (stamps.times - stamps.times.astype("M8[D]")), stamps.times)
    if settings.date_order == "mixed":
        stamps.times, stamps.note = swapped, "dates with day and month swapped back up to the 12th"
    elif 3 * disorder(swapped) < jumps and (index.day > 12).any():
        row = int(np.argmax(np.diff(stamps.times) < np.timedelta64(0)))
        asked = "The dates jump about, but run in order with day and month swapped up to the 12th. Swap them?"
        choices = {"swapped": "mixed", "as written": stamps.order or "ymd"}
        raise Ambiguous(asked, "date_order", choices, table.lines[max(row - 1, 0) : row + 3])


def _take_zone_column(stamps: Stamps, columns: list[Column]) -> None:
    column = next((column for column in columns if column.is_called("zone") and not column.stated), None)
    if column is None:
        return
    column.role, column.reason = "left out", "a time zone"
    if stamps.offsets is None and not _is_universal(stamps):
        hours = column.mapped(lambda text: zone_hours(text, among=column.sample))
        known = np.unique(hours[~np.isnan(hours)])
        stamps.stated_offset = float(known[0]) if len(known) == 1 else None
        stamps.offsets = hours if len(known) > 1 else None
        stamps.columns.append(column)


def _refuse_unread_time(columns: list[Column], chosen: bool) -> None:
    """Without its time, a table's order and gaps would be lost unnoticed."""
    for column in (column for column in columns if column.sample):
        if column.numeric:
            unread = column.words in ("date", "datum") and column.whole and np.fmax.reduce(column.values) > 1e4
            unread |= column.mentions("time") and has_digits_of_dates(column)
        else:
            unread = column.kind is Kind.TIME or column.is_called("stamp") or all(map(_DATED.match, column.sample))
        if chosen or unread:
            raise DataError(
                f"The column {column.name} holds times such as '{column.sample[0][:40]}', which cannot be read. Give "
                f"their format with {option_names('time_format')}, or set {option_names('time_columns')} to "
                "another column, or to 'none' to take the rows as evenly spaced."
            )


def _refuse_parallel_time(table: Table, stamps: Stamps, other: Stamps) -> None:
    """Tables pasted side by side, each with its own times, cannot share one time column."""
    pair = stamps.columns[:1] + other.columns[:1]
    if (
        other is stamps
        or len(pair) < 2
        or not set.intersection(*(set(re.findall("date|time", column.words)) for column in pair))
    ):
        return
    first, second = sorted(map(table.columns.index, pair))
    places = [place for place, column in enumerate(table.columns) if column.numeric and not column.whole]
    each_leads_channels = any(first < place < second for place in places) and places[-1] > second
    if (
        each_leads_channels
        and _is_universal(stamps) == _is_universal(other)
        and (stamps.times != other.times)[~np.isnat(other.times)].mean() > 0.01
    ):
        raise DataError(
            f"The columns {pair[0].name} and {pair[1].name} give different times for the same row. "
            f"Save each table as a file of its own, or choose one time with {option_names('time_columns')}."
        )
