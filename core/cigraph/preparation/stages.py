"""Running a list of steps, and taking readings through the grid to one `Prepared`."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.preparation.completion import completed
from cigraph.preparation.directions import with_parts
from cigraph.preparation.draft import Draft
from cigraph.preparation.grid import to_grid
from cigraph.preparation.logbook import Logbook, Step
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.readings import Readings
from cigraph.preparation.screening import check_channels, nearly_empty_channels, unusable_channels
from cigraph.preparation.steps import STEPS
from cigraph.progress import ProgressCallback

Stage = TypeVar("Stage", Readings, Draft)


def run_steps(steps: tuple[Step[Stage], ...], series: Stage, logbook: Logbook) -> Stage:
    for step in steps:
        series, entry = step(series)
        logbook.extend(entry)
        series = _leave_out(series, entry.left_out, logbook)
    return series


def _leave_out(series: Stage, reasons: dict[str, str], logbook: Logbook) -> Stage:
    for name, reason in reasons.items():
        if name in series.settings.keep:
            raise DataError(f"The channel {name} cannot be kept ({reason}). Take it off the list to keep.")
    logbook.left_out |= reasons
    series = series.without(reasons)
    check_channels(series.channels, logbook)
    return series


def at_step(
    readings: Readings, step: pd.Timedelta, logbook: Logbook, given: pd.DataFrame, progress: ProgressCallback
) -> Prepared:
    check_channels(readings.channels, logbook)
    draft = run_steps(STEPS, _gridded(readings, step, logbook, progress), logbook)
    prepared = completed(draft, logbook, given, [name for name, _ in readings.runs])
    return replace(prepared, intervals=tuple(min(readings.cadences[name].step / step, 1) for name in prepared.channels))


def _gridded(readings: Readings, step: pd.Timedelta, logbook: Logbook, progress: ProgressCallback) -> Draft:
    settings = readings.settings
    while True:  # a channel that is left out must not set the others' span
        grid, values, raw = to_grid(readings, step)
        reasons = unusable_channels(readings.channels, values)
        if settings.applies("screen_channels"):
            empty = nearly_empty_channels(readings.channels, values)
            kept = with_parts(settings.keep, readings.made_from)
            reasons = {name: reason for name, reason in empty.items() if name not in kept} | reasons
        if not reasons:
            break
        readings = _leave_out(readings, reasons, logbook)
    _note_grid(readings, step, grid.business_days, logbook)

    side = np.zeros(values.shape, np.int8, order="F")
    for place, name in enumerate(readings.channels):
        for limit in readings.limits.get(name, ()):
            values = values.copy(order="F") if values is raw else values
            on_limit = values[:, place] == limit.written
            side[on_limit, place], values[on_limit, place] = limit.side, limit.limit
    count = len(readings.channels)
    return Draft(
        settings=settings,
        progress=progress,
        grid=grid,
        channels=readings.channels,
        made_from=readings.made_from,
        raw=raw,
        faulty=(side != 0) | (np.isnan(values) & ~np.isnan(raw)),
        values=values,
        side=side,
        transforms=("none",) * count,
        level=np.zeros(count),
    )


def _note_grid(readings: Readings, step: pd.Timedelta, business_days: bool, logbook: Logbook) -> None:
    in_words = readings.timeline.in_words(step)
    cadences = {name: readings.cadences[name] for name in readings.channels}
    if readings.settings.resample is not None:
        logbook.notes.append(f"Averaged the readings to a step of {in_words}.")
    elif any(cadence.spacing < step for cadence in cadences.values()):
        slowest = [name for name, cadence in cadences.items() if cadence.step == step]
        logbook.note_each(f"Averaged the readings to a step of {in_words}, that of {{}}.", slowest)
    if business_days:
        logbook.notes.append("The data follow a business calendar: weekends and holidays are not gaps.")
