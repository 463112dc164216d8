"""Which columns are measurements, and why the others are not."""

import re

import numpy as np

from cigraph.reading.spelling import Kind
from cigraph.reading.table import Column

FLAG, IDENTIFIER, TEXT, EMPTY = "a quality flag or code", "an identifier", "text", "no readings"
SITE_NAME = re.compile(
    r"\b(sites?|stations?|stn|location|loc|city|country|region|device|node|host|logger|sampling ?point)\b"
)
_FLAG_NAME = re.compile(
    r"\b(\w*flags?|status|qc\w*|qa|qn|qf|quality|qualifiers?|valid|validity|invalid|verification|prelim|"
    r"attributes)\b|\bcd$"
)
_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|code|aqs|fips|wban|usaf|uuid)|(site|station|state|county|serial|sensor|device|record|row|scan|"
    r"sample) ?(no|nr|num|number|id|index)|"
    r"site|station|stn|location|sensor|device|poc|method|serial|record|recnum|row|table|version"
)
_CALENDAR_NAME = re.compile(
    r"year|month|day|hour|minute|week|weekday|day of (week|year)|doy|dow|quarter|season|(utc|gmt) offset"
)
_LATITUDE, _LONGITUDE = (
    re.compile(r"(\w+ )?lat(itude)?( deg\w*| n)?"),
    re.compile(r"(\w+ )?(lon|lng|long|longitude)( deg\w*| e)?"),
)


def why_not_a_channel(column: Column, columns: list[Column], timed: bool) -> str:
    """The reason in words, or nothing for a column that could be a measurement."""
    if column.kind is Kind.EMPTY and (not column.numeric or np.isnan(column.values).all()):
        return EMPTY
    if _is_flag(column):
        return FLAG
    if not column.numeric:
        return "a time" if column.kind is Kind.TIME else TEXT
    if _is_coordinate(column, columns):
        return "a coordinate"
    if column.whole and _IDENTIFIER_NAME.fullmatch(column.words):
        return IDENTIFIER
    if column.whole and timed and _CALENDAR_NAME.fullmatch(column.words):
        return "part of the calendar"
    if column.whole and _counts_rows(column):
        return "a row counter"
    return ""


def _is_flag(column: Column) -> bool:
    if not column.numeric:
        return bool(_FLAG_NAME.search(column.words)) or bool({"valid", "invalid"} & set(column.sample))
    # "Air quality" with many values is a measurement.
    return bool(_FLAG_NAME.search(column.words)) and column.whole and len(np.unique(column.values)) <= 12


def _is_coordinate(column: Column, columns: list[Column]) -> bool:
    for own, partner in ((_LATITUDE, _LONGITUDE), (_LONGITUDE, _LATITUDE)):
        if own.fullmatch(column.words):
            return "itude" in column.words or any(partner.fullmatch(other.words) for other in columns)
    height = re.fullmatch(r"(elevation|elev|altitude|alt|easting|northing)( m)?", column.words)
    return bool(height) and np.mean(np.diff(column.values) != 0) < 0.01


def _counts_rows(column: Column) -> bool:
    steps = np.diff(column.values[~np.isnan(column.values)])
    if len(steps) < 3:
        return False
    unnamed = re.fullmatch(
        r"column 1|index|idx|index level 0|", column.words
    )  # pandas' index, perhaps filtered or sorted
    return max(np.mean(steps == 1), np.mean(steps == -1)) > 0.9 or bool(unnamed and (steps > 0).all())


def is_housekeeping(name: str) -> bool:
    """Whether a logger records this about itself."""
    return bool(re.search(r"(?i)^batt?(ery)?[ _]?v(olt\w*)?(_\w+)?$|^(rssi|uptime)\b", name))
