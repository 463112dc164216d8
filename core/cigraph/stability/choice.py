"""Choosing the graph again on other moments, under the rules of the ranking that is being questioned."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from cigraph.api.preparation import Table
from cigraph.api.ranking import rank_graphs
from cigraph.errors import Cancelled, DataError, short_list
from cigraph.estimators.autoregressive.ranking import Ranking
from cigraph.estimators.autoregressive.search.local import find_best
from cigraph.estimators.autoregressive.search.state import SearchState
from cigraph.model.scores import Scoring
from cigraph.model.spectra import edge_strengths
from cigraph.numerics import Flags, Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import Criterion
from cigraph.work import Work

Subject: TypeAlias = Table | Ranking


def ranking_of(subject: Subject, progress: ProgressCallback, options: dict[str, Any]) -> Ranking:
    """The ranking that was passed, or the one that `rank_graphs` gives with these options."""
    if isinstance(subject, Ranking):
        if options:
            raise DataError(f"The graphs are already ranked, so {short_list(options)} cannot apply. Pass the series.")
        return subject
    options = {"top": 1} | options
    ranking = rank_graphs(subject, progress=lambda report: progress(replace(report, best=None)), **options)
    if ranking.cancelled:
        raise Cancelled
    return ranking


@dataclass(frozen=True, eq=False)
class Choice:
    lag: int
    linked: Flags  # (pairs,)
    strengths: Floats  # (pairs,): zero without an edge, and NaN if the two channels were never observed together
    whitening: Floats


@dataclass(frozen=True, eq=False)
class Chooser:
    """Small enough to travel with every task."""

    criterion: Criterion
    lags: tuple[int, ...]
    forced: Flags
    forbidden: Flags
    hint: Flags  # the absent pairs to start from
    optimism: float = 0.0  # what a parameter gains on these moments merely because they are a resample

    @classmethod
    def of(cls, ranking: Ranking, lags: tuple[int, ...]) -> "Chooser":
        study, settings = ranking.best.study, ranking.settings
        forced, forbidden = (
            np.array([pair in named or pair[::-1] in named for pair in study.pairs])
            for named in (set(settings.force), set(settings.forbid))
        )
        return cls(settings.criterion, lags, forced | ~study.shown, forbidden, ranking.best.absent_flags)

    def choose(self, moments: LagMoments, progress: ProgressCallback) -> Choice:
        apart = upper(moments.pair_share) == 0
        forbidden = self.forbidden | apart
        free = ~(self.forced | forbidden)
        plain = Scoring.of(self.criterion, moments, np.ones(moments.channel_count))
        if self.criterion == "aicc" and plain.parameters(self.lags[-1], np.zeros_like(free)) + 2 > moments.samples:
            raise DataError("Too few rows in a part of the series for AICc. Use BIC, or take longer parts.")
        scoring = _ResampleScoring(**vars(plain), optimism=self.optimism)
        state = SearchState(
            moments, scoring, self.lags, forbidden, free, 1, Work(lambda: progress(Progress("Searching")))
        )
        find_best(state, forbidden | (self.hint & free))
        best = state.leaders[0]
        assert best.fit
        strengths = np.where(apart, np.nan, upper(edge_strengths(best.fit.coefficients)) * ~best.absent)
        return Choice(best.lag, ~best.absent, strengths, best.fit.coefficients.copy())


@dataclass(frozen=True, eq=False)
class _ResampleScoring(Scoring):
    optimism: float

    def score(self, misfit: float, lag: int, absent: Flags) -> float:
        return super().score(misfit, lag, absent) + self.optimism * self.parameters(lag, absent)

    def edge_prices(self, lag: int, absent: Flags) -> Floats:
        return super().edge_prices(lag, absent) + self.optimism * (2 * lag + 1)
