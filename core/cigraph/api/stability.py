"""The public way to ask how far a graph can be trusted."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from cigraph.api.next_steps import check_with_steps
from cigraph.api.ranking import rank_graphs
from cigraph.errors import Cancelled, DataError, short_list
from cigraph.estimators.inputs import Table
from cigraph.model.base import Model
from cigraph.model.ranking import ModelList
from cigraph.progress import ProgressCallback, silent
from cigraph.public import public
from cigraph.settings.base import Options
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import (
    BootstrapSettings,
    CheckSettings,
    ComparisonSettings,
    ParallelSettings,
    RollingSettings,
)
from cigraph.stability.batch import Batch, named_sources, rank_each
from cigraph.stability.bootstrap import Bootstrap, bootstrap
from cigraph.stability.checks import Checks
from cigraph.stability.cluster import cluster_of
from cigraph.stability.comparing import check_two_series, compare, compare_series, shared_channels
from cigraph.stability.comparison import Comparison
from cigraph.stability.conditions import UNNAMED, named_column
from cigraph.stability.rolling import Rolling, roll

ModelOrTable: TypeAlias = Model | ModelList | Table
RANKING = (RankSettings, PreparationSettings)


@public
def bootstrap_graph(
    series: ModelOrTable,
    resamples: int = BootstrapSettings.resamples,
    seed: int = BootstrapSettings.seed,
    *,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Bootstrap:
    """Count how often each edge is chosen again when blocks of the series are drawn with replacement.

    Parameters
    ----------
    series : Model, Ranking, PenaltyPath or a table
        Any estimator's model, a list whose best model is meant, or a table to rank first.
    resamples : int
        How often to draw and choose again.
    seed : int
        The same seed gives the same resamples, on any number of cores.
    progress : callable, optional
        Called with each `Progress`. If it raises `Cancelled` after 20 or more resamples, those are returned.
    **options
        `jobs` or `scheduler`, which say where the work runs. With a table, also the options of `rank_graphs`.

    Returns
    -------
    Bootstrap
        Its `table` has each pair's `inclusion`, a `verdict`, and an interval for the strength.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=2000)
    >>> cigraph.bootstrap_graph(cigraph.rank_graphs(frame), resamples=20).table["verdict"][0]
    'solid'
    """
    given = Options({"resamples": resamples, "seed": seed} | options, BootstrapSettings, ParallelSettings, *RANKING)
    with cluster_of(given[ParallelSettings]):
        model = _model_of(series, given, progress)
        return bootstrap(model, given[BootstrapSettings], given[ParallelSettings], progress)


@public
def rolling_graphs(
    series: ModelOrTable, window: Any = RollingSettings.window, *, progress: ProgressCallback = silent, **options: Any
) -> Rolling:
    """Follow the graph through overlapping windows, all at one lag.

    Parameters
    ----------
    series : Model, Ranking, PenaltyPath or a table
        As for `bootstrap_graph`.
    window : str or int, optional
        A length such as "30d", or a number of rows. By default, an eighth of the series.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        As for `bootstrap_graph`.

    Returns
    -------
    Rolling
        Each pair's `strengths` by window, and the edges that `switches` lists as coming or going for good.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=2000)
    >>> cigraph.rolling_graphs(frame, window="30d").switches.empty
    True
    """
    given = Options({"window": window} | options, RollingSettings, ParallelSettings, *RANKING)
    with cluster_of(given[ParallelSettings]):
        model = _model_of(series, given, progress)
        return roll(model, given[RollingSettings], given[ParallelSettings], progress)


@public
def compare_groups(
    series: ModelOrTable,
    other: Table | None = None,
    *,
    by: Any = None,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Comparison:
    """Test which pairs are linked differently in groups of rows, or in two series.

    Parameters
    ----------
    series : Model, Ranking, PenaltyPath or a table
        As for `bootstrap_graph`.
    other : DataFrame, 2-D array or Prepared, optional
        A second series with the same channels. Without it, the first is divided.
    by : str, Series or array, optional
        The condition that forms the groups: a column's name, or a value for each row or time. Labels, True and False
        are groups as they are. Numbers are cut `at` one or more values, and a wind direction into `sectors`.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        The fields of `ComparisonSettings`, such as `groups`, `split`, `at`, `sectors` and `level`. With a table, also
        the options of `rank_graphs`.

    Returns
    -------
    Comparison
        Its `table` has each group's strengths, and marks the pairs that `differs` by more than chance. `levels` and
        `correlations` describe the readings themselves.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=2000)
    >>> cigraph.compare_groups(frame, groups="weekend").names
    ('weekdays', 'weekends')
    """
    if isinstance(series, pd.DataFrame) and isinstance(other, pd.DataFrame) and not options.get("channels"):
        options["channels"] = shared_channels(series, other)
    is_column = isinstance(by, Iterable) and not isinstance(by, str)
    given = Options(options | {"by": UNNAMED if is_column else by}, ComparisonSettings, *RANKING)
    settings = given[ComparisonSettings]
    if other is not None:
        check_two_series(settings)
        return compare_series(_model_of(series, given, progress), settings, other, progress)
    model = _model_of(series, given, progress)
    if not is_column:
        return compare(model, settings, progress)
    column = named_column(by, model.prepared.table)
    return compare(model, replace(settings, by=str(column.name)), progress, column)


@public
def check_model(
    series: ModelOrTable, holdout: float = CheckSettings.holdout, *, progress: ProgressCallback = silent, **options: Any
) -> Checks:
    """Check a model: whether its errors are noise, whether it is stable, and how well it forecasts.

    Parameters
    ----------
    series : Model, Ranking, PenaltyPath or a table
        As for `bootstrap_graph`.
    holdout : float
        The share of the series, at its end, that is forecast by models fitted to the rest.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        `same_graph` forecasts with the model's own graph, and does not choose it again without the held-out rows.
        That is the default if a `Model` is passed. `next_steps=False` skips the search for settings that mend a
        failed check. With a table, also the options of `rank_graphs`.

    Returns
    -------
    Checks
        Its `table` has a `verdict`, a `finding` and any `next_step` for each check. `steps` has those as keywords.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=2000)
    >>> list(cigraph.check_model(frame).table["check"])
    ['errors', 'stability', 'forecasts']
    """
    given = Options({"holdout": holdout, "same_graph": isinstance(series, Model)} | options, CheckSettings, *RANKING)
    return check_with_steps(_model_of(series, given, progress), given[CheckSettings], progress)


@public
def rank_batch(
    sources: Iterable[Any] | Mapping[Any, Any], *, progress: ProgressCallback = silent, **options: Any
) -> Batch:
    """Rank many files or tables, each alone, and find the graph that most of them agree on.

    Parameters
    ----------
    sources : list or dict of files or tables
        A dict gives them names. A file that holds several stations or trials gives a series for each.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        `jobs` or `scheduler`, and the options of `read` and `rank_graphs`.

    Returns
    -------
    Batch
        The `graphs`, their `consensus`, each one's `differences` from it, and a `table` of the sources. One that fails
        has its `error` there.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=2000)
    >>> list(cigraph.rank_batch({"early": frame[:1000], "late": frame[1000:]}).graphs)
    ['early', 'late']
    """
    given = Options({"top": 1} | options, ParallelSettings, ReadSettings, *RANKING)
    settings = given[ReadSettings], given[PreparationSettings], given[RankSettings]
    with cluster_of(given[ParallelSettings]):
        return rank_each(named_sources(sources), *settings, given[ParallelSettings], progress)


def _model_of(series: ModelOrTable, given: Options, progress: ProgressCallback) -> Model:
    """The model that was passed, the best of a list, or the best that `rank_graphs` finds with the options."""
    options = given.given(*RANKING)
    if isinstance(series, Model | ModelList):
        if options:
            raise DataError(f"The graphs are already ranked, so {short_list(options)} cannot apply. Pass the series.")
        return series if isinstance(series, Model) else series.best
    options.setdefault("top", 1)
    ranking = rank_graphs(series, progress=lambda report: progress(replace(report, best=None)), **options)
    if ranking.cancelled:
        raise Cancelled
    return ranking.best
