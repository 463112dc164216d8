"""The lag moments of a group of rows, without what choosing those rows does to them.

A lag vector's law is that of the past, of a channel z given the past, and of the others given both. Choosing rows by z
cuts off z's own surprises, so the second part is wrong in every group, and so is the link of two channels that move z.
The third part is untouched. So a group keeps the third, and takes the second from the whole series.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.moments import LagMoments
from cigraph.stability.blocks import Blocks


@dataclass(frozen=True, eq=False)
class GroupBlocks(Blocks):
    still: Flags  # (n,): the channels that do not vary in the group, and so say nothing
    selecting: Flags  # (n,): those by which its rows were chosen
    whole: Floats | None  # the lag moments of all rows, if any channel is selecting

    @classmethod
    def within(cls, blocks: Blocks, still: Flags, selecting: Flags, whole: Floats | None) -> Self:
        varies = ~still | selecting
        together = blocks.together * (np.outer(varies, varies) | np.eye(len(still), dtype=bool))
        return cls(blocks.products, blocks.sums, blocks.weights, blocks.samples, together, still, selecting, whole)

    def as_chosen(self, counts: Floats | Integers | None = None) -> LagMoments:
        """What a graph is sought in. The search relies on moments that some real rows have, and stalls on others."""
        moments = super().pooled(counts)
        if not self.still.any():
            return moments
        varies = np.tile(~self.still, moments.lag + 1)
        return replace(moments, matrix=np.where(np.outer(varies, varies), moments.matrix, np.eye(len(varies))))

    def pooled(self, counts: Floats | Integers | None = None) -> LagMoments:
        moments = self.as_chosen(counts)
        if self.whole is None:
            return moments
        return replace(moments, matrix=unselected(moments.matrix, self.whole, self.selecting))


def unselected(group: Floats, whole: Floats, selecting: Flags) -> Floats:
    """The group's moments, with the selecting channels following from the past as they do in the whole series."""
    past = np.arange(len(group) - len(selecting))
    chosen, others = len(past) + np.flatnonzero(selecting), len(past) + np.flatnonzero(~selecting)
    matrix = group.copy()
    for source, given, present in ((whole, past, chosen), (group, np.r_[past, chosen], others)):
        cross = source[np.ix_(given, present)]
        slopes = np.linalg.solve(source[np.ix_(given, given)], cross)
        errors = source[np.ix_(present, present)] - cross.T @ slopes
        cross = matrix[np.ix_(given, given)] @ slopes
        matrix[np.ix_(given, present)], matrix[np.ix_(present, given)] = cross, cross.T
        matrix[np.ix_(present, present)] = errors + slopes.T @ cross
    return (matrix + matrix.T) / 2
