"""Branch and bound. A node is one fitted graph and the pairs that may still be flipped in it."""

from dataclasses import dataclass

import numpy as np

from cigraph.autoregressive.search.board import Board, Visit
from cigraph.autoregressive.search.bounds import AdditiveBound, additive_bound, removal_costs
from cigraph.numerics import Floats, Integers


class _OutOfWork(Exception):
    pass


def prove(board: Board, places: int, budget: float) -> bool:
    """Visit every model that could take one of the first places. False if the budget of work runs out first."""
    proof = _Proof(board, places, board.work.done + budget)
    scores = {lag: visit.score for lag, visit in board.best_by_lag.items()}
    try:
        for lag in sorted(board.lags, key=lambda lag: scores.get(lag, np.inf)):
            proof.settle(lag)
    except _OutOfWork:
        return False
    return True


@dataclass(frozen=True)
class _Proof:
    board: Board
    places: int
    limit: float

    def settle(self, lag: int) -> None:
        board = self.board
        fullest = board.visit(board.origin(lag), board.forbidden)
        undecided, _ = self._removable(fullest, np.flatnonzero(board.free), np.zeros(len(board.free)))
        if not len(undecided):
            return
        guess = board.best_by_lag.get(lag, fullest)
        absent = fullest.flipped(undecided[guess.absent[undecided]])
        self.flip_any(guess if (absent == guess.absent).all() else board.visit(guess.point, absent), undecided)

    def flip_any(self, visit: Visit, undecided: Integers) -> None:
        """Settle all graphs that differ from this one on undecided pairs, by the additive bound where it works."""
        if not len(undecided):
            return
        slack = self._slack(visit)
        prices = self.board.scoring.edge_prices(visit.lag, visit.absent)
        bound = additive_bound(visit, undecided, prices, self.board.scoring.windows, slack)
        if bound is not None:
            order, floors = _branch_floors(bound)
            if np.count_nonzero(floors - np.minimum(0, 0) < slack) <= len(undecided) * WORKS:
                for place in np.flatnonzero(floors < slack)[::-1]:
                    if floors[place] < self._slack(visit):
                        child = self.board.visit(visit.point, visit.flipped(undecided[order[place]]))
                        self.flip_any(child, undecided[order[place + 1 :]])
                return
        gaps = undecided[visit.absent[undecided]]
        fullest = self.board.visit(visit.point, visit.flipped(gaps)) if len(gaps) else visit
        self.remove_any(fullest, undecided, np.zeros(len(undecided)))

    def remove_any(self, visit: Visit, edges: Integers, costs: Floats) -> None:
        """Settle all graphs that lack some of these edges. Their `costs` are what the parent already knew."""
        edges, costs = self._removable(visit, edges, costs)
        savings = np.cumsum(self.board.scoring.edge_prices(visit.lag, visit.absent)[edges])
        for place in range(len(edges)):  # the sets whose dearest edge is this one
            if costs[place] - savings[place] < self._slack(visit):
                ceiling = self.board.threshold(self.places) + (savings[place - 1] if place else 0)
                child = self.board.visit(visit.point, visit.flipped(edges[place]), ceiling)
                if place and child.bound < ceiling:
                    self.remove_any(child, edges[:place], np.zeros(place))

    def _removable(self, visit: Visit, edges: Integers, costs: Floats) -> tuple[Integers, Floats]:
        """Cheapest first, the edges that some winning set may hold: removing m costs at least the m-th cost."""
        if not len(edges):
            return edges, costs
        costs = self.board.scoring.windows * removal_costs(visit.point, edges)
        order = np.argsort(costs, kind="stable")
        savings = np.cumsum(self.board.scoring.edge_prices(visit.lag, visit.absent)[edges[order]])
        count = np.flatnonzero(costs[order] - savings < self._slack(visit)).max(initial=-1) + 1
        return edges[order[:count]], costs[order[:count]]

    def _slack(self, visit: Visit) -> float:
        if self.board.work.done > self.limit:
            raise _OutOfWork
        return self.board.threshold(self.places) - visit.bound


WORKS = 1.0


def _branch_floors(bound: AdditiveBound) -> tuple[Integers, Floats]:
    """An order of the pairs, most doubtful first, and for each the least change of any set that starts with it."""
    alone = bound.linear - bound.quadratic.diagonal()
    helping = np.maximum(bound.quadratic, 0)
    np.fill_diagonal(helping, 0)
    order = np.argsort(alone - helping.sum(axis=1), kind="stable")
    alone, grid = alone[order], np.ix_(order, order)
    later_help = np.cumsum(helping[grid][::-1], axis=0)[::-1] - helping[grid]  # [e, f]: on f, from pairs after e
    joining = alone - 2 * bound.quadratic[grid] - later_help
    return order, alone + np.triu(np.minimum(joining, 0), 1).sum(axis=1)
