"""The time steps at which a series is examined, as tables and sentences name them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.preparation.durations import DAY, MONTH
from cigraph.preparation.prepared import Prepared
from cigraph.words import counted

_UNITS = (
    ("year", "y", 12 * MONTH),
    ("month", "month", MONTH),
    ("week", "w", 7 * DAY),
    ("day", "d", DAY),
    ("hour", "h", pd.Timedelta(hours=1)),
    ("minute", "min", pd.Timedelta(minutes=1)),
    ("second", "s", pd.Timedelta(seconds=1)),
)


@dataclass(frozen=True)
class Scale:
    label: str  # such as "6h", which is also how `resample` spells it
    words: str  # such as "6 hours"
    steps: float  # of the finest series, in one of this


def scale_of(series: Prepared, finest: Prepared) -> Scale:
    if series.step is None or finest.step is None:
        rows = _rows_in_a_step(series)
        return Scale(counted(rows, "row"), counted(rows, "row"), rows / _rows_in_a_step(finest))
    steps = series.step / finest.step * (5 / 7 if finest.business_days and not series.business_days else 1)
    for word, sign, length in _UNITS:
        if not series.step % length:
            return Scale(f"{series.step // length}{sign}", counted(series.step // length, word), steps)
    seconds = f"{series.step.total_seconds():g}"
    return Scale(f"{seconds}s", f"{seconds} seconds", steps)


def time_unit(steps: float, step: pd.Timedelta | None) -> tuple[str, float]:
    """The unit in which so many steps are best told, and the steps in one of it."""
    if step is None:
        return "row", 1.0
    for word, _, length in _UNITS:
        size = length / step
        is_own = not step % length and steps >= size  # an hourly series is not told in minutes
        is_round = word not in ("month", "week") and (steps >= 3 * size or steps == size)
        if is_own or is_round:
            break
    return word, size


def duration(steps: float, step: pd.Timedelta | None) -> str:
    unit, size = time_unit(steps or 1, step)
    return f"{steps / size:.3g} {unit}{'' if steps == size else 's'}"


def _rows_in_a_step(series: Prepared) -> int:
    return max(round(np.median(np.diff(series.index[:100]))), 1)
