"""Simulated series, beside other tools.

Each row has six series of lag 2 with a known graph. Nothing was tuned on them, though the defaults were developed on
other seeds of the same simulators. All links are scored, not only the main ones, and counts are added over the six
series before F1 is taken.

Three of the six have **a sparse graph** but dense coefficients, which is cigraph's own model. PCMCI+ looks for the
coefficients, so it finds many real effects there that count as false. The other three have **sparse coefficients**,
which is the model of PCMCI+.

The messy series also have a daily cycle that changes with the season, three shared spikes, 5% of values lost and an
outage in each channel. cigraph gets them raw. For the peers we first subtract each month's hour-of-day medians, drop
outliers and interpolate, and that time is not counted.

- **VAR** is statsmodels' vector autoregression with its lag by AIC. Its mean partial coherence is tested against the
  χ² law, at 5% over all pairs. It does less than cigraph: it does not clean, rank, prove or look at slower steps.
- **PCMCI+** is tigramite's, with partial correlations, the true lag and a false discovery rate of 1%. Two parents of
  one child are joined, as they are in the truth. Its tests are computed from one correlation matrix, which is much
  quicker than its own way, so it is not timed.
- **Graphical lasso** is scikit-learn's `GraphicalLassoCV`, with its partial correlations cut at √(log N / N). It
  ignores time.
"""

import itertools
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.covariance import GraphicalLassoCV

import cigraph
from benchmarks.known_peers import thresholded_var
from benchmarks.measure import Table, timed
from benchmarks.pcmci import pcmci_plus
from benchmarks.underlying import errors
from benchmarks.underlying_cases import Case
from cigraph.numerics import Flags
from cigraph.simulation import Process, random_process

LAG = 2
DRAWS = (1, 2, 3)  # of two series each; draw 0 was in view while the defaults were developed
SIZES = list(itertools.product((10, 20, 50), (500, 2000, 8760)))
KINDS = ("a sparse graph", "sparse coefficients")
TIMED = ("cigraph", "VAR")


def tables() -> Iterator[Table]:
    methods = {"cigraph": _cigraph, "VAR": _var, "PCMCI+": _pcmci, "Graphical lasso": _graphical_lasso}
    wrong = []
    for name, messy in (("Clean", False), ("Messy", True)):
        runs = pd.DataFrame(_runs(methods, messy))
        totals = runs.groupby(["channels", "rows", "tool"])[["found", "wrong", "seconds"]].mean().unstack()
        f1 = 2 * totals["found"] / (2 * totals["found"] + totals["wrong"])
        rows = [
            (*size, *(f"{f1[tool][size]:.2f}" for tool in methods), *(totals["seconds", tool][size] for tool in TIMED))
            for size in SIZES
        ]
        header = ("Channels", "Rows", *(f"F1: {tool}" for tool in methods), *(f"Seconds: {tool}" for tool in TIMED))
        yield Table(f"{name} series", header, rows, "Seconds are the mean for one series.")
        by_kind = runs.groupby(["kind", "tool"])["wrong"].sum()
        wrong += [(f"{name}, with {kind}", *(int(by_kind[kind, tool]) for tool in methods)) for kind in KINDS]
    yield Table("Wrong pairs in all", ("Series", *methods), wrong)


def _runs(methods: dict[str, Callable[[pd.DataFrame], nx.Graph]], messy: bool) -> Iterator[dict[str, object]]:
    for (channels, length), draw in itertools.product(SIZES, DRAWS):
        for kind, case in zip(KINDS, _cases(channels, length, draw, messy), strict=True):
            for tool, method in methods.items():
                given = case.series if tool == "cigraph" else _by_hand(case.series, messy)
                with warnings.catch_warnings(action="ignore"):
                    seconds, graph = timed(partial(method, given))
                found, wrong = errors(graph.edges, case)
                labels = {"channels": channels, "rows": length, "kind": kind, "tool": tool}
                yield labels | {"found": found, "wrong": wrong, "seconds": seconds}


def _cases(channels: int, length: int, draw: int, messy: bool) -> list[Case]:
    random = np.random.default_rng([channels, length, draw])
    processes = (random_process(channels, LAG, seed=random), _sparse_var(channels, random))
    cases = [Case(process.sample(length, random), process.graph) for process in processes]
    return [Case(_spoiled(case.series, random), case.graph) for case in cases] if messy else cases


def _sparse_var(channels: int, random: np.random.Generator) -> Process:
    """Each channel follows its own past and, mostly, that of one or two earlier channels. The truth is moralised."""
    by_lag = np.zeros((LAG, channels, channels))
    by_lag[0] = np.diag(random.uniform(0.2, 0.7, channels))
    for child in range(1, channels):
        for parent in random.choice(child, min(child, random.choice([0, 1, 1, 2])), replace=False):
            by_lag[random.integers(LAG), child, parent] = random.uniform(0.3, 0.5) * random.choice([-1, 1])
    names = [f"x{number + 1}" for number in range(channels)]
    return Process(_graph(names, _moralised(by_lag.any(axis=0))), np.hstack([*-by_lag[::-1], np.eye(channels)]))


def _spoiled(frame: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """A daily cycle that swells with the season, three shared spikes, 5% lost at random and one outage a channel."""
    (length, channels), hours = frame.shape, np.arange(len(frame))[:, None]
    phases = random.uniform(0, 24, channels)
    day = np.sin(2 * np.pi * (hours - phases) / 24) + 0.5 * np.sin(4 * np.pi * (hours + phases) / 24)
    values = frame.to_numpy() / frame.std().to_numpy() + day * (2 + np.sin(2 * np.pi * hours / 8760))
    values[random.choice(length, 3)] += 20
    values[random.random(values.shape) < 0.05] = np.nan
    values[np.abs(hours - random.integers(length, size=channels)) < length / 50] = np.nan
    return pd.DataFrame(values, frame.index, frame.columns)


def _by_hand(frame: pd.DataFrame, messy: bool) -> pd.DataFrame:
    """Subtract each month's hour-of-day medians, drop outliers, interpolate, standardise."""
    if messy:
        frame = frame - frame.groupby([frame.index.month, frame.index.hour]).transform("median")
        frame = frame.mask(frame.abs() > 4 * 1.4826 * frame.abs().median()).interpolate(limit_direction="both")
    return (frame - frame.mean()) / frame.std()


def _graph(names: list[str], linked: Flags) -> nx.Graph:
    matrix = (linked | linked.T) & ~np.eye(len(names), dtype=bool)
    return nx.from_pandas_adjacency(pd.DataFrame(matrix, names, names))


def _moralised(parents: Flags) -> Flags:
    """`parents[child, parent]`; two parents of one child are joined."""
    family = (parents | np.eye(len(parents), dtype=bool)).astype(int)
    return family.T @ family > 0


def _cigraph(frame: pd.DataFrame) -> nx.Graph:
    return cigraph.rank_graphs(frame).graph


def _graphical_lasso(frame: pd.DataFrame) -> nx.Graph:
    precision = GraphicalLassoCV().fit(frame).precision_
    sizes = np.abs(precision) / np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    return _graph(list(frame), sizes > np.sqrt(np.log(len(frame)) / len(frame)))


def _var(frame: pd.DataFrame) -> nx.Graph:
    return _graph(list(frame), thresholded_var(frame, lag=None)[0] > 0)


def _pcmci(frame: pd.DataFrame) -> nx.Graph:
    """Partial correlation tests, told the true lag, with false discoveries held at 1%."""
    links = pcmci_plus(frame, LAG, fdr_method="fdr_bh")["graph"]
    return _graph(list(frame), _moralised((links == "-->").any(axis=2).T) | (links != "").any(axis=2))
