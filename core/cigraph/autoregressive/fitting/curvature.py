"""The dual's curvature H (minus its Hessian), in the forms that the solver and the search need.

Along directions D and D′ it is tr(X D M D′), with X = BᵀB and M = 2V⁻¹ − X.
"""

from collections.abc import Callable

import numpy as np
from scipy import fft

from cigraph.autoregressive.fitting.dual import DualPoint
from cigraph.autoregressive.spectra import inverse_spectrum, midpoint_frequencies
from cigraph.numerics import Complexes, Floats, Integers


def _root_of_m(point: DualPoint) -> Floats:
    root = point.whitener.copy()
    root[: -point.layout.channel_count] *= np.sqrt(2)
    return root


def curvature_matrix(point: DualPoint, pairs: Integers) -> Floats:
    """H on these pairs' numbers, as the Gram matrix of B D √M over their directions D."""
    layout = point.layout
    n, lag, width, size = layout.channel_count, layout.lag, layout.width, len(point.whitener)
    point.dual.work.spend(len(pairs) * width * n * size * (len(pairs) * width + 8 * width), calls=2)
    padded = np.zeros((n, 3 * lag + 1, n))
    padded[:, lag:width] = point.coefficients.reshape(n, lag + 1, n)
    shifts = np.arange(lag + 1) + np.arange(width)[::-1, None]
    shifted = padded[:, shifts].transpose(3, 1, 0, 2)  # [channel, p + h, row of B, time b] is B[row, (b − h, channel)]
    both_ends = np.concatenate([shifted[layout.second[pairs], ::-1], shifted[layout.first[pairs]]], axis=-1)
    images = both_ends.reshape(len(pairs), width * n, -1) @ _root_of_m(point).T[layout.rows[pairs]]
    flat = images.reshape(len(pairs) * width, -1)
    return flat @ flat.T


def curvature_product(point: DualPoint) -> Callable[[Floats], Floats]:
    """The map from (pairs, 2p+1) numbers to H times them, without forming H."""
    layout, coefficients, root = point.layout, point.coefficients, _root_of_m(point)
    m = root.T @ root

    def product(numbers: Floats) -> Floats:
        point.dual.work.spend(8 * coefficients.size * len(m))
        return layout.collect(coefficients.T @ (coefficients @ layout.spread(numbers) @ m))

    return product


def pair_curvatures(point: DualPoint, pairs: Integers) -> Floats:
    """H's diagonal blocks, (pairs, 2p+1, 2p+1). Each is a sum of two-dimensional correlations of X with M."""
    layout = point.layout
    n, lag, width = layout.channel_count, layout.lag, layout.width
    point.dual.work.spend(len(point.whitener) ** 3 + 3e3 * len(pairs) * width**2, calls=5)
    i, j = layout.first[pairs], layout.second[pairs]
    roots = (point.coefficients, _root_of_m(point))
    by_channel = np.stack([root.T @ root for root in roots]).reshape(2, lag + 1, n, lag + 1, n).transpose(2, 4, 0, 1, 3)
    own = fft.rfft2(by_channel[range(n), range(n)], s=(width, width))
    forward, backward = fft.rfft2(by_channel[[i, j], [j, i]], s=(width, width))
    left, right = np.stack([own[i], forward]), np.stack([own[j], backward])
    correlations = fft.irfft2((left.conj() * right[:, :, ::-1]).sum(axis=2), s=(width, width))
    straight, crossed = fft.fftshift(correlations, axes=(-2, -1))
    return straight + crossed[:, :, ::-1]


def _spectrum_and_phases(point: DualPoint, count: int, damping: float = 0.0) -> tuple[Complexes, Complexes]:
    frequencies = midpoint_frequencies(count)
    inverse = inverse_spectrum(point.coefficients, frequencies)
    inverse *= 1 + damping * np.eye(point.layout.channel_count)
    shifts = np.arange(-point.layout.lag, point.layout.lag + 1)
    return np.linalg.inv(inverse), np.exp(2j * np.pi * np.outer(frequencies, shifts))


def preconditioner(point: DualPoint, pairs: Integers, damping: float) -> Callable[[Floats], Floats]:
    """G ↦ S(ω) G(ω) S(ω) on these pairs, with S the model's spectrum: H⁻¹ if every pair were absent and V Toeplitz."""
    layout = point.layout
    spectrum, phases = _spectrum_and_phases(point, layout.lag + 1, damping)
    i, j = layout.first[pairs], layout.second[pairs]
    upper = np.zeros_like(spectrum)

    def apply(numbers: Floats) -> Floats:
        point.dual.work.spend(24 * spectrum.size * layout.channel_count)
        upper[:, i, j] = phases @ numbers.T
        half = spectrum @ upper @ spectrum
        return ((half[:, i, j] + half[:, j, i].conj()).T @ phases.conj()).real

    return apply


def inverse_curvature_matrix(point: DualPoint, first: Integers, second: Integers) -> Floats:
    """A block of H⁻¹ by Whittle's approximation. It is the primal's curvature, so a channel may pair with itself."""
    width, count = point.layout.width, len(first)
    spectrum, phases = _spectrum_and_phases(point, 4 * (point.layout.lag + 1))
    spectrum = np.ascontiguousarray(spectrum.transpose(1, 2, 0))
    back = phases.conj()[:, :, None]
    waves = np.concatenate([back * phases[:, None, :], back * phases.conj()[:, None, :]]).reshape(-1, width**2)
    # Re(a·w) for interleaved real and imaginary parts of a, as one real matrix product.
    mixer = np.stack([waves.real, -waves.imag], axis=1).reshape(-1, width**2) / (2 * len(phases))
    straight, crossed = np.stack([first, second], axis=1), np.stack([second, first], axis=1)
    conjugate = spectrum.conj()
    matrix = np.empty((count, width, count, width))
    for row, (i, j) in enumerate(zip(first, second, strict=True)):
        point.dual.work.spend((count - row) * len(mixer) * (2 * width**2 + 60), calls=0)
        products = (spectrum[i][straight[row:]] * conjugate[j][crossed[row:]]).reshape(count - row, -1)
        blocks = (products.view(np.float64) @ mixer).reshape(-1, width, width)
        matrix[row, :, row:], matrix[row:, :, row] = blocks.transpose(1, 0, 2), blocks.mT
    return matrix.reshape(count * width, -1)
