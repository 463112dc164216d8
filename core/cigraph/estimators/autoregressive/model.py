"""An autoregression whose inverse spectrum is zero on the absent pairs."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from cigraph.errors import DataError
from cigraph.estimators.autoregressive.fitting.fit import Fit, Method
from cigraph.estimators.autoregressive.flips import score_changes
from cigraph.estimators.autoregressive.lags import regular_moments
from cigraph.estimators.autoregressive.search.local import find_best
from cigraph.estimators.autoregressive.search.state import Candidate, SearchState
from cigraph.model.autoregression.dual import DualPoint, dual_of
from cigraph.model.base import Freedom, Model
from cigraph.model.estimate import Estimate, Refitter
from cigraph.model.filters import Filtered
from cigraph.model.scores import Scoring, samples_needed
from cigraph.model.space import GraphSpace, never_together
from cigraph.numerics import Flags, Floats
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import Criterion, FitSettings, ScoreSettings
from cigraph.work import Work

LAG_DOUBT = 5  # standard deviations; a lag that scores worse than this never wins in a resample
HOW_OBTAINED: dict[Method, str] = {
    "newton": "Certified as the best fit for this graph and lag.",
    "relaxation": "Certified as the best fit for this graph and lag, by solving the convex relaxation.",
    "proximal": "Not certified, as the rows are few for this lag. The fit was improved step by step while obeying the "
    "graph, and is scored like the others; a better fit of the same graph may exist.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AutoregressiveModel(Model):
    settings: ScoreSettings
    method: Method
    multipliers: Floats  # where the solver ended: the start for fitting a similar graph
    lag_scores: dict[int, float] = field(default_factory=dict)  # the best that the search found at each lag

    @property
    def description(self) -> str:
        if isinstance(self.settings, FitSettings):
            return f"the graph that you gave, at lag {self.lag}"
        which = "the best graph" if self.is_best else f"graph {self.row} of the ranking"
        return f"{which}, at lag {self.lag}"

    @property
    def certified(self) -> bool:
        """True if no model with this graph and lag fits better."""
        return self.method != "proximal"

    @property
    def how_obtained(self) -> str:
        return HOW_OBTAINED[self.method]

    @property
    def scoring(self) -> Scoring:
        return Scoring.of(self.settings.criterion, self.moments, self.filtered.series.scales, self.filtered.parameters)

    def outline(self) -> dict[str, Any]:
        return super().outline() | {"method": self.method}

    def score_changes(self, complete: DualPoint, work: Work) -> tuple[Floats, Flags]:
        absent = self.estimate.absent
        free = self.space.shown & ~never_together(self.moments)
        state = SearchState(self.moments, self.scoring, (self.lag,), ~free & absent, free, len(free), work)
        dual = dual_of(self.moments.shortened(self.lag), work)
        candidate = Candidate(absent, dual.at(self.multipliers) or dual.origin(), self.score, self.score)
        changes, approximate = score_changes(state, candidate, complete)
        return changes, approximate | (not self.certified)

    def refitter(self, freedom: Freedom = "graph") -> Refitter:
        lags = self._rival_lags() if freedom == "lag" else (self.lag,)
        return GraphRefitter(
            space=self.space,
            lag=lags[-1],
            lags=lags,
            criterion=self.settings.criterion,
            absent=self.estimate.absent,
            keeps_graph=freedom == "coefficients",
        )

    def _rival_lags(self) -> tuple[int, ...]:
        """The lags that might win in a resample, and that it can support with two thirds of the distinct samples."""
        n = len(self.space.names)
        if self.samples < 2 / 3 * samples_needed(n, self.lag):
            raise DataError(
                f"Too few rows to resample {n} channels at lag {self.lag}. "
                "Give a longer series, or choose fewer channels or a lower lag."
            )

        def might_win(lag: int, score: float) -> bool:
            # A likelihood ratio of L varies by about 2√L, and L is at most the deficit plus the change in penalty.
            penalties = [self.scoring.score(0.0, either, self.estimate.absent) for either in (lag, self.lag)]
            deficit = max(score - self.score, 0)
            supported = lag < self.lag or samples_needed(n, lag) <= self.samples
            return supported and deficit <= LAG_DOUBT * 2 * np.sqrt(deficit + np.ptp(penalties))

        rivals = {lag for lag, score in self.lag_scores.items() if might_win(lag, score)}
        return tuple(sorted({self.lag, *rivals}))


@dataclass(frozen=True, eq=False, kw_only=True)
class GraphRefitter(Refitter):
    """A local search that starts from the model's graph."""

    lags: tuple[int, ...]
    criterion: Criterion
    absent: Flags
    keeps_graph: bool

    def refit(self, moments: LagMoments, progress: ProgressCallback) -> Estimate:
        lags = tuple(lag for lag in self.lags if lag <= moments.lag) or (moments.lag,)
        forbidden, free = self.space.constraints(moments)
        if self.keeps_graph:
            forbidden, free = forbidden | self.absent, np.zeros_like(free)
        criterion = self.criterion if free.any() else "bic"  # with nothing to choose, any will do
        scoring = replace(Scoring.of(criterion, moments, np.ones(moments.channel_count)), optimism=self.optimism)
        if criterion == "aicc" and scoring.parameters(lags[-1], np.zeros_like(free)) + 2 > moments.samples:
            raise DataError("Too few rows in a part of the series for AICc. Use BIC, or take longer parts.")
        state = SearchState(moments, scoring, lags, forbidden, free, 1, Work(lambda: progress(Progress("Searching"))))
        find_best(state, forbidden | (self.absent & free))
        best = state.leaders[0]
        assert best.fit
        return Estimate(best.absent, best.fit.polynomial.copy())


@dataclass(frozen=True, eq=False)
class Study:
    """What the models of one ranking share: the series, the samples that they are scored on, and the criterion."""

    prepared: Prepared
    filtered: Filtered
    space: GraphSpace
    settings: ScoreSettings
    moments: LagMoments  # of the largest lag
    scoring: Scoring

    @classmethod
    def of(
        cls, prepared: Prepared, space: GraphSpace, settings: ScoreSettings, lag: int, filtered: Filtered | None = None
    ) -> "Study":
        filtered = filtered or Filtered.plain(prepared)
        moments = regular_moments(filtered.series, lag)
        scoring = Scoring.of(settings.criterion, moments, filtered.series.scales, filtered.parameters)
        return cls(prepared, filtered, space, settings, moments, scoring)

    def model(self, fit: Fit) -> AutoregressiveModel:
        return AutoregressiveModel(
            prepared=self.prepared,
            filtered=self.filtered,
            space=self.space,
            moments=self.moments,
            estimate=Estimate(fit.absent, fit.polynomial.copy()),
            parameters=self.scoring.parameters(fit.lag, fit.absent),
            log_likelihood=self.scoring.log_likelihood(fit.misfit),
            score=self.scoring.score(fit.misfit, fit.lag, fit.absent),
            settings=self.settings,
            notes=self.prepared.notes,
            method=fit.method,
            multipliers=fit.point.multipliers,
        )
