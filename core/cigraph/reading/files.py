"""Read each file, combine them, and sum up what was done."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list, unknown_name
from cigraph.reading.channels import Part, read_channels
from cigraph.reading.dates import ORDERS
from cigraph.reading.formats import tables
from cigraph.reading.joining import combine
from cigraph.reading.result import Ambiguous, ChannelFacts, Reading, Record
from cigraph.reading.roles import is_housekeeping
from cigraph.reading.sources import File
from cigraph.reading.stacking import stacked
from cigraph.reading.table import NoTable
from cigraph.settings.reading import ReadSettings


def read_files(files: list[File], settings: ReadSettings) -> Reading:
    record = Record("")
    parts = _parts(files, settings, record)
    names = tuple(part.record.file for part in parts)
    columns = tuple(dict.fromkeys(name for part in parts for name in part.columns))
    for name, _ in (*settings.file_zones, *settings.file_shifts):
        if name not in names:
            raise unknown_name("file", name, names)
    frame, origins = combine(parts, settings, record)
    for name in settings.keep_columns:
        if name not in columns and name not in frame:
            raise unknown_name("column", name, columns)
    frame.index.name = "time" if frame.index.dtype.kind == "M" else None
    selected = _selected(frame, settings, record)
    stations: dict[str, dict[str, str]] = {}
    for name, (site, bare) in origins.items():
        stations.setdefault(site, {})[name] = bare
    records = [*(part.record for part in parts), record]
    return Reading(
        frame,
        selected,
        tuple(dict.fromkeys(column for record in records for column in record.ignored if column.name not in frame)),
        (*_notes(parts), *record.notes),
        tuple(decision for record in records for decision in record.decisions),
        names,
        columns,
        stations if len(stations) > 1 and "" not in stations else {},
        {name: ChannelFacts(site or None, bare) for name, (site, bare) in origins.items()},
        _runs(parts),
        "end" if all(part.clock.hour_ending for part in parts) else None,
        pd.DataFrame(index=frame.index),
    )


def _runs(parts: list[Part]) -> tuple[tuple[str, str | int], ...]:
    runs: list[tuple[str, str | int]] = []
    end = None
    for part in sorted(parts, key=lambda part: part.frame.index[0]):
        first, last = part.frame.index[[0, -1]]
        if end is None or first >= end:
            runs.append((part.record.file, first.isoformat() if isinstance(first, pd.Timestamp) else int(first)))
        end = last if end is None else max(end, last)
    return tuple(runs) if len(runs) > 1 else ()


def _selected(frame: pd.DataFrame, settings: ReadSettings, record: Record) -> tuple[str, ...]:
    columns = ((name, values.to_numpy()) for name, values in frame.items())
    constant = [name for name, values in columns if np.fmin.reduce(values) == np.fmax.reduce(values)]
    unselected = {"they never change": constant, "they describe the logger": list(filter(is_housekeeping, frame))}
    selected = list(frame)
    for reason, listed in unselected.items():
        left_out = [name for name in listed if name in selected and name not in settings.keep_columns]
        if 0 < len(left_out) < len(selected):
            selected = [name for name in selected if name not in left_out]
            record.notes.append(f"Not analysed by default, because {reason}: {short_list(left_out)}.")
    return tuple(selected)


def _parts(files: list[File], settings: ReadSettings, record: Record) -> list[Part]:
    parts: dict[str, list[Part]] = {}
    doubtful, passed_over = [], []
    for file in files:
        try:
            parts[file.name] = _read(file, settings)
        except Ambiguous as error:
            doubtful.append((file, error))
        except NoTable as error:
            if not file.archive:
                raise
            passed_over.append(error)
            record.notes.append(f"{file.name} in {file.archive} holds no table of readings, and was passed over.")
    for file, question in doubtful:
        # A file of one day cannot say whether 01/02 is in January, but its companions can.
        decided = {taken[:2] for own in parts.values() for part in own for taken in part.record.decisions}
        orders: list[Any] = [order for order, outcome in ORDERS.items() if ("date_order", outcome) in decided]
        if question.option != "date_order" or len(orders) != 1:
            raise question
        parts[file.name] = _read(file, replace(settings, date_order=orders[0]))
    if not parts:
        raise passed_over[0]
    return _without_companions([(file, part) for file in files for part in parts.get(file.name, [])], record)


def _without_companions(parts: list[tuple[File, Part]], record: Record) -> list[Part]:
    """Archives also hold lists of stations and instruments, which have no time or only a few rows."""
    sizes = [len(part.frame) * (part.frame.index.dtype.kind == "M") for _, part in parts]
    kept = []
    for (file, part), size in zip(parts, sizes, strict=True):
        if file.archive and size < min(20, max(sizes) / 50):
            record.notes.append(f"{file.name} in {file.archive} holds no time series, and was passed over.")
        else:
            kept.append(part)
    return kept


def _read(file: File, settings: ReadSettings) -> list[Part]:
    try:
        found = tables(file, settings)
        return [read_channels(stacked(table, settings, record), settings, record) for table, record in found]
    except Ambiguous as error:
        raise Ambiguous(f"{file.name}: {error.question}", error.option, error.choices) from None
    except DataError as error:
        raise type(error)(f"{file.name}: {error}") from None


def _notes(parts: list[Part]) -> list[str]:
    """Each note once, with its files unless it holds for all."""
    files: dict[str, list[str]] = {}
    for part in parts:
        for note in part.record.notes:
            files.setdefault(note, []).append(part.record.file)
    return [note if len(names) >= len(parts) else f"{short_list(names)}: {note}" for note, names in files.items()]
