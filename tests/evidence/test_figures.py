"""The numbers, against known truths and independent routes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, strategies as st
from scipy.signal import lfilter
from scipy.stats import false_discovery_control, kstest, t

from benchmarks.evidence_cases import WEAK, row_of, weak_edge
from cigraph import fit_graph, rank_graphs
from cigraph.estimators.autoregressive import flips
from cigraph.evidence.explain import explain
from cigraph.evidence.significance import false_discovery_rates
from cigraph.simulation import random_process


def noise(rows, names, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).standard_normal((rows, len(names))), columns=list(names))


def pairs(series, lag, absent=(), plain=True):
    return explain(fit_graph(series, lag, absent, plain=plain)).table


def test_strengths_are_the_true_ones_and_the_graphs():
    process = random_process(5, seed=1)
    model = rank_graphs(process.sample(8760), lags=[2], plain=True).best
    table, graph = explain(model).table, model.graph
    for a, b, strength in process.graph.edges(data="strength"):
        assert row_of(table, a, b).strength == pytest.approx(strength, abs=0.025)
        assert row_of(table, a, b).strength == pytest.approx(graph[a][b]["strength"])
    assert table.verdict.value_counts().to_dict() == {"linked": 5, "negligible": 5}


@pytest.mark.parametrize("slow", [True, False])
def test_a_link_is_slow_or_fast_as_its_shared_part_is(slow):
    series = noise(4000, "ABC")
    shared = lfilter([0.3], [1, -0.9 if slow else 0.9], series.pop("C"))
    row = row_of(pairs(series.add(shared, axis=0), 4))
    assert (row.strength_slow > 5 * row.strength_fast) if slow else (row.strength_fast > 5 * row.strength_slow)
    assert row.peak_period > 24 if slow else row.peak_period < 2.2


def test_the_direct_sign_can_oppose_the_ordinary_correlation():
    series = noise(3000, "ABM")
    series["A"] += 2 * series.M
    series["B"] += 3 * series.M - 0.5 * series.A
    evidence = explain(fit_graph(series, 1, plain=True))
    row = row_of(evidence.table)
    assert row.sign == -1
    assert row.correlation == pytest.approx(series.A.corr(series.B), abs=0.002)
    assert "one rises as the other falls, although their ordinary correlation is +0.68" in evidence.sentence("A", "B")


def test_a_delayed_link_has_no_sign():
    series = noise(3000, "AB")
    assert row_of(pairs(series.assign(B=series.B + np.roll(series.A, 1)), 1)).sign == 0


@pytest.mark.parametrize("refits", [True, False])
def test_score_changes_are_those_of_refitted_graphs(refits, monkeypatch):
    monkeypatch.setattr(flips, "WORK_ON_REFITS", 10 if refits else -1)
    process = random_process(5, seed=2)
    series = process.sample(1500)
    absent = {pair for pair in fit_graph(series, 2, plain=True).edges if not process.graph.has_edge(*pair)}
    model = fit_graph(series, 2, absent, plain=True)
    for row in explain(model).table.itertuples():
        flipped = fit_graph(series, 2, absent ^ {(row.channel_a, row.channel_b)}, plain=True)
        assert row.approximate != refits
        assert row.score_change == pytest.approx(flipped.score - model.score, abs=0.02, rel=0 if refits else 0.4)


def test_at_lag_zero_the_test_is_a_block_jackknife_of_the_precision():
    series = noise(9000, "ABC", seed=3)
    series = series.mul(np.exp(np.sin(np.arange(9000) / 50)), axis=0)
    series["A"] += 0.04 * series.B + series.C
    left_out = [np.linalg.inv(series[series.index // 100 != block].cov())[0, 1] for block in range(90)]
    expected = abs(np.linalg.inv(series.cov())[0, 1]) / (np.std(left_out) * np.sqrt(89))
    assert t.isf(row_of(pairs(series, 0)).p_value / 2, 89) == pytest.approx(expected, rel=0.03)
    classical = sm.OLS(series.A, sm.add_constant(series[["B", "C"]])).fit().tvalues["B"]
    assert abs(classical) > 1.1 * expected


@pytest.mark.parametrize("fault", ["none", "volatility", "gaps"])
def test_p_values_of_absent_pairs_are_uniform(fault):
    p_values = []
    for seed in range(8):
        process, random = random_process(9, lag=1, seed=seed), np.random.default_rng(seed)
        series = process.sample(1000, seed + 100)
        if fault == "volatility":  # the classical test rejects most absent pairs here
            series = series.mul(np.exp(np.sin(np.arange(1000) / 40)), axis=0)
        if fault == "gaps":
            series = series.mask(random.random(series.shape) < 0.2)
        rows = pairs(series, 1).itertuples()
        p_values += [row.p_value for row in rows if not process.graph.has_edge(row.channel_a, row.channel_b)]
    assert kstest(p_values, "uniform").statistic < (0.15 if fault == "volatility" else 0.1)
    assert np.mean(np.less(p_values, 0.05)) < 0.1


def test_the_bound_covers_a_weak_edge_without_being_idle():
    bounds = np.array([row_of(pairs(weak_edge(3000, seed), 1, [("A", "B")])).bound for seed in range(60)])
    assert np.mean(bounds < WEAK) <= 0.05
    assert np.median(bounds) < 2.5 * WEAK


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30), st.integers(0, 3))
def test_false_discovery_rates_are_scipys_and_skip_unknown_pairs(p_values, unknown):
    adjusted = false_discovery_rates(np.array([np.nan] * unknown + p_values))
    np.testing.assert_allclose(adjusted, [np.nan] * unknown + list(false_discovery_control(p_values)))


def test_units_and_channel_order_change_nothing():
    series = random_process(4, seed=4).sample(800)
    table, other = (pairs(s, 2, [("x1", "x3")]) for s in (series, (series * [1e-6, 1, 50, 1e6]).iloc[:, ::-1]))
    figures = ["strength", "sign", "score_change", "p_value", "bound"]
    np.testing.assert_allclose(table[figures], other[figures], rtol=1e-3, atol=1e-12)
