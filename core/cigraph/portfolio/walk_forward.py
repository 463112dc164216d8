"""The portfolio's test on rows that it has not seen. Each decision here reads only the rows before it."""

from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.estimators.penalised.layout import check_size
from cigraph.numerics import Floats, Integers, one_blas_thread
from cigraph.portfolio.quotes import as_returns
from cigraph.portfolio.result import METHODS, Portfolio
from cigraph.portfolio.weights import weights_by_method
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.table import as_frame, tidy
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import moment

USUAL_TRAINING_ROWS = 250
LEAST_TEST_ROWS = 10
LEAST_SHARE = 0.8  # of a training window's rows that an asset must have
PEGGED = 0.25  # of the median asset's volatility
STALE_ROWS = 10  # an asset without a move for this long is no longer traded, and would look free of risk


@one_blas_thread()
def build(series: Any, settings: PortfolioSettings, progress: ProgressCallback) -> Portfolio:
    """The usual preparation is not applied, since it reads the whole series: each window is prepared on its own."""
    quotes, logbook = as_frame(series).copy(deep=False), Logbook()
    span = PreparationSettings(channels=settings.channels, start=settings.start, end=settings.end)
    table = tidy(quotes, span, logbook)
    table = table.dropna(how="all")
    notes = [*logbook.notes, *logbook.left_out_notes()]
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
    return _walk_forward(quotes, as_returns(table, settings, training, notes), settings, training, notes, progress)


def _walk_forward(
    quotes: pd.DataFrame,
    returns: pd.DataFrame,
    settings: PortfolioSettings,
    training: int,
    notes: list[str],
    progress: ProgressCallback,
) -> Portfolio:
    holding = training // 4 if settings.holding_rows == "auto" else settings.holding_rows
    values, starts = returns.to_numpy(), [*range(training, len(returns), holding), len(returns)]
    tables, earned, penalties = [], [], []
    for count, start in enumerate(starts):
        report = Progress("Testing on unseen rows", count / len(starts))
        progress(report)
        held, window = _prepared_window(values[start - training : start])
        if len(held) < 2:
            raise DataError(
                f"Fewer than two assets have quotes that move in the {training} rows up to "
                f"{moment(returns.index[start - 1])}. "
                "Choose a start and an end between which the assets were traded."
            )
        weights = np.zeros((len(METHODS), values.shape[1]))
        weights[:, held], lambda1 = weights_by_method(window, settings, lambda _, report=report: progress(report))  # type: ignore[misc]
        tables.append(pd.DataFrame(weights.T, returns.columns, METHODS))
        earned.append(np.nan_to_num(values[start : start + holding]) @ weights.T)
        penalties.append(lambda1)

    notes.append(
        f"Set the weights every {holding} rows from the {training} before them. Trading costs are not counted."
    )
    if settings.penalty == "auto":
        notes.append(
            f"Chose λ1 inside each training window: from {min(penalties):g} to {max(penalties):g}, lately {lambda1:g}."
        )
    if left_out := list(returns.columns.delete(held)):
        notes.append(f"Gave no weight to {short_list(left_out)}: too few recent quotes, or none that move.")
    swings = window.std(axis=0)
    calm = tables[-1][METHODS[0]].iloc[held[swings < PEGGED * np.median(swings)]]
    if np.isnan(values[training:]).any():
        notes.append("In the test, a row without a quote counts as no change.")
    index = returns.index
    years = None if index.dtype.kind not in "mM" else (index[-1] - index[0]) / pd.Timedelta(days=365.25)
    return Portfolio(
        all_weights=tables[-1].rename_axis("asset"),
        lambda1=lambda1,
        past_weights=pd.concat(tables[:-1], keys=index[starts[:-1]]),
        returns=pd.DataFrame(np.concatenate(earned), index[training:], METHODS),
        horizon=settings.horizon,
        rows_per_year=(len(index) - 1) / years if years else None,
        pegged=tuple(calm.index) if calm.sum() > 0.5 else (),
        notes=tuple(notes),
        settings=settings,
        quotes=quotes,
    )


def _prepared_window(returns: Floats) -> tuple[Integers, Floats]:
    """The assets that can be held, and their centred returns, with gaps filled so as not to lower the variance."""
    seen = np.isfinite(returns)
    filled = np.where(seen, returns, 0)
    moves = np.abs(np.diff(returns, axis=0)) > 1e-9 * np.abs(filled[1:])
    # Moves at both ends leave every fold of the cross-validation with a variance.
    moving = moves[-STALE_ROWS:].any(axis=0) & moves[: len(moves) // 3].any(axis=0)
    held = np.flatnonzero(moving & (seen.mean(axis=0) >= LEAST_SHARE))
    seen, filled = seen[:, held], filled[:, held]
    return held, seen * (filled - filled.sum(axis=0) / seen.sum(axis=0)) / np.sqrt(seen.mean(axis=0))
