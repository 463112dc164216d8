"""The paper's method (b): Newton steps on a quadratic approximation of the smooth part, after Hsieh et al. (2011)."""

import numpy as np

from cigraph.estimators.penalised.problem import NotConverged, Point, Problem, Solution
from cigraph.numerics import Floats, Integers
from cigraph.progress import ProgressCallback

MOST_STEPS = 200


def solve_quadratic(problem: Problem, start: Floats | None, progress: ProgressCallback) -> Solution:
    from cigraph.estimators.penalised.newton import NewtonModel  # it loads numba, which only solving should wait for

    point = problem.at(problem.empty_model() if start is None else start)
    history: list[tuple[float, float]] = []
    while point is not None and len(history) < MOST_STEPS:
        history.append((point.objective, point.gap))
        if point.gap <= problem.tolerance:
            return Solution(point, tuple(history))
        free = _free_entries(point)
        point = _line_search(point, free, NewtonModel(point, free, progress).minimise())
    raise NotConverged("quadratic", history[-1][1])


def _free_entries(point: Point) -> Integers:
    """The support, and the zeros that most want to leave it."""
    layout, free = point.problem.layout, point.values != 0
    violators = np.flatnonzero(~free & (point.subgradient != 0))
    room = max(int(np.count_nonzero(free)), 2 * len(layout.slots))
    if len(violators) > room:
        urge = np.abs(point.subgradient) / (layout.copies * layout.products(point.deviations))
        violators = violators[np.argpartition(urge[violators], -room)[-room:]]
    free[violators] = True
    return np.flatnonzero(free)


def _line_search(point: Point, free: Integers, step: Floats) -> Point | None:
    """Halve the step until X stays positive definite and the objective falls enough (Armijo's rule)."""
    old = point.values[free]
    promised = point.gradient[free] @ step + point.problem.penalty[free] @ (np.abs(old + step) - np.abs(old))
    for halvings in range(40):
        values = point.values.copy()
        values[free] += step / 2**halvings
        trial = point.problem.at(values)
        if trial is not None and trial.objective <= point.objective + 1e-3 * promised / 2**halvings:
            return trial
    return None
