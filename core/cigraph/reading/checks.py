"""Checks that every row and cell is accounted for: as a reading, or as something that is said to be left out."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from cigraph.errors import DataError
from cigraph.numerics import Flags, Integers
from cigraph.reading.dates import Stamps
from cigraph.reading.header import is_comment
from cigraph.reading.questions import Ambiguous, Journal, NoTable, option_names, role_question
from cigraph.reading.table import Column, Table, matches
from cigraph.settings.reading import NONE, ReadSettings

_UNCUT = r"\d[;,\t|]-?[\d.]+[;,\t|]-?\d"
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|mean|average|avg|min(imum)?|max(imum)?|std\w*|median|count)\b")


def rows_in_use(table: Table, stamps: Stamps | None, channels: list[Column], journal: Journal) -> Integers:
    """The rows of data, as against blank rows, remarks, totals and footers. Few rows with numbers may be lost."""
    has_reading = np.zeros(len(table.lines), bool)
    for channel in channels:
        has_reading |= ~np.isnan(channel.values)
    usable = ~np.isnat(stamps.times) if stamps else _untimed_rows(table, channels, has_reading, journal)
    rows, lost = np.flatnonzero(usable), np.flatnonzero(has_reading & ~usable)
    if not len(rows):
        raise NoTable("It has no rows of data. Export it again.")
    if len(lost):
        cell = [*(stamps.columns if stamps else ()), *table.columns][0]
        example = f"such as line {table.lines[lost[0]]}" + (
            f" ('{cell.text(lost[0])[:40]}')" if len(cell.cells) == len(usable) else ""
        )
        many_inside = (lost < rows[-1]).sum() > max(2, 0.05 * len(rows))
        if many_inside or len(np.unique(table.lines[lost])) > 15 + 0.05 * len(rows):
            raise DataError(
                f"{len(lost):,} rows have readings but no valid time, {example}. Correct them, or set "
                f"{option_names('date_order')} or {option_names('time_format')}."
            )
        journal.notes.append(f"Rows with numbers but no time of their own were left out ({len(lost):,}), {example}.")
    others = np.flatnonzero(~usable & ~has_reading)
    first_cells = table.columns[0].cells.filter(~usable & ~has_reading) if len(others) else pa.array([])
    uncut = table.lines[others[matches(first_cells.cast(pa.string()), _UNCUT)]]
    if len(uncut):
        problem = f"Lines with numbers but another separator ({len(uncut):,}), such as line {uncut[0]},"
        if len(uncut) > 0.1 * len(rows):
            raise DataError(f"{problem} do not fit the table. Save each table as a file of its own.")
        journal.notes.append(f"{problem} were left out.")
    return rows


def _untimed_rows(table: Table, channels: list[Column], has_reading: Flags, journal: Journal) -> Flags:
    """Without a time, a row's place is its time, so a row without readings must stay if it stands for a gap."""
    last = np.flatnonzero(has_reading).max(initial=0)
    blank = ~np.any([column.cells.is_valid().to_numpy() for column in table.columns], axis=0)
    usable = np.arange(len(blank)) <= last
    for channel in channels:
        usable[channel.unreadable] &= has_reading[channel.unreadable]
    for row in table.columns[0].unreadable[:1000]:
        usable[row] &= not is_comment([table.columns[0].text(row)])
    has_blank_cells = any(channel.cells.is_null().to_numpy()[has_reading & usable].any() for channel in channels)
    if blank[:last].any() and not (has_blank_cells and blank[:last].sum() < last / 3):
        usable &= ~blank
        journal.notes.append(f"Empty rows were skipped ({blank[:last].sum():,}). To keep one as a gap, write NA in it.")
    for row in range(max(last - 10, 0), last + 1):
        usable[row] &= not any(_SUMMARY.match(column.text(row)) for column in table.columns[:2])
    usable[np.flatnonzero(usable & has_reading).max(initial=-1) + 1 :] = False  # the gap above a total
    return usable


def check_words(
    table: Table, channel: Column, rows: Integers, groups: Integers, settings: ReadSettings, journal: Journal
) -> None:
    """A word now and then is a gap. One that fills much of a series, such as 'calm' or 'dry', may be a reading."""
    if not len(channel.unreadable) or not (unread := np.isin(rows, channel.unreadable)).any():
        return
    numbers, words = np.bincount(groups, ~np.isnan(channel.values[rows])), np.bincount(groups, unread)
    crowded = rows[unread & ((words > np.maximum(numbers / 3, 4)) & (numbers > 0))[groups]]
    texts = Counter(map(str.strip, channel.cells.take(crowded if len(crowded) else rows[unread]).to_pylist()))
    word, count = texts.most_common(1)[0][0], texts.total()
    example = f"In {channel.name}, text such as '{word[:40]}' ({count:,} times) is not a number"
    if not len(crowded) or (len(texts) > 5 and channel.name in dict(settings.column_roles)):
        journal.notes.append(f"{example}, and counts as missing.")
    elif len(texts) > 5:
        answers = {"left out": "not a channel", "channel": "a channel with gaps"}
        raise role_question(
            f"{example}. What is the column?", settings, channel.name, answers, table.lines[crowded[:3]]
        )
    else:
        meanings = {"no reading": NONE, "zero": "0"}
        choices = {answer: (*settings.word_values, (word, value)) for answer, value in meanings.items()}
        raise Ambiguous(f"{example}. What does it stand for?", "word_values", choices, table.lines[crowded[:3]])


def check_first_row(table: Table, settings: ReadSettings) -> None:
    """In a table without names, a first row that is unlike all the others may be a header of numbers."""
    if table.named or settings.header_line is not None or settings.line_roles:
        return
    numbers = [column.values for column in table.columns if len(column.known) > 20]
    ranges = [(values[0], np.nanmin(values[1:]), np.nanmax(values[1:])) for values in numbers]
    if 2 * sum(max(low - first, first - high) > 2 * (high - low) for first, low, high in ranges) > len(numbers):
        asked = f"The numbers on line {table.lines[0]} are unlike those below. What is that line?"
        answers = {"header": "the column names", "left out": "a title", "data": "data"}
        raise role_question(asked, settings, table.lines[0], answers, table.lines[:3])
