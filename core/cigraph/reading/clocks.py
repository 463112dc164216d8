"""Time zones and summer time within one file."""

import datetime
import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import Flags, Integers
from cigraph.reading.dates import Stamps, after, zone_hours
from cigraph.reading.result import Record
from cigraph.reading.spelling import OFFSET
from cigraph.reading.step import sampling_step

AMERICAN_ZONES = ("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles")
_EUROPEAN_ZONES = ("Europe/Berlin", "Europe/London", "Europe/Helsinki")
_ZONES_WITH_SUMMER_TIME = (*_EUROPEAN_ZONES, *AMERICAN_ZONES, "Australia/Sydney", "Pacific/Auckland")
_HOUR_ENDING = re.compile(r"(hour|period|interval)[ _-]?end|end[ _-]?(hour|time)")
_HOUR = np.timedelta64(1, "h")


@dataclass(frozen=True)
class Clock:
    """What a file says about its clock, beyond its stamps. It matters only when files are joined."""

    zone: datetime.tzinfo | None = None
    hour_ending: bool = False
    guessed: bool = False  # American zones change at the same local hour, so the stamps do not say which it is


def parse_zone(text: str) -> datetime.tzinfo:
    name = text.strip()
    try:
        return _fixed(zone_hours(name.lower())) if re.fullmatch(f"{OFFSET}|utc|gmt", name.lower()) else ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        raise DataError(
            f"There is no time zone '{text}'. Give a name such as Europe/Berlin, or an offset such as UTC-5."
        ) from None


def _fixed(hours: float) -> datetime.tzinfo:
    return datetime.timezone(datetime.timedelta(hours=float(hours)))


def set_clock(
    stamps: Stamps, rows: Integers, groups: Integers, remarks: str, zone: str | None, record: Record
) -> tuple[pd.DatetimeIndex, Clock]:
    """The times of the rows, with a zone if the stamps, the user or a clock change gives one."""
    index = pd.DatetimeIndex(stamps.times[rows])
    names = " ".join(column.name for column in stamps.columns).lower()
    ending = stamps.ends_at_24 or bool(_HOUR_ENDING.search(f"{names} {remarks.lower()}"))
    if stamps.offsets is not None and not np.isnan(stamps.offsets[rows]).all():
        index = _from_offsets(stamps, rows)
        record.decide("time_zone", f"{index.tz}, from the stamps")
        return index, Clock(index.tz, ending)
    if zone:
        record.decide("time_zone", zone)
        return localised(index, parse_zone(zone), _first_pass(index, groups)), Clock(parse_zone(zone), ending)
    if changing := _zone_from_changes(index, groups):
        guessed = changing in AMERICAN_ZONES
        note = f"The times skip or repeat an hour when the clocks change in {changing}, so they were read in that zone"
        note += " (other American zones change at the same hour)." if guessed else "."
        record.decide("time_zone", f"{changing}, from the clock changes", note)
        clock = Clock(ZoneInfo(changing), ending, guessed)
        return localised(index, ZoneInfo(changing), _first_pass(index, groups)), clock
    stated = _stated_zone(stamps, names, remarks.lower())
    record.decide("time_zone", f"{stated}, as the file states" if stated else "not stated")
    return index, Clock(stated, ending)


def localised(index: pd.DatetimeIndex, zone: datetime.tzinfo, summer: Flags) -> pd.DatetimeIndex:
    """`summer` says, for a time in the repeated hour, whether it is the first pass."""
    return index.tz_localize(zone, ambiguous=summer, nonexistent=pd.Timedelta(hours=1))


def any_skipped(index: pd.DatetimeIndex, zone: datetime.tzinfo) -> bool:
    """Whether a time falls in the hour that the zone skips in spring."""
    return bool(index.tz_localize(zone, ambiguous=np.ones(len(index), bool), nonexistent="NaT").hasnans)


def _first_pass(index: pd.DatetimeIndex, groups: Integers) -> Flags:
    newest_first = np.median(np.sign(np.diff(index.asi8[groups == 0], append=0))) < 0
    repeats = pd.DataFrame({"time": index, "group": groups}).duplicated(keep="last" if newest_first else "first")
    return ~repeats.to_numpy()


def _from_offsets(stamps: Stamps, rows: Integers) -> pd.DatetimeIndex:
    offsets = pd.Series(stamps.offsets).iloc[rows].ffill().bfill().to_numpy()
    local = stamps.times[rows]
    universal = pd.DatetimeIndex(after(local, -3600 * offsets), tz="UTC")
    if np.ptp(offsets) > 0:
        some = slice(None, None, len(rows) // 2000 + 1)
        for zone in _ZONES_WITH_SUMMER_TIME:
            if (universal[some].tz_convert(zone).tz_localize(None) == local[some]).all():
                return universal.tz_convert(zone)
    return universal.tz_convert(_fixed(offsets.min()))


def _zone_from_changes(index: pd.DatetimeIndex, groups: Integers) -> str | None:
    """The zone that explains a skipped or a repeated hour, in a file that otherwise has few."""
    step = sampling_step(index)
    if step is None or step > _HOUR:
        return None
    times = np.sort(index.to_numpy()[groups == np.bincount(groups).argmax()])
    intervals = np.diff(times)
    repeated = pd.DatetimeIndex(times[1:][intervals == np.timedelta64(0, "s")])
    before_gaps = times[:-1][abs(intervals - _HOUR - step.to_timedelta64()) < step.to_timedelta64() / 2]
    if not len(repeated) and not len(before_gaps):
        return None
    hours = pd.DatetimeIndex(np.unique(times.astype("M8[h]")).astype("M8[s]"))
    skipped = pd.DatetimeIndex(before_gaps) + pd.Timedelta(minutes=30) + step / 2
    years = 1 + (index.max() - index.min()).days // 365
    for zone in _ZONES_WITH_SUMMER_TIME:
        twice = repeated.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward").isna().sum()
        explains_gap = len(skipped) <= 5 * years and any_skipped(skipped, ZoneInfo(zone))
        if (twice > 0.2 * len(repeated) or explains_gap) and not any_skipped(hours, ZoneInfo(zone)):
            return zone
    return None


def _stated_zone(stamps: Stamps, names: str, remarks: str) -> datetime.tzinfo | None:
    if stamps.stated_offset is not None:
        return _fixed(stamps.stated_offset)
    zone = r"(?<![a-z])((?:utc|gmt) ?[+-]\d\d?(?::?\d\d)?|utc|gmt|cet|mez|[ecmp]st)(?![a-z/])"
    said_of_times = rf"\b(?:times?|time ?zone|all data)\b[a-z :(=]{{0,12}}?{zone}"
    stated = re.findall(zone, names) or re.findall(said_of_times, remarks)
    hours = {zone_hours(text) for text in stated}
    return _fixed(min(hours)) if len(hours) == 1 and not np.isnan(min(hours)) else None
