"""Which rows belong to each group."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.pipeline import run_preparation
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback
from cigraph.settings.stability import ComparisonSettings
from cigraph.stability.conditions import Condition, readings_in
from cigraph.stability.sectors import USUAL_SECTORS, even_edges, sector_names, sector_of
from cigraph.words import moment

MEDIAN_SLACK = 0.05  # the share of a group that may change sides for the sake of a round number
LEAST_STEADY = 0.3  # the share of the rows that must be left once every channel's own time counts
COPY = 0.995  # a channel with this rank correlation is the condition under another name

# The two names, and which times belong to the second.
CALENDAR_GROUPS: dict[str, tuple[tuple[str, str], Callable[[pd.DatetimeIndex], Flags]]] = {
    "season": (("October–March", "April–September"), lambda times: times.month.isin(range(4, 10))),
    "daytime": (("day (07–19 h)", "night (19–07 h)"), lambda times: ~times.hour.isin(range(7, 19))),
    "weekend": (("weekdays", "weekends"), lambda times: times.day_of_week >= 5),
}


@dataclass(frozen=True, eq=False)
class Division:
    """Which group each row of a prepared series is in."""

    names: tuple[str, ...]
    places: Integers  # (rows,): a place in `names`, or −1 for a row in no group
    edges: tuple[float, ...] = ()  # the degrees at which each group starts, if they are sectors


@dataclass(frozen=True, eq=False)
class RowGroup:
    name: str
    prepared: Prepared  # as the model sees it: lined up in time, and perhaps whitened
    rows: Flags
    recorded: pd.DataFrame  # the readings on every row of `prepared`, in the user's units
    inside: Flags  # the `rows` on which the channels that were moved in time show a reading from the group too

    @classmethod
    def whole(cls, name: str, prepared: Prepared, series: Prepared) -> "RowGroup":
        return cls.each(Division((name,), np.zeros(len(prepared.index), int)), prepared, series)[0]

    @classmethod
    def each(
        cls, division: Division, prepared: Prepared, series: Prepared, shifts: Iterable[int] = ()
    ) -> list["RowGroup"]:
        """The groups on the rows of `series`, which lacks the first few of `prepared` if its channels were moved."""
        kept = np.arange(len(prepared.index))
        if len(series.index) < len(kept):
            kept = kept[prepared.index.isin(series.index)]
        recorded, places = readings_in(prepared).iloc[kept], division.places[kept]
        # A machine's change of state moves all channels at once, and lining them up would spread that over two groups.
        is_steady = np.all([division.places[kept - shift] == places for shift in {0, *shifts}], axis=0)
        if is_steady.mean() < LEAST_STEADY:  # the delays are longer than the groups' stretches
            is_steady[:] = True
        return [
            cls(name, series, places == place, recorded, is_steady & (places == place))
            for place, name in enumerate(division.names)
        ]

    @property
    def size(self) -> int:
        return len(self.prepared.sample_rows(0, self.inside))


def by_time(index: pd.Index, settings: ComparisonSettings) -> Division:
    if settings.at or settings.sectors:
        raise DataError("The options at and sectors cut a column into groups. Name that column with the option by.")
    if settings.groups == "time":
        row = len(index) // 2 if settings.split is None else _row_of(index, settings.split)
        names, second = (f"before {moment(index[row])}", f"{moment(index[row])} onward"), np.arange(len(index)) >= row
    elif not isinstance(index, pd.DatetimeIndex):
        raise DataError(f"Groups by {settings.groups} need dates, and the series has none. Split it at a row instead.")
    else:
        names, divide = CALENDAR_GROUPS[settings.groups]
        second = divide(index)
    return Division(names, second.astype(int))


def by_condition(condition: Condition, settings: ComparisonSettings) -> Division:
    name, values, cuts = condition.name, condition.values, [float(cut) for cut in settings.at]
    known = values[~np.isnan(values)]
    if len(np.unique(known)) < 2:
        found = "has only one value" if len(known) else "is not known"
        raise DataError(f"'{name}' {found} on the rows that are analysed, so it forms no groups. Choose another.")
    if condition.kind == "direction":
        edges = sorted({cut % 360 for cut in cuts}) or even_edges(settings.sectors or USUAL_SECTORS)
        if len(edges) < 2:
            raise DataError(f"'{name}' is a direction, and a sector has two edges. Give two or more, in degrees.")
        return Division(tuple(sector_names(edges)), sector_of(values, edges), tuple(edges))
    if settings.sectors:
        raise DataError(f"'{name}' is not a direction in degrees, so it has no sectors. Leave that option out.")
    if condition.kind == "labels":
        present = np.unique(known).astype(int)
        names = tuple(f"{name} = {condition.labels[place]}" for place in present)
        return Division(names, np.where(np.isnan(values), -1, np.searchsorted(present, values)))
    for cut in cuts:
        if not known.min() <= cut < known.max():
            raise DataError(
                f"A cut at {cut:.10g} leaves one group empty: '{name}' runs from {known.min():.6g} to "
                f"{known.max():.6g}. Choose a value within that."
            )
    cuts = cuts or [_round_median(known)]
    between = [f"{low:.10g} < {name} ≤ {high:.10g}" for low, high in pairwise(cuts)]
    ranges = (f"{name} ≤ {cuts[0]:.10g}", *between, f"{name} > {cuts[-1]:.10g}")
    return Division(ranges, np.where(np.isnan(values), -1, np.searchsorted(cuts, values)))


def _round_median(values: Floats) -> float:
    """The value with the fewest digits that divides the rows about as evenly as any can."""
    distinct, counts = np.unique(values, return_counts=True)
    shares = np.cumsum(counts)[:-1] / len(values)
    place = np.abs(shares - 0.5).argmin()  # many values may equal the median, and they all go to one side
    median, below = float(distinct[place]), shares[place]
    candidates = (float(f"{median:.{digits}g}") for digits in range(1, 11))
    slack = MEDIAN_SLACK * min(below, 1 - below)
    return next((cut for cut in candidates if abs(np.mean(values <= cut) - below) <= slack), median)


def selecting_channels(condition: Condition, division: Division, prepared: Prepared) -> Flags:
    """The channels whose own values decide the group: the condition, its copies, or one that labels were cut from."""
    readings = readings_in(prepared).reset_index(drop=True)
    if condition.kind == "labels":
        groups = readings[division.places >= 0].groupby(division.places[division.places >= 0])
        lowest, highest = np.sort(groups.min(), axis=0), np.sort(groups.max(), axis=0)
        is_cut = (highest[:-1] < lowest[1:]).all(axis=0)
        return is_cut | (readings.columns == condition.name)
    angles = np.radians(condition.values)
    forms = [np.sin(angles), np.cos(angles)] if condition.kind == "direction" else [condition.values]
    with np.errstate(invalid="ignore", divide="ignore"):
        likeness = [readings.rank().corrwith(pd.Series(form).rank()).abs() for form in forms]
    return np.logical_or.reduce(np.array(likeness) >= COPY)


def prepared_alike(first: Prepared, other: Any, progress: ProgressCallback) -> Prepared:
    """The other series with the first one's channels and transforms, so that each pair means the same in both."""
    transforms = tuple(zip(first.channels, first.transforms, strict=True))
    # A span that was chosen for the first series means nothing in the second.
    alike = replace(
        first.settings, channels=first.channels, keep=first.channels, transforms=transforms, start=None, end=None
    )
    try:
        second = other if isinstance(other, Prepared) else run_preparation(other, alike, progress)
    except DataError as error:
        raise DataError(f"The second series needs the first one's channels, and enough rows. {error}") from None
    if (second.channels, second.transforms) != (first.channels, first.transforms):
        reasons = "".join(f" In the second, {name} was left out: {reason}." for name, reason in second.left_out)
        raise DataError(f"The two series differ in their channels or transforms.{reasons} Choose channels of both.")
    if first.step and second.step and first.step != second.step:
        raise DataError(f"The two series have different steps, {first.step} and {second.step}. Resample to the longer.")
    return second


def _row_of(index: pd.Index, split: str) -> int:
    numbered = pd.api.types.is_integer_dtype(index)
    extent = f"The series runs from {moment(index[0])} to {moment(index[-1])}."
    try:
        if isinstance(index, pd.DatetimeIndex):
            pd.to_datetime(split, format="ISO8601")  # 03/04/2024 could mean either month
        row = index.slice_locs(int(split) if numbered else split)[0]
    except (KeyError, TypeError, ValueError, OverflowError):
        example = "a row number, since the series has no times" if numbered else "a time such as 2024-03-01 14:00"
        raise DataError(f"The split '{split}' cannot be understood. Give {example}. {extent}") from None
    if not 0 < row < len(index):
        raise DataError(f"The split '{split}' leaves one group empty. {extent} Choose a split within that.")
    return int(row)
