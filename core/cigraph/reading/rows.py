"""Which rows hold data, as against blank rows, repeated headers, totals and footers."""

import re

import numpy as np

from cigraph.errors import DataError
from cigraph.numerics import Flags, Integers
from cigraph.reading.dates import Stamps
from cigraph.reading.result import Record, option_names
from cigraph.reading.spelling import words
from cigraph.reading.table import Column, NoTable, Table

_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|mean|average|avg|min(imum)?|max(imum)?|std\w*|median|count)\b")


def rows_in_use(table: Table, stamps: Stamps | None, channels: list[Column], record: Record) -> Integers:
    has_reading = np.zeros(len(channels[0].values), bool)
    for channel in channels:
        has_reading |= ~np.isnan(channel.values)
    usable = ~np.isnat(stamps.times) if stamps else _untimed_rows(table, channels, has_reading, record)
    rows = np.flatnonzero(usable)
    if not len(rows):
        raise NoTable("It has no rows of data. Export it again.")
    if table.named:
        _refuse_second_table(table, np.flatnonzero(~(usable | has_reading)[: rows[-1]]))
    lost = np.flatnonzero(has_reading & ~usable)
    if len(lost):
        cell = (stamps or table).columns[0].text(lost[0])
        example = f"such as line {table.first_line + lost[0]} ('{cell[:40]}')"
        many_inside = (lost < rows[-1]).sum() > max(2, 0.05 * len(rows))
        more_than_a_footer = len(lost) > 15 + 0.05 * len(rows)
        if many_inside or more_than_a_footer:
            raise DataError(
                f"{len(lost):,} rows have readings but no valid time, {example}. Correct them, or set "
                f"{option_names('date_order')} or {option_names('time_format')}."
            )
        record.notes.append(f"Rows with numbers but no time of their own were left out ({len(lost):,}), {example}.")
    for channel in channels:
        for row in channel.unreadable[usable[channel.unreadable]][:1]:
            record.notes.append(
                f"In {channel.name}, text such as '{channel.text(row)[:40]}' (line {table.first_line + row}) "
                "is not a number, and counts as missing."
            )
    return rows


def _untimed_rows(table: Table, channels: list[Column], has_reading: Flags, record: Record) -> Flags:
    """Without a time, a row's place is its time, so a row without readings must stay if it stands for a gap."""
    last = np.flatnonzero(has_reading).max(initial=0)
    filled = np.array([channel.cells.is_valid().to_numpy() for channel in channels])
    blank = ~np.any([column.cells.is_valid().to_numpy() for column in table.columns], axis=0)
    usable = np.arange(len(blank)) <= last
    for channel in channels:
        usable[channel.unreadable] &= has_reading[channel.unreadable]
    gaps_are_blank = not filled[:, has_reading].all() and blank[:last].sum() < last / 3
    if blank[:last].any() and not gaps_are_blank:
        usable &= ~blank
        record.notes.append(f"Empty rows were skipped ({blank[:last].sum():,}). To keep one as a gap, write NA in it.")
    for row in range(max(last - 10, 0), last + 1):
        usable[row] &= not any(_SUMMARY.match(column.text(row)) for column in table.columns[:2])
    usable[np.flatnonzero(usable & has_reading).max(initial=-1) + 1 :] = False  # the gap above a total
    return usable


def _refuse_second_table(table: Table, wordy_rows: Integers) -> None:
    names = [column.words for column in table.columns]
    for row in wordy_rows[:200]:
        cells = [words(column.text(row)) for column in table.columns]
        is_header = sum(map(bool, cells)) > 1 and (cells[0] == names[0] or set(cells) == set(names))
        if is_header and any(cell not in name for cell, name in zip(cells, names, strict=True)):
            raise DataError(
                f"A second table, with other columns, begins on line {table.first_line + row}. Save each table as a "
                "file of its own; they can be read together."
            )
