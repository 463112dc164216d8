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


def transfer_of(polynomial: Floats, frequencies: Floats) -> Complexes:
    """B(f) = Σ B_k exp(−2πi f k), for B = [B_p … B_0]: (F, n, n)."""
    n = len(polynomial)
    by_lag = polynomial.reshape(n, -1, n).transpose(1, 0, 2)[::-1].reshape(-1, n * n)
    phases: Complexes = np.exp(-2j * np.pi * np.outer(frequencies, np.arange(len(by_lag))))
    return (phases @ by_lag).reshape(-1, n, n)


def inverse_spectrum(polynomial: Floats, frequencies: Floats) -> Complexes:
    """S(f)⁻¹ = B(f)ᴴ B(f)."""
    transfer = transfer_of(polynomial, frequencies)
    return transfer.conj().mT @ transfer


def model_spectrum(polynomial: Floats, frequencies: Floats) -> Complexes:
    """S(f). Inverting B(f) and not its square keeps the digits that nearly collinear channels need."""
    response = np.linalg.inv(transfer_of(polynomial, frequencies))
    return response @ response.conj().mT


def polynomial_of(spectrum: Complexes, frequencies: Floats, weights: Floats, order: int) -> Floats:
    """The autoregression with this spectrum's first autocovariances, by Whittle's recursion. `weights` give a mean."""
    n = spectrum.shape[1]
    waves = np.exp(2j * np.pi * np.outer(np.arange(order + 1), frequencies)) * weights
    covariances = np.tensordot(waves, spectrum, 1).real  # [k] is that of x(t) with x(t − k)
    # The filters that give the errors of forecasting forward and backward in time, each with the newest value first.
    forward, backward = np.zeros((2, n, order + 1, n))
    forward[:, 0] = backward[:, 0] = np.eye(n)
    ahead = behind = covariances[0]
    for lag in range(1, order + 1):
        overlap = np.tensordot(forward[:, :lag], covariances[lag:0:-1], 2)
        older = np.roll(backward, 1, axis=1)
        to_forward, to_backward = np.linalg.solve(behind, overlap.T).T, np.linalg.solve(ahead, overlap).T
        forward, backward = forward - np.tensordot(to_forward, older, 1), older - np.tensordot(to_backward, forward, 1)
        ahead, behind = ahead - to_forward @ overlap.T, behind - to_backward @ overlap
    return np.linalg.solve(np.linalg.cholesky(ahead), forward[:, ::-1].reshape(n, -1)).astype(float)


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
    """Everything that users read off the spectral matrices of a standardised series.

    `scales` takes a channel to the user's units, at every frequency alike (n,) or at each (F, n).
    """
    power = spectrum.diagonal(axis1=1, axis2=2).real * scales**2
    return Spectra(channels, frequencies, power, squared_coherence(spectrum), squared_coherence(inverse))


def shift_mixer(first: Complexes, second: Complexes) -> Floats:
    """The real matrix that takes a and b to Re Σ_f (a · first_h · second_k + b · first_h · conj(second_k)).

    Both waves are (frequencies, shifts). a and b come one after the other, with real and imaginary parts interleaved.
    """
    waves = np.concatenate([first[:, :, None] * second[:, None], first[:, :, None] * second.conj()[:, None]])
    return np.stack([waves.real, -waves.imag], axis=1).reshape(2 * len(waves), -1)
