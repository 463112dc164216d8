"""Branch and bound. A node is one fitted graph and the pairs that may still be flipped in it."""

from dataclasses import dataclass

import numpy as np

from cigraph.estimators.autoregressive.search.bounds import additive_bound, removal_costs
from cigraph.estimators.autoregressive.search.state import Candidate, SearchState
from cigraph.numerics import Floats, Integers

FEW_EDGES = 10  # for so few, the simpler bound is quicker than the tighter one
FEW_BRANCHES = 3


class _OutOfWork(Exception):
    pass


def prove(state: SearchState, places: int, budget: float) -> bool:
    """Try every model that could take one of the first places. False if the budget of work runs out first."""
    limit = state.work.done + budget
    for_one_lag = budget * max(1 / 3, 1 / len(state.lags))  # if one takes more, the rest will not fit either
    scores = {lag: candidate.score for lag, candidate in state.best_by_lag.items()}
    try:
        for lag in sorted(state.lags, key=lambda lag: scores.get(lag, np.inf)):
            _Proof(state, places, min(limit, state.work.done + for_one_lag)).settle(lag)
    except (_OutOfWork, np.linalg.LinAlgError):  # at a stalled fit, V may be too near singular for a bound
        return False
    return True


@dataclass(frozen=True)
class _Proof:
    state: SearchState
    places: int
    limit: float

    def settle(self, lag: int) -> None:
        state = self.state
        fullest = state.evaluate(state.origin(lag), state.forbidden)
        edges, costs = self._removable(fullest, np.flatnonzero(state.free))
        if len(edges) <= FEW_EDGES:
            self._remove_some(fullest, edges, costs)
            return
        guess = state.best_by_lag.get(lag, fullest)
        absent = fullest.flipped(edges[guess.absent[edges]])
        self._flip_some(guess if (absent == guess.absent).all() else state.evaluate(guess.point, absent), edges)

    def _flip_some(self, candidate: Candidate, pairs: Integers) -> None:
        """Settle all graphs that differ from this one on these pairs, by the additive bound where it holds."""
        if not len(pairs):
            return
        state = self.state
        if branches := self._fewest_branches(candidate, pairs):
            order, floors = branches
            for place in range(len(pairs))[::-1]:
                if floors[place] < self._slack(candidate):
                    child = state.evaluate(candidate.point, candidate.flipped(pairs[order[place]]))
                    self._flip_some(child, pairs[order[place + 1 :]])
            return
        gaps = pairs[candidate.absent[pairs]]
        fullest = state.evaluate(candidate.point, candidate.flipped(gaps)) if len(gaps) else candidate
        self._remove_some(fullest, *self._removable(fullest, pairs))

    def _fewest_branches(self, candidate: Candidate, pairs: Integers) -> tuple[Integers, Floats] | None:
        """The additive bound's branches, with shorter and shorter moves for as long as that closes more of them."""
        slack, best, fewest = self._slack(candidate), None, len(pairs) + 1
        for step_length in (1.0, 0.7, 0.5, 0.3):
            if bound := additive_bound(candidate, pairs, self.state.scoring, slack, step_length):
                order, floors = bound.branches()
                if (count := int((floors < slack).sum())) >= fewest:
                    break
                best, fewest = (order, floors), count
                if count <= FEW_BRANCHES:
                    break
        return best

    def _remove_some(self, candidate: Candidate, edges: Integers, costs: Floats) -> None:
        """Settle all graphs that lack some of these edges, which come cheapest first."""
        savings = self._savings(candidate, edges)
        for place in range(len(edges)):  # the sets whose dearest edge is this one
            if costs[place] - savings[place] < self._slack(candidate):
                ceiling = self.state.threshold(self.places) + (savings[place - 1] if place else 0)
                child = self.state.evaluate(candidate.point, candidate.flipped(edges[place]), ceiling)
                if place and child.bound < ceiling:
                    self._remove_some(child, *self._removable(child, edges[:place]))

    def _removable(self, candidate: Candidate, edges: Integers) -> tuple[Integers, Floats]:
        """Cheapest first, the edges that a winning graph may lack: removing m of them costs at least the m-th cost."""
        if not len(edges) or -self._savings(candidate, edges)[-1] >= self._slack(candidate):
            return edges[:0], np.zeros(0)
        costs = self.state.scoring.samples * removal_costs(candidate.point, edges)
        order = np.argsort(costs, kind="stable")
        edges, costs = edges[order], costs[order]
        count = np.flatnonzero(costs - self._savings(candidate, edges) < self._slack(candidate)).max(initial=-1) + 1
        return edges[:count], costs[:count]

    def _savings(self, candidate: Candidate, edges: Integers) -> Floats:
        return np.cumsum(self.state.scoring.edge_prices(candidate.lag, candidate.absent)[edges])

    def _slack(self, candidate: Candidate) -> float:
        """How much worse than this graph a model may score, and still take a place."""
        if self.state.work.done > self.limit:
            raise _OutOfWork
        return self.state.threshold(self.places) - candidate.bound
