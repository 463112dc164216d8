"""Readings on a sensor's limit, which mean "this or beyond"."""

from dataclasses import dataclass

import numpy as np

from cigraph.numerics import Floats
from cigraph.preparation.columns import FEWEST_LEVELS, runs_of


@dataclass(frozen=True)
class Limit:
    side: int  # −1 if the true value was at most the limit, 1 if it was at least that
    written: float  # what the table holds in its place
    limit: float


def limits_of(readings: Floats) -> list[Limit]:
    levels, counts = np.unique(readings, return_counts=True)
    if len(levels) < FEWEST_LEVELS or (np.diff(readings) >= 0).all():  # a running total merely rests at its ends
        return []
    found = []
    for side in (-1, 1):
        inwards = slice(None, None, -side)
        limit = _lower_limit(-side * readings, -side * levels[inwards], counts[inwards])
        if limit is not None:
            found.append(Limit(side, float(levels[inwards][0]), -side * limit))
    return found


def _lower_limit(readings: Floats, levels: Floats, counts: np.ndarray) -> float | None:
    """The limit that a heap of readings on the lowest level stands for."""
    if levels[0] == 0:  # zero rain or sunshine is a reading
        return None
    if not max(5, 0.01 * len(readings), 2 * counts[1:6].max()) <= counts[0] <= 0.7 * len(readings):
        return None
    if levels[1] - levels[0] < 20 * np.diff(levels[1:FEWEST_LEVELS]).mean():
        return float(levels[0])
    # Half the limit is often written for a low value. Unlike an idle machine's, its neighbours are low too.
    heaped = readings == levels[0]
    starts, stops = runs_of(heaped)
    beside = readings[np.concatenate([starts[starts > 0] - 1, stops[stops < len(readings)]])]
    return float(levels[1]) if np.median(beside) < np.quantile(readings[~heaped], 0.3) else None
