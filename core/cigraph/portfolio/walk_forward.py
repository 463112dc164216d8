"""The portfolio's test on rows that it has not seen. Each decision here reads only the rows before it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.numerics import Floats, Integers
from cigraph.portfolio.weights import METHODS, weights_by_method
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.words import moment

LEAST_SHARE = 0.8  # of a training window's rows that an asset must have
PEGGED = 0.25  # of the median asset's volatility
STALE_ROWS = 10  # an asset without a move for this long is no longer traded, and would look free of risk


@dataclass(frozen=True, eq=False, repr=False)
class Portfolio:
    """Tables have a column for each method; "Penalised" is this estimator's."""

    all_weights: pd.DataFrame  # by asset, from the latest rows
    lambda1: float  # behind the latest weights
    past_weights: pd.DataFrame  # by (first row held, asset)
    returns: pd.DataFrame  # by row, earned by weights that were fixed before it
    horizon: int
    rows_per_year: float | None  # None if the table had no time
    pegged: tuple[str, ...]  # assets that barely move, if they take most of the latest weight
    notes: tuple[str, ...]

    @property
    def weights(self) -> pd.Series:
        return self.all_weights[METHODS[0]].rename("weight")

    def volatility(self, rows: int | None = None) -> pd.DataFrame | pd.Series:
        """Of returns over the horizon, scaled to a year if there are times; given `rows`, over a moving span."""
        totals = self.returns.rolling(self.horizon).sum()
        scale = np.sqrt(self.rows_per_year / self.horizon) if self.rows_per_year else 1
        return scale * (totals.rolling(rows) if rows else totals).std()

    @property
    def table(self) -> pd.DataFrame:
        """The test. Turnover is the mean sum of the weights' changes, each time that they are set."""
        series = pd.concat([self.past_weights, self.all_weights]).to_numpy().reshape(-1, *self.all_weights.shape)
        turnover = np.abs(np.diff(series, axis=0)).sum(axis=1).mean(axis=0)
        return pd.DataFrame({"volatility": self.volatility(), "turnover": turnover}).rename_axis("method")

    @property
    def summary(self) -> str:
        volatility = self.table["volatility"]
        ours, rival = volatility[METHODS[0]], volatility.iloc[1:].idxmin()
        ratio = ours / volatility[rival] if volatility[rival] else 1
        verdict = f"{abs(ratio - 1):.1%} {'less' if ratio < 1 else 'more'} volatile"
        return f"On {len(self.returns):,} unseen rows, this method was {verdict} than the best of the others ({rival})."

    @property
    def peg_note(self) -> str:
        if not self.pegged:
            return ""
        share, verb = self.weights[list(self.pegged)].sum(), "moves" if len(self.pegged) == 1 else "move"
        names = short_list(self.pegged)
        return f"{share:.0%} of the weight goes to {names}, which barely {verb}, like cash or a pegged currency."

    def to_dict(self) -> dict[str, Any]:
        return {
            "channels": list(self.weights.index),
            "weights": self.weights.to_dict(),
            "pegged": list(self.pegged),
            "lambda1": self.lambda1,
            "horizon": self.horizon,
            "test_rows": len(self.returns),
            "rows_per_year": self.rows_per_year,
            "test": self.table.reset_index().to_dict("records"),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.table}"


def as_returns(table: pd.DataFrame, settings: PortfolioSettings, training: int, notes: list[str]) -> pd.DataFrame:
    quotes = _recognise(table.iloc[:training]) if settings.quotes == "auto" else settings.quotes
    if quotes == "returns":
        notes.append("Took the numbers as returns; volatility is in their units.")
        return table
    notes.append("Took the numbers as prices, and computed simple returns.")
    if unusable := list(table.columns[(table <= 0).any()]):
        notes.append(f"Treated prices of zero or less as missing, in {short_list(unusable)}.")
    prices = table.where(table > 0)
    return (prices / prices.ffill().shift() - 1).iloc[1:]


def _recognise(opening: pd.DataFrame) -> str:
    opening = opening.loc[:, opening.max() > opening.min()]
    persistent = (opening.diff().var() / opening.var()).median() < 1  # a lag-1 correlation above ½
    signed = (opening < 0).any().mean() >= 0.5
    if signed and not persistent:
        return "returns"
    if persistent and not signed and (opening.diff() / opening).abs().median().median() < 0.1:
        return "prices"
    raise DataError(
        "The first rows look like neither prices (positive, and changing slowly) nor returns (around zero). "
        "If they are one of those, set quotes to prices or returns."
    )


def walk_forward(
    returns: pd.DataFrame, settings: PortfolioSettings, training: int, notes: list[str], progress: ProgressCallback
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
