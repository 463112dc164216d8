"""The paper's search: every graph at every lag."""

import numpy as np

from cigraph.autoregressive.search.board import Board


def search_exhaustively(board: Board) -> None:
    """Walk the graphs in Gray-code order, so that each fit starts one edge away from its answer."""
    pairs = np.flatnonzero(board.free)
    for lag in board.lags:
        visit = board.visit(board.origin(lag), board.forbidden)
        for count in range(1, 2 ** len(pairs)):
            lowest_bit = (count & -count).bit_length() - 1
            start = visit.point if visit.fit and visit.fit.certified else board.origin(lag)
            visit = board.visit(start, visit.flipped(pairs[lowest_bit]))
