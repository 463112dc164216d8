"""The underlying network's likelihood, slope and optimum, each against a route that shares no code with it."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag, solve
from scipy.optimize import approx_fprime, minimize
from scipy.signal import lfilter
from statsmodels.tsa.statespace.kalman_filter import KalmanFilter

import cigraph
from cigraph.estimators.underlying.fitting import fit_system
from cigraph.estimators.underlying.likelihood import Whittle
from cigraph.estimators.underlying.starts import as_fed, unlinked_system
from cigraph.work import Work


@pytest.fixture(scope="module")
def model():
    series, _ = cigraph.simulate(channels=8, rows=4000, lag=1, edges=7, drivers=1, noise=0.3, seed=1)
    best = cigraph.rank_graphs(series, plain=True, model="underlying").best
    assert best.driver_count == 1
    assert best.estimate.system.noise_count > 2
    return best


def spectrum_by_definition(system, frequency):
    z, n = np.exp(-2j * np.pi * frequency), len(system.own)
    network = np.diag([sum(2 * c * (z**h).real for h, c in enumerate(own)) for own in system.own]).astype(complex)
    pairs = list(zip(*np.triu_indices(n, 1), strict=True))
    for edge, link in zip(system.edges, system.links, strict=True):
        i, j = pairs[edge]
        network[i, j] = sum(c * z ** (h - len(link) // 2) for h, c in enumerate(link))
        network[j, i] = np.conj(network[i, j])
    gains = sum(system.loadings[:, :, h] * z**h for h in range(system.loadings.shape[2]))
    precisions = np.array([1 + sum(2 * c * (z**h).real for h, c in enumerate(own, 1)) for own in system.memory])
    return np.linalg.inv(network), np.linalg.solve(network, gains) if system.is_fed else gains, precisions


def misfit_by_definition(system, whittle):
    total = 0.0
    for frequency, weight, measured in zip(whittle.frequencies, whittle.weights, whittle.measured, strict=True):
        signal, gains, precisions = spectrum_by_definition(system, frequency)
        spectrum = signal + (gains / precisions) @ gains.conj().T + np.diag(2 * system.noise)
        total += weight * (np.linalg.slogdet(spectrum)[1] + np.trace(np.linalg.solve(spectrum, measured)).real)
    return total - len(system.own)


def state_space_of(spectra, order):
    """Yule–Walker's equations on the autocovariances of spectra on the whole circle: a companion and its noise."""
    covariances, n = np.fft.ifft(spectra, axis=0).real, spectra.shape[1]
    past = np.block([[covariances[j - i] for j in range(order)] for i in range(order)])
    ahead = np.hstack(list(covariances[1 : order + 1]))
    coefficients = solve(past, ahead.T).T
    transition = np.vstack([coefficients, np.eye(n * (order - 1), n * order)])
    return transition, block_diag(covariances[0] - coefficients @ ahead.T, np.zeros((n * (order - 1),) * 2))


def test_the_likelihood_is_that_of_a_kalman_filter(model):
    system, n = model.estimate.system, len(model.channels)
    signal, _, precisions = map(
        np.array, zip(*(spectrum_by_definition(system, f) for f in np.arange(512) / 512), strict=True)
    )
    network = state_space_of(signal, max(system.own_lag, 1))
    driver = state_space_of(1 / precisions[:, :, None], max(system.driver_lag + 1, 2))
    design = np.hstack([np.eye(n, len(network[0])), np.zeros((n, len(driver[0])))])
    design[:, len(network[0]) : len(network[0]) + system.driver_lag + 1] = system.loadings[:, 0]
    transition, noise = (block_diag(*parts) for parts in zip(network, driver, strict=True))
    kalman = KalmanFilter(n, len(transition), design=design, obs_cov=np.diag(2 * system.noise))
    kalman["transition"], kalman["selection"], kalman["state_cov"] = transition, np.eye(len(transition)), noise
    kalman.bind(np.ascontiguousarray(model.prepared.values))
    kalman.initialize_stationary()
    exact = kalman.loglikeobs()[model.samples_used].sum() - model.samples * np.log(model.prepared.scales).sum()
    assert model.log_likelihood == pytest.approx(exact, abs=1.0)  # of some 50,000


@pytest.fixture(params=["added", "fed"])
def system(model, request):
    added = model.estimate.system
    return added if request.param == "added" else as_fed(Whittle.of(model.moments, Work()), added)


def test_the_misfit_and_its_slope_follow_the_definition(model, system):
    whittle = Whittle.of(model.moments, Work())
    system = system.with_vector(system.vector() * np.random.default_rng(0).uniform(0.97, 1.03, len(system.vector())))
    point = whittle.at(system)
    assert point.misfit == pytest.approx(misfit_by_definition(system, whittle), abs=1e-10)
    slope = approx_fprime(system.vector(), lambda v: misfit_by_definition(system.with_vector(v), whittle), 1e-7)
    np.testing.assert_allclose(point.slope(system.groups()), slope, atol=2e-5)
    assert np.abs(slope).max() > 1e-2


def test_the_information_is_the_curvature_where_the_model_is_true(model, system):
    whittle = Whittle.of(model.moments, Work())
    whittle = Whittle(whittle.frequencies, whittle.weights, system.spectrum(whittle.frequencies), Work())
    groups = system.groups()
    curvature = approx_fprime(system.vector(), lambda v: whittle.at(system.with_vector(v)).slope(groups), 1e-7)
    np.testing.assert_allclose(whittle.at(system).information(groups), curvature, atol=1e-3, rtol=1e-3)
    width = system.links.shape[1]
    np.testing.assert_allclose(whittle.at(system).own_information(groups[0])[0], curvature[:width, :width], atol=1e-3)


def test_a_general_optimiser_finds_the_same_optimum():
    series, _ = cigraph.simulate(channels=4, rows=5000, lag=1, edges=3, drivers=1, seed=2)
    whittle = Whittle.of(cigraph.prepare(series, plain=True).moments(4), Work())
    start = unlinked_system(whittle, 1, 1, noisy=False).with_edges(np.array([0, 3, 5]))

    def misfit(vector):
        system = start.with_vector(vector)
        return misfit_by_definition(system, whittle) if whittle.at(system) else 1e3

    theirs = minimize(misfit, start.vector(), method="BFGS", options={"gtol": 1e-4})
    ours = fit_system(whittle.at(start), 1e-8, 40)
    assert ours.misfit < misfit(start.vector()) - 0.05
    assert ours.misfit == pytest.approx(theirs.fun, abs=1e-4)


def test_the_variance_shares_and_the_drivers_course_match_the_truth():
    signals, _ = cigraph.simulate(channels=10, rows=8000, lag=1, edges=9, seed=1)
    random = np.random.default_rng(0)
    driver = pd.Series(random.standard_normal(8000), signals.index).ewm(alpha=0.3).mean()
    parts = {"drivers": np.outer(driver / driver.std(), np.linspace(0.5, 1.2, 10))}
    series = signals / signals.std() + parts["drivers"] + 0.5 * random.standard_normal(signals.shape)
    series["weather"] = driver / driver.std() + 0.7 * random.standard_normal(8000)
    found = cigraph.rank_graphs(series, model="underlying").best.drivers
    shares, variances = found.shares.drop("weather"), series.var().drop("weather")
    np.testing.assert_allclose(shares["drivers"], parts["drivers"].var(axis=0) / variances, atol=0.05)
    np.testing.assert_allclose(found.shares.sum(axis=1), 1)
    assert found.courses["Driver 1"].corr(driver) > 0.93
    assert found.resembles["Driver 1"][0] == "weather"


def test_the_noise_of_slow_sensors_is_measured():
    random, levels = np.random.default_rng(0), np.array([0.1, 0.2, 0.3, 0.4, 0.25])
    signals = lfilter([1], [1, -0.85], random.standard_normal((8760, 5)), axis=0).cumsum(axis=1)
    series = signals / signals.std(axis=0) * np.sqrt(1 - levels) + np.sqrt(levels) * random.standard_normal((8760, 5))
    shares = cigraph.rank_graphs(series, model="underlying").best.drivers.shares
    np.testing.assert_allclose(shares["noise"], levels, atol=0.03)
