"""How much of each channel's variance the cycles, the other channels and its own past account for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from cigraph.errors import DataError
from cigraph.model.base import Model
from cigraph.model.scales import scale_of
from cigraph.numerics import Floats, Integers, one_blas_thread
from cigraph.preparation.catalogue import Catalogue
from cigraph.preparation.moments import batches, lag_vectors
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.quantities import is_total_and_part
from cigraph.progress import Progress, ProgressCallback
from cigraph.result import Result, records

# In the order in which they get their share: each gets only what those before it have left.
SOURCES = {
    "cycles": "cycles",
    "drift": "slow drift",
    "adjusted": "the adjusted channels",
    "drivers": "common drivers",
    "other_sites": "other sites",
    "other_channels": "other channels",
    "own_past": "its own past",
}
FOLDS, FEWEST_ROWS = 5, 50
LONGEST_LAG, OWN_LAG = 6, 2
ROWS_PER_COEFFICIENT, MOST_COEFFICIENTS = 60, 300


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ExplainedVariance(Result):
    """`table` has each channel's share from each of `SOURCES`, and the `unexplained` rest. They sum to one.

    Its column `fitted` is what all sources would seem to explain of the rows that they were fitted to.
    """

    table: pd.DataFrame
    labels: dict[str, str]  # by channel, where that is not its name
    notes: tuple[str, ...] = (
        "Each source gets only what those before it have left. The shares of channels are those of straight-line "
        "fits on rows that were held out; cycles and drift were fitted to all rows. A total never explains its part.",
    )

    @property
    def summary(self) -> str:
        means = self.table[list(SOURCES)].mean()
        parts = [f"{SOURCES[source]} {share:.0%}" for source, share in means.items() if share >= 0.005]
        explained = 1 - self.table["unexplained"].rename(self.labels)
        return (
            f"On average {explained.mean():.0%} of a channel's variance is explained"
            f"{': ' if parts else ''}{', '.join(parts)}. "
            f"That ranges from {explained.min():.0%} for {explained.idxmin()} "
            f"to {explained.max():.0%} for {explained.idxmax()}."
        )

    def to_dict(self) -> dict[str, Any]:
        return {"summary": self.summary, "channels": records(self.table.reset_index())}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"explained_variance": self.table.reset_index()}

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.summary, self.table.round(2)


@one_blas_thread()
def explained_variance(model: Model, progress: ProgressCallback) -> ExplainedVariance:
    """Each channel at the finest step at which it is recorded."""
    rows: dict[str, dict[str, Any]] = {}
    for own in model.at_each_step:
        names = [name for name in own.channels if name not in rows]
        if not names:
            continue
        fits, scale = _HeldOutFits(own.filtered.aligned), scale_of(own.prepared, model.prepared).label
        for name in names:
            progress(Progress("Finding what explains each channel", len(rows) / len(model.all_channels)))
            rows[name] = _shares(own, name, fits, model.prepared.catalogue) | {"scale": scale}
    labels = {name: model.prepared.catalogue.label_of(name) for name in rows}
    labels = labels if len(set(labels.values())) == len(labels) else {}
    return ExplainedVariance(table=pd.DataFrame.from_dict(rows, "index").rename_axis("channel"), labels=labels)


def explained_if_possible(model: Model) -> ExplainedVariance | None:
    """For a report or an export, which a series that is too short must not cost."""
    try:
        return model.explained_variance()
    except DataError:
        return None


def _shares(model: Model, name: str, fits: "_HeldOutFits", catalogue: Catalogue) -> dict[str, float]:
    prepared, names = model.prepared, model.space.names
    taken_out = prepared.variance_shares.loc[name].to_numpy()[: len(prepared.components)]
    is_cycle = np.array([part.kind == "cycle" for part in prepared.components], bool)
    left = 1 - taken_out.sum()

    site = catalogue.site_of(name)
    adjusted = [names.index(other) for other in model.space.adjusted]
    others = [
        other
        for other in model.channels
        if catalogue.node_of(other) != catalogue.node_of(name) and not is_total_and_part(name, other)
    ]
    far = [names.index(other) for other in others if site and catalogue.site_of(other) not in (None, site)]
    near = [place for place in map(names.index, others) if place not in far]
    held_out, fitted = fits.explained(names.index(name), [adjusted, far, near])
    # A source that does harm on unseen rows explains nothing.
    from_adjusted, from_far, from_near, from_past = left * np.diff(np.maximum.accumulate([0, *held_out]))

    # The drivers are known only through the other channels, so their share is a part of those channels'.
    reach = left * model.drivers.shares["drivers"].get(name, 0.0) if model.drivers else 0.0
    from_drivers = min(reach, from_far + from_near)
    shares = {
        "cycles": taken_out[is_cycle].sum(),
        "drift": taken_out[~is_cycle].sum(),
        "adjusted": from_adjusted,
        "drivers": from_drivers,
        "other_sites": max(from_far - from_drivers, 0.0),
        "other_channels": from_near - max(from_drivers - from_far, 0.0),
        "own_past": from_past,
    }
    return shares | {"unexplained": 1 - sum(shares.values()), "fitted": 1 - left * (1 - fitted)}


class _HeldOutFits:
    """Regressions on a series' lag vectors, each judged on the fifth of the rows that it was not fitted to."""

    def __init__(self, series: Prepared) -> None:
        self.series, self.count = series, len(series.channels)
        coefficients = min(len(series.values) // ROWS_PER_COEFFICIENT, MOST_COEFFICIENTS)
        self.others_lag = int(np.clip(coefficients // self.count - 1, 0, LONGEST_LAG))
        self.lag = max(self.others_lag, OWN_LAG)
        # Filled-in values are too easy to foretell; with a draw of their error they vary as readings do.
        self.values = series.values + series.draws[:1].sum(axis=0)
        self.folds = np.array_split(series.sample_rows(self.lag), FOLDS)
        if sum(map(len, self.folds)) < max(FEWEST_ROWS, 2 * self.count):
            raise DataError("The rows are too few to hold some out. Give a longer series, or choose fewer channels.")
        self.products = np.array([self._products(fold) for fold in self.folds])

    def explained(self, channel: int, groups: list[list[int]]) -> tuple[Floats, float]:
        """The held-out R² as each group joins, and then the channel's own past; and the fitted R² of all."""
        stages = [
            [self._place(other, lag) for other in group for lag in range(self.others_lag + 1)] for group in groups
        ]
        stages.append([self._place(channel, lag) for lag in range(1, self.lag + 1)])
        places = [*(place for stage in stages for place in stage), self._place(channel, 0)]
        filled = np.array([self._products(fold[~self.series.observed[fold, channel]], places) for fold in self.folds])
        products = self.products[:, places][:, :, places] - filled
        total, sizes = products.sum(axis=0), np.cumsum([len(stage) for stage in stages])
        errors = np.zeros(len(stages))
        for held_out in products:
            filters = _error_filters(total - held_out, sizes)
            errors += np.vecdot(filters @ held_out, filters)
        [whole] = _error_filters(total, sizes[-1:])
        return 1 - errors / total[-1, -1], float(1 - whole @ total @ whole / total[-1, -1])

    def _place(self, channel: int, lag: int) -> int:
        return (self.lag - lag) * self.count + channel

    def _products(self, ends: Integers, places: list[int] | None = None) -> Floats:
        width = self.count * (self.lag + 1)
        total = np.zeros((len(places or range(width)),) * 2)
        for batch in batches(ends, width) if len(ends) else ():
            vectors = lag_vectors(self.values, self.lag, batch)[:, places or slice(None)]
            total += vectors.T @ vectors
        return total


def _error_filters(products: Floats, sizes: Integers) -> Floats:
    """For each size, the weights that give the error of fitting the last variable by so many of the first."""
    factor = np.linalg.cholesky(products + (1e-8 * products.diagonal().max() + 1e-12) * np.eye(len(products)))
    gains = factor[-1, :-1, None] * (np.arange(len(products) - 1)[:, None] < sizes)
    slopes = solve_triangular(factor[:-1, :-1], gains, lower=True, trans="T", check_finite=False)
    return np.vstack([-slopes, np.ones(len(sizes))]).T
