"""Lower bounds on the scores of whole families of graphs. docs/methods.md has the derivations.

Both rest on one fact: any feasible dual point bounds its graph's misfit from below. They never rest on a prediction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from cigraph.autoregressive.fitting.curvature import pair_curvatures
from cigraph.autoregressive.fitting.dual import DualPoint
from cigraph.autoregressive.search.board import Visit
from cigraph.numerics import Floats, Integers, cholesky


def _newton_steps(point: DualPoint, pairs: Integers) -> Floats:
    """Each pair's own Newton step, with all other pairs held still."""
    return np.linalg.solve(pair_curvatures(point, pairs), point.slope[pairs, :, None])[..., 0]


def removal_costs(point: DualPoint, edges: Integers) -> Floats:
    """The least that the misfit rises when any set that holds this edge is removed. Such costs do not add up.

    log det W is evaluated after the edge's Newton step D, as log det(I + V⁻¹D) − log det(I + V_past⁻¹D_past).
    """
    layout, n = point.layout, point.layout.channel_count
    point.dual.work.spend(len(edges) * 200 * layout.width**3, calls=4)
    past = layout.pair_blocks(point.whitener[:-n].T @ point.whitener[:-n], edges)
    whole = past + layout.pair_blocks(point.coefficients.T @ point.coefficients, edges)
    steps = layout.spread_by_pair(_newton_steps(point, edges))
    root = np.linalg.cholesky(whole)
    eigenvalues = np.linalg.eigvalsh(root.mT @ steps @ root)
    lengths = 0.8 / np.maximum(-eigenvalues[:, :1], 0.8)  # keeps V positive definite
    past_change = np.linalg.slogdet(np.eye(steps.shape[1]) + past @ steps * lengths[..., None]).logabsdet
    return np.maximum(np.log1p(lengths * eigenvalues).sum(axis=1) - past_change, 0.0)


@dataclass(frozen=True, eq=False)
class AdditiveBound:
    """Flipping any set F of the pairs changes the score by at least Σ_F linear − Σ_{F×F} quadratic."""

    linear: Floats
    quadratic: Floats


def additive_bound(visit: Visit, pairs: Integers, prices: Floats, windows: float, slack: float) -> AdditiveBound | None:
    """Give each flip its own move D of the dual point, so that any set of flips has the sum of their moves.

    The curvature along all those sums is bounded at V less the moves' negative parts. None if that is not definite.
    An edge's move stops once it outweighs `slack` and the edge's price comfortably, since short moves interact less.
    """
    point, absent, prices = visit.point, visit.absent[pairs], prices[pairs]
    layout, n, whitener = point.layout, point.layout.channel_count, point.whitener
    size = len(whitener)
    point.dual.work.spend(len(pairs) * (400 * layout.width**3 + len(pairs) * n * size) + 8 * size**3, calls=8)
    moves = -point.multipliers[pairs]
    if not absent.all():
        edges = pairs[~absent]
        steps = _newton_steps(point, edges)
        full_gain = windows * np.vecdot(steps, point.slope[edges]) / 2
        wanted = np.minimum((AIM * prices[~absent] + max(slack, 0)) / (full_gain + 1e-12), SHY)
        moves[~absent] = steps * (1 - np.sqrt(1 - wanted))[:, None]
    blocks, rows = layout.spread_by_pair(moves), layout.rows[pairs]

    root = np.linalg.cholesky(layout.pair_blocks(whitener.T @ whitener, pairs))
    eigenvalues, vectors = np.linalg.eigh(root.mT @ blocks @ root)
    falling = slice(layout.lag + 1)  # a pair's move has as many negative eigenvalues as positive ones
    halves = np.linalg.solve(root.mT, vectors[..., falling]) * np.sqrt(np.maximum(-eigenvalues[:, None, falling], 0))
    cells = rows[:, :, None] * size + rows[:, None, :]
    negative = np.bincount(cells.ravel(), (halves @ halves.mT).ravel(), size * size).reshape(size, size)
    lowest = cholesky(np.eye(size) - whitener @ negative @ whitener.T)
    if lowest is None:
        return None

    lowest[-n:, :-n] = 0
    right = lapack.dtrtri(lowest, lower=True)[0] @ whitener
    left = right[-n:].copy()
    right[-n:] /= np.sqrt(2)
    images = (left.T[rows].mT @ blocks @ right.T[rows]).reshape(len(pairs), -1)
    linear = windows * np.vecdot(moves, point.slope[pairs]) + np.where(absent, prices, -prices)
    return AdditiveBound(linear, windows * images @ images.T)


AIM = 1.5
SHY = 0.9
