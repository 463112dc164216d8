"""The objective, its derivatives and its duality gap, which the solvers share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from cigraph.errors import DataError
from cigraph.estimators.penalised.layout import EntryLayout
from cigraph.numerics import Floats, cholesky, log_det

GAP_PER_ROW = 1e-6  # solvers stop at a duality gap of this times nT
FORBIDDEN = 1e100  # a penalty that keeps an entry at zero; finite, so that 0 × it is 0


class NotConverged(DataError):
    def __init__(self, solver: str, gap: float) -> None:
        super().__init__(
            f"The {solver} solver did not converge (duality gap {gap:.2g}). With few rows, or channels that determine "
            "each other, a small penalty leaves the problem without a solution. Raise lambda1, or try the other solver."
        )


def inverse(factor: Floats) -> Floats:
    """(L Lᵀ)⁻¹ for a lower triangular L."""
    root = lapack.dtrtri(factor, lower=True)[0]
    return root.T @ root


@dataclass(frozen=True, eq=False)
class TiedMoments:
    """S, arranged for a layout. In the conditional structure its past block must be positive definite."""

    layout: EntryLayout
    matrix: Floats  # (nT, nT)

    @cached_property
    def sums(self) -> Floats:
        return self.layout.sums(self.matrix)

    @cached_property
    def past(self) -> Floats:
        """The leading block that holds no entry. The Toeplitz structure's is empty."""
        size = self.layout.first_period * self.layout.channel_count
        return self.matrix[:size, :size].copy()

    @cached_property
    def damped_past_inverse(self) -> Floats:
        """Damped by each channel's own covariances, which spares the small variances of a smooth series."""
        channel = np.arange(len(self.past)) % self.layout.channel_count
        return np.linalg.inv(self.past * (1 + 0.01 * (channel == channel[:, None])))

    @cached_property
    def past_log_det(self) -> float:
        return float(np.linalg.slogdet(self.past)[1]) if self.past.size else 0.0


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise −log det X + tr(SX) + Σ penalty·|x| + ½ xᵀQx over the entries x of X."""

    moments: TiedMoments
    penalty: Floats  # (entries,): summed over each entry's cells
    smoothing: sparse.csr_array | None = None  # Q
    gap_per_row: float = GAP_PER_ROW

    @property
    def layout(self) -> EntryLayout:
        return self.moments.layout

    @property
    def tolerance(self) -> float:
        return self.gap_per_row * len(self.moments.matrix)

    def empty_model(self) -> Floats:
        """The best entries without links, if Q is zero."""
        diagonal, values = self.layout.diagonal, np.zeros(len(self.penalty))
        values[diagonal] = self.layout.copies[diagonal] / (self.moments.sums + self.penalty)[diagonal]
        return values

    def at(self, values: Floats) -> "Point | None":
        """None if these entries make no positive definite matrix."""
        past = len(self.moments.past)
        columns = self.layout.matrix(values)[:, past:]
        factor = cholesky(columns[past:])
        return None if factor is None else Point(self, values, columns, factor)


@dataclass(frozen=True, eq=False)
class Point:
    """X = [[P, B], [Bᵀ, K]], where P is the past block, and W = X⁻¹.

    P has no penalty, so it is always put at its best value, S_past⁻¹ + B K⁻¹ Bᵀ, and solvers never see it.
    """

    problem: Problem
    values: Floats
    columns: Floats  # B above K
    factor: Floats  # of K

    @cached_property
    def innovation(self) -> Floats:
        """K⁻¹"""
        return inverse(self.factor)

    @cached_property
    def forecast(self) -> Floats:
        """−B K⁻¹, the coefficients that predict the present from the past."""
        return -self.columns[: -len(self.factor)] @ self.innovation

    @property
    def precision(self) -> Floats:
        return self._completed(np.linalg.inv(self.problem.moments.past).astype(float, copy=False))

    @cached_property
    def preconditioner(self) -> Floats:
        """X, less the huge values of a nearly singular past, which would stall conjugate gradients."""
        return self._completed(self.problem.moments.damped_past_inverse)

    def _completed(self, past_inverse: Floats) -> Floats:
        if not past_inverse.size:
            return self.columns
        links = self.columns[: len(past_inverse)]
        corner = past_inverse - self.forecast @ links.T
        return np.block([[(corner + corner.T) / 2, links], [self.columns.T]])

    @cached_property
    def covariance(self) -> Floats:
        past = self.problem.moments.past
        if not past.size:
            return self.innovation
        cross = past @ self.forecast
        return np.block([[past, cross], [cross.T, self.innovation + self.forecast.T @ cross]])

    @property
    def deviations(self) -> Floats:
        """Each channel's standard deviation under the model."""
        return np.sqrt(self.covariance.diagonal()[-self.problem.layout.channel_count :])

    @cached_property
    def loss(self) -> float:
        """−log det X + tr(SX)"""
        moments = self.problem.moments
        loss = moments.past_log_det - log_det(self.factor) + moments.sums @ self.values
        if past := len(moments.past):
            loss += past - np.vdot(self.columns[:past], self.covariance[:past, past:])
        return float(loss)

    @cached_property
    def objective(self) -> float:
        problem, values = self.problem, self.values
        smoothing = 0.0 if problem.smoothing is None else values @ (problem.smoothing @ values) / 2
        return float(self.loss + problem.penalty @ np.abs(values) + smoothing)

    @cached_property
    def gradient(self) -> Floats:
        """Of all but the ℓ1 term."""
        problem = self.problem
        gradient = problem.moments.sums - problem.layout.sums(self.covariance)
        return gradient if problem.smoothing is None else gradient + problem.smoothing @ self.values

    @cached_property
    def subgradient(self) -> Floats:
        return least_subgradient(self.gradient, self.values, self.problem.penalty)

    @cached_property
    def gap(self) -> float:
        """tr(XE) − log det X − log det(W + E), with E the least subgradient: the objective cannot fall by more."""
        layout = self.problem.layout
        dual = cholesky(self.covariance + layout.matrix(self.subgradient / layout.copies))
        if dual is None:
            return np.inf
        log_dets = log_det(self.factor) - self.problem.moments.past_log_det + log_det(dual)
        return max(float(self.values @ self.subgradient) - log_dets, 0.0)


@dataclass(frozen=True, eq=False)
class Solution:
    point: Point
    history: tuple[tuple[float, float], ...]  # (objective, duality gap) at each check


def shrink(values: Floats, threshold: Floats) -> Floats:
    return values - np.minimum(np.maximum(values, -threshold), threshold)


def least_subgradient(gradient: Floats, values: Floats, penalty: Floats) -> Floats:
    return np.where(values == 0, shrink(gradient, penalty), gradient + np.copysign(penalty, values))
