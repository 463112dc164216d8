"""Approximate inverses of the dual's curvature, for conjugate gradients.

The close one is the Schur complement of Whittle's curvature on the absent pairs. It needs a factor of the edges' block,
which is most of the cost of a large fit. So one factor serves many similar graphs. The rough one is `Whittle.block`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas

from cigraph.estimators.autoregressive.fitting.whittle import MOST_REFITTED, Whittle, ridged_cholesky
from cigraph.model.autoregression.dual import DualPoint
from cigraph.numerics import Flags, Floats, Integers

Product = Callable[[Floats], Floats]

MOST_CHANGED = 25  # pairs, in which a graph may differ from the one that was factored


@dataclass(eq=False)
class Preconditioners:
    """What the fits of one search learn from each other."""

    hard_from: float = np.inf  # the least lag at which the rough one has failed
    latest: "EdgeFactor | None" = None

    def close(self, point: DualPoint, absent: Flags) -> Product:
        """The Schur complement, from the latest factor if that is of a similar graph."""
        latest = self.latest
        if latest is None or not latest.serves(point, absent):
            latest = self.latest = EdgeFactor(point, absent)
        return latest.complement(absent)


class EdgeFactor:
    """The factor of Whittle's curvature on each channel's own numbers and those of one graph's edges."""

    def __init__(self, point: DualPoint, absent: Flags) -> None:
        self.whittle, self.absent = Whittle(point), absent
        edges = np.flatnonzero(~absent)
        strongest = np.argsort(-np.abs(point.slope[edges]).max(axis=1))
        self.edges = edges[strongest[: MOST_REFITTED // point.layout.width]]
        self.factor = ridged_cholesky(self.whittle.matrix(self.edges))
        self.whittle.work.spend(len(self.factor) ** 3 / 3)

    def serves(self, point: DualPoint, absent: Flags) -> bool:
        changed = int(np.count_nonzero(absent != self.absent))
        return point.dual is self.whittle.point.dual and changed <= MOST_CHANGED

    def complement(self, absent: Flags) -> Product:
        """The product with the Schur complement on this graph's absent pairs."""
        whittle, factor, layout = self.whittle, self.factor, self.whittle.layout
        added = np.flatnonzero(self.absent & ~absent)
        free = whittle.with_channels(np.concatenate([self.edges, added]))
        gaps = layout.first[absent], layout.second[absent]
        border, corner = self._border(whittle.columns(added, free), np.flatnonzero(absent[self.edges]))
        added_size = len(added) * layout.width

        def apply(numbers: Floats) -> Floats:
            whittle.work.spend(30 * factor.size)
            upper = whittle.spread(numbers, gaps)
            target = whittle.sandwich(upper, free).ravel()
            halfway = blas.dtrsv(factor, target[: len(factor)], lower=True)  # far quicker than LAPACK's solver
            on_border = -border.T @ halfway
            on_border[:added_size] += target[len(factor) :]
            on_border = corner @ on_border
            made_up = blas.dtrsv(factor, halfway - border @ on_border, lower=True, trans=True)
            made_up = np.append(made_up, on_border[:added_size]).reshape(-1, layout.width)
            upper[:, *free] -= whittle.phases @ made_up.T
            return whittle.sandwich(upper, gaps)

        return apply

    def _border(self, added: Floats, dropped: Integers) -> tuple[Floats, Floats]:
        """L⁻¹ times the factored block's border, and the inverse of the border's Schur complement.

        An added edge brings its own columns. A dropped one brings unit columns, which hold its numbers at zero.
        """
        layout, size = self.whittle.layout, len(self.factor)
        places = ((layout.channel_count + dropped)[:, None] * layout.width + np.arange(layout.width)).ravel()
        units = np.zeros((size, len(places)))
        units[places, range(len(places))] = 1
        border = blas.dtrsm(1.0, self.factor, np.hstack([added[:size], units]), lower=True)
        self.whittle.work.spend(border.size * size)
        corner = -border.T @ border
        corner[: added.shape[1], : added.shape[1]] += added[size:]
        return border, np.linalg.inv(corner).astype(float)
