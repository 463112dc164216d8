"""Which of two channels leads, and by how long. A leader is named only where several measures agree beyond chance.

Noise makes the cleaner of two sensors seem to lead under causal whitening, so a measure without phase must agree.
"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from cigraph.evidence.partial import PartialCorrelations, turned
from cigraph.model.correlation import Excerpt
from cigraph.model.filters import Filtered
from cigraph.numerics import Floats, Integers

CLEAR = 2.5  # standard errors, by which a peak at a delay must beat anything at none or on the other side
LOPSIDED = 2.2  # standard errors, by which a peak at no delay must lean to one side
WITHIN = 2.0  # standard errors; a delay that comes this close to the peak might be the true one
SLIGHT_DOUBT = 0.05  # of a step, about when a reading was taken
BLOCKS = 30
NEAR, GRID = 16, 64  # steps either way, and frequencies on the whole circle, for the pair alone


@dataclass(frozen=True, eq=False)
class Timing:
    """For each pair asked about. A positive `side` means that its first channel leads, and zero that neither does."""

    side: Integers
    delay: Integers  # in steps
    low: Integers
    high: Integers


def timing_of(partial: PartialCorrelations, pairs: Integers) -> Timing:
    sizes, delays = np.abs(partial.between_news(pairs)), partial.delays(pairs)
    rows, peaks = np.arange(len(pairs)), sizes.argmax(axis=1)
    height, delay = sizes[rows, peaks], delays[rows, peaks]
    error = np.sqrt(2) * np.maximum(partial.errors[pairs, peaks], np.median(partial.errors[pairs], axis=1))
    side = np.sign(delay)
    # Far out, chance has many tries; only what is as near as the peak, or a little further, is its rival.
    rivals = (delays * side[:, None] <= 0) & (np.abs(delays) <= 2 * np.abs(delay)[:, None] + 2)
    is_clear = height - sizes.max(axis=1, where=rivals, initial=0) > CLEAR * error
    is_clear &= height > np.sqrt(np.log(1e3 * sizes.shape[1])) * error * (np.abs(delay) > partial.order)
    reversible = np.abs(partial.without_phase(pairs))
    own_side = reversible.max(axis=1, where=delays * side[:, None] > 0, initial=0)
    is_clear &= own_side - reversible.max(axis=1, where=rivals & (delays != 0), initial=0) > WITHIN * error

    too_low = (sizes < (height - WITHIN * error)[:, None]) | (delays * side[:, None] <= 0)
    before = np.max(delays, axis=1, where=too_low & (delays < delay[:, None]), initial=delays.min(initial=0) - 1) + 1
    after = np.min(delays, axis=1, where=too_low & (delays > delay[:, None]), initial=delays.max(initial=0) + 1) - 1
    low, high = np.sort(np.abs([before, after]), axis=0)

    # Without a clear peak, a channel may still lead by less than a step.
    is_prompt = ~is_clear & (np.abs(delay) <= 1) & (delays[:, partial.reach] == 0)
    leaning = np.zeros(len(pairs), np.intp)
    if is_prompt.any():
        leaning[is_prompt] = _leaning(partial.filtered, *partial.ends(pairs[is_prompt]))
    leaning *= leaning * side >= 0
    doubt = _doubt_of_stamps(partial, pairs)
    is_clear &= low > doubt
    leaning[doubt > SLIGHT_DOUBT] = 0
    return Timing(
        side=np.where(is_clear, side, leaning),
        delay=np.where(is_clear, np.abs(delay), 1),
        low=np.where(is_clear, low - doubt.astype(np.intp), 0),
        high=np.where(is_clear, high + doubt.astype(np.intp), 1),
    )


def _doubt_of_stamps(partial: PartialCorrelations, pairs: Integers) -> Floats:
    """In steps. Beside a faster channel, a slow reading may be a spot one, or the mean before or after its stamp."""
    intervals = np.array(partial.filtered.series.intervals)
    if not len(intervals):
        return np.zeros(len(pairs))
    first, second = (intervals[end] for end in partial.ends(pairs))
    return np.where(first == second, 0, np.maximum(first, second))


def _leaning(filtered: Filtered, first: Integers, second: Integers) -> Integers:
    """The side to which the pair's own cross-correlation leans around no delay, if it does with and without phase."""
    whitened = filtered if filtered.is_whitened else filtered.whitened()
    causal = _block_correlations(Excerpt.of(whitened.series), first, second)
    reversible = turned(causal, 1 / whitened.response(np.arange(GRID // 2 + 1) / GRID), first, second)
    z_scores = np.array([_lean(causal), _lean(reversible)])
    return np.select([z_scores.min(axis=0) > LOPSIDED, z_scores.max(axis=0) < -LOPSIDED], [1, -1], 0)


def _block_correlations(excerpt: Excerpt, first: Integers, second: Integers) -> Floats:
    """Each block's part of the correlation of `first` with `second` d steps later: (pairs, blocks, 2 NEAR + 1)."""
    values = excerpt.evened(excerpt.values)
    # Large values are cut down smoothly, or a few floods would decide alone.
    values = excerpt.evened(np.tanh(values * np.sqrt(excerpt.observed.sum(axis=0))))
    parts = []
    for block in np.array_split(values, int(np.clip(len(values) // (2 * NEAR), 5, BLOCKS))):
        size = fft.next_fast_len(len(block) + 2 * NEAR, real=True)
        transform = fft.rfft(block.T.astype(np.float32), size)
        parts.append(fft.irfft(transform[first].conj() * transform[second], size)[:, np.arange(-NEAR, NEAR + 1)])
    return np.stack(parts, axis=1).astype(float)


def _lean(correlations: Floats) -> Floats:
    """r(0) · (r(1) − r(−1)), over its jackknife error."""

    def lean(values: Floats) -> Floats:
        return values[..., NEAR] * (values[..., NEAR + 1] - values[..., NEAR - 1])

    total, blocks = correlations.sum(axis=1, keepdims=True), correlations.shape[1]
    without_each = lean((total - correlations) * blocks / (blocks - 1))
    return lean(total[:, 0]) / np.maximum(np.sqrt((blocks - 1) * without_each.var(axis=1)), 1e-300)
