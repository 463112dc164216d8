"""A table on its way through the steps that come before the grid."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

import pandas as pd

from cigraph.preparation.cadence import Cadence
from cigraph.preparation.catalogue import Catalogue
from cigraph.preparation.limits import Limit
from cigraph.preparation.timeline import Timeline
from cigraph.settings.preparation import PreparationSettings


@dataclass(frozen=True, eq=False)
class Readings:
    """Each channel at its own times. The dicts are by channel, and may still name some that were left out."""

    settings: PreparationSettings
    table: pd.DataFrame  # floats, in time order; gaps are NaN
    timeline: Timeline
    catalogue: Catalogue
    judged: bool  # the reader has already dealt with counters, missing codes and repeated times
    end_stamps: bool  # a stamp marks the end of its interval
    runs: tuple[tuple[str, pd.Timestamp], ...]  # each trial's name, and its start on the timeline
    cadences: dict[str, Cadence] = field(default_factory=dict)
    before_faults: dict[str, pd.Series] = field(default_factory=dict)  # the channels that had values set aside
    limits: dict[str, list[Limit]] = field(default_factory=dict)
    made_from: dict[str, str] = field(default_factory=dict)

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(self.table.columns)

    def without(self, names: Collection[str]) -> Self:
        return replace(self, table=self.table.drop(columns=list(names))) if names else self
