"""From one table of cells to its channels on a time index."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.reading import checks, roles
from cigraph.reading.blocks import TITLE
from cigraph.reading.clocks import Clock, runs_in_turn, set_clock
from cigraph.reading.dates import ORDERS, Stamps
from cigraph.reading.flags import apply_flags
from cigraph.reading.longform import find_split
from cigraph.reading.missing import drop_codes
from cigraph.reading.questions import Ambiguous, Journal, NoTable, option_names
from cigraph.reading.result import Ignored, Preview
from cigraph.reading.series import Origin, conditions_in, on_index, split_series
from cigraph.reading.table import Column, Table
from cigraph.settings.reading import ReadSettings

NO_TIMES = "There is no time column, so the rows are taken as evenly spaced."


@dataclass
class Recording:
    """What one file, or one sheet, contributes."""

    frame: pd.DataFrame
    origins: dict[str, Origin]
    conditions: pd.DataFrame
    clock: Clock
    restarts: list[int]  # the rows at which a stopwatch started again
    journal: Journal
    preview: Preview | None = None


def read_channels(table: Table, stamps: Stamps | None, settings: ReadSettings, journal: Journal) -> Recording:
    _note_time(stamps, journal)
    roles.guess_roles(table, stamps)
    rows = checks.rows_in_use(table, stamps, _channels(table), journal)
    journal.line_roles |= dict.fromkeys(np.unique(table.lines[rows[:50_000]]).tolist(), "data")
    split = find_split(table, stamps, rows, settings.split_by)
    _settle_long_table(table, split.by, journal)
    channels = _channels(table)
    for channel in channels:
        checks.check_words(table, channel, rows, split.groups, settings, journal)
    if settings.quality_flags:
        apply_flags(table, channels, settings, journal)

    index, clock, restarts = pd.RangeIndex(len(rows)), Clock(), list[int]()
    if stamps:
        zone = dict(settings.file_zones).get(journal.file, settings.time_zone)
        index, clock = set_clock(stamps, rows, split.groups, table, zone, journal)
    if clock.elapsed and not split.by:
        index, restarts = runs_in_turn(index, journal)

    series = split_series(table, channels, rows, split)
    drop_codes(series, table.remarks, settings.missing_codes, journal)
    others = [own for own in table.columns if own.role not in (*roles.CHANNELS, "time") and own not in split.by]
    listed = (own for own in others if own.name != TITLE and (own.sample or not own.unnamed))
    journal.ignored += [Ignored(column.name, column.reason) for column in listed]
    for name in [name for name, own in series.items() if np.isnan(np.fmax.reduce(own.values))]:
        journal.ignored.append(Ignored(name, roles.EMPTY))
        del series[name]
    if not series:
        raise NoTable("None of its columns holds a valid reading. Check that the data was saved.")
    try:
        frame = on_index(series, index, split, settings.repeated_times, journal)
    except Ambiguous as question:
        repeated = index == index[index.duplicated()][0]
        question.lines = dict.fromkeys(table.lines[rows][repeated][:4].tolist(), "")
        raise
    conditions = conditions_in([own for own in others if own.role in ("label", "site")], rows, index)
    origins = {name: own.origin for name, own in series.items()}
    restarts = sorted(set(frame.index.searchsorted(index[restarts])) - {0, len(frame)})  # a run may have no readings
    return Recording(frame, origins, conditions.reindex(frame.index), clock, restarts, journal)


def _channels(table: Table) -> list[Column]:
    if channels := table.having(*roles.CHANNELS):
        return channels
    found = short_list(f"{own.name[:40]} ({own.reason})" for own in table.columns if own.reason) or "only a time"
    remedy = f"To read one anyway, use {option_names('keep_columns')}."
    raise NoTable(f"It has no column of measurements: found {found}. {remedy}")


def _note_time(stamps: Stamps | None, journal: Journal) -> None:
    if stamps is None:
        journal.decide("time_columns", "none", NO_TIMES)
        return
    names = short_list(column.name for column in stamps.columns) or "the header"
    how = f"{names}, read as {stamps.note}" if stamps.note else names
    journal.decide("time_columns", how, f"The time comes from {how}." if stamps.note or len(stamps.columns) > 1 else "")
    if stamps.order:
        journal.decide("date_order", ORDERS[stamps.order], f"Dates are written {ORDERS[stamps.order]}.")


def _settle_long_table(table: Table, by: list[Column], journal: Journal) -> None:
    """The labels that split the rows are not channels, and beside a long table's value, other numbers describe it."""
    names = short_list(column.name for column in by)
    note = names and f"The table is long: its rows were sorted into channels by {names}."
    journal.decide("split_by", names or "none", note)
    has_parameters = bool(table.having("parameter"))
    for column in by:
        column.role = column.role if column.role in ("site", "unit", "latitude", "longitude") else "parameter"
    values = table.having("value")
    others = [column for column in table.having("channel") if not column.stated]
    if len(values) != 1 or not others or not table.having("parameter"):
        return
    if not has_parameters and any(not column.whole for column in others):  # such as a firm's value and its capital
        values[0].role = "channel"
        return
    for column in others:
        column.role, column.reason = "left out", f"describes {values[0].name}"
    described = short_list(column.name for column in others)
    journal.notes.append(f"Taken to describe {values[0].name}, and so not read as channels: {described}.")
