"""Which columns are measurements, and what the others are."""

import numpy as np
import pandas as pd

from cigraph.reading.blocks import TITLE
from cigraph.reading.counters import is_counter
from cigraph.reading.dates import Stamps
from cigraph.reading.flags import is_flag
from cigraph.reading.spelling import Kind
from cigraph.reading.table import Column, Table, levels, rarely_changes
from cigraph.settings.reading import ReadSettings

CHANNELS = ("channel", "value", "spare")  # a value is named by its row's parameter; a spare is not analysed by default
EMPTY = "no readings"
REASONS = {
    "flag": "a quality flag or code",
    "latitude": "a coordinate",
    "longitude": "a coordinate",
    "left out": "not a measurement",
}


def take_given_roles(table: Table, settings: ReadSettings) -> None:
    given = dict.fromkeys(settings.keep_columns, "channel") | dict(settings.column_roles)
    for column in table.columns:
        if column.name in given and not (given[column.name] == "channel" and column.role == "value"):
            column.role, column.stated = given[column.name], True
            column.reason = "as you chose" if column.role == "left out" else ""


def guess_roles(table: Table, stamps: Stamps | None) -> None:
    """Give a role to each column that has none."""
    for column in table.columns:
        if column.role in CHANNELS and not column.numeric:
            column.role, column.reason = "left out", "text" if column.sample else EMPTY
        if not column.role:
            column.role, column.reason = _role(column, table, stamps)
        elif column.role not in (*CHANNELS, "time"):
            column.reason = column.reason or REASONS.get(column.role, "an identifier" if column.numeric else "text")


def _role(column: Column, table: Table, stamps: Stamps | None) -> tuple[str, str]:
    if np.isnan(column.values[:1]).all() and not len(column.known) and (column.kind is Kind.EMPTY or column.numeric):
        return "left out", EMPTY
    if is_flag(column, table):
        return "flag", REASONS["flag"]
    if not column.numeric:
        return ("left out", "a time") if column.kind is Kind.TIME else (_label_role(column), "text")
    for axis, partner in (("latitude", "longitude"), ("longitude", "latitude")):
        # Alone, "lat" may be a latency.
        if column.is_called(axis) and (
            axis in column.words or any(other.is_called(partner) for other in table.columns)
        ):
            return axis, REASONS[axis]
    if column.unnamed and table.named and np.ptp(column.known) == 0:
        return "left out", "unnamed, and never changes"
    if column.is_called("height") and rarely_changes(column.known):
        return "label", "a coordinate"
    if column.whole and (column.is_called("identifier") or column.is_called("site") or _numbers_series(column, stamps)):
        return _label_role(column), "an identifier"
    if reason := _counts(column, table, stamps):
        return "left out", reason
    if column.is_called("housekeeping"):
        return "spare", "they describe the logger"
    return ("value" if column.is_called("value") else "channel"), ""


def _label_role(column: Column) -> str:
    if column.is_called("parameter") or column.is_called("unit"):
        return "parameter" if column.is_called("parameter") else "unit"
    return "site" if column.mentions("site") or column.mentions("source") or column.name == TITLE else "label"


def _numbers_series(column: Column, stamps: Stamps | None) -> bool:
    """A column called "sensor" or "channel" holds either the number of one or its raw reading."""
    if column.words != "sensor" and not column.is_called("parameter"):
        return False
    repeats = stamps is not None and len(pd.unique(stamps.times)) <= len(stamps.times) / 2
    return repeats or (column.words == "sensor" and levels(column.values) <= 12)


def _counts(column: Column, table: Table, stamps: Stamps | None) -> str:
    """What a column counts, if it counts anything."""
    steps = np.diff(column.values[:5000])
    rises = len(steps) > 2 and np.mean(steps > 0) > 0.9
    dated = stamps is not None or sum(other.is_called("calendar") for other in table.columns) > 1
    if dated and column.is_called("calendar") and (column.whole or rises):
        return "part of the calendar"
    like_time = column.mentions("time") and (column.is_called("elapsed") or column.mentions("end"))
    if stamps and rises and like_time:
        return "another time"
    from_pandas = column.words in ("column 1", "index level 0", "") or (
        column.words == "index" and np.mean(steps == 1) > 0.5
    )
    has_holes = from_pandas and rises and (np.diff(column.known) > 0).all()  # as after filtering
    return "a row counter" if column.whole and (has_holes or is_counter(column.values)) else ""
