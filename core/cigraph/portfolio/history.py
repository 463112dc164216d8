"""From the table that was given to the assets' returns, on one calendar."""

from dataclasses import dataclass

import pandas as pd

from cigraph.errors import DataError
from cigraph.estimators.penalised.layout import check_size
from cigraph.portfolio.calendars import on_one_calendar
from cigraph.portfolio.closes import asset_columns
from cigraph.portfolio.jumps import dominant_jumps
from cigraph.portfolio.quotes import KIND_NOTES, NoQuotes, QuoteKind, as_returns, kind_of, mended, only_prices
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.table import tidy
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings

USUAL_TRAINING_ROWS = 250
LEAST_TEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class History:
    returns: pd.DataFrame
    kind: QuoteKind
    training_rows: int
    notes: list[str]
    doubts: list[str]  # the notes on single prices, which the user should check


def history_of(quotes: pd.DataFrame, settings: PortfolioSettings) -> History:
    """The usual preparation is not applied, since it would let later prices shape the earlier ones."""
    table, notes = _assets(quotes, settings)
    opening = table.iloc[: _training_rows(table, settings)]
    kind = kind_of(opening, settings)
    notes.append(KIND_NOTES[kind])
    if kind == "prices":
        table = only_prices(table, opening, settings, notes)
    table = on_one_calendar(table, kind == "prices", notes)
    training = _training_rows(table, settings)
    returns = as_returns(table, kind)
    returns, doubts = mended(returns, kind) if settings.mend_jumps else (returns, [])
    doubts += dominant_jumps(returns.iloc[-training:])
    return History(returns, kind, training, [*notes, *doubts], doubts)


def _assets(quotes: pd.DataFrame, settings: PortfolioSettings) -> tuple[pd.DataFrame, list[str]]:
    logbook = Logbook()
    span = PreparationSettings(channels=settings.channels, start=settings.start, end=settings.end)
    table = tidy(quotes, span, logbook)
    notes = [*logbook.notes, *logbook.left_out_notes()]
    columns = list(table)
    assets = columns if settings.channels else asset_columns(columns, notes)
    table = table[assets].dropna(how="all")
    if table.index.has_duplicates:
        notes.append("Some times occur more than once; kept the last quote for each.")
        table = table.groupby(level=0).last()
    if len(assets) < min(len(columns), 2):
        raise NoQuotes("These columns describe one asset, and a portfolio needs at least two. Add the others' files.")
    if len(assets) < 2:
        raise DataError("A portfolio needs at least two assets. Add or choose more channels.")
    check_size(len(assets), settings.horizon)
    return table, notes


def _training_rows(table: pd.DataFrame, settings: PortfolioSettings) -> int:
    least = max(20, 10 * settings.horizon)
    training = settings.training_rows
    if training == "auto":
        training = max(min(USUAL_TRAINING_ROWS, len(table) // 2), least)
    elif training < least:
        raise DataError(
            f"A horizon of {settings.horizon} needs {least} training rows. Raise those, or lower the horizon."
        )
    if len(table) < (needed := training + LEAST_TEST_ROWS + settings.horizon):
        raise DataError(
            f"The table has {len(table):,} rows, and training on {training:,} and then testing needs {needed:,}. "
            "Give more rows, or lower the training rows or the horizon."
        )
    return training
