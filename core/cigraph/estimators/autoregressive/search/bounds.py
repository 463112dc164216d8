"""Lower bounds on the scores of whole families of graphs. docs/methods/graphs.md has the derivations.

Both rest on one fact: any feasible dual point bounds its graph's misfit from below. They never rest on a prediction.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from cigraph.estimators.autoregressive.search.state import Candidate
from cigraph.model.autoregression.curvature import pair_curvatures
from cigraph.model.autoregression.dual import DualPoint
from cigraph.model.scores import Scoring
from cigraph.numerics import Floats, Integers, cholesky


def _newton_steps(point: DualPoint, pairs: Integers) -> Floats:
    """Each pair's own Newton step, with all other pairs held still."""
    return np.linalg.solve(pair_curvatures(point, pairs), point.slope[pairs, :, None])[..., 0].astype(float)


def removal_costs(point: DualPoint, edges: Integers) -> Floats:
    """The least that the misfit rises when any set that holds this edge is removed. Such costs do not add up.

    log det W is evaluated after the edge's Newton step D, as log det(I + V⁻¹D) − log det(I + V_past⁻¹D_past).
    """
    layout, n = point.layout, point.layout.channel_count
    point.dual.work.spend(len(edges) * 200 * layout.width**3, calls=4)
    past = layout.pair_blocks(point.whitener[:-n].T @ point.whitener[:-n], edges)
    whole = past + layout.pair_blocks(point.polynomial.T @ point.polynomial, edges)
    steps = layout.spread_by_pair(_newton_steps(point, edges))
    root = np.linalg.cholesky(whole)
    eigenvalues = np.linalg.eigvalsh(root.mT @ steps @ root)
    lengths = 0.8 / np.maximum(-eigenvalues[:, :1], 0.8)  # keeps V positive definite
    past_change = np.linalg.slogdet(np.eye(steps.shape[1]) + past @ steps * lengths[..., None]).logabsdet
    return np.maximum(np.log1p(lengths * eigenvalues).sum(axis=1) - past_change, 0.0)


@dataclass(frozen=True, eq=False)
class AdditiveBound:
    """Flipping a set F of the pairs adds to the graph's bound at least constant + Σ_F linear − Σ_{F×F} quadratic."""

    constant: float
    linear: Floats
    quadratic: Floats

    def branches(self) -> tuple[Integers, Floats]:
        """An order of the pairs, most doubtful first, and for each the least change of any set that starts with it."""
        alone = self.linear - self.quadratic.diagonal()
        helping = np.maximum(self.quadratic, 0)
        np.fill_diagonal(helping, 0)
        order = np.argsort(alone - helping.sum(axis=1), kind="stable")
        alone, grid = alone[order], np.ix_(order, order)
        later_help = np.cumsum(helping[grid][::-1], axis=0)[::-1] - helping[grid]  # [e, f]: on f, from pairs after e
        joining = alone - 2 * self.quadratic[grid] - later_help
        return order, self.constant + alone + np.triu(np.minimum(joining, 0), 1).sum(axis=1)


def additive_bound(
    candidate: Candidate, pairs: Integers, scoring: Scoring, slack: float, step_length: float = 1.0
) -> AdditiveBound | None:
    """Give each flip its own move of the dual point, so that any set of flips has the sum of their moves.

    An absent pair's move zeroes its multipliers. An edge's is its Newton step, cut short once it outweighs `slack` and
    the edge's price, since short moves interact less. None if the moves together might leave the positive definite
    cone; a `step_length` below one shortens them all, and gives up some of the bound for that.
    """
    point = candidate.point.dual.at(step_length * candidate.point.multipliers) if step_length < 1 else candidate.point
    if point is None:
        return None
    absent, prices = candidate.absent[pairs], scoring.edge_prices(candidate.lag, candidate.absent)[pairs]
    moves, slopes = -point.multipliers[pairs], scoring.samples * point.slope[pairs]
    if not absent.all():
        steps = _newton_steps(point, pairs[~absent])
        full_gain = np.vecdot(steps, slopes[~absent]) / 2 + 1e-12
        wanted = np.minimum((1.3 * prices[~absent] + max(slack, 0)) / full_gain, 0.9)
        moves[~absent] = steps * (1 - np.sqrt(1 - wanted))[:, None] * step_length
    interactions = _worst_interactions(point, pairs, moves)
    if interactions is None:
        return None
    return AdditiveBound(
        constant=scoring.samples * (point.value - candidate.point.value),
        linear=np.vecdot(moves, slopes) + np.where(absent, prices, -prices),
        quadratic=scoring.samples * interactions,
    )


def _worst_interactions(point: DualPoint, pairs: Integers, moves: Floats) -> Floats | None:
    """Half the curvature between the moves, taken at V less all their negative parts, below which no sum goes."""
    layout, n, whitener = point.layout, point.layout.channel_count, point.whitener
    size, blocks, rows = len(whitener), layout.spread_by_pair(moves), layout.rows[pairs]
    point.dual.work.spend(len(pairs) * (400 * layout.width**3 + len(pairs) * n * size) + 8 * size**3, calls=8)
    root = np.linalg.cholesky(layout.pair_blocks(whitener.T @ whitener, pairs))
    eigenvalues, vectors = np.linalg.eigh(root.mT @ blocks @ root)
    falling = slice(layout.lag + 1)  # a pair's move has as many negative eigenvalues as positive ones
    halves = np.linalg.solve(root.mT, vectors[..., falling]) * np.sqrt(np.maximum(-eigenvalues[:, None, falling], 0))
    cells = rows[:, :, None] * size + rows[:, None, :]
    negative = np.bincount(cells.ravel(), (halves @ halves.mT).ravel(), size * size).reshape(size, size)
    lowest = cholesky(np.eye(size) - whitener @ negative @ whitener.T)
    if lowest is None:
        return None
    lowest[-n:, :-n] = 0  # leaves the factors of the past block and of its Schur complement
    right = lapack.dtrtri(lowest, lower=True)[0] @ whitener
    left = right[-n:].copy()
    right[-n:] /= np.sqrt(2)
    images = (left.T[rows].mT @ blocks @ right.T[rows]).reshape(len(pairs), -1)
    return images @ images.T
