"""Time zones by their names, offsets and abbreviations."""

import datetime
import re
from collections.abc import Collection
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import Flags
from cigraph.reading.spelling import OFFSET

AMERICAN_ZONES = ("America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles")
ZONE_HOURS = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "bst": 1, "west": 1, "cet": 1, "mez": 1, "cest": 2, "mesz": 2,
    "eet": 2, "eest": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "est": -5, "edt": -4,
    "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10,
}  # fmt: skip
SEVERAL_MEANINGS = {
    "cst": {"US Central": "UTC-6", "China": "UTC+8"},
    "ist": {"India": "UTC+5:30", "Israel": "UTC+2", "Ireland": "UTC+1"},
    "ast": {"Atlantic": "UTC-4", "Arabia": "UTC+3"},
}
_ABBREVIATIONS = "|".join(name for name in [*ZONE_HOURS, *SEVERAL_MEANINGS] if name not in ("z", "west", "wet"))
NAMED = rf"(?<![a-z])((?:utc|gmt) ?[+-]\d\d?(?::?\d\d)?|{_ABBREVIATIONS})(?![a-z/])"


def zone_hours(text: str, among: Collection[str] = ()) -> float:
    """Hours east of Greenwich for 'utc-5', '+0530', '5.5' or 'cest', or else NaN. Beside CDT, CST is American."""
    if re.fullmatch(r"[-+]?(\d|1[0-3])(\.\d*)?", text):
        return float(text)
    if not re.fullmatch(OFFSET, text):
        return -6 if text == "cst" and "cdt" in among else ZONE_HOURS.get(text, np.nan)
    digits = re.sub(r"\D", "", text)
    hours = int(digits) if len(digits) < 3 else int(digits[:-2]) + int(digits[-2:]) / 60
    if hours > 14:
        return np.nan
    return -hours if "-" in text else hours


def fixed(hours: float) -> datetime.tzinfo:
    return datetime.timezone(datetime.timedelta(hours=float(hours)))


def parse_zone(text: str) -> datetime.tzinfo:
    name = text.strip()
    try:
        return fixed(zone_hours(name.lower())) if re.fullmatch(f"{OFFSET}|utc|gmt", name.lower()) else ZoneInfo(name)
    except (ValueError, KeyError, OSError):
        raise DataError(
            f"There is no time zone '{text}'. Give a name such as Europe/Berlin, or an offset such as UTC-5."
        ) from None


def winter_time(zone: datetime.tzinfo, year: int) -> datetime.tzinfo:
    offsets = (zone.utcoffset(datetime.datetime(year, month, 1)) or datetime.timedelta() for month in (1, 7))
    return datetime.timezone(min(offsets))


def localised(index: pd.DatetimeIndex, zone: datetime.tzinfo, summer: Flags) -> pd.DatetimeIndex:
    """`summer` says, for a time in the repeated hour, whether it is the first pass."""
    return index.tz_localize(zone, ambiguous=summer, nonexistent=pd.Timedelta(hours=1))


def any_skipped(index: pd.DatetimeIndex, zone: datetime.tzinfo) -> bool:
    """Whether a time falls in the hour that the zone skips in spring."""
    return bool(index.tz_localize(zone, ambiguous=np.ones(len(index), bool), nonexistent="NaT").hasnans)
