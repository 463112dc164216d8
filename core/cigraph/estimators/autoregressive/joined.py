"""One ranking for groups of channels that share no time, from a ranking of each. Their scores add up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cigraph.estimators.autoregressive.model import AutoregressiveModel, Study
from cigraph.model.base import Model
from cigraph.model.estimate import Estimate
from cigraph.model.filters import Filtered
from cigraph.model.ranking import Ranking
from cigraph.model.space import GraphSpace
from cigraph.preparation.prepared import Prepared
from cigraph.settings.ranking import RankSettings


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class JoinedModel(AutoregressiveModel):
    members: tuple[Model, ...]

    @property
    def parts(self) -> tuple[Model, ...]:
        return self.members


def joined_ranking(
    rankings: Sequence[Ranking], prepared: Prepared, space: GraphSpace, settings: RankSettings
) -> Ranking:
    choices: list[tuple[Model, ...]] = [()]
    for ranking in rankings:
        choices = [(*members, model) for members in choices for model in ranking]
        choices = sorted(choices, key=lambda members: sum(model.score for model in members))[: settings.top]
    filtered = Filtered.joined([ranking.best.filtered for ranking in rankings], space.names)
    lag = max(model.lag for members in choices for model in members)
    study = Study.of(prepared, space, settings, lag, filtered)
    notes = tuple(dict.fromkeys([*prepared.notes, *(note for ranking in rankings for note in ranking.notes)]))
    models = tuple(
        replace(_joined_model(members, study), row=row, is_best=row == 1, notes=notes)
        for row, members in enumerate(choices, 1)
    )
    unproved = [ranking.proved_places for ranking in rankings if not ranking.proved]
    return Ranking(
        models=models,
        settings=settings,
        lags=tuple(sorted({lag for ranking in rankings for lag in ranking.lags})),
        lag_scores={models[0].lag: models[0].score},
        free_pairs=sum(ranking.free_pairs for ranking in rankings),
        proved_places=min([len(models), *unproved]),
        cancelled=any(ranking.cancelled for ranking in rankings),
        notes=notes,
    )


def _joined_model(members: tuple[Model, ...], study: Study) -> JoinedModel:
    space, lag = study.space, max(model.lag for model in members)
    n = len(space.names)
    polynomial = np.zeros((n, lag + 1, n))
    for model in members:
        places = [space.names.index(name) for name in model.space.names]
        block = model.estimate.polynomial.reshape(len(places), -1, len(places))
        polynomial[np.ix_(places, range(lag - model.lag, lag + 1), places)] = block
    edges = [
        pair
        for model in members
        for pair, gone in zip(model.space.pairs, model.estimate.absent, strict=True)
        if not gone
    ]
    return JoinedModel(
        prepared=study.prepared,
        filtered=study.filtered,
        space=space,
        moments=study.moments,
        estimate=Estimate(~space.flags(edges), polynomial.reshape(n, -1)),
        parameters=sum(model.parameters for model in members),
        log_likelihood=sum(model.log_likelihood for model in members),
        score=sum(model.score for model in members),
        settings=study.settings,
        notes=(),
        method="newton" if all(model.certified for model in members) else "proximal",
        multipliers=np.zeros((len(space.pairs), 2 * lag + 1)),
        members=members,
    )
