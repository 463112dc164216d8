"""EM for the complete-graph model: it fills the gaps and weighs the samples, once for all graphs."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import cholesky, lapack

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import despiked, interpolated, medians, spread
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


def _standardisation(values: Floats, weighed: Flags) -> tuple[Floats, Floats, Integers]:
    """Each channel's centre and signed scale, and an order of the channels.

    Draws follow the order and the signs. The data set both, so results do not depend on the columns' order or units.
    """
    centre, scale, signature = medians(values), np.empty(len(weighed)), np.empty(len(weighed))
    probe = np.random.default_rng(0).standard_normal(len(values))
    for channel, column in enumerate(values.T):
        deviations = column - centre[channel]
        scale[channel] = spread(deviations) if weighed[channel] else np.nanmean(np.abs(deviations))
        signature[channel] = probe @ np.nan_to_num(deviations / scale[channel])
    return centre, np.where(signature < 0, -scale, scale), np.argsort(np.abs(signature))


class Rounds:
    """Fills the cells that are not `observed`, and weighs each lag vector by its distance in the `weighed` channels.

    Where `side` is not zero, `values` holds a limit (see `Gaps`); in other gaps it holds NaN. Each channel is given
    `least_noise`, as a share of its variance, so that no fill runs away. The work is done on a standardised copy, in
    which each segment has an unobserved past, so that its first rows end whole samples.
    """

    def __init__(
        self, values: Floats, observed: Flags, side: np.ndarray, segments: Integers, weighed: Flags, least_noise: float
    ) -> None:
        self.medians, self.scales, self.order = _standardisation(values, weighed)
        rows, count = observed.shape
        longest = int(np.bincount(segments).max())
        self.lag = lag = max(1, min(_LONGEST_LAG, rows // (8 * count), _LONGEST_VECTOR // count - 1, longest // 3))
        self.weighed, self.least_noise = weighed[self.order], least_noise
        self.real = np.arange(rows) + lag * (segments + 2)  # the rows that are not padding
        self.ends = self.real[lag:][(segments[lag:] == segments[:-lag]) & observed[lag:].any(axis=1)]
        shape = (self.real[-1] + lag + 1, count)
        self.values, self.side, self.seen = np.zeros(shape), np.zeros(shape, np.int8), np.zeros(shape, bool)
        self.weights, self.centre = np.zeros(len(self.values)), np.zeros(count)
        self.seen[self.real], self.weights[self.real] = observed[:, self.order], 1
        self.draws, self.draw_count = np.zeros((0, *shape)), _draw_count(observed)
        self.spikes: list[tuple[Integers, int, Floats, Floats]] = []  # rows, channel, with and without the spike
        for place, channel in enumerate(self.order):
            centre, scale = self.medians[channel], self.scales[channel]
            self._load(place, (values[:, channel] - centre) / scale, side[:, channel] * (1 if scale > 0 else -1))

    def completed(self, progress: ProgressCallback) -> Completed:
        """The result, in the units given. It can be asked for once."""
        self._run(progress)
        cells = np.ix_(self.real, np.argsort(self.order))
        filled = self.values[cells]
        del self.values
        filled += self.centre[cells[1]]
        filled *= self.scales
        filled += self.medians
        draws = np.ascontiguousarray(self.draws[:, cells[0], cells[1]])
        draws *= self.scales
        return Completed(filled, draws, self.weights[self.real])

    def _load(self, channel: int, column: Floats, side: np.ndarray) -> None:
        calm = column
        if self.weighed[channel]:
            calm = np.where(self.seen[self.real, channel], despiked(column), column)
            rows = np.flatnonzero(np.abs(column - calm) > 0)
            self.spikes.append((self.real[rows], channel, column[rows], calm[rows]))
        self.values[self.real, channel] = interpolated(calm[:, None])[:, 0]
        self.side[self.real, channel] = side

    def _show_spikes(self, shown: bool) -> None:
        """The model would carry a spike over into the gaps after it, so gaps are filled without them."""
        for rows, channel, spiky, calm in self.spikes:
            self.values[rows, channel] = (spiky if shown else calm) - self.centre[channel]

    def _run(self, progress: ProgressCallback) -> None:
        values, weights, real, lag = self.values, self.weights, self.real, self.lag
        rows, count = len(real), values.shape[1]
        missing = ~self.seen
        missing[:lag] = missing[-lag:] = False
        gaps = Gaps(values, missing, self.side, np.where(weights > 0, 1e-9, 1.0), lag)
        cells, in_series = (gaps.rows, gaps.channels), weights[gaps.rows] > 0
        gap_counts = np.maximum(np.bincount(gaps.channels, in_series, count), 0.05 * rows)
        work = rows * (count * (lag + 1)) ** 2 * (2 + self.draw_count) + 300 * lag * gaps.reach.sum()
        rounds = int(np.clip(_WORK_FOR_A_YEAR * max(1, rows / 8760) / work, 6, 30))
        self._show_spikes(True)
        if self.weighed.any():
            weights[real] = _first_weights(values, self.weighed, lag, real)
        ends = _first_ends(self.seen, lag, self.ends)
        self.draws = np.zeros((self.draw_count, *values.shape))
        for done in range(rounds):
            report = partial(progress, Progress("Filling gaps and weighing spikes", done / rounds))
            shift = weights @ values / weights.sum()
            values -= shift
            gaps.limits -= shift[gaps.channels]
            self.centre += shift
            moments = self._moments(ends)
            ends = self.ends
            before, old_weights = values[cells], weights[real].astype(np.float32)
            whitener = _inverse_factor(moments)[-count:]
            self._show_spikes(False)
            gaps.fill(values, self.draws, whitener, _fill_weights(weights), report)
            self._show_spikes(True)
            if self.weighed.any():
                weights[real] = _weights(values, self.seen, moments, self.weighed, real)
            moved = np.bincount(gaps.channels, np.abs(values[cells] - before) * in_series, count) / gap_counts
            moved *= np.linalg.norm(whitener[:, -count:], axis=0)
            if done and max(moved.max(), 5 * np.abs(weights[real] - old_weights).mean()) < _TOLERANCE:
                break
        gaps.respect_limits(values)

    def _moments(self, ends: Integers) -> Floats:
        moments = expected_moments(self.values, self.draws, self.weights, self.lag, ends)
        ridge = _ridge(len(moments), len(self.ends)) * moments.diagonal()
        return moments + np.diag(ridge + self.least_noise * np.maximum(moments.diagonal(), 1) + 1e-200)


def _first_ends(seen: Flags, lag: int, ends: Integers) -> Integers:
    """The samples to start from. Straight lines across long outages would take EM very many rounds to forget."""
    counts = np.cumsum(seen, axis=0, dtype=np.int32)
    clear = ends[(counts[ends] > counts[ends - lag]).all(axis=1)]
    return clear if len(clear) > 3 * (lag + 1) * seen.shape[1] else ends


def _fill_weights(weights: Floats) -> Floats:
    """Scaled so that the errors of the filled-in values have the right variance in the weighted moments."""
    floored = np.maximum(weights, _LEAST_FILL_WEIGHT)
    floored *= (weights / floored).sum() / weights.sum()
    floored[weights == 0] = 0  # the padding
    return floored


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


def _first_weights(values: Floats, weighed: Flags, lag: int, ends: Integers) -> Floats:
    """Weights that need no covariance, which a huge spike would dominate."""
    squares = np.zeros(len(values))
    for channel in np.flatnonzero(weighed):
        column = values[ends, channel]
        sizes = np.abs(column - np.median(column))
        squares[ends] += (sizes / (np.quantile(sizes, 0.75) or 1)) ** 2
    return _student_weights(_ratios(np.convolve(squares, np.ones(lag + 1))[ends], np.ones(len(ends), bool), 1))


def _weights(values: Floats, seen: Flags, moments: Floats, weighed: Flags, ends: Integers) -> Floats:
    """The weight of each lag vector, by the squared Mahalanobis distance of its `weighed` readings, given the others.

    So a jump that a switch explains is no spike.
    """
    lag, count = len(moments) // len(weighed) - 1, int(weighed.sum())
    order = np.argsort(np.tile(weighed, lag + 1), kind="stable")
    whitener = np.empty((count * (lag + 1), len(order)))
    whitener[:, order] = _inverse_factor(moments[np.ix_(order, order)])[-len(whitener) :]
    whole, newest = np.zeros(len(values)), np.zeros(len(values))
    for batch in batches(ends, len(order)):
        errors = lag_vectors(values, lag, batch) @ whitener.T
        whole[batch], newest[batch] = np.vecdot(errors, errors), np.vecdot(errors[:, -count:], errors[:, -count:])
    readings = seen @ weighed.astype(np.float32)
    whole, newest = whole[ends], newest[ends]
    whole = _ratios(whole, np.convolve(readings, np.ones(lag + 1, np.float32))[ends], count * (lag + 1))
    newest = _ratios(newest, readings[ends], count)
    # A small spike is lost in a long lag vector, but stands out in its own row.
    newest = (_OUTLYING / np.maximum(newest, _OUTLYING)) ** 2
    return np.minimum(_student_weights(whole), newest, out=newest)


def _ratios(distances: Floats, readings: np.ndarray, values: int) -> Floats:
    """(ν + d) / (ν + median d) in place of d, which is scaled up from its `readings` to all its `values`."""
    distances *= values * (readings > 0)
    distances /= np.maximum(readings, 1)
    distances += _DEGREES_OF_FREEDOM
    distances /= np.median(distances[readings > 0], overwrite_input=True)
    return distances


def _student_weights(ratios: Floats) -> Floats:
    """min(1, 1 / ratio), falling faster for outliers: many like spikes would otherwise add up."""
    weights = _OUTLYING / np.maximum(ratios, _OUTLYING)
    weights /= np.maximum(ratios, 1)
    return weights
