"""Each channel's readings, put in one row for each time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cigraph.numerics import Floats, Integers
from cigraph.reading.limits import check_shape
from cigraph.reading.longform import VALUE_NAME, Split
from cigraph.reading.result import Ambiguous, Record, option_names
from cigraph.reading.step import sampling_step
from cigraph.reading.table import Column, unique_names
from cigraph.settings.reading import ReadSettings


class Origin(NamedTuple):
    site: str  # empty if it is not known
    bare_name: str  # without the site


class Readings(NamedTuple):
    origin: Origin
    places: Integers | slice  # among the rows in use
    values: Floats


def split_series(channels: list[Column], rows: Integers, split: Split) -> dict[str, Readings]:
    """The readings of each column for each parameter and site, by the name of the channel that they make."""
    check_shape(0, len(channels) * len(split.labels))
    members: list[Integers | slice] = [slice(None)]
    if split.by:
        members = list(np.split(np.argsort(split.groups, kind="stable"), np.bincount(split.groups).cumsum()[:-1]))
    several_sites = len({site for _, site in split.labels}) > 1
    every_row = not split.by and len(rows) == len(channels[0].values)  # then nothing need be copied
    names, series = [], []
    for (parameter, site), member in zip(split.labels, members, strict=True):
        for channel in channels:
            if channel.is_called(VALUE_NAME) and (parameter or several_sites):
                bare = parameter
            else:
                bare = f"{channel.name} {parameter}".strip() if split.by else channel.name
            names.append((f"{bare} {site}".strip() if several_sites else bare) or channel.name)
            values = channel.values if every_row else channel.values[rows[member]]
            series.append(Readings(Origin(site, bare or channel.name), member, values))
    return dict(zip(unique_names(names), series, strict=True))


def on_index(series: dict[str, Readings], index: pd.Index, settings: ReadSettings, record: Record) -> pd.DataFrame:
    """One row for each time, in order. `index` gives the time of each row in use."""
    columns = {name: own.values for name, own in series.items()}
    if index.is_monotonic_increasing and index.is_unique and all(len(own) == len(index) for own in columns.values()):
        return _without_events(columns, index)
    slots, times = index.factorize(sort=True)
    check_shape(len(times), len(series))
    keep = settings.repeated_times.replace("auto", "mean")
    conflicts = total = 0
    for name, own in series.items():
        known = ~np.isnan(own.values)
        columns[name], differing = _one_a_slot(own.values[known], slots[own.places][known], len(times), keep)
        conflicts, total = conflicts + differing, total + int(known.sum())
    # Stamps cut to the minute or second repeat harmlessly; at longer steps a label or the time of day is missing.
    coarse = (sampling_step(times) or pd.Timedelta.max) > pd.Timedelta(minutes=1)
    if settings.repeated_times == "auto" and coarse and conflicts > 0.2 * total:
        raise Ambiguous(
            f"Many rows share a time, such as {index[index.duplicated()][0]}, but differ in their readings. If they "
            f"are for different sites or sensors, name the column that says so with {option_names('split_by')}. "
            "Otherwise, what should be kept?",
            "repeated_times",
            {"their mean": "mean", "the first": "first", "the last": "last"},
        )
    if conflicts:
        note = f"Of readings that share a time but differ ({conflicts:,}), the {keep} was kept."
        record.decide("repeated_times", keep, note)
    return _without_events(columns, times)


def _one_a_slot(values: Floats, slots: Integers, size: int, keep: str) -> tuple[Floats, int]:
    """The mean, first or last value in each slot, and how many values differ from another in their slot."""
    column = np.full(size, np.nan)
    order = slice(None, None, -1 if keep == "first" else 1)
    column[slots[order]] = values[order]
    differing = int((column[slots] != values).sum())
    if differing and keep == "mean":
        counts = np.bincount(slots, minlength=size)
        np.divide(np.bincount(slots, values, size), counts, out=column, where=counts > 1)
    return column, differing


def _without_events(columns: dict[str, Floats], index: pd.Index) -> pd.DataFrame:
    """Loggers add rows between the readings for events. Empty rows on the grid stay, as gaps."""
    frame = pd.DataFrame(columns, index, copy=False)
    empty = np.logical_and.reduce([np.isnan(values) for values in columns.values()])
    step = sampling_step(index[~empty]) if empty.any() else None
    if step is None or step >= pd.Timedelta(days=1):
        return frame
    events = empty & ((index - index[~empty][0]) % step != pd.Timedelta(0))
    return frame[~events] if events.any() else frame
