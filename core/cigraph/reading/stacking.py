"""Tables whose time runs across the columns: a column for each date, each month or each hour."""

import re

import numpy as np
import pyarrow as pa

from cigraph.reading.limits import check_shape
from cigraph.reading.result import Ambiguous, Record
from cigraph.reading.spelling import LOOKS_LIKE_CLOCK, MONTH_NAME, Kind, kind_of
from cigraph.reading.table import Column, Table
from cigraph.settings.reading import ReadSettings

_HOUR_NAME = r"(?:h|he|hr|hour)?[ _]?(\d\d?)"


def stacked(table: Table, settings: ReadSettings, record: Record) -> Table:
    """The table in long form if its headings are times, and otherwise as it is."""
    if len(table.columns) < 8:
        return table
    # A row of years looks like data, so the headings may have been taken for the first row.
    names, first_row = [column.name for column in table.columns], [column.text(0) for column in table.columns]
    for skipped, headings in enumerate((names, first_row)):
        part, times = _time_headings([heading.strip().lower() for heading in headings], table, in_data=bool(skipped))
        if not part or (settings.time_columns and part not in settings.time_columns):
            continue
        if part == "hour" and headings[min(times)].isdecimal() and not settings.time_columns:
            date = next(column.name for column in table.columns if column.kind is Kind.TIME)
            choices = {"hours of the day": (date, part), "channels": (date,)}
            raise Ambiguous("What do the 24 numbered columns stand for?", "time_columns", choices)
        rows = len(table.columns[0].cells) - skipped
        check_shape(rows * len(times), len(table.columns) - len(times) + 2)
        repeated = np.tile(np.arange(rows) + skipped, len(times))
        before = enumerate(table.columns[: min(times)])
        labels = [Column(headings[place] or column.name, column.cells.take(repeated)) for place, column in before]
        time = Column(part, pa.chunked_array([pa.array(times.values()).take(np.repeat(np.arange(len(times)), rows))]))
        chunks = [chunk for place in times for chunk in table.columns[place].cells[skipped:].cast(pa.string()).chunks]
        values = pa.chunked_array(chunks, pa.string())
        record.notes.append(f"There is a column for each {part}; they were put one after another.")
        return Table([*labels, time, Column("value", values)], table.first_line, table.remarks, table.separator)
    return table


def _time_headings(headings: list[str], table: Table, in_data: bool) -> tuple[str, dict[int, str]]:
    """Which part of the time the headings give, and its value for each column."""

    def fitting(pattern: str) -> dict[int, str]:
        return {place: found[1] for place, heading in enumerate(headings) if (found := re.fullmatch(pattern, heading))}

    months, hours = fitting(f"({MONTH_NAME})"), fitting(_HOUR_NAME)
    years = fitting(r"((?:18|19|20)\d\d)(?: \[yr\d+\])?")
    stamps = {place: text for place, text in enumerate(headings) if kind_of(text) is Kind.TIME}
    stamps = {place: text for place, text in stamps.items() if table.columns[place].kind is not Kind.TIME}
    has_dates = any(column.kind is Kind.TIME for column in table.columns[:4])
    if len(months) == 12 and min(months) > 0 and not has_dates:
        return "month", months
    a_row_a_day = has_dates and not any(":" in cell for cell in table.columns[0].sample)
    if len(hours) == 24 and max(map(int, hours.values())) <= 24 and a_row_a_day and not in_data:
        return "hour", hours
    if 2 * len(stamps) > len(headings):
        if has_dates and LOOKS_LIKE_CLOCK.fullmatch(stamps[min(stamps)]):
            return "time", stamps
        if table.columns[0].kind is not Kind.TIME:  # beside a time, dates name things such as futures contracts
            return "date", stamps
    steps = set(np.diff([int(year) for year in years.values()]))
    run_of_years = 2 * len(years) > len(headings) and steps in ({1}, {-1})
    if run_of_years and not has_dates and (min(years) > 0 or not in_data):
        return "year", years
    return "", {}
