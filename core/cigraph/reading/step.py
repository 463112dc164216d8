"""The sampling step of a time index."""

import numpy as np
import pandas as pd

_SPREAD = 1.5  # intervals within this ratio of each other are one step with jitter


def sampling_step(index: pd.Index) -> pd.Timedelta | None:
    """The usual interval between stamps, whatever their order, repeats, gaps and jitter.

    Months, quarters and years give their usual length in days. None without two distinct times.
    """
    if not isinstance(index, pd.DatetimeIndex):
        return None
    intervals = np.diff(np.sort(index.dropna().asi8))
    intervals = np.sort(intervals[intervals > 0])
    if not len(intervals):
        return None
    # The densest band of intervals, not their median, which doubles once half of the rows are absent.
    starts = np.unique(intervals[:: max(1, len(intervals) // 1000)])
    first, last = np.searchsorted(intervals, starts), np.searchsorted(intervals, starts * _SPREAD)
    band = np.argmax(last - first)
    return pd.Timedelta(int(intervals[(first[band] + last[band] - 1) // 2]), unit=index.unit)
