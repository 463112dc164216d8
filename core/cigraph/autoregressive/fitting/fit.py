"""A fit that always ends in a valid model, and says how it got there."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cigraph.autoregressive.fitting.dual import Dual, DualPoint
from cigraph.autoregressive.fitting.newton import TIGHT, maximise
from cigraph.autoregressive.fitting.relaxation import solve_relaxation
from cigraph.numerics import Flags, Floats, cholesky

Method = Literal["newton", "relaxation", "toeplitz"]

LARGEST_RELAXATION = 48  # rows of X; beyond this scs takes many seconds a model
RANK_TOLERANCE = 1e-7
WAY_BACK = (0.0, 0.5, 0.8, 0.95, 0.99, 1.0)  # shares of the real moments on the way from the Toeplitz ones


@dataclass(frozen=True, eq=False)
class Fit:
    """The graph's least possible misfit lies between `point.value` and `misfit`; they agree if it is certified."""

    absent: Flags
    point: DualPoint
    coefficients: Floats
    misfit: float  # of `coefficients`, on the real moments
    method: Method

    @property
    def lag(self) -> int:
        return self.point.layout.lag

    @property
    def certified(self) -> bool:
        return self.method != "toeplitz"


def complete_fit(point: DualPoint, absent: Flags, certified: bool, tolerance: float) -> Fit:
    """The fit at the point where Newton ended, or a way round if it stalled there."""
    return _certified(point, absent) if certified else _from_toeplitz(point, absent, tolerance)


def fit_fully(start: DualPoint, absent: Flags) -> Fit:
    """A fit to hand to a user: its inverse spectrum is zero on the absent pairs, to rounding."""
    point, certified = maximise(start, absent, TIGHT)
    fit = complete_fit(point, absent, certified, TIGHT)
    if fit.certified or len(point.whitener) > LARGEST_RELAXATION:
        return fit
    relaxed = solve_relaxation(point.dual, absent, eps=1e-9, max_iters=3000)
    if relaxed is None or not relaxed.accurate or relaxed.excess > RANK_TOLERANCE:
        return fit
    return Fit(absent, fit.point, relaxed.coefficients, point.dual.misfit(relaxed.coefficients), "relaxation")


def _certified(point: DualPoint, absent: Flags) -> Fit:
    return Fit(absent, point, point.coefficients, point.value, "newton")


def _from_toeplitz(stalled: DualPoint, absent: Flags, tolerance: float) -> Fit:
    """Solve on block-Toeplitz moments, where the relaxation is exact, and follow the solution toward the real ones.

    Arriving certifies the fit after all. Otherwise the best model on the way is kept: each obeys the graph.
    """
    dual = stalled.dual
    toeplitz = _nearby_toeplitz(dual)
    multipliers = dual.layout.zeros()
    models = [_unlinked_model(dual)]
    for share in WAY_BACK:
        blend = dual if share == 1 else replace(dual, moments=share * dual.moments + (1 - share) * toeplitz)
        start = blend.at(multipliers) or blend.at(multipliers / 2) or blend.origin()
        point, certified = maximise(start, absent, tolerance)
        if not certified:
            break
        if share == 1:
            return _certified(point, absent)
        multipliers = point.multipliers
        models.append(point.coefficients)
    best = min(models, key=dual.misfit)
    return Fit(absent, stalled, best, dual.misfit(best), "toeplitz")


def _unlinked_model(dual: Dual) -> Floats:
    """Each channel regressed on its own past alone. It obeys every graph, so there is always an answer."""
    n = dual.layout.channel_count
    within_channels = np.tile(np.eye(n), (dual.layout.lag + 1,) * 2)
    return replace(dual, moments=dual.moments * within_channels).origin().coefficients


def _nearby_toeplitz(dual: Dual) -> Floats:
    """The means of R's block diagonals, tapered as little as will do. Bartlett's full taper is always enough."""
    n, times = dual.layout.channel_count, dual.layout.lag + 1
    blocks = dual.moments.reshape(times, n, times, n)
    shifts = np.arange(times) - np.arange(times)[:, None]
    means = np.stack([blocks.diagonal(shift, 0, 2).mean(axis=-1) for shift in range(1 - times, times)])
    for taper in (0.0, 0.01, 0.03, 0.1, 0.3, 1.0):
        tapered = means[shifts + times - 1] * (1 - taper * np.abs(shifts) / times)[:, :, None, None]
        toeplitz = tapered.transpose(0, 2, 1, 3).reshape(dual.moments.shape)
        if cholesky(toeplitz - 1e-3 * dual.moments) is not None:
            break
    return toeplitz
