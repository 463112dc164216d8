"""Filters that leave the graph alone, but shorten the lag that it needs.

Filtering one channel by itself multiplies its row and column of the inverse spectrum by a function without zeros, so no
partial coherence changes. Two such filters pay: moving a channel in time, and taking its own memory out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import solve_triangular
from scipy.ndimage import minimum_filter1d

from cigraph.errors import short_list
from cigraph.model.spectra import midpoint_frequencies, model_spectrum, polynomial_of
from cigraph.numerics import Complexes, Floats, Integers
from cigraph.preparation.derived import shifted_series
from cigraph.preparation.moments import batches
from cigraph.preparation.parts import joined
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback, silent

USUAL_MEMORY, LONGEST_MEMORY = 12, 60  # steps; it may reach just past one cycle
ROWS_PER_COEFFICIENT = 10
SPIKE_WEIGHT = 0.04  # a sample with less holds a value so large that its echo in a filter matters


@dataclass(frozen=True, eq=False)
class Filtered:
    """A series as an estimator sees it: channel i is delayed by `shifts[i]` steps, and then filtered by `memory[i]`."""

    aligned: Prepared  # after the shifts
    shifts: Integers  # (n,)
    memory: tuple[Floats, ...]  # for each channel (q+1, q+1): row k forecasts a value from the k before it
    inherited: Floats | float = 0.0  # the shifts, in this series' steps, of the finer one that it was made from

    @classmethod
    def plain(cls, prepared: Prepared) -> Self:
        n = len(prepared.channels)
        return cls(prepared, np.zeros(n, np.intp), (np.ones((1, 1)),) * n)

    @classmethod
    def shifted(cls, prepared: Prepared, shifts: Integers, progress: ProgressCallback) -> Self:
        if not shifts.any():
            return cls.plain(prepared)
        return replace(cls.plain(shifted_series(prepared, shifts, progress)), shifts=shifts)

    @classmethod
    def joined(cls, parts: Sequence["Filtered"], names: Sequence[str]) -> Self:
        """For groups of channels that share no time."""
        own = {name: (part, place) for part in parts for place, name in enumerate(part.aligned.channels)}
        shifts, memory = zip(
            *((part.shifts[i], part.memory[i]) for part, i in map(own.__getitem__, names)), strict=True
        )
        return cls(joined([part.aligned for part in parts], names), np.array(shifts), memory)

    @property
    def order(self) -> int:
        """How far back the longest whitening filter looks."""
        return max(map(len, self.memory)) - 1

    @property
    def is_whitened(self) -> bool:
        return self.order > 0

    @property
    def parameters(self) -> int:
        """The numbers that the filters took from the data."""
        return sum(len(rows) - 1 for rows in self.memory) + len(set(self.shifts.tolist())) - 1

    @property
    def notes(self) -> list[str]:
        notes = []
        moved = [f"{name} by {shift}" for name, shift in zip(self.aligned.channels, self.shifts, strict=True) if shift]
        if moved:
            notes.append(
                f"Some channels follow others after a long delay. To line them up, delayed {short_list(moved)} steps."
            )
        if self.is_whitened:
            steps = "step" if self.order == 1 else f"{self.order} steps or fewer"
            notes.append(
                f"Took out each channel's memory of its own last {steps}, which changes no link. "
                "The lag counts only what is left."
            )
        return notes

    @cached_property
    def series(self) -> Prepared:
        """What the lag moments are taken of. It has the same rows as `aligned`."""
        aligned = self.aligned
        if not self.is_whitened:
            return aligned
        if aligned.parts:
            return joined([self._of_part(part).series for part in aligned.parts], aligned.channels)
        draws = np.array([self._whitened(draw) for draw in aligned.draws]).reshape(aligned.draws.shape)
        return replace(aligned, values=self._whitened(aligned.values), draws=draws, scales=aligned.scales * self._gains)

    def guarded(self) -> Self:
        """With low weights kept low for as long as a filter would echo the spike. Whitening then changes no weight."""
        weights, reach = self.aligned.weights, longest_memory(self.aligned)
        if weights.min() >= SPIKE_WEIGHT:
            return self
        earlier = minimum_filter1d(weights, reach + 1, mode="nearest", origin=reach // 2)
        return replace(self, aligned=replace(self.aligned, weights=np.minimum(weights, earlier / SPIKE_WEIGHT)))

    def whitened(self) -> Self:
        """With each channel's own autoregression taken out, at the order that BIC prefers."""
        longest = longest_memory(self.aligned)
        return replace(self, memory=tuple(_own_memory(self.aligned, i, longest) for i in range(len(self.shifts))))

    def unfiltered(self) -> Self:
        """Lined up and weighted alike, but with each channel's memory left in."""
        return replace(self, memory=(np.ones((1, 1)),) * len(self.shifts))

    def like(self, other: Prepared) -> Self:
        """The same filters on another series with the same channels."""
        return replace(type(self).shifted(other, self.shifts, silent), memory=self.memory)

    def response(self, frequencies: Floats) -> Complexes:
        """What takes a channel of `aligned` to that of `series`: (F, n)."""
        taps = self._taps
        return (np.exp(-2j * np.pi * np.outer(frequencies, np.arange(taps.shape[1]))) @ taps.T).astype(complex)

    def scales(self, frequencies: Floats) -> Floats:
        """The user's units in one unit of `series`, at each frequency: (F, n)."""
        return self.aligned.scales / np.abs(self.response(frequencies))

    def undone(self, polynomial: Floats) -> Floats:
        """The B of the same process for the series before any filter."""
        polynomial = self.unwhitened(polynomial)
        if not self.shifts.any():
            return polynomial
        # Moved back, the channels' polynomial is no longer causal. Its spectrum has one that is, of a longer lag.
        order = polynomial.shape[1] // len(polynomial) - 1 + int(self.shifts.max())
        frequencies = midpoint_frequencies(8 * order + 512)
        back = np.exp(2j * np.pi * np.outer(frequencies, self.shifts))
        spectrum = model_spectrum(polynomial, frequencies) * back[:, :, None] * back.conj()[:, None, :]
        return polynomial_of(spectrum, frequencies, np.full(len(frequencies), 1 / len(frequencies)), order)

    def unwhitened(self, polynomial: Floats) -> Floats:
        """The B that does to `aligned` what this one does to `series`."""
        n, taps = len(polynomial), self._taps[:, ::-1]
        by_lag = polynomial.reshape(n, -1, n)
        product = np.zeros((n, by_lag.shape[1] + taps.shape[1] - 1, n))
        for place, tap in enumerate(taps.T):
            product[:, place : place + by_lag.shape[1]] += by_lag * tap
        return product.reshape(n, -1)

    def _of_part(self, part: Prepared) -> "Filtered":
        places = [self.aligned.channels.index(name) for name in part.channels]
        return Filtered(part, self.shifts[places], tuple(self.memory[place] for place in places))

    @property
    def _taps(self) -> Floats:
        """(n, q+1), the newest value's first."""
        return np.array([np.pad(rows[-1, ::-1], (0, self.order + 1 - len(rows))) for rows in self.memory])

    @property
    def _gains(self) -> Floats:
        """The size of each channel's forecast errors."""
        return 1 / self._taps[:, 0]

    def _whitened(self, values: Floats) -> Floats:
        segments = self.aligned.segments
        starts = np.flatnonzero(np.diff(segments, prepend=-1))
        ages = np.arange(len(segments)) - np.repeat(starts, np.diff(starts, append=len(segments)))
        result = np.empty(values.shape)
        for channel, rows in enumerate(self.memory):
            column = values[:, channel]
            result[:, channel] = np.convolve(column, rows[-1, ::-1])[: len(column)]
            for age in range(len(rows) - 1):  # just after a break there is less past to use
                early = np.flatnonzero(ages == age)
                result[early, channel] = column[early[:, None] + np.arange(-age, 1)] @ rows[age, : age + 1]
        return result


def longest_memory(prepared: Prepared) -> int:
    cycle = (prepared.cycle_rows or 0) + 2
    wanted = max(USUAL_MEMORY, cycle if cycle <= LONGEST_MEMORY else 0)
    rows = len(prepared.sample_rows(0))
    while wanted and len(prepared.sample_rows(wanted)) < max(ROWS_PER_COEFFICIENT * wanted, rows / 2):
        wanted -= 1
    return wanted


def _own_memory(prepared: Prepared, channel: int, longest: int) -> Floats:
    """The inverse Cholesky factor of the channel's own lag moments, cut to the best order."""
    ends = prepared.sample_rows(longest)
    ends = ends[prepared.observed[ends, channel]]
    if len(ends) < ROWS_PER_COEFFICIENT * max(longest, 1):
        return np.ones((1, 1))
    # Filled-in values are too smooth; with a draw of their error they vary as readings do.
    column = prepared.values[:, channel] + prepared.draws[:1, :, channel].sum(axis=0)
    moments = np.zeros((longest + 1, longest + 1))
    for batch in batches(ends, longest + 1):
        vectors = column[batch[:, None] + np.arange(-longest, 1)] * np.sqrt(prepared.weights[batch, None])
        moments += vectors.T @ vectors
    moments = moments / prepared.weights[ends].sum() + 1e-10 * np.eye(longest + 1)
    errors = [1 / np.linalg.inv(moments[-order - 1 :, -order - 1 :])[-1, -1] for order in range(longest + 1)]
    order = int(np.argmin(len(ends) * np.log(errors) + np.log(len(ends)) * np.arange(longest + 1)))
    if not order:
        return np.ones((1, 1))
    return solve_triangular(np.linalg.cholesky(moments[-order - 1 :, -order - 1 :]), np.eye(order + 1), lower=True)
