"""The waist of the program: nothing past this object sees a file or a raw table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from cigraph.errors import short_list, unknown_name
from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.catalogue import Catalogue
from cigraph.preparation.columns import runs_of
from cigraph.preparation.components import Component
from cigraph.preparation.logbook import left_out_notes
from cigraph.preparation.merging import REPEATED
from cigraph.preparation.moments import LagMoments, expected_moments, lag_vectors, observed_share, with_some_noise
from cigraph.preparation.rarity import OWN_LAG, evidence_shares
from cigraph.preparation.table import catalogue_of
from cigraph.settings.preparation import PreparationSettings

LOW_WEIGHT = 0.5
SPIKES, LEFT = "spikes and storms", "left for the model"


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
    level: Floats  # (n,): the constant that was subtracted, in the units of `transformed`
    resting: Flags  # (n,): the channels that mostly stay as they were, such as rain, a switch or an alarm
    left_out: tuple[tuple[str, str], ...]  # (channel, reason)
    components: tuple[Component, ...]  # what the steps subtracted
    table: pd.DataFrame  # as it was given, so that an analysis can be saved with its data
    made_from: tuple[tuple[str, str], ...] = ()  # (channel, the column that it stands for)
    runs: tuple[tuple[str, int], ...] = ()  # (name, first row of `values`), if there are separate trials
    intervals: tuple[float, ...] = ()  # (n,): between each channel's own readings, in rows; at most 1
    slower: tuple["Prepared", ...] = ()  # the series at each step at which slower channels join, finest first
    parts: tuple["Prepared", ...] = ()  # the groups of channels that share no time, if this joins several

    def __repr__(self) -> str:
        title = f"Prepared: {len(self.values):,} rows of {short_list(self.channels)}"
        return "\n".join([title, *(f"- {note}" for note in self.notes)])

    @property
    def left_out_notes(self) -> tuple[str, ...]:
        """The notes that name the channels that were left out, one for each reason."""
        return tuple(left_out_notes(self.left_out))

    @property
    def missing_channels(self) -> str:
        """What must be said beside a graph: which channels it lacks, in a sentence or two. Empty if none."""
        lost = [(name, reason) for name, reason in self.left_out if reason != REPEATED]
        notes = left_out_notes(lost)
        if len(notes) <= 2 and len(lost) <= 6:
            return " ".join(notes)
        return f"Left out {short_list(name for name, _ in lost)}; the notes on the data say why."

    @cached_property
    def catalogue(self) -> Catalogue:
        """Each channel's site and quantity."""
        return catalogue_of(self.table, self.settings)

    @property
    def cycles(self) -> Floats:
        """(rows, n): all cycles that were subtracted, in the units of `transformed`."""
        return sum((part.values for part in self.components if part.kind == "cycle"), np.zeros(self.values.shape))

    @property
    def trend(self) -> Floats:
        """(rows, n): the level, the drift and the steps that were subtracted, in the units of `transformed`."""
        level = np.tile(self.level, (len(self.values), 1))
        return sum((part.values for part in self.components if part.kind != "cycle"), level)

    @cached_property
    def variance_shares(self) -> pd.DataFrame:
        """For each channel, the share of its variance that each component took out in turn. Each row sums to one.

        The last two columns are what the weights take out, and what is left for the model.
        """
        seen = self.observed / self.observed.sum(axis=0).clip(1)

        def variance(values: Floats, weights: Floats) -> Floats:
            return (weights * (values - (weights * values).sum(axis=0)) ** 2).sum(axis=0)

        left = np.nan_to_num(self.transformed) / self.scales
        variances = [variance(left, seen)]
        for component in self.components:
            left -= component.values / self.scales
            variances.append(variance(left, seen))
        seen *= self.weights[:, None]
        variances += [variance(left, seen / seen.sum(axis=0).clip(1e-300)), np.zeros(len(self.channels))]
        # A robust fit may add a little variance, which is no share.
        shares = -np.diff(np.minimum.accumulate(variances) / variances[0], axis=0)
        columns = [*(component.name for component in self.components), SPIKES, LEFT]
        return pd.DataFrame(shares.T + 0.0, list(self.channels), columns)

    @cached_property
    def evidence_share(self) -> Floats:
        """(n, n): what an observed sample counts for. It is below one for two channels that both mostly rest."""
        shares, ends = np.ones((len(self.channels), len(self.channels))), self.sample_rows(OWN_LAG)
        if self.resting.sum() >= 2 and len(ends) > 1 and not self.settings.plain:
            rare = evidence_shares(self.values[:, self.resting], self.observed[:, self.resting], self.weights, ends)
            shares[np.ix_(self.resting, self.resting)] = rare
            np.fill_diagonal(shares, 1)
        return shares

    @property
    def all_channels(self) -> tuple[str, ...]:
        """`channels`, and then those that join at a slower step."""
        return tuple(dict.fromkeys(name for series in (self, *self._inner()) for name in series.channels))

    def holding(self, channel: str) -> "Prepared":
        """The finest series that has this one of `all_channels`: itself, a part, or one at a slower step."""
        candidates = self._inner() if self.parts else [self, *self.slower]
        for series in candidates:
            if channel in series.channels:
                return series
        raise unknown_name("channel", channel, self.all_channels)

    def _inner(self) -> list["Prepared"]:
        return [*self.slower, *(series for part in self.parts for series in (part, *part.slower))]

    def noted(self, notes: Sequence[str], left_out: Mapping[str, str]) -> Self:
        """With further notes, and further channels that were left out."""
        earlier = [note for note in self.notes if note not in self.left_out_notes]
        all_left_out = tuple((dict(self.left_out) | dict(left_out)).items())
        return replace(self, notes=(*earlier, *notes, *left_out_notes(all_left_out)), left_out=all_left_out)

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
        if self.parts:
            return self._moments_by_part(lag, ends)
        matrix = expected_moments(self.values, self.draws, self.weights, lag, ends)
        if not self.settings.plain:
            matrix = with_some_noise(matrix, self.resting)
        share = observed_share(self.observed, lag, ends) * self.evidence_share
        return LagMoments(matrix, len(ends), share, float(self.weights[ends].sum()))

    def _moments_by_part(self, lag: int, ends: Integers) -> LagMoments:
        """Each part's block comes from its own rows. One that has none of the samples says nothing about its pairs."""
        count, first = len(self.channels), 0
        matrix, share = np.eye(count * (lag + 1)), np.zeros((count, count))
        for part in self.parts:
            own = ends[(ends >= first) & (ends < first + len(part.values))] - first
            moments = part.moments(lag, own if len(own) else None)
            channels = np.array([self.channels.index(name) for name in part.channels])
            places = (count * np.arange(lag + 1)[:, None] + channels).ravel()
            if moments.samples:
                matrix[np.ix_(places, places)] = moments.matrix
            share[np.ix_(channels, channels)] = moments.pair_share * len(own) / max(len(ends), 1)
            first += len(part.values)
        return LagMoments(matrix, len(ends), share, float(self.weights[ends].sum()))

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
