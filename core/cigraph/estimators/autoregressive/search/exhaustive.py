"""The paper's search: every graph at every lag."""

import numpy as np

from cigraph.estimators.autoregressive.search.state import SearchState


def search_exhaustively(state: SearchState) -> None:
    """Walk the graphs in Gray-code order, so that each fit starts one edge away from its answer.

    A fit stops as soon as its own lower bound shuts it out of the list. No graph is judged by another's.
    """
    pairs = np.flatnonzero(state.free)
    for lag in state.lags:
        candidate = state.evaluate(state.origin(lag), state.forbidden)
        for count in range(1, 2 ** len(pairs)):
            lowest_bit = (count & -count).bit_length() - 1
            start = state.origin(lag) if candidate.key in state.uncertified else candidate.point
            candidate = state.evaluate(start, candidate.flipped(pairs[lowest_bit]), state.threshold())
