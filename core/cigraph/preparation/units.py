"""A change of unit part of the way through a channel, as from kW to W. Left in, it would silence the smaller part."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cigraph.numerics import Floats
from cigraph.preparation.columns import FEWEST_LEVELS, is_resting, level_count
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.readings import Readings
from cigraph.words import moment

_SIDE = 24  # readings on either side of the change
_OFF_BY = 0.15  # powers of ten, by which a ratio of sizes may miss the round factor; twice that near the change


class UnitChange(NamedTuple):
    first: int  # the first reading in the new unit
    factor: float  # a power of ten


def undo_changes_of_unit(readings: Readings) -> tuple[Readings, Logbook]:
    logbook = Logbook()
    if not readings.settings.applies("remove_steps"):
        return readings, logbook
    table, found = readings.table.copy(deep=False), []
    for name in readings.channels:
        values = table[name].to_numpy()
        rows = np.flatnonzero(np.isfinite(values))
        if change := change_of_unit(values[rows]):
            first = rows[change.first]
            table[name] = np.concatenate([values[:first], values[first:] / change.factor])
            found.append(f"{name} (by {change.factor:g}, from {moment(table.index[first])} on)")
    logbook.note_each(
        "Divided readings whose level and swings change at once by a power of ten, as a unit does: {}.", found
    )
    return replace(readings, table=table), logbook


def change_of_unit(values: Floats) -> UnitChange | None:
    """The place from which the readings, and their changes too, are one and the same power of ten larger or smaller."""
    if len(values) < 4 * _SIDE or not _ends_differ(values):
        return None
    if level_count(values) < FEWEST_LEVELS or is_resting(values[:, None])[0]:
        return None
    places = np.flatnonzero(values)
    sizes, before = np.log10(np.abs(values[places])), np.arange(1, len(places))
    parted = np.cumsum(sizes - sizes.mean())[:-1] ** 2 / (before * (len(places) - before))
    first = int(places[1 + parted.argmax()])
    if not _SIDE <= first <= len(values) - _SIDE:
        return None
    earlier, later = values[:first], values[first:]
    overall = _powers_apart(earlier, later), _powers_apart(np.diff(earlier), np.diff(later))
    power = round(overall[0])
    near = _powers_apart(earlier[-_SIDE:], later[:_SIDE])
    if power and all(abs(ratio - power) < _OFF_BY for ratio in overall) and abs(near - power) < 2 * _OFF_BY:
        return UnitChange(first, 10.0**power)
    return None


def _ends_differ(values: Floats) -> bool:
    """A quick look, which spares most channels the rest."""
    return abs(_powers_apart(values[:_SIDE], values[-_SIDE:])) > 0.5


def _powers_apart(earlier: Floats, later: Floats) -> float:
    """Of ten, between the usual sizes of the values other than zero."""
    if not (earlier.any() and later.any()):
        return 0.0
    return float(np.log10(np.median(np.abs(later[later != 0]))) - np.log10(np.median(np.abs(earlier[earlier != 0]))))
