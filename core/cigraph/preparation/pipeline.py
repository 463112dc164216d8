"""The steps of preparation, in order."""

from typing import Any

import numpy as np

from cigraph.errors import DataError
from cigraph.preparation.em import complete
from cigraph.preparation.grid import to_grid
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.record import Record
from cigraph.preparation.runs import is_intermittent
from cigraph.preparation.table import tidy
from cigraph.progress import ProgressCallback
from cigraph.settings.preparation import PreparationSettings


def run(series: Any, settings: PreparationSettings, progress: ProgressCallback) -> Prepared:
    record = Record()
    table = tidy(series, settings, record)
    constant = table.columns[~(table.max() > table.min())]
    record.left_out.update(dict.fromkeys(constant, "constant"))
    table = table.drop(columns=constant)
    if table.shape[1] < 2:
        raise DataError("A graph needs at least two channels that vary. Add or choose more channels.")
    grid = to_grid(table, settings, record)
    raw = grid.table.to_numpy()
    observed = np.isfinite(raw)
    weighed = ~is_intermittent(raw) & (not settings.plain)
    done = complete(raw, observed, np.zeros(raw.shape), grid.segments, weighed, progress)
    centre = np.average(done.values, axis=0, weights=done.weights)
    scales = np.sqrt(np.average((done.values - centre) ** 2, axis=0, weights=done.weights))
    return Prepared(
        channels=tuple(table.columns),
        index=grid.table.index,
        values=(done.values - centre) / scales,
        observed=observed,
        weights=done.weights,
        scales=scales,
        step=grid.step,
        cycle_rows=next(map(round, grid.calendar_cycles().values()), None),
        notes=(*record.notes, *record.left_out_notes()),
        settings=settings,
        segments=grid.segments,
        draws=done.draws / scales,
        business_days=grid.business_days,
        transforms=("none",) * raw.shape[1],
        raw=raw,
        faulty=np.zeros(raw.shape, bool),
        transformed=raw,
        trend=centre + np.zeros(raw.shape),
        cycles=np.zeros(raw.shape),
        left_out=tuple(record.left_out.items()),
    )
