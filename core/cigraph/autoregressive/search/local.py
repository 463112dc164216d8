"""Local search over graph and lag. A quadratic model proposes moves, and only a real fit accepts one."""

from collections.abc import Iterator

import numpy as np

from cigraph.autoregressive.search.board import Board, Key, Visit
from cigraph.autoregressive.search.neighbourhood import Neighbourhood, neighbourhood_of, wald_costs
from cigraph.numerics import Flags

CHEAP = 1.0  # work that is never worth saving
DOUBT = 0.2  # the quadratic model may be off by this share of an edge's price
MOST_PAIRS_TO_RESTART = 105  # 15 channels
WORK_PER_CHANNEL = 1.0  # the descents end here, wherever they are
MOST_STALLS = 3  # after these, the better graphs at this lag are out of Newton's reach

Move = tuple[float, list[int]]  # the predicted change in score, and the pairs to flip


def find_best(board: Board, hint: Flags | None = None) -> None:
    """Descend at the most promising lag, from `hint` if given, then carry the graph to the lags on either side."""
    started = board.work.done
    best = descend(board, _first_guess(board, hint))
    place = board.lags.index(best.lag)
    for side in (board.lags[place + 1 :], board.lags[:place][::-1]):
        current = best
        for lag in side:
            current = board.visit(board.origin(lag), current.absent)
            if current.score < best.score + _reach(board, best):
                current = descend(board, current)
            if current.score < best.score:
                best = current
            elif board.work.done - started > CHEAP:
                break


def descend(board: Board, visit: Visit) -> Visit:
    """Flip batches of pairs at one lag, while that helps and the first place is within reach."""
    stalls = 0
    limit = WORK_PER_CHANNEL * max(board.moments.channel_count, 20)
    while visit.fit and board.free.any() and board.work.done < limit:
        change, flips = _greedy_move(neighbourhood_of(board, visit))
        if visit.score + 3 * change > board.threshold(1):
            break
        while flips and (trial := board.visit(visit.point, visit.flipped(flips), visit.score)).score >= visit.score:
            stalls += trial.fit is None and trial.bound < visit.score
            flips = flips[: len(flips) // 2] if stalls < MOST_STALLS else []
        if not flips:
            break
        visit = trial
    return visit


def restart(board: Board) -> None:
    """While that is cheap, descend again from the fullest and the emptiest graph, at the lags that score best."""
    for lag in sorted(board.best_by_lag, key=lambda lag: board.best_by_lag[lag].score)[:3]:
        for absent in (board.forbidden, board.forbidden | board.free):
            if board.work.done < CHEAP / 2 and len(absent) <= MOST_PAIRS_TO_RESTART:
                descend(board, board.visit(board.origin(lag), absent))


def explore_leaders(board: Board) -> None:
    """Refit the neighbours that might join the leaders, best leader first, within a share of the work so far."""
    budget = board.work.done + min(2 * CHEAP + board.work.done / 2, 12)
    explored: set[Key] = set()
    while board.free.any() and (leader := next((v for v in board.leaders if v.key not in explored), None)):
        if explored and board.work.done > budget:
            return
        explored.add(leader.key)
        if leader is board.leaders[0]:
            _try_next_lags(board, leader)
        doubt = DOUBT * board.scoring.edge_prices(leader.lag, leader.absent).min()
        for change, flips in _nearby_moves(neighbourhood_of(board, leader)):
            tired = board.work.done > (budget if len(board.leaders) == board.top else budget + 10)
            if tired or leader.score + change - doubt > board.threshold():
                break
            absent = leader.flipped(flips)
            if (leader.lag, absent.tobytes()) not in board.bounds:
                board.visit(leader.point, absent, board.threshold())


def _try_next_lags(board: Board, leader: Visit) -> None:
    place = board.lags.index(leader.lag)
    for lag in board.lags[max(place - 1, 0) : place + 2]:
        if (lag, leader.absent.tobytes()) not in board.bounds:
            board.visit(board.origin(lag), leader.absent, board.threshold())


def _screen(board: Board, lag: int) -> tuple[float, Flags]:
    """The graph of the pairs whose Wald statistic pays for their edge, and a guess at its score."""
    point = board.origin(lag)
    costs = board.scoring.windows * wald_costs(point, np.arange(len(board.free)))
    absent = board.forbidden | (board.free & (costs < board.scoring.edge_prices(lag, board.forbidden)))
    return board.scoring.score(point.value, lag, absent) + float(costs @ absent), absent


def _first_guess(board: Board, hint: Flags | None) -> Visit:
    """The screened graph at the most promising lag that can be fitted, moved to lower lags while that helps."""
    screens = {lag: _screen(board, lag) for lag in board.lags}

    def try_lag(lag: int) -> Visit:
        return board.visit(board.origin(lag), screens[lag][1] if hint is None else hint)

    quickest = try_lag(board.lags[0])  # an early answer, and one that seldom stalls
    for lag in sorted(screens, key=lambda lag: screens[lag][0]):
        guess = quickest if lag == quickest.lag else try_lag(lag)
        if guess.fit:
            break
    for lag in board.lags[: board.lags.index(guess.lag)][::-1]:
        lower = board.visit(board.origin(lag), guess.absent)
        if lower.score >= guess.score:
            break
        guess = lower
    return guess


def _reach(board: Board, best: Visit) -> float:
    """Generously, what suiting the graph to another lag may gain: half of what its edges cost, and a little more."""
    prices = board.scoring.edge_prices(best.lag, best.absent)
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
