"""Other tools on the known networks.

These are the files and the scoring of [the known networks](known.md). Every choice for a peer was made with the truth
in view: once for all four folders, which compares with cigraph's defaults, and once for each folder, which no user
could do. The single choice is among the settings that were tried on every folder.

A peer gets the series interpolated and standardised, as it is or as normal scores. We score all of its links, and also
those that pass our rule for main links, and keep whichever is better.

- **VAR** is statsmodels' vector autoregression at lag 1, 2, 3 or by AIC. Its mean partial coherence is tested against
  the χ² law, at 5% over all pairs.
- **GGLasso** fits a sparse plus low-rank precision matrix to rows stacked to lag 0 or 1 (stocks: also 3), with 12
  pairs of penalties.
- **PCMCI+** is tigramite's, with partial correlations at α = 0.01, at lag 1 or 2 (stocks: 1 or 3). So that it
  finishes, it may search over sets of at most three conditions, and its tests are computed from one
  correlation matrix. The benchmark checks that this gives the same answer as its own tests.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import combinations, compress

import numpy as np
import pandas as pd
from gglasso.solver.single_admm_solver import ADMM_SGL
from scipy import stats
from statsmodels.tsa.api import VAR
from tigramite.independence_tests.parcorr import ParCorr

import cigraph
from benchmarks.known_networks import FOLDERS, f1_of, known_in
from benchmarks.measure import Table
from benchmarks.pcmci import pcmci_plus
from cigraph.model.main_links import main_links
from cigraph.numerics import upper

PEERS = ("VAR", "GGLasso", "PCMCI+")
# The strengths, with zero where a tool finds no link, and the ordinary coherences if it has them.
Answer = tuple[np.ndarray, np.ndarray | None]
Method = Callable[[pd.DataFrame], Answer]


def tables() -> Iterator[Table]:
    _check_quick_tests()
    for peer in PEERS:
        yield _peer_table(peer, {folder: _totals(peer, folder) for folder in FOLDERS})


def preparations(series: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """What an analyst would try by hand. Normal scores tame spikes and skew alike."""
    series = series.interpolate(limit_direction="both")
    series = series.loc[:, series.std() > 0]
    versions = {"as it is": series, "normal scores": series.rank().div(len(series) + 1).apply(stats.norm.ppf)}
    return {name: (version - version.mean()) / version.std() for name, version in versions.items()}


def thresholded_var(series: pd.DataFrame, lag: int | None) -> Answer:
    """The mean partial coherence against its χ² law, at 5% over all pairs. Without a lag, AIC chooses one."""
    length, channels = series.shape
    model = VAR(series.to_numpy())
    lag = lag or max(model.select_order(min(8, length // (3 * channels))).aic, 1)
    fit = model.fit(lag)
    transfer = np.fft.rfft(np.concatenate([np.eye(channels)[None], -fit.coefs]), 128, axis=0)
    inverse = transfer.conj().mT @ np.linalg.inv(fit.sigma_u) @ transfer
    strengths, coherences = (_mean_coherence(matrices) for matrices in (inverse, np.linalg.inv(inverse)))
    level = stats.chi2.isf(0.05 / (channels * (channels - 1) / 2), 2 * lag + 1)
    return strengths * ((length - channels * (lag + 1)) * strengths > level), coherences


def _mean_coherence(matrices: np.ndarray) -> np.ndarray:
    diagonal = matrices.diagonal(axis1=1, axis2=2).real
    return (np.abs(matrices) ** 2 / (diagonal[:, :, None] * diagonal[:, None])).mean(axis=0)


def pcmci(series: pd.DataFrame, lag: int, most_conditions: int, test: ParCorr | None = None) -> Answer:
    """PCMCI+ at α = 0.01. A link's strength is its squared partial correlation."""
    # Only the links are scored, and orienting them by the majority rule takes far longer than finding them.
    found = pcmci_plus(series, lag, test, max_conds_dim=most_conditions, contemp_collider_rule="none")
    strengths = (found["val_matrix"] ** 2 * (found["graph"] != "")).max(axis=2)
    return np.maximum(strengths, strengths.T), None


def latent_lasso(series: pd.DataFrame, lag: int, sparsity: float, low_rank: float) -> Answer:
    """GGLasso's sparse plus low-rank precision of the rows stacked with `lag` earlier ones."""
    n = series.shape[1]
    correlations = pd.concat([series.shift(back) for back in range(lag + 1)], axis=1).dropna().corr().to_numpy()
    with redirect_stdout(None):
        solution, _ = ADMM_SGL(correlations, sparsity, np.eye(len(correlations)), latent=True, mu1=low_rank, tol=1e-5)
    sparse = solution["Theta"]
    strengths = (sparse**2 / np.outer(sparse.diagonal(), sparse.diagonal()))[:n].reshape(n, lag + 1, n).max(axis=1)
    return np.maximum(strengths, strengths.T), None


def variants(peer: str, folder: str) -> Iterator[tuple[str, Method]]:
    """The settings that are tried. The stocks' true delays reach 3."""
    if peer == "VAR":
        for lag in (None, 1, 2, 3):
            yield f"lag {lag or 'by AIC'}", partial(thresholded_var, lag=lag)
    elif peer == "PCMCI+":
        for lag in (1, 3) if folder == "stocks" else (1, 2):
            yield f"lag {lag}", partial(pcmci, lag=lag, most_conditions=3)
    else:
        for lag in (0, 1, 3) if folder == "stocks" else (0, 1):
            for sparsity in (0.003, 0.01, 0.03, 0.1):
                for times in (3, 10, 100):
                    method = partial(latent_lasso, lag=lag, sparsity=sparsity, low_rank=times * sparsity)
                    yield f"lag {lag}, λ {sparsity}, μ {times * sparsity:g}", method


def _check_quick_tests() -> None:
    series = preparations(cigraph.read(known_in("servers")[1].path))["as it is"]
    quick, own = (pcmci(series, 2, 3, test)[0] for test in (None, ParCorr()))
    np.testing.assert_allclose(quick, own, atol=1e-9)


def _peer_table(peer: str, totals: dict[str, dict[str, np.ndarray]]) -> Table:
    common = [name for name in totals[FOLDERS[0]] if all(name in each for each in totals.values())]
    overall = max(common, key=lambda name: sum(f1_of(each[name]) for each in totals.values()))
    rows = []
    for folder, each in totals.items():
        best = max(each, key=lambda name: f1_of(each[name]))
        rows.append((folder, f"{f1_of(each[overall]):.2f}", f"{f1_of(each[best]):.2f}", *each[best][1:].tolist(), best))
    header = ("Folder", "F1, one choice for all", "F1, best choice", "Its false", "Its missed", "That choice")
    return Table(peer, header, rows, f"The best single choice for all four folders is: {overall}.")


def _totals(peer: str, folder: str) -> dict[str, np.ndarray]:
    """For each choice: found, false and missed edges."""
    totals: dict[str, np.ndarray] = {}
    for known in known_in(folder):
        for preparation, series in preparations(cigraph.read(known.path)).items():
            for settings, method in variants(peer, folder):
                with warnings.catch_warnings(action="ignore"):
                    try:
                        answer = method(series)
                    except (ValueError, np.linalg.LinAlgError):  # as if it had found nothing
                        answer = np.zeros((series.shape[1],) * 2), None
                for rule, flags in _selections(answer).items():
                    counts = known.counts(compress(combinations(series, 2), flags))
                    name = f"{preparation}, {settings}, {rule}"
                    totals[name] = totals.get(name, 0) + counts
    return totals


def _selections(answer: Answer) -> dict[str, np.ndarray]:
    strengths = upper(answer[0])
    coherence = np.ones(len(strengths)) if answer[1] is None else upper(answer[1])
    return {"all links": strengths > 0, "main links": main_links(strengths, coherence)}
