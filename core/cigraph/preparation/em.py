"""EM for the complete-graph model: it fills the gaps and weighs the samples, once for all graphs."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import blas, cholesky, lapack

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import despiked, interpolated
from cigraph.preparation.gaps import Gaps
from cigraph.preparation.moments import batches, expected_moments, lag_vectors
from cigraph.progress import Progress, ProgressCallback

_LONGEST_LAG = 8
_LONGEST_VECTOR = 300  # values; the cost of a round grows with its square
_DEGREES_OF_FREEDOM = 4  # of the Student-t weights
_OUTLYING = 3  # times the median distance
_LEAST_FILL_WEIGHT = 0.1  # or a gap in a storm would get an error that swamps the calm samples after it
_TOLERANCE = 0.01  # on a round's change in the filled-in values, in standard deviations of the innovations
_WORK_FOR_A_YEAR = 3e10  # arithmetic, not time, so that results repeat


@dataclass(frozen=True, eq=False)
class Completed:
    values: Floats  # in the units given, gaps filled in
    draws: Floats
    weights: Floats


def complete(
    values: Floats, observed: Flags, side: Floats, segments: Integers, weighed: Flags, progress: ProgressCallback
) -> Completed:
    """Fill the cells that are not `observed`, and weigh each lag vector by its distance in the `weighed` channels.

    Where `side` is not zero, `values` holds a limit (see `Gaps`); in other gaps it holds NaN.
    """
    if observed.all() and not weighed.any():
        return Completed(values, np.zeros((0, *values.shape)), np.ones(len(values)))
    centre = np.nanmedian(values, axis=0)
    scale = np.nanmean(np.abs(values - centre), axis=0)
    standard = (values - centre) / scale
    # Draws follow an order and signs that the data set, so that results do not depend on the columns' order or units.
    signature = np.random.default_rng(0).standard_normal(len(values)) @ np.nan_to_num(standard)
    order, sign = np.argsort(np.abs(signature)), np.where(signature < 0, -1, 1)
    done = _iterate(
        (standard * sign)[:, order], observed[:, order], (side * sign)[:, order], segments, weighed[order], progress
    )
    back = np.argsort(order)
    filled = np.where(observed, values, centre + done.values[:, back] * sign * scale)
    return Completed(filled, done.draws[:, :, back] * sign * scale, done.weights)


def _iterate(
    readings: Floats, observed: Flags, side: Floats, segments: Integers, weighed: Flags, progress: ProgressCallback
) -> Completed:
    rows, count = readings.shape
    longest = int(np.bincount(segments).max())
    lag = max(1, min(_LONGEST_LAG, rows // (8 * count), _LONGEST_VECTOR // count - 1, longest // 3))
    # Each segment gets an unobserved past, so that its first rows end whole samples like any other.
    real = np.arange(rows) + lag * (segments + 2)

    def padded(array: Floats | Flags) -> np.ndarray:
        longer = np.zeros((real[-1] + lag + 1, *array.shape[1:]), array.dtype)
        longer[real] = array
        return longer

    # The model would carry a spike over into the gaps after it, so gaps are filled from a series without spikes.
    spikes = np.where(weighed & observed, readings - np.apply_along_axis(despiked, 0, readings), 0)
    calm, spikes = padded(interpolated(readings - spikes)), padded(spikes)
    seen, weights = padded(observed), padded(np.ones(rows))
    missing = ~seen
    missing[:lag] = missing[-lag:] = False
    gaps = Gaps(calm, missing, padded(side), np.where(weights > 0, 1e-9, 1.0), lag)
    ends = real[lag:][(segments[lag:] == segments[:-lag]) & observed[lag:].any(axis=1)]
    draws = np.zeros((_draw_count(observed), *calm.shape))
    if weighed.any():
        weights[real] = _first_weights((calm + spikes)[:, weighed], lag, real)
    work = rows * (count * (lag + 1)) ** 2 * (2 + len(draws)) + 300 * lag * gaps.reach.sum()
    rounds = int(np.clip(_WORK_FOR_A_YEAR * max(1, rows / 8760) / work, 6, 30))
    centre, gap_counts = np.zeros(count), np.maximum((~observed).sum(axis=0), 0.05 * rows)
    for done in range(rounds):
        report = partial(progress, Progress("Filling gaps and weighing spikes", done / rounds))
        shift = np.average(calm + spikes, axis=0, weights=weights)
        calm -= shift
        gaps.limits -= shift[gaps.channels]
        centre += shift
        moments = expected_moments(calm + spikes, draws, weights, lag, ends if done else _first_ends(seen, lag, ends))
        moments += np.diag(_ridge(len(moments), len(ends)) * moments.diagonal() + 1e-200)
        before, old_weights = calm[real], weights[real]
        whitener = _inverse_factor(moments)[-count:]
        gaps.fill(calm, draws, whitener, _fill_weights(weights, real), report)
        if weighed.any():
            weights[real] = _weights(calm + spikes, seen, moments, weighed, real)
        moved = np.abs(calm[real] - before).sum(axis=0) / gap_counts * np.linalg.norm(whitener[:, -count:], axis=0)
        if done and max(moved.max(), 5 * np.abs(weights[real] - old_weights).mean()) < _TOLERANCE:
            break
    gaps.respect_limits(calm)
    return Completed((calm + spikes)[real] + centre, draws[:, real], weights[real])


def _first_ends(seen: Flags, lag: int, ends: Integers) -> Integers:
    """The samples to start from. Straight lines across long outages would take EM very many rounds to forget."""
    counts = np.cumsum(seen, axis=0)
    clear = ends[(counts[ends] > counts[ends - lag]).all(axis=1)]
    return clear if len(clear) > 3 * (lag + 1) * seen.shape[1] else ends


def _fill_weights(weights: Floats, real: Integers) -> Floats:
    """Scaled so that the errors of the filled-in values have the right variance in the weighted moments."""
    floored = np.zeros(len(weights))
    floored[real] = np.maximum(weights[real], _LEAST_FILL_WEIGHT)
    return floored * (weights[real] / floored[real]).sum() / weights.sum()


def _draw_count(observed: Flags) -> int:
    """Enough draws that their noise is small beside the sampling noise, but few for large tables."""
    if observed.all():
        return 0
    wanted = 1 + 12 * (1 - observed.mean(axis=0).min()) + 2000 / len(observed)
    return int(np.clip(min(wanted, 4e7 / (observed.size * observed.shape[1])), 1, 8))


def _ridge(width: int, samples: int) -> float:
    """Nothing to speak of, until there are too few samples to estimate their covariance."""
    return float(np.clip(0.3 * (width / max(samples, 1) - 0.2), 1e-10, 1))


def _inverse_factor(moments: Floats) -> Floats:
    return lapack.dtrtri(cholesky(moments, lower=True), lower=True)[0]


def _first_weights(values: Floats, lag: int, ends: Integers) -> Floats:
    """Weights that need no covariance, which a huge spike would dominate."""
    sizes = np.abs(values[ends] - np.median(values[ends], axis=0))
    usual = np.quantile(sizes, 0.75, axis=0)
    squares = np.zeros(len(values))
    squares[ends] = ((sizes / np.where(usual > 0, usual, 1)) ** 2).sum(axis=1)
    return _student_weights(_ratios(np.convolve(squares, np.ones(lag + 1))[ends], np.ones(len(ends))))


def _weights(values: Floats, seen: Flags, moments: Floats, weighed: Flags, ends: Integers) -> Floats:
    """The weight of each lag vector, by the squared Mahalanobis distance of its readings."""
    lag = len(moments) // len(weighed) - 1
    inside = np.tile(weighed, lag + 1)
    whitener, values = _inverse_factor(moments[np.ix_(inside, inside)]), values[:, weighed]
    whole, newest = np.zeros(len(values)), np.zeros(len(values))
    for batch in batches(ends, len(whitener)):
        squares = blas.dtrmm(1.0, whitener, lag_vectors(values, lag, batch).T, lower=True, overwrite_b=True) ** 2
        whole[batch], newest[batch] = squares.sum(axis=0), squares[-values.shape[1] :].sum(axis=0)
    readings = seen[:, weighed].mean(axis=1)
    shares = np.convolve(readings, np.ones(lag + 1))[ends] / (lag + 1)
    weights = _student_weights(_ratios(whole[ends], shares))
    # A small spike is lost in a long lag vector, but stands out in its own row.
    return np.minimum(weights, np.maximum(_ratios(newest[ends], readings[ends]) / _OUTLYING, 1) ** -2)


def _ratios(distances: Floats, shares: Floats) -> Floats:
    """(ν + d) / (ν + median d), where d is scaled up from the share of its values that are readings."""
    distances = _DEGREES_OF_FREEDOM + np.divide(distances, shares, out=np.zeros(len(shares)), where=shares > 0)
    return distances / np.median(distances[shares > 0])


def _student_weights(ratios: Floats) -> Floats:
    """min(1, 1 / ratio), falling faster for outliers: many like spikes would otherwise add up."""
    return 1 / (np.maximum(ratios, 1) * np.maximum(ratios / _OUTLYING, 1))
