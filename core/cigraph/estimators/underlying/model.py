"""The underlying network as a model."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from cigraph.errors import DataError
from cigraph.estimators.underlying.edges import EdgeSearch
from cigraph.estimators.underlying.fitting import valid_start
from cigraph.estimators.underlying.likelihood import Whittle
from cigraph.estimators.underlying.proposals import QuadraticModel
from cigraph.estimators.underlying.shares import describe
from cigraph.estimators.underlying.system import System
from cigraph.model.autoregression.curvature import half_square
from cigraph.model.base import Freedom, Model
from cigraph.model.drivers import Drivers
from cigraph.model.estimate import Estimate, LinkEstimates, Refitter
from cigraph.model.scores import Scoring, samples_needed
from cigraph.model.spectra import STRENGTH_FREQUENCIES, midpoint_frequencies, polynomial_of, squared_coherence
from cigraph.numerics import Complexes, Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import Criterion, RankSettings
from cigraph.work import Work

WORK_ON_A_REFIT = 0.04  # for each channel


@dataclass(frozen=True, eq=False)
class UnderlyingEstimate(Estimate):
    """`polynomial` is the autoregression nearest to the system, for forecasts."""

    system: System
    is_hidden = True

    @classmethod
    def of(cls, system: System, whittle: Whittle, order: int) -> "UnderlyingEstimate":
        spectrum = system.spectrum(whittle.frequencies)
        return cls(system.absent, polynomial_of(spectrum, whittle.frequencies, whittle.weights, order), system)

    @property
    def lag(self) -> int:
        return self.system.lag

    def spectrum(self, frequencies: Floats) -> Complexes:
        return self.system.spectrum(frequencies)

    def inverse_spectrum(self, frequencies: Floats) -> Complexes:
        """That of the network alone."""
        return self.system.network(frequencies)

    def strengths(self) -> Floats:
        return _mean_squared_coherence(self.system.network(midpoint_frequencies(STRENGTH_FREQUENCIES)))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class UnderlyingModel(Model):
    estimate: UnderlyingEstimate
    settings: RankSettings
    method = "whittle"

    @property
    def description(self) -> str:
        which = "the best underlying network found" if self.is_best else f"underlying network {self.row} of the ranking"
        return f"{which}, at lag {self.lag}"

    @property
    def certified(self) -> bool:
        return False

    @property
    def how_obtained(self) -> str:
        return "The best fit found. With drivers and noise the problem is not convex, so none can be certified."

    @property
    def driver_count(self) -> int:
        return self.estimate.system.driver_count

    @cached_property
    def drivers(self) -> Drivers:
        whittle = Whittle.of(self.moments, Work())
        return describe(self.estimate.system, self.filtered.series, whittle.frequencies, whittle.weights)

    def outline(self) -> dict[str, Any]:
        system = self.estimate.system
        return super().outline() | {"method": self.method, "driver_count": system.driver_count}

    def link_estimates(self, work: Work) -> LinkEstimates:
        """An edge's own coefficients, and for an absent pair those that one scoring step would give it."""
        system, absent = self.estimate.system, np.flatnonzero(self.estimate.absent)
        quadratic = QuadraticModel(valid_start(Whittle.of(self.moments, work), system), self.moments.samples)
        width = system.links.shape[1]
        coefficients, covariances = np.zeros((len(system.absent), width)), np.zeros((len(system.absent), width, width))
        slopes, information = quadratic.absent_pairs(absent)
        levels, directions = np.linalg.eigh(information)  # rounding may leave one just below zero
        covariances[absent] = directions / levels.clip(1e-9 * np.abs(levels[:, -1:]) + 1e-30)[:, None] @ directions.mT
        coefficients[absent] = -(covariances[absent] @ slopes[..., None])[..., 0]
        if len(system.edges):
            coefficients[system.edges], covariances[system.edges] = system.links, quadratic.edge_covariances()
        scoring = Scoring.of(self.settings.criterion, self.moments, np.ones(system.channel_count))
        gains = scoring.samples * half_square(coefficients, covariances) - scoring.flat_edge_prices(system.lag)
        return LinkEstimates(coefficients, 2 * covariances / scoring.samples, np.where(system.absent, -gains, gains))

    def refitter(self, freedom: Freedom = "graph") -> Refitter:
        """The lags and the number of drivers stay the model's."""
        system = self.estimate.system
        if freedom == "lag" and self.samples < 2 / 3 * samples_needed(len(self.space.names), self.moments.lag):
            raise DataError("Too few rows to resample the underlying network. Give a longer series, or fewer channels.")
        return SystemRefitter(
            space=self.space,
            lag=self.moments.lag,
            start=system,
            criterion=self.settings.criterion,
            keeps_graph=freedom == "coefficients",
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class SystemRefitter(Refitter):
    start: System
    criterion: Criterion
    keeps_graph: bool

    def refit(self, moments: LagMoments, progress: ProgressCallback) -> Estimate:
        n = moments.channel_count
        forbidden, free = self.space.constraints(moments)
        whittle = Whittle.of(moments, Work(lambda: progress(Progress("Searching"))))
        scoring = replace(Scoring.of(self.criterion, moments, np.ones(n)), optimism=self.optimism)
        search = EdgeSearch(whittle, scoring, forbidden, free, WORK_ON_A_REFIT * n)
        point = search.fit(self.start.without_edges(np.flatnonzero(forbidden)), precision=0.1)
        if not self.keeps_graph:
            point = search.best_graph(point)
        return UnderlyingEstimate.of(point.system, whittle, moments.lag)


def _mean_squared_coherence(matrices: Complexes) -> Floats:
    return upper(squared_coherence(matrices).mean(axis=0))
