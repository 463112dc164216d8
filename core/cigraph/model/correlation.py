"""Correlations between channels at long delays, with errors that spikes and storms do not falsify."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.prepared import Prepared

LONGEST_DELAY = 200  # steps
ROWS_PER_DELAY = 5
MOST_CELLS, STRETCHES = 1 << 22, 16  # of an excerpt
BLOCK_CELLS = 1 << 21


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A whole series or, if it is huge, stretches spread evenly over it. More rows would add no link worth having."""

    values: Floats
    observed: Flags
    weights: Floats
    segments: Integers

    @classmethod
    def of(cls, series: Prepared) -> Self:
        rows, n = series.values.shape
        if rows * n <= MOST_CELLS:
            return cls(series.values, series.observed, series.weights, series.segments)
        length = MOST_CELLS // n // STRETCHES
        taken = (np.linspace(0, rows - length, STRETCHES).astype(int)[:, None] + np.arange(length)).ravel()
        segments = np.unique(series.segments[taken] + np.arange(len(taken)) // length, return_inverse=True)[1]
        return cls(series.values[taken], series.observed[taken], series.weights[taken], segments)

    @property
    def longest_delay(self) -> int:
        """As far as leaves most of the rows, in the stretches without a break, to compare."""
        lengths = np.sort(np.bincount(self.segments))
        typical = lengths[np.searchsorted(np.cumsum(lengths), len(self.segments) / 2)]
        return int(min(LONGEST_DELAY, len(self.segments) // ROWS_PER_DELAY, typical // 3))

    @property
    def weighted(self) -> Floats:
        return self.values * np.sqrt(self.weights)[:, None]

    def evened(self, values: Floats) -> Floats:
        """Each column centred and of unit length, and zero where nothing was recorded."""
        values = values * self.observed
        values -= self.observed * values.sum(axis=0) / self.observed.sum(axis=0).clip(1)
        return values / np.maximum(np.linalg.norm(values, axis=0), 1e-150)


@dataclass(frozen=True, eq=False)
class DelayScan:
    """Entry [reach + d, i, j] sets channel i beside channel j, d steps later."""

    correlations: Floats
    errors: Floats

    @property
    def reach(self) -> int:
        return len(self.correlations) // 2


def scan_delays(values: Floats, segments: Integers, reach: int) -> DelayScan:
    """For `evened`, nearly white values. A sum's error is the root of its terms' squares, so no few terms carry it."""
    sums = lagged_sums(values, segments, reach)
    squares = lagged_sums(values**2, segments, reach)
    # Rare events that happen not to coincide at some delay make its error look smaller than it is.
    errors = np.sqrt(np.maximum(squares, squares.mean(axis=0)).clip(1e-6 / len(values)))
    if reach >= 20:  # Rhythms that were left in raise the sums at all delays alike. A real delay stands out from them.
        errors *= np.maximum(np.quantile(np.abs(sums) / errors, 0.9, axis=0) / 1.645, 1)
    return DelayScan(sums, errors)


def lagged_sums(values: Floats, segments: Integers, reach: int) -> Floats:
    """Σ_t values[t, i] · values[t + d, j] for d from −reach to reach, never across a break: (2 reach + 1, n, n)."""
    size, n = fft.next_fast_len(max(6 * reach, 64), real=True), values.shape[1]
    length = size - 2 * reach
    places = np.arange(len(segments)) + reach * (segments + 1)
    blocks = math.ceil((places[-1] + 1) / length)
    spread_out = np.zeros((blocks * length + 2 * reach, n), np.float32)
    spread_out[places] = values
    total = np.zeros((size // 2 + 1, n, n), np.complex64)
    for starts in np.array_split(np.arange(blocks) * length, math.ceil(blocks * size * n / BLOCK_CELLS)):
        earlier = fft.rfft(spread_out[starts + reach + np.arange(length)[:, None]], size, axis=0)
        later = fft.rfft(spread_out[starts + np.arange(size)[:, None]], axis=0)
        total += earlier.conj().mT @ later
    return fft.irfft(total, size, axis=0)[: 2 * reach + 1].astype(float)
