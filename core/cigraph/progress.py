"""How long functions report on their work, and how callers stop them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Progress:
    """One report: the stage in plain words, the share of that stage that is done, and the best result so far."""

    stage: str
    fraction: float | None = None
    best: Any = None


# A callback stops the work by raising `Cancelled`. A function that has reported a best result returns it.
ProgressCallback = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The default callback."""
