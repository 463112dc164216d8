"""A condition: one column's value on each row of a prepared series, whether or not the column is in the graph."""

from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from cigraph.errors import DataError, unknown_name
from cigraph.numerics import Floats, Integers
from cigraph.preparation.directions import is_direction, part_names
from cigraph.preparation.durations import DAY
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.table import tidy
from cigraph.preparation.timeline import Timeline
from cigraph.reading.result import Reading
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.stability import MOST_GROUPS

ConditionKind = Literal["labels", "number", "direction"]
UNNAMED = "condition"
MOST_STATES = 6  # whole numbers with no more values than this are states, not amounts
LONGEST_DAY = 1.05  # in usual ones; the same goes for months
_KINDS: WeakKeyDictionary[Reading, dict[str, ConditionKind]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Condition:
    name: str
    kind: ConditionKind
    values: Floats  # (rows,): NaN where it is not known; for labels, a place in `labels`
    labels: tuple[str, ...] = ()


def columns_of(reading: Reading) -> dict[str, pd.Series]:
    """Every column of the files that could be a condition, text first."""
    return {str(name): column for table in (reading.conditions, reading.frame) for name, column in table.items()}


def kinds_in(reading: Reading) -> dict[str, ConditionKind]:
    """The kind of each column that varies. A page asks for this whenever it is drawn."""
    if reading not in _KINDS:
        columns = columns_of(reading).items()
        _KINDS[reading] = {name: kind_of(name, column) for name, column in columns if column.nunique() > 1}
    return _KINDS[reading]


def kind_of(name: str, column: pd.Series) -> ConditionKind:
    if column.dtype.kind not in "fiu":
        return "labels"
    values = column.to_numpy(float, na_value=np.nan)
    values = values[np.isfinite(values)]
    distinct = np.unique(values)
    if len(distinct) <= 2 or (len(distinct) <= MOST_STATES and not (distinct % 1).any() and np.ptp(distinct) < 270):
        return "labels"
    return "direction" if is_direction(name, values) else "number"


def named_column(given: Any, table: pd.DataFrame) -> pd.Series:
    """A caller's own condition. It does not keep the name of a column that differs, as `frame["ws"] > 5` would."""
    if np.ndim(given) != 1:
        raise DataError("A condition is one value for each row. Give a column's name, or a Series.")
    if not isinstance(given, pd.Series):
        if len(given) != len(table):
            raise DataError(
                f"The condition has {len(given):,} values, and the table {len(table):,} rows. "
                "Give one for each row, or a Series with times."
            )
        given = pd.Series(given).set_axis(table.index)
    is_taken = given.name in table and not given.equals(table[given.name])
    return given.rename(UNNAMED if given.name is None or is_taken else str(given.name))


def condition_on(prepared: Prepared, name: str, column: pd.Series | None, is_cut: bool) -> Condition:
    """Without a `column`, the name is a channel's or one of the prepared table's. What `is_cut` is taken as numbers."""
    if column is None:
        name = _spelled_out(prepared, name)
        column = _own_column(prepared, name)
    kind = kind_of(name, column)
    if is_cut and kind == "labels":
        if column.dtype.kind not in "fiu":
            raise DataError(f"'{name}' holds labels, so each is a group. Leave out the values to cut at.")
        kind = "number"
    if kind == "labels":
        codes, labels = pd.factorize(column if column.dtype != object else column.astype("str"), sort=True)
        if len(labels) > MOST_GROUPS:
            raise DataError(
                f"'{name}' has {len(labels):,} different values, and the limit is {MOST_GROUPS} groups. "
                "Choose a column with fewer."
            )
        numbered = pd.Series(np.where(codes < 0, np.nan, codes), column.index)
        return Condition(name, kind, _on_rows(prepared, numbered, kind), tuple(map(_spelt, labels)))
    readings = readings_in(prepared)
    east, north = part_names(name)
    if kind == "direction" and east in readings and north in readings:
        return Condition(name, kind, _degrees(readings[east].to_numpy(), readings[north].to_numpy()))
    if kind == "number" and name in readings:
        return Condition(name, kind, readings[name].to_numpy())
    return Condition(name, kind, _on_rows(prepared, column, kind))


def readings_in(prepared: Prepared) -> pd.DataFrame:
    """The channels as they were recorded, in their own units, without the readings that were set aside."""
    return prepared.frame(np.where(prepared.faulty, np.nan, prepared.raw))


def holds_column(prepared: Prepared, name: str) -> bool:
    """Whether a name is enough to find the condition."""
    return _spelled_out(prepared, name) in (*prepared.channels, *map(str, prepared.table))


def _spelled_out(prepared: Prepared, name: str) -> str:
    """The column that a quantity or a pattern stands for, if there is just one."""
    catalogue = prepared.catalogue
    columns = {catalogue.repeated.get(column, column) for column in catalogue.columns(name)}
    return columns.pop() if len(columns) == 1 and name not in prepared.channels else name


def _own_column(prepared: Prepared, name: str) -> pd.Series:
    columns = {str(label): column for label, column in prepared.table.items()}
    if name in columns:
        return columns[name]
    if name in prepared.channels:  # such as a direction's east part
        return readings_in(prepared)[name]
    error = unknown_name("column", name, columns)
    if prepared.table.attrs.get("judged"):
        raise DataError(f"{error} A file's text columns are in cigraph.inspect(file).conditions; pass one of those.")
    raise error


def _spelt(label: Any) -> str:
    return f"{label:.10g}" if isinstance(label, float) else str(label)


def _degrees(east: Floats, north: Floats) -> Floats:
    return np.degrees(np.arctan2(east, north)).round(6) % 360


def _on_rows(prepared: Prepared, column: pd.Series, kind: ConditionKind) -> Floats:
    """The mean of the readings in each row's interval. A row in which the label changes has none."""
    rows, values = _rows_and_values(prepared, _timed(prepared, column).dropna())
    if kind == "direction":
        parts = (pd.Series(part(np.radians(values))).groupby(rows).mean() for part in (np.sin, np.cos))
        return _degrees(*(part.reindex(range(len(prepared.index))).to_numpy() for part in parts))
    by_row = pd.Series(values).groupby(rows)
    found = by_row.mean() if kind == "number" else by_row.min().where(by_row.min() == by_row.max())
    return found.reindex(range(len(prepared.index))).to_numpy()


def _timed(prepared: Prepared, column: pd.Series) -> pd.Series:
    """The column on the same kind of index as the prepared series."""
    table, settings = prepared.table, prepared.settings
    if isinstance(column.index, pd.PeriodIndex) and not column.index.equals(table.index):
        column = column.to_timestamp()
    has_own_times = column.index.dtype.kind in "mM" and settings.calendar != "rows"
    if has_own_times and column.index.dtype.kind == prepared.index.dtype.kind:
        if (getattr(column.index, "tz", None) is None) != (getattr(prepared.index, "tz", None) is None):
            raise DataError("Only one of the condition and the series has a time zone. Give both one, or neither.")
        return column[column.index.notna()].sort_index()
    if not column.index.equals(table.index):
        if not column.index.is_unique or not column.index.isin(table.index).any():
            raise DataError("The condition's index does not match the table's. Give it the same index, or times.")
        column = column.reindex(table.index)
    # The table's times may be in a column, so the condition goes the way that its channels went.
    name = "\0condition"
    span = PreparationSettings(channels=(name,), start=settings.start, end=settings.end)
    timed = tidy(table.assign(**{name: column.to_numpy(float, na_value=np.nan)}), span, Logbook())[name]
    timeline = Timeline.of(pd.RangeIndex(len(timed)) if settings.calendar == "rows" else timed.index)
    return timed.set_axis(timeline.labels(timeline.times))


def _rows_and_values(prepared: Prepared, column: pd.Series) -> tuple[Integers, Floats]:
    """Each reading with the row that it falls in. One that is recorded less often holds for several rows."""
    times, starts, values = _ticks(column.index), _ticks(prepared.index), column.to_numpy(float)
    order = np.argsort(starts, kind="stable")
    step = _spacing(starts[order]) if prepared.step is None else prepared.step.value
    spacing = _spacing(times) or step
    if prepared.table.attrs.get("stamps") == "end" and prepared.step is not None and spacing != step:
        times = times - spacing if spacing < step else times - spacing + step
    if spacing > LONGEST_DAY * step:
        latest = np.searchsorted(times, starts, side="right") - 1
        rows = np.flatnonzero((latest >= 0) & (starts - times[latest] < spacing))
        return rows, values[latest[rows]]
    if prepared.settings.resample is None:
        times = times + min(spacing, step) // 2  # a stamp may jitter either way
    places = np.searchsorted(starts[order], times, side="right") - 1
    reach = step * LONGEST_DAY if step >= DAY.value else step
    inside = (places >= 0) & (times - starts[order][places] < reach)
    return order[places[inside]], values[inside]


def _ticks(index: pd.Index) -> Integers:
    return index.as_unit("ns").asi8 if index.dtype.kind in "mM" else index.to_numpy(int)


def _spacing(ticks: Integers) -> int:
    distances = np.diff(np.unique(ticks))
    return int(np.median(distances.astype(float))) if len(distances) else 0
