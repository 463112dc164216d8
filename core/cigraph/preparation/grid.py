"""Readings on a regular grid. Long gaps are squeezed out, so that cost follows the readings and not the span."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import runs_of
from cigraph.preparation.durations import DAY, MONTH
from cigraph.preparation.readings import Readings
from cigraph.preparation.timeline import MONDAY

LONGEST_FILLED_GAP = 24  # rows without any reading; a longer gap is a break
_SHORT_GAP = 3  # rows, which the readings on either side still say much about
_LONGEST_HOLIDAY = 5  # weekdays


@dataclass(frozen=True, eq=False)
class Grid:
    index: pd.Index
    positions: Integers  # each row's place in time, in steps
    segments: Integers  # rises by one at each break
    trials: Integers  # the run that each row belongs to, as a place in `Readings.runs`
    step: pd.Timedelta | None
    business_days: bool

    @property
    def is_fast(self) -> bool:
        """Whether there are several rows a day."""
        return self.step is not None and self.step < DAY

    def rows(self, wanted: Flags) -> Self:
        """The wanted rows, with a break wherever others were taken out."""
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted)
        segments = np.unique(self.segments[kept] + kept - np.arange(len(kept)), return_inverse=True)[1]
        return replace(self._taken(kept), segments=segments)

    def _taken(self, kept: Integers) -> Self:
        arrays = {name: getattr(self, name)[kept] for name in ("index", "positions", "segments", "trials")}
        return replace(self, **arrays)

    def calendar_cycles(self) -> dict[str, float]:
        """The length in steps of each calendar cycle that the step can resolve, shortest first."""
        if self.step is None or not isinstance(self.index, pd.DatetimeIndex):
            return {}
        lengths = {"daily": DAY / self.step, "weekly": 7 * DAY / self.step, "yearly": 12 * MONTH / self.step}
        return {name: length for name, length in lengths.items() if length >= 2}

    def summer_time(self) -> Floats:
        """The hours by which each row's wall clock is ahead of UTC; human cycles follow that clock."""
        times = self.index
        if getattr(times, "tz", None) is None or not self.is_fast:
            return np.zeros(len(times))
        return ((times.tz_localize(None) - times.tz_convert(None)) / pd.Timedelta(hours=1)).to_numpy()


def to_grid(readings: Readings, step: pd.Timedelta) -> tuple[Grid, Floats, Floats]:
    """The grid, the mean of the readings in each of its cells, and the same with what was set aside in the gaps."""
    cells = _Cells(readings, step)
    means = {name: cells.means(name, readings.table[name].to_numpy()) for name in readings.channels}
    present = _union([positions for positions, _ in means.values()])
    grid = _grid_over(present, cells, readings)
    values = np.full((len(grid.index), len(means)), np.nan, order="F")
    for column, (positions, mean) in zip(values.T, means.values(), strict=True):
        _place(column, grid, positions, mean)
    raw = values.copy() if readings.before_faults.keys() & means.keys() else values
    for name, column in zip(means, raw.T, strict=True):
        if name in readings.before_faults:
            _place(column, grid, *cells.means(name, readings.before_faults[name].to_numpy()))
    return grid, values, raw


class _Cells:
    """The intervals of one step, numbered from an origin. They are in phase with the slowest channels' readings."""

    def __init__(self, readings: Readings, step: pd.Timedelta) -> None:
        self.readings, self.step = readings, step
        self.cadences = {name: readings.cadences[name] for name in readings.channels}
        self.from_data = readings.settings.resample is None
        self.averaging = not self.from_data or any(cadence.spacing < step for cadence in self.cadences.values())
        self.times = self.on_wall_clock(readings.timeline.times)
        self.origin = self._origin()
        self._by_spacing: dict[pd.Timedelta, Integers] = {}

    def on_wall_clock(self, times: pd.DatetimeIndex) -> pd.DatetimeIndex:
        """Days follow the wall clock, whatever summer time does to their length."""
        return times.tz_localize(None) if self.step >= DAY else times

    def _starts(self, times: pd.DatetimeIndex, spacing: pd.Timedelta) -> pd.DatetimeIndex:
        """The hour that ends at 24:00 belongs to the day before."""
        return times - spacing if self.readings.end_stamps and self.averaging and spacing % MONTH else times

    def _origin(self) -> pd.Timestamp:
        busy = self.times[self.readings.table.notna().any(axis=1).to_numpy()]
        middle = busy[len(busy) // 2]
        origin = middle - (middle.tz_localize(None) - MONDAY) % self.step
        slowest = [cadence for cadence in self.cadences.values() if cadence.step == self.step]
        if not self.from_data or not slowest:
            return origin
        # The usual phase of their stamps: 00:30, 01:30, … must not be split between two rows.
        updates = np.logical_or.reduce([cadence.updates for cadence in slowest])
        offsets = (self._starts(self.times[updates], slowest[0].spacing) - origin) % self.step
        if offsets.min() == offsets.max():
            return origin + offsets[0]
        turns = np.exp(2j * np.pi * (offsets / self.step).to_numpy())
        return origin + offsets[np.argmax((turns * turns.mean().conjugate()).real)]

    def positions(self, times: pd.DatetimeIndex, spacing: pd.Timedelta) -> Integers:
        times = self._starts(times, spacing)
        if not self.step % MONTH:
            months = 12 * (times.year.to_numpy(int) - 1970) + times.month.to_numpy(int) - 1
            return months // round(self.step / MONTH)
        early = min(spacing, self.step) / 2 if self.from_data else pd.Timedelta(0)  # a stamp may jitter either way
        return ((times - self.origin + early) // self.step).to_numpy()

    def times_of(self, positions: Integers) -> pd.DatetimeIndex:
        if not self.step % MONTH:
            return pd.DatetimeIndex((positions * round(self.step / MONTH)).astype("M8[M]").astype("M8[s]"))
        return self.origin + pd.Index(positions) * self.step

    def means(self, name: str, values: Floats) -> tuple[Integers, Floats]:
        """The cells in which a channel has values, and their mean in each."""
        spacing = self.cadences[name].spacing
        if spacing not in self._by_spacing:
            self._by_spacing[spacing] = self.positions(self.times, spacing)
        positions, present = self._by_spacing[spacing], np.isfinite(values)
        if not present.all():
            positions, values = positions[present], values[present]
        if (np.diff(positions) > 0).all():
            return positions, values
        means = pd.Series(values).groupby(positions).mean()
        return means.index.to_numpy(), means.to_numpy()


def _union(positions: list[Integers]) -> Integers:
    union = max(positions, key=len)
    for more in positions:
        if len(more) and not np.array_equal(more, union):
            places = np.searchsorted(union, more)
            new = union[places.clip(max=len(union) - 1)] != more
            union = np.insert(union, places[new], more[new])
    return union


def _place(column: Floats, grid: Grid, positions: Integers, means: Floats) -> None:
    """Write the means into the empty cells of the rows that the grid has."""
    rows = np.searchsorted(grid.positions, positions).clip(max=len(column) - 1)
    free = (grid.positions[rows] == positions) & np.isnan(column[rows])
    column[rows[free]] = means[free]


def _grid_over(present: Integers, cells: _Cells, readings: Readings) -> Grid:
    settings, timeline, step = readings.settings, readings.timeline, cells.step
    trials = _trials(present, cells, readings)
    distances = np.diff(present, append=present[-1] + 1)
    longest = LONGEST_FILLED_GAP if settings.plain else _longest_filled_gap(distances)
    breaks = (distances > longest + 1) | (np.diff(trials, append=trials[-1]) > 0)
    counts = np.where(breaks, 1, distances)
    positions = np.repeat(present - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    segments: Integers = np.repeat(np.cumsum(breaks) - breaks, counts)
    business = timeline.kind == "dates" and _is_business(present, cells.times_of, step, settings.calendar)
    known_step = None if timeline.kind == "rows" else step
    grid = Grid(
        cells.times_of(positions), positions, segments, np.repeat(trials.astype(np.int32), counts), known_step, business
    )
    if business:
        grid = grid._taken(_open_days(grid, present))
    times = grid.index
    if step >= DAY and timeline.times.tz is not None:
        summer = np.ones(len(times), bool)
        times = times.tz_localize(timeline.times.tz, ambiguous=summer, nonexistent="shift_forward")
    return replace(grid, index=timeline.labels(times))


def _trials(present: Integers, cells: _Cells, readings: Readings) -> Integers:
    """The run of each cell. Runs that hold only a few rows at this step are a logger's files, not trials."""
    if len(readings.runs) < 2 or len(present) <= LONGEST_FILLED_GAP * len(readings.runs):
        return np.zeros(len(present), int)
    starts = cells.on_wall_clock(pd.DatetimeIndex([start for _, start in readings.runs]))
    finest = min(cadence.spacing for cadence in cells.cadences.values())
    return np.searchsorted(cells.positions(starts[1:], finest), present, side="right")


def _longest_filled_gap(distances: Integers) -> int:
    """Where a schedule leaves more time out than in, as with summers only, filling would drown the readings."""
    gaps = np.flatnonzero(distances > 1)
    if len(gaps) < 2:
        return LONGEST_FILLED_GAP
    gap, stretch = np.median(distances[gaps] - 1), np.median(np.diff(gaps))
    return _SHORT_GAP if gap > _SHORT_GAP and gap >= stretch >= _SHORT_GAP else LONGEST_FILLED_GAP


def _is_business(
    present: Integers, times_of: Callable[[Integers], pd.DatetimeIndex], step: pd.Timedelta, calendar: str
) -> bool:
    if step != DAY or calendar != "auto":
        return step == DAY and calendar == "business"
    return len(present) >= 10 and bool(np.mean(times_of(present).day_of_week < 5) > 0.99)


def _open_days(grid: Grid, present: Integers) -> Integers:
    weekdays = np.flatnonzero(grid.index.day_of_week < 5)
    is_open = np.ones(len(weekdays), bool)
    for start, stop in zip(*runs_of(~np.isin(grid.positions[weekdays], present)), strict=True):
        is_open[start:stop] = stop - start > _LONGEST_HOLIDAY
    return weekdays[is_open]
