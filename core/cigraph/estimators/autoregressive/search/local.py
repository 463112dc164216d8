"""Local search over graph and lag: where its descents start, and how it fills the list."""

import numpy as np

from cigraph.estimators.autoregressive.search.descent import descend, shaken, widely_descended
from cigraph.estimators.autoregressive.search.moves import nearby_moves
from cigraph.estimators.autoregressive.search.neighbourhood import neighbourhood_of
from cigraph.estimators.autoregressive.search.state import Candidate, Key, SearchState
from cigraph.model.autoregression.curvature import wald_costs
from cigraph.numerics import Flags

CHEAP = 1.0  # work that is never worth saving
COSTLY = 5.0  # work after which only likely gains are pursued
DOUBT = 0.2  # the quadratic model may be off by this share of an edge's price
MOST_PAIRS_TO_RESTART = 105  # 15 channels
SHAKES = (0.5, 1.7, 0.35)  # factors on the price of an edge


def find_best(state: SearchState, hint: Flags | None = None) -> None:
    """Descend at the most promising lag, from `hint` if given, then carry the graph to the lags on either side."""
    improve(state, first_guess(state, hint))


def improve(state: SearchState, guess: Candidate) -> None:
    started = state.work.done
    best = descend(state, guess)
    place = state.lags.index(best.lag)
    for side in (state.lags[place + 1 :], state.lags[:place][::-1]):
        current = best
        for lag in side:
            current = state.evaluate(state.origin(lag), current.absent)
            if current.score < best.score + _reach(state, best):
                current = descend(state, current)
            if current.score < best.score:
                best = current
            elif state.work.done - started > CHEAP:
                break


def restart(state: SearchState) -> None:
    """While that is cheap, descend again from the fullest and the emptiest graph, at the lags that score best."""
    for lag in sorted(state.best_by_lag, key=lambda lag: state.best_by_lag[lag].score)[:3]:
        for absent in (state.forbidden, state.forbidden | state.free):
            if state.work.done < CHEAP / 2 and len(absent) <= MOST_PAIRS_TO_RESTART:
                descend(state, state.evaluate(state.origin(lag), absent))


def refine(state: SearchState) -> None:
    """Collinear channels leave many local optima. Shake the best graph out of its own, while that is affordable."""
    if len(state.free) <= MOST_PAIRS_TO_RESTART:
        return
    for factor in SHAKES:
        if state.work.done < COSTLY:
            shaken(state, state.leaders[0], factor)
    widely_descended(state, state.leaders[0])


def explore_leaders(state: SearchState) -> None:
    """Refit the neighbours that might join the leaders, best leader first, within a share of the work so far."""
    budget = state.work.done + CHEAP + min(state.work.done / 10, 3)
    explored: set[Key] = set()
    fewest_tried = len(state.bounds) + state.top  # or the list would hold what the descents left on their way
    while state.free.any() and (leader := next((v for v in state.leaders if v.key not in explored), None)):
        if explored and state.work.done > budget:
            return
        explored.add(leader.key)
        if leader is state.leaders[0]:
            _try_next_lags(state, leader)
        doubt = DOUBT * state.scoring.edge_prices(leader.lag, leader.absent).min()
        for change, flips in nearby_moves(neighbourhood_of(state, leader)):
            is_full = len(state.leaders) == state.top and len(state.bounds) >= fewest_tried
            tired = state.work.done > (budget if is_full else budget + 10)
            if tired or leader.score + change - doubt > state.threshold():
                break
            absent = leader.flipped(flips)
            if (leader.lag, absent.tobytes()) not in state.bounds:
                state.evaluate(leader.point, absent, state.threshold())


def _try_next_lags(state: SearchState, leader: Candidate) -> None:
    place = state.lags.index(leader.lag)
    for lag in state.lags[max(place - 1, 0) : place + 2]:
        if (lag, leader.absent.tobytes()) not in state.bounds:
            state.evaluate(state.origin(lag), leader.absent, state.threshold())


def _screen(state: SearchState, lag: int) -> tuple[float, Flags]:
    """The graph of the pairs whose Wald statistic pays for their edge, and a guess at its score."""
    point = state.origin(lag)
    costs = state.scoring.samples * wald_costs(point, np.arange(len(state.free)))
    absent = state.forbidden | (state.free & (costs < state.scoring.edge_prices(lag, state.forbidden)))
    return state.scoring.score(point.value, lag, absent) + float(costs @ absent), absent


def first_guess(state: SearchState, hint: Flags | None, longest: float = np.inf) -> Candidate:
    """The screened graph at the most promising lag that can be fitted, moved to lower lags while that helps."""
    screens = {lag: _screen(state, lag) for lag in state.lags if lag <= longest}

    def try_lag(lag: int) -> Candidate:
        return state.evaluate(state.origin(lag), screens[lag][1] if hint is None else hint)

    quickest = try_lag(state.lags[0])  # an early answer, and one that seldom stalls
    for lag in sorted(screens, key=lambda lag: screens[lag][0]):
        guess = quickest if lag == quickest.lag else try_lag(lag)
        if guess.fit:
            break
    for lag in state.lags[: state.lags.index(guess.lag)][::-1]:
        lower = state.evaluate(state.origin(lag), guess.absent)
        if lower.score >= guess.score:
            break
        guess = lower
    return guess


def _reach(state: SearchState, best: Candidate) -> float:
    """What suiting the graph to another lag may gain. That is mostly under a tenth of what its edges cost."""
    share = 1 / 2 if state.work.done < COSTLY else 1 / 8
    prices = state.scoring.edge_prices(best.lag, best.absent)
    return float(share * prices @ ~best.absent + prices.min())
