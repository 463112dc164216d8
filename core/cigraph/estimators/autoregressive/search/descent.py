"""Descent at one lag. A quadratic model proposes moves, and only a real fit accepts one."""

from dataclasses import replace

import numpy as np

from cigraph.estimators.autoregressive.search.moves import greedy_move, nearby_moves
from cigraph.estimators.autoregressive.search.neighbourhood import MOST_MOVABLE, Neighbourhood, neighbourhood_of
from cigraph.estimators.autoregressive.search.state import Candidate, SearchState

WORK_PER_CHANNEL = 1.0  # the descents end here, wherever they are
USUALLY_MOVABLE = 1200  # numbers; a model's cost grows with their square
SMALLEST_PART = 12  # flips, of a batch that failed as a whole; fewer are tried one by one
KEPT_PROMISE = 0.1  # the share of its predicted gain that a batch must bring
LEAST_GAIN = 0.1  # of an edge's price, for another round to be worth its cost
MOST_MISSES = 5  # in a row
MOST_STALLS = 3  # after these, the better graphs at this lag are out of Newton's reach


def descend(state: SearchState, candidate: Candidate, size: int | None = None) -> Candidate:
    """Flip pairs, while that helps and the first place is within reach. `size` counts the movable numbers."""
    limit = WORK_PER_CHANNEL * max(state.moments.channel_count, 20)
    stall_limit = state.stalls + MOST_STALLS
    while candidate.fit and state.free.any() and state.work.done < limit and state.stalls < stall_limit:
        neighbourhood = neighbourhood_of(state, candidate, size or _usual_size(candidate))
        change, flips = greedy_move(neighbourhood)
        if not flips or candidate.score + 3 * change > state.threshold(1):
            break
        promised = candidate.score + KEPT_PROMISE * change
        moved = _in_a_batch(state, candidate, flips, promised)
        if moved.score >= promised:
            moved = better(moved, _one_by_one(state, candidate, neighbourhood, stall_limit))
        gain, candidate = candidate.score - moved.score, moved
        prices = state.scoring.edge_prices(candidate.lag, candidate.absent)
        if gain <= max(LEAST_GAIN * prices.min(), state.roughness * prices @ ~candidate.absent):
            break
    return candidate


def shaken(state: SearchState, candidate: Candidate, factor: float) -> Candidate:
    """Move to the graph that would be best if edges cost `factor` times as much, and descend from there."""
    neighbourhood = neighbourhood_of(state, candidate, _usual_size(candidate))
    flips = greedy_move(replace(neighbourhood, prices=factor * neighbourhood.prices))[1]
    return descend(state, state.evaluate(candidate.point, candidate.flipped(flips))) if flips else candidate


def widely_descended(state: SearchState, candidate: Candidate) -> Candidate:
    """Descend further with as many movable pairs as are affordable, if that is more than usual."""
    widest = min(int(state.free.sum()) * candidate.point.layout.width, MOST_MOVABLE)
    return descend(state, candidate, widest) if widest > _usual_size(candidate) else candidate


def better(first: Candidate, second: Candidate) -> Candidate:
    return second if second.score < first.score else first


def _usual_size(candidate: Candidate) -> int:
    """The edges are refitted in any case, so twice as many pairs add little to the cost."""
    edge_numbers = np.count_nonzero(~candidate.absent) * candidate.point.layout.width
    return int(np.clip(2 * edge_numbers, USUALLY_MOVABLE, MOST_MOVABLE))


def _in_a_batch(state: SearchState, candidate: Candidate, flips: list[int], promised: float) -> Candidate:
    """All flips at once or, failing that, the first half or quarter. A single one is left to `_one_by_one`."""
    best, smallest = candidate, np.clip(len(flips), 2, SMALLEST_PART)
    for size in (len(flips), len(flips) // 2, len(flips) // 4):
        if size >= smallest and best.score >= promised:
            best = better(best, state.evaluate(candidate.point, candidate.flipped(flips[:size]), candidate.score))
    return best


def _one_by_one(state: SearchState, candidate: Candidate, neighbourhood: Neighbourhood, stall_limit: int) -> Candidate:
    """Where the quadratic model errs by as much as the moves gain, each move gets a fit of its own."""
    missed: set[frozenset[int]] = set()
    moves, misses = nearby_moves(neighbourhood), 0
    while moves and misses < MOST_MISSES and state.stalls < stall_limit:
        change, flips = moves.pop(0)
        if not change < 0:
            break
        if frozenset(flips) in missed:
            continue
        trial = state.evaluate(candidate.point, candidate.flipped(flips), max(candidate.score, state.threshold()))
        if trial.score >= candidate.score:
            missed.add(frozenset(flips))
            misses += 1
            continue
        for pair in flips:
            neighbourhood = neighbourhood.flip(int(np.argmax(neighbourhood.pairs == pair)))
        candidate, moves, misses = trial, nearby_moves(neighbourhood), 0
    return candidate
