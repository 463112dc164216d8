"""Which cells of the precision matrix each unknown fills."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from scipy import sparse

from cigraph.errors import DataError
from cigraph.numerics import Flags, Floats, Integers

Structure = Literal["toeplitz", "conditional"]
MAX_SIZE = 2000  # channels × periods


@dataclass(frozen=True, eq=False)
class EntryLayout:
    """An entry is one unknown: the link from a `source` channel to a `target` channel `lag` periods later.

    The Toeplitz structure repeats it for every period of the target. The conditional one has it in the newest only.
    """

    channel_count: int
    periods: int
    structure: Structure
    first_period: int  # the oldest period that holds a target
    entries: Integers  # (entries, 3): target, lag, source, in sorted order; at lag 0, source ≤ target
    slots: Integers  # (nT, nT): the entry in each cell; one past the last in the conditional structure's past block
    copies: Floats  # (entries,): how many cells the entry fills
    own: Flags  # (entries,): source and target are one channel
    diagonal: Flags  # (entries,): own, at lag 0

    def matrix(self, values: Floats) -> Floats:
        return np.append(values, 0.0).take(self.slots)

    def sums(self, matrix: Floats) -> Floats:
        """The sum over each entry's cells: the adjoint of `matrix`."""
        return np.bincount(self.slots.ravel(), matrix.ravel()).astype(float, copy=False)[: len(self.entries)]

    def products(self, by_channel: Floats) -> Floats:
        """For each entry, its source's number times its target's."""
        return by_channel[self.entries[:, 0]] * by_channel[self.entries[:, 2]]

    def smoothing(self, lambda2: float) -> sparse.csr_array | None:
        """Q such that ½ xᵀQx = λ2 Σ_{a<b} m(m−1) ‖A_a − A_b‖², the paper's second penalty; None if that is zero.

        A_a is the block a places right of the diagonal, and m the number of block rows that hold both A_a and A_b.
        """
        if not lambda2 or self.periods < 3 or self.first_period:
            return None
        n, last = self.channel_count, self.periods - 1
        a, b = np.ogrid[-last : last + 1, -last : last + 1]
        m = np.maximum(0, self.periods - np.maximum(np.maximum(a, b), 0) + np.minimum(np.minimum(a, b), 0))
        laplacian = np.diag((m * (m - 1)).sum(axis=1)) - m * (m - 1)
        blocks = self.slots.reshape(self.periods, n, self.periods, n)
        cells = np.concatenate([blocks[max(-h, 0), :, max(h, 0)].ravel() for h in range(-last, last + 1)])
        spread = sparse.eye_array(len(self.entries), format="csr")[cells]
        return sparse.csr_array(
            spread.T @ sparse.kron(2.0 * lambda2 * laplacian, sparse.eye_array(n * n), "csr") @ spread
        )


def check_size(channel_count: int, periods: int) -> None:
    if channel_count * periods > MAX_SIZE:
        raise DataError(
            f"{channel_count:,} channels × {periods} periods is past the limit of {MAX_SIZE:,}. Use fewer of either."
        )


@lru_cache(maxsize=4)
def layout_of(channel_count: int, periods: int, structure: Structure) -> EntryLayout:
    n = channel_count
    first_period = periods - 1 if structure == "conditional" else 0
    grid = np.indices((n, periods, n)).reshape(3, -1).T
    entries = grid[(grid[:, 1] > 0) | (grid[:, 2] <= grid[:, 0])]
    target, lag, source = entries.T
    slots = np.full((n * periods, n * periods), len(entries))
    for period in range(first_period, periods):
        held = np.flatnonzero(lag <= period)
        rows, columns = (period - lag[held]) * n + source[held], period * n + target[held]
        slots[rows, columns] = slots[columns, rows] = held
    copies = np.bincount(slots.ravel())[: len(entries)].astype(float)
    return EntryLayout(
        n, periods, structure, first_period, entries, slots, copies, source == target, (lag == 0) & (source == target)
    )
