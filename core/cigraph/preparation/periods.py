"""Cycles that no calendar names, found as sharp lines in the spectrum."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import fft

from cigraph.numerics import Complexes, Flags, Floats, Integers
from cigraph.preparation.columns import interpolated, without_extremes
from cigraph.preparation.durations import DAY, MONTH
from cigraph.preparation.grid import Grid

MOST_HARMONICS = 84  # of one cycle: enough to give each hour of the week its own mean
FEWEST_REPEATS = 2.5  # of a cycle; with fewer it cannot be told from drift
_SHARP = 30  # times the power of the frequencies around it; a quarter of that in the mean of many runs
_USUAL_BINS = 40_000  # over all channels, up to which that is enough
_LONGEST_STRETCH = 1 << 15  # rows
_LOWEST_LINE = 6  # repeats; a longer wave is left to the drift
_FEWEST_CHANGES = 20
_MOST_RUNS = 32
_MOST_LINES = 60
_LOW_HARMONIC = 3
_ON_MONTH = 0.007  # half of what 30 days fall short by
# In bins: how far a cycle's changing shape spreads its lines, and how well a line can be placed.
_SIDEBANDS, _ON_HARMONIC = 5, 0.4


@dataclass(frozen=True, eq=False)
class Cycle:
    length: float  # in steps
    calendar_name: str = ""  # such as "daily"; the length of any other is only an estimate
    head_starts: Floats | None = None  # in steps, for each run, if the cycle starts anew in each

    @property
    def name(self) -> str:
        return self.calendar_name or f"{float(f'{self.length:.4g}'):g}-row"

    @property
    def phrase(self) -> str:
        if self.calendar_name:
            return f"the {self.name} cycle"
        return f"{'an' if re.match(r'8|1[18][.-]', self.name) else 'a'} {self.name} cycle"

    def clock(self, grid: Grid, rows: slice) -> Floats:
        """The time of these rows, as this cycle counts it."""
        times = grid.positions[rows].astype(float)
        if self.calendar_name == "monthly":  # every month counts as 31 days, of which the short ones skip the last
            dates = grid.index[rows].tz_localize(None)
            months = dates.to_numpy().astype("M8[M]")
            return months.astype(int) * self.length + ((dates - months) / grid.step).to_numpy()
        return times if self.head_starts is None else times + self.head_starts[grid.trials[rows]]


def noise_levels(power: Floats, bins: Integers, reach: int) -> Floats:
    """The mean power around these bins of a periodogram, taken from the median so that lines do not count."""
    width = min(2 * reach + 1, len(power) - 1)
    first = np.clip(bins - reach, 1, len(power) - width)
    around = np.lib.stride_tricks.sliding_window_view(power, width, axis=0)[first]
    around.sort()
    return around[..., width // 2] / np.log(2) + 1e-300


def next_cycle(values: Floats, grid: Grid, resting: Flags, removed: list[float], waiting: list[float]) -> Cycle | None:
    """The strongest clear cycle that is no harmonic of one `removed` or `waiting`, nor of a repeated trial."""
    overall = _changes_around_middle(values, grid.positions)
    starts = np.flatnonzero(np.diff(grid.trials, prepend=-1))
    if len(starts) == 1:
        length = _Spectrum([overall]).strongest_cycle(removed, waiting)
        return None if length is None else _of_length(length, grid)
    # Within each trial, what the experimenter does in all of them is no sharp line, and a true cycle is.
    runs = [slice(*ends) for ends in pairwise([*starts, len(values)])][:_MOST_RUNS]
    within = _Spectrum([_changes_around_middle(values[run], grid.positions[run]) for run in runs]).strongest_cycle(
        removed, waiting
    )
    overall[:, resting.repeat(2)] = 0  # the switches that set each trial's course
    trial = None if within else float(np.median(np.diff(grid.positions[starts])))
    across = _Spectrum([overall]).strongest_cycle(removed, waiting, trial)
    if within is None:
        return None if across is None else Cycle(across)
    changes = np.nan_to_num(without_extremes(np.diff(values, axis=0, prepend=np.nan)))
    changes[starts] = 0
    changes /= np.maximum(changes.std(axis=0), 1e-300)
    by_run = _amplitudes(changes, grid.positions, within, starts)
    # One pattern across the channels, turned by each run's own phase.
    turns = by_run @ np.linalg.svd(by_run, full_matrices=False)[2][0].conj()
    if across is not None and abs(across / within - 1) < 0.05:
        in_phase = np.linalg.norm(_amplitudes(changes, grid.positions, across, starts[:1]))
        if in_phase > 0.9 * np.abs(turns).sum():
            return Cycle(across)
    head_starts = np.zeros(grid.trials[-1] + 1)
    head_starts[grid.trials[starts]] = np.angle(turns * turns[0].conj()) * within / (2 * np.pi)
    return Cycle(within, head_starts=head_starts)


def _of_length(length: float, grid: Grid) -> Cycle:
    """One that lasts a mean month follows the calendar, as a meter does that is reset on the first."""
    if grid.calendar_cycles() and grid.step is not None and abs(length * (grid.step / MONTH) - 1) < _ON_MONTH:
        return Cycle(31 * DAY / grid.step, "monthly")
    return Cycle(length)


def _amplitudes(changes: Floats, positions: Integers, length: float, starts: Integers) -> Complexes:
    """Of a wave of this length, in each channel, from each start to the next."""
    wave = np.exp(-2j * np.pi * (positions / length % 1))
    return np.column_stack([np.add.reduceat(column * wave, starts) for column in changes.T])


def _changes_around_middle(values: Floats, positions: Integers) -> Floats:
    """Row-to-row changes, on a stretch of the true time axis that is not much longer than the table.

    Each channel comes twice. Spikes are cut from its changes, which also cuts a cycle's jumps, and from its levels.
    """
    middle, reach = positions[len(positions) // 2], min(len(positions), _LONGEST_STRETCH // 2)
    near = slice(*np.searchsorted(positions, [middle - reach, middle + reach + 1]))
    places, levels = positions[near] - positions[near][0], interpolated(values[near])
    changes = np.zeros((places[-1] + 1, 2 * values.shape[1]), order="F")
    changes[places[1:], ::2] = without_extremes(np.diff(levels, axis=0))
    changes[places[1:], 1::2] = np.diff(without_extremes(levels), axis=0)
    # A few events always line up with some period.
    few = np.count_nonzero(np.abs(np.diff(values[near], axis=0)) > 0, axis=0) < _FEWEST_CHANGES
    changes[:, few.repeat(2)] = 0
    return changes


class _Spectrum:
    """The mean periodogram of one or more stretches, and its sharp lines. Frequencies are counted in its bins."""

    def __init__(self, stretches: list[Floats]) -> None:
        self.rows = int(np.median([len(stretch) for stretch in stretches]))
        self.tapered = np.stack([stretch[: self.rows] for stretch in stretches if len(stretch) >= self.rows])
        self.tapered *= np.hanning(self.rows)[:, None]
        self.tapered /= np.linalg.norm(self.tapered, axis=1, keepdims=True).clip(1e-300)

    @cached_property
    def power(self) -> Floats:
        return np.mean(np.abs(fft.rfft(self.tapered, axis=1)) ** 2, axis=0)

    @cached_property
    def sharpness(self) -> Floats:
        levels = noise_levels(self.power, np.arange(0, len(self.power), 8), 16).repeat(8, axis=0)[: len(self.power)]
        return self.power / np.maximum(levels, 1e-6 * self.power.max(axis=0))

    def _lines(self) -> list[tuple[float, int]]:
        """Each one's place and best channel, largest first. A first harmonic is large, but seldom the sharpest."""
        power = self.power
        # Among many channels, some bin stands out by chance. That chance falls as the eighth power of the threshold.
        threshold = _SHARP * max(power.size / _USUAL_BINS, 1) ** (1 / 8)
        sharp = self.sharpness >= threshold * (1 + 3 / len(self.tapered)) / 4
        sharp[:_LOWEST_LINE] = False
        sharp[1:-1] &= (power[1:-1] >= power[:-2]) & (power[1:-1] >= power[2:])
        peaks = np.flatnonzero(sharp.any(axis=1))
        channels = (power * sharp)[peaks].argmax(axis=1)
        below, at, above = np.sqrt(np.pad(power, [(0, 1), (0, 0)], "reflect")[peaks + np.c_[[-1, 0, 1]], channels])
        places = peaks + 2 * (above - below) / (below + 2 * at + above)  # exact for one wave under this taper
        largest = np.argsort(-at / np.sin(np.pi * peaks / self.rows))  # in the levels, not their changes
        return [(float(places[line]), int(channels[line])) for line in largest[:_MOST_LINES]]

    def strongest_cycle(self, removed: list[float], waiting: list[float], trial: float | None = None) -> float | None:
        """Its length in steps. Lines of the `removed` cycles, and of a repeated `trial` of this length, do not count.

        There is none if a `waiting` cycle is stronger: gaps and seasons spread its lines, so it must be removed first.
        """
        if self.rows < 48:
            return None
        lengths = [length for length in removed if self.rows >= FEWEST_REPEATS * length]
        explained: list[float] = []
        for line, channel in self._lines():
            # Long cycles have so many harmonics that one is near any line. So only a low one shows that they matter.
            if any(self._off_harmonic(line, length, _LOW_HARMONIC) <= 2 * _ON_HARMONIC for length in waiting):
                return None
            if trial and self._off_harmonic(line, trial, _LOW_HARMONIC) <= 2 * _ON_HARMONIC:
                lengths.append(trial)
            elif not self._is_explained(line, lengths, explained):
                found = self._length_behind(self._refined(line, channel), channel)
                # A sharp pulse is strongest in its high harmonics, and may yet be a waiting cycle.
                return None if found in waiting else found
            explained.append(line)
        return None

    def _is_explained(self, line: float, lengths: list[float], larger: list[float]) -> bool:
        """Whether the line is a harmonic of these cycles, or lies beside a larger line or a strong harmonic."""
        if any(self._off_harmonic(line, length) <= min(_ON_HARMONIC, self.rows / length / 8) for length in lengths):
            return True
        for length in lengths:
            spacing = self.rows / length
            near = self._off_harmonic(line, length, 4 * _LOW_HARMONIC) <= max(_SIDEBANDS, spacing / 30)
            if near and (length == min(lengths) or spacing > 30 * _SIDEBANDS):
                return True
        return any(abs(line - other) <= _SIDEBANDS for other in larger)

    def _length_behind(self, line: float, channel: int) -> float:
        """The line is itself a harmonic if many of the harmonics between its own stand out too."""
        for times in (2, 2, 2, 3, 3, 5, 7, 11, 13):
            harmonics = np.array([harmonic for harmonic in range(1, 25) if harmonic % times])
            bins = np.rint(harmonics * line / times).astype(int)
            bins = bins[bins < len(self.power)]
            if line / times >= _LOWEST_LINE and np.mean(self.sharpness[bins, channel] > _SHARP / 5) > 1 / 3:
                line /= times
        whole = round(self.rows / line)
        return whole if abs(line - self.rows / whole) < 0.1 else self.rows / line

    def _off_harmonic(self, line: float, length: float, highest: float = np.inf) -> float:
        spacing = self.rows / length
        return abs(line - min(max(round(line / spacing), 1), highest) * spacing)

    def _refined(self, top: float, channel: int) -> float:
        """The top of the peak, by a parabola through the logarithm of its power."""
        for reach in (0.5, 0.1):
            turns = np.outer(top + reach * np.arange(-1, 2), np.arange(self.rows) / self.rows)
            power = (np.abs(np.exp(2j * np.pi * turns) @ self.tapered[:, :, channel].T) ** 2).sum(axis=1)
            below, at, above = np.log(power + 1e-300)
            top += float(np.clip(reach * (above - below) / (2 * max(2 * at - above - below, 1e-9)), -1, 1))
        return min(top, self.rows / 2)
