"""Power, coherence and partial coherence. Frequencies are in cycles per step, and coherences are squared."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.numerics import Complexes, Floats

STRENGTH_FREQUENCIES = 64


@dataclass(frozen=True, eq=False)
class Spectra:
    channels: tuple[str, ...]
    frequencies: Floats  # (F,)
    power: Floats  # (F, n), in the channel's units squared; its mean over all frequencies is the variance
    coherence: Floats  # (F, n, n)
    partial_coherence: Floats  # (F, n, n)
    # What unrelated channels exceed at one frequency in twenty. Only a nonparametric estimate has these.
    coherence_by_chance: float | None = None
    partial_coherence_by_chance: float | None = None

    def frame(self, values: Floats) -> pd.DataFrame:
        """An (F, n, n) array of this object as a table with a column `[a, b]` for each two channels."""
        columns = pd.MultiIndex.from_product([self.channels, self.channels])
        return pd.DataFrame(values.reshape(len(values), -1), pd.Index(self.frequencies, name="frequency"), columns)


def midpoint_frequencies(count: int) -> Floats:
    """An even grid on (0, ½) for taking means. It avoids zero, where a random walk's spectrum is infinite."""
    return (np.arange(count) + 0.5) / (2 * count)


def _transfer(polynomial: Floats, frequencies: Floats) -> Complexes:
    """B(f) = Σ B_k exp(−2πi f k), for B = [B_p … B_0]: (F, n, n)."""
    n = len(polynomial)
    by_lag = polynomial.reshape(n, -1, n).transpose(1, 0, 2)[::-1].reshape(-1, n * n)
    phases: Complexes = np.exp(-2j * np.pi * np.outer(frequencies, np.arange(len(by_lag))))
    return (phases @ by_lag).reshape(-1, n, n)


def inverse_spectrum(polynomial: Floats, frequencies: Floats) -> Complexes:
    """S(f)⁻¹ = B(f)ᴴ B(f)."""
    transfer = _transfer(polynomial, frequencies)
    return transfer.conj().mT @ transfer


def model_spectrum(polynomial: Floats, frequencies: Floats) -> Complexes:
    """S(f). Inverting B(f) and not its square keeps the digits that nearly collinear channels need."""
    response = np.linalg.inv(_transfer(polynomial, frequencies))
    return response @ response.conj().mT


def squared_coherence(spectrum: Complexes) -> Floats:
    """|S_ij|² / (S_ii S_jj). Of an inverse spectrum, this is the squared partial coherence."""
    diagonal = spectrum.diagonal(axis1=1, axis2=2).real
    return np.square(np.abs(spectrum)) / (diagonal[:, :, None] * diagonal[:, None, :])


def edge_strengths(polynomial: Floats) -> Floats:
    """The mean squared partial coherence of each two channels: (n, n)."""
    frequencies = midpoint_frequencies(STRENGTH_FREQUENCIES)
    batches = np.array_split(frequencies, min(1 + len(polynomial) ** 2 // 10_000, len(frequencies)))  # to save memory
    total = np.sum([squared_coherence(inverse_spectrum(polynomial, batch)).sum(axis=0) for batch in batches], axis=0)
    return total / len(frequencies)


def spectra_of(
    spectrum: Complexes, inverse: Complexes, frequencies: Floats, channels: tuple[str, ...], scales: Floats
) -> Spectra:
    """Everything that users read off the spectral matrices of a standardised series."""
    power = spectrum.diagonal(axis1=1, axis2=2).real * scales**2
    return Spectra(channels, frequencies, power, squared_coherence(spectrum), squared_coherence(inverse))
