"""The paper's method (a): the alternating direction method of multipliers, after Boyd et al. (2011)."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from cigraph.estimators.penalised.problem import NotConverged, Point, Problem, Solution, shrink
from cigraph.numerics import Floats
from cigraph.progress import Progress, ProgressCallback

MOST_STEPS = 20_000
STEPS_PER_CHECK = 5
RELAXATION = 1.7


def solve_admm(problem: Problem, start: Floats | None, progress: ProgressCallback) -> Solution:
    first = problem.at(problem.empty_model() if start is None else start)
    assert first is not None
    history = [(first.objective, first.gap)]
    for count, values in enumerate(islice(admm_steps(problem, first), MOST_STEPS), start=1):
        progress(Progress("Solving"))
        if count % STEPS_PER_CHECK == 0 and (point := problem.at(values)):
            history.append((point.objective, point.gap))
            if point.gap <= problem.tolerance:
                return Solution(point, tuple(history))
    raise NotConverged("admm", history[-1][1])


def admm_steps(problem: Problem, start: Point) -> Iterator[Floats]:
    """The entries of Z after each step on: minimise loss(X) + penalties(Z) subject to X = Z.

    One ρ cannot suit channels in different units, so X, Z and the scaled multiplier U are in standard units.
    """
    layout, past = problem.layout, len(problem.moments.past)
    spread = np.tile(start.deviations, layout.periods)
    cell_units = np.outer(spread, spread)
    units = layout.products(start.deviations)
    moments = problem.moments.matrix / cell_units
    values, z = start.values, start.precision * cell_units
    rho = 1 / z.diagonal().mean() ** 2
    u = np.zeros_like(z)
    while True:
        roots, vectors = np.linalg.eigh(rho * (z - u) - moments)
        vectors *= np.sqrt((roots + np.sqrt(roots**2 + 4 * rho)) / (2 * rho))
        x = vectors @ vectors.T
        aim = RELAXATION * x + (1 - RELAXATION) * z + u
        values = _proximal(problem, layout.sums(aim) / (layout.copies * units), rho * layout.copies * units**2, values)
        previous, z = z, layout.matrix(values * units)
        z[:past, :past] = aim[:past, :past]
        u = aim - z
        yield values

        primal = np.linalg.norm(x - z) * np.linalg.norm(u)
        dual = np.linalg.norm(z - previous) * np.linalg.norm(z)
        factor = 2.0 if primal > 3 * dual else 0.5 if dual > 3 * primal else 1.0
        if 1e-12 < rho * factor < 1e12:
            rho, u = rho * factor, u / factor


def _proximal(problem: Problem, aim: Floats, stiffness: Floats, values: Floats) -> Floats:
    """Minimise the penalties plus ½ Σ stiffness · (x − aim)². Q couples entries, so it takes Jacobi rounds."""
    if problem.smoothing is None:
        return shrink(aim, problem.penalty / stiffness)
    curvature = stiffness + problem.smoothing.diagonal()
    for _ in range(30):
        slope = stiffness * (values - aim) + problem.smoothing @ values
        values = shrink(values - slope / curvature, problem.penalty / curvature)
    return values
