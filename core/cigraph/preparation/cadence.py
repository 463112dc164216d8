"""How often each channel has something new to say.

A slow channel in a fast table may be blank between its readings, repeat the last one, or run straight to the next.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import Flags, Floats
from cigraph.preparation.columns import FEWEST_LEVELS, level_count, rounding_tolerance
from cigraph.preparation.durations import MONTH, nominal_step
from cigraph.preparation.timeline import ROW, Timeline
from cigraph.reading.step import sampling_step

_MOSTLY_FILLED = 0.7  # a slow channel is new in at most half of the rows, give or take some jitter
_IRREGULAR = 0.1  # the share of its intervals that may be off its beat


@dataclass(frozen=True, eq=False)
class Cadence:
    spacing: pd.Timedelta  # between the values in the table
    step: pd.Timedelta  # between new values
    updates: Flags  # the rows that hold a new value

    @property
    def is_held(self) -> bool:
        """Whether the table fills the time between new values."""
        return self.step > self.spacing


def cadences_of(table: pd.DataFrame, timeline: Timeline, thorough: bool) -> dict[str, Cadence]:
    """Unless `thorough`, every value counts as new, and a table without times has one step."""
    busy = table.notna().any(axis=1).to_numpy()
    common = ROW if timeline.kind == "rows" else sampling_step(timeline.times[busy])
    if common is None:
        raise DataError("All rows have the same time. Give each row its own time, or leave the time column out.")
    cadences = {}
    for name in table.columns:
        values = table[name].to_numpy()
        present = np.isfinite(values)
        spacing = common
        if present.sum() < _MOSTLY_FILLED * busy.sum() and (thorough or timeline.kind != "rows"):
            spacing = _regular_step(timeline.times[present], common) or common
        spacing = nominal_step(spacing)
        held = _held(values, timeline.times, spacing) if thorough else None
        cadences[name] = held or Cadence(spacing, spacing, present)
    return cadences


def _regular_step(times: pd.DatetimeIndex, faster: pd.Timedelta) -> pd.Timedelta | None:
    """The usual interval, if it is longer than `faster` and few are shorter. Scattered readings have none."""
    step = sampling_step(times)
    if step is None or step <= 1.5 * faster:
        return None
    return step if np.mean((times[1:] - times[:-1]) < 0.75 * step) < _IRREGULAR else None


def _held(values: Floats, times: pd.DatetimeIndex, spacing: pd.Timedelta) -> Cadence | None:
    """The cadence of a channel that changes, or bends, only on a slower beat."""
    rows = np.flatnonzero(np.isfinite(values))
    readings = values[rows]
    changes = np.diff(readings)
    if level_count(readings) == 2:
        return None  # a switch on a timer is truly on or off in between
    bends = np.abs(np.diff(changes)) > rounding_tolerance(readings)
    for new in (rows[1:][changes != 0], rows[1:-1][bends]):
        if not FEWEST_LEVELS <= len(new) < _MOSTLY_FILLED * len(rows):
            continue
        step = _beat(times[new], spacing)
        if step is not None:
            updates = np.zeros(len(values), bool)
            updates[new] = True
            return Cadence(spacing, step, updates)
    return None


def _beat(updates: pd.DatetimeIndex, spacing: pd.Timedelta) -> pd.Timedelta | None:
    """The step of which nearly all intervals are multiples, in whole rows. An update may repeat the last by chance."""
    usual = sampling_step(updates)
    if usual is None or usual <= 1.5 * spacing:
        return None
    rows = ((updates[1:] - updates[:-1]) / spacing).to_numpy()
    jitter = max(1.0, 0.1 * usual / spacing)
    beat = rows[(np.abs(rows - usual / spacing) <= jitter) & (rows > 1.5)].mean()
    off_beat = np.abs(rows - beat * np.maximum(np.rint(rows / beat), 1)) > jitter
    if np.mean(off_beat | (rows < 1.5)) >= _IRREGULAR:
        return None
    if not nominal_step(beat * spacing) % MONTH:
        return nominal_step(beat * spacing)
    return nominal_step(int(np.ceil(beat - 0.25)) * spacing)
