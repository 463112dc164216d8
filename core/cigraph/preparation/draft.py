"""A series on its way through the steps that come after the grid."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal, Self

import numpy as np

from cigraph.numerics import Flags, Floats
from cigraph.preparation.components import Component
from cigraph.preparation.grid import Grid
from cigraph.preparation.periods import Cycle
from cigraph.progress import ProgressCallback
from cigraph.settings.preparation import PreparationSettings


@dataclass(frozen=True, eq=False)
class Draft:
    settings: PreparationSettings
    progress: ProgressCallback
    grid: Grid
    channels: tuple[str, ...]
    made_from: dict[str, str]
    raw: Floats  # (rows, n): as read
    faulty: np.ndarray  # (rows, n): what is no reading, or only a limit
    values: Floats  # (rows, n): transformed; NaN in gaps, and the limit where `side` is not zero
    # (rows, n): −1 where the true value is at most the one in `values`, and 1 where it is at least that
    side: np.ndarray
    transforms: tuple[str, ...]
    level: Floats  # (n,): the constant that goes with the components
    cycles: tuple[Cycle, ...] = ()  # those to try
    components: tuple[Component, ...] = ()  # as fitted so far
    needs_baseline: bool = False  # the values have changed since the components were fitted

    @property
    def readings(self) -> Floats:
        """`values` without the limits."""
        return np.where(self.side == 0, self.values, np.nan) if self.side.any() else self.values

    @property
    def removed_cycles(self) -> list[Cycle]:
        names = {component.name for component in self.components}
        return [cycle for cycle in self.cycles if f"{cycle.name} cycle" in names]

    def less(self, values: Floats, *kinds: str) -> Floats:
        """These values without the components of the given kinds."""
        result = values.copy(order="F")
        for component in self.components:
            if component.kind in kinds:
                result -= component.values
        return result

    def irregular(self, values: Floats, order: Literal["C", "F"] = "F") -> Floats:
        """These values without the level and all components."""
        result = np.subtract(values, self.level, order=order)
        for component in self.components:
            result -= component.values
        return result

    def rows(self, wanted: Flags) -> Self:
        if wanted.all():
            return self
        return replace(
            self,
            grid=self.grid.rows(wanted),
            components=tuple(component.taken(wanted, slice(None)) for component in self.components),
            **{name: getattr(self, name)[wanted] for name in ("raw", "faulty", "values", "side")},
        )

    def without(self, names: Collection[str]) -> Self:
        if not names:
            return self
        kept = np.array([name not in names for name in self.channels])
        return replace(
            self,
            channels=tuple(compress(self.channels, kept)),
            transforms=tuple(compress(self.transforms, kept)),
            components=tuple(component.taken(slice(None), kept) for component in self.components),
            **{name: getattr(self, name)[..., kept] for name in ("raw", "faulty", "values", "side", "level")},
        )
