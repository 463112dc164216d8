"""The predictable part of a series: cycles whose shape changes slowly, and drift.

A term is a harmonic of a cycle times a slow envelope; drift is an envelope alone. Terms join in groups, and only when
they stand out from the noise at their frequency. All channels get the same terms, so that relations among them survive.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import legvander
from scipy import fft

from cigraph.numerics import Floats
from cigraph.preparation.grid import Grid
from cigraph.preparation.periods import MOST_HARMONICS, noise_levels
from cigraph.preparation.regression import Noise, residuals_of, robust_fit
from cigraph.progress import Progress, ProgressCallback

_PIECE_ROWS = 12_000  # longer series are fitted piece by piece, at a cost in proportion to their length
_FINEST = 96  # points in the shortest cycle, to which fast data are averaged for the fit
_TERM_SHARE = 0.2  # of the rows
_MOST_TERMS = 1500
DRIFT = "drift"


@dataclass(frozen=True, eq=False)
class Baseline:
    trend: pd.DataFrame
    cycles: pd.DataFrame
    used: frozenset[str]  # the cycles that earned a term, and "drift" if that did


@dataclass(frozen=True, eq=False)
class _Group:
    name: str
    frequencies: Floats  # turns in a step
    waves: Floats  # (rows, 2 × frequencies): cosines, then sines; each has a mean square of one
    envelopes: Floats  # (rows, any)
    steady: bool

    @property
    def size(self) -> int:
        return self.waves.shape[1] * self.envelopes.shape[1]

    def terms(self) -> Floats:
        return (self.envelopes[:, :, None] * self.waves[:, None, :]).reshape(len(self.waves), -1)


def fit_baseline(
    table: pd.DataFrame, side: Floats, grid: Grid, cycles: dict[str, float], drift: bool, progress: ProgressCallback
) -> Baseline:
    """`cycles` gives lengths in steps. Where two share a harmonic, it goes to the first. For `side`, see `Faults`."""
    values, times, summer = table.to_numpy(), grid.positions.astype(float), grid.summer_time()
    trend, cyclic, used = np.zeros(values.shape), np.zeros(values.shape), set[str]()
    if cycles or drift:
        spacing = max(1, int(min(-(-len(values) // _PIECE_ROWS), min(cycles.values(), default=np.inf) / _FINEST)))
        if spacing > 1:
            times, summer, values, side = (
                pd.DataFrame(part).groupby(grid.positions // spacing).mean().to_numpy().squeeze()
                for part in (times, summer, values, side)
            )
            side = np.trunc(side)
            trend, cyclic = trend[: len(times)], cyclic[: len(times)]
        pieces = np.array_split(np.arange(len(values)), -(-len(values) // _PIECE_ROWS))
        for done, rows in enumerate(pieces):
            groups = list(_groups(times[rows], summer[rows], cycles, spacing, drift))
            report = partial(progress, Progress("Fitting cycles and drift", done / len(pieces)))
            trend[rows], cyclic[rows], names = _fit_piece(values[rows], side[rows], times[rows], groups, report)
            used |= names
        if spacing > 1:
            from scipy.interpolate import CubicSpline  # slow to import, and seldom needed

            trend, cyclic = (CubicSpline(times, part)(grid.positions) for part in (trend, cyclic))
    frame = partial(pd.DataFrame, index=table.index, columns=table.columns)
    return Baseline(frame(trend), frame(cyclic), used=frozenset(used))


def _groups(times: Floats, summer: Floats, cycles: dict[str, float], spacing: int, drift: bool) -> Iterator[_Group]:
    # A stray stamp, years from the rest, must not squeeze all other rows into one corner of the envelopes.
    elapsed = np.cumsum(np.minimum(np.diff(times, prepend=times[0]), spacing * len(times) / 10))
    polynomials = legvander(2 * elapsed / elapsed[-1] - 1, 16) * np.sqrt(2 * np.arange(17) + 1)
    for first, last in [(1, 1), (2, 3), (4, 6), (7, 10), (11, 16)] if drift else []:
        if last <= len(times) / 12:
            yield _Group(DRIFT, np.zeros(1), polynomials[:, :1], polynomials[:, first : last + 1], True)
    year, taken = cycles.get("yearly", np.inf), np.zeros(1)
    for name, length in cycles.items():
        repeats = elapsed[-1] / length
        if repeats < 2.5:
            continue
        envelopes = [polynomials[:, a : b + 1] for a, b in [(0, 0), (1, 2), (3, 4), (5, 8)] if 3 * b <= repeats]
        if length < year < elapsed[-1] / 1.2:
            envelopes += [_waves(times, np.array([harmonic / year])) for harmonic in (1, 2)]
        if np.ptp(summer) > 0:
            envelopes.append(((summer - summer.mean()) / summer.std())[:, None])
        frequencies = np.arange(1, min(length / spacing / 2, MOST_HARMONICS) + 1e-6) / length
        frequencies = frequencies[np.abs(frequencies[:, None] - taken).min(axis=1) > 0.5 / elapsed[-1]]
        taken = np.concatenate([taken, frequencies])
        for band in filter(len, np.split(frequencies, [1, 2, 4, 6, 12, 18, 24, 36, 48, 60])):
            waves = _waves(times, band)
            for envelope in envelopes:
                yield _Group(name, band * spacing, waves, envelope, envelope is envelopes[0])


def _waves(times: Floats, frequencies: Floats) -> Floats:
    angles = 2 * np.pi * (np.outer(times, frequencies) % 1)
    return np.sqrt(2) * np.hstack([np.cos(angles), np.sin(angles)])


def _fit_piece(
    values: Floats, side: Floats, times: Floats, groups: list[_Group], report: Callable[[], None]
) -> tuple[Floats, Floats, set[str]]:
    values = np.where(np.isfinite(values).any(axis=0), values, 0)
    distances = np.diff(times, prepend=-np.inf)
    chosen: list[_Group] = []
    design, coefficients = np.ones((len(values), 1)), np.nanmedian(values, axis=0)[None, :]
    # Steady terms go first: until strong cycles are out, they leak into every envelope.
    for attempt in range(4):
        report()
        residuals = residuals_of(values, side, design @ coefficients)
        noise = Noise.of(residuals, distances / np.median(distances))
        candidates = [group for group in groups if group not in chosen and (attempt or group.steady)]
        room = min(_TERM_SHARE * len(values), _MOST_TERMS) - design.shape[1]
        earned = _earned(
            candidates, noise.innovations(residuals) / noise.volatility, room, {group.name for group in chosen}
        )
        if earned:
            chosen += earned
            design = np.hstack([design, *(group.terms() for group in earned)])
            coefficients = robust_fit(values, side, design, coefficients, noise, report)
        elif attempt:
            break
    slow = np.repeat([True, *(group.name == DRIFT for group in chosen)], [1, *(group.size for group in chosen)])
    trend = design[:, slow] @ coefficients[slow]
    return trend, design @ coefficients - trend, {group.name for group in chosen}


def _earned(candidates: list[_Group], innovations: Floats, room: float, proven: set[str]) -> list[_Group]:
    """The groups that explain, in some channel, clearly more than noise would; best first, while there is room."""
    rows, count = innovations.shape
    power = np.abs(fft.rfft(innovations, axis=0)) ** 2 / rows
    merits = []
    for group in candidates:
        bins = np.rint(group.frequencies * rows).astype(int)
        noise = np.maximum(noise_levels(power, bins, 15), noise_levels(power, bins, min(60, max(15, rows // 8))))
        noise = np.tile(noise, (group.size // len(noise), 1))
        scores = ((group.terms().T @ innovations) ** 2 / (rows * noise)).sum(axis=0)
        factor = 1.4 if group.name in proven else 2.2  # the finer details of a proven cycle are likely to be real
        merits.append(scores.max() / (factor * (group.size + np.log(rows * count))))
    earned = []
    for place in np.argsort(merits)[::-1]:
        if merits[place] > 1 and candidates[place].size <= room:
            earned.append(candidates[place])
            room -= candidates[place].size
    return earned
