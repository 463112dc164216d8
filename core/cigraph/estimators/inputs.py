"""From a table to the prepared series that an estimator needs."""

from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.estimators.autoregressive.lags import check_channel_count
from cigraph.numerics import one_blas_thread
from cigraph.preparation.pipeline import run_preparation
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback
from cigraph.settings.base import Options
from cigraph.settings.preparation import PreparationSettings

Table: TypeAlias = pd.DataFrame | np.ndarray | Prepared


@one_blas_thread()
def prepared_for(series: Any, options: Options, progress: ProgressCallback, adjust: tuple[str, ...] = ()) -> Prepared:
    """Prepare a table. A series that is already prepared is returned as it is, if the options agree with it."""
    settings = options[PreparationSettings]
    if not isinstance(series, Prepared):
        return run_preparation(series, with_adjusted(settings, adjust), progress)
    given = options.given(PreparationSettings)
    if differing := [name for name in given if getattr(settings, name) != getattr(series.settings, name)]:
        raise DataError(
            f"The series is already prepared, with another choice of {short_list(differing)}. "
            "Pass the original table to change that."
        )
    return series


def with_adjusted(settings: PreparationSettings, adjust: tuple[str, ...]) -> PreparationSettings:
    """Channels to adjust for are prepared together with the chosen ones."""
    if not settings.channels:
        return settings
    return replace(settings, channels=tuple(dict.fromkeys(settings.channels + adjust)))


def refuse_too_wide_to_rank(series: Any, settings: PreparationSettings) -> None:
    """Call this before the preparation, which would spend many seconds on such a table."""
    if settings.channels:
        check_channel_count(len(settings.channels))
    elif isinstance(series, pd.DataFrame | np.ndarray) and series.ndim == 2:
        check_channel_count(pd.DataFrame(series[:1]).select_dtypes("number").shape[1])
