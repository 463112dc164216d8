"""The dual's curvature H (minus its Hessian), in the forms that the solver and the search need.

Along directions D and D′ it is tr(X D M D′), with X = BᵀB and M = 2V⁻¹ − X.
"""

from collections.abc import Callable

import numpy as np
from scipy import fft

from cigraph.model.autoregression.dual import DualPoint
from cigraph.numerics import Floats, Integers


def _root_of_m(point: DualPoint) -> Floats:
    root = point.whitener.copy()
    root[: -point.layout.channel_count] *= np.sqrt(2)
    return root


def _images(point: DualPoint, pairs: Integers) -> Floats:
    """B D √M, flattened, for the direction D of each of these pairs' numbers. H is their Gram matrix."""
    layout = point.layout
    n, lag, width, size = layout.channel_count, layout.lag, layout.width, len(point.whitener)
    point.dual.work.spend(8 * len(pairs) * width**2 * n * size, calls=2)
    padded = np.zeros((n, 3 * lag + 1, n))
    padded[:, lag:width] = point.polynomial.reshape(n, lag + 1, n)
    shifts = np.arange(lag + 1) + np.arange(width)[::-1, None]
    shifted = padded[:, shifts].transpose(3, 1, 0, 2)  # [channel, p + h, row of B, time b] is B[row, (b − h, channel)]
    both_ends = np.concatenate([shifted[layout.second[pairs], ::-1], shifted[layout.first[pairs]]], axis=-1)
    images = both_ends.reshape(len(pairs), width * n, -1) @ _root_of_m(point).T[layout.rows[pairs]]
    return images.reshape(len(pairs), width, -1)


def curvature_matrix(point: DualPoint, pairs: Integers) -> Floats:
    """H on these pairs' numbers."""
    images = _images(point, pairs).reshape(len(pairs) * point.layout.width, -1)
    point.dual.work.spend(len(images) * images.size, calls=0)
    return images @ images.T


def curvature_product(point: DualPoint) -> Callable[[Floats], Floats]:
    """The map from (pairs, 2p+1) numbers to H times them, without forming H."""
    layout, polynomial, root = point.layout, point.polynomial, _root_of_m(point)
    m = root.T @ root

    def product(numbers: Floats) -> Floats:
        point.dual.work.spend(8 * polynomial.size * len(m))
        return layout.collect(polynomial.T @ (polynomial @ layout.spread(numbers) @ m))

    return product


def pair_curvatures(point: DualPoint, pairs: Integers) -> Floats:
    """H's diagonal blocks, (pairs, 2p+1, 2p+1)."""
    if point.polynomial.size <= 1000:
        images = _images(point, pairs)
        return images @ images.mT
    # Each block is also a sum of two-dimensional correlations of X with M, whose cost does not grow with n.
    layout = point.layout
    n, lag, width = layout.channel_count, layout.lag, layout.width
    point.dual.work.spend(len(point.whitener) ** 3 + 3e3 * len(pairs) * width**2, calls=5)
    i, j = layout.first[pairs], layout.second[pairs]
    roots = (point.polynomial, _root_of_m(point))
    by_channel = np.stack([root.T @ root for root in roots]).reshape(2, lag + 1, n, lag + 1, n).transpose(2, 4, 0, 1, 3)
    own = fft.rfft2(by_channel[range(n), range(n)], s=(width, width))
    forward, backward = fft.rfft2(by_channel[[i, j], [j, i]], s=(width, width))
    left, right = np.stack([own[i], forward]), np.stack([own[j], backward])
    correlations = fft.irfft2((left.conj() * right[:, :, ::-1]).sum(axis=2), s=(width, width))
    straight, crossed = fft.fftshift(correlations, axes=(-2, -1))
    return straight + crossed[:, :, ::-1]


def half_square(vectors: Floats, blocks: Floats) -> Floats:
    """½ vᵀT⁻¹v for each pair."""
    try:
        solved = np.linalg.solve(blocks, vectors[..., None])
    except np.linalg.LinAlgError:  # channels that all but determine each other
        solved = np.linalg.pinv(blocks, hermitian=True) @ vectors[..., None]
    return np.vecdot(vectors, solved[..., 0]) / 2


def wald_costs(complete: DualPoint, pairs: Integers) -> Floats:
    """What the misfit rises by if one of these pairs alone is dropped from the complete graph, to second order."""
    return half_square(complete.slope[pairs], pair_curvatures(complete, pairs))
