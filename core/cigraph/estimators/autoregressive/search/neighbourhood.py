"""A quadratic model of how the score changes when pairs are flipped, with all other pairs refitted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from cigraph.estimators.autoregressive.fitting.whittle import MOST_REFITTED, Whittle, ridged_cholesky
from cigraph.estimators.autoregressive.search.state import Candidate, SearchState
from cigraph.model.autoregression.curvature import curvature_matrix, half_square, pair_curvatures
from cigraph.model.autoregression.dual import DualPoint
from cigraph.numerics import Floats, Integers

MOST_MOVABLE = 2400  # numbers, 2p+1 to a pair


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The curvature H, swept on the absent pairs. With T a pair's block and v its vector, its flip adds ½ vᵀT⁻¹v.

    An edge's vector is its slope, and an absent pair's is its multipliers. A flip is one more sweep, kept in low rank.
    """

    pairs: Integers  # (P,): the pairs that may move
    tableau: Floats  # (P(2p+1), P(2p+1)) before any flip
    left: Floats  # the flips so far subtract left @ right.T from it
    right: Floats
    blocks: Floats  # (P, 2p+1, 2p+1)
    vectors: Floats  # (P, 2p+1)
    prices: Floats  # (P,): the change in penalty; infinite once flipped
    samples: float

    def changes(self) -> Floats:
        """The predicted change in score from flipping each pair."""
        return self.samples * half_square(self.vectors, self.blocks) + self.prices

    def flip(self, position: int) -> "Neighbourhood":
        width = self.vectors.shape[1]
        own = slice(position * width, (position + 1) * width)
        column = self.tableau[own].T - self.left @ self.right[own].T
        scaled = column @ np.linalg.inv(self.blocks[position])
        blocks = self.blocks - scaled.reshape(-1, width, width) @ column.reshape(-1, width, width).mT
        vectors = self.vectors - (scaled @ self.vectors[position]).reshape(-1, width)
        prices = self.prices.copy()
        prices[position] = np.inf
        blocks[np.isinf(prices)] = np.eye(width)
        left, right = np.hstack([self.left, scaled]), np.hstack([self.right, column])
        return replace(self, left=left, right=right, blocks=blocks, vectors=vectors, prices=prices)


def neighbourhood_of(state: SearchState, candidate: Candidate) -> Neighbourhood:
    """The model for as many of the most promising flips as are affordable.

    A quick measure chooses them. The state remembers how much it flattered each, so that others get their turn.
    """
    point, absent, width = candidate.point, candidate.absent, candidate.point.layout.width
    prices = state.scoring.edge_prices(candidate.lag, absent)
    promise = _promise(state, candidate, prices)
    sober = promise / [state.overestimates.get(flip, 1.0) for flip in enumerate(absent.tolist())]
    by_promise = np.argsort(-sober, kind="stable")
    wanted = max(int((promise > 0.5).sum()), 40, 2 * state.top)
    count = min(wanted, int(state.free.sum()), MOST_MOVABLE // width)
    movable, firm = by_promise[:count], by_promise[count:]
    edges, gaps = movable[~absent[movable]], movable[absent[movable]]
    n, size = point.layout.channel_count, len(point.whitener)
    unknowns = (count + np.count_nonzero(absent[firm])) * width
    if unknowns**2 * n * size < 1e9:
        pairs = np.concatenate([gaps, edges])
        curvature = curvature_matrix(point, np.concatenate([firm[absent[firm]], pairs]))
        tableau = _sweep(curvature, len(gaps) * width, len(edges) * width, point)
    else:
        # Sweeping H⁻¹ on the edges gives the same tableau, negated, and a large graph has few edges.
        pairs = np.concatenate([edges, gaps])
        refitted = np.concatenate([firm[~absent[firm]][: MOST_REFITTED // width], pairs])
        tableau = -_sweep(Whittle(point).matrix(refitted), len(edges) * width, len(gaps) * width, point)
    positions = np.arange(count)
    neighbourhood = Neighbourhood(
        pairs=pairs,
        tableau=tableau,
        left=tableau[:, :0],
        right=tableau[:, :0],
        blocks=tableau.reshape(count, width, count, width)[positions, :, positions],
        vectors=np.where(absent[pairs, None], point.multipliers[pairs], point.slope[pairs]),
        prices=np.where(absent[pairs], prices[pairs], -prices[pairs]),
        samples=state.scoring.samples,
    )
    relative = np.abs((neighbourhood.changes() - neighbourhood.prices) / prices[pairs]) + 1e-9
    overestimates = promise[pairs] * np.where(absent[pairs], 1 / relative, relative)
    state.overestimates = {
        flip: ratio**0.9 for flip, ratio in state.overestimates.items()
    }  # it fades as the graph changes
    state.overestimates.update(
        zip(zip(pairs.tolist(), absent[pairs].tolist(), strict=True), overestimates.clip(1), strict=True)
    )
    return neighbourhood


def _promise(state: SearchState, candidate: Candidate, prices: Floats) -> Floats:
    """What each flip gains over what it costs, with the other pairs held still. That flatters it."""
    point = candidate.point
    blocks = pair_curvatures(point, np.arange(len(prices))) * state.scoring.samples
    gain = np.einsum("ph,phg,pg->p", point.multipliers, blocks, point.multipliers) / 2
    cost = half_square(point.slope * state.scoring.samples, blocks)
    return np.where(state.free, np.where(candidate.absent, gain / prices, prices / (cost + 1e-9)), -1.0)


def _sweep(upper: Floats, swept: int, unswept: int, point: DualPoint) -> Floats:
    """Sweep all but the last `unswept` rows of a matrix given by its upper triangle; return the last of both kinds."""
    split = len(upper) - unswept
    point.dual.work.spend(split**3 / 3 + split * unswept * len(upper) + 2 * swept**2 * len(upper), calls=3)
    rest = np.triu(upper[split:, split:])
    rest += np.triu(rest, 1).T
    if not split:
        return rest
    factor = ridged_cholesky(upper[:split, :split])
    cross = solve_triangular(factor, upper[:split, split:], lower=True, check_finite=False)
    kept = slice(split - swept, split)
    root = solve_triangular(factor[kept, kept], np.eye(swept), lower=True, check_finite=False)
    mixed = root.T @ cross[kept]
    return np.block([[-root.T @ root, mixed], [mixed.T, rest - cross.T @ cross]])
