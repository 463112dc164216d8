"""Channels that are of no use on their own."""

import re

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.numerics import Flags, Floats
from cigraph.preparation.logbook import Logbook
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import counted

FEWEST_ROWS = 8
_NEARLY_EMPTY = 0.2  # of the readings of the second fullest channel
_COUNTER = "a counter or a part of the date, not a measurement"
_DIRECTION = re.compile(r"direction|richtung|bearing|heading|azimuth|(?<![a-z])(w(ind)?_?d(ir)?|dir|dd)(?![a-z])", re.I)


def screened(
    table: pd.DataFrame, settings: PreparationSettings, logbook: Logbook, gridded: bool = True
) -> pd.DataFrame:
    """The table without its constant, empty and counting channels."""
    return without(table, useless_channels(table, settings, gridded), settings, logbook)


def useless_channels(table: pd.DataFrame, settings: PreparationSettings, gridded: bool = True) -> dict[str, str]:
    if len(table) < FEWEST_ROWS:
        raise DataError(
            f"There {'is' if len(table) == 1 else 'are'} only {counted(len(table), 'row')}, too few to tell anything. "
            "Use a longer series or a finer step: a few hundred rows work well."
        )
    fullest = table.count().nlargest(2)
    enough = _NEARLY_EMPTY * fullest.min() if gridded else 0  # a slow channel is not an empty one
    busy = table[fullest.index].notna().any(axis=1).to_numpy()
    reasons = {}
    for name, column in table.items():
        optional = settings.applies("screen_channels") and name not in settings.keep
        values = column.to_numpy()
        if reason := _unusable(values) or (optional and _uninformative(values, enough, busy)):
            reasons[str(name)] = reason
    return reasons


def without(
    table: pd.DataFrame, reasons: dict[str, str], settings: PreparationSettings, logbook: Logbook
) -> pd.DataFrame:
    """Leave these channels out, and check that a graph can still be drawn."""
    for name in reasons.keys() & set(settings.keep):
        raise DataError(f"The channel {name} cannot be kept ({reasons[name]}). Take it off the list to keep.")
    logbook.left_out.update(reasons)
    table = table.drop(columns=list(reasons)) if reasons else table
    if table.shape[1] < 2:
        found = f"only {short_list(table.columns)} can" if table.shape[1] else "none can"
        message = [f"A graph needs at least two channels, and {found} be used.", *logbook.left_out_notes()[:5]]
        raise DataError(" ".join([*message, "Add or choose more numeric channels."]))
    return table


def _unusable(values: Floats) -> str | None:
    readings = values[np.isfinite(values)]
    if len(readings) < FEWEST_ROWS:
        return "too few readings" if len(readings) else "no readings"
    precision = 1e-13 * np.abs(readings).max()
    if np.ptp(readings) <= precision:
        return "constant"
    return _COUNTER if np.ptp(np.diff(readings)) <= precision else None


def _uninformative(values: Floats, enough: float, busy: Flags) -> str | None:
    readings = values[np.isfinite(values)]
    if len(readings) < enough:
        return "nearly empty" if np.isfinite(values[busy]).any() else "recorded at other times than the rest"
    if np.count_nonzero(np.diff(readings)) < 3:
        return "almost constant"
    changes = np.diff(values)
    changes = changes[np.abs(changes) > 0]
    if len(changes) >= 3 and np.isclose(changes, np.median(changes), rtol=1e-6, atol=0).mean() > 0.8:
        return _COUNTER
    return None


def without_directions(table: pd.DataFrame, settings: PreparationSettings, logbook: Logbook) -> pd.DataFrame:
    """Leave compass directions out. One that the user keeps enters as its east and north parts."""
    directions = [name for name, column in table.items() if _is_direction(str(name), column.dropna().to_numpy())]
    for name in (name for name in directions if name in settings.keep):
        place, angle = table.columns.get_loc(name), np.radians(table[name])
        parts = pd.DataFrame({f"{name} (east)": np.sin(angle), f"{name} (north)": np.cos(angle)})
        table = pd.concat([table.iloc[:, :place], parts, table.iloc[:, place + 1 :]], axis=1)
        logbook.notes.append(f"The compass direction {name} enters as its east and north parts.")
    reason = "a compass direction, where 359° lies next to 0°; keep it to use its east and north parts"
    return without(table, {name: reason for name in directions if name in table.columns}, settings, logbook)


def _is_direction(name: str, degrees: Floats) -> bool:
    if degrees.min() < 0 or not 270 < degrees.max() <= 360:
        return False
    jumps = np.abs(np.diff(degrees))
    wraps = np.count_nonzero(jumps > 315)
    return bool(_DIRECTION.search(name) or wraps > 5 + 2 * np.count_nonzero(np.abs(jumps - 225) < 22.5))
