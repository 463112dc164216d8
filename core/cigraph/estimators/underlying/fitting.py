"""The best parameters for a given graph, lag and number of drivers. The problem is not convex, so optima are local.

Fisher's information is costly and changes slowly. It is factored now and then, and serves as the first guess at the
curvature for quasi-Newton (L-BFGS) steps, which need only slopes.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from cigraph.estimators.underlying.likelihood import Whittle, WhittlePoint
from cigraph.estimators.underlying.system import System
from cigraph.numerics import Flags, Floats, cholesky

STEPS_PER_FACTOR = 8
LEAST_DAMPING, MOST_DAMPING = 1e-7, 10.0


def fit_system(start: WhittlePoint, tolerance: float, most_rounds: int) -> WhittlePoint:
    """Descend until a round, which takes one factorisation, gains less misfit than `tolerance`."""
    point, damping = start, 1e-4
    for _ in range(most_rounds):
        moved, first_length = _round(point, damping, tolerance / STEPS_PER_FACTOR)
        gain, point = point.misfit - moved.misfit, moved
        damping = max(damping / 10, LEAST_DAMPING) if first_length == 1 else damping * (3 if gain else 100)
        if (gain < tolerance and first_length) or damping > MOST_DAMPING:
            break
    return point


def _round(point: WhittlePoint, damping: float, tolerance: float) -> tuple[WhittlePoint, float]:
    """The point after some steps, and the share of the first step that could be taken."""
    work, groups, values = point.whittle.work, point.system.groups(), point.system.vector()
    slope, factor = point.slope(groups), damped_factor(point.information(groups), damping)
    work.spend(len(factor) ** 3 / 3 + 100 * factor.size)
    step, free, factor = _bounded_step(factor, slope, values[len(values) - point.system.noise_count :])
    history: list[tuple[Floats, Floats]] = []
    lengths: list[float] = []
    while len(lengths) < STEPS_PER_FACTOR:
        if -slope @ step / 2 < tolerance:
            lengths.append(1.0)
            break
        moved, length = _line_search(point, values, step)
        lengths.append(length)
        if moved is None:
            break
        new_values, new_slope = moved.system.vector(), moved.slope(groups)
        change, turn = (new_values - values)[free], (new_slope - slope)[free]
        if change @ turn > 0 and not step[~free].any():
            history.append((change, turn))
        point, values, slope = moved, new_values, new_slope
        step = np.zeros(len(values))
        step[free] = -_quasi_newton(factor, history, slope[free])
        work.spend(20 * factor.size)
    return point, lengths[0]


def _bounded_step(factor: Floats, slope: Floats, noise: Floats) -> tuple[Floats, Flags, Floats]:
    """The scoring step that takes no noise below zero, the parameters that it leaves free, and their factor.

    The variances come last, so the factor's last block holds their information with all else refitted.
    """
    step, free = -cho_solve((factor, True), slope, check_finite=False), np.ones(len(slope), bool)
    first = len(slope) - len(noise)
    if (noise + step[first:] >= 0).all():
        return step, free, factor
    from scipy.optimize import nnls  # slow to import

    corner = factor[first:, first:]
    bounded = nnls(corner.T, corner.T @ (noise + step[first:]), maxiter=30 * len(noise))[0]
    correction = np.zeros(len(step))
    correction[first:] = corner.T @ (bounded - noise - step[first:])
    step += solve_triangular(factor, correction, lower=True, trans="T", check_finite=False)
    free[first:] = positive = bounded > 0
    reduced = factor[np.ix_(free, free)]
    reduced[first:, first:] = np.linalg.qr(corner[positive].T).R.T
    return step, free, reduced


def _quasi_newton(factor: Floats, history: list[tuple[Floats, Floats]], slope: Floats) -> Floats:
    """The two-loop recursion of L-BFGS."""
    shares = []
    for change, turn in reversed(history):
        shares.append(change @ slope / (change @ turn))
        slope = slope - shares[-1] * turn
    step = cho_solve((factor, True), slope, check_finite=False)
    for (change, turn), share in zip(history, reversed(shares), strict=True):
        step += change * (share - turn @ step / (change @ turn))
    return step


def _line_search(point: WhittlePoint, values: Floats, step: Floats) -> tuple[WhittlePoint | None, float]:
    for length in (1.0, 0.5, 0.2, 0.05):
        moved = point.whittle.at(point.system.with_vector(values + length * step))
        if moved is not None and moved.misfit < point.misfit:
            return moved, length
    return None, 0.0


def damped_factor(information: Floats, damping: float) -> Floats:
    """Mixing or rescaling the drivers changes nothing, so the information is singular without some damping."""
    diagonal = information.diagonal()
    diagonal = np.maximum(diagonal, 1e-12 * np.median(diagonal))
    factor = None
    while factor is None:
        factor, damping = cholesky(information + np.diag(damping * diagonal)), damping * 100
    return factor


def valid_start(whittle: Whittle, system: System) -> WhittlePoint:
    """The system itself or, if cutting terms has left K indefinite, the same with K's diagonal raised."""
    point = whittle.at(system)
    if point is not None:
        return point
    network = system.network(whittle.frequencies)
    sizes = np.sqrt(np.abs(system.own[:, 0]))
    lowest = np.linalg.eigvalsh(network / np.outer(sizes, sizes)).min()
    own = system.own.copy()
    own[:, 0] += (max(-lowest, 0) * 0.6 + 1e-3) * sizes**2
    point = whittle.at(replace(system, own=own))
    assert point is not None
    return point
