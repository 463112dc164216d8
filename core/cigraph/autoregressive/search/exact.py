"""Branch and bound. A node is one fitted graph and the pairs that may still be flipped in it."""

from dataclasses import dataclass

import numpy as np

from cigraph.autoregressive.search.board import Board, Visit
from cigraph.autoregressive.search.bounds import additive_bound, removal_costs
from cigraph.numerics import Floats, Integers

FEW_EDGES = 10  # for so few, the simpler bound is quicker than the tighter one
FEW_BRANCHES = 3


class _OutOfWork(Exception):
    pass


def prove(board: Board, places: int, budget: float) -> bool:
    """Visit every model that could take one of the first places. False if the budget of work runs out first."""
    limit = board.work.done + budget
    for_one_lag = budget * max(1 / 3, 1 / len(board.lags))  # if one takes more, the rest will not fit either
    scores = {lag: visit.score for lag, visit in board.best_by_lag.items()}
    try:
        for lag in sorted(board.lags, key=lambda lag: scores.get(lag, np.inf)):
            _Proof(board, places, min(limit, board.work.done + for_one_lag)).settle(lag)
    except (_OutOfWork, np.linalg.LinAlgError):  # at a stalled fit, V may be too near singular for a bound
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
        edges, costs = self._removable(fullest, np.flatnonzero(board.free))
        if len(edges) <= FEW_EDGES:
            self._remove_some(fullest, edges, costs)
            return
        guess = board.best_by_lag.get(lag, fullest)
        absent = fullest.flipped(edges[guess.absent[edges]])
        self._flip_some(guess if (absent == guess.absent).all() else board.visit(guess.point, absent), edges)

    def _flip_some(self, visit: Visit, pairs: Integers) -> None:
        """Settle all graphs that differ from this one on these pairs, by the additive bound where it holds."""
        if not len(pairs):
            return
        board = self.board
        if branches := self._fewest_branches(visit, pairs):
            order, floors = branches
            for place in range(len(pairs))[::-1]:
                if floors[place] < self._slack(visit):
                    child = board.visit(visit.point, visit.flipped(pairs[order[place]]))
                    self._flip_some(child, pairs[order[place + 1 :]])
            return
        gaps = pairs[visit.absent[pairs]]
        fullest = board.visit(visit.point, visit.flipped(gaps)) if len(gaps) else visit
        self._remove_some(fullest, *self._removable(fullest, pairs))

    def _fewest_branches(self, visit: Visit, pairs: Integers) -> tuple[Integers, Floats] | None:
        """The additive bound's branches, with shorter and shorter moves for as long as that closes more of them."""
        slack, best, fewest = self._slack(visit), None, len(pairs) + 1
        for boldness in (1.0, 0.7, 0.5, 0.3):
            if bound := additive_bound(visit, pairs, self.board.scoring, slack, boldness):
                order, floors = bound.branches()
                if (count := int((floors < slack).sum())) >= fewest:
                    break
                best, fewest = (order, floors), count
                if count <= FEW_BRANCHES:
                    break
        return best

    def _remove_some(self, visit: Visit, edges: Integers, costs: Floats) -> None:
        """Settle all graphs that lack some of these edges, which come cheapest first."""
        savings = self._savings(visit, edges)
        for place in range(len(edges)):  # the sets whose dearest edge is this one
            if costs[place] - savings[place] < self._slack(visit):
                ceiling = self.board.threshold(self.places) + (savings[place - 1] if place else 0)
                child = self.board.visit(visit.point, visit.flipped(edges[place]), ceiling)
                if place and child.bound < ceiling:
                    self._remove_some(child, *self._removable(child, edges[:place]))

    def _removable(self, visit: Visit, edges: Integers) -> tuple[Integers, Floats]:
        """Cheapest first, the edges that a winning graph may lack: removing m of them costs at least the m-th cost."""
        if not len(edges) or -self._savings(visit, edges)[-1] >= self._slack(visit):
            return edges[:0], np.zeros(0)
        costs = self.board.scoring.windows * removal_costs(visit.point, edges)
        order = np.argsort(costs, kind="stable")
        edges, costs = edges[order], costs[order]
        count = np.flatnonzero(costs - self._savings(visit, edges) < self._slack(visit)).max(initial=-1) + 1
        return edges[:count], costs[:count]

    def _savings(self, visit: Visit, edges: Integers) -> Floats:
        return np.cumsum(self.board.scoring.edge_prices(visit.lag, visit.absent)[edges])

    def _slack(self, visit: Visit) -> float:
        """How much worse than this graph a model may score, and still take a place."""
        if self.board.work.done > self.limit:
            raise _OutOfWork
        return self.board.threshold(self.places) - visit.bound
