"""The public way into preparation."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.preparation.pipeline import run_preparation
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.preparation import PreparationSettings

Table: TypeAlias = pd.DataFrame | np.ndarray | Prepared


def prepare(series: Table, *, progress: ProgressCallback = silent, **options: Any) -> Prepared:
    """Turn a table into the regular, cleaned series that the estimators use. Its `notes` say what was done.

    `series` has a row for each time and a column for each channel; times are in the index, in a column, or absent.
    `options` are the fields of `PreparationSettings`. A series that is already prepared is returned as it is.
    """
    settings = PreparationSettings.from_options(options)
    if not isinstance(series, Prepared):
        return run_preparation(series, settings, progress)
    if differing := [name for name in options if getattr(settings, name) != getattr(series.settings, name)]:
        raise DataError(
            f"The series is already prepared, with another choice of {short_list(differing)}. "
            "Pass the original table to change that."
        )
    return series
