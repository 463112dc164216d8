"""Our fit and search, against the paper's route.

The paper fits every model with a general solver. Here that is cvxpy with scs, which is given the lag moments. "As
printed" has one cvxpy constraint for each zero. "Vectorised" constraints make cvxpy much faster, and show our lead in
the solver alone. Single fits are solved to `eps=1e-9` unless a column says otherwise.

The 8,192 models are the paper's own example: every graph of the 2006 air-pollution series at lags 1 to 8, with `plain`.
There the solver has vectorised constraints and its default tolerance. Our exhaustive search stops each fit as soon as
that model is ruled out.
"""

from collections.abc import Iterator
from functools import partial

import cvxpy as cp
import networkx as nx
import numpy as np

import cigraph
from benchmarks.measure import Table, reference_file, timed
from cigraph.estimators.autoregressive.fitting.fit import Fit, fit_fully
from cigraph.estimators.autoregressive.fitting.relaxation import solve_relaxation
from cigraph.estimators.autoregressive.model import Study
from cigraph.model.autoregression.dual import Dual, dual_of
from cigraph.model.space import GraphSpace
from cigraph.numerics import Flags
from cigraph.settings.ranking import ScoreSettings

SAMPLED_GRAPHS = 15  # at each lag


def tables() -> Iterator[Table]:
    yield _single_fits()
    yield _papers_route()


def _cold_fit(dual: Dual, absent: Flags) -> Fit:
    return fit_fully(dual.origin(), absent)


def _single_fits() -> Table:
    rows = []
    for channels in (5, 12, 30):
        frame, graph = cigraph.simulate(channels=channels, lag=3)
        dual = dual_of(cigraph.prepare(frame, plain=True).moments(3))
        absent = nx.to_numpy_array(graph)[np.triu_indices(channels, 1)] == 0
        ours, fit = timed(partial(_cold_fit, dual, absent), 9)
        loose = timed(partial(solve_relaxation, dual, absent), 2)[0]
        tight, relaxed = timed(partial(solve_relaxation, dual, absent, eps=1e-9))
        literal, value = timed(partial(_as_printed, dual, absent))
        assert relaxed and abs(relaxed.value - fit.misfit) < 1e-6 and abs(value - fit.misfit) < 1e-6
        rows.append((channels, 1000 * ours, *(round(theirs / ours) for theirs in (literal, tight, loose))))
    header = ("Channels", "cigraph, ms", "× as printed", "× vectorised", "× vectorised, default tolerance")
    return Table("One fit at lag 3: times faster than cvxpy + scs", header, rows)


def _as_printed(dual: Dual, absent: Flags) -> float:
    """Problem (5) as a reader of the paper would type it, with one constraint for each zero."""
    n, times = dual.layout.channel_count, dual.layout.lag + 1
    x = cp.Variable(dual.moments.shape, PSD=True)
    constraints = []
    for k in range(times):
        y = sum(x[n * a : n * (a + 1), n * (a + k) : n * (a + k + 1)] for a in range(times - k))
        for i, j in zip(dual.layout.first[absent], dual.layout.second[absent], strict=True):
            constraints += [y[i, j] == 0, y[j, i] == 0] if k else [y[i, j] == 0]
    problem = cp.Problem(cp.Minimize(cp.trace(dual.moments @ x) - cp.log_det(x[-n:, -n:])), constraints)
    return problem.solve(solver=cp.SCS, eps=1e-9) - n


def _papers_route() -> Table:
    frame = cigraph.read(reference_file("series/air_pollution_2006.csv"))
    prepared = cigraph.prepare(frame, plain=True)
    study, random = Study.of(prepared, GraphSpace(prepared.channels), ScoreSettings(), 8), np.random.default_rng(0)
    sample = [
        (dual_of(study.moments.shortened(lag)), absent)
        for lag in range(1, 9)
        for absent in random.random((SAMPLED_GRAPHS, 10)) < 0.5
    ]
    paper = timed(lambda: [solve_relaxation(*model) for model in sample])[0] * 8192 / len(sample)
    ours = {
        "Proved top 10": timed(lambda: cigraph.rank_graphs(prepared), 9)[0],
        "Proved top 10, with the preparation": timed(lambda: cigraph.rank_graphs(frame, plain=True), 9)[0],
        "Exhaustive search": timed(lambda: cigraph.rank_graphs(prepared, search="exhaustive"), 3)[0],
    }
    rows = [(f"The paper's route, extrapolated from {len(sample)} random models", paper, 1)]
    rows += [(name, seconds, round(paper / seconds)) for name, seconds in ours.items()]
    return Table("The paper's 8,192 models", ("Route", "Seconds", "Times faster"), rows)
