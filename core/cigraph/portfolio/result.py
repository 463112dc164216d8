"""The weights, and how they did in the test."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.result import Result
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.words import counted

METHODS = ("Penalised", "Equal weights", "Sample covariance", "Ledoit–Wolf")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Portfolio(Result):
    """Tables have a column for each method; "Penalised" is this estimator's."""

    all_weights: pd.DataFrame  # by asset, from the latest rows
    lambda1: float  # behind the latest weights
    past_weights: pd.DataFrame  # by (first row held, asset)
    returns: pd.DataFrame  # by row, earned by weights that were fixed before it
    in_per_cent: bool  # the unit of `returns` and of volatilities; otherwise 0.01 is 1%
    horizon: int
    rows_per_year: float | None  # None if the table had no time
    pegged: tuple[str, ...]  # assets that barely move, if they take most of the latest weight
    notes: tuple[str, ...]
    doubts: tuple[str, ...]  # the notes on assets and single prices that the user should check
    settings: PortfolioSettings
    quotes: pd.DataFrame  # the table as it was given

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
    def volatility_name(self) -> str:
        return "volatility a year" if self.rows_per_year else f"volatility over {counted(self.horizon, 'row')}"

    @property
    def readable_table(self) -> pd.DataFrame:
        """The test as text, in per cent."""
        table = self.table
        volatility = table["volatility"] * (1 if self.in_per_cent else 100)
        decimals = max(2 - int(np.log10(volatility.min() or 1) // 1), 1)  # three digits of the smallest
        columns = {
            self.volatility_name: [f"{value:.{decimals}f}%" for value in volatility],
            "turnover": table["turnover"].map("{:.0%}".format),
        }
        return pd.DataFrame(columns, table.index).reset_index()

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
            "in_per_cent": self.in_per_cent,
            "test_rows": len(self.returns),
            "rows_per_year": self.rows_per_year,
            "test": self.table.reset_index().to_dict("records"),
            "notes": list(self.notes),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"weights": self.all_weights, "test": self.table, "test_returns": self.returns}
        return {name: table.reset_index() for name, table in tables.items()}

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.summary, self.readable_table
