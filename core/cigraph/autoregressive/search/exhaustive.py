"""The paper's search: every graph at every lag."""

import numpy as np

from cigraph.autoregressive.search.board import Board


def search_exhaustively(board: Board) -> None:
    """Walk the graphs in Gray-code order, so that each fit starts one edge away from its answer.

    A fit stops as soon as its own lower bound shuts it out of the list. No graph is judged by another's.
    """
    pairs = np.flatnonzero(board.free)
    for lag in board.lags:
        visit = board.visit(board.origin(lag), board.forbidden)
        for count in range(1, 2 ** len(pairs)):
            lowest_bit = (count & -count).bit_length() - 1
            start = board.origin(lag) if visit.key in board.uncertified else visit.point
            visit = board.visit(start, visit.flipped(pairs[lowest_bit]), board.threshold())
