"""The change in score from adding or dropping each pair's edge."""

from dataclasses import replace

import numpy as np

from cigraph.estimators.autoregressive.search.neighbourhood import neighbourhood_of
from cigraph.estimators.autoregressive.search.state import Candidate, SearchState
from cigraph.model.autoregression.curvature import wald_costs
from cigraph.model.autoregression.dual import DualPoint
from cigraph.numerics import Flags, Floats

WORK_ON_REFITS = 0.25


def score_changes(state: SearchState, candidate: Candidate, complete: DualPoint) -> tuple[Floats, Flags]:
    """Each flip's change, and whether it is approximate. The closest calls are refitted, as many as is quick.

    The others come from the curvature at the candidate or, for those furthest from flipping, at the complete graph.
    """
    absent, free = candidate.absent, state.free
    prices = state.scoring.edge_prices(candidate.lag, absent)
    changes = state.scoring.samples * wald_costs(complete, np.arange(len(free))) - prices
    changes[absent] *= -1
    # A neighbourhood holds only so many pairs, and the many absent ones would crowd out the edges.
    for movable in (free & ~absent, free & absent):
        if movable.any():
            near = neighbourhood_of(replace(state, free=movable), candidate)
            changes[near.pairs] = near.changes()
    approximate = np.ones(len(free), bool)
    for pair in np.flatnonzero(free)[np.argsort(changes[free])]:
        if state.work.done > WORK_ON_REFITS:
            break
        flipped = state.evaluate(candidate.point, candidate.flipped(pair))
        changes[pair] = flipped.score - candidate.score
        approximate[pair] = not (flipped.fit and flipped.fit.certified)
    return changes, approximate
