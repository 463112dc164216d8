"""Local search over graph and lag. A quadratic model proposes moves, and only a real fit accepts one."""

from collections.abc import Iterator

import numpy as np

from cigraph.estimators.autoregressive.search.neighbourhood import Neighbourhood, neighbourhood_of
from cigraph.estimators.autoregressive.search.state import Candidate, Key, SearchState
from cigraph.model.autoregression.curvature import wald_costs
from cigraph.numerics import Flags

CHEAP = 1.0  # work that is never worth saving
DOUBT = 0.2  # the quadratic model may be off by this share of an edge's price
MOST_PAIRS_TO_RESTART = 105  # 15 channels
WORK_PER_CHANNEL = 1.0  # the descents end here, wherever they are
MOST_STALLS = 3  # after these, the better graphs at this lag are out of Newton's reach

Move = tuple[float, list[int]]  # the predicted change in score, and the pairs to flip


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


def descend(state: SearchState, candidate: Candidate) -> Candidate:
    """Flip batches of pairs at one lag, while that helps and the first place is within reach."""
    stalls = 0
    limit = WORK_PER_CHANNEL * max(state.moments.channel_count, 20)
    while candidate.fit and state.free.any() and state.work.done < limit:
        change, flips = _greedy_move(neighbourhood_of(state, candidate))
        if candidate.score + 3 * change > state.threshold(1):
            break
        while (
            flips
            and (trial := state.evaluate(candidate.point, candidate.flipped(flips), candidate.score)).score
            >= candidate.score
        ):
            stalls += trial.fit is None and trial.bound < candidate.score
            flips = flips[: len(flips) // 2] if stalls < MOST_STALLS else []
        if not flips:
            break
        candidate = trial
    return candidate


def restart(state: SearchState) -> None:
    """While that is cheap, descend again from the fullest and the emptiest graph, at the lags that score best."""
    for lag in sorted(state.best_by_lag, key=lambda lag: state.best_by_lag[lag].score)[:3]:
        for absent in (state.forbidden, state.forbidden | state.free):
            if state.work.done < CHEAP / 2 and len(absent) <= MOST_PAIRS_TO_RESTART:
                descend(state, state.evaluate(state.origin(lag), absent))


def explore_leaders(state: SearchState) -> None:
    """Refit the neighbours that might join the leaders, best leader first, within a share of the work so far."""
    budget = state.work.done + min(2 * CHEAP + state.work.done / 2, 12)
    explored: set[Key] = set()
    while state.free.any() and (leader := next((v for v in state.leaders if v.key not in explored), None)):
        if explored and state.work.done > budget:
            return
        explored.add(leader.key)
        if leader is state.leaders[0]:
            _try_next_lags(state, leader)
        doubt = DOUBT * state.scoring.edge_prices(leader.lag, leader.absent).min()
        for change, flips in _nearby_moves(neighbourhood_of(state, leader)):
            tired = state.work.done > (budget if len(state.leaders) == state.top else budget + 10)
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


def first_guess(state: SearchState, hint: Flags | None) -> Candidate:
    """The screened graph at the most promising lag that can be fitted, moved to lower lags while that helps."""
    screens = {lag: _screen(state, lag) for lag in state.lags}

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
    """Generously, what suiting the graph to another lag may gain: half of what its edges cost, and a little more."""
    prices = state.scoring.edge_prices(best.lag, best.absent)
    return float(prices @ ~best.absent / 2 + prices.min())


def _greedy_move(neighbourhood: Neighbourhood) -> Move:
    total = 0.0
    flips: list[int] = []
    while True:
        changes = neighbourhood.changes()
        single = float(changes.min()), [int(changes.argmin())]
        change, positions = single if single[0] < 0 else min(_double_flips(neighbourhood), default=single)
        if not change < 0:
            return total, flips
        total += change
        for position in positions:
            flips.append(int(neighbourhood.pairs[position]))
            neighbourhood = neighbourhood.flip(position)


def _nearby_moves(neighbourhood: Neighbourhood) -> list[Move]:
    singles = [(float(change), [position]) for position, change in enumerate(neighbourhood.changes())]
    moves = sorted([*singles, *_double_flips(neighbourhood)])
    return [(change, neighbourhood.pairs[positions].tolist()) for change, positions in moves]


def _double_flips(neighbourhood: Neighbourhood) -> Iterator[Move]:
    """Among collinear channels, one edge may only give way to another. The flips are positions in the model."""
    changes = neighbourhood.changes()
    closest = np.argsort(changes)[: max(4, len(changes) // 6)]
    for first in closest[changes[closest] < 2 * np.abs(neighbourhood.prices[closest])]:
        further = neighbourhood.flip(first).changes()
        second = further.argmin()
        if further[second] < min(changes[second], 0):
            yield float(changes[first] + further[second]), [int(first), int(second)]
