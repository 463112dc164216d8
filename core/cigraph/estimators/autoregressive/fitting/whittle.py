"""The inverse of the dual's curvature, by Whittle's approximation: G ↦ S(f) G(f) S(f), with S the model's spectrum.

This is the curvature of the primal problem, whose unknowns belong to the edges and to each channel paired with itself.
A large graph has few edges, so it is the cheap side to work on.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack

from cigraph.model.autoregression.dual import DualPoint
from cigraph.model.spectra import midpoint_frequencies, model_spectrum
from cigraph.numerics import Complexes, Flags, Floats, Integers

MOST_REFITTED = 4200  # the edges' numbers in one factorisation


class Whittle:
    """A `coarse` one is far cheaper, and serves well enough unless channels are collinear or very persistent."""

    def __init__(self, point: DualPoint, coarse: bool = False) -> None:
        self.point, self.layout, self.work = point, point.layout, point.dual.work
        lag, n = self.layout.lag, self.layout.channel_count
        frequencies, weights = (midpoint_frequencies(lag + 1), np.ones(lag + 1)) if coarse else _quadrature(point)
        self.spectrum = model_spectrum(point.polynomial, frequencies)
        self.phases = np.exp(2j * np.pi * np.outer(frequencies, np.arange(-lag, lag + 1)))
        self.back = self.phases.conj() * weights[:, None] / 2
        self.work.spend(40 * self.spectrum.size * n, calls=2)

    def matrix(self, pairs: Integers) -> Floats:
        """The upper triangle of the curvature on each channel's own numbers, followed by those of these pairs."""
        first, second = self._with_channels(pairs)
        width, count = self.layout.width, len(first)
        back = self.back[:, :, None]
        waves = np.concatenate([back * self.phases[:, None], back * self.phases.conj()[:, None]]).reshape(-1, width**2)
        # Re(a·w), for interleaved real and imaginary parts of a, as one real matrix product.
        mixer = np.stack([waves.real, -waves.imag], axis=1).reshape(-1, width**2)
        spectrum = np.ascontiguousarray(self.spectrum.transpose(1, 2, 0))
        conjugate, ends = spectrum.conj(), np.stack([first, second], axis=1)
        by_pair = np.zeros((count, width, count, width))
        chunk = max(1, 20_000 // (count * len(waves)))
        for start in range(0, count, chunk):
            rows, later = slice(start, start + chunk), ends[start:]
            products = spectrum[first[rows]].take(later, axis=1) * conjugate[second[rows]].take(later[:, ::-1], axis=1)
            blocks = products.reshape(-1, len(waves)).view(np.float64) @ mixer
            by_pair[rows, :, start:] = blocks.reshape(-1, len(later), width, width).transpose(0, 2, 1, 3)
            self.work.spend(products.size * (4 * width**2 + 60))
        matrix = by_pair.reshape(count * width, -1)
        # Within a channel, shift −h repeats shift h. A ridge on the repeats makes them idle.
        repeats = (np.arange(self.layout.channel_count)[:, None] * width + np.arange(self.layout.lag)).ravel()
        matrix[repeats, repeats] *= 2
        return matrix

    def block(self, absent: Flags) -> Callable[[Floats], Floats]:
        """The product with this curvature's block on the absent pairs: a rough inverse of the dual's curvature."""
        gaps, upper = (self.layout.first[absent], self.layout.second[absent]), np.zeros_like(self.spectrum)

        def apply(numbers: Floats) -> Floats:
            upper[:, *gaps] = self.phases @ numbers.T
            return self._sandwich(upper, *gaps)

        return apply

    def complement(self, absent: Flags) -> Callable[[Floats], Floats]:
        """The product with the Schur complement on the absent pairs: very nearly that inverse, at a higher cost."""
        layout = self.layout
        edges = np.flatnonzero(~absent)
        strongest = np.argsort(-np.abs(self.point.slope[edges]).max(axis=1))
        edges = edges[strongest[: MOST_REFITTED // layout.width]]
        factor = ridged_cholesky(self.matrix(edges))
        self.work.spend(len(factor) ** 3 / 3)
        free, gaps = self._with_channels(edges), (layout.first[absent], layout.second[absent])

        def apply(numbers: Floats) -> Floats:
            self.work.spend(30 * factor.size)
            upper = np.zeros_like(self.spectrum)
            upper[:, *gaps] = self.phases @ numbers.T
            halfway = blas.dtrsv(factor, self._sandwich(upper, *free).ravel(), lower=True)
            made_up = blas.dtrsv(factor, halfway, lower=True, trans=True)  # far quicker than LAPACK's solver
            upper[:, *free] = -self.phases @ made_up.reshape(-1, layout.width).T
            return self._sandwich(upper, *gaps)

        return apply

    def _sandwich(self, upper: Complexes, first: Integers, second: Integers) -> Floats:
        self.work.spend(16 * self.spectrum.size * self.layout.channel_count)
        half = self.spectrum @ upper @ self.spectrum
        whole = half[:, first, second] + half[:, second, first].conj()
        return (whole.T @ self.back).real

    def _with_channels(self, pairs: Integers) -> tuple[Integers, Integers]:
        layout, own = self.layout, np.arange(self.layout.channel_count)
        return np.concatenate([own, layout.first[pairs]]), np.concatenate([own, layout.second[pairs]])


def _quadrature(point: DualPoint) -> tuple[Floats, Floats]:
    """Frequencies and weights for a mean. They crowd toward zero as far as a persistent series peaks there."""
    n, moments = point.layout.channel_count, point.dual.moments
    persistence = np.clip(moments.diagonal(n).sum() / moments.trace() * (1 + 1 / max(point.layout.lag, 1)), 0, 0.85)
    squeeze = np.sqrt((1 - persistence) / (1 + persistence))
    slopes = np.tan(np.pi * midpoint_frequencies(4 * point.layout.lag + 8))
    weights = squeeze * (1 + slopes**2) / (1 + (squeeze * slopes) ** 2)
    return np.arctan(squeeze * slopes) / np.pi, weights / len(weights)


def ridged_cholesky(upper: Floats) -> Floats:
    """The lower factor of a curvature given by its upper triangle, with the least ridge that rounding allows."""
    for ridge in (1e-13, 1e-10, 1e-7, 1e-3):
        np.fill_diagonal(upper, upper.diagonal() * (1 + ridge))
        factor, failed = lapack.dpotrf(upper.T, lower=True)
        if not failed:
            break
    return factor
