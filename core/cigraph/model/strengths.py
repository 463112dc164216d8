"""How strong each pair's link is under a model, at which periods, and with which sign."""

from dataclasses import dataclass

import numpy as np

from cigraph.model.estimate import Estimate
from cigraph.model.filters import Filtered
from cigraph.model.spectra import STRENGTH_FREQUENCIES, midpoint_frequencies, squared_coherence
from cigraph.numerics import Floats, upper

SLOW_STEPS = 12  # changes with a longer period count as slow
WIDE = 150  # channels; with more, fewer frequencies must do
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
    network_coherence: Floats  # the same, without any common drivers and sensor noise


def strengths_of(estimate: Estimate, filtered: Filtered) -> Strengths:
    n = len(estimate.polynomial)
    frequencies = midpoint_frequencies(STRENGTH_FREQUENCIES if n <= WIDE else STRENGTH_FREQUENCIES // 4)
    partial = np.empty((len(frequencies), len(estimate.absent)))
    lean, coherence, network_coherence = np.zeros((3, len(estimate.absent)))
    for batch in np.array_split(np.arange(len(frequencies)), min(1 + n * n // 10_000, len(frequencies))):
        inverse, response = estimate.inverse_spectrum(frequencies[batch]), filtered.response(frequencies[batch])
        partial[batch] = upper(squared_coherence(inverse)) * ~estimate.absent
        # Whitening turns a link's phase, and the sign is that of the series itself. A delayed channel stays lined up.
        phases = np.angle(-upper(inverse * response.conj()[:, :, None] * response[:, None, :]))
        lean += (partial[batch] * np.cos(phases)).sum(axis=0)
        spectrum = estimate.spectrum(frequencies[batch])
        coherence += upper(squared_coherence(spectrum).sum(axis=0))
        network = np.linalg.inv(inverse).astype(complex) if estimate.is_hidden else spectrum
        network_coherence += upper(squared_coherence(network).sum(axis=0))
    overall, slow = partial.mean(axis=0), frequencies < 1 / SLOW_STEPS
    return Strengths(
        overall=overall,
        slow=partial[slow].mean(axis=0),
        fast=partial[~slow].mean(axis=0),
        peak_period=np.where(np.ptp(partial, axis=0) > 1e-9, 1 / frequencies[partial.argmax(axis=0)], np.nan),
        sign=np.sign(lean) * (np.abs(lean) / len(frequencies) > DOMINANT * overall),
        coherence=coherence / len(frequencies),
        network_coherence=network_coherence / len(frequencies),
    )
