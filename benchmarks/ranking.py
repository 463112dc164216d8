"""Our fit and search against the paper's route: cvxpy with scs, at its default tolerance, model by model."""

from collections.abc import Iterator
from functools import partial

import networkx as nx
import numpy as np

import cigraph
from benchmarks.measure import Table, reference_file, timed
from cigraph.autoregressive.fitting.dual import Dual
from cigraph.autoregressive.fitting.fit import Fit, fit_fully
from cigraph.autoregressive.fitting.relaxation import solve_relaxation
from cigraph.autoregressive.search.strategy import study_of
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
        dual = study_of(cigraph.prepare(frame, plain=True), 3, ScoreSettings()).dual(3)
        absent = nx.to_numpy_array(graph)[np.triu_indices(channels, 1)] == 0
        ours, fit = timed(partial(_cold_fit, dual, absent), 9)
        theirs, relaxed = timed(partial(solve_relaxation, dual, absent), 3 if channels < 30 else 1)
        assert relaxed is not None
        rows.append((channels, 1000 * ours, 1000 * theirs, theirs / ours, f"{abs(relaxed.value - fit.misfit):.0e}"))
    header = ("Channels", "cigraph, ms", "cvxpy + scs, ms", "Times faster", "Difference in objective")
    return Table("One fit at lag 3", header, rows)


def _papers_route() -> Table:
    frame = cigraph.read(reference_file("series/air_pollution_2006.csv"))
    prepared = cigraph.prepare(frame, plain=True)
    study, random = study_of(prepared, 8, ScoreSettings()), np.random.default_rng(0)
    sample = [(study.dual(lag), absent) for lag in range(1, 9) for absent in random.random((SAMPLED_GRAPHS, 10)) < 0.5]
    paper = timed(lambda: [solve_relaxation(*model) for model in sample])[0] * 8192 / len(sample)
    ours = {
        "Proved top 10": timed(lambda: cigraph.rank_graphs(prepared), 9)[0],
        "Proved top 10, with the preparation": timed(lambda: cigraph.rank_graphs(frame, plain=True), 9)[0],
        "Exhaustive search": timed(lambda: cigraph.rank_graphs(prepared, search="exhaustive"), 3)[0],
    }
    rows = [(f"The paper's route, extrapolated from {len(sample)} random models", paper, 1)]
    rows += [(name, seconds, round(paper / seconds)) for name, seconds in ours.items()]
    return Table("The paper's 8,192 models", ("Route", "Seconds", "Times faster"), rows)
