"""Which links matter. In a long series every faint link is real, and together they bury the main ones."""

import numpy as np
from scipy.spatial.distance import squareform

from cigraph.numerics import Flags, Floats, upper

WEAKEST, WEAKEST_BRIDGE = 0.01, 0.02  # strengths
SHARE_OF_STRONGEST = 0.15  # link of one of its channels
SHARE_OF_DETOUR, SHARE_OF_DETOUR_IN_A_CROWD = 1 / 3, 3 / 4  # of the weaker leg of any path through one other channel
CROWD = 0.2  # the share of links that are faint
UNRELATED = 0.05  # a mean squared coherence
RULE = (
    f"A main link has a strength of at least {WEAKEST} and is not dwarfed by the links around it, or else is the "
    "strongest tie between two groups of channels."
)


def main_links(sizes: Floats, coherence: Floats) -> Flags:
    """`sizes` has each pair's strength, and zero without a link or if a channel is adjusted for, and so has no say."""
    # Two causes of one effect are linked once that is held fixed, though they hardly move together.
    is_real = coherence >= np.minimum(sizes / 4, UNRELATED)
    return is_real & (_stands_out(sizes) | _bridges(sizes * is_real))


def detours(sizes: Floats) -> Floats:
    """For each pair, the weaker leg of the best path through one other channel."""
    matrix = squareform(sizes)
    return upper(np.array([np.minimum(row, matrix).max(axis=1) for row in matrix]))


def _stands_out(sizes: Floats) -> Flags:
    strongest = squareform(sizes).max(axis=1)
    is_large = (sizes >= WEAKEST) & (sizes >= SHARE_OF_STRONGEST * upper(np.minimum.outer(strongest, strongest)))
    # Many faint links show that channels hold each other fixed only roughly, and that leaves shortcuts in chains too.
    is_crowded = np.count_nonzero(is_large) < (1 - CROWD) * np.count_nonzero(sizes)
    return is_large & (sizes >= (SHARE_OF_DETOUR_IN_A_CROWD if is_crowded else SHARE_OF_DETOUR) * detours(sizes))


def _bridges(sizes: Floats) -> Flags:
    """The links whose channels no chain of stronger links joins."""
    widest = squareform(sizes)
    for through in range(len(widest)):
        widest = np.maximum(widest, np.minimum.outer(widest[through], widest[through]))
    return (sizes >= WEAKEST_BRIDGE) & (sizes >= upper(widest))
