"""Readings on a regular grid. Long gaps are squeezed out, so that cost follows the readings and not the span."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import runs_of
from cigraph.preparation.logbook import Logbook
from cigraph.reading.step import sampling_step
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import counted

LONGEST_FILLED_GAP = 24  # rows without any reading; a longer gap is a break
_LONGEST_HOLIDAY = 5  # weekdays
_DAY = pd.Timedelta(days=1)
_MONTH = 365.25 * _DAY / 12
_MONDAY = pd.Timestamp("1970-01-05")
_CALENDAR_STEP = re.compile(r"(\d*) ?(w|weeks?|m[se]|mo|months?|q[se]?|quarters?|y[se]?|years?|d|days?)")


@dataclass(frozen=True, eq=False)
class Grid:
    table: pd.DataFrame  # gaps are NaN
    positions: Integers  # each row's distance from the first, in steps
    segments: Integers
    step: pd.Timedelta | None
    business_days: bool

    @property
    def is_fast(self) -> bool:
        """Whether there are several rows a day."""
        return self.step is not None and self.step < _DAY

    def rows(self, wanted: Flags) -> "Grid":
        """The wanted rows, with a break wherever others were taken out."""
        kept = np.flatnonzero(wanted)
        segments = np.unique(self.segments[kept] + kept - np.arange(len(kept)), return_inverse=True)[1]
        return replace(self, table=self.table.iloc[kept], positions=self.positions[kept], segments=segments)

    def calendar_cycles(self) -> dict[str, float]:
        """The length in steps of each calendar cycle that the step can resolve, shortest first."""
        if self.step is None or not isinstance(self.table.index, pd.DatetimeIndex):
            return {}
        lengths = {"daily": _DAY / self.step, "weekly": 7 * _DAY / self.step, "yearly": 12 * _MONTH / self.step}
        return {name: length for name, length in lengths.items() if length >= 2}

    def summer_time(self) -> Floats:
        """The hours by which each row's wall clock is ahead of UTC; human cycles follow that clock."""
        times = self.table.index
        if getattr(times, "tz", None) is None or not self.is_fast:
            return np.zeros(len(times))
        return ((times.tz_localize(None) - times.tz_convert(None)) / pd.Timedelta(hours=1)).to_numpy()


def to_grid(table: pd.DataFrame, settings: PreparationSettings, logbook: Logbook) -> Grid:
    """Every column of `table` has at least two readings."""
    timed = table.index.dtype.kind in "mM"
    if settings.calendar == "rows" or not timed:
        logbook.notes.append("The rows are taken as evenly spaced" + ("." if timed else ", since there are no times."))
        if settings.calendar == "rows":
            table = table.reset_index(drop=True)
        return _numbered_grid(table, settings.resample)
    if isinstance(table.index, pd.TimedeltaIndex):
        grid = to_grid(table.set_axis(_MONDAY + table.index), replace(settings, calendar="continuous"), logbook)
        return replace(grid, table=grid.table.set_axis(grid.table.index - _MONDAY))
    table = table.dropna(how="all")
    steps = _own_steps(table)
    step = _chosen_step(table, steps, settings.resample, logbook)
    if settings.resample is None:
        _check_repeats(table, logbook)
    zone = table.index.tz
    if step >= _DAY:  # days follow the wall clock, whatever summer time does to their length
        table = table.tz_localize(None)
    means, index_of = _averaged(table, steps, step, from_data=settings.resample is None)
    weekday = index_of(means.index.to_numpy()).day_of_week < 5
    business = step == _DAY and (
        settings.calendar == "business" or (settings.calendar == "auto" and len(means) >= 10 and weekday.mean() > 0.99)
    )
    positions, segments = _filled_positions(means.index.to_numpy())
    grid = Grid(means.reindex(positions).set_axis(index_of(positions)), positions, segments, step, business)
    if business:
        logbook.notes.append("The data follow a business calendar: weekends and holidays are not gaps.")
        grid = _without_closed_days(grid)
    if step >= _DAY and zone is not None:
        summer = np.ones(len(grid.table), bool)
        grid = replace(grid, table=grid.table.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward"))
    return grid


def _numbered_grid(table: pd.DataFrame, resample: str | None) -> Grid:
    if resample is not None and not (resample.isdecimal() and 0 < int(resample) <= len(table)):
        raise DataError(f"Without times, resample must be a number of rows, up to {len(table):,}; not '{resample}'.")
    first, spacing = table.index[0], int(np.gcd.reduce(np.diff(table.index)))
    if np.mean(np.diff(table.index) == spacing) < 0.3:  # labels, not row numbers
        return _numbered_grid(table.reset_index(drop=True), resample)
    spacing *= int(resample or 1)
    means = table.groupby((table.index - first) // spacing).mean().dropna(how="all")
    positions, segments = _filled_positions(means.index.to_numpy())
    return Grid(means.reindex(positions).set_axis(first + positions * spacing), positions, segments, None, False)


def _own_steps(table: pd.DataFrame) -> pd.Series:
    """Each channel's sampling step. A channel with scattered readings has the table's."""
    common = sampling_step(table.index)
    if common is None:
        raise DataError("All rows have the same time. Give each row its own time, or leave the time column out.")
    steps = {}
    for name, column in table.items():
        times = table.index[column.notna()]
        own = sampling_step(times) or common if len(times) < 0.7 * len(table) else common
        regular = own > 1.5 * common and np.mean((times[1:] - times[:-1]) < 0.75 * own) < 0.1
        steps[name] = _nominal(own if regular else common)
    return pd.Series(steps)


def _nominal(step: pd.Timedelta) -> pd.Timedelta:
    """The round step that a jittered or calendar interval stands for."""
    if step >= 27 * _DAY and abs(step / _MONTH - round(step / _MONTH)) < 0.06:
        return round(step / _MONTH) * _MONTH
    for unit in ("1D", "1h", "5min", "1min", "5s", "1s"):
        rounded = step.round(unit)
        if abs(rounded - step) <= 0.015 * step and rounded <= 12 * pd.Timedelta(unit):
            return rounded
    return step


def _chosen_step(table: pd.DataFrame, steps: pd.Series, resample: str | None, logbook: Logbook) -> pd.Timedelta:
    finest = steps.min()
    if resample is not None:
        step = parsed_step(resample, finest)
        if step < finest:
            raise DataError(f"The data's step is {_in_words(finest)}, so resample must be at least that.")
        logbook.notes.append(f"Averaged the readings to a step of {_in_words(step)}.")
        return step
    # A channel with a handful of readings must not cost the others theirs.
    counts = table.count()
    step = max([finest, *steps[counts >= min(100, counts.max() / 10)]])
    logbook.note_each(
        f"Averaged the faster channels to a step of {_in_words(step)}, that of {{}}.",
        list(steps.index[(steps == step) & (step > finest)]),
    )
    return step


def parsed_step(text: str, finest: pd.Timedelta) -> pd.Timedelta:
    try:
        if text.isdecimal():
            return int(text) * finest
        if not text.endswith("ms") and (match := _CALENDAR_STEP.fullmatch(text.strip().lower())):
            unit = {"d": _DAY, "w": 7 * _DAY, "m": _MONTH, "q": 3 * _MONTH, "y": 12 * _MONTH}[match[2][0]]
            return int(match[1] or 1) * unit
        if not text.endswith("M"):  # months to some, minutes to others
            return pd.Timedelta((text if text[:1].isdigit() else "1" + text).lower())
    except (ValueError, OverflowError):
        pass
    raise DataError(f"The step '{text}' cannot be understood. Give one such as 30s, 10min, 1h, 1d, 1w or 1month.")


def _in_words(step: pd.Timedelta) -> str:
    units = {"month": _MONTH, "day": _DAY} | {unit: pd.Timedelta(1, unit) for unit in ("hour", "minute", "second")}
    whole = (counted(step // length, unit) for unit, length in units.items() if not step % length)
    return next(whole, f"{step / pd.Timedelta(seconds=1):g} seconds")


def _check_repeats(table: pd.DataFrame, logbook: Logbook) -> None:
    if table.index.is_unique:
        return
    by_time = table.groupby(level=0)
    if (by_time.max() > by_time.min()).any(axis=1).mean() > 0.5:
        raise DataError(
            "Most times have several different readings of a channel, as when sites are stacked or the time of day "
            "is in another column. Give each site its own columns and each row its full time, "
            "or set resample to average them."
        )
    logbook.notes.append(f"Merged {counted(int(table.index.duplicated().sum()), 'row')} with a repeated time.")


def _averaged(
    table: pd.DataFrame, steps: pd.Series, step: pd.Timedelta, from_data: bool
) -> tuple[pd.DataFrame, Callable[[Integers], pd.DatetimeIndex]]:
    """The mean readings at each whole position that has any, and the function that gives those positions' times."""
    times = table.index
    if not step % _MONTH:
        months = round(step / _MONTH)
        means = table.groupby((12 * (times.year - 1970) + times.month - 1) // months).mean()
        return means, lambda at: pd.DatetimeIndex((at.astype(int) * months).astype("M8[M]").astype("M8[s]"))
    middle = times[len(times) // 2]
    origin = middle - (middle.tz_localize(None) - _MONDAY) % step
    if from_data:
        # The usual phase of the slowest channels' stamps: 00:30, 01:30, … must not be split between two rows.
        slowest = times[table.loc[:, steps == step].notna().any(axis=1)]
        offsets = (slowest - origin) % step
        turns = np.exp(2j * np.pi * (offsets / step).to_numpy())
        origin += offsets[np.argmax((turns * turns.mean().conjugate()).real)]
    parts = [
        table.loc[:, steps == own].groupby((times - origin + (min(own, step) / 2 if from_data else 0 * step)) // step)
        for own in steps.unique()
    ]
    means = pd.concat([part.mean() for part in parts], axis=1, sort=True)[table.columns].dropna(how="all")
    return means, lambda at: origin + pd.Index(at) * step


def _filled_positions(present: Integers) -> tuple[Integers, Integers]:
    """The present positions with the short gaps between them, and the number of each one's segment."""
    distances = np.diff(present, append=present[-1] + 1).astype(int)
    breaks = distances > LONGEST_FILLED_GAP + 1
    counts = np.where(breaks, 1, distances)
    positions = np.repeat(present - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())
    return positions, np.repeat(np.cumsum(breaks) - breaks, counts)


def _without_closed_days(grid: Grid) -> Grid:
    weekdays = np.flatnonzero(grid.table.index.day_of_week < 5)
    open_day = np.ones(len(weekdays), bool)
    for start, stop in zip(*runs_of(grid.table.iloc[weekdays].isna().all(axis=1).to_numpy()), strict=True):
        open_day[start:stop] = stop - start > _LONGEST_HOLIDAY
    kept = weekdays[open_day]
    return replace(grid, table=grid.table.iloc[kept], positions=grid.positions[kept], segments=grid.segments[kept])
