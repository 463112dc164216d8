"""What a faulty sensor leaves in one channel: a stuck value, a limit, a step in level."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import FEWEST_LEVELS, despiked, runs_of
from cigraph.preparation.logbook import Logbook
from cigraph.words import counted, moment, percent

_SHORTEST_STUCK = 12  # readings
_MOST_STEPS = 5  # in one channel


@dataclass(frozen=True, eq=False)
class Faults:
    faulty: pd.DataFrame
    side: pd.DataFrame  # −1 where the true value was at most the limit, 1 where it was at least that, else 0
    limits: pd.DataFrame  # NaN where `side` is 0

    def with_limits(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
        """The table with the limits in its gaps, and the side of each."""
        limits = self.limits[table.columns]
        return table.fillna(limits), self.side[table.columns].to_numpy() * limits.notna().to_numpy()


def find_faults(table: pd.DataFrame, wanted: bool, logbook: Logbook) -> Faults:
    faulty, sides, limits = np.zeros(table.shape, bool), np.zeros(table.shape, np.int8), np.full(table.shape, np.nan)
    stuck_notes, limit_notes, code_notes = [], list[str](), list[str]()
    for channel, (name, column) in enumerate(table.items() if wanted else ()):
        rows = np.flatnonzero(column.notna())
        stuck = _stuck(column.to_numpy()[rows])
        if stuck.any():
            faulty[rows[stuck], channel] = True
            first = moment(table.index[rows[stuck][0]])
            stuck_notes.append(f"{name} ({counted(int(stuck.sum()), 'reading')}, first at {first})")
        rows = rows[~stuck]
        readings = column.to_numpy()[rows]
        for side in (-1, 1):
            piled, limit = _pile_at_minimum(-side * readings)
            if piled.any():
                faulty[rows[piled], channel] = True
                text = f"{name} ({percent(piled.mean())} of its readings are {readings[piled][0]:g})"
                (code_notes if limit is None else limit_notes).append(text)
            if limit is not None:
                sides[rows[piled], channel], limits[rows[piled], channel] = side, -side * limit
    logbook.note_each("Set aside the readings of stuck sensors: {}.", stuck_notes)
    logbook.note_each("Took readings on a sensor's limit to mean 'this or beyond': {}.", limit_notes)
    logbook.note_each("Set aside a repeated value that lies apart from all other readings: {}.", code_notes)
    return Faults(*(pd.DataFrame(array, table.index, table.columns) for array in (faulty, sides, limits)))


def _stuck(readings: Floats) -> Flags:
    """Runs of one value that are far longer than this channel's others, as rounding or calm nights make them."""
    starts = np.flatnonzero(np.diff(readings, prepend=np.nan) != 0)
    lengths, values = np.diff(starts, append=len(readings)), readings[starts]
    stuck = lengths >= max(_SHORTEST_STUCK, 8 * np.quantile(lengths, 0.9))
    for value in np.unique(values[stuck]):
        same = values == value
        resting = value in (0, values.min(), values.max()) and same.sum() >= 3
        if resting and lengths[same].sum() - lengths[same].max() > 0.5 * (len(readings) - lengths[same].max()):
            stuck[same] = False  # a dry spell can have any length
        elif same.sum() >= 3:
            others = np.sort(lengths[same])[:-2]
            stuck[same] &= lengths[same] >= (4 * others[-1] if resting else 8 * np.quantile(others, 0.9))
    return np.repeat(stuck, lengths)


def _pile_at_minimum(readings: Floats) -> tuple[Flags, float | None]:
    """The readings heaped on the lowest value, and the limit they stand for; None if it is a code for 'no reading'."""
    levels, counts = np.unique(readings, return_counts=True)
    if len(levels) < FEWEST_LEVELS or levels[0] == 0:  # zero rain or sunshine is a reading
        return np.zeros(len(readings), bool), None
    if not max(5, 0.01 * len(readings), 2 * counts[1:6].max()) <= counts[0] <= 0.7 * len(readings):
        return np.zeros(len(readings), bool), None
    piled = readings == levels[0]
    if levels[1] - levels[0] < 20 * np.diff(levels[1:12]).mean():
        return piled, levels[0]
    # Half the limit is often written for a low value. Then, unlike with a code, the readings beside it are low too.
    starts, stops = runs_of(piled)
    beside = readings[np.concatenate([starts[starts > 0] - 1, stops[stops < len(readings)]])]
    return piled, levels[1] if np.median(beside) < np.quantile(readings[~piled], 0.3) else None


def level_steps(table: pd.DataFrame, cycles: pd.DataFrame, logbook: Logbook) -> pd.DataFrame:
    """What abrupt, lasting changes of level have added to each row, where they stand out from a channel's wandering."""
    levels, offsets, notes = table - cycles[table.columns], np.zeros(table.shape), []
    for channel, (name, column) in enumerate(levels.items()):
        rows = np.flatnonzero(column.notna())
        width = max(12, len(rows) // 30)
        for _ in range(_MOST_STEPS if len(rows) >= 8 * width and table[name].nunique() >= FEWEST_LEVELS else 0):
            if (step := _clearest_step(column.to_numpy()[rows] - offsets[rows, channel], rows, width)) is None:
                break
            offsets[rows[step[0]] :, channel] += step[1]
            notes.append(f"{name} ({step[1]:+.3g} at {moment(levels.index[rows[step[0]]])})")
    logbook.note_each("Removed steps in level, such as a new calibration leaves: {}.", notes)
    return pd.DataFrame(offsets, levels.index, levels.columns)


def _clearest_step(readings: Floats, rows: Integers, width: int) -> tuple[int, float] | None:
    readings, near = despiked(readings - readings[0]), max(3, width // 8)
    readings -= rows * np.median((readings[width:] - readings[:-width]) / (rows[width:] - rows[:-width]))
    sums, squares = (np.concatenate([[0], np.cumsum(part)]) for part in (readings, readings**2))
    places = np.arange(2 * near, len(readings) - 2 * near)

    def means(totals: Floats, span: int) -> Floats:
        """Over up to `span` readings before each place (first row), and from it on (second row)."""
        ends = np.clip([places - span, places + span], 0, len(readings))
        return (totals[ends] - totals[places]) / (ends - places)

    single, narrow, wide, lasting = (np.diff(means(sums, span), axis=0)[0] for span in (1, near, width, 3 * width))
    variances = (means(squares, width) - means(sums, width) ** 2).max(axis=0)
    if np.median(variances) <= 1e-9 * readings.var():  # a set point: its steps are its signal
        return None
    shortness = np.maximum(width / np.minimum(places, len(readings) - places), 1)
    scatter = np.sqrt(variances.clip(0.1 * np.median(variances)) * shortness)
    # Across a long outage, a step cannot be told from the season's change.
    evidence = (
        np.abs(wide + narrow / 2 + single / 8) / scatter * (rows[places + near] - rows[places - near] < 2 * width)
    )
    best = int(np.argmax(evidence))
    size = float(wide[best])
    clear = abs(size) / scatter[best] > max(1.5, 7.5 * np.median(np.abs(wide) / scatter))
    return (int(places[best]), size) if clear and min(narrow[best] / size, lasting[best] / size) > 0.6 else None
