"""A second way to score a fit on the path: by its graph, with every edge free at all lags.

Two channels without a direct link can still need faint links to each other, once others are in the newest row. Scored
by links alone, a long series is then given false edges. The graph's own autoregression needs none of them.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import chdtri

from cigraph.estimators.penalised.family import GAMMA, ProblemFamily, log_choices
from cigraph.model.autoregression.curvature import curvature_product, pair_curvatures
from cigraph.model.autoregression.dual import DualPoint, dual_of
from cigraph.numerics import Flags, Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.work import Work

ROWS_PER_COEFFICIENT = 10  # with fewer, the complete autoregression is no yardstick
LEVEL = 0.001
MOST_STEPS = 200


class _Beaten(Exception):
    """The misfit has passed the level at which it could matter."""


class GraphScorer:
    """Extended BIC of the autoregression with a given graph, on the scale of `ProblemFamily.score`."""

    def __init__(self, family: ProblemFamily, moments: LagMoments, on_tick: Callable[[], None]) -> None:
        self.moments = moments
        self.complete = dual_of(moments, Work(on_tick)).origin()
        self.complete_loss = self.complete.value + family.moments.past_log_det + len(moments.matrix)

    @staticmethod
    def applies(family: ProblemFamily) -> bool:
        enough_rows = family.samples >= ROWS_PER_COEFFICIENT * len(family.moments.matrix)
        return family.layout.first_period > 0 and enough_rows and not (family.uniform or family.floored)

    def score(self, linked: Flags, to_beat: float) -> float:
        """Infinite unless it is below `to_beat`, and the pairs without an edge are together no more than chance."""
        n, lag, samples = self.moments.channel_count, self.moments.lag, self.moments.samples
        own, across = n * lag, (2 * lag + 1) * (1 / upper(self.moments.pair_share)[linked]).sum()
        price = np.log(samples) * (own + across) + 2 * GAMMA * log_choices(len(linked), int(linked.sum()))
        spare_share = 1 - ((own + across) / n + 3) / samples
        lowest = samples * self.complete_loss + price / spare_share
        # In a short series BIC drops weak edges that single links can still afford.
        by_chance = chdtri((2 * lag + 1) * max(int((~linked).sum()), 1), LEVEL)
        limit = min(to_beat - lowest, by_chance) / samples
        try:
            return lowest + samples * _added_misfit(self.complete, ~linked, limit)
        except _Beaten:
            return np.inf


def _added_misfit(complete: DualPoint, absent: Flags, limit: float) -> float:
    """Of leaving these pairs out together, to second order: ½ gᵀH⁻¹g. That is close wherever a graph fits well."""
    if limit <= 0:
        raise _Beaten
    if not absent.any():
        return 0.0
    slope, numbers = complete.slope[absent].ravel(), complete.layout.zeros()
    product, easing = curvature_product(complete), np.linalg.inv(pair_curvatures(complete, np.flatnonzero(absent)))

    def curvature_times(step: Floats) -> Floats:
        numbers[absent] = step.reshape(len(easing), -1)
        return product(numbers)[absent].ravel()

    def eased(residual: Floats) -> Floats:
        return (easing @ residual.reshape(len(easing), -1, 1)).ravel()

    def check(step: Floats) -> None:
        if slope @ step / 2 >= limit:  # each round only raises it
            raise _Beaten

    shape = (len(slope), len(slope))
    curvature, preconditioner = (LinearOperator(shape, each, dtype=float) for each in (curvature_times, eased))
    step, failed = cg(curvature, slope, rtol=1e-3, maxiter=MOST_STEPS, M=preconditioner, callback=check)
    if failed:
        raise _Beaten
    return float(slope @ step / 2)
