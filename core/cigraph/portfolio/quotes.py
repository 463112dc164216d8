"""From a table of prices or returns to returns."""

from typing import Literal

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.portfolio.jumps import mend_jumps
from cigraph.settings.portfolio import PortfolioSettings

QuoteKind = Literal["prices", "fractions", "per cent"]  # the last two are returns
LARGEST_PRICE_CHANGE = 0.1  # as the median over the rows
LARGEST_FRACTION = 0.25  # as a robust standard deviation; returns that vary more are in per cent
KIND_NOTES = {
    "prices": "Took the numbers as prices, and computed simple returns.",
    "fractions": "Took the numbers as returns, in which 0.01 is 1%.",
    "per cent": "Took the numbers as returns in per cent.",
}


class NoQuotes(DataError):
    """The table is not one of assets, as opposed to a setting that does not suit it."""


def kind_of(opening: pd.DataFrame, settings: PortfolioSettings) -> QuoteKind:
    """Judged by the first training window alone."""
    opening = opening.loc[:, opening.max() > opening.min()]
    if (_recognise(opening) if settings.quotes == "auto" else settings.quotes) == "prices":
        return "prices"
    return "per cent" if 1.48 * opening.abs().where(opening != 0).median().median() > LARGEST_FRACTION else "fractions"


def _recognise(opening: pd.DataFrame) -> str:
    # Ranks, so that one mistyped price does not hide that the others change slowly.
    ranks = opening.rank().ffill()
    persistent = (ranks.diff().var() / ranks.var()).median() < 1  # a lag-1 correlation above ½
    signed = (opening < 0).any().mean() >= 0.5
    if signed and not persistent:
        return "returns"
    if persistent and not signed and _usual_change(opening).median() < LARGEST_PRICE_CHANGE:
        return "prices"
    raise NoQuotes(
        "The first rows look like neither prices (positive, and changing slowly) nor returns (around zero). "
        "If they are one of those, set quotes to prices or returns."
    )


def _usual_change(prices: pd.DataFrame) -> pd.Series:
    return ((prices - prices.ffill().shift()) / prices).abs().median()


def only_prices(
    table: pd.DataFrame, opening: pd.DataFrame, settings: PortfolioSettings, notes: list[str]
) -> pd.DataFrame:
    """Without the columns and the cells that cannot be prices."""
    if (opening < 0).mean(axis=None) > 0.2:
        raise DataError("Many of these numbers are negative, so they cannot be prices. Set quotes to returns or auto.")
    restless = table.columns[_usual_change(opening) > 2 * LARGEST_PRICE_CHANGE]
    if len(restless) and settings.quotes == "auto" and not settings.channels:
        notes.append(f"Left out {short_list(restless)}: unlike a price, it changes by over 20% in most rows.")
        table = table.drop(columns=restless)
    if unusable := list(table.columns[(table <= 0).any()]):
        notes.append(f"Treated prices of zero or less as missing, in {short_list(unusable)}.")
    return table.where(table > 0)


def as_returns(table: pd.DataFrame, kind: QuoteKind) -> pd.DataFrame:
    return (table / table.ffill().shift() - 1).iloc[1:] if kind == "prices" else table


def mended(returns: pd.DataFrame, kind: QuoteKind) -> tuple[pd.DataFrame, list[str]]:
    """Without mistyped prices and splits, which a table of returns can hold too, and with sentences on those."""
    unit = 100 if kind == "per cent" else 1
    fractions = returns / unit
    are_logarithms = kind != "prices" and (fractions <= -1).any(axis=None)  # no simple return is below −100%
    changes = fractions if are_logarithms else np.log1p(fractions.clip(lower=-1 + 1e-15))
    new, sentences = mend_jumps(changes)
    return returns.where(new == changes, unit * (new if are_logarithms else np.expm1(new))), sentences
