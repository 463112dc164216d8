"""The public way into the portfolio."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cigraph.api.multiperiod import check_size
from cigraph.errors import DataError
from cigraph.numerics import one_blas_thread
from cigraph.portfolio.walk_forward import Portfolio, as_returns, walk_forward
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.table import tidy
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings

USUAL_TRAINING_ROWS = 250
LEAST_TEST_ROWS = 10


def build_portfolio(
    series: pd.DataFrame | np.ndarray,
    *,
    channels: Sequence[str] = (),
    start: str | None = None,
    end: str | None = None,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Portfolio:
    """Minimum-variance weights for a table of prices or returns, and their test against three simpler methods.

    `options` are the fields of `PortfolioSettings`. The usual preparation is not applied, since it reads the whole
    series: each training window is prepared on its own.
    """
    settings, record = PortfolioSettings.from_options(options), Logbook()
    table = tidy(series, PreparationSettings.from_options({"channels": channels, "start": start, "end": end}), record)
    table = table.dropna(how="all")
    notes = [*record.notes, *record.left_out_notes()]
    if table.index.has_duplicates:
        notes.append("Some times occur more than once; kept the last quote for each.")
        table = table.groupby(level=0).last()
    if table.shape[1] < 2:
        raise DataError("A portfolio needs at least two assets. Add or choose more channels.")
    check_size(table.shape[1], settings.horizon)

    least = max(20, 10 * settings.horizon)
    training = min(USUAL_TRAINING_ROWS, len(table) // 2) if settings.training_rows == "auto" else settings.training_rows
    if settings.training_rows != "auto" and training < least:
        raise DataError(
            f"A horizon of {settings.horizon} needs {least} training rows. Raise those, or lower the horizon."
        )
    training = max(training, least)
    if len(table) < (needed := training + LEAST_TEST_ROWS + settings.horizon):
        raise DataError(
            f"The table has {len(table):,} rows, and training on {training:,} and then testing needs {needed:,}. "
            "Give more rows, or lower the training rows or the horizon."
        )
    with one_blas_thread():
        return walk_forward(as_returns(table, settings, training, notes), settings, training, notes, progress)
