"""The end of preparation: fill the gaps, weigh the samples and standardise."""

import numpy as np
import pandas as pd

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import is_resting
from cigraph.preparation.draft import Draft
from cigraph.preparation.em import Completed, Rounds
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.prepared import LOW_WEIGHT, Prepared
from cigraph.progress import ProgressCallback
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import counted, percent

_LEAST_NOISE = 1e-10


def completed(draft: Draft, logbook: Logbook, given: pd.DataFrame, run_names: list[str]) -> Prepared:
    grid, readings = draft.grid, draft.readings
    observed, resting = np.isfinite(readings), is_resting(readings)
    done, centre, scales = filled_in(
        draft.irregular(draft.values, "C"), observed, draft.side, grid.segments, resting, draft.settings, draft.progress
    )
    firsts = np.flatnonzero(np.diff(grid.trials, prepend=-1)) if grid.trials.any() else np.zeros(0, int)
    _note_rows(draft, len(firsts), observed, done.weights, logbook)
    return Prepared(
        channels=draft.channels,
        index=grid.index,
        values=done.values,
        observed=np.ascontiguousarray(observed),
        weights=done.weights,
        scales=scales,
        step=grid.step,
        cycle_rows=_cycle_rows(draft),
        notes=(*logbook.notes, *logbook.left_out_notes()),
        settings=draft.settings,
        segments=grid.segments,
        draws=done.draws,
        business_days=grid.business_days,
        transforms=draft.transforms,
        raw=draft.raw,
        faulty=draft.faulty,
        transformed=readings,
        level=draft.level + centre,
        resting=resting,
        left_out=tuple(logbook.left_out.items()),
        components=draft.components,
        table=given,
        made_from=tuple(pair for pair in draft.made_from.items() if pair[0] in draft.channels),
        runs=tuple((run_names[grid.trials[row]], int(row)) for row in firsts),
    )


def filled_in(
    values: Floats,
    observed: Flags,
    side: np.ndarray,
    segments: Integers,
    resting: Flags,
    settings: PreparationSettings,
    progress: ProgressCallback,
) -> tuple[Completed, Floats, Floats]:
    """The completed, standardised series, and the centre and the scales that were taken out."""
    weighed = ~resting & settings.applies("downweight_spikes")
    if observed.all() and not weighed.any():
        done = Completed(np.ascontiguousarray(values), np.zeros((0, *values.shape)), np.ones(len(values)))
    else:
        rounds = Rounds(values, observed, side, segments, weighed, 0.0 if settings.plain else _LEAST_NOISE)
        del values  # a long series is short of memory here
        done = rounds.completed(progress)
        del rounds
    values, draws, total = done.values, done.draws, done.weights.sum()
    centre = done.weights @ values / total
    values -= centre
    squares = np.einsum("t,tc,tc->c", done.weights, values, values)
    squares += np.einsum("t,dtc,dtc->c", done.weights, draws, draws) / max(len(draws), 1)
    scales = np.sqrt(squares / total)
    # An alarm's only event may fall in a spike, and lose all its weight.
    scales[resting] = np.maximum(scales[resting], 1e-3 * values[:, resting].std(axis=0))
    values /= scales
    draws /= scales
    return done, centre, scales


def _cycle_rows(draft: Draft) -> int | None:
    if draft.grid.business_days:
        return 5
    lengths = [*draft.grid.calendar_cycles().values(), *(cycle.length for cycle in draft.removed_cycles)]
    return next((round(length) for length in lengths if length <= len(draft.values)), None)


def _note_rows(draft: Draft, runs: int, observed: Flags, weights: Floats, logbook: Logbook) -> None:
    if runs > 1:
        logbook.notes.append(f"The {runs:,} runs are separate trials: no stretch of values spans two.")
    breaks = int(draft.grid.segments[-1]) - max(runs - 1, 0)
    if breaks:
        logbook.notes.append(f"The series has {counted(breaks, 'break')}, where nothing is filled in.")
    if not observed.all():
        missing = percent(1 - observed.mean())
        logbook.notes.append(f"Filled in the missing values ({missing}); they do not count as evidence.")
        seen = observed.astype(np.float32)
        apart = np.argwhere(np.triu(seen.T @ seen == 0))
        logbook.note_each(
            "Never recorded together, so nothing can be said about their edge: {}.",
            [f"{draft.channels[first]}–{draft.channels[second]}" for first, second in apart],
        )
    low = float(np.mean(weights < LOW_WEIGHT))
    if low:
        logbook.notes.append(f"Gave less than half weight to spikes and stormy periods ({percent(low)} of the time).")
