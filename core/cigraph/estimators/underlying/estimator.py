"""The way into this estimator: from the measured graph of a series to a ranking of its underlying networks."""

from dataclasses import replace

import numpy as np

from cigraph.errors import Cancelled
from cigraph.estimators.underlying.edges import CHANNELS_PER_DRIVER
from cigraph.estimators.underlying.likelihood import Whittle
from cigraph.estimators.underlying.model import UnderlyingEstimate, UnderlyingModel
from cigraph.estimators.underlying.search import A_FEW, SystemSearch
from cigraph.estimators.underlying.shares import explanations
from cigraph.estimators.underlying.starts import dominant_drivers, likely_drivers
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.base import Model
from cigraph.model.ranking import Ranking
from cigraph.model.scores import Scoring
from cigraph.progress import Progress, ProgressCallback
from cigraph.work import Work

FEWEST_CHANNELS_FOR_A_DRIVER = 8  # with fewer, the criterion often trades real edges for one
MOST_DRIVERS = 8
NEIGHBOURS = 9  # that are fitted for the list, whatever its length, so that the best does not depend on that
LONGEST_FIRST_LAG = 3
LONGEST_OWN_LAG = 8
LEAST_WORK, WORK_PER_CHANNEL = 5.0, 0.45
WORK_ON_DRIVERS = 1.6  # times that on noise alone


def most_drivers(n: int) -> int:
    return min(n // CHANNELS_PER_DRIVER, MOST_DRIVERS) if n >= FEWEST_CHANNELS_FOR_A_DRIVER else 0


def may_have_drivers(measured: Model) -> bool:
    """Whether a few components stand out across the channels. Many are the sign of a tight network instead."""
    n = len(measured.space.names)
    if not most_drivers(n):
        return False
    moments = measured.filtered.aligned.moments(min(measured.moments.lag, LONGEST_FIRST_LAG))
    whittle = Whittle.of(moments, Work())
    is_few = 1 <= likely_drivers(whittle) <= max(A_FEW, min(n // 6, most_drivers(n)))
    return is_few or 1 <= dominant_drivers(whittle) <= A_FEW


def rank_underlying(measured: Ranking, with_drivers: bool, progress: ProgressCallback) -> Ranking:
    """Its scores are on the same rows as those of `measured`. Cancelled, it raises, unless it has a network to show."""
    best, settings = measured.best, measured.settings
    filtered = best.filtered.unfiltered()  # noise is white as measured
    moments = filtered.series.moments(best.moments.lag)
    scoring = Scoring.of(settings.criterion, moments, filtered.series.scales, filtered.parameters)
    limit = (LEAST_WORK + WORK_PER_CHANNEL * moments.channel_count) * (WORK_ON_DRIVERS if with_drivers else 1)
    work = Work(lambda: progress(Progress("Looking for common drivers and sensor noise", min(work.done / limit, 1))))
    whittle = Whittle.of(moments, work)
    lags = settings.chosen_lags or tuple(range(min(moments.lag, LONGEST_OWN_LAG) + 1))
    forbidden, free = best.space.constraints(moments)
    search = SystemSearch(
        whittle,
        scoring,
        forbidden,
        free,
        limit,
        lags=lags,
        longest_own_lag=min(moments.lag, LONGEST_OWN_LAG),
        most_drivers=most_drivers(moments.channel_count) if with_drivers else 0,
    )
    cancelled, chosen = False, None
    try:
        point = search.run(min(lags, key=lambda lag: abs(lag - np.clip(best.lag, 1, LONGEST_FIRST_LAG))))
        chosen = point.system
        search.limit = work.done + limit / 5
        search.try_neighbours(search.fit(point.system, rounds=6, precision=0.002), NEIGHBOURS)
    except Cancelled:
        if not search.leaders():
            raise
        cancelled = True

    everything = search.leaders(chosen)
    leaders = everything[: settings.top]
    estimates = [UnderlyingEstimate.of(trial.system, whittle, moments.lag) for trial in leaders]
    # Whittle's likelihood ranks the networks. That of the samples, which the measured graph has, sets the level.
    correction = dual_of(moments).misfit(estimates[0].polynomial) - leaders[0].misfit
    notes = (*best.prepared.notes, *filtered.notes)
    models = tuple(
        UnderlyingModel(
            prepared=best.prepared,
            filtered=filtered,
            space=best.space,
            moments=moments,
            estimate=estimate,
            parameters=len(estimate.system.vector()) + filtered.parameters,
            slower=best.slower,
            finds_delays=best.finds_delays,
            log_likelihood=scoring.log_likelihood(trial.misfit + correction),
            score=trial.score + scoring.samples * correction + scoring.price * filtered.parameters,
            settings=settings,
            notes=notes,
            row=row,
            is_best=row == 1,
            explained_edges=explanations(estimate.system, best.space.names, best.strengths.overall),
        )
        for row, (trial, estimate) in enumerate(zip(leaders, estimates, strict=True), 1)
    )
    lag_scores: dict[int, float] = {}
    for trial in everything:
        lag_scores.setdefault(trial.system.lag, trial.score - leaders[0].score + models[0].score)
    return replace(
        measured,
        models=models,
        kind="underlying",
        notes=notes,
        lags=lags,
        lag_scores=dict(sorted(lag_scores.items())),
        proved_places=0,
        cancelled=cancelled,
    )
