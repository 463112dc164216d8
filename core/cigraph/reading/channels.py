"""From one table of cells to its channels on a time index."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.numerics import Floats, Integers
from cigraph.reading import roles
from cigraph.reading.clocks import Clock, set_clock
from cigraph.reading.dates import ORDERS, Stamps
from cigraph.reading.limits import check_shape
from cigraph.reading.longform import VALUE_NAME, Split, find_split
from cigraph.reading.missing import apply_flags, drop_codes
from cigraph.reading.numbers import read_numbers
from cigraph.reading.result import Ambiguous, Ignored, Record, option_names
from cigraph.reading.spelling import words
from cigraph.reading.step import sampling_step
from cigraph.reading.table import Column, NoTable, Table, unique_names
from cigraph.reading.timeline import find_time
from cigraph.settings.reading import ReadSettings

_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|mean|average|avg|min(imum)?|max(imum)?|std\w*|median|count)\b")


@dataclass
class Part:
    """What one file, or one sheet, contributes."""

    frame: pd.DataFrame
    origins: dict[str, tuple[str, str]]  # each channel's site, if known, and its name without the site
    clock: Clock
    record: Record
    columns: list[str]


def read_channels(table: Table, settings: ReadSettings, record: Record) -> Part:
    read_numbers(table, settings, record)
    stamps, other_times = find_time(table, settings)
    channels, labels = _sorted_columns(table, stamps, other_times, settings, record)
    rows = _rows_in_use(table, stamps, channels, record)
    if stamps is None:
        record.decide("time_columns", "none", "There is no time column, so the rows are taken as evenly spaced.")
        split = Split([], np.zeros(len(rows), np.intp), [("", "")])
        index, clock = pd.RangeIndex(len(rows)), Clock()
    else:
        _record_time(stamps, record)
        split = find_split(stamps.times[rows], rows, labels, channels, settings.split_by)
        zone = dict(settings.file_zones).get(record.file, settings.time_zone)
        index, clock = set_clock(stamps, rows, split.groups, table.remarks, zone, record)
    channels = _measured(channels, split, settings, record)
    origins, places, series = _series(channels, rows, split)
    drop_codes(series, settings, record)
    for name in [name for name, values in series.items() if np.isnan(values).all()]:
        record.ignored.append(Ignored(name, roles.EMPTY))
        del series[name], origins[name]
    if not series:
        raise _no_channels(record)
    frame = _on_index(series, places, index, split, settings, record)
    return Part(frame, origins, clock, record, [column.name for column in table.columns])


def _no_channels(record: Record) -> NoTable:
    found = short_list(f"{name[:40]} ({reason})" for name, reason in record.ignored) or "only a time"
    return NoTable(
        f"It has no column of measurements: found {found}. To read one anyway, use {option_names('keep_columns')}."
    )


def _sorted_columns(
    table: Table, stamps: Stamps | None, other_times: list[Stamps], settings: ReadSettings, record: Record
) -> tuple[list[Column], list[Column]]:
    """The columns of measurements, with flagged readings blanked, and the columns that could label rows."""
    reasons = {}
    also_time = {column for other in other_times for column in other.columns}
    for column in table.columns:
        if stamps is None or column not in stamps.columns:
            reason = (
                "another time"
                if column in also_time
                else roles.why_not_a_channel(column, table.columns, stamps is not None)
            )
            reasons[column] = "" if column.numeric and column.name in settings.keep_columns else reason
    record.ignored += [Ignored(column.name, reason) for column, reason in reasons.items() if reason]
    channels = [column for column, reason in reasons.items() if not reason]
    if not channels:
        raise _no_channels(record)
    if stamps is not None:
        _refuse_parallel_times(table, stamps, other_times, channels, settings)
    if settings.quality_flags:
        owners = [
            column
            for column, reason in reasons.items()
            if not reason or (reason == roles.EMPTY and column.numeric and column.sample)
        ]
        apply_flags(table, [column for column, reason in reasons.items() if reason == roles.FLAG], owners, record)
    labels = [
        column
        for column, reason in reasons.items()
        if reason in (roles.TEXT, roles.IDENTIFIER, "a coordinate") or (reason and column.name in settings.split_by)
    ]
    return channels, labels


def _refuse_parallel_times(
    table: Table, stamps: Stamps, others: list[Stamps], channels: list[Column], settings: ReadSettings
) -> None:
    """Tables pasted side by side, each with its own times, cannot share one time column."""
    for other in [] if settings.time_columns else others:
        first, second = sorted(table.columns.index(times.columns[0]) for times in (stamps, other))
        places = [table.columns.index(channel) for channel in channels]
        namesakes = set(re.findall(r"date|time", stamps.columns[0].words)) & set(
            re.findall(r"date|time", other.columns[0].words)
        )
        if (
            namesakes
            and any(first < place < second for place in places)
            and places[-1] > second
            and (stamps.times != other.times)[~np.isnat(other.times)].mean() > 0.01
        ):
            raise DataError(
                f"The columns {stamps.columns[0].name} and {other.columns[0].name} give different times for the same "
                f"row. Save each table as a file of its own, or choose one time with {option_names('time_columns')}."
            )


def _rows_in_use(table: Table, stamps: Stamps | None, channels: list[Column], record: Record) -> Integers:
    """The rows of data, without blank rows, repeated headers, totals and footers."""
    has_reading = np.zeros(len(channels[0].values), bool)
    for channel in channels:
        has_reading |= ~np.isnan(channel.values)
    if stamps is not None:
        usable = ~np.isnat(stamps.times)
    else:
        usable = has_reading.copy()
        last = np.flatnonzero(has_reading).max(initial=0)
        stated_gaps = channels[-1].cells.is_valid().to_numpy().copy()  # a row of NA is a gap, unlike a blank row
        stated_gaps[channels[-1].unreadable] = False
        usable[:last] |= stated_gaps[:last]
        for row in range(max(last - 10, 0), last + 1):
            usable[row] &= not any(_SUMMARY.match(str(column.cells[row].as_py())) for column in table.columns[:2])
    rows = np.flatnonzero(usable)
    if not len(rows):
        raise NoTable("It has no rows of data. Export it again.")
    _refuse_second_table(table, np.flatnonzero(~usable[: rows[-1]] & ~has_reading[: rows[-1]]))
    lost = np.flatnonzero(has_reading & ~usable)
    if len(lost):
        cell = (stamps.columns if stamps else table.columns)[0].cells[lost[0]].as_py() or ""
        example = f"such as line {table.first_line + lost[0]} ('{str(cell)[:40]}')"
        if (lost < rows[-1]).sum() > max(2, 0.05 * len(rows)) or len(lost) > 15 + 0.05 * len(rows):
            raise DataError(
                f"{len(lost):,} rows have readings but no valid time, {example}. Correct them, or set "
                f"{option_names('date_order')} or {option_names('time_format')}."
            )
        record.notes.append(f"Rows with numbers but no time of their own were left out ({len(lost):,}), {example}.")
    for channel in channels:
        for row in channel.unreadable[usable[channel.unreadable]][:1]:
            record.notes.append(
                f"In {channel.name}, text such as '{str(channel.cells[row])[:40]}' (line {table.first_line + row}) "
                "is not a number, and counts as missing."
            )
    return rows


def _refuse_second_table(table: Table, wordy_rows: Integers) -> None:
    names = [column.words for column in table.columns]
    for row in wordy_rows[:200]:
        cells = [words(str(column.cells[row].as_py() or "")) for column in table.columns]
        same = all(not cell or cell in name for cell, name in zip(cells, names, strict=True))
        if (
            table.named
            and not same
            and sum(map(bool, cells)) > 1
            and (cells[0] == names[0] or set(cells) == set(names))
        ):
            raise DataError(
                f"A second table, with other columns, begins on line {table.first_line + row}. Save each table as a "
                "file of its own; they can be read together."
            )


def _record_time(stamps: Stamps, record: Record) -> None:
    names = short_list(column.name for column in stamps.columns)
    how = f"{names}, read as {stamps.note}" if stamps.note else names
    record.decide("time_columns", how, f"The time comes from {how}." if stamps.note or len(stamps.columns) > 1 else "")
    if stamps.order:
        record.decide("date_order", ORDERS[stamps.order], f"Dates are written {ORDERS[stamps.order]}.")


def _measured(channels: list[Column], split: Split, settings: ReadSettings, record: Record) -> list[Column]:
    """The channels that remain once the labels are known: beside a long table's value, other numbers describe it."""
    by = short_list(column.name for column in split.by)
    record.decide("split_by", by or "none", by and f"The table is long: its rows were sorted into channels by {by}.")
    record.ignored[:] = [column for column in record.ignored if column.name not in [label.name for label in split.by]]
    channels = [column for column in channels if column not in split.by]
    values = [column for column in channels if VALUE_NAME.fullmatch(column.words)][:1]
    if not values or not split.labels[0][0]:
        return channels
    kept = [column for column in channels if column in values or column.name in settings.keep_columns]
    record.ignored += [Ignored(column.name, f"describes {values[0].name}") for column in channels if column not in kept]
    return kept


def _series(
    channels: list[Column], rows: Integers, split: Split
) -> tuple[dict[str, tuple[str, str]], dict[str, Integers | slice], dict[str, Floats]]:
    """For each channel by name: its origin, its places among the rows in use, and its values there."""
    check_shape(0, len(channels) * len(split.labels))
    if not split.by:
        members: list[Integers | slice] = [slice(None)]
    else:
        members = list(np.split(np.argsort(split.groups, kind="stable"), np.bincount(split.groups).cumsum()[:-1]))
    several_sites = len({site for _, site in split.labels}) > 1
    names, origins, places, series = [], [], [], []
    for (parameter, site), member in zip(split.labels, members, strict=True):
        for channel in channels:
            generic = VALUE_NAME.fullmatch(channel.words) and (parameter or several_sites)
            bare = parameter if generic else f"{channel.name} {parameter}".strip() if split.by else channel.name
            names.append((f"{bare} {site}".strip() if several_sites else bare) or channel.name)
            origins.append((site, bare or channel.name))
            places.append(member)
            series.append(
                channel.values if len(rows) == len(channel.values) and not split.by else channel.values[rows[member]]
            )
    names = unique_names(names)
    return (
        dict(zip(names, origins, strict=True)),
        dict(zip(names, places, strict=True)),
        dict(zip(names, series, strict=True)),
    )


def _on_index(
    series: dict[str, Floats],
    places: dict[str, Integers | slice],
    index: pd.Index,
    split: Split,
    settings: ReadSettings,
    record: Record,
) -> pd.DataFrame:
    """One row for each time, in order."""
    if not split.by and index.is_monotonic_increasing and index.is_unique:
        return _without_events(pd.DataFrame(series, index, copy=False))
    slots, times = index.factorize(sort=True)
    check_shape(len(times), len(series))
    columns, conflicts, total = {}, 0, 0
    for name, values in series.items():
        known = ~np.isnan(values)
        slot, values = slots[places[name]][known], values[known]
        columns[name] = column = np.full(len(times), np.nan)
        order = slice(None, None, -1 if settings.repeated_times == "first" else 1)
        column[slot[order]] = values[order]
        differing = int((column[slot] != values).sum())
        if differing and settings.repeated_times in ("auto", "mean"):
            counts = np.bincount(slot, minlength=len(times))
            np.divide(np.bincount(slot, values, len(times)), counts, out=column, where=counts > 1)
        conflicts, total = conflicts + differing, total + len(values)
    step = sampling_step(times)
    # Stamps cut to the minute or second repeat harmlessly; at longer steps a label or the time of day is missing.
    if (
        conflicts > 0.2 * total
        and settings.repeated_times == "auto"
        and (step is None or step > pd.Timedelta(minutes=1))
    ):
        raise Ambiguous(
            f"Many rows share a time, such as {index[index.duplicated()][0]}, but differ in their readings. If they "
            "are "
            f"for different sites or sensors, name the column that says so with {option_names('split_by')}. "
            "Otherwise, what should be kept?",
            "repeated_times",
            {"their mean": "mean", "the first": "first", "the last": "last"},
        )
    if conflicts:
        kept = settings.repeated_times.replace("auto", "mean")
        record.decide(
            "repeated_times", kept, f"Of readings that share a time but differ ({conflicts:,}), the {kept} was kept."
        )
    return _without_events(pd.DataFrame(columns, times, copy=False))


def _without_events(frame: pd.DataFrame) -> pd.DataFrame:
    """Loggers add rows between the readings for events. Empty rows on the grid stay, as gaps."""
    empty = np.logical_and.reduce([np.isnan(values.to_numpy()) for _, values in frame.items()])
    step = sampling_step(frame.index[~empty]) if empty.any() else None
    if step is None or step >= pd.Timedelta(days=1):
        return frame
    events = empty & ((frame.index - frame.index[~empty][0]) % step != pd.Timedelta(0))
    return frame[~events] if events.any() else frame
