"""The public way to a series whose graph is known."""

from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.numerics import one_blas_thread
from cigraph.public import public
from cigraph.settings.simulation import SimulationSettings
from cigraph.simulation import as_sensed, random_process


@public
def simulate(**options: Any) -> tuple[pd.DataFrame, nx.Graph]:
    """Make an hourly series whose graph is known.

    Parameters
    ----------
    **options
        `channels`, `rows`, `lag`, `edges` (how many) and `seed`. `drivers` (how many) and `noise` (a share of the
        variance) hide the network as real sensors do.

    Returns
    -------
    series : DataFrame
    graph : networkx.Graph
        Each edge has its true `strength`.

    Examples
    --------
    >>> frame, truth = cigraph.simulate(channels=5, rows=100, edges=3)
    >>> frame.shape, len(truth.edges)
    ((100, 5), 3)
    """
    settings = SimulationSettings.from_options(options)
    random = np.random.default_rng(settings.seed)
    with one_blas_thread():
        process = random_process(settings.channels, settings.lag, settings.edges, random)
        return as_sensed(process.sample(settings.rows, random), settings.drivers, settings.noise, random), process.graph
