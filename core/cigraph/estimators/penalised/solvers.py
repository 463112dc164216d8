"""The solvers by name. Each takes a problem, the entries to start from (or None), and a progress callback."""

from cigraph.estimators.penalised.admm import solve_admm
from cigraph.estimators.penalised.quadratic import solve_quadratic

SOLVERS = {"quadratic": solve_quadratic, "admm": solve_admm}
