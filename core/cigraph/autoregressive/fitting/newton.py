"""Damped Newton on the dual: a direct solve for few absent pairs, conjugate gradients for many."""

import math
from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from cigraph.autoregressive.fitting.curvature import curvature_matrix, curvature_product, preconditioner
from cigraph.autoregressive.fitting.dual import DualPoint
from cigraph.numerics import Flags, Floats

ROUGH = 1e-4  # a residual that settles the score to about a thousandth of a point
TIGHT = 1e-9  # the residual of the models that users get
MAX_STEPS = 60
MAX_CG_STEPS = 400
SMALLEST_STEP = 2**-9  # shorter steps mean that V is pressed against the boundary
DAMPING = 0.3  # the undamped preconditioner overshoots on collinear channels, at five times the iterations


def maximise(start: DualPoint, absent: Flags, tolerance: float, cutoff: float = math.inf) -> tuple[DualPoint, bool]:
    """The last point, and whether it is certified optimal. Stops early once the value has passed `cutoff`.

    `start` may belong to another graph. The point returned is feasible for this one, so its value is a lower bound.
    """
    point = _feasible_start(start, absent)
    if not absent.any():
        return point, True
    decrement = residual = math.inf
    for _ in range(MAX_STEPS):
        if point.value > cutoff:
            break
        step = _solve(point, absent, point.slope, accuracy=min(0.1, max(math.sqrt(decrement), 1e-3)))
        decrement = float(np.vdot(step, point.slope))
        moved = _line_search(point, step, decrement)
        if moved is None:
            break
        point = moved
        # The slope matters too: the decrement alone also vanishes on the boundary, where the curvature explodes.
        if decrement < ROUGH:
            residual, last_residual = point.residual(absent), residual
            out_of_digits = last_residual / 2 < residual < 1e-6
            if residual <= tolerance or out_of_digits:
                return point, True
    return point, False


def _feasible_start(start: DualPoint, absent: Flags) -> DualPoint:
    """Zero the multipliers of pairs that are now edges, and move the others to make up for it."""
    stray = np.where(absent[:, None], 0.0, start.multipliers)
    if not stray.any():
        return start
    guess = start.multipliers - stray
    if absent.any():
        guess += _solve(start, absent, start.slope + curvature_product(start)(stray), accuracy=0.1)
    best = start.dual.at(guess)
    if best is not None and best.value > start.value - 0.05:
        return best
    # A long move may end outside the boundary, or so near it that Newton would crawl.
    for share in (0.95, 0.85, 0.7, 0.4):
        point = start.dual.at(share * guess)
        if best is not None and (point is None or point.value <= best.value):
            break
        best = point
    return best or start.dual.origin()


def _line_search(point: DualPoint, step: Floats, decrement: float) -> DualPoint | None:
    length = 1.0
    while length >= SMALLEST_STEP:
        moved = point.dual.at(point.multipliers + length * step)
        rounding = 1e-9
        if moved is not None and moved.value >= point.value + 0.1 * length * decrement - rounding:
            return moved
        length /= 2
    return None


def _solve(point: DualPoint, absent: Flags, target: Floats, accuracy: float) -> Floats:
    """The step on the absent pairs whose image under the curvature is `target` there."""
    layout, pairs = point.layout, np.flatnonzero(absent)
    step = layout.zeros()
    unknowns, size = len(pairs) * layout.width, len(point.whitener)
    if unknowns**2 <= 3e7 / (layout.channel_count * size) + 20 * size:
        _, solution, failed = lapack.dposv(curvature_matrix(point, pairs).T, target[pairs].ravel(), 1, overwrite_a=True)
        if not failed:
            step[pairs] = solution.reshape(len(pairs), -1)
            return step
    product = curvature_product(point)

    def on_absent_pairs(numbers: Floats) -> Floats:
        step[pairs] = numbers
        return product(step)[pairs]

    step[pairs] = _conjugate_gradients(on_absent_pairs, preconditioner(point, pairs, DAMPING), target[pairs], accuracy)
    return step


def _conjugate_gradients(
    product: Callable[[Floats], Floats], precondition: Callable[[Floats], Floats], target: Floats, accuracy: float
) -> Floats:
    """Unlike scipy's, this measures the residual in the preconditioner's norm, which tracks the objective."""
    solution, residual = np.zeros_like(target), target.copy()
    direction = precondition(residual)
    size = first_size = np.vdot(residual, direction)
    for _ in range(MAX_CG_STEPS):
        if size <= accuracy**2 * first_size:
            break
        image = product(direction)
        length = size / np.vdot(direction, image)
        solution += length * direction
        residual -= length * image
        eased = precondition(residual)
        size, last_size = np.vdot(residual, eased), size
        direction = eased + size / last_size * direction
    return solution
