"""From a table of prices or returns to returns."""

import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.settings.portfolio import PortfolioSettings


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
