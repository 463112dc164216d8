"""Which columns are measurements, and why the others are not."""

import re

import numpy as np
import pandas as pd

from cigraph.reading.dates import Stamps
from cigraph.reading.flags import is_flag
from cigraph.reading.spelling import Kind
from cigraph.reading.table import Column, is_steady, rarely_changes

FLAG, EMPTY = "a quality flag or code", "no readings"
LABELS = TEXT, IDENTIFIER, COORDINATE = "text", "an identifier", "a coordinate"  # these can tell series apart
_IDENTIFIER_NAME = (
    r"(.* )?(id|code|aqs|fips|wban|usaf|uuid|(site|station|state|county|serial) ?(no|nr|num|number))|"
    r"(site|station|state|county|sensor|device|record|row|scan|sample) ?(no|nr|num|number|id|index)|"
    r"site|station|stn|location|device|poc|method|serial|record|recnum|row|table|version"
)
_CALENDAR_NAME = r"year|yr|mo?nth|day|hour|minute|week(day)?|day of (week|year)|do[yw]|quarter|season|(utc|gmt) offset"
_POSITION = r"((gps|geo|site|station|sensor|device|dec|decimal|start|end) )?({})( deg\w*| [nexy])?"
_LATITUDE, _LONGITUDE = _POSITION.format(r"lat|(\w+ )?latitude"), _POSITION.format(r"lon|lng|long|(\w+ )?longitude")


def why_not_a_channel(column: Column, columns: list[Column], stamps: Stamps | None) -> str:
    """The reason in words, or nothing for a column that could be a measurement."""
    if column.kind is Kind.EMPTY and not len(column.known):
        return EMPTY
    if is_flag(column, columns):
        return FLAG
    if not column.numeric:
        return "a time" if column.kind is Kind.TIME else TEXT
    if _is_coordinate(column, columns):
        return COORDINATE
    if not column.whole:
        return ""
    if column.is_called(_IDENTIFIER_NAME) or _numbers_sensors(column, stamps):
        return IDENTIFIER
    if column.is_called(_CALENDAR_NAME) and (stamps or sum(other.is_called(_CALENDAR_NAME) for other in columns) > 1):
        return "part of the calendar"
    return "a row counter" if _counts_rows(column) else ""


def _numbers_sensors(column: Column, stamps: Stamps | None) -> bool:
    """A column called "sensor" holds either a sensor's number or its raw reading."""
    if not column.is_called("sensor"):
        return False
    return len(np.unique(column.known)) <= 12 or bool(stamps and len(pd.unique(stamps.times)) < len(stamps.times) / 2)


def _is_coordinate(column: Column, columns: list[Column]) -> bool:
    for own, partner in ((_LATITUDE, _LONGITUDE), (_LONGITUDE, _LATITUDE)):
        if column.is_called(own):  # alone, "lat" may be a latency
            return "itude" in column.words or any(other.is_called(partner) for other in columns)
    return column.is_called(r"(elevation|elev|altitude|alt|easting|northing)( m)?") and rarely_changes(column.known)


def _counts_rows(column: Column) -> bool:
    steps = np.diff(column.known)
    if len(steps) < 3:
        return False
    if (steps > 0).all():  # pandas' index has holes after filtering
        from_pandas = column.is_called("column 1|index level 0|") or (column.words == "index" and np.median(steps) == 1)
        return bool(from_pandas) or is_steady(steps)
    return is_steady(steps) and abs(np.median(steps)) == 1


def is_housekeeping(name: str) -> bool:
    """Whether a logger records this about itself."""
    return bool(re.search(r"(?i)^batt?(ery)?[ _]?v(olt\w*)?(_\w+)?$|^(rssi|uptime)\b", name))
