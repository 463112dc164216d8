"""A robust test of each pair's 2p+1 inverse-spectrum coefficients θ, and a bound on the strength that they allow.

θ is taken from the complete graph, so neither depends on which edges a search happened to choose.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr

from cigraph.model.autoregression.curvature import pair_curvatures
from cigraph.model.autoregression.dual import DualPoint
from cigraph.model.estimate import Estimate, LinkEstimates
from cigraph.model.spectra import inverse_spectrum, midpoint_frequencies
from cigraph.numerics import Complexes, Flags, Floats, Integers
from cigraph.preparation.moments import lag_vectors
from cigraph.preparation.prepared import Prepared

FREQUENCIES = midpoint_frequencies(64)
BLOCKS = 90  # four days each, in a year
BLOCKS_PER_COEFFICIENT = 8
CONFIDENT = 1.6448536269514722  # standard errors, for a one-sided limit at 95%
OWN_WEIGHT = 0.6  # of the test at the series' own step and lags, among all tests of a pair


@dataclass(frozen=True, eq=False)
class Significance:
    p_values: Floats  # (pairs,)
    bounds: Floats  # (pairs,): upper confidence limits on the strength


def significance(complete: DualPoint, prepared: Prepared, ends: Integers, shares: Floats) -> Significance:
    """Hotelling's test on blocks of samples. `shares` says how much of each pair was really observed."""
    width, samples = complete.layout.width, len(ends)
    blocks = np.array_split(ends, min(samples, max(BLOCKS, BLOCKS_PER_COEFFICIENT * width)))
    covariance = _sandwich(complete, prepared, blocks)
    resting = prepared.resting[complete.layout.first].astype(int) + prepared.resting[complete.layout.second]
    if resting.any() and not prepared.settings.plain:
        pairs = np.flatnonzero(resting)
        covariance[pairs] = _for_rare_changes(
            covariance[pairs], 2 * pair_curvatures(complete, pairs) / samples, resting[pairs] == 2
        )
    covariance /= shares.clip(1 / samples)[:, None, None]
    inverse = inverse_spectrum(complete.polynomial, FREQUENCIES)
    statistic, bounds = _statistics_and_bounds(complete.slope / 2, covariance / 4, inverse)
    spare = max(len(blocks) - width, 1)
    p_values = fdtrc(width, spare, statistic * spare / (width * len(blocks)))
    return Significance(p_values, bounds)


def significance_of_links(links: LinkEstimates, inflation: Floats, estimate: Estimate) -> Significance:
    """Wald's test on a model's own estimates, with each pair's covariance widened by its `inflation`."""
    covariance = links.covariances * inflation[:, None, None]
    statistic, bounds = _statistics_and_bounds(links.coefficients, covariance, estimate.inverse_spectrum(FREQUENCIES))
    return Significance(chdtrc(links.coefficients.shape[1], statistic), bounds)


def peak_p_values(z_scores: Floats, tries: int) -> Floats:
    """For the largest of so many independent z-scores. NaN without a try."""
    return _at_least_once(2 * ndtr(-np.abs(z_scores)), tries) if tries > 0 else np.full(len(z_scores), np.nan)


def combined(own: Floats, least_other: Floats, others: Integers) -> Floats:
    """Šidák's weighted test: a pair's own p-value, with the least of so many others that share the remaining weight."""
    by_own = _at_least_once(own, np.where(others > 0, 1 / OWN_WEIGHT, 1))
    return np.where(others > 0, np.fmin(by_own, _at_least_once(least_other, others / (1 - OWN_WEIGHT))), own)


def _at_least_once(chances: Floats, tries: Floats | int) -> Floats:
    return -np.expm1(tries * np.log1p(-np.minimum(chances, 1 - 1e-16)))


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment, without scipy.stats' slow import. NaN does not count as a test."""
    tested = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    scaled = p_values[tested] * len(tested) / np.arange(1, len(tested) + 1)
    adjusted = p_values.copy()
    adjusted[tested] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def _sandwich(complete: DualPoint, prepared: Prepared, blocks: list[Integers]) -> Floats:
    """The covariance of each pair's slope 2θ, from the spread of the blocks' influence: (pairs, 2p+1, 2p+1).

    With X = BᵀB and M = 2R⁻¹ − X, a lag vector w moves the slope by −collect(X w wᵀ M), less its mean.
    """
    layout, polynomial = complete.layout, complete.polynomial
    doubled = 2 * complete.whitener.T @ complete.whitener - polynomial.T @ polynomial
    # Filled-in values are too smooth; with a draw of their error they vary as readings do.
    values = prepared.values + prepared.draws[:1].sum(axis=0)
    total = prepared.weights[np.concatenate(blocks)].sum()

    def influence(ends: Integers) -> Floats:
        samples, weights = lag_vectors(values, layout.lag, ends), prepared.weights[ends] / total
        errors, images = samples @ polynomial.T, samples @ doubled
        # The fit leans toward each lag vector by its leverage, so its errors understate the noise.
        leverages = weights * (np.vecdot(samples, images) + np.vecdot(errors, errors)) / 2
        weights /= np.sqrt(1 - leverages.clip(max=0.99))
        moved = (errors * weights[:, None] @ polynomial).T @ images
        return layout.collect(moved) - weights.sum() * complete.slope

    covariance = np.zeros((len(layout.first), layout.width, layout.width))
    for start in range(0, len(blocks), 30):
        batch = np.stack([influence(ends) for ends in blocks[start : start + 30]], axis=-1)
        covariance += batch @ batch.mT
    return covariance


def _for_rare_changes(sandwich: Floats, gaussian: Floats, both_rest: Flags) -> Floats:
    """The covariance for pairs with a switch, a count or an alarm, whose few changes leave most blocks empty.

    The blocks then miss whole directions in which θ could have moved, so none may vary less than in the Gaussian model.
    If both channels rest, blocks hold too few coincidences to say anything, and the pair's share does their job.
    """
    root = np.linalg.cholesky(gaussian * (1 + 1e-9 * np.eye(gaussian.shape[1])))
    ratios, directions = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, sandwich).mT))
    ratios[both_rest] = 1
    axes = root @ directions
    return (axes * ratios.clip(1)[:, None]) @ axes.mT


def _statistics_and_bounds(coefficients: Floats, covariance: Floats, inverse: Complexes) -> tuple[Floats, Floats]:
    """Strength is θᵀAθ, so its root is a length: the estimate's, plus a margin along the least certain direction."""
    shifts, diagonal = np.arange(coefficients.shape[1]), inverse.diagonal(axis1=1, axis2=2).real.T
    root = np.linalg.cholesky(covariance * (1 + 1e-9 * np.eye(len(shifts))) + 1e-30 * np.eye(len(shifts)))
    statistic = np.square(np.linalg.solve(root, coefficients[..., None])).sum(axis=(1, 2))
    first, second = np.triu_indices(len(diagonal), 1)
    waves = np.cos(2 * np.pi * np.outer(FREQUENCIES, shifts)) / len(FREQUENCIES)
    metric = (1 / (diagonal[first] * diagonal[second]) @ waves)[:, np.abs(shifts[:, None] - shifts)]
    estimate = np.einsum("ph,phg,pg->p", coefficients, metric, coefficients)
    variance = np.linalg.eigvalsh(root.mT @ metric @ root)[:, -1]
    return statistic, np.minimum((np.sqrt(estimate.clip(0)) + CONFIDENT * np.sqrt(variance)) ** 2, 1.0)
