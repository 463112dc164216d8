"""Columns that count rows or follow the calendar, and measure nothing."""

import numpy as np
from numpy.typing import ArrayLike


def is_counter(values: ArrayLike) -> bool:
    """Whether a column moves by one amount at a steady pace, as a row number, an hour or a month does.

    It may start again. A switch, a rain gauge's total and a reading that is written twice are not counters.
    """
    readings = np.asarray(values, float)
    if len(np.unique(np.diff(readings[:50]).round(6))) > 20:  # most channels, so spare them the rest
        return False
    readings = readings[np.isfinite(readings)]
    steps = np.diff(readings)
    moves = np.flatnonzero(steps)
    if len(moves) < 6:
        return False
    usual = np.median(steps[moves])
    # A third of an hour is written as 0.333 or 0.334.
    digit = max(
        (10.0**-places for places in range(1, 7) if (readings[:99] == readings[:99].round(places)).all()), default=0
    )
    alike = np.abs(steps[moves] - usual) <= (1.5 * digit if 0 < 8 * digit < abs(usual) else 1e-6 * abs(usual))
    restarts = steps[moves] * usual <= -2.5 * usual**2
    waits = np.diff(moves)
    on_time = np.abs(waits - np.median(waits)) <= 0.11 * np.median(waits)  # months differ in length by a tenth
    return bool(alike.mean() > 0.7 and (alike | restarts).mean() > 0.9 and on_time.mean() > 0.9)
