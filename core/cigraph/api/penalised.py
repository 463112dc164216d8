"""The public way into the penalised multiperiod estimator."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from cigraph.errors import DataError
from cigraph.estimators.autoregressive.estimator import scores_beside
from cigraph.estimators.autoregressive.model import AutoregressiveModel
from cigraph.estimators.inputs import Table, prepared_for
from cigraph.estimators.penalised.covariance import solve_covariance
from cigraph.estimators.penalised.estimator import penalise
from cigraph.estimators.penalised.layout import Structure
from cigraph.estimators.penalised.model import PenalisedModel, PenaltyPath
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.model.ranking import Ranking
from cigraph.numerics import one_blas_thread
from cigraph.progress import Progress, ProgressCallback, silent
from cigraph.public import public
from cigraph.settings.base import Options
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.work import Work

Solver = Literal["quadratic", "admm"]


@public
def fit_multiperiod(
    series: Table,
    periods: int | Literal["auto"] = PenalisedSettings.periods,
    lambda1: float | Literal["auto"] = PenalisedSettings.lambda1,
    lambda2: float = PenalisedSettings.lambda2,
    structure: Structure | Literal["auto"] = PenalisedSettings.structure,
    solver: Solver = PenalisedSettings.solver,
    *,
    progress: ProgressCallback = silent,
    **options: Any,
) -> PenalisedModel:
    """Find the direct links between channels, lag by lag. It also works with more channels than rows.

    Parameters
    ----------
    series : DataFrame, 2-D array or Prepared
        A row for each time and a column for each channel.
    periods : "auto" or int
        Consecutive rows in the model; links go up to one lag less.
    lambda1 : "auto" or float
        Scales a weight for each link, taken from a pilot fit; more leaves fewer links. "auto" is the best value on
        `penalty_path`. With `plain=True` it is the paper's uniform penalty.
    lambda2 : float
        The penalty on differences between lags.
    structure : {"auto", "conditional", "toeplitz"}
        Model the newest row given the rest, or tie all periods as the paper does.
    solver : {"quadratic", "admm"}
        Both give the same answer.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        `adjust`, and the options of `prepare`.

    Returns
    -------
    PenalisedModel
        A `Model` that also has `links`, `precision` and the solver's `gap`.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=500)
    >>> list(cigraph.fit_multiperiod(frame).links)
    ['source', 'target', 'lag', 'strength']
    """
    named = {"periods": periods, "lambda1": lambda1, "lambda2": lambda2, "structure": structure, "solver": solver}
    result = _penalised(series, named | options, progress)
    return result.best if isinstance(result, PenaltyPath) else result


@public
def penalty_path(
    series: Table,
    periods: int | Literal["auto"] = PenalisedSettings.periods,
    lambda2: float = PenalisedSettings.lambda2,
    structure: Structure | Literal["auto"] = PenalisedSettings.structure,
    solver: Solver = PenalisedSettings.solver,
    *,
    progress: ProgressCallback = silent,
    **options: Any,
) -> PenaltyPath:
    """Make penalised fits at up to 20 values of λ1, and score each.

    Parameters
    ----------
    series, periods, lambda2, structure, solver, **options
        As for `fit_multiperiod`.
    progress : callable, optional
        Called with each `Progress`. If it raises `Cancelled`, the fits so far are returned.

    Returns
    -------
    PenaltyPath
        Its `fits` from the largest penalty down, the `best` of them, and a `table`.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=500)
    >>> cigraph.penalty_path(frame).fits[0].edges
    []
    """
    if options.get("lambda1", "auto") != "auto":
        raise DataError("A path tries many penalties, and lambda1 fixes one. Leave it out, or use fit_multiperiod.")
    named = {"periods": periods, "lambda2": lambda2, "structure": structure, "solver": solver}
    path = _penalised(series, named | options, progress)
    assert isinstance(path, PenaltyPath)
    return path


def _penalised(series: Table, options: dict[str, Any], progress: ProgressCallback) -> PenalisedModel | PenaltyPath:
    given = Options(options, PenalisedSettings, PreparationSettings)
    settings = given[PenalisedSettings]
    return penalise(prepared_for(series, given, progress, settings.adjust), settings, progress)


@public
@one_blas_thread()
def refit_path(path: PenaltyPath, ranking: Ranking, *, progress: ProgressCallback = silent) -> pd.DataFrame:
    """Fit each graph on a path by constrained maximum likelihood, and score it as a ranking does.

    Parameters
    ----------
    path : PenaltyPath
    ranking : Ranking
        Of the same series, adjusted alike.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.

    Returns
    -------
    DataFrame
        One row a fit, at the best model's lag. `delta` is its score less the best model's, so positive is worse.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=500)
    >>> list(cigraph.refit_path(cigraph.penalty_path(frame), cigraph.rank_graphs(frame)))
    ['lambda1', 'edges', 'added', 'dropped', 'score', 'delta']
    """
    best = ranking.measured.best
    assert isinstance(best, AutoregressiveModel)
    if (path.best.space.names, path.channels) != (best.space.names, best.channels):
        raise DataError("The path and the ranking have different channels. Make both from one series, adjusted alike.")
    rows: list[tuple[object, ...]] = []
    work = Work(lambda: progress(Progress("Refitting the graphs", len(rows) / len(path))))
    scores = scores_beside(best, (fit.estimate.absent & best.space.shown for fit in path), work)
    for fit, score in zip(path.fits, scores, strict=True):
        added, dropped = set(fit.edges) - set(best.edges), set(best.edges) - set(fit.edges)
        rows.append((fit.lambda1, len(fit.edges), len(added), len(dropped), score, score - best.score))
    return pd.DataFrame(rows, columns=["lambda1", "edges", "added", "dropped", "score", "delta"])


@public
def solve_multiperiod(
    covariance: ArrayLike,
    periods: int = 1,
    lambda1: float | ArrayLike = 0.1,
    lambda2: float = 0.0,
    solver: Solver = "quadratic",
    *,
    structure: Structure = "toeplitz",
    progress: ProgressCallback = silent,
) -> PenalisedSolution:
    """Solve Lie and Suzuki's problem (2.1), as printed.

    Parameters
    ----------
    covariance : (nT, nT) array or DataFrame
        Of T consecutive rows of n channels, oldest first. A DataFrame's last n columns name the channels.
    periods : int
        T.
    lambda1 : float or (nT, nT) array
        The penalty on every cell, diagonal included. The conditional structure ignores the cells among past periods.
    lambda2, solver, structure
        As for `fit_multiperiod`.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.

    Returns
    -------
    PenalisedSolution
        With `precision`, `links`, `graph`, `objective`, `gap` and `history`.

    Examples
    --------
    >>> cigraph.solve_multiperiod([[1, 0.05], [0.05, 1]], lambda1=0.1).links.empty
    True
    """
    by_cell = np.iterable(lambda1) and np.asarray(lambda1, object).ndim > 0
    named = {"periods": periods, "lambda2": lambda2, "structure": structure, "solver": solver}
    settings = PenalisedSettings.from_options(named | {"lambda1": 0.0 if by_cell else lambda1})
    return solve_covariance(covariance, settings, lambda1 if by_cell else None, progress)
