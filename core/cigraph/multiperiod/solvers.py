"""The solvers by name. Each takes a problem, the entries to start from (or None), and a progress callback."""

from cigraph.multiperiod.admm import solve_admm
from cigraph.multiperiod.quadratic import solve_quadratic

SOLVERS = {"quadratic": solve_quadratic, "admm": solve_admm}
