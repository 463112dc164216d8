"""Other tools' answers on a cleaned table, each as a matrix of strengths, with zero where it finds no link."""

from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.tsa.api import VAR

Answer = tuple[np.ndarray, np.ndarray | None]  # the strengths, and the ordinary coherences if the tool has them
Method = Callable[[pd.DataFrame], Answer]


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


def pcmci(series: pd.DataFrame, lag: int = 2, most_conditions: int | None = None) -> Answer:
    """PCMCI+ with partial correlations at α = 0.01. A link's strength is its squared partial correlation."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    search = PCMCI(DataFrame(series.to_numpy()), ParCorr())
    found = search.run_pcmciplus(tau_max=lag, pc_alpha=0.01, max_conds_dim=most_conditions)
    strengths = (found["val_matrix"] ** 2 * (found["graph"] != "")).max(axis=2)
    return np.maximum(strengths, strengths.T), None


def latent_lasso(series: pd.DataFrame, lag: int, sparsity: float, low_rank: float) -> Answer:
    """GGLasso's sparse plus low-rank precision of the rows stacked with `lag` earlier ones."""
    from gglasso.solver.single_admm_solver import ADMM_SGL

    n = series.shape[1]
    correlations = pd.concat([series.shift(back) for back in range(lag + 1)], axis=1).dropna().corr().to_numpy()
    with redirect_stdout(None):
        solution, _ = ADMM_SGL(correlations, sparsity, np.eye(len(correlations)), latent=True, mu1=low_rank, tol=1e-5)
    sparse = solution["Theta"]
    strengths = (sparse**2 / np.outer(sparse.diagonal(), sparse.diagonal()))[:n].reshape(n, lag + 1, n).max(axis=1)
    return np.maximum(strengths, strengths.T), None


def variants(peer: str, folder: str) -> Iterator[tuple[str, Method]]:
    """The settings that are tried. PCMCI+ does not finish on the stocks unless its conditions are limited."""
    if peer == "VAR":
        for lag in (None, 1, 2, 3):
            yield f"lag {lag or 'by AIC'}", partial(thresholded_var, lag=lag)
    elif peer == "PCMCI+":
        for lag in (1, 3) if folder == "stocks" else (1, 2):
            yield f"lag {lag}", partial(pcmci, lag=lag, most_conditions=3 if folder == "stocks" else None)
    else:
        for lag in (0, 1, 3):
            for sparsity in (0.003, 0.01, 0.03, 0.1):
                for times in (3, 10, 100):
                    method = partial(latent_lasso, lag=lag, sparsity=sparsity, low_rank=times * sparsity)
                    yield f"lag {lag}, λ {sparsity}, μ {times * sparsity:g}", method
