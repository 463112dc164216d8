"""Lag moments: all that a solver or a search knows about a series."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from cigraph.numerics import Floats, Integers

_BATCH_CELLS = 1 << 20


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


def lag_vectors(values: Floats, lag: int, ends: Integers) -> Floats:
    """One row [x(t−p), …, x(t)] for each t in `ends`."""
    return values[ends[:, None] + np.arange(-lag, 1)].reshape(len(ends), (lag + 1) * values.shape[1])


def batches(ends: Integers, width: int) -> Iterator[Integers]:
    """`ends` in parts whose samples, of this width, take little memory."""
    size = max(256, _BATCH_CELLS // width)
    return (ends[start : start + size] for start in range(0, len(ends), size))


def expected_moments(values: Floats, draws: Floats, weights: Floats, lag: int, ends: Integers) -> Floats:
    """The weighted mean of E[w wᵀ] over samples w: that of the filled-in values, plus the covariance of their error."""
    width = (lag + 1) * values.shape[1]
    total = np.zeros((width, width))
    for batch in batches(ends, width):
        roots = np.sqrt(weights[batch])
        samples = lag_vectors(values, lag, batch) * roots[:, None]
        total += samples.T @ samples
        uncertain = np.flatnonzero(lag_vectors(draws[0], lag, batch).any(axis=1)) if len(draws) else batch[:0]
        for draw in draws:
            errors = lag_vectors(draw, lag, batch[uncertain]) * (roots[uncertain, None] / np.sqrt(len(draws)))
            total += errors.T @ errors
    return total / (weights[ends].sum() or 1.0)
