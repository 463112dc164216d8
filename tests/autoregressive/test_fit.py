import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import stats
from statsmodels.tsa.api import VAR

import cigraph
from cigraph.estimators.autoregressive.fitting.fit import fit_fully
from cigraph.estimators.autoregressive.fitting.newton import TIGHT, maximise
from cigraph.estimators.autoregressive.fitting.preconditioner import EdgeFactor
from cigraph.estimators.autoregressive.fitting.relaxation import solve_relaxation
from cigraph.model.autoregression.curvature import curvature_matrix, curvature_product, pair_curvatures
from cigraph.model.autoregression.dual import dual_of
from cigraph.simulation import random_process
from tests.autoregressive.helpers import collinear, study


@pytest.mark.parametrize(("channels", "lag"), [(2, 1), (3, 0), (3, 4), (4, 2), (5, 3), (6, 1), (12, 3)])
def test_newton_agrees_with_cvxpy(channels, lag):
    random = np.random.default_rng(channels + lag)
    dual = dual_of(study(random_process(channels, 2, seed=random).sample(600, random), lag).moments)
    absent = random.random(len(dual.layout.first)) < 0.7
    fit = fit_fully(dual.origin(), absent)
    reference = solve_relaxation(dual, absent, eps=1e-9)
    assert fit.method == "newton"
    assert fit.misfit == pytest.approx(reference.value, abs=1e-6)
    assert fit.point.value == pytest.approx(reference.value, abs=1e-6)
    np.testing.assert_allclose(
        fit.polynomial.T @ fit.polynomial, reference.polynomial.T @ reference.polynomial, atol=1e-5
    )


def test_the_whitened_relaxation_is_the_same_problem():
    dual = dual_of(study(collinear(3, 300, 0), 2).moments)
    absent = np.array([True, False, False])
    reference = solve_relaxation(dual, absent, whiten=True, eps=1e-9)
    assert reference.accurate and reference.excess < 1e-7
    assert dual.misfit(reference.polynomial) == pytest.approx(fit_fully(dual.origin(), absent).misfit, abs=1e-6)


def test_the_complete_graph_is_least_squares():
    frame = random_process(4, 2).sample(500) * [1, 10, 1e-3, 7]
    frame -= frame.mean()
    model, reference = cigraph.fit_graph(frame, lag=3, plain=True), VAR(frame).fit(3, trend="n")
    np.testing.assert_allclose(model.coefficients, reference.coefs.reshape(-1, 4), rtol=1e-7)
    assert model.log_likelihood == pytest.approx(reference.llf)


def test_the_likelihood_is_that_of_the_residuals():
    frame = random_process(4, 2).sample(400) * 3
    model = cigraph.fit_graph(frame, lag=2, absent=[("x1", "x2"), ("x4", "x3")], plain=True)
    centred = (frame - frame.mean()).to_numpy()
    residuals = centred[2:] - sum(centred[2 - k : -k] @ model.coefficients.loc[k].to_numpy().T for k in (1, 2))
    noise = stats.multivariate_normal(cov=residuals.T @ residuals / 398)
    lag_zero = model.estimate.polynomial[:, -4:] / model.prepared.scales
    expected = stats.multivariate_normal(cov=np.linalg.inv(lag_zero.T @ lag_zero)).logpdf(residuals).sum()
    assert model.log_likelihood == pytest.approx(expected)
    assert model.log_likelihood <= noise.logpdf(residuals).sum()
    assert model.parameters == 10 + 2 * 16 - 2 * 5
    assert model.score == pytest.approx(model.parameters * np.log(398) - 2 * expected)


@pytest.mark.parametrize(("channels", "lag"), [(4, 2), (16, 4)])  # below and above the switch to correlations
def test_every_form_of_the_curvature_is_the_slopes_derivative(channels, lag):
    dual = dual_of(study(collinear(channels, 800, 1), lag).moments)
    point, pairs = dual.origin(), np.arange(6)
    direction = dual.layout.zeros()
    direction[pairs] = np.random.default_rng(0).standard_normal((6, 2 * lag + 1))
    derivative = (dual.at(-1e-7 * direction).slope - dual.at(1e-7 * direction).slope) / 2e-7
    matrix = curvature_matrix(point, pairs)
    np.testing.assert_allclose(curvature_product(point)(direction), derivative, atol=1e-5 * abs(derivative).max())
    np.testing.assert_allclose(matrix @ direction[pairs].ravel(), derivative[pairs].ravel(), rtol=1e-4)
    blocks = matrix.reshape(6, 2 * lag + 1, 6, -1)[pairs, :, pairs]
    np.testing.assert_allclose(pair_curvatures(point, pairs), blocks, atol=1e-9 * blocks.max())


def test_the_preconditioner_nearly_inverts_the_curvature():
    point = dual_of(study(collinear(8, 5000, 2), 2).moments).origin()
    absent = np.arange(28) % 3 > 0
    precondition = EdgeFactor(point, absent).complement(absent)
    images = [precondition(row.reshape(-1, 5)).ravel() for row in curvature_matrix(point, np.flatnonzero(absent))]
    np.testing.assert_allclose(np.linalg.eigvals(images).real, 1, atol=0.1)


@pytest.mark.parametrize("flips", [[0], [1], [0, 1, 5, 9, 27]])
def test_the_factor_of_a_similar_graph_gives_the_same_preconditioner(flips):
    point = dual_of(study(collinear(8, 5000, 2), 2).moments).origin()
    absent = np.arange(28) % 3 > 0
    similar = absent ^ np.isin(range(28), flips)
    numbers = np.random.default_rng(0).standard_normal((similar.sum(), 5))
    own = EdgeFactor(point, similar).complement(similar)(numbers)
    borrowed = EdgeFactor(point, absent).complement(similar)(numbers)
    np.testing.assert_allclose(borrowed, own, atol=1e-6 * np.abs(own).max())


@given(st.integers(0, 10**6), st.integers(3, 14), st.integers(0, 3))
def test_a_warm_start_from_any_graph_reaches_the_same_fit(seed, channels, lag):
    random = np.random.default_rng(seed)
    origin = dual_of(study(collinear(channels, 700, seed), lag).moments).origin()
    other, absent = random.random((2, len(origin.slope))) < 0.6
    cold, _ = maximise(origin, absent, TIGHT)
    warm, certified = maximise(maximise(origin, other, TIGHT)[0], absent, TIGHT)
    assert certified
    assert warm.value == pytest.approx(cold.value, abs=1e-9)
    assert not warm.multipliers[~absent].any()


def check_stalled_fits(frame, lag, graphs):
    of = study(frame, lag)
    dual, methods = dual_of(of.moments.shortened(lag)), []
    for absent in np.random.default_rng(0).random((graphs, len(of.space.pairs))) < 0.5:
        fit = fit_fully(dual.origin(), absent, ask_cvxpy=False)
        model = of.model(fit)
        assert all(model.partial_coherence()[pair].max() < 1e-12 for pair in model.absent)
        windows = of.prepared.lag_vectors(lag, of.prepared.sample_rows(lag))
        lag_zero = model.estimate.polynomial[:, -len(model.channels) :] / of.prepared.scales
        density = (
            stats.norm.logpdf(windows @ model.estimate.polynomial.T).sum()
            + len(windows) * np.linalg.slogdet(lag_zero)[1]
        )
        assert model.log_likelihood == pytest.approx(density)
        assert (
            fit.point.value - 1e-7
            <= fit.misfit
            < fit_fully(dual_of(of.moments.shortened(2)).origin(), absent, ask_cvxpy=False).misfit
        )
        assert model.certified == ("Not certified" not in model.how_obtained)
        methods.append(model.method)
    assert {"newton", "proximal"} == set(methods)


def test_a_stall_still_gives_a_model_that_obeys_its_graph():
    check_stalled_fits(np.cumsum(collinear(4, 42, 3), axis=0), 6, graphs=20)


def test_stalls_on_three_days_of_2006(reference_data):
    frame = cigraph.read(reference_data / "series/air_pollution_2006.csv").iloc[4000:4072]
    check_stalled_fits(frame, 8, graphs=15)
    ranking = cigraph.rank_graphs(frame, lags=8, plain=True)
    assert ranking.samples == 64
    assert not ranking.proved and not ranking.best.certified
    assert all(model.partial_coherence()[pair].max() < 1e-12 for model in ranking for pair in model.absent)


def test_cvxpy_certifies_a_fit_that_newton_does_not(monkeypatch):
    frame = collinear(3, 300, 0)
    expected = cigraph.fit_graph(frame, lag=2, absent=[(0, 1)], plain=True)
    monkeypatch.setattr("cigraph.estimators.autoregressive.fitting.newton.MAX_STEPS", 0)
    model = cigraph.fit_graph(frame, lag=2, absent=[(0, 1)], plain=True)
    assert model.method == "relaxation" and model.certified
    assert model.score == pytest.approx(expected.score, abs=1e-3)
