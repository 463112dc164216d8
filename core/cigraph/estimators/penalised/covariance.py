"""The paper's problem as printed, for a covariance that the user brings."""

from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.estimators.penalised.layout import check_size, layout_of
from cigraph.estimators.penalised.problem import Problem, TiedMoments
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.estimators.penalised.solvers import SOLVERS
from cigraph.model.space import GraphSpace
from cigraph.numerics import Floats, cholesky, one_blas_thread
from cigraph.progress import ProgressCallback
from cigraph.settings.penalised import PenalisedSettings


@one_blas_thread()
def solve_covariance(
    covariance: Any, settings: PenalisedSettings, cell_penalties: Any, progress: ProgressCallback
) -> PenalisedSolution:
    """`cell_penalties`, unless None, takes the place of the settings' λ1."""
    if settings.periods == "auto" or settings.lambda1 == "auto" or settings.structure == "auto":
        raise DataError(
            "A covariance alone allows no automatic choice. Give values, or pass the series to fit_multiperiod."
        )
    matrix = _checked_covariance(covariance, settings.periods)
    weights = settings.lambda1 if cell_penalties is None else _checked_weights(cell_penalties, len(matrix))
    n = len(matrix) // settings.periods
    layout = layout_of(n, settings.periods, settings.structure)
    moments = TiedMoments(layout, matrix)
    if moments.past.size and np.linalg.matrix_rank(moments.past, hermitian=True) < len(moments.past):
        raise DataError("The conditional structure needs an invertible covariance of the past. Use toeplitz.")
    problem = Problem(moments, layout.sums(np.broadcast_to(weights, matrix.shape)), layout.smoothing(settings.lambda2))
    solution = SOLVERS[settings.solver](problem, None, progress)
    names = tuple(map(str, covariance.columns[-n:])) if isinstance(covariance, pd.DataFrame) else ()
    channels = names if len(set(names)) == n else tuple(map(str, range(n)))
    return PenalisedSolution.of(solution, GraphSpace(channels), weights, settings.lambda2)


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
