"""Problem (2.1) of Lie and Suzuki, written for cvxpy term by term as the paper prints it."""

from itertools import product

import cvxpy as cp


def literal_problem(covariance, periods, lambda1, lambda2=0.0, tied=True):
    n = len(covariance) // periods
    x = cp.Variable(covariance.shape, symmetric=True)

    def block(i, j):
        return x[i * n : (i + 1) * n, j * n : (j + 1) * n]

    objective = -cp.log_det(x) + cp.sum(cp.multiply(covariance, x)) + cp.sum(cp.multiply(lambda1, cp.abs(x)))
    for i, j, k, m in product(range(periods), repeat=4):
        if lambda2 and k > i and m > j:
            objective += lambda2 * cp.sum_squares(block(i, j) - block(k, m))
    ties = [block(i, i + h) == block(0, h) for h in range(periods) for i in range(1, periods - h) if tied]
    return cp.Problem(cp.Minimize(objective), ties), x
