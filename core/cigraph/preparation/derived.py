"""Series made from a prepared one: with its channels moved in time, or at a slower step."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import fft
from scipy.ndimage import median_filter

from cigraph.errors import DataError
from cigraph.numerics import Floats, Integers
from cigraph.preparation.columns import despiked, level_count
from cigraph.preparation.completion import filled_in
from cigraph.preparation.durations import DAY, MONTH
from cigraph.preparation.prepared import LOW_WEIGHT, Prepared
from cigraph.preparation.screening import FEWEST_ROWS
from cigraph.progress import ProgressCallback

LEAST_OBSERVED = 0.5  # of the rows behind one value at a slower step
FEWEST_SLOW_ROWS, SLOW_ROWS_PER_CHANNEL = 60, 5
LEAST_FACTOR, MOST_FACTOR = 4, 12  # from one step to the next
_CLOCK_STEPS = ("10ms", "100ms", "1s", "10s", "1min", "10min", "1h", "6h", "1D", "7D")
ROUND_STEPS = (*map(pd.Timedelta, _CLOCK_STEPS), 12 * MONTH)


class NothingLeft(DataError):
    """A channel has too few readings in a derived series."""


def shifted_series(prepared: Prepared, shifts: Integers, progress: ProgressCallback) -> Prepared:
    """With channel i delayed by `shifts[i]` steps, on the rows where every channel has a value to show."""
    segments, longest = prepared.segments, int(shifts.max())
    rows = np.arange(longest, len(segments))
    rows = rows[segments[rows] == segments[rows - longest]]
    readings = np.where(prepared.observed, prepared.values, np.nan)[rows[:, None] - shifts, np.arange(len(shifts))]
    return _completed(prepared, readings, rows, progress)


def slower_versions(finest: Prepared, longest: float, progress: ProgressCallback) -> Iterator[tuple[int, Prepared]]:
    """The series at ever slower steps, each with its step in rows, up to `longest` while enough rows are left."""
    fewest = max(FEWEST_SLOW_ROWS, SLOW_ROWS_PER_CHANNEL * len(finest.channels))
    series, factor = finest, 1
    with suppress(NothingLeft):
        while True:
            rows, step = _next_step(series)
            factor *= rows
            if factor > longest or len(_block_starts(finest, factor)) < fewest:
                return
            series = _slower_series(finest, factor, step, progress)
            yield factor, series


def _next_step(prepared: Prepared) -> tuple[int, pd.Timedelta | None]:
    """The rows in the next slower step, and its length: a round one where that is possible."""
    step = prepared.step
    if step is None:
        return LEAST_FACTOR, None
    if prepared.business_days and step == DAY:
        return 5, 7 * DAY
    fitting = (size for size in ROUND_STEPS if LEAST_FACTOR <= size / step <= MOST_FACTOR and not size % step)
    slower = next(fitting, LEAST_FACTOR * step)
    return slower // step, slower


def _block_starts(prepared: Prepared, factor: int) -> Integers:
    """The first row of each whole block of `factor` rows. No block spans a break."""
    return np.concatenate([np.arange(start, stop - factor + 1, factor) for start, stop in _stretches(prepared)])


def _slower_series(finest: Prepared, factor: int, step: pd.Timedelta | None, progress: ProgressCallback) -> Prepared:
    """At `factor` times the step. Faster changes are cut off sharply, since averages would fold them in."""
    starts = _block_starts(finest, factor)
    readings = np.empty((len(starts), len(finest.channels)))
    calm, stretches = finest.weights >= LOW_WEIGHT, _stretches(finest)
    for place, column in enumerate(finest.values.T):
        if not (calm.all() or finest.resting[place]):  # the cut would spread a spike far and wide
            # A spike that is only cut back would still link the channels that share it.
            column = np.where(calm | (despiked(column) == column), column, median_filter(column, 7, mode="mirror"))
        smooth = np.concatenate([_low_passed(column[start:stop], factor) for start, stop in stretches])
        seen = np.concatenate([[0], np.cumsum(finest.observed[:, place])])
        enough = seen[starts + factor] - seen[starts] >= LEAST_OBSERVED * factor
        readings[:, place] = np.where(enough, smooth[starts + factor // 2], np.nan)
    slower = _completed(finest, readings, starts, progress)
    slower = replace(slower, intervals=tuple(interval / factor for interval in finest.intervals))
    # Events that were rare fill many of these rows. A link here must pass a test that a few coincidences cannot.
    return replace(slower, step=step, cycle_rows=None, business_days=False, resting=np.zeros_like(finest.resting))


def _stretches(prepared: Prepared) -> list[tuple[int, int]]:
    ends = np.flatnonzero(np.diff(prepared.segments, prepend=-1, append=-1))
    return list(pairwise(ends.tolist()))


def _low_passed(values: Floats, factor: int) -> Floats:
    size = fft.next_fast_len(len(values), real=True)
    terms = fft.dct(np.pad(values, (0, size - len(values)), mode="symmetric"))
    terms[math.ceil(size / factor) :] = 0
    return fft.idct(terms)[: len(values)]


def _completed(source: Prepared, readings: Floats, rows: Integers, progress: ProgressCallback) -> Prepared:
    """The gaps are filled in anew, since other channels now have more to say about them."""
    observed = np.isfinite(readings)
    if any(level_count(column) < 2 for column in readings.T) or observed.sum(axis=0).min() < FEWEST_ROWS:
        raise NothingLeft("Too few rows are left once the channels are lined up in time. Give a longer series.")
    segments = np.unique(source.segments[rows], return_inverse=True)[1]
    side = np.zeros(readings.shape, np.int8)
    done, centre, scales = filled_in(
        readings.copy(), observed, side, segments, source.resting, source.settings, progress
    )
    in_units = readings * source.scales
    return replace(
        source,
        index=source.index[rows],
        values=done.values,
        observed=observed,
        weights=done.weights,
        scales=source.scales * scales,
        segments=segments,
        draws=done.draws,
        raw=in_units,
        faulty=np.zeros(readings.shape, bool),
        transformed=in_units,
        level=centre * source.scales,
        components=(),
        runs=(),
        slower=(),
        notes=(),
    )
