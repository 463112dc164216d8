"""Whole rankings, and how far the proofs reach.

These use the default settings, and the times include the preparation. The simulated graphs have 1.25 edges a channel.
Proofs fail where many pairs are close calls, as in short series and collinear channels, and are not tried above 20
channels. The lag, the edges and the proof are the measured graph's. The column on single flips comes from refitting
every graph that differs from the best in one edge.
"""

from collections.abc import Iterator
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd

import cigraph
from benchmarks.measure import SAMPLES, Table, reference_file, timed
from cigraph.estimators.autoregressive.fitting.newton import ROUGH, maximise
from cigraph.estimators.autoregressive.model import Model
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.ranking import Ranking

REAL = {
    "Air pollution 2006": "air_pollution_2006.csv",
    "Zurich": "zurich_2017_hourly.csv",
    "Beijing stations": "beijing_2015_pm25_12stations.csv",
}


def tables() -> Iterator[Table]:
    yield _simulated()
    frames = {
        "London": cigraph.read(SAMPLES / "london_marylebone_2004_hourly.csv"),
        "ECB returns": cigraph.read(SAMPLES / "ecb_fx_daily_log_returns.csv"),
    }
    frames |= {name: cigraph.read(reference_file(f"series/{file}")) for name, file in REAL.items()}
    yield _real(dict(sorted(frames.items(), key=lambda item: item[1].shape[1])))
    yield _local_against_exact([frames[name] for name in ("London", "Zurich", "Beijing stations", "ECB returns")])


def edge_errors(found: nx.Graph, truth: nx.Graph) -> tuple[int, float]:
    """The number of wrong pairs, and the edge F1."""
    ours, true = ({frozenset(edge) for edge in graph.edges} for graph in (found, truth))
    return len(ours ^ true), 2 * len(ours & true) / (len(ours) + len(true))


def _proof(ranking: Ranking) -> str:
    places = ranking.measured.proved_places
    return {0: "none", 1: "the best"}.get(places, f"top {places}")


def _simulated() -> Table:
    rows = []
    for channels, length in (
        (8, 500),
        (8, 2000),
        (8, 8760),
        (12, 2000),
        (12, 8760),
        (20, 8760),
        (30, 8760),
        (100, 8760),
    ):
        frame, graph = cigraph.simulate(channels=channels, rows=length, lag=3, seed=11)
        seconds, ranking = timed(partial(cigraph.rank_graphs, frame))
        rows.append(
            (channels, length, seconds, edge_errors(ranking.best.graph, graph)[1], ranking.best.lag, _proof(ranking))
        )
    return Table("Simulated networks, true lag 3", ("Channels", "Rows", "Seconds", "Edge F1", "Lag", "Proved"), rows)


def _real(frames: dict[str, pd.DataFrame]) -> Table:
    rows = []
    for name, frame in frames.items():
        ranking = cigraph.rank_graphs(frame, model="measured", slower_steps=False)
        best, channels = ranking.measured.best, len(ranking.channels)
        better = _improving_flips(best)
        rows.append((name, channels, best.lag, len(best.edges), _proof(ranking), better))
    header = ("Series", "Channels", "Lag", "Edges", "Proved", "Single flips that improve it")
    return Table("Real networks", header, rows)


def _improving_flips(model: Model) -> int:
    """By refitting every neighbour."""
    start, graphs = (
        dual_of(model.moments.shortened(model.lag)).at(model.multipliers),
        model.estimate.absent ^ np.eye(len(model.estimate.absent), dtype=bool),
    )
    scores = (model.scoring.score(maximise(start, absent, ROUGH)[0].value, model.lag, absent) for absent in graphs)
    return sum(score < model.score - 0.01 for score in scores)


def _local_against_exact(frames: list[pd.DataFrame], trials: int = 60) -> Table:
    random, rows = np.random.default_rng(0), []

    def simulated() -> pd.DataFrame:
        sizes = {"channels": random.integers(5, 8), "rows": random.choice([300, 1000, 4000])}
        return cigraph.simulate(**sizes, seed=random.integers(10**6))[0]

    def real() -> pd.DataFrame:
        frame, length = frames[random.integers(len(frames))], random.choice([700, 2500])
        start = random.integers(len(frame) - length)
        return frame.iloc[start : start + length, random.choice(frame.shape[1], random.integers(5, 8), replace=False)]

    for name, draw in (("Simulated", simulated), ("Slices of real series", real)):
        agreed = 0
        for _ in range(trials):
            prepared = cigraph.prepare(draw())
            rank = partial(cigraph.rank_graphs, prepared, "1-8", 1, model="measured", slower_steps=False)
            local, exact = rank(search="local"), rank(search="exact")
            agreed += exact.proved and (local.best.lag, local.best.edges) == (exact.best.lag, exact.best.edges)
        rows.append((name, trials, agreed))
    return Table("Local against exact search, 5–7 channels", ("Series", "Trials", "Same best model"), rows)
