"""Partial sums of the lag moments. Any resample or subset of the blocks then costs one matrix product."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cigraph.numerics import Floats, Integers
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared

FEWEST_BLOCKS, MOST_BLOCKS = 20, 200
MOST_CELLS = 2**25  # in all blocks together
RIDGE = 1e-10  # a channel that is constant in these blocks then passes for faint, unrelated noise


@dataclass(frozen=True, eq=False)
class Blocks:
    """The first axis of each field runs over the blocks. A lag vector is whole within its block, so none is spliced."""

    products: Floats  # Σ weight · w wᵀ over the block's samples w
    sums: Floats  # Σ weight · w
    weights: Floats
    samples: Floats
    together: Floats  # (blocks, n, n): the samples in which both channels were observed

    @classmethod
    def of(cls, prepared: Prepared, lag: int, parts: Sequence[Integers]) -> "Blocks":
        def totals(ends: Integers) -> tuple[Floats, Floats, float, float, Floats]:
            moments = prepared.moments(lag, ends)
            sums = np.concatenate([prepared.weights[ends] @ prepared.values[ends - k] for k in range(lag, -1, -1)])
            return moments.matrix * moments.weight, sums, moments.weight, len(ends), moments.pair_share * len(ends)

        return cls(*(np.array(field, float) for field in zip(*map(totals, parts), strict=True)))

    @classmethod
    def cut(cls, prepared: Prepared, lag: int, ends: Integers) -> "Blocks":
        """About √N runs of neighbouring samples: four days each in a year of hours, so a spell of weather fits."""
        room = max(MOST_CELLS // (len(prepared.channels) * (lag + 1)) ** 2, FEWEST_BLOCKS)
        count = min(max(math.isqrt(len(ends)), 3 * FEWEST_BLOCKS), MOST_BLOCKS, room, len(ends))
        return cls.of(prepared, lag, np.array_split(ends, count))

    def __len__(self) -> int:
        return len(self.samples)

    def pooled(self, counts: Floats | Integers | None = None) -> LagMoments:
        """The moments of the blocks, each taken so many times, about their own mean."""
        counts = np.ones(len(self)) if counts is None else counts.astype(float)
        weight, samples = counts @ self.weights, counts @ self.samples
        mean = counts @ self.sums / weight
        matrix = np.tensordot(counts, self.products, 1) / weight - np.outer(mean, mean) + RIDGE * np.eye(len(mean))
        return LagMoments(matrix, float(samples), np.tensordot(counts, self.together, 1) / samples, float(weight))
