"""Local search over graph and lag. A quadratic model proposes moves, and only a real fit accepts one."""

import math

import numpy as np

from cigraph.autoregressive.fitting.curvature import pair_curvatures
from cigraph.autoregressive.search.board import Board, Key, Visit
from cigraph.autoregressive.search.neighbourhood import Neighbourhood, half_square, neighbourhood_of
from cigraph.numerics import Flags

CHEAP = 1.0  # work that is never worth saving
DOUBT = 0.2  # the quadratic model may be off by this share of an edge's price
SWAPS = 12  # so many of the closest flips are also tried with a second one

Move = tuple[float, list[int]]  # the predicted change in score, and the pairs to flip


def find_best(board: Board, hint: Flags | None = None) -> None:
    """Descend at the most promising lag, from `hint` if given, then carry the graph to the lags on either side."""
    started = board.work.done
    screens = {lag: _screen(board, lag) for lag in board.lags}
    first = min(screens, key=lambda lag: screens[lag][0])
    best = descend(board, board.visit(board.origin(first), screens[first][1] if hint is None else hint))
    place = board.lags.index(first)
    for side in (board.lags[place + 1 :], board.lags[:place][::-1]):
        current = best
        for lag in side:
            current = descend(board, board.visit(board.origin(lag), current.absent))
            if current.score < best.score:
                best = current
            elif board.work.done - started > CHEAP:
                break


def descend(board: Board, visit: Visit) -> Visit:
    """Flip batches of pairs at one lag while that helps, and while the list of leaders is within reach."""
    while visit.fit and board.free.any() and _within_reach(board, visit):
        change, flips = _greedy_move(neighbourhood_of(board, visit))
        if visit.score + 2 * change > board.threshold(1):
            break
        while flips and (trial := board.visit(visit.point, visit.flipped(flips), visit.score)).score >= visit.score:
            flips = flips[: len(flips) // 2]
        if not flips:
            break
        visit = trial
    return visit


def explore_leaders(board: Board) -> None:
    """Refit the neighbours that might join the leaders, best leader first, within a share of the work so far."""
    budget = 1.5 * board.work.done + 2 * CHEAP
    explored: set[Key] = set()
    while board.free.any() and (leader := next((v for v in board.leaders if v.key not in explored), None)):
        if explored and board.work.done > budget:
            return
        explored.add(leader.key)
        if leader is board.leaders[0]:
            _try_next_lags(board, leader)
        doubt = DOUBT * board.scoring.edge_prices(leader.lag, leader.absent).min()
        for change, flips in _nearby_moves(neighbourhood_of(board, leader)):
            tired = board.work.done > budget and len(board.leaders) == board.top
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
    costs = board.scoring.windows * half_square(point.slope, pair_curvatures(point, np.arange(len(board.free))))
    absent = board.forbidden | (board.free & (costs < board.scoring.edge_prices(lag, board.forbidden)))
    return board.scoring.score(point.value, lag, absent) + float(costs @ absent), absent


def _within_reach(board: Board, visit: Visit) -> bool:
    """False if even the complete graph's fit, at the price of this graph's edges less a few, would not lead."""
    return visit.score < math.inf


def _greedy_move(neighbourhood: Neighbourhood) -> Move:
    total, flips = 0.0, []
    while (changes := neighbourhood.changes()).min() < 0:
        position = int(changes.argmin())
        total += changes[position]
        flips.append(int(neighbourhood.pairs[position]))
        neighbourhood = neighbourhood.flip(position)
    return total, flips


def _nearby_moves(neighbourhood: Neighbourhood) -> list[Move]:
    """Every single flip, and some double ones: among collinear channels, one edge may only give way to another."""
    changes, pairs = neighbourhood.changes(), neighbourhood.pairs.tolist()
    moves = [(float(change), [pair]) for change, pair in zip(changes, pairs, strict=True)]
    for first in np.argsort(changes)[:SWAPS]:
        further = neighbourhood.flip(first).changes()
        second = further.argmin()
        if further[second] < min(changes[second], 0):
            moves.append((changes[first] + further[second], [pairs[first], pairs[second]]))
    return sorted(moves)
