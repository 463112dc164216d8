"""How strong each pair's link is under a model, at which periods, and with which sign."""

from dataclasses import dataclass

import numpy as np

from cigraph.model.spectra import inverse_spectrum, midpoint_frequencies, squared_coherence
from cigraph.numerics import Flags, Floats

SLOW_STEPS = 12  # changes with a longer period count as slow
DOMINANT = 0.5  # the mean cosine of the phase from which one sign dominates


@dataclass(frozen=True, eq=False)
class Strengths:
    """One value for each pair."""

    overall: Floats  # mean squared partial coherence
    slow: Floats
    fast: Floats
    peak_period: Floats  # in steps; NaN where there is no peak
    sign: Floats  # 1, −1, or 0 where neither dominates
    coherence: Floats  # mean squared ordinary coherence


def strengths_of(coefficients: Floats, absent: Flags) -> Strengths:
    frequencies = midpoint_frequencies(64)
    inverse = inverse_spectrum(coefficients, frequencies)
    first, second = np.triu_indices(len(coefficients), 1)
    partial = squared_coherence(inverse)[:, first, second] * ~absent
    lean = (partial * np.cos(np.angle(-inverse[:, first, second]))).mean(axis=0)
    overall, slow = partial.mean(axis=0), frequencies < 1 / SLOW_STEPS
    return Strengths(
        overall=overall,
        slow=partial[slow].mean(axis=0),
        fast=partial[~slow].mean(axis=0),
        peak_period=np.where(np.ptp(partial, axis=0) > 1e-9, 1 / frequencies[partial.argmax(axis=0)], np.nan),
        sign=np.sign(lean) * (np.abs(lean) > DOMINANT * overall),
        coherence=squared_coherence(np.linalg.inv(inverse).astype(complex)).mean(axis=0)[first, second],
    )
