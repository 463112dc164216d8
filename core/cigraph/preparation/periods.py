"""Cycles that no calendar names, found as sharp lines in the spectrum."""

import numpy as np
from scipy import fft

from cigraph.numerics import Floats, Integers
from cigraph.preparation.columns import interpolated, without_extremes

MOST_HARMONICS = 84  # of one cycle: enough to give each hour of the week its own mean
_SHARP = 40  # times the power of the frequencies around it
_MOST_FOUND = 3
_LONGEST_STRETCH = 1 << 15  # rows


def noise_levels(power: Floats, bins: Integers, reach: int) -> Floats:
    """The mean power around these bins of a periodogram, taken from the median so that lines do not count."""
    width = min(2 * reach + 1, len(power) - 1)
    first = np.clip(bins - reach, 1, len(power) - width)
    return np.median(power[first[:, None] + np.arange(width)], axis=1) / np.log(2) + 1e-300


def other_cycles(values: Floats, positions: Integers, known: list[float]) -> list[float]:
    """The lengths, in steps, of clear cycles that are not harmonics of the `known` ones."""
    changes = _changes_around_middle(values, positions)
    rows = len(changes)
    if rows < 48:
        return []
    power = np.abs(fft.rfft(changes * np.hanning(rows)[:, None], axis=0)) ** 2
    levels = noise_levels(power, np.arange(0, len(power), 8), 16).repeat(8, axis=0)[: len(power)]
    sharpness = power / np.maximum(levels, 1e-6 * power.max(axis=0))
    best, found = sharpness.max(axis=1), list[float]()
    for peak in np.argsort(-best)[:200]:
        if best[peak] < _SHARP or len(found) == _MOST_FOUND:
            break
        if peak >= 4 and not any(_is_harmonic(peak / rows, length, 5 / rows) for length in known + found):
            frequency = _refined(changes[:, sharpness[peak].argmax()], peak)
            multiples = (length * times for length in found for times in range(2, 9) if length * times < rows / 4)
            candidates = (length for length in multiples if _is_harmonic(frequency, length, 0.5 / rows))
            whole = round(1 / frequency)
            found.append(next(candidates, whole if abs(frequency - 1 / whole) < 0.1 / rows else 1 / frequency))
    return found


def _changes_around_middle(values: Floats, positions: Integers) -> Floats:
    """Row-to-row changes, on a stretch of the true time axis that is not much longer than the table."""
    near = np.abs(positions - positions[len(positions) // 2]) <= min(len(positions), _LONGEST_STRETCH // 2)
    places = positions[near] - positions[near][0]
    changes = np.zeros((places[-1] + 1, values.shape[1]))
    changes[places] = without_extremes(np.diff(interpolated(values), axis=0, prepend=np.nan))[near]
    return np.nan_to_num(changes)


def _is_harmonic(frequency: float, length: float, tolerance: float) -> bool:
    harmonic = round(frequency * length)
    return 1 <= harmonic <= MOST_HARMONICS and abs(frequency - harmonic / length) <= tolerance


def _refined(changes: Floats, peak: int) -> float:
    power = np.abs(fft.rfft(changes * np.hanning(len(changes)), 32 * len(changes)))
    return (32 * (peak - 1) + int(np.argmax(power[32 * (peak - 1) : 32 * (peak + 1)]))) / (32 * len(changes))
