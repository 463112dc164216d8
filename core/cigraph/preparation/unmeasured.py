"""Values that no sensor measured: a stuck output, or an outage that the file has already filled.

Left in, they link the channels that failed together, and the neighbours of one that failed alone.
"""

import numpy as np

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import FEWEST_LEVELS, level_count, rounding_tolerance, runs_of, spread

_FAR_LONGER = 8  # times the channel's long runs
_SHORTEST = 12  # readings in a run
_USUAL = 0.2  # of the time; a value that is held for more, apart from its longest spell, is where a channel rests
_BEYOND_CHANCE = 20  # times the count that rounding would give
_CLEAR_ODDS = 100


def unmeasured(readings: Floats, held: bool) -> dict[str, Flags]:
    """The readings to set aside, by what they do. A `held` channel repeats itself by design."""
    if level_count(readings) < FEWEST_LEVELS:
        return {}  # a state may last for any time
    found = {"stay at one value": _constant(readings, held), "stand at the channel's average": _at_average(readings)}
    found["stay at one value"] &= ~found["stand at the channel's average"]
    found["drop to zero"] = _dropouts(readings)
    if not held:
        found["lie on a straight line"] = _straight(readings)
    return {what: flags for what, flags in found.items() if flags.any()}


def _constant(readings: Floats, held: bool) -> Flags:
    starts, lengths = _runs_within(readings, 0.0)
    if len(starts) == len(readings):
        return np.zeros(len(readings), bool)
    values = readings[starts]
    extreme = np.isin(values, [0, values.min(), values.max()])
    stuck, away = np.zeros(len(starts), bool), ~_where_it_rests(values, lengths, extreme)
    stuck[away] = _far_longer(lengths[away])
    if (stuck & extreme).any():  # a calm night or a full tank is reached gradually
        steps = np.abs(np.diff(values))
        stuck &= ~extreme | (np.maximum(np.append(steps, 0), np.append(0, steps)) > 3 * spread(steps))
    repeated = (lengths > 1) & away & ~extreme
    if held or not _beyond_chance(values, lengths[repeated], len(readings), 0.0):
        repeated[:] = False
    if _pauses(readings, starts[stuck | repeated], lengths[stuck | repeated]):
        return np.zeros(len(readings), bool)
    flags = np.repeat(stuck | repeated, lengths)
    flags[starts[~stuck]] = False  # the first of a short run was measured
    return flags


def _where_it_rests(values: Floats, lengths: Integers, extreme: Flags) -> Flags:
    """The runs at a value to which the channel keeps coming back, as in dry spells, nights or a machine's pauses."""
    resting = np.zeros(len(values), bool)
    for value in {*values[extreme], values[np.argmax(lengths)]}:
        same = values == value
        spells = np.sort(lengths[same])
        usual = spells[:-1].sum() > _USUAL * (lengths.sum() - spells[-1])
        recurs = extreme[same][0] and len(spells) >= 3 and spells[-3] > spells[-1] / 4
        resting[same] = usual or recurs
    return resting


def _straight(readings: Floats) -> Flags:
    """The readings inside runs of equal changes."""
    changes, tolerance = np.diff(readings), rounding_tolerance(readings)
    starts, lengths = _runs_within(changes, tolerance)
    sloped = (lengths > 1) & (readings[starts] != readings[starts + lengths])
    filled = sloped & _far_longer(lengths)
    for run in np.flatnonzero(filled):
        # Rounding makes a smooth curve straight from row to row, but not from end to end.
        margin = lengths[run] // 10
        inner = readings[starts[run] + margin : starts[run] + lengths[run] + 1 - margin]
        off_line = np.abs(inner - np.linspace(inner[0], inner[-1], len(inner))).max()
        filled[run] = off_line <= tolerance and abs(inner[-1] - inner[0]) > tolerance
    steep = sloped & (np.abs(changes[starts]) > tolerance)
    if _beyond_chance(changes[starts], lengths[steep], len(changes), tolerance):
        filled |= steep
    flags = np.append(np.repeat(filled, lengths), False)
    flags[starts] = False
    return flags


def _at_average(readings: Floats) -> Flags:
    """A heap of readings on the mean of the others."""
    levels, counts = np.unique(readings, return_counts=True)
    top = 1 + int(np.argmax(counts[1:-1]))
    heaped = readings == levels[top]
    next_highest = np.sort(counts[1:-1])[-2]
    if counts.max() > len(readings) / 2 or counts[top] <= max(_SHORTEST, len(readings) / 100, 3 * next_highest):
        return np.zeros(len(readings), bool)
    others = readings[~heaped]
    size, rounding = spread(others - others.mean()), np.diff(levels[top - 1 : top + 2]).min() / 2
    matches = rounding < 0.1 * size and abs(levels[top] - others.mean()) <= rounding + 0.03 * size
    # Now and then a price does not move. Its zero returns come singly, and an outage does not.
    scattered_zeros = levels[top] == 0 and counts[top] < 2.5 * len(runs_of(heaped)[0])
    return heaped & (matches and not scattered_zeros)


def _dropouts(readings: Floats) -> Flags:
    """Zeros that come one or two at a time, far from all other readings. A machine that stops stays off for longer."""
    zero = readings == 0
    if not 0 < zero.mean() < _USUAL:
        return np.zeros(len(readings), bool)
    starts, stops = runs_of(zero)
    low, high = np.quantile(readings[~zero], [0.01, 0.99])
    return zero & bool(max(low, -high) > high - low and np.median(stops - starts) <= 2)


def _runs_within(sequence: Floats, tolerance: float) -> tuple[Integers, Integers]:
    """The start and length of each run in which no value differs from the last by more than this."""
    starts = np.flatnonzero(np.abs(np.diff(sequence, prepend=np.inf)) > tolerance)
    return starts, np.diff(starts, append=len(sequence))


def _far_longer(lengths: Integers) -> Flags:
    """Which runs lie beyond a gap in the lengths. Rounding makes long runs too, but many more of half their length."""
    cut = max(_SHORTEST, _FAR_LONGER * np.quantile(lengths, 0.9))
    long = lengths[lengths >= cut / 2]
    while np.count_nonzero((long >= cut / 2) & (long < cut)) > np.count_nonzero(long >= cut) / 2:
        cut *= 2
    return lengths >= cut


def _beyond_chance(values: Floats, lengths: Integers, count: int, tolerance: float) -> bool:
    """Whether rounding cannot explain even short repeats. If it could, the channel would as often step away and back.

    `values` has one entry for each run, and `lengths` for each that repeats. What mostly repeats is a state.
    """
    returns = int(np.count_nonzero(np.abs(values[2:] - values[:-2]) <= tolerance))
    return len(lengths) >= _BEYOND_CHANCE * max(returns, 1) and (lengths - 1).sum() < count / 2


def _pauses(readings: Floats, starts: Integers, lengths: Integers) -> bool:
    """Whether the quantity itself stood still. After an outage it has moved on, and the readings jump to catch up."""
    inside = (starts > 0) & (starts + lengths < len(readings))
    starts, lengths = starts[inside], lengths[inside]
    if not len(starts):
        return False
    changes = np.diff(readings)
    usual = np.mean(changes[changes != 0] ** 2)
    spans, span_of = np.unique(2 ** np.log2(lengths).astype(int), return_inverse=True)
    moved = np.array([np.mean((readings[span:] - readings[:-span]) ** 2) for span in spans])[span_of].clip(usual)
    ends = np.stack([changes[starts - 1], changes[starts + lengths - 1]]) ** 2
    # The log odds that one end of the run is such a jump, against an ordinary change at both.
    odds = np.logaddexp(*(ends * (1 / usual - 1 / moved) / 2 - np.log(moved / usual) / 2)) - np.log(2)
    return bool(odds.sum() < -np.log(_CLEAR_ODDS))
