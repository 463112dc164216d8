"""Tables whose time runs across the columns: a column for each date, each month or each hour."""

import re

import numpy as np
import pyarrow as pa

from cigraph.reading.limits import check_shape
from cigraph.reading.result import Record
from cigraph.reading.spelling import LOOKS_LIKE_CLOCK, MONTH_NAME, Kind, kind_of
from cigraph.reading.table import Column, Table

_HOUR_NAME = r"(?:h|he|hr|hour)[ _]?(\d\d?)"


def stacked(table: Table, record: Record) -> Table:
    """The table in long form if its headings are times, and otherwise as it is."""
    if len(table.columns) < 8 or not pa.types.is_string(table.columns[-1].cells.type):
        return table
    # A row of years looks like data, so the headings may have been taken for the first row.
    for skipped, headings in enumerate(
        ([column.name for column in table.columns], [str(column.cells[0].as_py() or "") for column in table.columns])
    ):
        part, times = _time_headings([heading.strip().lower() for heading in headings], table, in_data=bool(skipped))
        if not part:
            continue
        rows = len(table.columns[0].cells) - skipped
        check_shape(rows * len(times), len(table.columns) - len(times) + 2)
        repeated = np.tile(np.arange(rows) + skipped, len(times))
        labels = [
            Column(headings[place] or column.name, column.cells.take(repeated))
            for place, column in enumerate(table.columns[: min(times)])
        ]
        time = Column(part, pa.chunked_array([pa.array(times.values()).take(np.repeat(np.arange(len(times)), rows))]))
        values = pa.chunked_array(
            [chunk for place in times for chunk in table.columns[place].cells[skipped:].chunks], pa.string()
        )
        record.notes.append(f"There is a column for each {part}; they were put one after another.")
        return Table([*labels, time, Column("value", values)], table.first_line, table.remarks, table.separator)
    return table


def _time_headings(headings: list[str], table: Table, in_data: bool) -> tuple[str, dict[int, str]]:
    """Which part of the time the headings give, and its value for each column."""

    def fitting(pattern: str) -> dict[int, str]:
        return {place: found[1] for place, heading in enumerate(headings) if (found := re.fullmatch(pattern, heading))}

    months, hours = fitting(f"({MONTH_NAME})"), fitting(_HOUR_NAME)
    years = fitting(r"((?:18|19|20)\d\d)(?: \[yr\d+\])?")
    stamps = {
        place: heading
        for place, heading in enumerate(headings)
        if kind_of(heading) is Kind.TIME and table.columns[place].kind is not Kind.TIME
    }
    has_dates = any(column.kind is Kind.TIME for column in table.columns[:4])
    if len(months) == 12 and min(months) > 0 and not has_dates:
        return "month", months
    if len(hours) == 24 and has_dates and not any(":" in cell for cell in table.columns[0].sample):
        return "hour", hours
    if 2 * len(stamps) > len(headings):
        return "time" if LOOKS_LIKE_CLOCK.fullmatch(stamps[min(stamps)]) and has_dates else "date", stamps
    steps = set(np.diff([int(year) for year in years.values()]))
    if 2 * len(years) > len(headings) and steps in ({1}, {-1}) and not has_dates and (min(years) > 0 or not in_data):
        return "year", years
    return "", {}
