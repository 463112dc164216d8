"""Small tools for columns with gaps."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import erfcx

from cigraph.numerics import Flags, Floats, Integers

FEWEST_LEVELS = 12  # distinct values; with fewer, a channel is a switch or a grade


def runs_of(flags: Flags) -> tuple[Integers, Integers]:
    """Where each run of True starts, and where it has stopped."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]


def interpolated(values: Floats) -> Floats:
    """A copy with straight lines across each column's gaps."""
    filled = values.copy()
    for column in filled.T:
        gaps = np.isnan(column)
        if gaps.any():
            column[gaps] = 0 if gaps.all() else np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), column[~gaps])
    return filled


def is_intermittent(values: Floats) -> Flags:
    """Which columns mostly rest at one value, as rain does."""
    return (values == np.nanmedian(values, axis=0)).sum(axis=0) > 0.5 * np.isfinite(values).sum(axis=0)


def spread(column: Floats) -> float:
    """The root mean square of the readings, with the largest 2% cut down to size."""
    squares = column**2
    count, squares = np.count_nonzero(squares >= 0), squares[squares > 0]
    if not len(squares):
        return 0.0
    cut = int(0.98 * (len(squares) - 1))
    squares.partition(cut)
    return float(np.sqrt((squares[:cut].sum() + (len(squares) - cut) * squares[cut]) / count))


def spreads(values: Floats) -> Floats:
    return np.array([spread(column) for column in values.T])


def hazard(margin: Floats) -> Floats:
    """The mean of a standard normal value that is known to exceed −margin."""
    return np.sqrt(2 / np.pi) / erfcx(-np.minimum(margin, 30) / np.sqrt(2))


def despiked(column: Floats) -> Floats:
    """The readings, cut back to what their neighbours and the channel's range make plausible."""
    result, rows = column.copy(), np.isfinite(column)
    readings, centre = column[rows], np.median(column[rows])
    local = np.sort(sliding_window_view(np.pad(readings, 3, "reflect"), 7))[:, 3]
    near, far = 5 * spread(readings - local), 8 * spread(readings - centre)
    result[rows] = readings.clip(local - near, local + near).clip(centre - far, centre + far)
    return result


def without_extremes(values: Floats) -> Floats:
    """Each column less its median, and cut off far beyond its usual range."""
    centred = values - np.nanmedian(values, axis=0)
    limits = 4 * spreads(centred)
    return np.clip(centred, -limits, limits)
