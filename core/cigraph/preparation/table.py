"""From whatever the caller passed to a table of floats, in time order, with the chosen channels and span."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from cigraph.errors import DataError, check_names
from cigraph.preparation.catalogue import Catalogue
from cigraph.preparation.directions import by_column
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.readings import Readings
from cigraph.preparation.screening import check_channels, check_rows
from cigraph.preparation.timeline import Timeline
from cigraph.reading.channels import NO_TIMES
from cigraph.reading.frames import as_pandas
from cigraph.reading.questions import Ambiguous
from cigraph.reading.repeats import merge_repeated_times
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import counted, moment, unique_names

MAX_CHANNELS = 500
_LARGEST = 1e100  # squares of anything larger could overflow, and of anything below its inverse could vanish
_ISO_TIME = re.compile(r"\s*\d{4}[-/]\d\d([-/]\d\d([T ].*)?)?\s*")
_OTHER_DATE = re.compile(r"\s*\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?([T ].*)?")
_OFFSET = r":\d\d(?:\.\d+)? ?(?:Z|[+-]\d\d:?\d\d)$"


def readings_of(given: pd.DataFrame, settings: PreparationSettings, logbook: Logbook) -> Readings:
    """The tidy table, with what the reader says of it in `attrs`."""
    catalogue = catalogue_of(given, settings)
    settings = catalogue.spelled_out(settings)
    table = tidy(given, by_column(settings, catalogue.facts, catalogue.together), logbook)
    check_rows(len(table))
    check_channels(list(table.columns), logbook)
    timed = table.index.dtype.kind in "mM"
    by_rows = settings.calendar == "rows"
    if timed and not by_rows and settings.resample is None:
        table = _without_repeated_times(table, logbook)
    firsts = {} if settings.plain else _first_rows(given.attrs.get("runs", ()), table.index)
    if timed and by_rows:
        logbook.notes.append("The rows are taken as evenly spaced.")
    elif not timed and NO_TIMES not in logbook.notes:
        logbook.notes.append(NO_TIMES)
    if by_rows:
        table = table.reset_index(drop=True)
    timeline = Timeline.of(table.index)
    return Readings(
        settings=settings,
        table=table,
        timeline=timeline,
        catalogue=catalogue,
        judged=bool(given.attrs.get("judged")),
        end_stamps=timeline.kind != "rows" and given.attrs.get("stamps") == "end",
        runs=tuple((name, timeline.times[row]) for row, name in firsts.items()),
    )


def catalogue_of(given: pd.DataFrame, settings: PreparationSettings) -> Catalogue:
    return Catalogue.of(given.set_axis(_column_names(given.columns), axis=1), settings)


def _without_repeated_times(table: pd.DataFrame, logbook: Logbook) -> pd.DataFrame:
    if table.index.is_unique:
        return table
    try:
        merged, _ = merge_repeated_times(table)
    except Ambiguous:  # its question is about an option of the reader
        raise DataError(
            "Many times have several different readings of a channel, as when sites are stacked or the time of day "
            "is in another column. Give each site its own columns and each row its full time, "
            "or set resample to average them."
        ) from None
    logbook.notes.append(f"Merged {counted(len(table) - len(merged), 'row')} with a repeated time.")
    return merged


def _first_rows(runs: Any, index: pd.Index) -> dict[int, str]:
    """The first row of each run that has any, in order, with the run's name."""
    try:
        starts = sorted((pd.Timestamp(start) if isinstance(start, str) else start, str(name)) for name, start in runs)
        firsts = {int(index.searchsorted(start)): name for start, name in starts}
    except (TypeError, ValueError):  # attrs outlive a change of the index, and then mean nothing
        return {}
    return {row: name for row, name in firsts.items() if row < len(index)}


def tidy(series: Any, settings: PreparationSettings, logbook: Logbook) -> pd.DataFrame:
    """The index is a DatetimeIndex, a TimedeltaIndex or whole row numbers. Gaps are NaN."""
    frame = as_frame(series)
    logbook.notes.extend(frame.attrs.get("notes", ()))
    frame = _with_time(frame.set_axis(_column_names(frame.columns), axis=1), logbook)
    check_names("channel", (*settings.channels, *settings.keep, *dict(settings.transforms)), frame.columns)
    names = list(dict.fromkeys(settings.channels)) or list(frame.columns)
    columns = {name: numbers for name in names if (numbers := _numbers(frame[name], logbook)) is not None}
    if len(columns) > MAX_CHANNELS:
        raise DataError(
            f"The table has {len(columns):,} channels, and the limit is {MAX_CHANNELS}. "
            "Choose some of them, or transpose the table if its rows are the channels."
        )
    table = pd.DataFrame(columns, index=frame.index, copy=False)
    if table.index.hasnans:
        table = table[table.index.notna()]
    return within_span(table.sort_index(kind="stable"), settings)


def as_frame(series: Any) -> pd.DataFrame:
    remedy = "Pass a DataFrame or a 2-D array, with a row for each time and a column for each channel."
    try:
        frame = series if isinstance(series, pd.DataFrame) else pd.DataFrame(as_pandas(series))
    except (TypeError, ValueError):
        files = "Open files with cigraph.read."
        raise DataError(f"This {type(series).__name__} is not a table. {remedy} {files}") from None
    if frame.empty:
        raise DataError(f"The table is empty. {remedy}")
    if isinstance(frame.index, pd.MultiIndex):
        raise DataError("The table's index has several levels. Unstack it, so that each row is one time.")
    return frame


def _column_names(columns: pd.Index) -> list[str]:
    return unique_names(" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in columns)


def _with_time(frame: pd.DataFrame, logbook: Logbook) -> pd.DataFrame:
    for name in [None, *frame.columns]:
        labels = frame.index if name is None else pd.Index(frame[name])
        times = _times(labels)
        if times is not None:
            if times.hasnans:
                logbook.notes.append(f"Skipped {counted(int(times.isna().sum()), 'row')} without a valid time.")
            return frame.drop(columns=[] if name is None else [name]).set_axis(times)
    for name, column in frame.items():
        if _mostly(_OTHER_DATE, pd.Index(column)):
            raise DataError(
                f"The dates in '{name}' may be day first or month first. "
                "Open the file with cigraph.read, or convert the column with pandas.to_datetime."
            )
    # Rising whole numbers survive, so that rows removed by dropna() stay gaps.
    numbered = types.is_integer_dtype(frame.index) and frame.index.is_unique and frame.index.is_monotonic_increasing
    return frame.set_axis(frame.index.astype(int) if numbered else pd.RangeIndex(len(frame)))


def _mostly(pattern: re.Pattern[str], labels: pd.Index) -> bool:
    sample = [] if types.is_numeric_dtype(labels) else labels.dropna()[:50]
    return sum(bool(pattern.fullmatch(str(label))) for label in sample) > len(sample) / 2


def _times(labels: pd.Index) -> pd.Index | None:
    if isinstance(labels, pd.PeriodIndex):
        labels = labels.to_timestamp()
    if not isinstance(labels, pd.DatetimeIndex | pd.TimedeltaIndex):
        if not _mostly(_ISO_TIME, labels):
            return None
        text = labels.astype(str).str.strip()
        offsets = bool(text.str.contains(_OFFSET).any())
        labels = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=offsets)
    return labels if labels.notna().any() else None


def _numbers(column: pd.Series, logbook: Logbook) -> np.ndarray | None:
    name = str(column.name)
    if column.dtype.kind in "mMc":
        logbook.left_out[name] = "does not hold real numbers"
        return None
    numbers = column if types.is_numeric_dtype(column) else pd.to_numeric(column.astype(str), errors="coerce")
    if numbers.count() < column.count() / 2:
        logbook.left_out[name] = "holds text, not numbers"
        return None
    values = numbers.to_numpy(float, na_value=np.nan)
    sizes = np.abs(values)
    largest = sizes.max(where=np.isfinite(sizes), initial=0.0)
    if 0 < largest < 1 / _LARGEST or _LARGEST <= sizes.min(where=sizes > 0, initial=np.inf) <= largest:
        power = max(int(np.floor(np.log10(largest))), -307)
        logbook.notes.append(f"The values of {name} are given in units of 1e{power}.")
        values, sizes = values / 10.0**power, sizes / 10.0**power
    usable = sizes < _LARGEST
    if unusable := int(column.count() - usable.sum()):
        logbook.notes.append(f"Treated {counted(unusable, 'value')} of {name} as missing: infinite, or not a number.")
        return np.where(usable, values, np.nan)
    return values


def within_span(table: pd.DataFrame, settings: PreparationSettings) -> pd.DataFrame:
    if settings.start is None and settings.end is None:
        return table
    numbered = types.is_integer_dtype(table.index)
    extent = f"The table runs from {moment(table.index[0])} to {moment(table.index[-1])}."
    try:
        start, end = (int(limit) if numbered and limit else limit or None for limit in (settings.start, settings.end))
        inside = table.loc[start:].loc[:end]
    except (KeyError, TypeError, ValueError, OverflowError):
        example = "row numbers, since the table has no times" if numbered else "times such as 2024-03-01 14:00"
        raise DataError(f"The start or the end cannot be understood. Give {example}. {extent}") from None
    if not len(inside):
        raise DataError(f"No rows lie between the start and the end. {extent} Choose a span within that.")
    return inside
