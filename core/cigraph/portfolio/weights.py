"""Minimum-variance weights from one training window of returns."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from cigraph.estimators.penalised.layout import layout_of
from cigraph.estimators.penalised.problem import GAP_PER_ROW, Problem, TiedMoments
from cigraph.estimators.penalised.quadratic import solve_quadratic
from cigraph.numerics import Floats
from cigraph.progress import ProgressCallback
from cigraph.settings.portfolio import PortfolioSettings

PENALTIES = (0.64, 0.32, 0.16, 0.08, 0.04, 0.02, 0.01, 0.005)
FOLDS = 3
ROUGH_GAP_PER_ROW = 1e-3  # enough to tell one penalty from the next


def weights_by_method(
    returns: Floats, lambda1: float, settings: PortfolioSettings, progress: ProgressCallback
) -> Floats:
    """One row of weights for each of `METHODS`. `returns` is (rows, assets), centred, without gaps."""
    spans = _spans(returns, settings.horizon)
    totals = spans.sum(axis=1)
    # Standardised, as for the penalty: shrinking variances alike would make a calm asset look risky.
    scales = np.sqrt((totals**2).mean(axis=0))
    covariances = (
        next(penalised_covariances(spans, (lambda1,), progress)),
        np.eye(returns.shape[1]),
        totals.T @ totals / len(totals),
        ledoit_wolf(totals / scales) * np.outer(scales, scales),
    )
    return np.array([minimum_variance(covariance, settings.long_only) for covariance in covariances])


def _spans(returns: Floats, horizon: int) -> Floats:
    """Each run of `horizon` rows: (runs, horizon, assets)."""
    return np.lib.stride_tricks.sliding_window_view(returns, horizon, axis=0).mT


def minimum_variance(covariance: Floats, long_only: bool) -> Floats:
    """Minimise wᵀΣw with Σw = 1. Up to scale that is ‖Lᵀw − L⁻¹1‖² for Σ = LLᵀ, to which w ≥ 0 can be added."""
    factor = np.linalg.cholesky(covariance + 1e-9 * np.diag(covariance.diagonal()))  # the sample's may be singular
    factor /= factor.diagonal().max()
    ones = np.ones(len(factor))
    if long_only:
        from scipy.optimize import nnls  # slow to import

        weights = nnls(factor.T, solve_triangular(factor, ones, lower=True))[0]
    else:
        weights = cho_solve((factor, True), ones)
    return weights / weights.sum()


def ledoit_wolf(returns: Floats) -> Floats:
    """The sample covariance, shrunk towards a multiple of the identity (Ledoit and Wolf, 2004)."""
    sample = returns.T @ returns / len(returns)
    target = sample.diagonal().mean() * np.eye(len(sample))
    noise = (((returns**2).sum(axis=1) ** 2).mean() - (sample**2).sum()) / len(returns)
    distance = ((sample - target) ** 2).sum()
    return sample + (noise / distance if noise < distance else 1) * (target - sample)


def penalised_covariances(
    spans: Floats, penalties: tuple[float, ...], progress: ProgressCallback, gap_per_row: float = GAP_PER_ROW
) -> Iterator[Floats]:
    """For each λ1, the covariance of a whole span's return: the sum of all blocks of X⁻¹, in the returns' units."""
    count, periods, n = spans.shape
    scales = np.sqrt((spans**2).mean(axis=(0, 1)))
    standard = (spans / scales).reshape(count, -1)
    layout = layout_of(n, periods, "toeplitz")
    moments, start = TiedMoments(layout, standard.T @ standard / count), None
    for lambda1 in penalties:
        problem = Problem(moments, lambda1 * layout.copies * ~layout.diagonal, gap_per_row=gap_per_row)
        point = solve_quadratic(problem, start, progress).point
        start = point.values
        yield point.covariance.reshape(periods, n, periods, n).sum(axis=(0, 2)) * np.outer(scales, scales)


def choose_penalty(returns: Floats, settings: PortfolioSettings, progress: ProgressCallback) -> float:
    """The λ1 whose portfolio varies least on each third of the window, when fitted to the other two."""
    spans, long_only = _spans(returns, settings.horizon), settings.long_only
    folds = np.array_split(np.arange(len(spans)), FOLDS)
    trainings = [np.delete(spans, fold, axis=0) for fold in folds]
    paths = [penalised_covariances(training, PENALTIES, progress, ROUGH_GAP_PER_ROW) for training in trainings]
    totals, risks = spans.sum(axis=1), []
    for covariances in zip(*paths, strict=True):
        held_out = [totals[fold] @ minimum_variance(c, long_only) for fold, c in zip(folds, covariances, strict=True)]
        risks.append(np.concatenate(held_out).var())
        if len(risks) - np.argmin(risks) > 2:
            break
    return PENALTIES[np.argmin(risks)]
