"""A test, for each pair, that its partial coherency is the same in several groups of samples.

Partial coherency has a size and a phase but no units, so a group that is merely noisier does not differ, and a link
that changes its sign or delay does. The covariance comes from a block jackknife, which heavy tails do not mislead.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from cigraph.model.autoregression.dual import dual_of
from cigraph.model.space import never_together
from cigraph.model.spectra import edge_strengths, inverse_spectrum, midpoint_frequencies
from cigraph.numerics import Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.progress import Progress, ProgressCallback
from cigraph.stability.blocks import FEWEST_BLOCKS, Blocks

BLOCKS_PER_SHIFT = 10


def difference_p_values(groups: Sequence[Blocks], progress: ProgressCallback) -> Floats:
    """(groups, pairs): Hotelling's test of each group against the mean of the others, weighted by their sizes.

    NaN for a pair that the group, or every other one, has hardly observed.
    """
    reach = min(groups[0].pooled().lag, min(map(len, groups)) // BLOCKS_PER_SHIFT)
    terms = np.array([_coherency_terms(blocks.pooled(), reach) for blocks in groups])
    spread = np.concatenate([jackknife(blocks, reach, progress) for blocks in groups], axis=-1)
    seen = np.array([upper(blocks.together > 0).sum(axis=0) >= FEWEST_BLOCKS / 2 for blocks in groups])
    sizes = seen * np.array([upper(blocks.together.sum(axis=0)) for blocks in groups])
    p_values = np.full(seen.shape, np.nan)
    for place in range(len(groups)):
        others = sizes * (np.arange(len(groups)) != place)[:, None]
        contrast = -others / others.sum(axis=0).clip(1e-300)
        contrast[place] = 1
        by_block = np.repeat(contrast, list(map(len, groups)), axis=0).T
        found = _hotelling(np.einsum("gp,gph->ph", contrast, terms), spread * by_block[:, None, :])
        p_values[place] = np.where(seen[place] & others.any(axis=0), found, np.nan)
    return p_values


def any_difference(p_values: Floats) -> Floats:
    """One p-value for each pair from those of its groups, by Bonferroni's rule. Two groups share a single test."""
    tests = np.count_nonzero(~np.isnan(p_values), axis=0)
    return np.minimum(np.fmin.reduce(p_values) * np.where(tests == 2, 1, tests), 1)


def _hotelling(difference: Floats, spread: Floats) -> Floats:
    """With d terms and blocks of leverage h, the covariance has about d(d+2)/Σh² − 2 degrees of freedom.

    That is the number of blocks if all weigh alike, and fewer if one group or a few storms dominate.
    """
    precision, size = np.linalg.pinv(spread @ spread.mT, hermitian=True), difference.shape[1]
    statistic = np.einsum("ph,phg,pg->p", difference, precision, difference)
    leverages = (spread * (precision @ spread)).sum(axis=1)
    freedom = size * (size + 2) / np.maximum((leverages**2).sum(axis=1), 1e-9) - 2
    return fdtrc(size, freedom - size + 1, statistic * (freedom - size + 1) / (freedom * size))


def complete_strengths(moments: LagMoments) -> Floats:
    """With no edge left out, and less what noise adds: either would make the smaller group look different."""
    strengths = upper(edge_strengths(dual_of(moments).origin().polynomial))
    noise = (2 * moments.lag + 1) / (moments.samples - len(moments.matrix) + 1) * (1 - strengths) ** 2
    return np.where(never_together(moments), np.nan, np.maximum(strengths - noise, 0))


def holm(p_values: Floats) -> Floats:
    """Adjusted so that the risk of any false finding stays below the level. NaN is no test."""
    tested = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full_like(p_values, np.nan)
    adjusted[tested] = np.maximum.accumulate(p_values[tested] * np.arange(len(tested), 0, -1)).clip(max=1)
    return adjusted


def jackknife(blocks: Blocks, reach: int, progress: ProgressCallback) -> Floats:
    """(pairs, terms, blocks): how the terms move without each block. Its outer product is their covariance."""
    without_each = []
    for counts in 1 - np.eye(len(blocks)):
        progress(Progress("Testing the differences"))
        without_each.append(_coherency_terms(blocks.pooled(counts), reach))
    spread = np.stack(without_each, axis=-1)
    return (spread - spread.mean(axis=-1, keepdims=True)) * np.sqrt(1 - 1 / len(blocks))


def _coherency_terms(moments: LagMoments, reach: int) -> Floats:
    """The Fourier coefficients, up to this shift either way, of each pair's partial coherency with no edge left out."""
    frequencies = midpoint_frequencies(2 * moments.lag + 6)
    inverse = inverse_spectrum(dual_of(moments).origin().polynomial, frequencies)
    size = np.sqrt(inverse.diagonal(axis1=1, axis2=2).real)
    coherency = upper(inverse) / upper(size[:, :, None] * size[:, None, :])
    waves = np.exp(2j * np.pi * np.outer(frequencies, np.arange(-reach, reach + 1)))
    return (coherency.T @ waves).real / len(frequencies)
