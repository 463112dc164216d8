"""The series of each lesson, and what the estimators make of them. All are seeded: a class sees the same picture."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.api.penalised import fit_multiperiod
from cigraph.api.preparation import prepare
from cigraph.api.ranking import fit_graph, rank_graphs
from cigraph.model.base import Model
from cigraph.model.space import Pair
from cigraph.numerics import Floats, upper
from cigraph.simulation import process_on

ROWS = 2000
DRAWN_CHANNELS = tuple("ABCDE")
DRAWN_ROWS = (30, 60, 125, 250, 500, 1000, 2000, 4000, 8000)
PENALTIES = (0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.3)


@dataclass(frozen=True, eq=False)
class Recovery:
    """A graph that was found, beside the one that made the data."""

    truth: nx.Graph
    found: nx.Graph

    @property
    def right(self) -> list[Pair]:
        return [edge for edge in self.found.edges if self.truth.has_edge(*edge)]

    @property
    def false(self) -> list[Pair]:
        return [edge for edge in self.found.edges if not self.truth.has_edge(*edge)]

    @property
    def missed(self) -> list[Pair]:
        return [edge for edge in self.truth.edges if not self.found.has_edge(*edge)]

    @property
    def is_exact(self) -> bool:
        return not self.false and not self.missed

    @property
    def summary(self) -> str:
        if self.is_exact:
            return "Exactly right"
        return f"{len(self.right)} right, {len(self.false)} false, {len(self.missed)} missed"


@dataclass(frozen=True, eq=False)
class Trial(Recovery):
    """A recovery by the best model of a series."""

    series: pd.DataFrame
    model: Model


def trial(
    series: pd.DataFrame, edges: Iterable[Pair], lags: str = "1-4", plain: bool = True, model: str = "measured"
) -> Trial:
    best = rank_graphs(series, lags, top=1, plain=plain, model=model, slower_steps=False).best
    return Trial(nx.Graph(list(edges)), best.graph, series, best)


def swings(memory: float, count: int, seed: int) -> Floats:
    """Independent series of unit variance, each keeping this share of its last value: (count, ROWS)."""
    values = np.random.default_rng(seed).standard_normal((ROWS, count))
    for row in range(1, ROWS):
        values[row] = memory * values[row - 1] + np.sqrt(1 - memory**2) * values[row]
    return values.T


def hourly(**channels: Floats) -> pd.DataFrame:
    return pd.DataFrame(channels, pd.date_range("2024-01-01", periods=ROWS, freq="h", name="time"))


def chain(coupling: float, shortcut: bool) -> Trial:
    """Traffic makes exhaust and exhaust makes haze. With the shortcut, traffic also raises haze itself, as dust."""
    traffic, own = swings(0.8, 1, seed=31)[0], swings(0.2, 2, seed=32)
    exhaust = coupling * traffic + own[0]
    haze = coupling * exhaust + own[1]
    edges = [("Traffic", "Exhaust"), ("Exhaust", "Haze")]
    if shortcut:
        haze += 2 * traffic
        edges.append(("Traffic", "Haze"))
    return trial(hourly(Traffic=traffic, Exhaust=exhaust, Haze=haze), edges)


def delayed(hours: int) -> tuple[Trial, Trial]:
    """Rain reaches a river and a well after the same delay. The graphs without time (lag 0), and with it."""
    rain, *own = swings(0.0, 3, seed=3)
    arriving = 1.5 * np.roll(rain, hours)
    series = hourly(River=arriving + own[0], Rain=rain, Well=arriving + own[1])
    edges = [("Rain", "River"), ("Rain", "Well")]
    return trial(series, edges, lags="0"), trial(series, edges)


def growing(edges: Iterable[Pair]) -> dict[int, Recovery]:
    """What is found in ever longer starts of one series with these edges, by the number of rows."""
    process = process_on(DRAWN_CHANNELS, edges, lag=1, seed=4)
    series = process.sample(DRAWN_ROWS[-1], seed=5)
    found = (rank_graphs(series[:rows], lags="1-2", top=1, search="local", plain=True) for rows in DRAWN_ROWS)
    return {rows: Recovery(process.graph, ranking.best.graph) for rows, ranking in zip(DRAWN_ROWS, found, strict=True)}


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """Two ways to a sparse graph, on one series."""

    scores: pd.DataFrame  # by number of edges: misfit, price, and their sum, the BIC, each up to a constant
    by_edges: tuple[Recovery, ...]
    sizes: pd.DataFrame  # by penalty: a column for each pair
    by_penalty: dict[float, Recovery]


def tradeoff() -> Tradeoff:
    process = process_on("ABCDEF", [("A", "B"), ("B", "C"), ("C", "D"), ("D", "E"), ("B", "F")], lag=1, seed=10)
    prepared = prepare(process.sample(600, seed=7))
    strongest_first = sorted(fit_graph(prepared, 1).graph.edges(data="strength"), key=lambda edge: -edge[2])
    pairs = [(a, b) for a, b, _ in strongest_first]
    models = [fit_graph(prepared, 1, absent=pairs[count:]) for count in range(len(pairs) + 1)]
    misfit = np.array([2 * (models[-1].log_likelihood - model.log_likelihood) for model in models])
    price = np.array([model.score + 2 * model.log_likelihood for model in models])
    scores = pd.DataFrame({"misfit": misfit, "price": price - price[0], "score": misfit + price - price[0]})

    fits = {penalty: fit_multiperiod(prepared, periods=2, lambda1=penalty) for penalty in PENALTIES}
    largest = [np.abs(fit.solution.link_sizes).max(axis=0) for fit in fits.values()]
    sizes = [upper(np.maximum(matrix, matrix.T)) for matrix in largest]
    return Tradeoff(
        scores,
        tuple(Recovery(process.graph, model.graph) for model in models),
        pd.DataFrame(sizes, PENALTIES, pd.MultiIndex.from_tuples(combinations(prepared.channels, 2))),
        {penalty: Recovery(process.graph, fit.graph) for penalty, fit in fits.items()},
    )
