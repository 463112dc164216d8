"""The moments in a cycle at which something switches on or off.

No number of harmonics can draw a jump that falls between two rows, and what they leave is the same in every channel.
A sawtooth draws it exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import spreads, without_extremes

_FEWEST_REPEATS = 5
_MOST_JUMPS = 32
_CLEAR = 5.0  # standard errors; a jump that is not there merely gets a size near zero
_FINEST = 256  # parts of a row, to which a jump is timed


@dataclass(frozen=True, eq=False)
class Switching:
    length: float
    phases: Floats  # of the jumps, in steps from the start of the cycle
    channels: Flags  # those that clearly jump

    def sawteeth(self, clock: Floats) -> Iterator[Floats]:
        """For each jump, a wave with a mean square of one that jumps there and is straight elsewhere."""
        return (np.sqrt(12) * ((clock - phase) / self.length % 1 - 0.5) for phase in self.phases)

    def combined(self, clock: Floats, sizes: Floats) -> Floats:
        """The sum of the sawteeth, given each one's size in each channel."""
        total = np.zeros((len(clock), sizes.shape[1]))
        for tooth, size in zip(self.sawteeth(clock), sizes, strict=True):
            total += tooth[:, None] * size
        return total


def find_switching(values: Floats, clock: Floats, length: float, estimated: bool) -> Switching | None:
    """The jumps that recur at one phase. They also improve on a length that was only `estimated`."""
    repeats = len(clock) / length
    if repeats < _FEWEST_REPEATS or length < 4:
        return None
    changes = np.diff(values, axis=0, prepend=np.nan)
    changes[1:][np.abs(np.diff(clock) - 1) > 1e-6] = np.nan
    changes = without_extremes(changes)
    changes = np.nan_to_num(changes / np.maximum(spreads(changes), 1e-300))
    parts = 1 if length % 1 == 0 and not estimated else int(min(4 * repeats, _FINEST))
    if estimated:
        length = _best_length(changes, clock, length)
    scan, phases = _Scan(clock, length, parts), list[float]()
    channels = np.zeros(values.shape[1], bool)
    while len(phases) < _MOST_JUMPS:
        means = scan.means(changes)
        jumps = scan.jumps(means)
        scatter = scan.means(changes**2) - means**2
        clear = (jumps**2 > scatter) & (jumps**2 * scan.counts > 1.5 * _CLEAR**2) & (np.abs(means) > np.abs(jumps) / 2)
        if not clear.any():
            break
        best = int(np.argmax((jumps**2 * clear).sum(axis=1)))
        changes[scan.rows_after(best)] -= jumps[best]
        channels |= clear[best]
        phases.append(scan.phase(best))
    return Switching(length, np.array(phases), channels) if phases else None


def _best_length(changes: Floats, clock: Floats, length: float) -> float:
    """The length, near this one, at which the jumps line up best in the channels that follow the cycle most."""
    wave = np.exp(2j * np.pi * (clock / length % 1))
    changes = changes[:, np.argsort(-np.abs(wave @ changes))[:3]]

    def sharpness(candidate: float, parts: int) -> float:
        scan = _Scan(clock, candidate, parts)
        return float((scan.jumps(scan.means(changes)) ** 2).sum(axis=1).max())

    repeats = np.ptp(clock) / length
    best, reach, tries = length, 0.15 * length / repeats, int(np.clip(length / 2, 5, 100))
    for parts in (4, 16, 64):
        candidates = best + np.linspace(-reach, reach, 2 * tries + 1)
        best = float(candidates[np.argmax([sharpness(candidate, parts) for candidate in candidates])])
        reach, tries = 1.5 * reach / tries, 7
    return length if length % 1 == 0 and sharpness(length, 64) > 0.98 * sharpness(best, 64) else best


class _Scan:
    """The cycle cut into bins. A jump at the start of a bin shows in the rows whose phase is up to one step later."""

    def __init__(self, clock: Floats, length: float, parts: int) -> None:
        self.length, self.parts, self.size = length, parts, round(length * parts)
        self.bins: Integers = (clock % length * (self.size / length) + 0.5).astype(int) % self.size
        self.counts = self._over_a_step(np.bincount(self.bins, minlength=self.size)[:, None])

    def _over_a_step(self, totals: np.ndarray) -> Floats:
        running = np.cumsum(np.vstack([totals[-1:], totals, totals[: self.parts - 1]]), axis=0)
        return running[self.parts :] - running[: self.size]

    def means(self, values: Floats) -> Floats:
        totals = np.column_stack([np.bincount(self.bins, column, self.size) for column in values.T])
        return self._over_a_step(totals) / np.maximum(self.counts, 1)

    def jumps(self, means: Floats) -> Floats:
        """The mean change, less that of the steps before and after."""
        return means - (np.roll(means, self.parts, axis=0) + np.roll(means, -self.parts, axis=0)) / 2

    def rows_after(self, bin_: int) -> np.ndarray:
        return (self.bins - bin_) % self.size < self.parts

    def phase(self, bin_: int) -> float:
        return (bin_ - 0.5) * self.length / self.size
