"""Damped Newton on the dual: a direct solve for few absent pairs, conjugate gradients for many."""

import math
from functools import partial

import numpy as np
from scipy.linalg import lapack

from cigraph.estimators.autoregressive.fitting.preconditioner import Preconditioners, Product
from cigraph.estimators.autoregressive.fitting.whittle import Whittle, ridged_cholesky
from cigraph.model.autoregression.curvature import curvature_matrix, curvature_product
from cigraph.model.autoregression.dual import DualPoint
from cigraph.numerics import Flags, Floats

ROUGH = 1e-4  # a residual that settles the score to about a thousandth of a point
TIGHT = 1e-9  # the residual of the models that users get
MAX_STEPS = 60
EASY_CG_STEPS, MAX_CG_STEPS = 12, 100
STALE = 12  # a preconditioner that needs more iterations is rebuilt
SMALLEST_STEP = 2**-6  # shorter steps mean that V is pressed against the boundary


def maximise(
    start: DualPoint, absent: Flags, tolerance: float, cutoff: float = math.inf, shared: Preconditioners | None = None
) -> tuple[DualPoint, bool]:
    """The last point, and whether it is certified optimal. Stops early once the value has passed `cutoff`.

    `start` may belong to another graph. The point returned is feasible for this one, so its value is a lower bound.
    """
    solver = _StepSolver(absent, shared or Preconditioners())
    point = _feasible_start(start, solver)
    if not absent.any():
        return point, True
    decrement = residual = math.inf
    for _ in range(MAX_STEPS):
        if point.value > cutoff:
            break
        step = solver.solve(point, point.slope, accuracy=min(0.1, max(math.sqrt(decrement), 0.01)))
        decrement = float(np.vdot(step, point.slope))
        moved = _line_search(point, step, decrement)
        if moved is None:
            break
        point = moved
        # The slope matters too: the decrement alone also vanishes on the boundary, where the curvature explodes.
        if decrement < ROUGH:
            residual, last_residual = point.residual(absent), residual
            if residual <= tolerance:
                return point, True
            if residual > 0.9 * last_residual:  # collinear channels have run out of digits, or it is a stall
                return point, residual < 1e-6
    return point, False


def _feasible_start(start: DualPoint, solver: "_StepSolver") -> DualPoint:
    """Zero the multipliers of pairs that are now edges, and move the others to make up for it."""
    stray = np.where(solver.absent[:, None], 0.0, start.multipliers)
    if not stray.any():
        return start
    guess = start.multipliers - stray
    if solver.absent.any():
        guess += solver.solve(start, start.slope + curvature_product(start)(stray), accuracy=0.1)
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


class _StepSolver:
    """Solves curvature × step = target on one graph's absent pairs, and keeps a preconditioner while it is good."""

    def __init__(self, absent: Flags, shared: Preconditioners) -> None:
        self.absent, self.pairs, self.shared = absent, np.flatnonzero(absent), shared
        self._precondition: Product | None = None

    def solve(self, point: DualPoint, target: Floats, accuracy: float) -> Floats:
        layout, pairs = point.layout, self.pairs
        step, size = layout.zeros(), len(point.whitener)
        if (len(pairs) * layout.width) ** 2 <= 3e7 / (layout.channel_count * size) + 20 * size:
            factor = ridged_cholesky(curvature_matrix(point, pairs))
            step[pairs] = lapack.dpotrs(factor, target[pairs].ravel(), lower=True)[0].reshape(len(pairs), -1)
            return step
        product = curvature_product(point)

        def on_absent_pairs(numbers: Floats) -> Floats:
            step[pairs] = numbers
            return product(step)[pairs]

        solve = partial(_conjugate_gradients, on_absent_pairs, target[pairs], accuracy)
        shared = self.shared
        if layout.lag < shared.hard_from:
            self._precondition = self._precondition or Whittle(point, coarse=True).block(self.absent)
            step[pairs], iterations = solve(self._precondition, EASY_CG_STEPS)
            if iterations < EASY_CG_STEPS:
                return step
            shared.hard_from = layout.lag
            self._precondition = None
        self._precondition = self._precondition or shared.close(point, self.absent)
        step[pairs], iterations = solve(self._precondition, MAX_CG_STEPS)
        if iterations > STALE:
            self._precondition = shared.latest = None
        return step


def _conjugate_gradients(
    product: Product, target: Floats, accuracy: float, precondition: Product, most_steps: int
) -> tuple[Floats, int]:
    """Unlike scipy's, this measures the residual in the preconditioner's norm, which tracks the objective."""
    solution, residual = np.zeros_like(target), target.copy()
    direction = precondition(residual)
    size = first_size = np.vdot(residual, direction)
    iterations = 0
    while size > max(accuracy**2 * first_size, 0) and iterations < most_steps:
        iterations += 1
        image = product(direction)
        length = size / np.vdot(direction, image)
        solution += length * direction
        residual -= length * image
        eased = precondition(residual)
        size, last_size = np.vdot(residual, eased), size
        direction = eased + size / last_size * direction
    return solution, iterations
