"""The Newton direction: a lasso problem, solved by coordinate descent and, where that crawls, conjugate gradients."""

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from cigraph.estimators.penalised import kernels
from cigraph.estimators.penalised.problem import Point
from cigraph.numerics import Flags, Floats, Integers
from cigraph.progress import Progress, ProgressCallback

SOLVING = Progress("Solving")


class NewtonModel:
    """g·d + ½ tr(L D R D) + ½ dᵀQd + Σ penalty·|x + d|, for a step d in the free entries that fills the matrix D.

    Without a past block L = R = W. Eliminating that block leaves L = K⁻¹ in the last block, and R = 2W − L.
    """

    def __init__(self, point: Point, free: Integers, progress: ProgressCallback) -> None:
        problem, layout = point.problem, point.problem.layout
        self.point, self.progress = point, progress
        self.cells = layout.entries.take(free, axis=0), layout.channel_count, layout.first_period
        self.copies, self.scratch = layout.copies[free], np.empty((2, *layout.slots.shape))
        self.values, self.gradient, self.penalty = point.values[free], point.gradient[free], problem.penalty[free]
        self.smoothing = None if problem.smoothing is None else problem.smoothing[free][:, free]
        self.good_enough = 0.0  # a residual; later solves only correct the first, so they need not go lower
        self.left = self.right = point.innovation
        if past := len(problem.moments.past):
            self.right = 2 * point.covariance
            self.right[past:, past:] -= self.left

    def minimise(self) -> Floats:
        curvature, step = np.empty(len(self.values)), np.zeros(len(self.values))
        kernels.curvatures(self.cells, self.left, self.right, curvature)
        coupling = np.zeros(len(step) + 1, np.intp), np.zeros(0, np.intp), np.zeros(0)
        if (q := self.smoothing) is not None:
            curvature += q.diagonal()
            coupling = q.indptr.astype(np.intp), q.indices.astype(np.intp), q.data
        model = self.left, self.right, coupling, self.gradient, curvature, self.penalty, self.values
        work = np.zeros((len(self.right), len(self.left)))
        panel = np.empty((self.point.problem.layout.periods, len(self.right)))
        moves = []
        for _ in range(10):
            self.progress(SOLVING)
            moves.append(kernels.sweep(self.cells, *model, step, work, panel))
            if moves[-1] <= 1e-4 * moves[0]:
                break
            if len(moves) >= 3 and moves[-1] > moves[-2] / 2:
                return self._refined(step)
        return step

    def _refined(self, start: Floats, careful: bool = False) -> Floats:
        """With signs fixed the model is a linear system. Solve it, pin entries that cross zero, and solve again.

        Pinning them all at once is quick, but may end worse than it began. Careful moves are shortened until they gain.
        """
        signs = np.sign(self.values + start)
        active, pull = signs != 0, self.gradient + signs * self.penalty
        bounded, everywhere = signs * (self.penalty > 0), np.ones_like(active)

        def pinned(step: Floats) -> tuple[Floats, Floats, float]:
            step = np.where((self.values + step) * bounded < 0, -self.values, step)
            slope = pull + self._hessian_times(everywhere, step)
            return step, slope, float(step @ (pull + slope)) / 2

        step, slope, value = pinned(start)
        to_beat = value
        for _ in range(20):
            move = self._conjugate_gradients(active, -slope * active)
            crossing = (self.values + step + move) * bounded < 0
            trial, share = pinned(step + move), 1.0
            if careful:
                to_first_zero = np.min(-(self.values + step)[crossing] / move[crossing], initial=1) * (1 + 1e-9)
                while trial[2] >= value and share > to_first_zero:
                    share = max(share / 3, to_first_zero)
                    trial = pinned(step + share * move)
            step, slope, value = trial
            active &= self.values + step != 0
            settled = share == 1 and value < to_beat and np.count_nonzero(crossing) <= np.count_nonzero(active) / 300
            if settled or not crossing.any():
                break
        if value < to_beat:
            return step
        return start if careful else self._refined(start, careful=True)

    def _conjugate_gradients(self, active: Flags, residual: Floats) -> Floats:
        """The preconditioner, r ↦ X r X, is the exact inverse when no entry is tied or zero."""
        precision = self.point.preconditioner
        solution, direction = np.zeros((2, len(residual)))
        sizes = [np.inf]
        for _ in range(50):
            self.progress(SOLVING)
            guess = self._form(active, precision, precision, residual / self.copies) / self.copies
            sizes.append(ddot(residual, guess))
            self.good_enough = self.good_enough or sizes[1] / 100
            if sizes[-1] <= max(self.good_enough, sizes[1] / 100):
                break
            direction = daxpy(direction, guess, a=sizes[-1] / sizes[-2])
            product = self._hessian_times(active, direction)
            length = sizes[-1] / ddot(direction, product)
            solution, residual = daxpy(direction, solution, a=length), daxpy(product, residual, a=-length)
        return solution

    def _hessian_times(self, active: Flags, vector: Floats) -> Floats:
        product = self._form(active, self.left, self.right, vector)
        return product if self.smoothing is None else product + active * (self.smoothing @ vector)

    def _form(self, active: Flags, left: Floats, right: Floats, vector: Floats) -> Floats:
        sums = np.empty(len(vector))
        kernels.apply_form(self.cells, active, left, right, vector, self.scratch, sums)
        return sums
