"""Where each pair's 2p+1 numbers sit in a block-Toeplitz matrix. A graph is one flag a pair, in this order."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cigraph.numerics import Floats, Integers


@dataclass(frozen=True, eq=False)
class PairLayout:
    """Entry [pair, p + h] ties channel `first[pair]` at any time to channel `second[pair]` h steps later."""

    channel_count: int
    lag: int
    first: Integers  # (pairs,)
    second: Integers  # (pairs,)
    slots: Integers  # (n(p+1), n(p+1)): the flat position of each cell's number; one past the end within a channel
    rows: Integers  # (pairs, 2(p+1)): the matrix rows of the pair's first channel, then of its second

    @property
    def width(self) -> int:
        return 2 * self.lag + 1

    def zeros(self) -> Floats:
        return np.zeros((len(self.first), self.width))

    def spread(self, numbers: Floats) -> Floats:
        """The symmetric block-Toeplitz matrix with these (pairs, 2p+1) numbers."""
        return np.append(numbers, 0.0).take(self.slots)

    def collect(self, matrix: Floats) -> Floats:
        """The adjoint of `spread`: the sum of the cells that share each number."""
        return np.bincount(self.slots.ravel(), matrix.ravel())[:-1].reshape(-1, self.width).astype(float)

    def pair_blocks(self, matrix: Floats, pairs: Integers) -> Floats:
        """The submatrix on each pair's `rows`."""
        rows = self.rows[pairs]
        return matrix[rows[:, :, None], rows[:, None, :]]

    def spread_by_pair(self, numbers: Floats) -> Floats:
        """What each pair's numbers alone put on its `rows`: (pairs, 2(p+1), 2(p+1))."""
        times = self.lag + 1
        blocks = np.zeros((len(numbers), 2 * times, 2 * times))
        blocks[:, :times, times:] = numbers[:, self.lag + np.arange(times) - np.arange(times)[:, None]]
        return blocks + blocks.mT


@lru_cache(maxsize=32)
def layout_of(channel_count: int, lag: int) -> PairLayout:
    first, second = np.triu_indices(channel_count, 1)
    width = 2 * lag + 1
    times = np.arange(lag + 1)
    starts = times * channel_count
    rows = np.hstack([starts + first[:, None], starts + second[:, None]])
    slots = np.full((channel_count * (lag + 1),) * 2, len(first) * width)
    positions = np.arange(len(first))[:, None, None] * width + lag + times - times[:, None]
    of_first, of_second = rows[:, : lag + 1, None], rows[:, None, lag + 1 :]
    slots[of_first, of_second] = slots[of_second, of_first] = positions
    return PairLayout(channel_count, lag, first, second, slots, rows)
