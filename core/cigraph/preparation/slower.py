"""Slow channels join at their own step, so that they do not coarsen the others."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.readings import Readings
from cigraph.preparation.screening import (
    FEWEST_TO_JOIN,
    TooFewChannels,
)
from cigraph.preparation.stages import at_step
from cigraph.progress import ProgressCallback


def at_each_step(readings: Readings, logbook: Logbook, given: pd.DataFrame, progress: ProgressCallback) -> Prepared:
    """The series at the finest step that two usable channels have, with those at slower steps inside it."""
    joining = _joining_steps(readings)

    def prepared_at(step: pd.Timedelta, own: Logbook) -> Prepared:
        later = {name for slower, names in joining.items() if slower > step for name in names}
        gone = own.left_out.keys() & set(readings.channels)
        return at_step(readings.without(later | gone), step, own, given, progress)

    while True:
        step, own = min(joining), deepcopy(logbook)
        try:
            finest = prepared_at(step, own)
            break
        except TooFewChannels:
            del joining[step]
            if not joining:
                raise
            logbook.left_out |= own.left_out
    logbook.left_out |= own.left_out

    slower, notes = [], []
    for step, names in list(joining.items())[1:]:
        own, level = deepcopy(logbook), None
        with suppress(DataError):  # these channels must not cost the others their analysis
            level = prepared_at(step, own)
        joined = [name for name in names if level and name in level.channels and len(level.values) >= FEWEST_TO_JOIN]
        too_few = f"too few readings, one every {readings.timeline.in_words(step).removeprefix('1 ')}"
        logbook.left_out |= {name: own.left_out.get(name, too_few) for name in names if name not in joined}
        if level and joined:
            slower.append(level)
            notes.append(_joining_note(readings, joined, step))
    return replace(finest, slower=tuple(slower)).noted(notes, logbook.left_out)


def _joining_steps(readings: Readings) -> dict[pd.Timedelta, list[str]]:
    """Each step to prepare the series at, finest first, with the channels that join there."""
    settings = readings.settings
    steps = {name: readings.cadences[name].step for name in readings.channels}
    if settings.resample is not None:
        finest = min(readings.cadences[name].spacing for name in steps)
        first = readings.timeline.resampled_step(settings.resample, finest)
    elif settings.plain:
        # All are averaged to the slowest, but a channel with a handful of readings must not cost the others theirs.
        counts = readings.table.count()
        first = max(steps[name] for name in counts.index[counts >= min(100, counts.max() / 10)])
    else:
        first = sorted(steps.values())[1]
    joining: dict[pd.Timedelta, list[str]] = {}
    for name, step in steps.items():
        joining.setdefault(first if settings.plain else max(step, first), []).append(name)
    return dict(sorted(joining.items()))


def _joining_note(readings: Readings, names: list[str], step: pd.Timedelta) -> str:
    has, joins = ("has", "it joins") if len(names) == 1 else ("have", "they join")
    every = readings.timeline.in_words(step)
    return f"{short_list(names)} {has} a new value every {every.removeprefix('1 ')}, so {joins} at a step of {every}."
