"""From a table to `Prepared`: put it on a grid, run the steps, and fill the gaps."""

from dataclasses import replace
from typing import Any

import pandas as pd

from cigraph.numerics import one_blas_thread
from cigraph.preparation.baseline import fit_baseline
from cigraph.preparation.completion import completed
from cigraph.preparation.draft import Draft
from cigraph.preparation.faults import find_faults
from cigraph.preparation.grid import Grid, to_grid
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.screening import screened, without, without_directions
from cigraph.preparation.steps import STEPS
from cigraph.preparation.table import as_frame, tidy
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.preparation import PreparationSettings


def run_preparation(table: Any, settings: PreparationSettings, progress: ProgressCallback) -> Prepared:
    """Prepare a DataFrame or a 2-D array. `cigraph.prepare` is the public way in."""
    progress(Progress("Putting the readings on a grid"))
    given, logbook = as_frame(table).copy(deep=False), Logbook()
    with one_blas_thread():
        grid = _gridded(given, settings, logbook)
        faults = find_faults(grid.table, False, logbook)
        flat = fit_baseline(grid.table, faults.side.to_numpy(), grid, {}, False, progress)
        draft = Draft(settings, progress, grid, grid.table, faults, flat)
        for step in STEPS:
            draft, entry = step(draft)
            logbook.extend(entry)
            draft = replace(draft, table=without(draft.table, entry.left_out, settings, logbook))
        return completed(draft, logbook, given)


def _gridded(given: pd.DataFrame, settings: PreparationSettings, logbook: Logbook) -> Grid:
    table = screened(tidy(given, settings, logbook), settings, logbook, gridded=False)
    if settings.applies("screen_channels"):
        table = without_directions(table, settings, logbook)
    while True:  # a channel that is left out must not set the others' span or step
        attempt = Logbook(left_out=logbook.left_out)
        grid = to_grid(table, settings, attempt)
        usable = screened(grid.table, settings, attempt).columns
        if len(usable) == table.shape[1]:
            logbook.notes += attempt.notes
            return grid
        table = table[usable]
