"""Logs and changes, and the choice between them for channels that never settle."""

from dataclasses import replace
from itertools import compress

import numpy as np

from cigraph.errors import DataError
from cigraph.numerics import Flags, Floats
from cigraph.preparation.columns import FEWEST_LEVELS, is_resting, level_count, spread, spreads, without_extremes
from cigraph.preparation.draft import Draft
from cigraph.preparation.logbook import Logbook
from cigraph.words import moment

CHANGES = ("difference", "log_return")
_TREND_ALLOWANCE = 10  # a random walk crosses its fitted trend up to this much more often than its mean
_WORDS = {"log": "the logarithm", "difference": "the changes from row to row", "log_return": "the log returns"}


def choose_transforms(draft: Draft, logbook: Logbook) -> tuple[str, ...]:
    asked = {name: _asked_for(name, draft) for name in draft.channels}
    chosen = {}
    if "auto" in asked.values() and not draft.settings.plain:
        readings = draft.readings
        wandering = compress(zip(draft.channels, readings.T, strict=True), _wandering(draft))
        levels = {name: column[np.isfinite(column)] for name, column in wandering if asked[name] == "auto"}
        chosen = _kinds_of_change(levels, draft.grid.is_fast)
    for kind, words in _WORDS.items():
        logbook.note_each(f"Took {words} of {{}}.", [name for name in asked if asked[name] == kind])
        names = [name for name in chosen if chosen[name] == kind]
        logbook.note_each(f"Took {words} of {{}}, whose level never settles.", names)
    return tuple("none" if kind == "auto" else kind for kind in (asked | chosen).values())


def _asked_for(name: str, draft: Draft) -> str:
    by_name = dict(draft.settings.transforms)
    general: str = draft.settings.transform
    if name in draft.made_from:  # the parts of a direction lie between −1 and 1, and have no logarithm
        general = by_name.get(draft.made_from[name], "difference" if general == "difference" else "none")
    return by_name.get(name, general)


def transformed(draft: Draft, kinds: tuple[str, ...], logbook: Logbook) -> Draft:
    """The draft with these transforms, and as yet without a baseline."""
    values, side = draft.values.copy(order="F"), draft.side.copy()
    after_break, added = np.diff(draft.grid.segments, prepend=-1) != 0, []
    for name, kind, column, limited in zip(draft.channels, kinds, values.T, side.T, strict=True):
        if kind in CHANGES:  # a limit says something about a level or its logarithm, but little about a change
            column[limited != 0], limited[:] = np.nan, 0
        if kind.startswith("log") and np.nanmin(column) <= 0:
            lowest = np.nanmin(column)
            if kind == "log_return":
                raise DataError(
                    f"{name} is {lowest:g} at {moment(draft.grid.index[np.nanargmin(column)])}, and only positive "
                    "values have log returns. Choose the transform difference or none for it."
                )
            shift = 0.1 * (np.nanmean(column) - lowest) - lowest
            column += shift
            added.append(f"{name} ({shift:+.3g})")
        if kind.startswith("log"):
            np.log(column, out=column)
        if kind in CHANGES:
            column[:] = np.where(after_break, np.nan, np.diff(column, prepend=np.nan))
    logbook.note_each("Before the logarithm, added a little to channels that reach zero: {}.", added)
    level = np.zeros(len(kinds))
    return replace(draft, values=values, side=side, transforms=kinds, level=level, components=(), needs_baseline=True)


def _wandering(draft: Draft) -> Flags:
    """The channels that move like prices or meter readings.

    Such a channel crosses its range only a few times, and its changes add up: a trend plus noise does the first only.
    """
    readings, fast = draft.readings, draft.grid.is_fast
    rows, span = np.isfinite(readings).sum(axis=0), int(np.clip(len(readings) // 40, 2, 50))
    variances = np.nanvar(without_extremes(draft.less(readings, "cycle", "runs", "steps")), axis=0)
    irregular = draft.irregular(readings)
    changes = spreads(np.diff(irregular, axis=0)) ** 2
    changes[changes == 0] = np.nan  # no two readings are neighbours
    with np.errstate(all="ignore"):
        pull = changes / (2 * variances)  # 1 − the lag-one autocorrelation
        pull = np.maximum(pull, changes / (2 * spreads(irregular) ** 2) / _TREND_ALLOWANCE)
        growth = spreads(irregular[span:] - irregular[:-span]) ** 2 / (span * changes)
        growth[[level_count(column) < FEWEST_LEVELS for column in readings.T]] = 0  # states and grades are bounded
    if fast:
        growth[_is_physical(draft, growth)] = 0
    wandering = (pull < np.minimum(0.006, 15 / rows)) & (growth > 0.35)
    likely = (pull < np.minimum(0.06, 25 / rows)) & (growth > 0.35)
    # A table of prices is treated alike. But a week of hourly weather also looks like one, so it needs firmer evidence.
    if (wandering if fast else likely).mean() >= 0.5:
        wandering |= (pull < 0.02) & (growth > 0.35) if fast else (pull < 0.1) & (growth > 0.1)
    return wandering


def _is_physical(draft: Draft, growth: Floats) -> Flags:
    """A room or the weather, read often, also takes long to cross its range.

    Unlike a price it rests, keeps its course or has a cycle, and unlike a meter it falls as well as rises.
    """
    readings = draft.readings
    cyclic = {name for part in draft.components if part.kind == "cycle" for _, names in part.found for name in names}
    changes = np.diff(readings, axis=0)
    rises, falls = (changes > 0).sum(axis=0), (changes < 0).sum(axis=0)
    both_ways = np.minimum(rises, falls) > 0.05 * (rises + falls)
    return both_ways & (is_resting(readings) | (growth > 1.5) | np.isin(draft.channels, list(cyclic)))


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
