"""Which columns hold the time, and the time of each row."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from cigraph.errors import DataError, unknown_name
from cigraph.reading.dates import Stamps, read_dates, read_formatted, zone_hours
from cigraph.reading.result import Ambiguous, option_names
from cigraph.reading.spelling import STAMP_NAME, TIME_NAME, Kind
from cigraph.reading.table import Column, Table
from cigraph.reading.time_counts import UNIX_TIME, counted_time, relative_time
from cigraph.reading.time_parts import HOUR_NAME, TimeParts, is_clock
from cigraph.settings.reading import NONE, ReadSettings

_UTC_NAME = r"\b(utc|gmt)\b(?! \d)"
_COMPACT_DATE = re.compile(r"(1[89]|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(([01]\d|2[0-4])([0-5]\d){0,2})?(\.0+)?")
_YEAR_AND_CLOCK = re.compile(r"(?=.*(?<!\d)(19|20)\d\d(?!\d)).*\d:\d\d")


def find_time(table: Table, settings: ReadSettings) -> tuple[Stamps | None, list[Stamps]]:
    """The time of each row, and the other sets of columns that also give a time."""
    if settings.time_columns == (NONE,):
        return None, []
    by_name = {column.name: column for column in table.columns}
    chosen = [by_name[name] for name in settings.time_columns if name in by_name]
    if settings.time_columns and not chosen:
        raise unknown_name("column", settings.time_columns[0], by_name)
    columns = chosen or table.columns
    for column in columns:
        _restore_digits(column)
    if settings.time_format:
        likely = [column for column in columns if column.kind is Kind.TIME or column.mentions(TIME_NAME)]
        found = [read_formatted(chosen or likely[:1] or columns[:1], settings.time_format)]
    else:
        found = list(_calendar_times(columns, settings.date_order, bool(chosen), table.named))
    found = [stamps for stamps in found if not np.isnat(stamps.times).all()]
    if not found:
        relative = None if settings.time_format else relative_time(columns, bool(chosen))
        if relative is None:
            _refuse_unread_time(columns, bool(chosen or settings.time_format))
        return relative, []
    best = _best(found)
    if best.offsets is None and not _named_utc(best):
        _take_zone_column(best, table.columns)
    return best, [stamps for stamps in found if stamps is not best]


def _restore_digits(column: Column) -> None:
    """A spreadsheet takes the date 2021081400 for a number, and may save it as 2,021,081,400 or 2.0210814E+09."""
    date_sized = column.numeric and 1e7 < column.values[0] < 1e14
    if date_sized and column.whole and not "".join(column.sample).isdecimal():
        digits = pa.array(column.values, from_pandas=True).cast(pa.int64(), safe=False)
        column.cells = pa.chunked_array([digits.cast(pa.string())])
        del column.sample


def _calendar_times(columns: list[Column], order: str, chosen: bool, named: bool) -> Iterator[Stamps]:
    """Every time that the columns give: from written dates, from year, month and day, and from counts."""
    dates, clocks = _dates_and_clocks(columns, chosen)
    parts = TimeParts(columns, clocks, chosen)
    questions = {}
    for column in dates:
        try:
            yield _written_time(column, parts, order)
        except Ambiguous as question:
            questions[column] = question
    if dates and dates[0] in questions:  # doubt about a later date, such as that of the export, does no harm
        raise questions[dates[0]]
    spread = parts.whole_time(named, year_suffices=not dates)
    if spread:
        yield spread
    for column in columns:
        taken = column in dates or (spread and column in spread.columns)
        if taken or not (counted := counted_time(column, order, chosen, first=column is columns[0])):
            continue
        if not dates and counted.all_at_midnight and (clock := parts.time_of_day(column)):
            counted.add(clock)
        yield counted


def _dates_and_clocks(columns: list[Column], chosen: bool) -> tuple[list[Column], list[Column]]:
    clocks = [column for column in columns if is_clock(column)]
    dates = [
        column
        for column in columns
        if column not in clocks
        and (column.kind is Kind.TIME or _is_compact_date(column, chosen or column is columns[0]))
    ]
    if clocks and not dates:  # 10.03.04 could be either: it is the date if nothing else is
        dotted = all(cell.count(".") == 2 for cell in clocks[0].sample[:3])
        if dotted and not clocks[0].is_called(HOUR_NAME):
            dates.append(clocks.pop(0))
    return dates, clocks


def _is_compact_date(column: Column, expected: bool) -> bool:
    """2021081400 is a date if nearly every cell is one. Where none is `expected`, it must vary or be named as one."""
    if column.numeric and not column.whole:
        return False
    cells = [cell for cell in column.sample if cell[:1].isdigit()]
    fitting = list(filter(_COMPACT_DATE.fullmatch, cells))
    return len(fitting) > 0.9 * len(cells) and (expected or len(set(fitting)) > 3 or column.mentions(TIME_NAME))


def _written_time(column: Column, parts: TimeParts, order: str) -> Stamps:
    timed = [cell for cell in column.sample if re.search(r"\d:\d\d|\d{10}", cell)]
    only_dates = all(re.search(r"[ t](00?:00|12:00(:00)? am)", cell) for cell in timed)
    return read_dates(column, order, clock=parts.time_of_day(column) if only_dates else None)


def _refuse_unread_time(columns: list[Column], chosen: bool) -> None:
    """Without its time, a table's order and gaps would be lost unnoticed."""
    for column in columns:
        like_time = column.kind is Kind.TIME or column.is_called(STAMP_NAME)
        unread = not column.numeric and (like_time or all(map(_YEAR_AND_CLOCK.match, column.sample)))
        if column.sample and (chosen or unread):
            raise DataError(
                f"The column {column.name} holds times such as '{column.sample[0][:40]}', which cannot be read. Give "
                f"their format with {option_names('time_format')}, or set {option_names('time_columns')} to "
                "another column, or to 'none' to take the rows as evenly spaced."
            )


def _named_utc(stamps: Stamps) -> bool:
    return any(column.mentions(_UTC_NAME) for column in stamps.columns)


def _best(found: list[Stamps]) -> Stamps:
    """The finest time. Local time comes before UTC, unless their difference shows that it has clock changes."""
    if len(found) == 1:
        return found[0]
    sizes = [len(pd.unique(stamps.times)) for stamps in found]
    fine = [stamps for stamps, size in zip(found, sizes, strict=True) if size >= 0.98 * max(sizes)]
    universal = [stamps for stamps in fine if stamps.note == UNIX_TIME or _named_utc(stamps)]
    local = next((stamps for stamps in fine if stamps not in universal), None)
    if local is None or not universal or local.offsets is not None:
        return local or fine[0]
    hours = np.unique(np.round((local.times - universal[0].times) / np.timedelta64(15, "m"))) / 4
    hours = hours[~np.isnan(hours)]
    if (np.abs(hours) > 14).any():  # not one moment on two clocks
        return fine[0]
    if len(hours) != 1:
        return universal[0]
    local.stated_offset = float(hours[0])
    return local


def _take_zone_column(stamps: Stamps, columns: list[Column]) -> None:
    for column in columns:
        if column.is_called(r"tz( cd)?|time ?zone|(utc|gmt) offset|offset (lst|utc)"):
            hours = column.mapped(lambda text: zone_hours(f"+{text}" if text[:1].isdigit() else text))
            known = np.unique(hours[~np.isnan(hours)])
            if len(known) == 1:
                stamps.stated_offset = float(known[0])
            elif len(known):
                stamps.offsets = hours
            stamps.columns.append(column)
            return
