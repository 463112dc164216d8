"""A quadratic model of how the score changes when pairs are flipped, with all other pairs refitted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import blas, lapack

from cigraph.estimators.autoregressive.fitting.whittle import MOST_REFITTED, Whittle, ridged_cholesky
from cigraph.estimators.autoregressive.search.state import Candidate, SearchState
from cigraph.model.autoregression.curvature import curvature_matrix, half_square, pair_curvatures
from cigraph.model.autoregression.dual import DualPoint
from cigraph.numerics import Floats, Integers

MOST_MOVABLE = 2400  # numbers, 2p+1 to a pair
RELATIVES = 24  # pairs that are tried as the second of two flips


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The curvature H, swept on the absent pairs. With T a pair's block and v its vector, its flip adds ½ vᵀT⁻¹v.

    An edge's vector is its slope, and an absent pair's is its multipliers. A flip is one more sweep, kept in low rank.
    Flips share that store, so flipping a neighbourhood a second time spoils what the first time gave.
    """

    pairs: Integers  # (P,): the pairs that may move
    tableau: Floats  # (P(2p+1), P(2p+1)) before any flip
    updates: Floats  # (2, room, P(2p+1)): the flips so far subtract updates[0, :rank].T @ updates[1, :rank] from it
    rank: int
    blocks: Floats  # (P, 2p+1, 2p+1)
    vectors: Floats  # (P, 2p+1)
    prices: Floats  # (P,): the change in penalty; infinite once flipped
    samples: float

    def changes(self) -> Floats:
        """The predicted change in score from flipping each pair."""
        return self.samples * half_square(self.vectors, self.blocks) + self.prices

    def flip(self, position: int) -> "Neighbourhood":
        width = self.vectors.shape[1]
        column = self._rows(slice(position * width, (position + 1) * width))
        scaled = np.linalg.inv(self.blocks[position]) @ column
        by_pair = (width, -1, width)
        blocks = self.blocks - scaled.reshape(by_pair).transpose(1, 2, 0) @ column.reshape(by_pair).transpose(1, 0, 2)
        vectors = self.vectors - (self.vectors[position] @ scaled).reshape(-1, width)
        prices = self.prices.copy()
        prices[position] = np.inf
        blocks[np.isinf(prices)] = np.eye(width)
        rank, updates = self.rank + width, self.updates
        if rank > updates.shape[1]:
            updates = np.concatenate([updates, np.empty((2, 3 * rank, len(self.tableau)))], axis=1)
        updates[0, self.rank : rank], updates[1, self.rank : rank] = scaled, column
        return replace(self, updates=updates, rank=rank, blocks=blocks, vectors=vectors, prices=prices)

    def best_partners(self, firsts: Integers) -> tuple[Integers, Floats]:
        """For each of these flips, the best one to follow it and that one's change. Only close relatives are tried."""
        count, width = self.vectors.shape
        own = np.arange(len(firsts))
        links = self._rows((firsts[:, None] * width + np.arange(width)).ravel()).reshape(-1, width, count, width)
        weights = 1 / (np.abs(self.blocks.diagonal(axis1=1, axis2=2)) + 1e-300)
        squares = weights[firsts, None] @ np.square(links).reshape(len(own), width, -1)
        closeness = np.vecdot(squares.reshape(-1, count, width), weights)
        closeness[:, np.isinf(self.prices)] = closeness[own, firsts] = -1
        seconds = np.argsort(-closeness, axis=1)[:, :RELATIVES]
        links = links[own[:, None], :, seconds]
        scaled = np.linalg.inv(self.blocks[firsts])[:, None] @ links
        blocks = self.blocks[seconds] - links.mT @ scaled
        vectors = self.vectors[seconds] - (self.vectors[firsts, None, None] @ scaled)[:, :, 0]
        prices = np.where(seconds == firsts[:, None], np.inf, self.prices[seconds])
        blocks[np.isinf(prices)] = np.eye(width)
        changes = self.samples * half_square(vectors, blocks) + prices
        return seconds[own, changes.argmin(axis=1)], changes.min(axis=1)

    def _rows(self, places: slice | Integers) -> Floats:
        """Of the tableau after the flips so far."""
        if not self.rank:
            return self.tableau[places]
        scaled, columns = self.updates[:, : self.rank]
        return self.tableau[places] - scaled[:, places].T @ columns


def neighbourhood_of(state: SearchState, candidate: Candidate, most_numbers: int = MOST_MOVABLE) -> Neighbourhood:
    """The model for as many of the most promising flips as are affordable.

    A quick measure chooses them. The state remembers how much it flattered each, so that others get their turn.
    """
    point, absent, width = candidate.point, candidate.absent, candidate.point.layout.width
    prices = state.scoring.edge_prices(candidate.lag, absent)
    promise = _promise(state, candidate, prices)
    sober = promise / [state.overestimates.get(flip, 1.0) for flip in enumerate(absent.tolist())]
    by_promise = np.argsort(-sober, kind="stable")
    wanted = max(int((promise > 0.5).sum()), 40, 2 * state.top)
    count = min(wanted, int(state.free.sum()), most_numbers // width)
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
        tableau = _sweep(Whittle(point).matrix(refitted), len(edges) * width, len(gaps) * width, point, sign=-1)
    positions = np.arange(count)
    neighbourhood = Neighbourhood(
        pairs=pairs,
        tableau=tableau,
        updates=np.empty((2, 0, len(tableau))),
        rank=0,
        blocks=tableau.reshape(count, width, count, width)[positions, :, positions],
        vectors=np.where(absent[pairs, None], point.multipliers[pairs], point.slope[pairs]),
        prices=np.where(absent[pairs], prices[pairs], -prices[pairs]),
        samples=state.scoring.samples,
    )
    relative = np.abs((neighbourhood.changes() - neighbourhood.prices) / prices[pairs]) + 1e-9
    overestimates = promise[pairs] * np.where(absent[pairs], 1 / relative, relative)
    faded = {flip: ratio**0.9 for flip, ratio in state.overestimates.items()}  # since the graph changes
    flips = zip(pairs.tolist(), absent[pairs].tolist(), strict=True)
    state.overestimates = faded | dict(zip(flips, overestimates.clip(1), strict=True))
    return neighbourhood


def _promise(state: SearchState, candidate: Candidate, prices: Floats) -> Floats:
    """What each flip gains over what it costs, with the other pairs held still. That flatters it."""
    point = candidate.point
    blocks = pair_curvatures(point, np.arange(len(prices))) * state.scoring.samples
    gain = np.einsum("ph,phg,pg->p", point.multipliers, blocks, point.multipliers) / 2
    cost = half_square(point.slope * state.scoring.samples, blocks)
    return np.where(state.free, np.where(candidate.absent, gain / prices, prices / (cost + 1e-9)), -1.0)


def _sweep(upper: Floats, swept: int, unswept: int, point: DualPoint, sign: int = 1) -> Floats:
    """Sweep all but the last `unswept` rows of a matrix given by its upper triangle; return the last of both kinds.

    The matrices are large, so they are copied as seldom as LAPACK allows. It sees their transposes.
    """
    split = len(upper) - unswept
    point.dual.work.spend(split**3 / 3 + split * unswept * len(upper) + 2 * swept**2 * len(upper), calls=3)
    tableau, rest = np.empty((swept + unswept,) * 2), upper[split:, split:].T
    if split:
        factor = ridged_cholesky(upper[:split, :split])
        cross = blas.dtrsm(1.0, factor, upper[:split, split:].T, side=1, lower=True, trans_a=True)
        if unswept:
            rest = blas.dsyrk(-1.0, cross, beta=1.0, c=rest, lower=True)
        if swept:
            root = lapack.dtrtri(factor[-swept:, -swept:], lower=True)[0]
            tableau[:swept, swept:] = blas.dtrmm(sign, root, cross[:, -swept:], side=1, lower=True, overwrite_b=True).T
            np.multiply(lapack.dlauum(root, lower=True, overwrite_c=True)[0].T, -sign, out=tableau[:swept, :swept])
    np.multiply(rest.T, sign, out=tableau[swept:, swept:])
    return _mirrored(tableau)


def _mirrored(matrix: Floats, band: int = 64) -> Floats:
    """With its upper triangle copied to the lower, in bands that stay in the cache."""
    for start in range(0, len(matrix), band):
        own, below = slice(start, start + band), slice(start + band, None)
        matrix[own, own] = np.triu(matrix[own, own]) + np.triu(matrix[own, own], 1).T
        matrix[below, own] = matrix[own, below].T
    return matrix
