"""The public way to autoregressive graphs."""

from collections.abc import Iterable
from typing import Any

from cigraph.estimators.autoregressive.estimator import fit
from cigraph.estimators.inputs import Table, prepared_for, refuse_too_wide_to_rank
from cigraph.estimators.ranking import rank
from cigraph.model.base import Model
from cigraph.model.ranking import Ranking
from cigraph.model.space import Pair
from cigraph.progress import ProgressCallback, silent
from cigraph.public import public
from cigraph.settings.base import Options
from cigraph.settings.display import LinkSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import FitSettings, RankSettings


@public
def rank_graphs(
    series: Table,
    lags: str | int | Iterable[int] = RankSettings.lags,
    top: int = RankSettings.top,
    criterion: str = RankSettings.criterion,
    search: str = RankSettings.search,
    *,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Ranking:
    """Find the combinations of graph and lag that describe a series best.

    Parameters
    ----------
    series : DataFrame, 2-D array or Prepared
        A row for each time and a column for each channel.
    lags : "auto", int or iterable of int
        How many steps back a model may look.
    top : int
        How many models to list.
    criterion : {"bic", "aic", "aicc"}
        How a good fit is weighed against a simple model.
    search : {"auto", "exhaustive", "exact", "local"}
        "auto" searches locally, and then spends a few seconds on a proof.
    progress : callable, optional
        Called with each `Progress`. If it raises `Cancelled`, the best so far is returned.
    **options
        The other fields of `RankSettings`, such as `model`, `force`, `forbid` and `adjust`; `min_strength`, which
        says from where on a link is a main one; and the options of `prepare`.

    Returns
    -------
    Ranking
        The models, best first, and whether they are proved to be the best.

    Examples
    --------
    >>> frame, truth = cigraph.simulate(channels=4, rows=2000)
    >>> ranking = cigraph.rank_graphs(frame)
    >>> ranking.best.edges == list(truth.edges)
    True
    """
    named = {"lags": lags, "top": top, "criterion": criterion, "search": search}
    given = Options(named | options, RankSettings, LinkSettings, PreparationSettings)
    settings = given[RankSettings]
    refuse_too_wide_to_rank(series, given[PreparationSettings])
    ranking = rank(prepared_for(series, given, progress, settings.adjust), settings, progress)
    return ranking.with_min_strength(given[LinkSettings].min_strength)


@public
def fit_graph(
    series: Table, lag: int, absent: Iterable[Pair] = (), *, progress: ProgressCallback = silent, **options: Any
) -> Model:
    """Fit one graph at one lag, by maximum likelihood.

    Parameters
    ----------
    series : DataFrame, 2-D array or Prepared
        A row for each time and a column for each channel.
    lag : int
        How many steps back the model looks.
    absent : iterable of (str, str)
        The pairs that have no edge.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        `criterion`, `adjust`, and the options of `prepare`.

    Returns
    -------
    Model
        It is scored on all rows that its own lag allows. A ranking uses those of its largest lag, so the scores
        differ a little.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=3, rows=500)
    >>> cigraph.fit_graph(frame, lag=2, absent=[("x1", "x2")]).edges
    [('x1', 'x3'), ('x2', 'x3')]
    """
    given = Options({"lag": lag, "absent": absent} | options, FitSettings, PreparationSettings)
    settings = given[FitSettings]
    refuse_too_wide_to_rank(series, given[PreparationSettings])
    return fit(prepared_for(series, given, progress, settings.adjust), settings, progress)
