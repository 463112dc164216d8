import itertools

import numpy as np

import cigraph
from cigraph.estimators.autoregressive.fitting.fit import fit_fully
from cigraph.estimators.autoregressive.model import Study
from cigraph.estimators.autoregressive.search.state import SearchState
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.space import GraphSpace
from cigraph.settings.ranking import ScoreSettings
from cigraph.work import Work


def study(frame, lag, criterion="bic"):
    prepared = cigraph.prepare(frame, plain=True)
    return Study.of(prepared, GraphSpace(prepared.channels), ScoreSettings(criterion=criterion), lag)


def state(of, top=10):
    free = np.ones(len(of.space.pairs), bool)
    return SearchState(of.moments, of.scoring, (of.moments.lag,), ~free, free, top, Work())


def score(of, lag, absent):
    """From a cold start, with nothing of the searches."""
    return of.model(fit_fully(dual_of(of.moments.shortened(lag)).origin(), np.array(absent), ask_cvxpy=False)).score


def all_graphs(pairs):
    return itertools.product([False, True], repeat=pairs)


def collinear(channels, rows, seed):
    """Noisy views of two persistent factors, as neighbouring stations give: many graphs score almost alike."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((rows, channels + 2))
    persistence = np.r_[0.9, 0.8, random.uniform(0, 0.6, channels)]
    for row in range(1, rows):
        values[row] += persistence * values[row - 1]
    return values[:, :2] @ random.uniform(0.2, 1, (2, channels)) + values[:, 2:] * random.uniform(0.3, 1, channels)


def edge_set(edges):
    return {frozenset(edge) for edge in edges}


def listed(ranking):
    return [(model.lag, edge_set(model.edges)) for model in ranking]
