"""The waist of the program: nothing past this object sees a file or a raw table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import runs_of
from cigraph.preparation.components import Component
from cigraph.preparation.logbook import left_out_notes
from cigraph.preparation.moments import LagMoments, expected_moments, lag_vectors
from cigraph.settings.preparation import PreparationSettings

LOW_WEIGHT = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Prepared:
    """A regular, cleaned, standardised series. A lag vector is named by the row on which it ends.

    Where a value is observed, `transformed = trend + cycles + scales * values`.
    """

    channels: tuple[str, ...]
    index: pd.Index  # (rows,): each row's time, or its row number if the table had no time
    values: Floats  # (rows, n): centred, divided by `scales`, gaps filled in
    observed: Flags  # (rows, n): False where the value is filled in
    weights: Floats  # (rows,): the weight of the lag vector that ends here; below 1 in spikes and storms
    scales: Floats  # (n,): the user's units in one unit of `values`
    step: pd.Timedelta | None  # None if the table had no time
    cycle_rows: int | None  # rows in the shortest calendar cycle, such as 24 for hourly data
    notes: tuple[str, ...]
    settings: PreparationSettings
    segments: Integers  # (rows,): rises by one at each break, where a long gap was squeezed out
    draws: Floats  # (draws, rows, n): seeded draws of the error in the filled-in values; zero where observed
    business_days: bool  # weekends and holidays have no rows
    transforms: tuple[str, ...]  # (n,): "none", "log", "difference" or "log_return", as applied
    raw: Floats  # (rows, n): the readings on the grid, in the user's units; NaN in gaps
    faulty: Flags  # (rows, n): readings set aside, because the sensor was stuck or on its limit
    transformed: Floats  # (rows, n): `raw` after the transforms; NaN where not observed
    trend: Floats  # (rows, n): mean, drift and calibration steps, in the units of `transformed`
    cycles: Floats  # (rows, n): in the units of `transformed`
    left_out: tuple[tuple[str, str], ...]  # (channel, reason)
    components: tuple[Component, ...]  # what the steps subtracted
    table: pd.DataFrame  # as it was given, so that an analysis can be saved with its data

    def __repr__(self) -> str:
        title = f"Prepared: {len(self.values):,} rows of {short_list(self.channels)}"
        return "\n".join([title, *(f"- {note}" for note in self.notes)])

    @property
    def left_out_notes(self) -> tuple[str, ...]:
        """The notes that name the channels that were left out, one for each reason."""
        return tuple(left_out_notes(self.left_out))

    def sample_rows(self, lag: int, rows: Flags | None = None) -> Integers:
        """The samples of this order that count as evidence. Given `rows`, only those that lie wholly inside them."""
        ends = np.arange(lag, len(self.values))
        counts = (self.segments[ends] == self.segments[ends - lag]) & self.observed[lag:].any(axis=1)
        if rows is not None:
            outside = np.concatenate([[0], np.cumsum(~rows)])
            counts &= outside[ends + 1] == outside[ends - lag]
        return ends[counts]

    def lag_vectors(self, lag: int, ends: Integers) -> Floats:
        """One row [x(t−p), …, x(t)] for each t in `ends`."""
        return lag_vectors(self.values, lag, ends)

    def moments(self, lag: int, ends: Integers | None = None) -> LagMoments:
        """The expected, weighted lag moments of all samples, or of a subset of `sample_rows(lag)`."""
        ends = self.sample_rows(lag) if ends is None else ends
        matrix = expected_moments(self.values, self.draws, self.weights, lag, ends)
        seen = self.observed[ends].astype(float)
        # Samples that end on an empty row are left out, but such rows still dilute the samples after them.
        filled = np.mean([self.observed[ends - age].any(axis=1) for age in range(lag + 1)], axis=0)
        share = (seen.T * filled) @ seen / max(len(ends), 1)
        return LagMoments(matrix, len(ends), (share + share.T) / 2, float(self.weights[ends].sum()))

    def frame(self, array: Floats | Flags) -> pd.DataFrame:
        """One of the (rows, n) fields with its times and channel names, as in `prepared.frame(prepared.raw)`."""
        return pd.DataFrame(array, index=self.index, columns=list(self.channels))

    def downweighted_periods(self) -> pd.DataFrame:
        """The stretches with less than half the usual weight: first and last time, length and lowest weight."""
        starts, stops = runs_of(self.weights < LOW_WEIGHT)
        lowest = [self.weights[start:stop].min() for start, stop in zip(starts, stops, strict=True)]
        return pd.DataFrame(
            {"start": self.index[starts], "end": self.index[stops - 1], "rows": stops - starts, "weight": lowest}
        )
