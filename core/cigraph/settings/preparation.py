"""Choices about what happens to a table before any model sees it."""

from dataclasses import dataclass
from typing import Literal, get_args

from cigraph.errors import check_names
from cigraph.settings.base import Names, Pairs, Settings, option

Transform = Literal["auto", "none", "log", "difference", "log_return"]


@dataclass(frozen=True, kw_only=True)
class PreparationSettings(Settings):
    """`plain` turns off every step but the grid and the gaps. What the user asks for, such as a transform, stays."""

    plain: bool = option(False, "The papers' procedure: subtract means, fill gaps, and nothing else.")
    channels: Names = option(
        (), "Analyse this channel, site, quantity or pattern (repeat for each).", flag="--channel", metavar="NAME"
    )
    sites: Pairs = option((), "Put these channels at this site (repeat for each).", flag="--site", metavar="NAME SITE")
    quantities: Pairs = option(
        (), "Say what these channels measure (repeat for each).", flag="--quantity", metavar="NAME QUANTITY"
    )
    together: Pairs = option(
        (), "Average these replicate sensors into one channel (repeat for each).", metavar="NAME NEW_NAME"
    )
    keep: Names = option((), "Keep a channel that would be left out (repeat for each).", metavar="NAME")
    start: str | None = option(None, "The first time to use, or the first row if there are no times.", metavar="TIME")
    end: str | None = option(None, "The last time to use; a date means all of that day.", metavar="TIME")
    resample: str | None = option(
        None, "Average to a step such as 10min, 1h, 1d, 1w or 1month, or over this many rows.", metavar="STEP"
    )
    calendar: Literal["auto", "continuous", "business", "rows"] = option(
        "auto", "Absent rows are gaps (continuous), except on weekends and holidays (business), or never (rows)."
    )
    transform: Transform = option("auto", "The transform for all channels; auto takes changes of what never settles.")
    transforms: Pairs = option(
        (), "The transform for one channel (repeat for each).", flag="--transform-channel", metavar="NAME TRANSFORM"
    )
    screen_channels: bool = option(True, "Leave out nearly empty channels, counters, and those that others determine.")
    mask_faults: bool = option(True, "Set aside values that are stuck, repeated, filled in or on a sensor's limit.")
    remove_steps: bool = option(True, "Remove clear steps in level, and each run's own level.")
    remove_cycles: bool = option(True, "Remove daily, weekly, yearly and other regular cycles.")
    cycle_length: float | None = option(None, "Also remove a cycle of this many rows.", metavar="ROWS", least=2)
    remove_trend: bool = option(True, "Remove slow drift.")
    fill_gaps: bool = option(True, "Fill gaps from the model; otherwise use only stretches of complete rows.")
    downweight_spikes: bool = option(True, "Give spikes and stormy periods less weight.")

    def __post_init__(self) -> None:
        super().__post_init__()
        check_names("transform", (transform for _, transform in self.transforms), get_args(Transform))

    def applies(self, switch: str) -> bool:
        """Whether the step with this switch runs."""
        return getattr(self, switch) and not self.plain
