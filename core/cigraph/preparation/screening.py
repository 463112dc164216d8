"""Channels that are of no use on their own."""

from collections.abc import Sequence

import numpy as np

from cigraph.errors import DataError, short_list
from cigraph.numerics import Floats
from cigraph.preparation.logbook import Logbook
from cigraph.words import counted

FEWEST_ROWS = 8
FEWEST_TO_JOIN = 30  # rows of a slower step or a further part; fewer cannot be ranked
_NEARLY_EMPTY = 0.2  # of the readings of the second fullest channel


class TooFewChannels(DataError):
    """Fewer than two channels are left."""


def check_rows(count: int) -> None:
    if count < FEWEST_ROWS:
        raise DataError(
            f"There {'is' if count == 1 else 'are'} only {counted(count, 'row')}, too few to tell anything. "
            "Use a longer series or a finer step: a few hundred rows work well."
        )


def check_channels(channels: Sequence[str], logbook: Logbook) -> None:
    """That a graph can still be drawn."""
    if len(channels) < 2:
        found = f"only {short_list(channels)} can" if channels else "none can"
        message = [f"A graph needs at least two channels, and {found} be used.", *logbook.left_out_notes()[:5]]
        raise TooFewChannels(" ".join([*message, "Add or choose more numeric channels."]))


def unusable(values: Floats) -> str | None:
    """Why no model can fit this channel, if none can."""
    readings = values[np.isfinite(values)]
    if len(readings) < FEWEST_ROWS:
        return "too few readings" if len(readings) else "no readings"
    precision = 1e-13 * np.abs(readings).max()
    if np.ptp(readings) <= precision:
        return "constant"
    return "changes by the same amount in every row" if np.ptp(np.diff(readings)) <= precision else None


def unusable_channels(channels: Sequence[str], values: Floats) -> dict[str, str]:
    check_rows(len(values))
    reasons = {name: unusable(column) for name, column in zip(channels, values.T, strict=True)}
    return {name: reason for name, reason in reasons.items() if reason}


def nearly_empty_channels(channels: Sequence[str], values: Floats) -> dict[str, str]:
    counts = np.isfinite(values).sum(axis=0)
    enough = _NEARLY_EMPTY * np.sort(counts)[-2:].min()
    return {name: "nearly empty" for name, count in zip(channels, counts, strict=True) if count < enough}
