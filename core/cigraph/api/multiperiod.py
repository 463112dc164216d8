"""The public way into the penalised multiperiod estimator."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cigraph.api.preparation import Table
from cigraph.api.ranking import prepare_for
from cigraph.errors import DataError
from cigraph.estimators.autoregressive.ranking import Ranking
from cigraph.estimators.penalised.layout import Structure, layout_of
from cigraph.estimators.penalised.path import Estimator
from cigraph.estimators.penalised.periods import choose_periods
from cigraph.estimators.penalised.problem import Moments, Problem
from cigraph.estimators.penalised.refit import refit_graphs
from cigraph.estimators.penalised.results import MultiperiodFit, PenaltyPath
from cigraph.estimators.penalised.solvers import SOLVERS
from cigraph.numerics import Floats, cholesky, one_blas_thread
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.multiperiod import MultiperiodSettings
from cigraph.words import counted

MAX_SIZE = 2000  # channels × periods
FEWEST_SAMPLES = 10


def fit_multiperiod(
    series: Table,
    periods: int | Literal["auto"] = "auto",
    lambda1: float | Literal["auto"] = "auto",
    lambda2: float = 0.0,
    structure: Structure | Literal["auto"] = "auto",
    solver: Literal["quadratic", "admm"] = "quadratic",
    *,
    adjust: Iterable[str] = (),
    progress: ProgressCallback = silent,
    **preparation: Any,
) -> MultiperiodFit:
    """Find the direct links between channels, lag by lag. It also works with more channels than rows.

    `lambda1` scales a weight for each link, taken from a pilot fit; "auto" is the best value on `penalty_path`.
    With `plain=True` it is the paper's uniform penalty. `adjust` names channels that are in the fit, but not among
    its links. Other keywords are the fields of `PreparationSettings`.
    """
    options = {"periods": periods, "lambda1": lambda1, "lambda2": lambda2, "structure": structure, "solver": solver}
    settings = MultiperiodSettings.from_options(options | {"adjust": adjust})
    with one_blas_thread():
        estimator = _estimator(series, settings, progress, preparation)
        return estimator.path().best if settings.lambda1 == "auto" else estimator.fit(settings.lambda1)


def penalty_path(
    series: Table,
    periods: int | Literal["auto"] = "auto",
    lambda2: float = 0.0,
    structure: Structure | Literal["auto"] = "auto",
    solver: Literal["quadratic", "admm"] = "quadratic",
    *,
    adjust: Iterable[str] = (),
    progress: ProgressCallback = silent,
    **preparation: Any,
) -> PenaltyPath:
    """`fit_multiperiod` at up to 20 values of λ1, each with its score. Cancelled, it returns those that are done."""
    options = {"periods": periods, "lambda2": lambda2, "structure": structure, "solver": solver, "adjust": adjust}
    settings = MultiperiodSettings.from_options(options)
    with one_blas_thread():
        return _estimator(series, settings, progress, preparation).path()


def refit_path(path: PenaltyPath, ranking: Ranking, *, progress: ProgressCallback = silent) -> pd.DataFrame:
    """Fit each graph on the path by constrained maximum likelihood, and score it as the series' ranking does.

    One row a fit, at the best model's lag. `delta` is its score less the best model's, so positive is worse.
    """
    if (path.best.channels, tuple(path.best.graph)) != (ranking.best.study.prepared.channels, ranking.channels):
        raise DataError("The path and the ranking have different channels. Make both from one series, adjusted alike.")
    with one_blas_thread():
        return refit_graphs(path, ranking.best, progress)


def solve_multiperiod(
    covariance: ArrayLike,
    periods: int = 1,
    lambda1: float | ArrayLike = 0.1,
    lambda2: float = 0.0,
    solver: Literal["quadratic", "admm"] = "quadratic",
    *,
    structure: Structure = "toeplitz",
    progress: ProgressCallback = silent,
) -> MultiperiodFit:
    """Solve Lie and Suzuki's problem (2.1) for the (nT, nT) covariance of a window, oldest period first.

    `lambda1` is one number for every cell, diagonal included, or an (nT, nT) array of them. The conditional structure
    ignores the cells among past periods. A DataFrame's last n columns name the channels; otherwise they are numbered.
    """
    uniform: Any = (
        0.0 if np.iterable(lambda1) and not isinstance(lambda1, str) and np.asarray(lambda1, object).ndim else lambda1
    )
    settings = MultiperiodSettings(
        periods=periods, lambda1=uniform, lambda2=lambda2, structure=structure, solver=solver
    )
    if settings.periods == "auto" or settings.lambda1 == "auto" or settings.structure == "auto":
        raise DataError(
            "A covariance alone allows no automatic choice. Give values, or pass the series to fit_multiperiod."
        )
    with one_blas_thread():
        matrix = _checked_covariance(covariance, settings.periods)
        weights = settings.lambda1 if uniform is lambda1 else _checked_weights(lambda1, len(matrix))
        n = len(matrix) // settings.periods
        layout = layout_of(n, settings.periods, settings.structure)
        moments = Moments(layout, matrix)
        if moments.past.size and np.linalg.matrix_rank(moments.past, hermitian=True) < len(moments.past):
            raise DataError("The conditional structure needs an invertible covariance of the past. Use toeplitz.")
        penalty = layout.sums(np.broadcast_to(weights, matrix.shape))
        solution = SOLVERS[settings.solver](
            Problem(moments, penalty, layout.smoothing(settings.lambda2)), None, progress
        )
    names = tuple(map(str, covariance.columns[-n:])) if isinstance(covariance, pd.DataFrame) else ()
    channels = names if len(set(names)) == n else tuple(map(str, range(n)))
    return MultiperiodFit(channels, weights, settings.lambda2, solution.history, (), moments, solution.point.values)


def _estimator(
    series: Table, settings: MultiperiodSettings, progress: ProgressCallback, options: dict[str, Any]
) -> Estimator:
    prepared = prepare_for(settings, series, progress, options)
    periods = choose_periods(prepared) if settings.periods == "auto" else settings.periods
    check_size(len(prepared.channels), periods)
    if len(prepared.sample_rows(periods - 1)) < (needed := max(FEWEST_SAMPLES, 2 * periods)):
        raise DataError(
            f"Too few rows for {counted(periods, 'period')}: that needs {needed + periods - 1} without a break, and "
            f"the series has {len(prepared.sample_rows(0))} in all. Give more rows"
            f"{', or fewer periods' * (periods > 1)}."
        )
    return Estimator(prepared, periods, settings, progress)


def check_size(channel_count: int, periods: int) -> None:
    if channel_count * periods > MAX_SIZE:
        raise DataError(
            f"{channel_count:,} channels × {periods} periods is past the limit of {MAX_SIZE:,}. Use fewer of either."
        )


def _square(array: Any, name: str) -> Floats:
    try:
        matrix = np.asarray(array).astype(float, casting="same_kind")
    except (TypeError, ValueError):
        raise DataError(f"{name} is not an array of real numbers. Pass a square matrix.") from None
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1] or not matrix.size:
        raise DataError(f"{name} has shape {matrix.shape}. Pass a square matrix; a series goes to fit_multiperiod.")
    if not (np.abs(matrix) < 1e50).all():
        raise DataError(f"{name} holds missing, infinite or huge values. Replace them.")
    return matrix


def _checked_covariance(covariance: Any, periods: int) -> Floats:
    matrix = _square(covariance, "The covariance")
    if len(matrix) % periods:
        raise DataError(
            f"A covariance of {len(matrix)} rows cannot hold {periods} periods. Give it channels × periods rows."
        )
    check_size(len(matrix) // periods, periods)
    if (variances := matrix.diagonal()).min() < 1e-50:
        raise DataError(f"The variance in row {variances.argmin()} is not positive. Leave out constant channels.")
    correlation = matrix / np.sqrt(np.outer(variances, variances))
    if (mismatch := np.abs(correlation - correlation.T)).max() > 1e-6:
        a, b = divmod(int(mismatch.argmax()), len(matrix))
        raise DataError(
            f"The covariance is not symmetric: [{a}, {b}] is {matrix[a, b]:g}, but [{b}, {a}] is {matrix[b, a]:g}. "
            "Check how it was made; if this is rounding, pass (S + S.T) / 2."
        )
    if cholesky(correlation + 1e-5 * np.eye(len(matrix))) is None:
        raise DataError(
            "The covariance is not positive semidefinite, as can happen when gaps are skipped pair by pair. "
            "Pass the series to fit_multiperiod, which fills gaps."
        )
    return (matrix + matrix.T) / 2


def _checked_weights(lambda1: Any, size: int) -> Floats:
    weights = _square(lambda1, "lambda1")
    if len(weights) != size or weights.min() < 0:
        raise DataError(f"An array for lambda1 must be {size} × {size}, like the covariance, with no negative penalty.")
    return weights
