"""Columns that count rows or follow the calendar, and measure nothing."""

import numpy as np
from numpy.typing import ArrayLike


def is_counter(values: ArrayLike) -> bool:
    """Whether a column moves by one amount at a steady pace, as a row number, an hour or a month does.

    It may start again. A switch, a rain gauge's total and a reading that is written twice are not counters.
    """
    readings = np.asarray(values, float)
    readings = readings[np.isfinite(readings)]
    steps = np.diff(readings)
    moves = np.flatnonzero(steps)
    if len(moves) < 3:
        return False
    usual = np.median(steps[moves])
    alike = np.abs(steps[moves] - usual) <= 1e-6 * abs(usual)
    restarts = steps[moves] * usual <= -2.5 * usual**2
    waits = np.diff(moves)
    on_time = np.abs(waits - np.median(waits)) <= 0.11 * np.median(waits)  # months differ in length by a tenth
    return bool(alike.mean() > 0.7 and (alike | restarts).mean() > 0.9 and on_time.mean() > 0.9)
