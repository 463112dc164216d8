"""Small series for the tests."""

import numpy as np
import pandas as pd

import cigraph

CHAIN = {frozenset("ab"), frozenset("bc")}


def noise(rows=400, channels=3, freq="h", seed=0, **index_options):
    index = pd.date_range("2024-01-01", periods=rows, freq=freq, **index_options)
    return pd.DataFrame(
        np.random.default_rng(seed).standard_normal((rows, channels)), index, list("abcdefgh")[:channels]
    )


def chain(rows=3000, seed=0):
    """a drives b and b drives c; d is on its own. Whatever spoils b links a with c."""
    transition = np.array([[0.7, 0, 0, 0], [0.6, 0.6, 0, 0], [0, 0.6, 0.5, 0], [0, 0, 0, 0.8]])
    frame = noise(rows, 4, seed=seed)
    values = frame.to_numpy().copy()
    for row in range(1, rows):
        values[row] += transition @ values[row - 1]
    return pd.DataFrame(values / values.std(axis=0), frame.index, frame.columns)


def edges(series, **options):
    ranking = cigraph.rank_graphs(series, lags=range(1, 4), search="local", top=1, **options)
    return {frozenset(edge) for edge in ranking.best.graph.edges}


def notes(prepared):
    return " ".join(prepared.notes)
