"""Rows that share a time."""

import pandas as pd

from cigraph.reading.questions import Ambiguous, option_names
from cigraph.reading.step import sampling_step


def merge_repeated_times(frame: pd.DataFrame, how: str = "auto") -> tuple[pd.DataFrame, int]:
    """One row for each time, in order, and the number of readings that differed from the first of their time.

    `how` keeps their "mean", the "first" or the "last". "auto" keeps the mean, but raises `Ambiguous` where so many
    differ that the rows are probably for different sites, or lack their time of day.
    """
    if frame.index.is_unique:
        return frame.sort_index(), 0
    repeated = frame[frame.index.duplicated(keep=False)]
    differing = int(((repeated != repeated.groupby(level=0).transform("first")) & repeated.notna()).sum().sum())
    if how == "auto" and differing > max(4, 0.05 * frame.count().sum()) and not _stamps_are_cut(frame.index):
        raise Ambiguous(
            f"Many rows share a time, such as {repeated.index[0]}, but differ in their readings. If they are for "
            f"different sites or sensors, name the column that says so with {option_names('split_by')}. "
            "Otherwise, what should be kept?",
            "repeated_times",
            {"their mean": "mean", "the first": "first", "the last": "last"},
        )
    kept = "mean" if how == "auto" else how
    return frame.groupby(level=0).agg(kept if differing else "first"), differing


def _stamps_are_cut(times: pd.Index) -> bool:
    """Stamps without their seconds, or the fractions of those, repeat in successive rows and do no harm."""
    step = sampling_step(times)
    in_order = times.is_monotonic_increasing or times.is_monotonic_decreasing
    return in_order and step is not None and step <= pd.Timedelta(minutes=1)
