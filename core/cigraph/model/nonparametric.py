"""Spectra estimated from the series alone, to hold a model against."""

from dataclasses import replace

import numpy as np
from scipy import fft

from cigraph.model.spectra import Spectra, spectra_of
from cigraph.preparation.prepared import Prepared

MOST_FREQUENCIES = 120
CHANCE = 0.05


def nonparametric_spectra(prepared: Prepared) -> Spectra:
    """Average the periodogram over bands, each wide enough for its matrix to have a steady inverse.

    Each channel is first whitened by its own last value, which changes no coherence. A steep spectrum would
    otherwise leave a band to its few lowest frequencies, and chance would reach far higher than stated.
    """
    values = prepared.values
    rows, n = len(values) - 1, values.shape[1]
    persistence = (values[1:] * values[:-1]).sum(axis=0) / np.square(values).sum(axis=0)
    whitened = (values[1:] - persistence * values[:-1]) * np.sqrt(prepared.weights[1:])[:, None]
    transform = fft.rfft(whitened, axis=0)[1 : (rows + 1) // 2] / np.sqrt(prepared.weights[1:].sum())
    bands = int(np.clip(len(transform) // (2 * n + 24), 1, MOST_FREQUENCIES))
    parts = np.array_split(transform, bands)
    spectrum = np.stack([part.T @ part.conj() / len(part) for part in parts]) + 1e-12 * np.eye(n)
    frequencies = np.array([part.mean() for part in np.array_split(np.arange(1, len(transform) + 1) / rows, bands)])
    gain = np.abs(1 - persistence * np.exp(-2j * np.pi * frequencies)[:, None])
    spectrum /= gain[:, :, None] * gain[:, None, :]
    inverse = np.linalg.inv(spectrum).astype(complex)
    estimate = spectra_of(spectrum, inverse, frequencies, prepared.channels, prepared.scales)
    averaged = len(parts[-1])
    return replace(
        estimate,
        coherence_by_chance=_by_chance(averaged),
        partial_coherence_by_chance=_by_chance(averaged - (n - 2)),
    )


def _by_chance(averaged: int) -> float:
    """The squared coherence of unrelated channels, from K independent values, is Beta(1, K − 1)."""
    return 1 - CHANCE ** (1 / (averaged - 1)) if averaged > 1 else 1.0
