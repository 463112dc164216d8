"""Small tools for columns with gaps."""

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import erfcx

from cigraph.numerics import Flags, Floats, Integers

FEWEST_LEVELS = 12  # distinct values; with fewer, a channel is a switch or a grade


def runs_of(flags: Flags) -> tuple[Integers, Integers]:
    """Where each run of True starts, and where it has stopped."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return edges[::2], edges[1::2]


def interpolated(values: Floats) -> Floats:
    """A copy with straight lines across each column's gaps."""
    filled = values.copy(order="F")
    for column in filled.T:
        gaps = np.isnan(column)
        if gaps.any():
            column[gaps] = 0 if gaps.all() else np.interp(np.flatnonzero(gaps), np.flatnonzero(~gaps), column[~gaps])
    return filled


def is_resting(values: Floats) -> Flags:
    """Which columns mostly stay as they were, as rain, a switch or an alarm does.

    All that such a channel says is in its rare changes, so they must never be taken for spikes.
    """
    resting = []
    for column in values.T:
        readings = column[np.isfinite(column)]
        unchanged = np.count_nonzero(readings[1:] == readings[:-1])
        resting.append(max(unchanged, np.count_nonzero(readings == 0)) > len(readings) / 2)
    return np.array(resting, bool)


def rounding_tolerance(readings: Floats) -> float:
    """By how much two changes on a straight line can differ, once the readings are rounded as these are."""
    levels = np.unique(readings)
    single_precision = 3e-7 * min(np.abs(levels[[0, -1]]).max(), 1e3 * np.ptp(levels))
    return float(max(1.5 * np.diff(levels).min(), single_precision))


def level_count(column: Floats) -> int:
    """The number of distinct readings, counted at least as far as `FEWEST_LEVELS`."""
    for part in (column[:200], column):
        count = len(np.unique(part[np.isfinite(part)]))
        if count >= FEWEST_LEVELS:
            break
    return count


def block_means(values: Floats, starts: Integers) -> Floats:
    """The mean of the readings from each start to the next; NaN where there are none."""
    present = np.isfinite(values)
    counts = np.add.reduceat(present, starts, dtype=int)
    return np.add.reduceat(np.where(present, values, 0), starts) / np.where(counts > 0, counts, np.nan)


def medians(values: Floats) -> Floats:
    """Of each column's readings; zero if it has none."""
    readings = (column[np.isfinite(column)] for column in values.T)
    return np.array([np.median(column, overwrite_input=True) if len(column) else 0.0 for column in readings])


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
    readings = column[rows]
    centre, local = np.median(readings), median_filter(readings, 7, mode="mirror")
    near, far = 5 * spread(readings - local), 8 * spread(readings - centre)
    result[rows] = readings.clip(local - near, local + near).clip(centre - far, centre + far)
    return result


def without_extremes(values: Floats) -> Floats:
    """Each column less its median, and cut off far beyond its usual range."""
    centred = values - medians(values)
    limits = 4 * spreads(centred)
    return np.clip(centred, -limits, limits, out=centred)
