"""Logs and changes, and the choice between them for channels that never settle."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import Floats, Integers
from cigraph.preparation.columns import spread, spreads, without_extremes
from cigraph.preparation.logbook import Logbook
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import moment

CHANGES = ("difference", "log_return")
_TREND_ALLOWANCE = 10  # a random walk crosses its fitted trend up to this much more often than its mean
_WORDS = {"log": "the logarithm", "difference": "the changes from row to row", "log_return": "the log returns"}


@dataclass(frozen=True)
class Transforms:
    kinds: dict[str, str]
    shifts: dict[str, float]  # added before taking the logarithm

    @classmethod
    def choose(
        cls, table: pd.DataFrame, wandering: list[str], fast: bool, settings: PreparationSettings, logbook: Logbook
    ) -> Self:
        asked = {name: dict(settings.transforms).get(name, settings.transform) for name in table.columns}
        levels = {name: table[name].dropna().to_numpy() for name in wandering if asked[name] == "auto"}
        chosen = _kinds_of_change(levels, fast)
        for kind, words in _WORDS.items():
            logbook.note_each(f"Took {words} of {{}}.", [name for name in asked if asked[name] == kind])
            names = [name for name in chosen if chosen[name] == kind]
            logbook.note_each(f"Took {words} of {{}}, whose level never settles.", names)
        shifts = {}
        for name, column in table.loc[:, table.min() <= 0].items():
            if asked[name] == "log_return":
                raise DataError(
                    f"{name} is {column.min():g} at {moment(column.idxmin())}, and only positive values have log "
                    "returns. Choose the transform difference or none for it."
                )
            if asked[name] == "log":
                shifts[name] = 0.1 * (column.mean() - column.min()) - column.min()
        logbook.note_each(
            "Before the logarithm, added a little to channels that reach zero: {}.",
            [f"{name} ({shift:+.3g})" for name, shift in shifts.items()],
        )
        return cls({name: "none" if kind == "auto" else kind for name, kind in (asked | chosen).items()}, shifts)

    def limits(self, limits: pd.DataFrame, segments: Integers) -> pd.DataFrame:
        """A limit says something about a level or its logarithm, but little about a change."""
        return self.apply(limits[list(self.kinds)], segments) * [
            np.nan if k in CHANGES else 1 for k in self.kinds.values()
        ]

    def apply(self, table: pd.DataFrame, segments: Integers) -> pd.DataFrame:
        columns, joined = {}, np.diff(segments, prepend=-1) == 0
        for name, column in table.items():
            if self.kinds[name].startswith("log"):
                column = column + self.shifts.get(name, 0)
                column = np.log(column.where(column > 0))
            columns[name] = column.diff().where(joined) if self.kinds[name] in CHANGES else column
        return pd.DataFrame(columns)


def wandering_channels(table: pd.DataFrame, irregular: Floats, fast: bool) -> list[str]:
    """The channels that move like prices or meter readings. `table` lacks cycles; `irregular` lacks the trend too.

    Such a channel crosses its range only a few times, and its changes add up: a trend plus noise does the first only.
    """
    levels, rows = table.to_numpy(), table.count().to_numpy()
    span = int(np.clip(len(levels) // 40, 2, 50))
    changes = spreads(np.diff(irregular, axis=0)) ** 2
    changes[changes == 0] = np.nan  # no two readings are neighbours
    with np.errstate(all="ignore"):
        pull = changes / (2 * np.nanvar(without_extremes(levels), axis=0))  # 1 − the lag-one autocorrelation
        pull = np.maximum(pull, changes / (2 * spreads(irregular) ** 2) / _TREND_ALLOWANCE)
        growth = spreads(irregular[span:] - irregular[:-span]) ** 2 / (span * changes)
    wandering = (pull < np.minimum(0.006, 15 / rows)) & (growth > 0.35)
    likely = (pull < np.minimum(0.06, 25 / rows)) & (growth > 0.35)
    # A table of prices is treated alike. But a week of hourly weather also looks like one, so it needs firmer evidence.
    if (wandering if fast else likely).mean() >= 0.5:
        wandering |= (pull < 0.02) & (growth > 0.35) if fast else (pull < 0.1) & (growth > 0.1)
    return list(table.columns[wandering])


def _kinds_of_change(levels: dict[str, Floats], fast: bool) -> dict[str, str]:
    """Log returns for positive channels that rise and fall, if they are more even in size than plain changes.

    Where the two are alike, `fast` data (several rows a day) are taken for sensors, and other data for prices.
    """
    logs = {
        name: np.log(level) for name, level in levels.items() if level.min() > 0 and np.mean(np.diff(level) < 0) > 0.01
    }
    losses = [np.log(spread(np.diff(log)) / spread(np.diff(levels[name]))) + log.mean() for name, log in logs.items()]
    margin = -0.05 if fast else 0.02
    return {name: "log_return" if name in logs and np.median(losses) < margin else "difference" for name in levels}
