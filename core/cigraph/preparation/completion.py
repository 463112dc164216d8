"""The end of preparation: from the last draft to `Prepared`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.preparation.columns import is_intermittent
from cigraph.preparation.draft import Draft
from cigraph.preparation.em import complete
from cigraph.preparation.grid import Grid
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.prepared import LOW_WEIGHT, Prepared
from cigraph.preparation.screening import FEWEST_ROWS, screened
from cigraph.words import counted, percent


def completed(draft: Draft, logbook: Logbook, given: pd.DataFrame) -> Prepared:
    """Fill the gaps, weigh the windows and standardise."""
    table, baseline = draft.table, draft.baseline
    rows = _rows_to_use(draft)
    if not draft.settings.fill_gaps:  # a channel may be constant in the rows that remain
        table = table[screened(table[rows], draft.settings, logbook).columns]
    grid, names = draft.grid.rows(rows), table.columns

    def part(frame: pd.DataFrame) -> np.ndarray:
        return frame[names].to_numpy()[rows]

    readings, trend, cycles = part(table), part(baseline.trend), part(baseline.cycles)
    observed = np.isfinite(readings)
    values, side = draft.faults.with_limits(table)
    weighed = ~is_intermittent(readings) & draft.settings.applies("downweight_spikes")
    done = complete(part(values) - trend - cycles, observed, side[rows], grid.segments, weighed, draft.progress)
    centre = np.average(done.values, axis=0, weights=done.weights)
    squares = (done.values - centre) ** 2 + sum(draw**2 for draw in done.draws) / max(len(done.draws), 1)
    scales = np.sqrt(np.average(squares, axis=0, weights=done.weights))
    _note_gaps(logbook, pd.DataFrame(observed, columns=names), grid, done.weights)
    return Prepared(
        channels=tuple(names),
        index=grid.table.index,
        values=(done.values - centre) / scales,
        observed=observed,
        weights=done.weights,
        scales=scales,
        step=grid.step,
        cycle_rows=_cycle_rows(draft),
        notes=(*logbook.notes, *logbook.left_out_notes()),
        settings=draft.settings,
        segments=grid.segments,
        draws=done.draws / scales,
        business_days=grid.business_days,
        transforms=tuple(draft.transforms[name] for name in names),
        raw=part(draft.grid.table),
        faulty=part(draft.faults.faulty),
        transformed=readings,
        trend=trend + centre,
        cycles=cycles,
        left_out=tuple(logbook.left_out.items()),
        components=tuple(replace(c, values=c.values[names][rows]) for c in logbook.components),
        table=given,
    )


def _rows_to_use(draft: Draft) -> np.ndarray:
    table = draft.table
    if draft.settings.fill_gaps:
        seen = table.notna().any(axis=1).to_numpy()
        rows = np.logical_or.accumulate(seen) & np.logical_or.accumulate(seen[::-1])[::-1]
    else:
        rows = table.notna().all(axis=1).to_numpy()
    if np.count_nonzero(np.diff(draft.grid.rows(rows).segments) == 0) < FEWEST_ROWS - 1:
        remedy = "Resample to a coarser step" if draft.settings.fill_gaps else "Let gaps be filled"
        raise DataError(f"Too few usable rows follow one another. {remedy}, or use a longer series.")
    return rows


def _cycle_rows(draft: Draft) -> int | None:
    if draft.grid.business_days:
        return 5
    found = [length for name, length in draft.cycles.items() if name in draft.baseline.used]
    lengths = [*draft.grid.calendar_cycles().values(), *found]
    return next((round(length) for length in lengths if length <= len(draft.grid.table)), None)


def _note_gaps(logbook: Logbook, observed: pd.DataFrame, grid: Grid, weights: np.ndarray) -> None:
    notes, seen = logbook.notes, observed.to_numpy(float)
    if breaks := int(grid.segments[-1]):
        notes.append(f"The series has {counted(breaks, 'break')}, where nothing is filled in.")
    if missing := 1 - seen.mean():
        notes.append(f"Filled in the missing values ({percent(missing)}); they do not count as evidence.")
    apart = np.argwhere(np.triu(seen.T @ seen == 0))
    logbook.note_each(
        "Never recorded together, so nothing can be said about their edge: {}.",
        ["–".join(observed.columns[pair]) for pair in apart],
    )
    if low := float(np.mean(weights < LOW_WEIGHT)):
        notes.append(f"Gave less than half weight to spikes and stormy periods ({percent(low)} of the time).")
