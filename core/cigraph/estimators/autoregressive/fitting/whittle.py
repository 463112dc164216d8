"""The inverse of the dual's curvature, by Whittle's approximation: G ↦ S(f) G(f) S(f), with S the model's spectrum.

This is the curvature of the primal problem, whose unknowns belong to the edges and to each channel paired with itself.
A large graph has few edges, so it is the cheap side to work on.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from cigraph.model.autoregression.dual import DualPoint
from cigraph.model.spectra import midpoint_frequencies, model_spectrum, shift_mixer
from cigraph.numerics import Complexes, Flags, Floats, Integers

Ends = tuple[Integers, Integers]  # the first and the second channel of some pairs

MOST_REFITTED = 4200  # the edges' numbers in one factorisation
CHUNK_CELLS = 10_000  # so that the products stay in the cache


class Whittle:
    """A `coarse` one is far cheaper, and serves well enough unless channels are collinear or very persistent."""

    def __init__(self, point: DualPoint, coarse: bool = False) -> None:
        self.point, self.layout, self.work = point, point.layout, point.dual.work
        lag, n = self.layout.lag, self.layout.channel_count
        frequencies, weights = (midpoint_frequencies(lag + 1), np.ones(lag + 1)) if coarse else _quadrature(point)
        self.spectrum = model_spectrum(point.polynomial, frequencies)
        self.phases: Complexes = np.exp(2j * np.pi * np.outer(frequencies, np.arange(-lag, lag + 1)))
        self.back: Complexes = self.phases.conj() * weights[:, None] / 2
        self.work.spend(40 * self.spectrum.size * n, calls=2)

    def matrix(self, pairs: Integers) -> Floats:
        """The upper triangle of the curvature on each channel's own numbers, followed by those of these pairs."""
        first, second = self.with_channels(pairs)
        width, count = self.layout.width, len(first)
        by_pair = np.zeros((count, width, count, width))
        chunk = max(1, CHUNK_CELLS // (count * len(self.spectrum)))
        for start in range(0, count, chunk):
            rows, later = slice(start, start + chunk), slice(start, None)
            by_pair[rows, :, later] = self._between((first[rows], second[rows]), (first[later], second[later]))
        matrix = by_pair.reshape(count * width, -1)
        # Within a channel, shift −h repeats shift h. A ridge on the repeats makes them idle.
        repeats = (np.arange(self.layout.channel_count)[:, None] * width + np.arange(self.layout.lag)).ravel()
        matrix[repeats, repeats] *= 2
        return matrix

    def columns(self, pairs: Integers, rows: Ends) -> Floats:
        """The curvature between the numbers of these `rows` and those of these pairs."""
        width = self.layout.width
        blocks = self._between((self.layout.first[pairs], self.layout.second[pairs]), rows)
        return blocks.reshape(len(pairs) * width, len(rows[0]) * width).T

    def _between(self, rows: Ends, columns: Ends) -> Floats:
        """(rows, 2p+1, columns, 2p+1)."""
        spectrum, width = self._by_channel, self.layout.width
        ends = np.stack(columns, axis=1)
        products = spectrum[rows[0]].take(ends, axis=1) * spectrum[rows[1]].conj().take(ends[:, ::-1], axis=1)
        self.work.spend(products.size * (4 * width**2 + 60))
        blocks = products.reshape(-1, len(self._mixer) // 2).view(np.float64) @ self._mixer
        return blocks.reshape(-1, len(ends), width, width).transpose(0, 2, 1, 3)

    @cached_property
    def _by_channel(self) -> Complexes:
        """S with frequency as its last axis, so that gathering entries copies whole rows."""
        return np.ascontiguousarray(self.spectrum.transpose(1, 2, 0))

    @cached_property
    def _mixer(self) -> Floats:
        return shift_mixer(self.back, self.phases)

    def block(self, absent: Flags) -> Callable[[Floats], Floats]:
        """The product with this curvature's block on the absent pairs: a rough inverse of the dual's curvature."""
        gaps = self.layout.first[absent], self.layout.second[absent]

        def apply(numbers: Floats) -> Floats:
            return self.sandwich(self.spread(numbers, gaps), gaps)

        return apply

    def spread(self, numbers: Floats, ends: Ends) -> Complexes:
        """The upper triangle of G(f), from these pairs' (pairs, 2p+1) numbers."""
        upper = np.zeros_like(self.spectrum)
        upper[:, *ends] = self.phases @ numbers.T
        return upper

    def sandwich(self, upper: Complexes, ends: Ends) -> Floats:
        """The product of this curvature with G, read off at these pairs."""
        first, second = ends
        self.work.spend(16 * self.spectrum.size * self.layout.channel_count)
        half = self.spectrum @ upper @ self.spectrum
        whole = half[:, first, second] + half[:, second, first].conj()
        return (whole.T @ self.back).real

    def with_channels(self, pairs: Integers) -> Ends:
        """The ends of each channel paired with itself, and then of these pairs."""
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
