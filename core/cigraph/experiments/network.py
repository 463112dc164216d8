"""A simulated network of air-quality sites under one weather station, whose graph of sites is known."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.spatial.distance import pdist, squareform

from cigraph.numerics import Floats

SITES = ("High Street", "Park", "Harbour", "School", "Airfield", "Hill", "Ring Road", "Old Town", "Mill", "Farm")
LATITUDE, LONGITUDE = 50.0, -20.0  # in the open sea, so that nobody takes the town for a real one
MEMORIES = (0.6, 0.7, 0.9)  # of NO, NO2 and PM2.5
AT_ONE_SITE = np.array([[0, 1, 0.3], [1, 0, 0.4], [0.3, 0.4, 0]])  # how closely those three are tied
BETWEEN_SITES = np.diag([0.3, 0.7, 1.0])


@dataclass(frozen=True)
class Network:
    table: pd.DataFrame  # long, as agencies publish it: a row for each site and hour, and the weather at every site
    graph: nx.Graph  # of the sites, each with its nearest neighbours


def simulate_network(sites: int = 5, rows: int = 3000, seed: int = 0) -> Network:
    """Wind thins the pollution everywhere, and a southerly one traps NO at the first site, as in a street canyon."""
    random = np.random.default_rng(seed)
    names, places = SITES[:sites], _spread_out(random, sites)
    tree = nx.minimum_spanning_tree(nx.from_numpy_array(squareform(pdist(places))))
    speed = np.exp(1.2 + 0.35 * _persistent(random.standard_normal(rows), 0.95))
    east, north = (_persistent(random.standard_normal(rows), 0.97) for _ in range(2))
    direction = np.arctan2(east, north)

    ties = np.kron(np.eye(sites), AT_ONE_SITE) + np.kron(nx.to_numpy_array(tree, weight=None), BETWEEN_SITES)
    precision = np.diag(ties.sum(axis=1) + 0.25) - ties
    shocks = random.multivariate_normal(np.zeros(len(ties)), np.linalg.inv(precision), rows, method="cholesky")
    shocks = shocks.reshape(rows, sites, 3) - 0.25 * ((speed - speed.mean()) / speed.std())[:, None, None]
    shocks[:, 0, 0] -= 0.8 * np.cos(direction)
    times = pd.date_range("2024-01-01", periods=rows, freq="h")
    traffic = np.cos(4 * np.pi * (times.hour.to_numpy() - 8) / 24)[:, None] * random.uniform(0.3, 1, sites)
    no, no2, pm = (_persistent(shocks[..., kind], memory) for kind, memory in enumerate(MEMORIES))
    no, no2, pm = 45 + 6 * (no + traffic), 40 + 6 * (no2 + traffic), 25 + 3 * pm

    weather = {"ws": speed.round(1), "wd": np.degrees(direction).round() % 360}
    tables = [
        pd.DataFrame(
            {
                "date": times,
                "site": name,
                "latitude": round(LATITUDE + 0.09 * places[site, 1], 4),
                "longitude": round(LONGITUDE + 0.14 * places[site, 0], 4),
                "nox": (no + no2)[:, site].round(1),
                "no2": no2[:, site].round(1),
                "pm2.5": pm[:, site].round(1),
                **weather,
            }
        )
        for site, name in enumerate(names)
    ]
    return Network(pd.concat(tables, ignore_index=True), nx.Graph((names[a], names[b]) for a, b in tree.edges))


def _spread_out(random: np.random.Generator, sites: int) -> Floats:
    """Places in a unit square, of which no two are close."""
    return max(random.uniform(size=(20, sites, 2)), key=lambda places: pdist(places).min())


def _persistent(shocks: Floats, memory: float) -> Floats:
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)
