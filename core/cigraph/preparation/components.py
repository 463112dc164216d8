"""What the steps subtract from the readings."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from cigraph.numerics import Flags, Floats


@dataclass(frozen=True, eq=False)
class Component:
    """One thing that was subtracted. All channels lose the same kinds of thing, but few may have had much of it."""

    kind: Literal["cycle", "drift", "runs", "steps"]
    name: str  # such as "daily cycle"
    values: Floats  # (rows, n), in the units of the transformed readings
    # What stood out from the noise, as a noun phrase, with the channels in which it did.
    found: tuple[tuple[str, tuple[str, ...]], ...]

    def taken(self, rows: Flags | slice, channels: Flags | slice) -> Self:
        return replace(self, values=self.values[rows][:, channels])
