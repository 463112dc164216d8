from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from sklearn.covariance import graphical_lasso

from cigraph import Cancelled, DataError, solve_multiperiod
from cigraph.estimators.penalised import admm, quadratic
from tests.penalised.literal import literal_problem
from tests.penalised.series import sparse_autoregression, window_covariance

both_solvers = pytest.mark.parametrize("solver", ["quadratic", "admm"])


def covariance_of(channels, periods, rows=300, own=0.7, seed=1):
    return window_covariance(sparse_autoregression(channels, rows, own, seed=seed)[0], periods)


@cache
def reference(periods, lambda2):
    problem, x = literal_problem(covariance_of(4, periods), periods, 0.05, lambda2)
    problem.solve(solver="SCS", eps=1e-9)
    return problem, x, problem.value, x.value


@both_solvers
@pytest.mark.parametrize("lambda2", [0, 0.05])
@pytest.mark.parametrize("periods", [1, 2, 3, 4, 5])
def test_solvers_match_the_literal_problem(periods, lambda2, solver):
    problem, x, minimum, minimiser = reference(periods, lambda2)
    fit = solve_multiperiod(covariance_of(4, periods), periods, 0.05, lambda2, solver)
    assert abs(fit.objective - minimum) <= 1e-6 * 4 * periods
    assert fit.objective - fit.gap <= minimum + 1e-7
    assert fit.precision == pytest.approx(minimiser, abs=0.01)
    x.value = fit.precision
    assert fit.objective == pytest.approx(problem.objective.value, abs=1e-9)


@both_solvers
def test_conditional_structure_is_the_untied_problem_with_a_free_past(solver):
    covariance, weights = covariance_of(4, 3), np.full((12, 12), 0.03)
    weights[:8, :8] = 0
    problem, x = literal_problem(covariance, 3, weights, tied=False)
    problem.solve(solver="SCS", eps=1e-9)
    fit = solve_multiperiod(covariance, 3, 0.03, solver=solver, structure="conditional")
    assert abs(fit.objective - problem.value) <= 1e-6 * 12
    assert fit.precision == pytest.approx(x.value, abs=0.02)


@both_solvers
def test_one_period_with_a_free_diagonal_is_the_graphical_lasso(solver):
    covariance = covariance_of(15, 1)
    expected = graphical_lasso(covariance, 0.1, tol=1e-10, enet_tol=1e-12, max_iter=1000)[1]
    fit = solve_multiperiod(covariance, 1, 0.1 * (1 - np.eye(15)), solver=solver)
    assert fit.precision == pytest.approx(expected, abs=3e-3)
    assert np.array_equal(fit.precision == 0, expected == 0)


@given(
    channels=st.integers(2, 12),
    periods=st.integers(1, 4),
    rows=st.sampled_from([8, 20, 200]),
    lambda1=st.floats(0.03, 1),
    lambda2=st.sampled_from([0, 0.01, 1]),
    seed=st.integers(0, 1000),
)
def test_results_are_toeplitz_and_definite_and_the_solvers_agree(channels, periods, rows, lambda1, lambda2, seed):
    covariance = covariance_of(channels, periods, rows, seed=seed)
    fits = [solve_multiperiod(covariance, periods, lambda1, lambda2, solver) for solver in ("quadratic", "admm")]
    assert abs(fits[0].objective - fits[1].objective) <= 1e-6 * channels * periods
    for x in (fit.precision for fit in fits):
        assert np.array_equal(x, x.T)
        assert np.array_equal(x[channels:, channels:], x[:-channels, :-channels])
        assert np.linalg.eigvalsh(x)[0] > 0


@both_solvers
def test_zeros_are_exact_with_fewer_rows_than_channels(solver):
    x = solve_multiperiod(covariance_of(30, 2, rows=12), 2, 0.3, solver=solver).precision
    assert 0.7 < np.mean(x == 0) < 0.98


@both_solvers
def test_units_do_not_matter(solver):
    covariance, units = covariance_of(5, 2), np.tile([1e-6, 1, 1e5, 3, 0.01], 2)
    cells = np.outer(units, units)
    scaled = solve_multiperiod(covariance * cells, 2, 0.05 * cells, solver=solver)
    assert scaled.precision * cells == pytest.approx(solve_multiperiod(covariance, 2, 0.05).precision, abs=0.01)


def test_a_link_runs_from_the_earlier_channel_to_the_later():
    values = np.random.default_rng(0).standard_normal((3000, 2))
    values[2:, 0] -= 0.8 * values[:-2, 1]
    covariance = pd.DataFrame(window_covariance(values, 3), columns=["effect", "cause"] * 3)
    (link,) = solve_multiperiod(covariance, 3, 0.1).links.itertuples()
    assert (link.source, link.target, link.lag) == ("cause", "effect", 2)
    assert link.strength < 0


@both_solvers
def test_running_out_of_steps_is_an_error(solver, monkeypatch):
    monkeypatch.setattr({"admm": admm, "quadratic": quadratic}[solver], "MOST_STEPS", 2)
    with pytest.raises(DataError, match=r"did not converge \(duality gap"):
        solve_multiperiod(covariance_of(6, 3), 3, 0.01, solver=solver)


@both_solvers
def test_a_problem_without_a_solution_is_an_error(solver, monkeypatch):
    monkeypatch.setattr(admm, "MOST_STEPS", 2000)
    with pytest.raises(DataError, match="Raise lambda1"):
        solve_multiperiod(covariance_of(8, 1, rows=5), 1, 0, solver=solver)


@both_solvers
def test_a_solve_can_be_cancelled(solver):
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        solve_multiperiod(covariance_of(6, 2), 2, 0.01, solver=solver, progress=cancel)


@pytest.mark.parametrize(
    ("covariance", "options", "message"),
    [
        (np.eye(4), {"lambda1": -0.1}, "lambda1 cannot be -0.1"),
        (np.eye(4), {"lambda2": -1}, "lambda2 cannot be -1"),
        (np.eye(4), {"lambda1": -np.ones((4, 4))}, "no negative penalty"),
        (np.eye(4), {"lambda1": np.ones((3, 3))}, "must be 4 × 4"),
        (np.eye(4), {"lambda1": "auto"}, "no automatic choice"),
        (np.eye(4), {"periods": 3}, "cannot hold 3 periods"),
        (np.eye(4), {"solver": "newton"}, "'quadratic' or 'admm'"),
        ([[1, 0.5], [0.2, 1]], {}, r"not symmetric: \[0, 1\] is 0.5"),
        ([[1, 2], [2, 1]], {}, "not positive semidefinite"),
        ([[1, np.nan], [np.nan, 1]], {}, "missing"),
        ([[1, 0], [0, 0]], {}, "row 1 is not positive"),
        ([[1, 0], [0]], {}, "not an array"),
        (np.ones((5, 2)), {}, "square"),
        (np.ones((4, 4)), {"periods": 2, "structure": "conditional"}, "invertible"),
    ],
)
def test_wrong_input_is_named(covariance, options, message):
    with pytest.raises(DataError, match=message):
        solve_multiperiod(covariance, **options)
