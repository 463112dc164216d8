"""A fit that always ends in a valid model, and says how it got there."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from cigraph.estimators.autoregressive.fitting.newton import ROUGH, TIGHT, maximise
from cigraph.estimators.autoregressive.fitting.preconditioner import Preconditioners
from cigraph.estimators.autoregressive.fitting.relaxation import solve_relaxation
from cigraph.model.autoregression.dual import Dual, DualPoint, transition_of
from cigraph.model.autoregression.layout import layout_of
from cigraph.numerics import Flags, Floats

Method = Literal["newton", "relaxation", "proximal"]

LARGE = 120  # n(p+1); from here, rescuing a stalled fit takes seconds
LARGEST_RELAXATION = 48  # rows of X; beyond this scs takes many seconds a model
RANK_TOLERANCE = 1e-7
MOST_PROXIMAL_STEPS = 12
SETTLED = 1e-3  # a smaller gain in misfit is not worth another step


@dataclass(frozen=True, eq=False)
class Fit:
    """The graph's least possible misfit lies between `point.value` and `misfit`; they agree if it is certified."""

    absent: Flags
    point: DualPoint
    polynomial: Floats
    misfit: float  # of `polynomial`, on the real moments
    method: Method

    @property
    def lag(self) -> int:
        return self.point.layout.lag

    @property
    def certified(self) -> bool:
        return self.method != "proximal"


def complete_fit(point: DualPoint, absent: Flags, certified: bool, tolerance: float) -> Fit:
    """The fit at the point where Newton ended, or a way round if it stalled there."""
    return _certified(point, absent) if certified else _by_proximal_steps(point, absent, tolerance)


def polished(fit: Fit, shared: Preconditioners | None = None) -> Fit:
    """A rough fit with more digits, if there are any to win: nearly determined channels may have used them up."""
    if fit.certified:
        point, certified = maximise(fit.point, fit.absent, TIGHT, shared=shared)
        if certified:
            return _certified(point, fit.absent)
    return fit


def fit_fully(start: DualPoint, absent: Flags, ask_cvxpy: bool = True) -> Fit:
    """A fit to hand to a user: its inverse spectrum is zero on the absent pairs, to rounding."""
    if len(start.whitener) > LARGE:
        point, certified = maximise(start, absent, ROUGH)
        return polished(complete_fit(point, absent, certified, ROUGH))
    point, certified = maximise(start, absent, TIGHT)
    fit = complete_fit(point, absent, certified, TIGHT)
    if fit.certified or not ask_cvxpy or len(point.whitener) > LARGEST_RELAXATION:
        return fit
    relaxed = solve_relaxation(point.dual, absent, whiten=True, eps=1e-9, max_iters=2000)
    if relaxed is None or not relaxed.accurate or relaxed.excess > RANK_TOLERANCE:
        return fit
    return Fit(absent, fit.point, relaxed.polynomial, point.dual.misfit(relaxed.polynomial), "relaxation")


def _certified(point: DualPoint, absent: Flags) -> Fit:
    return Fit(absent, point, point.polynomial, point.value, "newton")


def _by_proximal_steps(stalled: DualPoint, absent: Flags, tolerance: float) -> Fit:
    """Improve a model that obeys the graph, by fits that are pulled toward it. A strong enough pull always certifies.

    Every step obeys the graph and lowers the misfit. If the pull can be dropped in the end, the fit is certified.
    """
    dual = stalled.dual
    model, multipliers, pull = _lower_lag_model(dual, absent, tolerance), dual.layout.zeros(), 0.5
    for _ in range(MOST_PROXIMAL_STEPS):
        pulled = replace(dual, moments=dual.moments + pull * _distance_from(model, dual.moments))
        start = pulled.at(multipliers) or pulled.at(multipliers / 2) or pulled.at(dual.layout.zeros())
        if start is None:  # the pull has grown so strong that rounding swamps the moments
            break
        point, certified = maximise(start, absent, tolerance)
        if not certified:
            pull *= 6
            continue
        gain = dual.misfit(model) - dual.misfit(point.polynomial)
        model, multipliers, pull = point.polynomial, point.multipliers, pull / 2
        if gain < SETTLED:
            break
    if unpulled := dual.at(multipliers):
        point, certified = maximise(unpulled, absent, tolerance)
        if certified:
            return _certified(point, absent)
        stalled = max(stalled, point, key=lambda point: point.value)
    return Fit(absent, stalled, model, dual.misfit(model), "proximal")


def _distance_from(model: Floats, moments: Floats) -> Floats:
    """Added to R, this charges a model for how far its forecasts are from those of `model`."""
    n = len(model)
    forecasts = np.vstack([np.eye(len(moments) - n), transition_of(model)])
    return forecasts @ moments[:-n, :-n] @ forecasts.T


def _lower_lag_model(dual: Dual, absent: Flags, tolerance: float) -> Floats:
    """The same graph at the highest lower lag that certifies, or else white noise: either obeys the graph."""
    n = dual.layout.channel_count
    model = np.eye(n)
    for lag in reversed(range(dual.layout.lag)):
        kept = slice(-n * (lag + 1), None)
        shorter = Dual(dual.moments[kept, kept], layout_of(n, lag), dual.work)
        point, certified = maximise(shorter.origin(), absent, tolerance)
        if certified:
            model = point.polynomial
            break
    return np.hstack([np.zeros((n, len(dual.moments) - model.shape[1])), model])
