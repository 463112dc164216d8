"""Shifts that line up channels which follow one another after a long delay."""

import numpy as np
from scipy.special import ndtri

from cigraph.model.correlation import Excerpt, scan_delays
from cigraph.model.filters import Filtered
from cigraph.numerics import Floats, Integers

SHORT = 3  # steps; up to here a delay is left to the model's own lags
FALSE_SHIFT = 1e-3  # the risk of moving any channel by chance
CLEARLY = 2.0  # times the correlation that a shift must gather, against leaving the channels as they are


def find_shifts(whitened: Filtered) -> Integers:
    """By how many steps to delay each channel. The most closely correlated pairs are lined up first.

    Joining two groups fixes the shift between all their members, so every pair across them has a say in it.
    """
    excerpt = Excerpt.of(whitened.series)
    n, reach = len(whitened.shifts), excerpt.longest_delay
    shifts, groups = np.zeros(n, np.intp), np.arange(n)
    if reach <= SHORT:
        return shifts
    scan = scan_delays(excerpt.evened(excerpt.weighted), excerpt.segments, reach)
    clear = np.abs(scan.correlations) > -ndtri(FALSE_SHIFT / (n * n * (2 * reach + 1))) * scan.errors
    squares = np.where(clear, scan.correlations**2, 0)
    peaks = np.triu(squares.max(axis=0), 1)
    for place in np.argsort(-peaks, axis=None)[: np.count_nonzero(peaks)]:
        first, second = (groups == groups[channel] for channel in divmod(place, n))
        if (first & second).any():
            continue
        shifts[first] += _best_offset(squares, shifts, np.flatnonzero(first), np.flatnonzero(second))
        groups[second] = groups[first][0]
    for group in np.unique(groups):
        shifts[groups == group] -= shifts[groups == group].min()
    return shifts if shifts.max() <= 2 * reach else np.zeros(n, np.intp)


def _best_offset(squares: Floats, shifts: Integers, first: Integers, second: Integers) -> int:
    """How much further to delay the first group, so that most of its correlation with the second is at short lags."""
    reach = len(squares) // 2
    delays, rows, columns = np.nonzero(squares[:, first][:, :, second])
    offsets = delays - reach - shifts[first[rows]] + shifts[second[columns]]
    sizes = squares[delays, first[rows], second[columns]]
    candidates, places = np.unique(offsets, return_inverse=True)
    best = int(candidates[np.bincount(places, sizes).argmax()])

    def gathered(offset: int) -> float:
        return float(sizes[np.abs(offsets - offset) <= SHORT].sum())

    return best if abs(best) > SHORT and sizes[offsets == best].sum() > CLEARLY * gathered(0) else 0
