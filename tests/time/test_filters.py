"""Whitening and shifting change the lag that a graph needs, and nothing that describes the user's series."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy.signal import lfilter
from statsmodels.tsa.api import VAR

import cigraph
from benchmarks.time_cases import delayed
from cigraph.model.correlation import lagged_sums
from cigraph.model.spectra import midpoint_frequencies, model_spectrum, polynomial_of
from cigraph.simulation import random_process

MEMORY = [1, -1.2, 0.9, -0.6, 0.45, -0.25]
UNITS = np.array([1, 10, 100, 0.1])


def long_memories(seed=0, rows=6000):
    """White noise in which A–B is correlated at 0.3 and C–D at −0.2, each channel then given one long memory."""
    correlations = np.eye(4)
    correlations[[0, 1, 2, 3], [1, 0, 3, 2]] = 0.3, 0.3, -0.2, -0.2
    shocks = np.random.default_rng(seed).multivariate_normal(np.zeros(4), correlations, rows)
    return pd.DataFrame(lfilter([1], MEMORY, shocks, axis=0) * UNITS, columns=list("ABCD"))


def test_a_channels_own_memory_does_not_set_the_price_of_its_edges():
    series = long_memories(rows=500)
    best = cigraph.rank_graphs(series).best
    assert (best.lag, best.edges) == (0, [("A", "B"), ("C", "D")])
    assert len(cigraph.rank_graphs(series, whiten="never").best.edges) < 2


def test_a_true_low_order_autoregression_is_not_whitened():
    series, truth = cigraph.simulate(channels=6, rows=4000)
    best = cigraph.rank_graphs(series).best
    assert (best.filtered.is_whitened, best.lag, best.edges) == (False, 2, list(truth.edges))


def test_spectra_and_coefficients_of_a_whitened_model_describe_the_users_series():
    series, frequencies = long_memories(), midpoint_frequencies(32)
    best = cigraph.rank_graphs(series).best
    assert best.filtered.is_whitened
    power = UNITS**2 / np.abs(np.polyval(MEMORY[::-1], np.exp(-2j * np.pi * frequencies)))[:, None] ** 2
    np.testing.assert_allclose(best.spectra(frequencies).power, power, rtol=0.25)
    np.testing.assert_allclose(best.partial_coherence(frequencies)["A", "B"], 0.09, atol=0.02)
    ours = best.coefficients.to_numpy().reshape(-1, 4, 4)
    theirs = VAR((series - series.mean()).to_numpy()).fit(len(ours), trend="n").coefs
    np.testing.assert_allclose(ours * UNITS / UNITS[:, None], theirs * UNITS / UNITS[:, None], atol=0.07)
    assert {frozenset((a, b)): sign for a, b, sign in best.graph.edges(data="sign")} == {
        frozenset("AB"): 1,
        frozenset("CD"): -1,
    }


def test_whitened_and_raw_scores_are_likelihoods_of_the_same_series():
    """Independent channels: both forms hold the truth, so their likelihoods differ only by what chance fits."""
    series = long_memories()[["A", "C"]]
    options = {"downweight_spikes": False, "forbid": [("A", "C")], "model": "measured"}
    whitened = cigraph.rank_graphs(series, whiten="always", **options).best
    raw = cigraph.rank_graphs(series, whiten="never", **options).best
    assert (whitened.samples, whitened.parameters) == (raw.samples, raw.parameters)
    assert whitened.log_likelihood == pytest.approx(raw.log_likelihood, abs=0.5)


def test_the_coefficients_of_a_shifted_model_hold_the_delay():
    random = np.random.default_rng(0)
    series = pd.DataFrame(random.standard_normal((6000, 3)), columns=list("ABC"))
    series["B"] += 0.8 * series["A"].shift(25, fill_value=0)
    coefficients = cigraph.rank_graphs(series).best.coefficients
    assert coefficients.loc[(25, "B"), "A"] == pytest.approx(0.8, abs=0.04)
    assert coefficients.drop(index=(25, "B")).abs().to_numpy().max() < 0.05


def test_plain_is_the_papers_procedure():
    ranking = cigraph.rank_graphs(delayed(0, {("A", "B"): 30}), plain=True)
    best = ranking.best
    assert (ranking.lags, ranking.kind, best.slower) == (tuple(range(1, 9)), "measured", ())
    assert not best.filtered.is_whitened
    assert not best.filtered.shifts.any()


def test_whittles_recursion_gives_back_an_autoregression():
    polynomial, frequencies = random_process(5, lag=3).polynomial, midpoint_frequencies(256)
    found = polynomial_of(model_spectrum(polynomial, frequencies), frequencies, np.full(256, 1 / 256), 3)
    np.testing.assert_allclose(found, polynomial, atol=1e-8)


@given(st.integers(0, 10**6), st.integers(1, 15), st.lists(st.integers(1, 90), min_size=1, max_size=5))
def test_lagged_sums_agree_with_plain_sums_and_never_cross_a_break(seed, reach, lengths):
    segments = np.repeat(np.arange(len(lengths)), lengths)
    values = np.random.default_rng(seed).standard_normal((len(segments), 2))
    rows, columns = np.nonzero(segments[:, None] == segments)
    plain = [
        values[rows[columns - rows == delay]].T @ values[columns[columns - rows == delay]]
        for delay in range(-reach, reach + 1)
    ]
    np.testing.assert_allclose(lagged_sums(values, segments, reach), plain, atol=2e-4)
