"""Autoregressive processes with a known graph, and series drawn from them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.model.autoregression.dual import Dual, transition_of
from cigraph.model.autoregression.layout import layout_of
from cigraph.model.spectra import edge_strengths
from cigraph.numerics import Floats
from cigraph.work import Work

GRID = 512  # frequencies from which autocovariances are computed
DRIVER_MEMORY = 0.7
Seed = int | np.random.Generator


@dataclass(frozen=True, eq=False)
class Process:
    """A stable autoregression. Each edge of `graph` has its true `strength`, the mean squared partial coherence."""

    graph: nx.Graph
    polynomial: Floats  # B = [B_p … B_0], with B applied to a lag vector white

    @property
    def lag(self) -> int:
        return self.polynomial.shape[1] // len(self.polynomial) - 1

    def sample(self, rows: int, seed: Seed = 0) -> pd.DataFrame:
        """An hourly series that starts on a Monday."""
        n, lag, burn_in = len(self.polynomial), self.lag, 500
        mixing = np.linalg.inv(self.polynomial[:, -n:])
        transition = transition_of(self.polynomial)
        values = np.random.default_rng(seed).standard_normal((burn_in + rows, n)) @ mixing.T
        for row in range(lag, len(values)):
            values[row] += transition @ values[row - lag : row].ravel()
        index = pd.date_range("2024-01-01", periods=rows, freq="h", name="time")
        return pd.DataFrame(values[burn_in:], index=index, columns=list(self.graph))


def as_sensed(signals: pd.DataFrame, drivers: int, noise: float, seed: Seed = 0) -> pd.DataFrame:
    """With slow drivers added, each about half as large as a channel's own signal, and then white noise."""
    if not (drivers or noise):
        return signals
    random, (rows, n) = np.random.default_rng(seed), signals.shape
    courses = random.standard_normal((rows, drivers))
    for row in range(1, rows):
        courses[row] = DRIVER_MEMORY * courses[row - 1] + np.sqrt(1 - DRIVER_MEMORY**2) * courses[row]
    loadings = random.uniform(0.5, 1, (drivers, n))
    loadings[1:] *= random.choice([-1, 1], (max(drivers - 1, 0), n))  # or the drivers would all look alike
    added = courses @ loadings + np.sqrt(noise) * random.standard_normal((rows, n))
    return signals + added * signals.std(ddof=0).to_numpy()


def random_process(channels: int, lag: int = 2, edges: int | None = None, seed: Seed = 0) -> Process:
    """A process on a random graph, by default with one and a quarter edges a channel."""
    random = np.random.default_rng(seed)
    names = [f"x{number + 1}" for number in range(channels)]
    first, second = np.triu_indices(channels, 1)
    count = min(len(first) // 2, round(1.25 * channels)) if edges is None else edges
    chosen = np.sort(random.choice(len(first), count, replace=False))
    return process_on(names, [(names[first[pair]], names[second[pair]]) for pair in chosen], lag, random)


def process_on(channels: Sequence[str], edges: Iterable[tuple[str, str]], lag: int = 2, seed: Seed = 0) -> Process:
    """Draw an inverse spectrum with this pattern, make it positive definite, and solve Yule–Walker for its B."""
    random = np.random.default_rng(seed)
    graph = nx.Graph()
    graph.add_nodes_from(channels)
    graph.add_edges_from(edges)
    n, pattern = len(channels), nx.to_numpy_array(graph, nodelist=channels)
    # Smaller coefficients at busy channels keep one hub from forcing every diagonal up, which would weaken all edges.
    ease = np.maximum(pattern.sum(axis=1), 1) ** -0.25
    terms = random.uniform(0.5, 1, (lag + 1, n, n)) * random.choice([-1, 1], (lag + 1, n, n))
    terms *= pattern * np.outer(ease, ease) + 0.7 * np.eye(n)
    terms[0] = np.triu(terms[0], 1)
    half = np.fft.rfft(terms, GRID, axis=0)
    inverse = half + half.conj().mT
    lowest = np.linalg.eigvalsh(inverse).min()
    inverse += (0.1 - 1.05 * lowest) * np.eye(n)
    autocovariances = np.fft.irfft(np.linalg.inv(inverse), GRID, axis=0)
    times = np.arange(lag + 1)
    moments = autocovariances[times[:, None] - times].transpose(0, 2, 1, 3).reshape(n * (lag + 1), -1)
    polynomial = Dual(moments, layout_of(n, lag), Work()).origin().polynomial.copy()
    strengths = edge_strengths(polynomial)
    for a, b in graph.edges:
        graph.edges[a, b]["strength"] = float(strengths[channels.index(a), channels.index(b)])
    return Process(graph, polynomial)
