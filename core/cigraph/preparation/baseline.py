"""The predictable part of a series: cycles whose shape changes slowly, drift, and each run's own level.

Fast data are averaged for the fit. A series that is still long has its short cycles fitted piece by piece, and then
the rest over the whole, so that drift means the same however long it is.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress, pairwise

import numpy as np

from cigraph.numerics import Flags, Floats
from cigraph.preparation.columns import block_means, is_resting
from cigraph.preparation.components import Component
from cigraph.preparation.draft import Draft
from cigraph.preparation.durations import MONTH
from cigraph.preparation.periods import FEWEST_REPEATS, MOST_HARMONICS, Cycle
from cigraph.preparation.selection import select_terms
from cigraph.preparation.shifts import runs_differ
from cigraph.preparation.switching import find_switching
from cigraph.preparation.terms import Family, Terms
from cigraph.progress import Progress

_PIECE_ROWS = 12_000
_FINEST = 96  # points in the shortest cycle, to which fast data are averaged for the fit
_MOST_RUNS = 500  # that get a level of their own
_DRIFT, _RUNS = "slow drift", "levels of the runs"


def with_baseline(draft: Draft) -> Draft:
    """The draft with its level and components fitted anew. Steps in level stay as they were found."""
    if not draft.cycles and not draft.settings.applies("remove_trend") and not draft.grid.trials.any():
        return draft
    fit, count = _Fit(draft), len(draft.values)
    cycles, wanted_rows = list(draft.cycles), _PIECE_ROWS
    while True:
        shortest = min((cycle.length for cycle in cycles), default=np.inf)
        spacing = max(1, int(min(math.ceil(count / wanted_rows), shortest / _FINEST)))
        pieces = math.ceil(count / (spacing * _PIECE_ROWS))
        short = [cycle for cycle in cycles if FEWEST_REPEATS * cycle.length * pieces <= count]
        if pieces == 1 or not short:
            break
        for first, stop in pairwise(np.linspace(0, count, pieces + 1).astype(int)):
            _Piece(fit, slice(first, stop), spacing, short).take_out({cycle.name for cycle in short})
        cycles, wanted_rows = [cycle for cycle in cycles if cycle not in short], _PIECE_ROWS // 4
    level = _Piece(fit, slice(0, count), spacing, cycles).take_out({_DRIFT, _RUNS, *(cycle.name for cycle in cycles)})
    steps = [component for component in draft.components if component.kind == "steps"]
    return replace(draft, level=level, components=(*steps, *fit.components()))


class _Fit:
    """What has been taken out so far, by name, and the channels in which each stood out."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.summer, self.resting = draft, draft.grid.summer_time(), is_resting(draft.readings)
        self.left = draft.less(draft.values, "steps")
        self.parts = defaultdict[str, Floats](partial(np.zeros, draft.values.shape, order="F"))
        self.stood_out = defaultdict[str, Flags](lambda: np.zeros(len(draft.channels), bool))
        if draft.settings.applies("remove_steps"):
            self.stood_out[_RUNS] = runs_differ(self.left, draft.grid.trials)

    def components(self) -> Iterator[Component]:
        def found(name: str, phrase: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
            return ((phrase, tuple(compress(self.draft.channels, self.stood_out[name]))),)

        for name, cycle in {cycle.name: cycle for cycle in self.draft.cycles}.items():
            if name in self.parts:
                yield Component("cycle", f"{name} cycle", self.parts[name], found(name, cycle.phrase))
        if _RUNS in self.parts:
            yield Component("runs", _RUNS, self.parts[_RUNS], found(_RUNS, "differences between the runs"))
        if _DRIFT in self.parts:
            yield Component("drift", _DRIFT, self.parts[_DRIFT], found(_DRIFT, _DRIFT))


class _Piece:
    """Some rows of the series, averaged over `spacing` steps, with the terms to try on them."""

    def __init__(self, fit: _Fit, rows: slice, spacing: int, cycles: list[Cycle]) -> None:
        self.fit, self.rows, self.spacing, grid = fit, rows, spacing, fit.draft.grid
        self.positions, self.trials = grid.positions[rows], grid.trials[rows]
        new_block = np.diff(self.positions // spacing, prepend=np.inf) != 0
        self.starts = np.flatnonzero(new_block | (np.diff(self.trials, prepend=-1) != 0))
        self.times = self._averaged(self.positions.astype(float))
        year = grid.calendar_cycles().get("yearly", np.inf)
        self.terms = Terms(self.times, self._averaged(fit.summer[rows]), spacing, year)
        wanted = fit.draft.settings.applies("remove_trend")
        self.families = [self.terms.drift(_DRIFT, wanted, [cycle.length for cycle in cycles])]
        self.found: list[Family] = []
        # Terms that jump cannot be interpolated. These functions work them out for every row, given their sizes.
        self.jumping: dict[Family, Callable[[Floats], Floats]] = {}
        if fit.stood_out[_RUNS].any():
            self._add_runs()
        for cycle in cycles:
            self._add_cycle(cycle)

    def _averaged(self, values: np.ndarray) -> np.ndarray:
        return values if self.spacing == 1 else block_means(values, self.starts)

    def _add_runs(self) -> None:
        runs = np.unique(self.trials, return_inverse=True)[1]
        if 0 < runs[-1] < min(_MOST_RUNS, len(self.times) / 10):
            levels = np.eye(runs[-1] + 1)[:, 1:] - np.bincount(runs)[1:] / len(runs)
            self.families.append(Family.given(_RUNS, levels, runs[self.starts]))
            self.jumping[self.families[-1]] = lambda sizes: (levels @ sizes)[runs]

    def _add_cycle(self, cycle: Cycle) -> None:
        clock, length, estimated = cycle.clock(self.fit.draft.grid, self.rows), cycle.length, not cycle.calendar_name
        harmonics_suffice = self.spacing == 1 and length % 1 == 0 and length <= 2 * MOST_HARMONICS and not estimated
        switching = None if harmonics_suffice else find_switching(self.fit.left[self.rows], clock, length, estimated)
        if switching:
            length = switching.length
            teeth = np.column_stack([self._averaged(tooth) for tooth in switching.sawteeth(clock)])
            self.families.append(Family.given(cycle.name, teeth, np.arange(len(teeth))))
            self.jumping[self.families[-1]] = partial(switching.combined, clock)
            self.fit.stood_out[cycle.name] |= switching.channels
        if cycle.calendar_name == "yearly" and self.fit.draft.grid.step == MONTH and self.spacing == 1:
            self.families.append(
                self.terms.month_lengths(cycle.name, self.fit.draft.grid.index[self.rows].days_in_month)
            )
        harmonics = self.terms.harmonics(cycle.name, self._averaged(clock), length)
        if harmonics:
            self.families.append(harmonics)
            if estimated:
                self.found.append(harmonics)

    def take_out(self, names: set[str]) -> Floats:
        """Fit all terms, and subtract those of these names. Returns each channel's constant."""
        fit, rows, drift = self.fit, self.rows, self.families[0]
        distances = np.diff(self.times, prepend=-np.inf)
        distances /= np.median(distances)
        distances[np.diff(self.trials[self.starts], prepend=-1) != 0] = np.inf
        report = partial(fit.draft.progress, Progress("Fitting cycles and drift", rows.start / len(fit.left)))
        values, side = self._averaged(fit.left[rows]), np.trunc(self._averaged(fit.draft.side[rows].astype(np.float32)))
        selection = select_terms(values, side, distances, fit.resting, self.families, self.found, report)
        level = selection.coefficients[drift][0, 0]
        drift.chosen[0, 0] = False
        for family in self.families:
            if family.name in names and family.chosen.any():
                part = self._in_every_row(family, selection.coefficients[family] * family.chosen[..., None])
                fit.parts[family.name][rows] += part
                fit.left[rows] -= part
                fit.stood_out[family.name] |= selection.stood_out.get(family.name, False)
        return level

    def _in_every_row(self, family: Family, coefficients: Floats) -> Floats:
        if family in self.jumping:
            return self.jumping[family](coefficients[:, 0])
        if len(self.times) == len(self.positions):
            return family.combined(coefficients)
        from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

        return CubicSpline(self.times, family.combined(coefficients))(self.positions)
