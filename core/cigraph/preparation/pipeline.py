"""From a table to `Prepared`.

The table's own steps come first. Then each group of channels that share time goes on a grid, once for each step at
which channels join, and through the steps of a series.
"""

from dataclasses import replace
from typing import Any

import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import one_blas_thread
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.parts import groups_in_time, joined
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.readings import Readings
from cigraph.preparation.screening import FEWEST_TO_JOIN
from cigraph.preparation.slower import at_each_step
from cigraph.preparation.stages import run_steps
from cigraph.preparation.table import as_frame, readings_of
from cigraph.preparation.table_steps import TABLE_STEPS
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.preparation import PreparationSettings


def run_preparation(table: Any, settings: PreparationSettings, progress: ProgressCallback) -> Prepared:
    """Prepare a DataFrame or a 2-D array. `cigraph.prepare` is the public way in."""
    progress(Progress("Putting the readings on a grid"))
    given, logbook = as_frame(table).copy(deep=False), Logbook()
    with one_blas_thread():
        readings = run_steps(TABLE_STEPS, readings_of(given, settings, logbook), logbook)
        groups = [list(readings.channels)] if settings.plain else groups_in_time(readings)
        if len(groups) == 1:
            prepared = at_each_step(readings, logbook, given, progress)
        else:
            prepared = _apart(readings, groups, logbook, given, progress)
    return replace(prepared, settings=settings)  # as the user spelled them


def _apart(
    readings: Readings, groups: list[list[str]], logbook: Logbook, given: pd.DataFrame, progress: ProgressCallback
) -> Prepared:
    """Each group as if the user had chosen it alone. The first is the largest."""
    parts: list[Prepared] = []
    for group in groups:
        columns = tuple(dict.fromkeys(readings.made_from.get(name, name) for name in group))
        settings, own = replace(readings.settings, channels=columns), Logbook()
        try:
            part = at_each_step(run_steps(TABLE_STEPS, readings_of(given, settings, own), own), own, given, progress)
        except DataError:
            if group is groups[0]:
                raise
            part = None
        if part is None or (parts and len(part.values) < FEWEST_TO_JOIN):
            logbook.left_out |= dict.fromkeys(group, "recorded at other times than the rest")
        else:
            parts.append(part)
    return joined(parts, readings.channels).noted([], logbook.left_out)
