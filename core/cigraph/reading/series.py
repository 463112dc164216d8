"""Each channel's readings under its name, with what the file says about it, in one row for each time."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from cigraph.numerics import Floats, Integers
from cigraph.reading.limits import check_shape
from cigraph.reading.longform import Split, labels_of
from cigraph.reading.questions import Journal
from cigraph.reading.repeats import merge_repeated_times
from cigraph.reading.result import ChannelFacts
from cigraph.reading.step import sampling_step
from cigraph.reading.table import Column, Table
from cigraph.words import unique_names

_WITH_UNIT = re.compile(r"(.+?) ?\[([^\]]+)\]|(.+?) \(([^() ]+|deg.*)\)|(.+?), ([^, ]+)(?: \(.*\))?")
_MOST_CONDITIONS = 20  # distinct values


class Origin(NamedTuple):
    bare_name: str  # without the site
    facts: ChannelFacts
    spare: str  # why it is not analysed by default


class Readings(NamedTuple):
    column: Column
    group: int
    values: Floats
    origin: Origin


def split_series(table: Table, channels: list[Column], rows: Integers, split: Split) -> dict[str, Readings]:
    """The readings of each column for each parameter and site, by the name of the channel that they make."""
    check_shape(0, len(channels) * len(split.members))
    said = {role: _labels(table, role, rows, split) for role in ("parameter", "site", "unit", "latitude", "longitude")}
    several_sites, one_value = len(set(said["site"])) > 1, len(table.having("value")) == 1
    others = [role for role in ("unit", "latitude", "longitude") if any(own.role == role for own in split.by)]
    every_row = not split.by and len(rows) == len(table.lines)  # then nothing need be copied
    names, series = [], []
    for group, member in enumerate(split.members):
        parameter = " ".join(said[role][group] for role in ["parameter", *others]).strip()
        place = [_degrees(said[axis][group]) for axis in ("latitude", "longitude")]
        for column in channels:
            bare = f"{column.name} {parameter}".strip() if split.by else column.name
            if column.role == "value" and one_value and (parameter or several_sites):
                bare = parameter
            site = said["site"][group] or (column.group if "groups_are_sites" in table.facts else "")
            names.append(f"{bare} {site}".strip() if several_sites else bare)
            bare = (bare or column.name).removeprefix(f"{site} ")
            found = _WITH_UNIT.fullmatch(bare)
            quantity, unit = filter(None, found.groups()) if found else (bare, None)
            facts = ChannelFacts(site or None, quantity, said["unit"][group] or column.unit or unit, *place)
            values = column.values if every_row else column.values[rows[member]]
            series.append(Readings(column, group, values, Origin(bare, facts, column.reason)))
    return dict(zip(unique_names(name or "value" for name in names), series, strict=True))


def _labels(table: Table, role: str, rows: Integers, split: Split) -> list[str]:
    """Each series' label of one kind. One that splits no rows still counts, if it never varies within a series."""
    labels = [labels_of(column, rows) for column in split.by if column.role == role]
    for column in sorted(table.having(role), key=lambda own: (not own.stated, not own.mentions(role), own.numeric)):
        if not labels:
            own = labels_of(column, rows)
            labels = [own] if all(len(set(own[member].unique()) - {""}) <= 1 for member in split.members) else []
    found = (" ".join(own[member][0] for own in labels).strip() for member in split.members)
    return [label or table.facts.get(role, "") for label in found]


def _degrees(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?\d{1,3}([.,]\d*)?", text) else None


def on_index(series: dict[str, Readings], index: pd.Index, split: Split, how: str, journal: Journal) -> pd.DataFrame:
    """One row for each time, in order. `index` gives the time of each row in use."""
    check_shape(index.nunique() if split.by else 0, len(series))
    groups: dict[int, dict[str, Floats]] = {}
    for name, own in series.items():
        scaled = own.values if own.column.scale == 1 else own.values / (1 / own.column.scale)  # 3 * 0.1 is not 0.3
        groups.setdefault(own.group, {})[name] = scaled
    frames = (pd.DataFrame(columns, index[split.members[group]], copy=False) for group, columns in groups.items())
    merged, differing = zip(*(merge_repeated_times(frame, how) for frame in frames), strict=True)
    if any(differing):
        kept = "mean" if how == "auto" else how
        note = f"Of readings that share a time but differ ({sum(differing):,}), the {kept} was kept."
        journal.decide("repeated_times", kept, note)
    return _without_events(pd.concat(merged, axis=1, sort=True) if len(merged) > 1 else merged[0])


def _without_events(frame: pd.DataFrame) -> pd.DataFrame:
    """Loggers add rows between the readings for events. Empty rows on the grid stay, as gaps."""
    empty = np.ones(len(frame), bool)
    for _, values in frame.items():
        empty &= np.isnan(values.to_numpy())
    step = sampling_step(frame.index[~empty]) if empty.any() else None
    if step is None or step >= pd.Timedelta(days=1):
        return frame
    events = empty & ((frame.index - frame.index[~empty][0]) % step != pd.Timedelta(0))
    return frame[~events] if events.any() else frame


def conditions_in(labels: list[Column], rows: Integers, index: pd.Index) -> pd.DataFrame:
    """The text columns that have a few values, and one of them at each time."""
    found = {}
    for column in (column for column in labels if not column.numeric):
        places, texts = column.distinct()
        if 1 < len(texts) <= _MOST_CONDITIONS + 1:
            own = pd.Series(pd.Categorical.from_codes(places[rows], texts.to_pylist()), index)
            own = own[own != ""].cat.remove_unused_categories()
            first = ~own.index.duplicated()
            if own.nunique() > 1 and (first.all() or (own.groupby(level=0).nunique() > 1).mean() < 0.05):
                found[column.name] = own[first]
    return pd.DataFrame(found) if found else pd.DataFrame(index=index[:0])
