"""Edge errors and time beside other tools, on the same simulated series. This takes about ten minutes.

Each cell has two series of lag 2: one drawn with a sparse inverse spectrum, which suits us, and one with sparse
coefficients, which suits PCMCI+. On messy series the peers get the usual cleaning by hand, outside their clock.
"""

import itertools
import signal
import warnings
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.covariance import GraphicalLassoCV
from statsmodels.tsa.api import VAR
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

import cigraph
from benchmarks.measure import Table, timed
from benchmarks.networks import edge_errors
from cigraph.numerics import Flags
from cigraph.simulation import Process, random_process

LAG = 2
PATIENCE = 40  # processor seconds for one series


def tables() -> Iterator[Table]:
    methods: dict[str, Callable[[pd.DataFrame], nx.Graph]] = {
        "cigraph": lambda frame: cigraph.rank_graphs(frame).best.graph,
        "cigraph, local, top 1": lambda frame: cigraph.rank_graphs(frame, top=1, search="local").best.graph,
        "GraphicalLassoCV": _graphical_lasso,
        "VAR": _var,
        "PCMCI+": _pcmci,
    }
    for messy in (False, True):
        rows, too_slow = [], set()
        for channels, length in itertools.product((10, 20, 50), (500, 2000, 8760)):
            random = np.random.default_rng([channels, length])
            processes = (random_process(channels, LAG, seed=random), _sparse_var(channels, random))
            frames = [process.sample(length, random) for process in processes]
            frames = [_spoiled(frame, random) for frame in frames] if messy else frames
            cells = []
            for name, method in methods.items():
                given = frames if name.startswith("cigraph") else [_by_hand(frame, messy) for frame in frames]
                cell = None if (name, channels) in too_slow else _cell(method, given, processes)
                if not cell:
                    too_slow.add((name, channels))
                cells.append(cell or f"over {PATIENCE} s")
            rows.append((channels, length, *cells))
        title = f"Edge F1 (wrong pairs), seconds: {'cycles, gaps and spikes' if messy else 'clean series'}"
        yield Table(title, ("Channels", "Rows", *methods), rows)


def _cell(
    method: Callable[[pd.DataFrame], nx.Graph], frames: list[pd.DataFrame], processes: tuple[Process, ...]
) -> str | None:
    def give_up(*_: object) -> None:
        raise KeyboardInterrupt  # passes through libraries that catch Exception

    signal.signal(signal.SIGPROF, give_up)
    results = []
    for frame, process in zip(frames, processes, strict=True):
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            with warnings.catch_warnings(action="ignore"):
                seconds, graph = timed(partial(method, frame))
        except KeyboardInterrupt:
            if signal.getitimer(signal.ITIMER_PROF)[0]:
                raise
            return None
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        results.append((*edge_errors(graph, process.graph), seconds))
    errors, f1, seconds = np.mean(results, axis=0)
    return f"{f1:.2f} ({errors * len(results):.0f}), {seconds:.2g}"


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


def _graphical_lasso(frame: pd.DataFrame) -> nx.Graph:
    return _graph(list(frame), GraphicalLassoCV().fit(frame).precision_ != 0)


def _var(frame: pd.DataFrame) -> nx.Graph:
    """The lag by AIC, and the mean partial coherence against its χ² law, at 5% over all pairs."""
    length, channels = frame.shape
    model = VAR(frame.to_numpy())
    lag = max(model.select_order(min(8, length // (3 * channels))).aic, 1)
    fit = model.fit(lag)
    transfer = np.fft.rfft(np.concatenate([np.eye(channels)[None], -fit.coefs]), 128, axis=0)
    inverse = transfer.conj().mT @ np.linalg.inv(fit.sigma_u) @ transfer
    diagonal = inverse.diagonal(axis1=1, axis2=2).real
    strength = (np.abs(inverse) ** 2 / (diagonal[:, :, None] * diagonal[:, None])).mean(axis=0)
    level = stats.chi2.isf(0.05 / (channels * (channels - 1) / 2), 2 * lag + 1)
    return _graph(list(frame), (length - channels * (lag + 1)) * strength > level)


def _pcmci(frame: pd.DataFrame) -> nx.Graph:
    """Partial correlation tests, told the true lag, with false discoveries held at 1%."""
    search = PCMCI(DataFrame(frame.to_numpy()), ParCorr())
    links = search.run_pcmciplus(tau_max=LAG, pc_alpha=0.01, fdr_method="fdr_bh")["graph"]
    return _graph(list(frame), _moralised((links == "-->").any(axis=2).T) | (links != "").any(axis=2))
