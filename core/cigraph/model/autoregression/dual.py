"""The dual of the relaxation, the paper's (7): maximise log det W(V) over V = R + Z.

Z is block-Toeplitz and zero except on absent pairs; W is the Schur complement of V's past block. With V = L Lᵀ, the
last n rows of L⁻¹ are the model's B. Any such V ≻ 0 gives a lower bound on the graph's misfit, and one with zero
slope gives the best model. docs/methods/graphs.md has the derivations.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from cigraph.model.autoregression.layout import PairLayout, layout_of
from cigraph.numerics import Flags, Floats, cholesky, log_det
from cigraph.preparation.moments import LagMoments
from cigraph.work import Work


@dataclass(frozen=True, eq=False)
class Dual:
    moments: Floats  # R
    layout: PairLayout
    work: Work

    def at(self, multipliers: Floats) -> "DualPoint | None":
        """The point with these (pairs, 2p+1) entries of Z, or None if V is not positive definite there."""
        self.work.spend(2 * len(self.moments) ** 3)
        factor = cholesky(self.moments + self.layout.spread(multipliers))
        if factor is None:
            return None
        n = self.layout.channel_count
        value = log_det(factor[-n:, -n:])
        whitener = np.ascontiguousarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])
        polynomial = whitener[-n:]
        return DualPoint(self, multipliers, value, whitener, self.layout.collect(polynomial.T @ polynomial))

    def origin(self) -> "DualPoint":
        """Z = 0: the least-squares fit, which is the complete graph's optimum and feasible for every graph."""
        point = self.at(self.layout.zeros())
        if point is None:
            raise np.linalg.LinAlgError("the lag moments are singular")
        return point

    def misfit(self, polynomial: Floats) -> float:
        """tr(R BᵀB) − 2 log|det B₀| − n for any B. At an optimum it equals log det W."""
        n = len(polynomial)
        lag_zero = np.linalg.slogdet(polynomial[:, -n:]).logabsdet
        return float(np.vdot(polynomial @ self.moments, polynomial) - 2 * lag_zero - n)


@dataclass(frozen=True, eq=False)
class DualPoint:
    dual: Dual
    multipliers: Floats  # (pairs, 2p+1)
    value: float  # log det W
    whitener: Floats  # L⁻¹
    slope: Floats  # (pairs, 2p+1); also twice the coefficients of the model's inverse spectrum

    @property
    def layout(self) -> PairLayout:
        return self.dual.layout

    @property
    def polynomial(self) -> Floats:
        """B = [B_p … B_0], such that B applied to a lag vector is white noise of unit variance."""
        return self.whitener[-self.layout.channel_count :]

    def residual(self, absent: Flags) -> float:
        """The largest inverse-spectrum coefficient left on an absent pair, relative to the pair's diagonal."""
        layout = self.layout
        size = np.sqrt(np.square(self.polynomial).reshape(-1, layout.channel_count).sum(axis=0))
        relative = np.abs(self.slope).max(axis=1) / (size[layout.first] * size[layout.second])
        return float(relative.max(where=absent, initial=0.0)) / 2


def dual_of(moments: LagMoments, work: Work | None = None) -> Dual:
    return Dual(moments.matrix, layout_of(moments.channel_count, moments.lag), work or Work())


def transition_of(polynomial: Floats) -> Floats:
    """[A_p … A_1], which forecasts a row from the p before it, for B = [B_p … B_0]."""
    n = len(polynomial)
    return -np.linalg.solve(polynomial[:, -n:], polynomial[:, :-n]).astype(float)
