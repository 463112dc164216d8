"""Choices for resampling, sliding windows, comparisons and model checks."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from cigraph.errors import DataError
from cigraph.settings.base import Names, Settings, option

Grouping = Literal["time", "season", "daytime", "weekend"]
FEWEST_RESAMPLES = 20
MOST_GROUPS = 20


@dataclass(frozen=True, kw_only=True)
class ParallelSettings(Settings):
    jobs: int | None = option(None, "How many local cores to use; by default all, once the work proves slow.", least=1)
    scheduler: str | None = option(
        None, "Run on the Dask cluster whose scheduler has this address, such as tcp://host:8786.", metavar="ADDRESS"
    )


@dataclass(frozen=True, kw_only=True)
class BootstrapSettings(Settings):
    resamples: int = option(200, "How often to resample and choose again.", least=FEWEST_RESAMPLES, most=10_000)
    seed: int = option(0, "The same seed gives the same resamples, on any number of cores.", least=0)


@dataclass(frozen=True, kw_only=True)
class RollingSettings(Settings):
    window: str | None = option(
        None, "A length such as 30d or 12h, or a number of rows; by default an eighth of the series.", metavar="LENGTH"
    )


@dataclass(frozen=True, kw_only=True)
class ComparisonSettings(Settings):
    groups: Grouping = option(
        "time", "Before and after a time, October–March and April–September, day and night, or weekday and weekend."
    )
    split: str | None = option(
        None, "The first time of the later group, or its first row; by default the middle.", metavar="TIME"
    )
    by: str | None = option(
        None, "Form the groups by this column: a channel, a wind direction, or text such as a state.", metavar="NAME"
    )
    at: Names = option(
        (), "Cut that column at this value (repeat for each); by default at its median.", metavar="NUMBER"
    )
    sectors: int | None = option(None, "How many sectors a direction is cut into; by default 4.", least=2, most=16)
    level: float = option(0.05, "The accepted risk of flagging any pair when none differs.", least=1e-6, most=0.5)

    def __post_init__(self) -> None:
        if isinstance(self.at, Real):
            object.__setattr__(self, "at", (self.at,))
        super().__post_init__()
        object.__setattr__(self, "at", tuple(f"{cut:.15g}" for cut in sorted(set(map(_number, self.at)))))
        if len(self.at) >= MOST_GROUPS:
            raise DataError(f"The limit is {MOST_GROUPS} groups. Give fewer values to cut at.")
        if self.at and self.sectors:
            raise DataError("A direction is cut either at given degrees or into even sectors. Give one of the two.")
        if self.by is not None and (self.split is not None or self.groups != "time"):
            raise DataError(f"Groups by '{self.by}' cannot be combined with groups by time. Give one of the two.")
        if self.split is not None and self.groups != "time":
            raise DataError(f"A split time cannot be combined with groups by {self.groups}. Give one of the two.")


@dataclass(frozen=True, kw_only=True)
class BatchSettings(Settings):
    """A batch has no choices of its own: it takes those of reading, preparing and ranking."""


@dataclass(frozen=True, kw_only=True)
class CheckSettings(Settings):
    holdout: float = option(0.2, "The share of the series, at its end, that tests the forecasts.", least=0.05, most=0.5)
    same_graph: bool = option(
        False, "Forecast with the model's own graph, and do not choose it again without those rows."
    )
    next_steps: bool = option(True, "If a check fails, try other settings until one helps. Each takes a new search.")


def _number(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise DataError(f"A column cannot be cut at '{text}'. Give a number, such as 2.5.")
    return value
