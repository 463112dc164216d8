"""Figures 1 and 2 of Songsiri, Dahl and Vandenberghe, and table 1 of Lie and Suzuki, on models of our own."""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from typing import TypeVar

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.api.penalised import solve_multiperiod
from cigraph.estimators.autoregressive.fitting.fit import fit_fully
from cigraph.estimators.autoregressive.fitting.newton import TIGHT, maximise
from cigraph.estimators.autoregressive.fitting.relaxation import solve_relaxation
from cigraph.model.autoregression.dual import Dual
from cigraph.model.autoregression.layout import layout_of
from cigraph.model.spectra import inverse_spectrum, midpoint_frequencies
from cigraph.numerics import Flags, Floats, one_blas_thread, upper
from cigraph.preparation.moments import lag_vectors
from cigraph.progress import Progress, ProgressCallback, silent
from cigraph.simulation import Process, random_process
from cigraph.work import Work

Case = TypeVar("Case")

FULL_SERIES, QUICK_SERIES = 50, 10  # for each point of a figure
MODELS = ((3, 4), (3, 8), (4, 6), (4, 10))  # (channels, lag)
SAMPLES_PER_ROW = (1.1, 1.3, 1.6, 2, 3, 5, 10)  # of R, which is singular below 1
RANK_TOLERANCE = 1e-5  # ten times the accuracy asked of scs
SAMPLES = (75, 100, 150, 250, 500, 1000, 2000, 4000)
LAMBDA1, LAMBDA2 = 0.1, 0.01
# Lie and Suzuki's seconds for (ADMM, quadratic approximation), by (n, T).
PUBLISHED_SECONDS = {
    (20, 1): (179.65, 0.75),
    (20, 2): (418.25, 1.9),
    (20, 3): (876.94, 5.71),
    (30, 1): (283.0, 2.11),
    (30, 2): (739.43, 4.22),
    (30, 3): (1725.67, 12.84),
}


@one_blas_thread()
def exactness(series: int = FULL_SERIES, progress: ProgressCallback = silent) -> pd.DataFrame:
    """Figure 1: the share of series for which the relaxation's solution has rank n, by model and sample size."""
    processes = {model: random_process(*model, seed=1) for model in MODELS}
    rows = []
    for (n, lag), ratio, seed in _followed(list(product(MODELS, SAMPLES_PER_ROW, range(series))), "Figure 1", progress):
        process, samples = processes[n, lag], round(ratio * n * (lag + 1))
        rows.append((n, lag, samples, has_rank_n(_dual(process, samples, seed), _absent(process))))
    table = pd.DataFrame(rows, columns=["channels", "lag", "samples", "rank_n"])
    return table.groupby(["channels", "lag", "samples"]).mean().reset_index()


def has_rank_n(dual: Dual, absent: Flags) -> bool:
    """Newton's certificate proves rank n. Where Newton stalls, the relaxation is solved and its rank read off."""
    if maximise(dual.origin(), absent, TIGHT)[1]:
        return True
    relaxed = solve_relaxation(dual, absent, eps=RANK_TOLERANCE / 10, max_iters=5000)
    return relaxed is not None and relaxed.excess < RANK_TOLERANCE


@one_blas_thread()
def convergence(series: int = FULL_SERIES, progress: ProgressCallback = silent) -> pd.DataFrame:
    """Figure 2: the mean divergence from the true model, with and without its graph, for n = p = 6."""
    process = random_process(6, lag=6, seed=1)
    rows = []
    for samples, seed in _followed(list(product(SAMPLES, range(series))), "Figure 2", progress):
        free = _dual(process, samples, seed).origin()
        fits = (fit_fully(free, _absent(process), ask_cvxpy=False), free)
        rows.append((samples, *(divergence(process.polynomial, fit.polynomial) for fit in fits)))
    return (
        pd.DataFrame(rows, columns=["samples", "constrained", "unconstrained"]).groupby("samples").mean().reset_index()
    )


def divergence(truth: Floats, estimate: Floats) -> float:
    """The Kullback–Leibler rate between two models B: the mean over frequency of ½(tr M − log det M − n), M = S Ŝ⁻¹."""
    frequencies = midpoint_frequencies(256)
    ratio = np.linalg.solve(inverse_spectrum(truth, frequencies), inverse_spectrum(estimate, frequencies))
    return float(np.mean(np.linalg.trace(ratio).real - np.linalg.slogdet(ratio).logabsdet) - len(truth)) / 2


@one_blas_thread()
def solver_race(series: int = FULL_SERIES, progress: ProgressCallback = silent) -> pd.DataFrame:
    """Table 1: both solvers' median seconds to the same duality gap, their mean minima, and the largest difference."""
    rows = []
    for (n, periods), seed in _followed(list(product(PUBLISHED_SECONDS, range(series))), "Table 1", progress):
        values = random_process(n, lag=2, seed=seed).sample(1000, seed).to_numpy()
        covariance = np.corrcoef(lag_vectors(values, periods - 1, np.arange(periods - 1, len(values))).T)
        seconds, minima = [], []
        for solver in ("admm", "quadratic"):
            start = time.thread_time()
            minima.append(solve_multiperiod(covariance, periods, LAMBDA1, LAMBDA2, solver).objective)
            seconds.append(time.thread_time() - start)
        rows.append((n, periods, *seconds, *minima, np.ptp(minima), *PUBLISHED_SECONDS[n, periods]))
    means = ["admm_minimum", "quadratic_minimum"]
    columns = ["admm", "quadratic", *means, "difference", "published_admm", "published_quadratic"]
    cases = pd.DataFrame(rows, columns=["channels", "periods", *columns]).groupby(["channels", "periods"])
    # Medians, because the first solve also loads compiled code.
    summaries = dict.fromkeys(columns, "median") | dict.fromkeys(means, "mean") | {"difference": "max"}
    return cases.agg(summaries).reset_index()


def _followed(cases: Sequence[Case], stage: str, progress: ProgressCallback) -> Iterator[Case]:
    for done, case in enumerate(cases):
        progress(Progress(stage, done / len(cases)))
        yield case


def _dual(process: Process, samples: int, seed: int) -> Dual:
    """The paper's R = H Hᵀ / N for one series. The true mean is zero, so none is subtracted."""
    lag = process.lag
    values = process.sample(samples + lag, np.random.default_rng([seed, samples])).to_numpy()
    windows = lag_vectors(values, lag, np.arange(lag, len(values)))
    return Dual(windows.T @ windows / samples, layout_of(values.shape[1], lag), Work())


def _absent(process: Process) -> Flags:
    return upper(nx.to_numpy_array(process.graph)) == 0
