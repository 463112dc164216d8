"""Every pair's figures, verdict and cautions, gathered in one table."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import squareform

from cigraph.evidence import cautions
from cigraph.evidence.evidence import Evidence
from cigraph.evidence.significance import false_discovery_rates, significance
from cigraph.evidence.wording import NEGLIGIBLE, Wording
from cigraph.model.autoregression.dual import DualPoint, dual_of
from cigraph.model.base import Model
from cigraph.model.space import never_together
from cigraph.model.strengths import Strengths, strengths_of
from cigraph.numerics import Floats, Integers, one_blas_thread, upper
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback, silent
from cigraph.work import Work


@one_blas_thread()
def explain(model: Model, progress: ProgressCallback = silent) -> Evidence:
    work = Work(lambda: progress(Progress("Weighing the evidence for each pair")))
    table = _pair_table(model, work)
    table.insert(table.columns.get_loc("p_value") + 1, "q_value", false_discovery_rates(table["p_value"].to_numpy()))
    table = table.sort_values(["strength", "bound"], ascending=False, kind="stable", ignore_index=True)
    return Evidence(table, Wording(model.channels, model.space.adjusted, model.prepared.step))


def _pair_table(model: Model, work: Work) -> pd.DataFrame:
    absent, apart = model.estimate.absent, never_together(model.moments)
    strengths = strengths_of(model.estimate)
    complete = _complete_fit(model, work)
    p_values = bounds = changes = np.full(len(absent), np.nan)
    approximate = np.ones(len(absent), bool)
    if complete is not None:
        ends = model.prepared.sample_rows(model.moments.lag)
        tests = significance(complete, model.prepared, ends, upper(model.moments.pair_share))
        p_values, bounds = tests.p_values, tests.bounds
        work.tick()
        changes, approximate = model.score_changes(complete, Work(work.on_tick))
    covariance = model.moments.shortened(0).matrix
    deviations = np.sqrt(covariance.diagonal())
    names = np.array(model.space.names, object)
    table = model.space.table(
        verdict=np.select([~absent, (bounds < NEGLIGIBLE) & ~apart], ["linked", "negligible"], "undecided"),
        strength=strengths.overall,
        strength_slow=strengths.slow,
        strength_fast=strengths.fast,
        peak_period=strengths.peak_period,
        sign=strengths.sign.astype(int),
        correlation=upper(covariance / np.outer(deviations, deviations)),
        coherence=strengths.coherence,
        score_change=changes,
        approximate=approximate & ~apart,
        p_value=p_values,
        bound=np.where(absent, bounds, np.nan),
        through=[tuple(names[route]) for route in _routes(squareform(strengths.overall))],
        **_cautions(model, strengths, complete, changes),
    )
    table.loc[apart[table.index], ["correlation", "coherence", "score_change", "p_value", "bound"]] = np.nan
    return table


def _complete_fit(model: Model, work: Work) -> DualPoint | None:
    """The model with every edge, which the tests rest on. A penalised fit may have too few rows for it."""
    moments = model.moments.shortened(model.lag)
    if moments.samples < len(moments.matrix) + moments.channel_count:
        return None
    dual = dual_of(moments, work)
    return dual.at(dual.layout.zeros())


def _cautions(model: Model, strengths: Strengths, complete: DualPoint | None, changes: Floats) -> dict[str, Any]:
    """The columns that say how an edge, or its absence, can mislead."""
    prepared, absent = model.prepared, model.estimate.absent
    ends = prepared.sample_rows(model.moments.lag)
    # BIC's price even under another criterion: the cautions ask whether a link stands clear of chance.
    shares = upper(model.moments.pair_share).clip(1 / len(ends), 1)
    prices = (2 * model.lag + 1) * np.log(len(ends)) / (shares * len(ends))
    matrix = squareform(strengths.overall)
    effects = cautions.common_effects(strengths, matrix, prices)
    noisy, episodes = np.full(len(absent), cautions.NOBODY), {}
    if complete is not None:
        noisy = cautions.noisy_neighbours(complete, matrix, prices)
        episodes = cautions.episodes(complete, prepared, ends, absent & ~(changes <= 0), prices)
    raised = {
        "derived": strengths.overall > cautions.DERIVED,
        "episodes": np.isin(np.arange(len(absent)), list(episodes)),
        "common_effect": effects != cautions.NOBODY,
        "noise": noisy != cautions.NOBODY,
    }
    names, pairs = np.array([*model.space.names, ""], object), range(len(absent))
    return {
        "cautions": [tuple(name for name in raised if raised[name][pair]) for pair in pairs],
        "noise_in": names[noisy],
        "common_effect": names[effects],
        "episodes": [_labels(prepared, episodes[pair]) if pair in episodes else () for pair in pairs],
    }


def _routes(matrix: Floats) -> list[list[int]]:
    """For each absent pair, the channels on the chain of edges between them with the largest product of strengths."""
    lengths = 1e-9 - np.log(matrix, where=matrix > 0, out=np.full_like(matrix, -np.inf))
    towards = dijkstra(lengths, return_predecessors=True)[1].tolist()
    routes = []
    for a, b in zip(*np.triu_indices(len(matrix), 1), strict=True):
        route, place = [], a
        while not matrix[a, b] and (place := towards[b][place]) >= 0 and place != b:
            route.append(int(place))
        routes.append(route)
    return routes


def _labels(prepared: Prepared, rows: Integers) -> tuple[str, ...]:
    if prepared.step is None:
        return tuple(f"row {row}" for row in prepared.index[rows])
    spelling = "%Y-%m-%d" if prepared.step >= pd.Timedelta(days=1) else "%Y-%m-%d %H:%M"
    return tuple(time.strftime(spelling) for time in prepared.index[rows])
