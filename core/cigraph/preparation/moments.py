"""Lag moments: all that a solver or a search knows about a series."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cigraph.numerics import Flags, Floats, Integers, cholesky

_BATCH_CELLS = 1 << 16  # so that a batch stays in the processor's cache
_OWN_NOISE, _WHITE_NOISE = 1e-6, 1e-10  # as shares of a channel's variance


@dataclass(frozen=True, eq=False)
class LagMoments:
    """Second moments of the centred samples [x(t−p), …, x(t)] of the standardised series, oldest block first."""

    matrix: Floats  # (n(p+1), n(p+1))
    samples: float  # N, the number of samples that count as evidence
    pair_share: Floats  # (n, n): the share of those samples in which both channels were really observed
    weight: float = 1.0  # the samples' total weight: to pool sets of samples, average `matrix` by this

    @property
    def channel_count(self) -> int:
        return len(self.pair_share)

    @property
    def lag(self) -> int:
        return len(self.matrix) // self.channel_count - 1

    def shortened(self, lag: int) -> "LagMoments":
        """The moments of a lower order on the same samples, so that scores compare across orders."""
        start = (self.lag - lag) * self.channel_count
        return replace(self, matrix=self.matrix[start:, start:])


def lag_vectors(values: np.ndarray, lag: int, ends: Integers) -> np.ndarray:
    """One row [x(t−p), …, x(t)] for each t in `ends`."""
    width = (lag + 1) * values.shape[1]
    if not len(ends) or not values.flags.c_contiguous:
        return values[ends[:, None] + np.arange(-lag, 1)].reshape(len(ends), width)
    # Each lag vector is one stretch of memory, which is much quicker to copy.
    return sliding_window_view(values.ravel(), width)[:: values.shape[1]][ends - lag]


def batches(ends: Integers, width: int) -> Iterator[Integers]:
    """`ends` in parts whose samples, of this width, take little memory."""
    size = max(512, _BATCH_CELLS // width)
    return (ends[start : start + size] for start in range(0, len(ends), size))


def expected_moments(values: Floats, draws: Floats, weights: Floats, lag: int, ends: Integers) -> Floats:
    """The weighted mean of E[w wᵀ] over samples w: that of the filled-in values, plus the covariance of their error."""
    width = (lag + 1) * values.shape[1]
    total = np.zeros((width, width))
    for batch in batches(ends, width):
        roots = np.sqrt(weights[batch])
        samples = lag_vectors(values, lag, batch)
        samples *= roots[:, None]
        total += samples.T @ samples
        uncertain = np.flatnonzero(lag_vectors(draws[0], lag, batch).any(axis=1)) if len(draws) else batch[:0]
        for draw in draws:
            errors = lag_vectors(draw, lag, batch[uncertain]) * (roots[uncertain, None] / np.sqrt(len(draws)))
            total += errors.T @ errors
    return total / (weights[ends].sum() or 1.0)


def with_some_noise(matrix: Floats, resting: Flags) -> Floats:
    """The moments, with a trace of noise if some value would otherwise follow exactly from the others.

    That happens by chance with rare events, and with filtered signals. No likelihood is finite then. Most of the noise
    has each channel's own spectrum, since white noise would drown the fast changes of a smooth one.
    """
    channel = np.arange(len(matrix)) % len(resting)
    white = np.where(resting[channel], _OWN_NOISE, _WHITE_NOISE)  # a `resting` channel is not smooth
    noise = _OWN_NOISE * matrix * (channel == channel[:, None]) + np.diag(white)
    return matrix if cholesky(matrix - noise) is not None else matrix + noise


def observed_share(observed: Flags, lag: int, ends: Integers) -> Floats:
    """For each pair, the share of these samples in which both channels were observed."""
    total = np.zeros((observed.shape[1], observed.shape[1]))
    for batch in batches(ends, (lag + 1) * observed.shape[1]):
        cells = lag_vectors(observed, lag, batch).reshape(len(batch), lag + 1, -1)
        if cells.all():
            total += len(batch)
            continue
        # Samples that end on an empty row are left out, but such rows still dilute the samples after them.
        seen = cells[:, -1].astype(float)
        total += (seen.T * cells.any(axis=2).mean(axis=1)) @ seen
    return (total + total.T) / (2 * max(len(ends), 1))
