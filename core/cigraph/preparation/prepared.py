"""The waist of the program: nothing past this object sees a file or a raw table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.moments import LagMoments
from cigraph.settings.preparation import PreparationSettings


@dataclass(frozen=True, eq=False)
class Prepared:
    """A regular, cleaned, standardised series. A window is named by the row on which it ends."""

    channels: tuple[str, ...]
    index: pd.Index  # (rows,): each row's time, or its row number if the table had no time
    values: Floats  # (rows, n): centred, divided by `scales`, gaps filled in
    observed: Flags  # (rows, n): False where the value is filled in
    weights: Floats  # (rows,): the weight of the window that ends here; below 1 in spikes and storms
    scales: Floats  # (n,): the user's units in one unit of `values`
    step: pd.Timedelta | None  # None if the table had no time
    cycle_rows: int | None  # rows in the shortest calendar cycle, such as 24 for hourly data
    notes: tuple[str, ...]
    settings: PreparationSettings

    def window_ends(self, lag: int, rows: Flags | None = None) -> Integers:
        """The windows of this order that count as evidence. Given `rows`, only those that lie wholly inside them."""
        inside = np.ones(len(self.values), bool) if rows is None else rows
        whole = sliding_window_view(inside, lag + 1).all(axis=1)
        return np.flatnonzero(whole & self.observed[lag:].any(axis=1)) + lag

    def windows(self, lag: int, ends: Integers) -> Floats:
        """One row [x(t−p), …, x(t)] for each t in `ends`."""
        return self.values[ends[:, None] + np.arange(-lag, 1)].reshape(len(ends), -1)

    def moments(self, lag: int, ends: Integers | None = None) -> LagMoments:
        """The weighted lag moments of all windows, or of a subset of `window_ends(lag)`."""
        ends = self.window_ends(lag) if ends is None else ends
        weights = self.weights[ends]
        windows = self.windows(lag, ends) * np.sqrt(weights)[:, None]
        seen = self.observed[ends].astype(float)
        return LagMoments(windows.T @ windows / weights.sum(), len(ends), seen.T @ seen / len(ends))
