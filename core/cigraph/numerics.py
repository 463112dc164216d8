"""Array types and the dense linear algebra that the estimators share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from threadpoolctl import ThreadpoolController

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]


def cholesky(matrix: Floats) -> Floats | None:
    """The lower Cholesky factor, or None if the matrix is not positive definite."""
    factor, failed = lapack.dpotrf(matrix, lower=True, clean=True)
    return None if failed or not np.isfinite(factor[-1, -1]) else factor


def log_det(factor: Floats) -> float:
    """log det (L Lᵀ) for a triangular L."""
    return 2 * float(np.log(factor.diagonal()).sum())


def upper(matrices: np.ndarray) -> np.ndarray:
    """The entry of each pair, from (…, n, n) to (…, pairs)."""
    return matrices[(..., *np.triu_indices(matrices.shape[-1], 1))]


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Threads slow our small matrices down, badly so on busy cores, and make the last digits depend on the machine."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield
