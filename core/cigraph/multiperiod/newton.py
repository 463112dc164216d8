"""The Newton direction: a lasso problem, solved by coordinate descent and, where that crawls, conjugate gradients."""

import numpy as np

from cigraph.multiperiod import kernels
from cigraph.multiperiod.problem import Point
from cigraph.numerics import Floats, Integers
from cigraph.progress import Progress, ProgressCallback

SOLVING = Progress("Solving")


class NewtonModel:
    """g·d + ½ tr(L D R D) + ½ dᵀQd + Σ penalty·|x + d|, for a step d in the free entries that fills the matrix D.

    Without a past block L = R = W. Eliminating that block leaves L = K⁻¹ in the last block, and R = 2W − L.
    """

    def __init__(self, point: Point, free: Integers, progress: ProgressCallback) -> None:
        problem, layout = point.problem, point.problem.layout
        self.point, self.progress = point, progress
        self.shape = layout.channel_count, layout.first_period
        self.entries, self.copies = layout.entries[free], layout.copies[free]
        self.values, self.gradient, self.penalty = point.values[free], point.gradient[free], problem.penalty[free]
        self.smoothing = None if problem.smoothing is None else problem.smoothing[free][:, free]
        self.left = self.right = point.innovation
        if past := len(problem.moments.past):
            self.right = 2 * point.covariance
            self.right[past:, past:] -= self.left

    def minimise(self) -> Floats:
        curvature, step = np.empty(len(self.values)), np.zeros(len(self.values))
        kernels.curvatures(self.entries, *self.shape, self.left, self.right, curvature)
        coupling = np.zeros(len(step) + 1, np.intp), np.zeros(0, np.intp), np.zeros(0)
        if (q := self.smoothing) is not None:
            curvature += q.diagonal()
            coupling = q.indptr.astype(np.intp), q.indices.astype(np.intp), q.data
        model = self.left, self.right, coupling, self.gradient, curvature, self.penalty, self.values
        scratch = (
            np.zeros((len(self.right), len(self.left))),
            np.empty((self.point.problem.layout.periods, len(self.right))),
        )
        moves = []
        for _ in range(10):
            self.progress(SOLVING)
            moves.append(kernels.sweep(self.entries, *self.shape, *model, step, *scratch))
            if moves[-1] <= 1e-4 * moves[0]:
                break
            if len(moves) >= 3 and moves[-1] > moves[-2] / 2:
                return self._refined(step)
        return step

    def _refined(self, start: Floats) -> Floats:
        """With signs fixed the model is a linear system. Solve it, pin entries that cross zero, and solve again."""
        signs = np.sign(self.values + start)
        active, pull = signs != 0, self.gradient + signs * self.penalty
        bounded = signs * (self.penalty > 0)

        def pinned(step: Floats) -> tuple[Floats, Floats, float]:
            step = np.where((self.values + step) * bounded < 0, -self.values, step)
            slope = pull + self._hessian_times(np.arange(len(step)), step)
            return step, slope, step @ (pull + slope) / 2

        step, slope, to_beat = pinned(start)
        trials = []
        for _ in range(20):
            trials.append(step.copy())
            trials[-1][active] += self._conjugate_gradients(np.flatnonzero(active), -slope[active])
            step, slope, value = pinned(trials[-1])
            crossed = step != trials[-1]
            active &= ~crossed
            if value < to_beat and crossed.sum() <= active.sum() / 300:
                return step
            if not crossed.any():
                break
        # Too much was pinned. A short enough move towards the first solution always gains.
        for halvings in range(1, 12):
            if value < to_beat:
                return step
            step, _, value = pinned(start + (trials[0] - start) / 2**halvings)
        return start

    def _conjugate_gradients(self, active: Integers, residual: Floats) -> Floats:
        """The preconditioner, r ↦ X r X, is the exact inverse when no entry is tied or zero."""
        entries, copies, precision = self.entries[active], self.copies[active], self.point.preconditioner
        solution, direction = np.zeros(len(residual)), np.zeros(len(residual))
        sizes = [np.inf]
        for _ in range(50):
            self.progress(SOLVING)
            guess = self._form(entries, precision, precision, residual / copies) / copies
            sizes.append(residual @ guess)
            if sizes[-1] <= sizes[1] / 100:
                break
            direction = guess + sizes[-1] / sizes[-2] * direction
            product = self._hessian_times(active, direction)
            length = sizes[-1] / (direction @ product)
            solution += length * direction
            residual = residual - length * product
        return solution

    def _hessian_times(self, active: Integers, vector: Floats) -> Floats:
        product = self._form(self.entries.take(active, axis=0), self.left, self.right, vector)
        if self.smoothing is not None:
            padded = np.zeros(len(self.values))
            padded[active] = vector
            product += (self.smoothing @ padded)[active]
        return product

    def _form(self, entries: Integers, left: Floats, right: Floats, vector: Floats) -> Floats:
        work, sums = np.zeros((len(right), len(left))), np.empty(len(vector))
        kernels.spread(entries, *self.shape, left, vector, work)
        kernels.gather(entries, *self.shape, right, work.T.copy(), sums)
        return sums
