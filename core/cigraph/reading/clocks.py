"""Which clock a file keeps: its zone, its summer time, and whether stamps mark the end of their interval."""

import datetime
import re
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from cigraph.numerics import Flags, Integers
from cigraph.reading import zones
from cigraph.reading.dates import Stamps, after
from cigraph.reading.questions import Ambiguous, Journal
from cigraph.reading.step import sampling_step
from cigraph.reading.table import Table

_EUROPEAN_ZONES = ("Europe/Berlin", "Europe/London", "Europe/Helsinki")
_USUAL_ZONES = (*_EUROPEAN_ZONES, *zones.AMERICAN_ZONES, "Australia/Sydney", "Pacific/Auckland")
_ENDING = re.compile(
    r"(hour|period|interval)[ _-]?ending|end of (the |each )?(averaging )?(hour|period|interval)", re.I
)
_PLACE = re.compile("Africa|America|Asia|Atlantic|Australia|Europe|Pacific")
_HOUR = np.timedelta64(1, "h")


@dataclass(frozen=True)
class Clock:
    """What a file says about its clock, beyond its stamps. The zone matters only when files are joined."""

    zone: datetime.tzinfo | None = None
    ending: bool = False
    elapsed: bool = False
    candidates: dict[str, str] = field(default_factory=dict)  # the zones that it could be in, if it does not say which


def set_clock(
    stamps: Stamps, rows: Integers, groups: Integers, table: Table, zone: str | None, journal: Journal
) -> tuple[pd.DatetimeIndex, Clock]:
    """The times of the rows, with a zone if the stamps, the user or a clock change gives one."""
    index = pd.DatetimeIndex(stamps.times if len(rows) == len(stamps.times) else stamps.times[rows], copy=False)
    shown = stamps.ending or any(column.mentions("end") for column in stamps.columns) or _ENDING.search(table.remarks)
    clock = Clock(ending=table.facts.get("stamps", "end" if shown else "") == "end", elapsed=stamps.elapsed)
    if stamps.elapsed:
        return index, clock
    if typed := stamps.columns and stamps.columns[0].zone:
        index = index.tz_localize("UTC").tz_convert(zones.parse_zone(typed))
    elif stamps.offsets is not None and not np.isnan(stamps.offsets[rows]).all():
        index = _from_offsets(index, stamps.offsets[rows])
    if index.tz:
        journal.decide("time_zone", f"{index.tz}, from the stamps")
        return index, replace(clock, zone=index.tz)
    stated, candidates = _stated_zone(stamps, table)
    if zone:
        journal.decide("time_zone", zone)
    elif zone := _zone_from_changes(index, groups, stated, table.lines[rows]):
        unsure = zone in zones.AMERICAN_ZONES and not stated  # they all change at the same local hour
        clock = replace(clock, candidates={name: name for name in zones.AMERICAN_ZONES if unsure})
        note = f"The times skip or repeat an hour when the clocks change in {zone}, so they were read in that zone."
        journal.decide("time_zone", f"{zone}, from the clock changes", note)
    else:
        journal.decide("time_zone", f"{stated}, as the file states" if stated else "not stated")
        return index, replace(clock, zone=stated, candidates=candidates)
    index = zones.localised(index, zones.parse_zone(zone), _first_pass(index, groups))
    return index, replace(clock, zone=index.tz)


def runs_in_turn(index: pd.DatetimeIndex, journal: Journal) -> tuple[pd.DatetimeIndex, list[int]]:
    """Where a stopwatch starts again, its times go on from those before. Also gives the rows at which it does."""
    steps = np.diff(index.asi8)
    step = sampling_step(index) if 0 < np.count_nonzero(steps < 0) <= len(steps) / 2 else None
    if step is None:
        return index, []
    usual = step // pd.Timedelta(1, index.unit)
    restarts = np.flatnonzero(steps < -2 * usual)  # less is jitter
    steps[restarts] = usual
    if len(restarts):
        journal.notes.append(
            f"The elapsed time starts again: the rows are {len(restarts) + 1} runs, one after another."
        )
    return pd.DatetimeIndex(np.append(index.asi8[0], steps).cumsum().view(index.dtype)), list(restarts + 1)


def _first_pass(index: pd.DatetimeIndex, groups: Integers) -> Flags:
    """In the hour that autumn repeats, whether a row is from before the clocks went back."""
    newest_first = np.median(np.sign(np.diff(index.asi8[groups == 0], append=0))) < 0
    repeats = pd.DataFrame({"time": index, "group": groups}).duplicated(keep="last" if newest_first else "first")
    return ~repeats.to_numpy()


def _from_offsets(local: pd.DatetimeIndex, offsets: np.ndarray) -> pd.DatetimeIndex:
    offsets = pd.Series(offsets).ffill().bfill().to_numpy()
    universal = pd.DatetimeIndex(after(local.to_numpy(), -3600 * offsets), tz="UTC")
    some = slice(None, None, len(local) // 2000 + 1)
    for zone in _USUAL_ZONES if np.ptp(offsets) > 0 else ():
        if (universal[some].tz_convert(zone).tz_localize(None) == local[some]).all():
            return universal.tz_convert(zone)
    return universal.tz_convert(zones.fixed(offsets.min()))


def _zone_from_changes(
    index: pd.DatetimeIndex, groups: Integers, stated: datetime.tzinfo | None, lines: Integers
) -> str | None:
    """The zone that explains a skipped or a repeated hour, in a file that otherwise has few."""
    times = index.to_numpy()[groups == np.bincount(groups).argmax()] if groups.any() else index.to_numpy()
    if len(times) < 3 or np.ptp(np.diff(times.view(np.int64))) == 0:
        return None
    times = np.sort(times)
    step = sampling_step(pd.DatetimeIndex(times))
    if step is None or step > _HOUR:
        return None
    intervals, usual = np.diff(times), step.to_timedelta64()
    repeated = pd.DatetimeIndex(times[1:][intervals == 0 * usual])
    skipped = pd.DatetimeIndex(times[:-1][abs(intervals - _HOUR - usual) < usual / 2]) + (step + _HOUR) / 2
    few = 5 * (1 + (index.max() - index.min()).days // 365)
    repeated = repeated[:200] if repeated.floor("h").nunique() <= few else repeated[:0]
    if len(skipped) > few or stated == datetime.UTC:  # what the file states beats a missing hour
        skipped = skipped[:0]
    if not len(skipped) and not len(repeated):
        return None
    hours = pd.DatetimeIndex(np.unique(times.astype("M8[h]")).astype("M8[s]"))

    def explains(name: str, gaps: pd.DatetimeIndex) -> bool:
        zone = ZoneInfo(name)
        twice = any(zone.utcoffset(time) != zone.utcoffset(time.replace(fold=1)) for time in repeated.to_pydatetime())
        agrees = stated in (None, zones.winter_time(zone, index[0].year))
        return agrees and (twice or zones.any_skipped(gaps, zone)) and not zones.any_skipped(hours, zone)

    for name in _USUAL_ZONES:
        if explains(name, skipped):
            return name
    places = sorted(filter(_PLACE.match, available_timezones())) if len(repeated) else []
    if others := [name for name in places if explains(name, skipped[:0])]:
        asked = f"{repeated[0]:%Y-%m-%d %H:%M} comes twice, as when clocks go back. Which zone are the times in?"
        choices = {name: name for name in others[:12]} | {"one without summer time": "UTC"}
        raise Ambiguous(asked, "time_zone", choices, lines[index == repeated[0]][:4])
    return None


def _stated_zone(stamps: Stamps, table: Table) -> tuple[datetime.tzinfo | None, dict[str, str]]:
    """The zone that the file or its format names, or else the zones that the name could mean."""
    if stamps.stated_offset is not None:
        return zones.fixed(stamps.stated_offset), {}
    names = " ".join(f"{column.name} {column.unit} {''.join(column.sample[:1])}" for column in stamps.columns)
    said_of_times = rf"\b(?:times?|time ?zone|all data)\b[a-z :(=,]{{0,12}}?{zones.NAMED}"
    stated = re.findall(zones.NAMED, names.lower()) or re.findall(said_of_times, table.remarks.lower())
    hours = {zones.zone_hours(text) for text in stated or [table.facts.get("zone", "")]}
    if len(hours) == 1 and not np.isnan(min(hours)):
        return zones.fixed(min(hours)), {}
    return None, zones.SEVERAL_MEANINGS.get("".join(set(stated)), {})
