"""A series on its way through the steps."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pandas as pd

from cigraph.preparation.baseline import Baseline
from cigraph.preparation.faults import Faults
from cigraph.preparation.grid import Grid
from cigraph.preparation.logbook import Logbook
from cigraph.progress import ProgressCallback
from cigraph.settings.preparation import PreparationSettings


@dataclass(frozen=True, eq=False)
class Draft:
    """Tables keep their channel names, since any step may leave a channel out."""

    settings: PreparationSettings
    progress: ProgressCallback
    grid: Grid  # its table keeps the readings as they were
    table: pd.DataFrame  # the usable readings of the channels that are still in, transformed
    faults: Faults
    baseline: Baseline
    cycles: dict[str, float] = field(default_factory=dict)  # those to try, with their lengths in steps
    transforms: dict[str, str] = field(default_factory=dict)
    offsets: pd.DataFrame | float = 0.0  # the steps in level


# A step only names the channels to leave out, in its logbook. They are gone when the next step starts.
Step = Callable[[Draft], tuple[Draft, Logbook]]
