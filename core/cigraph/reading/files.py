"""Read each file, combine them, and sum up what was done."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cigraph.errors import check_names, short_list, unknown_name
from cigraph.reading.channels import Recording
from cigraph.reading.counters import is_counter
from cigraph.reading.dates import ORDERS
from cigraph.reading.interpretation import read_file
from cigraph.reading.joining import combine, runs_of
from cigraph.reading.questions import Ambiguous, Journal, NoTable
from cigraph.reading.result import Reading
from cigraph.reading.series import Origin
from cigraph.reading.sources import File
from cigraph.reading.stacking import HEADED_PARTS
from cigraph.settings.reading import NONE, ReadSettings


def read_files(files: list[File], settings: ReadSettings) -> Reading:
    journal = Journal("")
    with np.errstate(all="ignore"):  # cells may hold any number, and NaN is a gap
        recordings = _recordings(files, settings, journal)
        previews = tuple(own.preview for own in recordings if own.preview)
        names = tuple(own.journal.file for own in recordings)
        columns = tuple(dict.fromkeys(name for preview in previews for name in preview.columns))
        check_names("file", dict((*settings.file_zones, *settings.file_shifts)), names)
        frame, origins, conditions = combine(recordings, settings, journal)
        selected = _selected(frame, origins, settings, journal)
    pa.default_memory_pool().release_unused()
    journals = [*(own.journal for own in recordings), journal]
    ignored = dict.fromkeys(column for own in journals for column in own.ignored if column.name not in frame)
    laying_out = (name for name in (*settings.time_columns, *settings.split_by) if name not in (NONE, *HEADED_PARTS))
    for name in (*settings.keep_columns, *dict(settings.column_roles), *laying_out):
        if name not in (*columns, *frame, *dict(ignored.keys())):
            raise unknown_name("column", name, columns)
    frame.index.name = conditions.index.name = "time" if frame.index.dtype.kind == "M" else None
    stations: dict[str, dict[str, str]] = {}
    for name, origin in origins.items():
        stations.setdefault(origin.facts.site or "", {})[name] = origin.bare_name
    return Reading(
        frame=frame,
        selected=selected,
        ignored=tuple(ignored),
        notes=(*_notes(recordings), *journal.notes),
        decisions=tuple(decision for own in journals for decision in own.decisions),
        files=names,
        columns=columns,
        stations=stations if len(stations) > 1 and "" not in stations else {},
        facts={name: origin.facts for name, origin in origins.items()},
        runs=runs_of(recordings),
        stamps="end" if all(own.clock.ending for own in recordings) else None,
        conditions=conditions,
        previews=previews,
    )


def _selected(
    frame: pd.DataFrame, origins: dict[str, Origin], settings: ReadSettings, journal: Journal
) -> tuple[str, ...]:
    kept = {*settings.keep_columns, *dict(settings.column_roles)}
    unselected: dict[str, list[str]] = {}
    for name in frame.columns.difference(kept, sort=False):
        values = frame[name].to_numpy()
        if np.fmin.reduce(values) == np.fmax.reduce(values):
            unselected.setdefault("they never change", []).append(name)
        elif reason := "they only count" if is_counter(values) else origins[name].spare:
            unselected.setdefault(reason, []).append(name)
    selected = list(frame)
    for reason, names in unselected.items():
        if len(names) < len(selected):
            selected = [name for name in selected if name not in names]
            journal.notes.append(f"Not analysed by default, because {reason}: {short_list(names)}.")
    return tuple(selected)


def _recordings(files: list[File], settings: ReadSettings, journal: Journal) -> list[Recording]:
    found: dict[str, list[Recording]] = {}
    doubtful, passed_over = [], []
    for file in files:
        try:
            found[file.name] = read_file(file, settings)
        except Ambiguous as error:
            doubtful.append((file, error))
        except NoTable as error:
            if not file.archive:
                raise
            passed_over.append(error)
    for file, question in doubtful:
        # A file of one day cannot say whether 01/02 is in January, but its companions can.
        decided = {taken[:2] for own in found.values() for recording in own for taken in recording.journal.decisions}
        orders: list[Any] = [order for order, outcome in ORDERS.items() if ("date_order", outcome) in decided]
        if question.option != "date_order" or len(orders) != 1 or "mixed" in question.choices.values():
            raise question
        found[file.name] = read_file(file, replace(settings, date_order=orders[0]))
    if not found:
        raise passed_over[0]
    # Archives also hold notes, and lists of stations and instruments, which have no time or only a few rows.
    sizes = {name: sum(len(own.frame) for own in found[name] if own.frame.index.dtype.kind == "M") for name in found}
    for file in files:
        if file.archive and sizes.get(file.name, -1) < min(20, max(sizes.values()) / 50):
            journal.notes.append(f"{file.name} in {file.archive} holds no time series, and was passed over.")
            found.pop(file.name, None)
    return [recording for file in files for recording in found.get(file.name, [])]


def _notes(recordings: list[Recording]) -> list[str]:
    """Each note once, with its files unless it holds for all."""
    files: dict[str, list[str]] = {}
    for recording in recordings:
        for note in dict.fromkeys(recording.journal.notes):
            files.setdefault(note, []).append(recording.journal.file)
    return [note if len(names) >= len(recordings) else f"{short_list(names)}: {note}" for note, names in files.items()]
