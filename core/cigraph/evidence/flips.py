"""The change in score from adding or dropping each pair's edge."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from cigraph.estimators.autoregressive.search.neighbourhood import neighbourhood_of, wald_costs
from cigraph.estimators.autoregressive.search.state import Candidate, SearchState
from cigraph.model.autoregression.dual import DualPoint
from cigraph.numerics import Flags, Floats
from cigraph.work import Work

if TYPE_CHECKING:
    from cigraph.estimators.autoregressive.model import Model

WORK_ON_REFITS = 0.25


def score_changes(model: "Model", complete: DualPoint, work: Work) -> tuple[Floats, Flags]:
    """Each flip's change, and whether it is approximate. The closest calls are refitted, as many as is quick.

    The others come from the curvature at the model or, for those furthest from flipping, at the complete graph.
    """
    study, absent, lag = model.study, model.absent_flags, model.lag
    free, prices = study.shown & ~study.never_together, study.scoring.edge_prices(lag, absent)
    state = SearchState(study.moments, study.scoring, (lag,), ~free & absent, free, len(free), work)
    candidate = Candidate(absent, model.dual_point(work), model.score, model.score)
    changes = study.scoring.samples * wald_costs(complete, np.arange(len(free))) - prices
    changes[absent] *= -1
    # A neighbourhood holds only so many pairs, and the many absent ones would crowd out the edges.
    for movable in (free & ~absent, free & absent):
        if movable.any():
            near = neighbourhood_of(replace(state, free=movable), candidate)
            changes[near.pairs] = near.changes()
    approximate = np.ones(len(free), bool)
    for pair in np.flatnonzero(free)[np.argsort(changes[free])]:
        if work.done > WORK_ON_REFITS:
            break
        flipped = state.evaluate(candidate.point, candidate.flipped(pair))
        changes[pair] = flipped.score - model.score
        approximate[pair] = not (model.certified and flipped.fit and flipped.fit.certified)
    return changes, approximate
