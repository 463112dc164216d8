"""Which rows belong to each of two groups."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.numerics import Flags
from cigraph.preparation.pipeline import run_preparation
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback
from cigraph.settings.stability import ComparisonSettings
from cigraph.words import moment

# The two names, and which times belong to the second.
CALENDAR_GROUPS: dict[str, tuple[tuple[str, str], Callable[[pd.DatetimeIndex], Flags]]] = {
    "season": (("October–March", "April–September"), lambda times: times.month.isin(range(4, 10))),
    "daytime": (("day (07–19 h)", "night (19–07 h)"), lambda times: ~times.hour.isin(range(7, 19))),
    "weekend": (("weekdays", "weekends"), lambda times: times.day_of_week >= 5),
}


@dataclass(frozen=True, eq=False)
class RowGroup:
    name: str
    prepared: Prepared
    rows: Flags

    @classmethod
    def whole(cls, name: str, prepared: Prepared) -> "RowGroup":
        return cls(name, prepared, np.ones(len(prepared.index), bool))


def groups_within(prepared: Prepared, settings: ComparisonSettings) -> tuple[RowGroup, RowGroup]:
    index = prepared.index
    if settings.groups == "time":
        row = len(index) // 2 if settings.split is None else _row_of(index, settings.split)
        names, second = (f"before {moment(index[row])}", f"{moment(index[row])} onward"), np.arange(len(index)) >= row
    elif not isinstance(index, pd.DatetimeIndex):
        raise DataError(f"Groups by {settings.groups} need dates, and the series has none. Split it at a row instead.")
    else:
        names, divide = CALENDAR_GROUPS[settings.groups]
        second = divide(index)
    return RowGroup(names[0], prepared, ~second), RowGroup(names[1], prepared, second)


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
