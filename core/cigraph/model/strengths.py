"""How strong each pair's link is under a model, at which periods, and with which sign."""

from dataclasses import dataclass

import numpy as np

from cigraph.model.estimate import Estimate
from cigraph.model.spectra import STRENGTH_FREQUENCIES, midpoint_frequencies, squared_coherence
from cigraph.numerics import Floats, upper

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


def strengths_of(estimate: Estimate) -> Strengths:
    frequencies = midpoint_frequencies(STRENGTH_FREQUENCIES)
    inverse = estimate.inverse_spectrum(frequencies)
    partial = upper(squared_coherence(inverse)) * ~estimate.absent
    lean = (partial * np.cos(np.angle(-upper(inverse)))).mean(axis=0)
    overall, slow = partial.mean(axis=0), frequencies < 1 / SLOW_STEPS
    return Strengths(
        overall=overall,
        slow=partial[slow].mean(axis=0),
        fast=partial[~slow].mean(axis=0),
        peak_period=np.where(np.ptp(partial, axis=0) > 1e-9, 1 / frequencies[partial.argmax(axis=0)], np.nan),
        sign=np.sign(lean) * (np.abs(lean) > DOMINANT * overall),
        coherence=upper(squared_coherence(estimate.spectrum(frequencies)).mean(axis=0)),
    )
