"""What the readings themselves look like in each group: levels and plain correlations. Nothing here is a test."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from cigraph.numerics import Floats, upper
from cigraph.result import PAIR_COLUMNS
from cigraph.stability.sectors import ROSE_SECTORS, even_edges, sector_of

FEWEST_READINGS = 10  # for a correlation, or a petal of a rose
CLEAR_SHIFT, CLEAR_SWING = 0.5, 0.3  # in standard deviations, and in r: less is not worth a sentence
MOST_NAMED = 3


def level_table(readings: Sequence[pd.DataFrame], names: Sequence[str]) -> pd.DataFrame:
    """A row for each channel and group. `shift` is the mean's distance from that of all groups, in its deviations."""
    everything = pd.concat(readings)
    tables = []
    for name, own in zip(names, readings, strict=True):
        columns = {"group": name, "readings": own.count(), "mean": own.mean()}
        columns |= {key: own.quantile(share) for key, share in (("low", 0.25), ("median", 0.5), ("high", 0.75))}
        tables.append(pd.DataFrame(columns | {"shift": (own.mean() - everything.mean()) / everything.std()}))
    table = pd.concat(tables).rename_axis("channel").reset_index()
    swings = table.groupby("channel", sort=False)["shift"].agg(_range).sort_values(ascending=False, kind="stable")
    return table.set_index("channel").loc[swings.index].reset_index()


def _range(values: pd.Series) -> float:
    return values.max() - values.min()


def correlation_table(readings: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """A row for each pair, in the usual order, and a column for each group."""
    names = readings[0].columns
    table = pd.DataFrame(dict(zip(PAIR_COLUMNS, (names[side] for side in np.triu_indices(len(names), 1)), strict=True)))
    for number, own in enumerate(readings, 1):
        table[f"correlation_{number}"] = upper(own.corr(min_periods=FEWEST_READINGS).to_numpy())
    return table


def levels_by_direction(readings: pd.DataFrame, degrees: Floats) -> pd.DataFrame:
    """Each channel's mean in narrow sectors, by the degrees of their middles."""
    sectors = readings.groupby(sector_of(degrees, even_edges(ROSE_SECTORS)))
    means = sectors.mean().where(sectors.count() >= FEWEST_READINGS).reindex(range(ROSE_SECTORS))
    return means.set_axis(pd.Index(np.arange(ROSE_SECTORS) * 360 / ROSE_SECTORS, name="degrees"))


def by_swing(correlations: pd.DataFrame, unsaid: Collection[str]) -> pd.DataFrame:
    """The pairs whose correlation differs most between the groups come first."""
    table = correlations[~correlations[PAIR_COLUMNS].isin(list(unsaid)).any(axis=1)]
    values = table.drop(columns=PAIR_COLUMNS)
    return table.assign(swing=values.max(axis=1) - values.min(axis=1)).sort_values("swing", ascending=False)


def levels_in_words(levels: pd.DataFrame, unsaid: Collection[str]) -> str:
    phrases = []
    for channel, rows in levels[~levels["channel"].isin(list(unsaid))].groupby("channel", sort=False):
        if _range(rows["shift"]) >= CLEAR_SHIFT:
            high, low = rows.loc[rows["mean"].idxmax()], rows.loc[rows["mean"].idxmin()]
            means = told_apart(high["mean"], low["mean"])
            phrases.append(f"{channel} averages {means[0]} for {high['group']} and {means[1]} for {low['group']}")
    if not phrases:
        return f"No {'other ' if unsaid else ''}channel's mean differs by half its standard deviation or more."
    return f"As recorded, {'; '.join(phrases[:MOST_NAMED])}."


def correlations_in_words(correlations: pd.DataFrame, names: Sequence[str], unsaid: Collection[str]) -> str:
    table = by_swing(correlations, unsaid).query(f"swing >= {CLEAR_SWING}")
    phrases = []
    for a, b, *values, _ in table.head(MOST_NAMED - 1).itertuples(index=False):
        places = int(np.nanargmin(values)), int(np.nanargmax(values))
        low, high = (f"{values[place]:+.2f} for {names[place]}" for place in places)
        phrases.append(f"{a}–{b}, from {low} to {high}")
    return f"The plain correlation changes most for {'; and for '.join(phrases)}." if phrases else ""


def told_apart(*values: float) -> list[str]:
    """To three digits, or as many more as show how far apart they lie."""
    known = [value for value in values if not np.isnan(value)] or [0.0]
    largest = max(map(abs, known)) or 1.0
    gap = max(max(known) - min(known), largest / 1e4) if max(known) > min(known) else largest
    decimals = max(2 - int(np.floor(np.log10(largest))), -int(np.floor(np.log10(gap))), 0)
    spelling = f",.{decimals}f" if decimals <= 8 and largest < 1e12 else ".4g"
    return ["" if np.isnan(value) else format(value, spelling) for value in values]
