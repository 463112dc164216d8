"""One calendar for assets that trade at different times. It is known in advance, so it is read from the whole table."""

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.words import counted

SPELL_ROWS, OFTEN_CLOSED = 60, 0.2  # an asset keeps its own hours if it lacks this share of so many rows in a row
LONG_GAP_ROWS, LONG_GAP = 10, pd.Timedelta(days=5)  # a gap past both is a suspension, and no part of a calendar


def on_one_calendar(table: pd.DataFrame, are_prices: bool, notes: list[str]) -> pd.DataFrame:
    """Without the rows on which markets are closed. What the other assets do meanwhile counts in the next row."""
    quoted = table.notna() & ~_filled_weekends(table, are_prices)
    closed = _closed_rows(quoted)
    if not closed.any():
        return table
    resting = table.columns[~quoted[closed].any()]
    which = short_list(resting) if 0 < len(resting) < table.shape[1] else "many of the assets"
    notes.append(
        f"Skipped {counted(int(closed.sum()), 'row')} without trading in {which}. "
        "What the others did meanwhile counts in the next row."
    )
    spells = table.groupby((~closed).shift(fill_value=False).cumsum().to_numpy())
    merged = spells.last() if are_prices else spells.sum(min_count=1)
    times = table.index[~closed]
    return merged.iloc[: len(times)].set_axis(times)


def _filled_weekends(table: pd.DataFrame, are_prices: bool) -> pd.DataFrame:
    """The cells in which an export repeats Friday's price, or gives a return of zero."""
    weekend = np.zeros(len(table), bool)
    if isinstance(table.index, pd.DatetimeIndex):
        weekend = table.index.day_of_week >= 5
    still = (table.ffill().diff() if are_prices else table).fillna(0) == 0
    fills = (still[weekend].mean() > 0.95) & (still[~weekend].mean() < 0.5)
    return still & np.outer(weekend, fills)


def _closed_rows(quoted: pd.DataFrame) -> pd.Series:
    """Those that most assets lack, or half of the assets that keep their own hours."""
    suspended = (~quoted).apply(_long_gaps)
    # A short gap at either end, as when a table ends on a Sunday, is no listing or delisting.
    listed = (quoted.cummax() & quoted[::-1].cummax()[::-1]) | ~suspended
    lacking = listed & ~quoted
    mostly_lacking = lacking.sum(axis=1) > listed.sum(axis=1) / 2
    pausing = lacking & ~suspended
    often_closed = pausing.rolling(min(SPELL_ROWS, len(quoted))).mean().max() >= OFTEN_CLOSED
    # A fund with one quote a week is closed as often, but must not thin out all the others.
    has_sessions = (quoted & quoted.shift(fill_value=False)).sum() > quoted.sum() / 2
    own_hours = quoted.columns[often_closed & has_sessions]
    paused, active = pausing[own_hours].sum(axis=1), (~suspended)[own_hours].sum(axis=1)
    return mostly_lacking | ((paused > 0) & (paused >= active / 2))


def _long_gaps(lacking: pd.Series) -> pd.Series:
    if not lacking.any():
        return lacking
    gap = (~lacking).cumsum().to_numpy()
    is_long = np.bincount(gap, lacking)[gap] > LONG_GAP_ROWS
    if lacking.index.dtype.kind in "mM":
        times = lacking.index.to_series().groupby(gap)
        is_long &= (times.transform("last") - times.transform("first") > LONG_GAP).to_numpy()
    return lacking & is_long
