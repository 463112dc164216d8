"""Networks that are hidden by noisy sensors or by common drivers."""

from typing import NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
from scipy.signal import lfilter

from cigraph.simulation import process_on, random_process


class Case(NamedTuple):
    series: pd.DataFrame
    graph: nx.Graph
    drivers: int = 0


def _persistent(random: np.random.Generator, rows: int, least: float, most: float) -> np.ndarray:
    memory = random.uniform(least, most)
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal(rows + 200))[200:]


def _tree(random: np.random.Generator, channels: int, is_chain: bool) -> list[tuple[int, int]]:
    return [(child - 1 if is_chain else int(random.integers(child)), child) for child in range(1, channels)]


def _case(values: np.ndarray, edges: list[tuple[int, int]], drivers: int = 0) -> Case:
    names = [f"x{number + 1}" for number in range(values.shape[1])]
    graph = nx.empty_graph(names)
    graph.add_edges_from((names[a], names[b]) for a, b in edges)
    return Case(pd.DataFrame(values, pd.date_range("2024-01-01", periods=len(values), freq="h"), names), graph, drivers)


def _passed_down(random: np.random.Generator, shocks: np.ndarray, edges: list[tuple[int, int]]) -> np.ndarray:
    """Each channel follows its own last value and its parent's."""
    transition, values = np.diag(random.uniform(0.4, 0.8, shocks.shape[1])), shocks.copy()
    for parent, child in edges:
        transition[child, parent] = random.uniform(0.3, 0.5) * random.choice([-1, 1])
    for row in range(1, len(values)):
        values[row] += transition @ values[row - 1]
    return values


def noisy_tree(seed: int, rows: int = 8760) -> Case:
    """A chain or a tree of 6–8 channels, linked at once, after a step or both, with noise of 15–45% of the signal."""
    random = np.random.default_rng([seed, 1])
    channels = int(random.integers(6, 9))
    edges = _tree(random, channels, is_chain=seed % 2 == 0)
    if seed % 3 == 0:
        values = np.column_stack([_persistent(random, rows, 0.6, 0.9) for _ in range(channels)])
        for parent, child in edges:
            values[:, child] += values[:, parent] / values[:, parent].std() * random.uniform(0.8, 1.4)
    elif seed % 3 == 1:
        values = _passed_down(random, random.standard_normal((rows, channels)), edges)
    else:
        names = list(map(str, range(channels)))
        values = process_on(names, [(str(a), str(b)) for a, b in edges], 2, random).sample(rows, random).to_numpy()
    noise = np.sqrt(random.uniform(0.15, 0.45, channels)) * random.standard_normal(values.shape)
    return _case(values / values.std(axis=0) + noise, edges)


def driven(seed: int, channels: int, drivers: int, kind: str = "added", rows: int = 4000) -> Case:
    """The drivers are "added" to the readings, added with "delays" of up to two steps, or "fed in" to the network."""
    random = np.random.default_rng([seed, channels, drivers])
    courses = np.column_stack([_persistent(random, rows, 0, 0.9) for _ in range(drivers)])
    loadings = random.uniform(0.4, 1, (drivers, channels)) * random.choice([-1, 1], (drivers, channels))
    if seed % 2:
        loadings[0] = np.abs(loadings[0])
    if kind == "fed in":
        edges = _tree(random, channels, is_chain=False)
        shocks = random.standard_normal((rows, channels)) + courses @ loadings
        return _case(_passed_down(random, shocks, edges), edges, drivers)
    process = random_process(channels, seed=random)
    series, delays = process.sample(rows, random), random.integers(3 if kind == "delays" else 1, size=loadings.shape)
    added = sum(np.roll(courses, delay, axis=0) @ (loadings * (delays == delay)) for delay in range(3))
    return Case(series / series.std() + added, process.graph, drivers)


def clean(seed: int) -> Case:
    random = np.random.default_rng([seed, 2])
    process = random_process(int(random.choice([5, 8, 12, 20])), int(random.integers(1, 4)), seed=random)
    return Case(process.sample(int(random.choice([500, 2000, 8760])), random), process.graph)
