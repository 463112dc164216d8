"""The public way to a series whose graph is known."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.numerics import one_blas_thread
from cigraph.settings.simulation import SimulationSettings
from cigraph.simulation import random_process


def simulate(**options: Any) -> tuple[pd.DataFrame, nx.Graph]:
    """An hourly series and its true graph. `options` are `channels`, `rows`, `lag`, `edges` and `seed`."""
    settings = SimulationSettings.from_options(options)
    random = np.random.default_rng(settings.seed)
    with one_blas_thread():
        process = random_process(settings.channels, settings.lag, settings.edges, random)
        return process.sample(settings.rows, random), process.graph
