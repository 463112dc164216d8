"""A test, for each pair, that its partial coherency is the same in two groups of samples.

Partial coherency has a size and a phase but no units, so a group that is merely noisier does not differ, and a link
that changes its sign or delay does. The covariance comes from a block jackknife, which heavy tails do not mislead.
"""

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


def difference_p_values(first: Blocks, second: Blocks, progress: ProgressCallback) -> Floats:
    """Hotelling's test. NaN for a pair that one group has hardly observed.

    With d terms and blocks of leverage h, the covariance has about d(d+2)/Σh² − 2 degrees of freedom: the number of
    blocks if all weigh alike, and fewer if one group or a few storms dominate.
    """
    groups = first, second
    reach = min(first.pooled().lag, min(map(len, groups)) // BLOCKS_PER_SHIFT)
    difference = _coherency_terms(first.pooled(), reach) - _coherency_terms(second.pooled(), reach)
    spread = np.concatenate([jackknife(blocks, reach, progress) for blocks in groups], axis=-1)
    precision, size = np.linalg.pinv(spread @ spread.mT, hermitian=True), 2 * reach + 1
    statistic = np.einsum("ph,phg,pg->p", difference, precision, difference)
    leverages = (spread * (precision @ spread)).sum(axis=1)
    freedom = size * (size + 2) / np.maximum((leverages**2).sum(axis=1), 1e-9) - 2
    p_values = fdtrc(size, freedom - size + 1, statistic * (freedom - size + 1) / (freedom * size))
    seen = np.minimum(*(upper(blocks.together > 0).sum(axis=0) for blocks in groups))
    return np.where(seen >= FEWEST_BLOCKS / 2, p_values, np.nan)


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
