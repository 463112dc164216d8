"""The steps that look at each channel's own readings, before any are averaged or moved to a grid."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cigraph.preparation.cadence import cadences_of
from cigraph.preparation.directions import is_direction, part_names, parts_of
from cigraph.preparation.limits import limits_of
from cigraph.preparation.logbook import Logbook, Step
from cigraph.preparation.merging import average_replicates, leave_out_repeats
from cigraph.preparation.readings import Readings
from cigraph.preparation.screening import unusable
from cigraph.preparation.units import undo_changes_of_unit
from cigraph.preparation.unmeasured import unmeasured
from cigraph.reading.counters import is_counter
from cigraph.reading.missing import missing_codes_in
from cigraph.words import counted, moment, percent


def drop_missing_codes(readings: Readings) -> tuple[Readings, Logbook]:
    logbook = Logbook()
    if readings.judged or not readings.settings.applies("mask_faults"):
        return readings, logbook
    table, found = readings.table.copy(deep=False), []
    for name in readings.channels:
        codes = missing_codes_in(table[name].to_numpy())
        if codes:
            table[name] = table[name].mask(table[name].isin(codes))
            found += [f"{code:.10g} in {name}" for code in codes]
    logbook.note_each("Took these for marks of a missing reading: {}.", found)
    return replace(readings, table=table), logbook


def leave_out_counters(readings: Readings) -> tuple[Readings, Logbook]:
    settings = readings.settings
    if readings.judged or not settings.applies("screen_channels"):
        return readings, Logbook()
    counters = [name for name in readings.channels if name not in settings.keep and is_counter(readings.table[name])]
    return readings, Logbook(left_out=dict.fromkeys(counters, "a counter or a part of the date, not a measurement"))


def leave_out_unusable(readings: Readings) -> tuple[Readings, Logbook]:
    reasons = {name: unusable(readings.table[name].to_numpy()) for name in readings.channels}
    return readings, Logbook(left_out={name: reason for name, reason in reasons.items() if reason})


def find_cadences(readings: Readings) -> tuple[Readings, Logbook]:
    cadences = cadences_of(readings.table, readings.timeline, thorough=not readings.settings.plain)
    if not readings.settings.mask_faults:
        cadences = {name: replace(cadence, step=cadence.spacing) for name, cadence in cadences.items()}
    return replace(readings, cadences=cadences), Logbook()


def set_faults_aside(readings: Readings) -> tuple[Readings, Logbook]:
    logbook = Logbook()
    if not readings.settings.applies("mask_faults"):
        return readings, logbook
    table, before_faults, limits = readings.table.copy(deep=False), {}, {}
    cases, limited = dict[str, list[str]](), []
    for name in readings.channels:
        column = table[name]
        rows = np.flatnonzero(np.isfinite(column.to_numpy()))
        values, faulty = column.to_numpy()[rows], np.zeros(len(column), bool)
        for what, flags in unmeasured(values, readings.cadences[name].is_held).items():
            faulty[rows[flags]] = True
            count, first = counted(int(flags.sum()), "value"), moment(table.index[rows[flags][0]])
            cases.setdefault(what, []).append(f"{name} ({count}, first at {first})")
        if faulty.any():
            table[name], before_faults[name] = column.mask(faulty), column
            values = values[~faulty[rows]]
        limits[name] = limits_of(values)
        for limit in limits[name]:
            share = percent(float(np.mean(values == limit.written)))
            limited.append(f"{name} ({share} of its readings are {limit.written:g})")
    for what, channels in cases.items():
        logbook.note_each(
            f"Set aside values that {what}, as a failed sensor or a filled gap leaves them: {{}}.", channels
        )
    logbook.note_each("Took readings on a sensor's limit to mean 'this or beyond': {}.", limited)
    return replace(readings, table=table, before_faults=before_faults, limits=limits), logbook


def split_directions(readings: Readings) -> tuple[Readings, Logbook]:
    logbook, settings = Logbook(), readings.settings
    if not settings.applies("screen_channels"):
        return readings, logbook
    columns, made_from = {}, dict[str, str]()
    cadences, before_faults = dict(readings.cadences), dict(readings.before_faults)
    named = {*settings.channels, *settings.keep, *dict(settings.transforms)}
    for name in readings.channels:
        values, parts = readings.table[name].to_numpy(), part_names(name)
        wanted = named.intersection(parts) or is_direction(name, values[np.isfinite(values)])
        if not wanted or any(part in readings.table for part in parts):
            columns[name] = values
            continue
        for part, projected in parts_of(name, values).items():
            if settings.channels and not {name, part}.intersection(settings.channels):
                continue
            columns[part], made_from[part], cadences[part] = projected, name, cadences[name]
        if name in before_faults:
            before_faults |= parts_of(name, before_faults[name])
    if not made_from:
        return readings, logbook
    directions = list(dict.fromkeys(made_from.values()))
    logbook.note_each("Split compass directions into their east and north parts: {}.", directions)
    table = pd.DataFrame(columns, readings.table.index)
    return replace(readings, table=table, cadences=cadences, before_faults=before_faults, made_from=made_from), logbook


TABLE_STEPS: tuple[Step[Readings], ...] = (
    leave_out_repeats,
    drop_missing_codes,
    leave_out_counters,
    leave_out_unusable,
    undo_changes_of_unit,
    find_cadences,
    set_faults_aside,
    leave_out_unusable,  # nothing may be left of a channel
    average_replicates,
    split_directions,
)
