import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import signal

import cigraph
from cigraph import Cancelled, DataError
from cigraph.estimators.autoregressive.lags import MOST_CHANNELS, check_lag
from cigraph.model.nonparametric import nonparametric_spectra
from cigraph.simulation import process_on, random_process
from tests.autoregressive.helpers import edge_set, listed

CHAIN = process_on("ABCD", [("A", "B"), ("B", "C"), ("C", "D")], lag=2)
FRAME = CHAIN.sample(3000)


def noise(rows, channels):
    return np.random.default_rng(0).standard_normal((rows, channels))


def test_forced_and_forbidden_edges_hold_in_every_model():
    ranking = cigraph.rank_graphs(FRAME, force=[("D", "A")], forbid=[("A", "B")])
    assert all(m.graph.has_edge("A", "D") and not m.graph.has_edge("A", "B") for m in ranking)
    assert ranking.proved and ranking.candidates == 9 * 2**4


def test_adjusted_channels_are_held_fixed_but_not_shown():
    adjusted = cigraph.rank_graphs(FRAME, channels=["A", "C", "D"], adjust=["B"]).best
    assert (adjusted.channels, adjusted.edges) == (("A", "C", "D"), [("C", "D")])
    assert ("A", "C") in cigraph.rank_graphs(FRAME, channels=["A", "C", "D"]).best.edges


def test_a_graphs_edges_can_be_passed_back():
    assert cigraph.fit_graph(FRAME, 2, absent=CHAIN.graph.edges).absent == list(CHAIN.graph.edges)


def test_lags_widen_when_the_best_is_the_last():
    process = random_process(3, lag=11, edges=2)
    frame = process.sample(8000).to_numpy()
    ranking = cigraph.rank_graphs(frame)
    assert (ranking.best.lag, ranking.lags[-1]) == (11, 16)
    assert cigraph.rank_graphs(frame, plain=True).lags[-1] == 8


def test_lags_reach_past_a_day_when_yesterday_matters():
    values = signal.lfilter([1], np.r_[1, np.zeros(23), -0.5], noise(6000, 3), axis=0)
    frame = pd.DataFrame(values, pd.date_range("2024", periods=6000, freq="h"))
    raw, whitened = cigraph.rank_graphs(frame, whiten="never").best, cigraph.rank_graphs(frame).best
    assert raw.lag == 24 and not raw.edges
    assert whitened.lag == 0 and not whitened.edges
    assert np.diag(whitened.coefficients.loc[24]) == pytest.approx(0.5, abs=0.05)


def test_lags_shrink_for_a_short_series():
    ranking = cigraph.rank_graphs(FRAME[:60])
    assert ranking.lags == (0, 1, 2, 3) and any("short" in note for note in ranking.notes)


def test_channels_never_recorded_together_get_no_edge():
    frame = FRAME.copy()
    frame.iloc[:1500, 0] = frame.iloc[1500:, 1] = np.nan
    ranking = cigraph.rank_graphs(frame)
    assert not any(model.graph.has_edge("A", "B") for model in ranking)
    assert any("Never recorded" in note and "A–B" in note for note in ranking.notes)


def test_cancelling_keeps_the_best_so_far():
    def cancel(progress):
        if progress.best:
            raise Cancelled

    ranking = cigraph.rank_graphs(random_process(12).sample(2000), progress=cancel)
    assert ranking.cancelled and not ranking.proved and ranking.best.edges


def test_the_best_so_far_does_not_fall_back_when_the_lags_widen(monkeypatch):
    monkeypatch.setattr("cigraph.work.TICK", 0.001)
    reports = []
    cigraph.rank_graphs(random_process(3, lag=11, edges=2).sample(8000).to_numpy(), progress=reports.append)
    lags = [report.best.best.lag for report in reports if report.stage == "Searching lags 0-16"]
    assert min(lags) >= 8


def test_edges_that_the_user_imposed_are_not_passed_off_as_findings():
    assert "scores better without 3 of them" in cigraph.fit_graph(FRAME, 2).evidence.summary
    assert "obey the forced" in cigraph.rank_graphs(FRAME, force=[("A", "D")]).status


def test_numpy_values_and_numbers_serve_as_options_and_names():
    ranking = cigraph.rank_graphs(FRAME.to_numpy(), lags=np.array(2), top=np.int64(2), plain=np.True_)
    assert ranking.lags == (2,) and "0 and 1 have" in ranking.best.evidence.sentence(0, 1)
    with pytest.raises(DataError, match="cycles per step"):
        ranking.best.coherence("daily")


def test_cancelling_before_any_model_raises():
    def cancel(progress):
        raise Cancelled

    with pytest.raises(Cancelled):
        cigraph.rank_graphs(cigraph.prepare(FRAME), progress=cancel)


def test_results_pickle_print_and_make_strict_json():
    ranking = cigraph.rank_graphs(FRAME.rename(columns={"A": "<b>"}))
    assert listed(pickle.loads(pickle.dumps(ranking))) == listed(ranking)
    assert "<b>" not in ranking._repr_html_() and "Proved" in repr(ranking)
    assert len(json.loads(json.dumps(ranking.to_dict(), allow_nan=False))["pairs"]) == 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lags": "8-1"}, "low to high"),
        ({"lags": range(10**9)}, "0 to 60"),
        ({"lags": []}, "lags cannot"),
        ({"lags": 2.5}, "whole numbers"),
        ({"top": 0}, "from 1"),
        ({"criterion": "mdl"}, "'bic'"),
        ({"force": [("A", "b")]}, "Did you mean 'B'"),
        ({"force": ("A", "B")}, "list of pairs"),
        ({"force": [("A", "A")]}, "twice"),
        ({"force": [("A", "B")], "forbid": [("B", "A")]}, "both forced and forbidden"),
        ({"adjust": ["A", "B", "C"]}, "at least two"),
        ({"plane": True}, "Did you mean 'plain'"),
    ],
)
def test_wrong_options_name_the_remedy(options, words):
    with pytest.raises(DataError, match=words):
        cigraph.rank_graphs(FRAME, **options)


@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ((60, 40), {}, "penalised estimator"),
        ((50, 5), {"lags": 8}, "lower lag"),
        ((100, 5), {"lags": 4, "criterion": "aicc"}, "AICc"),
        ((500, 7), {"search": "exhaustive"}, "one by one"),
        ((500, 21), {"search": "exact"}, "up to 20"),
        ((700, MOST_CHANNELS + 1), {}, f"up to {MOST_CHANNELS} channels"),
    ],
)
def test_limits_are_refused_with_a_way_out(shape, options, words):
    with pytest.raises(DataError, match=words):
        cigraph.rank_graphs(noise(*shape), plain=True, **options)


def test_too_many_channels_are_refused_before_the_preparation():
    stages = []
    with pytest.raises(DataError, match="not 151"):
        cigraph.rank_graphs(noise(5000, 151), progress=stages.append)
    assert not stages


def test_the_largest_window_is_allowed_and_no_more():
    prepared = cigraph.prepare(noise(1600, 100), plain=True)
    check_lag(prepared, 13, "bic")
    with pytest.raises(DataError, match="largest lag is 13"):
        check_lag(prepared, 14, "bic")


def test_a_copy_delayed_further_than_the_preparation_looks_is_named():
    frame = FRAME.assign(echo=np.roll(FRAME["B"], 10))
    with pytest.raises(DataError, match="'echo' follows exactly"):
        cigraph.rank_graphs(frame, lags=12, plain=True)


def test_a_simulated_process_has_exactly_its_graph():
    process = random_process(6, lag=3, seed=2)
    fitted = cigraph.fit_graph(process.sample(60_000), lag=3, plain=True).graph
    assert edge_set(process.graph.edges) == edge_set((a, b) for a, b, s in fitted.edges(data="strength") if s > 0.001)
    assert all(
        fitted[a][b]["strength"] == pytest.approx(s, abs=0.01) for a, b, s in process.graph.edges(data="strength")
    )


def test_spectra_agree_with_welch():
    frame = CHAIN.sample(100_000) * [1, 5, 1, 1]
    model = cigraph.fit_graph(frame, lag=2, plain=True)
    measured = nonparametric_spectra(model.prepared)
    modelled = model.spectra(measured.frequencies)
    grid, coherence = signal.coherence(frame["A"].to_numpy(), frame["C"].to_numpy(), nperseg=128)
    power = signal.welch(frame["B"].to_numpy(), nperseg=128, detrend=False)[1] / 2
    np.testing.assert_allclose(model.coherence(grid[2:-1])["A", "C"], coherence[2:-1], atol=0.07)
    np.testing.assert_allclose(model.spectra(grid[1:-1]).power[:, 1], power[1:-1], rtol=0.12)
    np.testing.assert_allclose(measured.partial_coherence, modelled.partial_coherence, atol=0.11)
    np.testing.assert_allclose(measured.power, modelled.power, rtol=0.2)


def test_chance_passes_its_stated_level_one_time_in_twenty():
    persistent = signal.lfilter([1], [1, -0.95], noise(8000, 10), axis=0)
    spectra = nonparametric_spectra(cigraph.prepare(persistent, plain=True))
    pairs = (slice(None), *np.triu_indices(10, 1))
    assert np.mean(spectra.coherence[pairs] > spectra.coherence_by_chance) == pytest.approx(0.05, abs=0.015)
    assert np.mean(spectra.partial_coherence[pairs] > spectra.partial_coherence_by_chance) == pytest.approx(
        0.05, abs=0.015
    )
