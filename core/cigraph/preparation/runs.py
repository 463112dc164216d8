"""Small tools for columns with gaps."""

import numpy as np

from cigraph.numerics import Flags, Floats, Integers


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
