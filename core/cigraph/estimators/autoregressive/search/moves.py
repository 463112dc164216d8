"""The moves that a quadratic model proposes."""

from collections.abc import Iterator

import numpy as np

from cigraph.estimators.autoregressive.search.neighbourhood import Neighbourhood

Move = tuple[float, list[int]]  # the predicted change in score, and the pairs to flip


def greedy_move(neighbourhood: Neighbourhood) -> Move:
    """Single flips while any helps, and then double ones. Those are slow to find, so all that still help are used."""
    total = 0.0
    flips: list[int] = []
    doubles: list[Move] = []
    while True:
        changes = neighbourhood.changes()
        change, positions = float(changes.min()), [int(changes.argmin())]
        while not change < 0 and doubles:
            first, second = positions = doubles.pop(0)[1]
            if np.isfinite(changes[positions]).all():
                change = float(changes[first] + neighbourhood.flip(first).changes()[second])
        if not change < 0:
            doubles = sorted(move for move in _double_flips(neighbourhood) if move[0] < 0)
            if not doubles:
                return total, flips
            change, positions = doubles.pop(0)
        total += change
        for position in positions:
            flips.append(int(neighbourhood.pairs[position]))
            neighbourhood = neighbourhood.flip(position)


def nearby_moves(neighbourhood: Neighbourhood) -> list[Move]:
    """Single and double flips, the most promising first."""
    singles = [(float(change), [position]) for position, change in enumerate(neighbourhood.changes())]
    moves = sorted([*singles, *_double_flips(neighbourhood)])
    return [(change, neighbourhood.pairs[positions].tolist()) for change, positions in moves]


def _double_flips(neighbourhood: Neighbourhood) -> Iterator[Move]:
    """Among collinear channels, one edge may only give way to another. The flips are positions in the model."""
    changes = neighbourhood.changes()
    closest = np.argsort(changes)[: max(4, len(changes) // 6)]
    firsts = closest[changes[closest] < 2 * np.abs(neighbourhood.prices[closest])]
    if not len(firsts):
        return
    for first, second, further in zip(firsts, *neighbourhood.best_partners(firsts), strict=True):
        if further < min(changes[second], 0):
            yield float(changes[first] + further), [int(first), int(second)]
