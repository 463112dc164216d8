"""The paper's own route: the convex relaxation (5), solved by cvxpy with scs."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from cigraph.model.autoregression.dual import Dual
from cigraph.numerics import Flags, Floats, log_det


@dataclass(frozen=True, eq=False)
class Relaxation:
    value: float  # on the scale of log det W
    polynomial: Floats  # the B for which BᵀB shares X's last block row
    excess: float  # the share of X's trace outside BᵀB: zero if X has rank n
    accurate: bool


def solve_relaxation(dual: Dual, absent: Flags, whiten: bool = False, **scs_options: Any) -> Relaxation | None:
    """Minimise tr(RX) − log det X₀₀ over X ⪰ 0 with the absent pairs' sums zero. None if scs gives no answer.

    `whiten` changes variables so that R becomes the identity: slower steps, but far fewer on persistent series.
    """
    import cvxpy as cp  # slow to import, and rarely needed

    n, slots = dual.layout.channel_count, dual.layout.slots.ravel()
    basis = dual.origin().whitener if whiten else np.eye(len(dual.moments))
    unknown = cp.Variable(dual.moments.shape, PSD=True)
    x: Any = basis.T @ unknown @ basis if whiten else unknown
    sums = sparse.csr_array((np.ones(len(slots)), (slots, np.arange(len(slots)))))
    zero_sums = sums[np.flatnonzero(np.repeat(absent, dual.layout.width))]
    constraints = [zero_sums @ cp.vec(x, order="C") == 0] if absent.any() else []
    trace = cp.sum(cp.multiply(basis @ dual.moments @ basis.T, unknown))
    problem: Any = cp.Problem(
        cp.Minimize(trace - cp.log_det(unknown[-n:, -n:]) - log_det(basis[-n:, -n:])), constraints
    )
    try:
        with warnings.catch_warnings(action="ignore"):  # the status tells of inaccuracy
            problem.solve(solver=cp.SCS, **scs_options)
        if x.value is None:
            return None
        polynomial = np.linalg.solve(np.linalg.cholesky(x.value[-n:, -n:]), x.value[-n:])
    except (cp.SolverError, np.linalg.LinAlgError):
        return None
    excess = 1 - float(np.square(polynomial).sum() / np.trace(x.value))
    return Relaxation(float(problem.value) - n, polynomial, excess, problem.status == cp.OPTIMAL)
