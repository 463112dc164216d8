"""Ways in which a correctly estimated edge, or its absence, can mislead."""

from dataclasses import replace

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d
from scipy.spatial.distance import squareform
from scipy.special import pdtrc

from cigraph.model.autoregression.curvature import pair_curvatures, wald_costs
from cigraph.model.autoregression.dual import DualPoint
from cigraph.model.base import Model
from cigraph.model.correlation import Excerpt, lagged_sums
from cigraph.model.scores import Scoring
from cigraph.model.strengths import Strengths
from cigraph.numerics import Flags, Floats, Integers, upper
from cigraph.preparation.columns import runs_of
from cigraph.preparation.moments import batches
from cigraph.preparation.prepared import LOW_WEIGHT, Prepared

NOBODY = -1  # in place of a channel's number
DERIVED = 0.8  # strength
VANISHED = 1 / 3  # the share of a link that may be left once it is explained away
NOISE_SHARES = np.linspace(0, 0.99, 100)  # of the most white noise that a channel could hold
JUMP = 4.0  # standard deviations of a channel's prediction error
FEWEST_EPISODES = 3
FALSE_ECHO = 1e-3  # the risk of any, among all pairs and delays
EPISODE_GAP = 6  # steps; jumps that are closer belong to one episode


def edge_prices(model: Model) -> Floats:
    """Each pair's penalty per sample: less coherence earns no edge. It is BIC's, which stands clear of chance."""
    scoring = Scoring.of("bic", model.moments, np.ones(model.moments.channel_count))
    return scoring.flat_edge_prices(model.lag) / model.samples


def common_effects(strengths: Strengths, prices: Floats) -> Integers:
    """For each edge whose ends are unrelated on their own, the shared neighbour that links them."""
    matrix = squareform(strengths.overall)
    first, second = np.triu_indices(len(matrix), 1)
    shared = np.minimum(matrix[first], matrix[second])
    unrelated = strengths.network_coherence < np.minimum(prices, strengths.overall / 4)
    return np.where(unrelated & shared.any(axis=1), shared.argmax(axis=1), NOBODY)


def noisy_neighbours(complete: DualPoint, strengths: Floats, prices: Floats) -> Integers:
    """For each edge, the shared neighbour in which some amount of white noise would explain it away."""
    layout, n, matrix = complete.layout, complete.layout.channel_count, squareform(strengths)
    edges = np.flatnonzero(matrix[layout.first, layout.second])
    culprits = np.full(len(prices), NOBODY)
    if not len(edges):
        return culprits
    precisions = np.linalg.inv(pair_curvatures(complete, edges)) / 2
    slopes = complete.slope[edges]
    # What is left must not earn an edge, give or take the sampling error that removing much noise magnifies.
    before = np.einsum("ph,phg,pg->p", slopes, precisions, slopes)
    least = prices[edges].clip(before * VANISHED / 2, before * VANISHED)
    inverses = np.stack([root.T @ root for root in (complete.whitener, complete.whitener[:-n])])
    for channel, neighbours in enumerate(matrix > 0):
        near = np.flatnonzero(neighbours[layout.first[edges]] & neighbours[layout.second[edges]])
        moved = slopes[near, None] + _slope_shifts(inverses, channel, n, layout.rows[edges[near]])
        costs = np.vecdot(moved @ precisions[near], moved).min(axis=1)
        better = costs < least[near]
        least[near[better]], culprits[edges[near[better]]] = costs[better], channel
    return culprits


def _slope_shifts(inverses: Floats, channel: int, n: int, rows: Integers) -> Floats:
    """What taking each of `NOISE_SHARES` out of a channel adds to the slopes of the pairs on these rows.

    The slope collects X = R⁻¹ − R_past⁻¹. If an inverse K has the block U Λ Uᵀ on the channel, then by Woodbury
    a variance s adds s / (1 − sλ) f fᵀ for each column f of K U.
    """
    levels, vectors = np.linalg.eigh(inverses[:, channel::n, channel::n])
    amounts = NOISE_SHARES[:, None, None] / levels.max()
    gains = (amounts / (1 - amounts * levels) * [[2], [-2]]).reshape(len(amounts), -1)
    columns, times = np.hstack(list(inverses[:, :, channel::n] @ vectors)), levels.shape[1]
    first, second = (fft.rfft(columns[end], 2 * times - 1, axis=1) for end in np.hsplit(rows, 2))
    return gains @ fft.fftshift(fft.irfft(first.conj() * second, 2 * times - 1, axis=1), axes=1).mT


def episodes(
    complete: DualPoint, prepared: Prepared, ends: Integers, spikes: Flags, unwanted: Flags, prices: Floats
) -> dict[int, Integers]:
    """The pairs that only downweighted periods link, each with the rows on which those episodes start.

    `unwanted` pairs earn no edge with the weights. Any other pair's link must vanish once those periods are left out.
    """
    layout, stormy = complete.layout, prepared.weights < LOW_WEIGHT
    if not spikes.any():
        return {}
    jumps = maximum_filter1d(spikes, EPISODE_GAP + 1, axis=1)
    together = jumps.astype(np.float32) @ jumps.T.astype(np.float32)
    pairs = np.flatnonzero(together[layout.first, layout.second] >= FEWEST_EPISODES)
    if not len(pairs):
        return {}

    def costs(samples: Integers) -> Floats:
        """Without weights, in units of an edge's price."""
        moments = replace(prepared, weights=np.ones(len(stormy))).moments(layout.lag, samples).matrix
        point = replace(complete.dual, moments=moments).at(layout.zeros())
        return np.ones(len(pairs)) if point is None else wald_costs(point, pairs) / prices[pairs]

    calm = ends[~maximum_filter1d(stormy, 2 * max(layout.lag, EPISODE_GAP) + 1)[ends]]
    found = {}
    for pair in pairs[(costs(ends) > 1) & (unwanted[pairs] | (costs(calm) < VANISHED))]:
        starts, stops = runs_of(jumps[layout.first[pair]] & jumps[layout.second[pair]])
        if len(starts) >= FEWEST_EPISODES:
            found[int(pair)] = np.minimum(starts + EPISODE_GAP // 2, stops - 1)
    return found


def echoes(prepared: Prepared, spikes: Flags, reach: int) -> dict[int, int]:
    """The pairs in which a spike of one recurs in the other after a fixed delay, each with that delay in steps."""
    if not (reach and spikes.any()):
        return {}
    onsets = spikes.copy()
    onsets[:, 1:] &= ~spikes[:, :-1]  # the way back from a spike is a jump too
    excerpt = Excerpt.of(replace(prepared, values=onsets.T.astype(float)))
    counts = upper(lagged_sums(excerpt.values, excerpt.segments, reach)).round()
    counts[reach] = 0  # spikes that come together are `episodes`
    peaks, most = counts.argmax(axis=0), counts.max(axis=0)
    # A storm brings spikes to both channels at every short delay, so the delays around the peak set what chance is.
    near = np.abs(np.arange(len(counts))[:, None] - peaks) <= EPISODE_GAP
    usual = np.maximum(counts.mean(axis=0), ((counts * near).sum(axis=0) - most) / (2 * EPISODE_GAP))
    is_clear = (most >= FEWEST_EPISODES) & (pdtrc(most - 1, usual) < FALSE_ECHO / counts.size)
    return {int(pair): abs(int(peaks[pair]) - reach) for pair in np.flatnonzero(is_clear)}


def spikes_of(complete: DualPoint | None, prepared: Prepared, ends: Integers) -> Flags:
    """Where a downweighted reading is far from what the past predicts: (n, rows)."""
    jumps, stormy = np.zeros_like(prepared.observed), prepared.weights < LOW_WEIGHT
    if complete is None or not stormy.any():
        return jumps.T
    polynomial, n = complete.polynomial, complete.layout.channel_count
    mixing = np.linalg.inv(polynomial[:, -n:])
    to_errors = mixing @ polynomial / np.linalg.norm(mixing, axis=1, keepdims=True)
    for batch in batches(ends, polynomial.shape[1]):
        jumps[batch] = np.abs(prepared.lag_vectors(complete.layout.lag, batch) @ to_errors.T) > JUMP
    return (jumps & prepared.observed).T & stormy
