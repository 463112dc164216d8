"""Jumps that no holder lived through: a mistyped price, or a share split that the prices were not adjusted for.

One of them outweighs a year of real changes. A crash is real risk, so a jump is mended only if it has their marks.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.numerics import Floats
from cigraph.words import moment

JUMP = 8  # usual changes, each a robust standard deviation of the rows before
SMALLEST_JUMP = 0.04  # all sizes are of logarithms
LARGE_JUMP = np.log(1.4)  # from here, several wrong prices in a row are believed, and so is a restless market
ABSURD_JUMP = np.log(9)  # from here, any factor is a split or a change of unit
MOST_WRONG_PRICES = 5  # in a row
SPLITS = np.array([1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 40, 50, 100, 1000])
MOST_JUMPS = 6  # within ten rows; more mean that the asset has turned wild
SCALE_ROWS = 60


@dataclass(frozen=True)
class _Fault:
    first: int  # among the asset's own changes
    last: int  # the change that leads back, if one does
    real_change: float  # over all of these
    split: float | None = None  # the factor by which the price fell


def mend_jumps(changes: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """`changes` are those of the logarithms of prices. Returns them mended, and sentences on what was done."""
    mended, typos, splits = changes.copy(), [], []
    for name in changes.columns[changes.abs().max() > SMALLEST_JUMP]:
        own = changes[name].dropna()
        for fault in _faults(own, changes.drop(columns=name)):
            times = own.index[fault.first : fault.last + 1]
            mended.loc[times, name] = [*[np.nan] * (len(times) - 1), fault.real_change]
            where = f"{name} on {moment(times[0])}"
            if fault.last == 0 and not fault.split:
                typos.append(f"the first of {name}")
            elif fault.split:
                splits.append(f"{where} ({_as_ratio(fault.split)})")
            else:
                typos.append(f"{where} (a jump by a factor of {np.exp(own.iloc[fault.first]):.3g})")
    sentences = []
    if typos:
        sentences.append(f"Set aside prices that look mistyped: {short_list(typos)}.")
    if splits:
        sentences.append(f"Took out jumps that look like share splits: {short_list(splits)}.")
    return mended, sentences


def _faults(own: pd.Series, others: pd.DataFrame) -> Iterator[_Fault]:
    values, moves = own.to_numpy(), own.abs().where(own != 0)
    usual = 1.48 * moves.rolling(SCALE_ROWS, min_periods=10).median().shift().bfill().ffill().to_numpy()
    settled = -1
    jumps = np.abs(values) > np.maximum(JUMP * usual, SMALLEST_JUMP)
    for place in np.flatnonzero(jumps).tolist():
        if place <= settled or jumps[max(place - 10, 0) : place + 11].sum() > MOST_JUMPS:
            continue
        market = others.loc[own.index[place]].dropna()
        shared = float(market.median()) if len(market) > 1 else 0.0
        fault = _typo(values, place, usual[place], shared) or _split(values, place, usual[place], shared)
        if fault:
            settled = fault.last
            yield fault


def _typo(values: Floats, place: int, usual: float, shared: float) -> _Fault | None:
    """The price comes straight back. A small jump must also be this asset's own, and stand alone."""
    size = abs(values[place])
    is_large = size > LARGE_JUMP
    for last in range(place + 1, min(place + 1 + (MOST_WRONG_PRICES if is_large else 1), len(values))):
        net = float(values[place : last + 1].sum())
        comes_back = abs(net) < min(size / 3, 5 * usual * np.sqrt(last - place + 1))
        if comes_back and (is_large or (abs(shared) < size / 3 and _stands_alone(values, place, last))):
            return _Fault(place, last, net)
    if is_large and place in (0, len(values) - 1):  # no other price confirms the first or the last
        return _Fault(place, place, np.nan)
    return None


def _split(values: Floats, place: int, usual: float, shared: float) -> _Fault | None:
    """The price changes for good, by a round factor and an ordinary day's move."""
    change = float(values[place])
    factors = SPLITS if change < 0 else 1 / SPLITS[SPLITS >= 2]  # prices do rise by half, and no split does that
    factor = float(factors[np.abs(change + np.log(factors)).argmin()])
    rest = change + np.log(factor)
    beyond_market = min(abs(rest), abs(rest - shared)) if abs(shared) < LARGE_JUMP / 2 else abs(rest)
    # Prices really do lose a third or a half in a day, so those factors need more to be believed.
    is_round = beyond_market < min(3.5 * usual, abs(change) / 9)
    if is_round and (abs(change) > 1 or _stands_alone(values, place, place)):
        return _Fault(place, place, rest, factor)
    return _Fault(place, place, np.nan, np.exp(-change)) if abs(change) > ABSURD_JUMP else None


def _stands_alone(values: Floats, first: int, last: int) -> bool:
    """Real jumps come in crowds."""
    around = np.r_[values[max(first - 5, 0) : first], values[last + 1 : last + 6]]
    return np.abs(around).max(initial=0) < abs(values[first]) / 4


def _as_ratio(factor: float) -> str:
    return f"{factor:.4g} for 1" if factor > 1 else f"1 for {1 / factor:.4g}"


def dominant_jumps(window: pd.DataFrame) -> list[str]:
    """A sentence on the changes that were taken as real, but make up most of an asset's variance in these rows."""
    squares = window.dropna(axis=1, how="all") ** 2
    two_largest = squares.apply(lambda column: column.nlargest(2).sum())
    typical = squares.where(squares > 0).median()
    names = squares.columns[(two_largest > squares.sum() / 2) & (squares.max() > (1.48 * JUMP) ** 2 * typical)]
    if names.empty:
        return []
    jumps = short_list(f"{name} on {moment(squares[name].idxmax())}" for name in names)
    return [f"One jump makes up much of the recent risk of {jumps}. It was taken as real, so check it."]
