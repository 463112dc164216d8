"""From one table of cells to its channels on a time index."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.reading import roles
from cigraph.reading.clocks import Clock, set_clock
from cigraph.reading.dates import ORDERS, Stamps
from cigraph.reading.flags import apply_flags
from cigraph.reading.longform import VALUE_NAME, Split, find_split
from cigraph.reading.missing import drop_codes
from cigraph.reading.numbers import read_numbers
from cigraph.reading.result import Ignored, Record, option_names
from cigraph.reading.rows import rows_in_use
from cigraph.reading.series import Origin, on_index, split_series
from cigraph.reading.table import Column, NoTable, Table
from cigraph.reading.timeline import find_time
from cigraph.settings.reading import ReadSettings


@dataclass
class Part:
    """What one file, or one sheet, contributes."""

    frame: pd.DataFrame
    origins: dict[str, Origin]
    clock: Clock
    record: Record
    columns: list[str]


def read_channels(table: Table, settings: ReadSettings, record: Record) -> Part:
    read_numbers(table, settings, record)
    stamps, other_times = find_time(table, settings)
    channels, labels = _channels_and_labels(table, stamps, other_times, settings, record)
    rows = rows_in_use(table, stamps, channels, record)
    if stamps is None:
        record.decide("time_columns", "none", "There is no time column, so the rows are taken as evenly spaced.")
        split = Split([], np.zeros(len(rows), np.intp), [("", "")])
        index, clock = pd.RangeIndex(len(rows)), Clock()
    else:
        for other in [] if settings.time_columns else other_times:
            _refuse_parallel_time(table, stamps, other, channels)
        _record_time(stamps, record)
        split = find_split(stamps.times[rows], rows, labels, channels, settings.split_by)
        zone = dict(settings.file_zones).get(record.file, settings.time_zone)
        index, clock = set_clock(stamps, rows, split.groups, table.remarks, zone, record)
    series = split_series(_measured(channels, split, settings, record), rows, split)
    drop_codes({name: own.values for name, own in series.items()}, settings, record)
    for name in [name for name, own in series.items() if np.isnan(own.values).all()]:
        record.ignored.append(Ignored(name, roles.EMPTY))
        del series[name]
    if not series:
        raise _no_channels(record)
    frame = on_index(series, index, settings, record)
    origins = {name: own.origin for name, own in series.items()}
    return Part(frame, origins, clock, record, [column.name for column in table.columns])


def _no_channels(record: Record) -> NoTable:
    found = short_list(f"{name[:40]} ({reason})" for name, reason in record.ignored) or "only a time"
    return NoTable(
        f"It has no column of measurements: found {found}. To read one anyway, use {option_names('keep_columns')}."
    )


def _channels_and_labels(
    table: Table, stamps: Stamps | None, other_times: list[Stamps], settings: ReadSettings, record: Record
) -> tuple[list[Column], list[Column]]:
    """The columns of measurements, with flagged readings blanked, and the columns that could label rows."""
    also_time = {column for other in other_times for column in other.columns}

    def why_not(column: Column) -> str:
        if column.numeric and column.name in settings.keep_columns:
            return ""
        return "another time" if column in also_time else roles.why_not_a_channel(column, table.columns, stamps)

    reasons = {column: why_not(column) for column in table.columns if not stamps or column not in stamps.columns}
    others = {column: reason for column, reason in reasons.items() if reason}
    record.ignored += [Ignored(column.name, reason) for column, reason in others.items()]
    channels = [column for column in reasons if column not in others]
    if not channels:
        raise _no_channels(record)
    if settings.quality_flags:
        # A channel whose every cell says "no data" still owns the flag beside it.
        silent = {column for column in others if others[column] == roles.EMPTY and column.numeric and column.sample}
        owners = [column for column in reasons if column not in others or column in silent]
        apply_flags(table, [column for column in others if others[column] == roles.FLAG], owners, record)
    return channels, [column for column in others if others[column] in roles.LABELS or column.name in settings.split_by]


def _refuse_parallel_time(table: Table, stamps: Stamps, other: Stamps, channels: list[Column]) -> None:
    """Tables pasted side by side, each with its own times, cannot share one time column."""
    pair = stamps.columns[0], other.columns[0]
    first, second = sorted(map(table.columns.index, pair))
    places = [table.columns.index(channel) for channel in channels]
    named_alike = set.intersection(*(set(re.findall("date|time", column.words)) for column in pair))
    each_leads_channels = any(first < place < second for place in places) and places[-1] > second
    if named_alike and each_leads_channels and (stamps.times != other.times)[~np.isnat(other.times)].mean() > 0.01:
        raise DataError(
            f"The columns {pair[0].name} and {pair[1].name} give different times for the same row. "
            f"Save each table as a file of its own, or choose one time with {option_names('time_columns')}."
        )


def _record_time(stamps: Stamps, record: Record) -> None:
    names = short_list(column.name for column in stamps.columns)
    how = f"{names}, read as {stamps.note}" if stamps.note else names
    record.decide("time_columns", how, f"The time comes from {how}." if stamps.note or len(stamps.columns) > 1 else "")
    if stamps.order:
        record.decide("date_order", ORDERS[stamps.order], f"Dates are written {ORDERS[stamps.order]}.")


def _measured(channels: list[Column], split: Split, settings: ReadSettings, record: Record) -> list[Column]:
    """The channels that remain once the labels are known: beside a long table's value, other numbers describe it."""
    labels = [column.name for column in split.by]
    by = short_list(labels)
    record.decide("split_by", by or "none", by and f"The table is long: its rows were sorted into channels by {by}.")
    record.ignored[:] = [column for column in record.ignored if column.name not in labels]
    channels = [column for column in channels if column not in split.by]
    value = next((column for column in channels if column.is_called(VALUE_NAME)), None)
    parameter, _ = split.labels[0]
    if value is None or not parameter:
        return channels
    kept = [column for column in channels if column is value or column.name in settings.keep_columns]
    record.ignored += [Ignored(column.name, f"describes {value.name}") for column in channels if column not in kept]
    return kept
