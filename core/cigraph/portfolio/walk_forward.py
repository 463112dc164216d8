"""The portfolio's test on rows that it has not seen. Each decision here reads only the rows before it."""

import math
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.numerics import Floats, Integers, one_blas_thread
from cigraph.portfolio.history import History, history_of
from cigraph.portfolio.result import METHODS, Portfolio
from cigraph.portfolio.weights import choose_penalty, weights_by_method
from cigraph.preparation.table import as_frame
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.words import moment

LEAST_SHARE = 0.7  # of a training window's rows that an asset must have
MOSTLY_WHOLE = 0.9  # of its rows: with so many that have no gap, the rest are skipped and not filled in
PEGGED = 0.25  # of the median asset's volatility
STALE_ROWS = 10  # an asset without a move for this long is no longer traded, and would look free of risk
MOST_CHOICES = 42  # of the penalty: one for each quarter of ten years. Each costs as much as twenty-five fits.
MANY_ASSETS = 50  # with more assets each choice is slow, so there are fewer


@one_blas_thread()
def build(series: Any, settings: PortfolioSettings, progress: ProgressCallback) -> Portfolio:
    quotes = as_frame(series).copy(deep=False)
    history = history_of(quotes, settings)
    returns, training = history.returns, history.training_rows
    holding = training // 4 if settings.holding_rows == "auto" else settings.holding_rows
    starts = [*range(training, len(returns), holding), len(returns)]
    crowding = max(returns.shape[1] * settings.horizon / MANY_ASSETS, 1)
    choice_every = math.ceil(len(starts) / max(MOST_CHOICES // crowding**2, 2))
    weights, penalties = _walk_forward(history, starts, choice_every, settings, progress)

    values, index = np.nan_to_num(returns.to_numpy()), returns.index
    earned = [values[start : start + holding] @ each for start, each in zip(starts, weights, strict=True)]
    latest = pd.DataFrame(weights[-1], returns.columns, METHODS).rename_axis("asset")
    held, window = _prepared_window(history, len(returns))
    swings = window.std(axis=0)
    calm = latest[METHODS[0]].iloc[held[swings < PEGGED * np.median(swings)]]
    years = None if index.dtype.kind not in "mM" else (index[-1] - index[0]) / pd.Timedelta(days=365.25)

    left_out = list(returns.columns.delete(held))
    unheld = []
    if left_out:
        unheld.append(f"Gave no weight to {short_list(left_out)}: too few recent quotes, or none that move.")
    schedule = f"Set the weights every {holding} rows from the {training} before them. Trading costs are not counted."
    notes = [*history.notes, schedule]
    if settings.penalty == "auto":
        notes.append(_on_penalties(penalties, choice_every))
    notes += unheld
    if returns.iloc[training:].isna().any(axis=None):
        notes.append("In the test, a row without a quote counts as no change.")
    past = pd.MultiIndex.from_product([index[starts[:-1]], returns.columns])
    return Portfolio(
        all_weights=latest,
        lambda1=penalties[-1],
        past_weights=pd.DataFrame(np.concatenate(weights[:-1]), past, METHODS),
        returns=pd.DataFrame(np.concatenate(earned), index[training:], METHODS),
        in_per_cent=history.kind == "per cent",
        horizon=settings.horizon,
        rows_per_year=(len(index) - 1) / years if years else None,
        pegged=tuple(calm.index) if calm.sum() > 0.5 else (),
        notes=tuple(notes),
        doubts=(*history.doubts, *unheld),
        settings=settings,
        quotes=quotes,
    )


def _on_penalties(penalties: list[float], choice_every: int) -> str:
    windows = "each training window" if choice_every == 1 else f"one training window in {choice_every}, and the last"
    return f"Chose λ1 inside {windows}: from {min(penalties):g} to {max(penalties):g}, lately {penalties[-1]:g}."


def _walk_forward(
    history: History, starts: list[int], choice_every: int, settings: PortfolioSettings, progress: ProgressCallback
) -> tuple[list[Floats], list[float]]:
    """For each start, the weights as (assets, methods), and the penalty behind them."""
    weights: list[Floats] = []
    penalties: list[float] = []

    def report(_: Progress | None = None) -> None:
        progress(Progress("Testing on unseen rows", len(weights) / len(starts)))

    for count, start in enumerate(starts):
        report()
        held, window = _prepared_window(history, start)
        if settings.penalty != "auto":
            penalties.append(settings.penalty)
        elif count % choice_every == 0 or start == starts[-1]:
            penalties.append(choose_penalty(window, settings, report))
        else:
            penalties.append(penalties[-1])
        latest = np.zeros((history.returns.shape[1], len(METHODS)))
        latest[held] = weights_by_method(window, penalties[-1], settings, report).T
        weights.append(latest)
    return weights, penalties


def _prepared_window(history: History, stop: int) -> tuple[Integers, Floats]:
    """The assets that can be held after the rows before `stop`, and their centred returns, without gaps."""
    returns = history.returns.iloc[stop - history.training_rows : stop].to_numpy()
    seen = np.isfinite(returns)
    filled = np.where(seen, returns, 0)
    moves = np.abs(np.diff(returns, axis=0)) > 1e-9 * np.abs(filled[1:])
    # Moves at both ends leave every fold of the cross-validation with a variance.
    moving = moves[-STALE_ROWS:].any(axis=0) & moves[: len(moves) // 3].any(axis=0)
    held = np.flatnonzero(moving & (seen.mean(axis=0) >= LEAST_SHARE))
    if len(held) < 2:
        raise DataError(
            f"Fewer than two assets have quotes that move in the {history.training_rows} rows up to "
            f"{moment(history.returns.index[stop - 1])}. "
            "Choose a start and an end between which the assets were traded."
        )
    seen, filled = seen[:, held], filled[:, held]
    # The return after a missing price spans several rows, unlike the others in its row.
    whole = seen.all(axis=1)
    whole[1:] &= whole[:-1].copy()
    if whole.mean() >= MOSTLY_WHOLE:
        return held, filled[whole] - filled[whole].mean(axis=0)
    # Filling must not lower the variance. A price makes up for a gap by itself, in its next return.
    covered = np.maximum.accumulate(seen) if history.kind == "prices" else seen
    return held, seen * (filled - filled.sum(axis=0) / seen.sum(axis=0)) / np.sqrt(covered.mean(axis=0))
