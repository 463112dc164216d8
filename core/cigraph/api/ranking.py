"""The public way to autoregressive graphs."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from cigraph.api.preparation import Table, prepare
from cigraph.errors import DataError, unknown_name
from cigraph.estimators.autoregressive.fitting.fit import fit_fully
from cigraph.estimators.autoregressive.lags import check_channel_count, check_lag
from cigraph.estimators.autoregressive.model import Model, Pair
from cigraph.estimators.autoregressive.ranking import Ranking
from cigraph.estimators.autoregressive.search.strategy import Search, study_of
from cigraph.numerics import Flags, one_blas_thread, upper
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback, silent
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import AdjustSettings, FitSettings, RankSettings, ScoreSettings
from cigraph.work import Work


def rank_graphs(
    series: Table,
    lags: str | int | Iterable[int] = "auto",
    top: int = 10,
    criterion: str = "bic",
    search: str = "auto",
    *,
    force: Iterable[Pair] = (),
    forbid: Iterable[Pair] = (),
    adjust: Iterable[str] = (),
    progress: ProgressCallback = silent,
    **preparation: Any,
) -> Ranking:
    """The `top` best combinations of graph and lag.

    `force` and `forbid` fix edges. `adjust` names channels that are held fixed but left out of the graph. Further
    keywords, such as `plain` and `channels`, go to `prepare`. If `progress` cancels, the best so far is returned.
    """
    options = {"lags": lags, "top": top, "criterion": criterion, "search": search, "force": force, "forbid": forbid}
    settings = RankSettings.from_options(options | {"adjust": adjust})
    _refuse_wide_table(series, preparation)
    prepared = prepare_for(settings, series, progress, preparation)
    forced, forbidden = (_flags(prepared, pairs, settings) for pairs in (settings.force, settings.forbid))
    if (forced & forbidden).any():
        raise DataError("The same edge is both forced and forbidden. Remove it from one of the two lists.")
    with one_blas_thread():
        return Search(prepared, settings, forced, forbidden, progress).run()


def fit_graph(
    series: Table,
    lag: int,
    absent: Iterable[Pair] = (),
    *,
    criterion: str = "bic",
    adjust: Iterable[str] = (),
    progress: ProgressCallback = silent,
    **preparation: Any,
) -> Model:
    """The maximum-likelihood model in which the `absent` pairs are conditionally independent.

    It is scored on all windows of its own lag. A ranking uses those of its largest lag, so the scores differ a little.
    """
    settings = FitSettings.from_options({"lag": lag, "absent": absent, "criterion": criterion, "adjust": adjust})
    _refuse_wide_table(series, preparation)
    prepared = prepare_for(settings, series, progress, preparation)
    flags = _flags(prepared, settings.absent, settings)
    check_lag(prepared, settings.lag, settings.criterion)
    with one_blas_thread():
        study = study_of(prepared, settings.lag, settings)
        start = study.dual(settings.lag, Work(lambda: progress(Progress("Fitting the model")))).origin()
        return study.model(fit_fully(start, flags | study.never_together))


def prepare_for(
    settings: AdjustSettings, series: Table, progress: ProgressCallback, options: dict[str, Any]
) -> Prepared:
    """Prepare the chosen channels together with those to adjust for."""
    chosen = PreparationSettings.from_options(options).channels
    if chosen and not isinstance(series, Prepared):
        options = options | {"channels": tuple(dict.fromkeys(chosen + settings.adjust))}
    prepared = prepare(series, progress=progress, **options)
    for name in settings.adjust:
        _place(prepared, name)
    if len(set(prepared.channels) - set(settings.adjust)) < 2:
        raise DataError(
            "A graph needs at least two channels besides those adjusted for. Adjust for fewer, or add some."
        )
    return prepared


def _refuse_wide_table(series: Table, options: dict[str, Any]) -> None:
    """Before the preparation, which would spend many seconds on it."""
    if chosen := PreparationSettings.from_options(options).channels:
        check_channel_count(len(chosen))
    elif isinstance(series, pd.DataFrame | np.ndarray) and series.ndim == 2:
        check_channel_count(pd.DataFrame(series[:1]).select_dtypes("number").shape[1])


def _flags(prepared: Prepared, pairs: Iterable[Pair], settings: ScoreSettings) -> Flags:
    n = len(prepared.channels)
    matrix = np.zeros((n, n), bool)
    for a, b in pairs:
        if a == b:
            raise DataError(f"An edge joins two different channels, but '{a}' is given twice. Name another channel.")
        if a in settings.adjust or b in settings.adjust:
            raise DataError(f"The pair {a}–{b} holds a channel that is adjusted for. Drop the pair, or the adjustment.")
        matrix[_place(prepared, a), _place(prepared, b)] = True
    return upper(matrix | matrix.T)


def _place(prepared: Prepared, name: str) -> int:
    if reason := dict(prepared.left_out).get(name):
        raise DataError(
            f"The channel '{name}' was left out ({reason}). Keep it with the option keep, or do not name it."
        )
    if name not in prepared.channels:
        raise unknown_name("channel", name, prepared.channels)
    return prepared.channels.index(name)
