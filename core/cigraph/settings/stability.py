"""Choices for resampling, sliding windows, comparisons and model checks."""

from dataclasses import dataclass
from typing import Literal

from cigraph.errors import DataError
from cigraph.settings.base import Settings, option

Grouping = Literal["time", "season", "daytime", "weekend"]
FEWEST_RESAMPLES = 20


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
    level: float = option(0.05, "The accepted risk of flagging any pair when none differs.", least=1e-6, most=0.5)

    def __post_init__(self) -> None:
        super().__post_init__()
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
