import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cigraph
from cigraph import Cancelled, DataError, fit_multiperiod
from cigraph.api.penalised import penalty_path, refit_path
from cigraph.estimators.penalised.whole_edges import _added_misfit
from cigraph.model.autoregression.dual import dual_of
from cigraph.simulation import random_process
from tests.penalised.series import cross_links, f1, independent_series, sparse_autoregression


@pytest.fixture(scope="module")
def prepared():
    return cigraph.prepare(sparse_autoregression(6, 1000, own=0.6, seed=2)[0])


@pytest.mark.parametrize("own", [0.3, 0.9])
def test_defaults_recover_sparse_autoregressions(own):
    scores = []
    for seed in range(3):
        values, links = sparse_autoregression(20, 2000, own, lag=2, seed=seed)
        fit = fit_multiperiod(values)
        assert (fit.periods, fit.structure) == (3, "conditional")
        scores.append(f1(cross_links(fit.links.to_numpy()), cross_links(links)))
    assert np.mean(scores) >= 0.85


@pytest.mark.parametrize(("channels", "rows", "own"), [(100, 2000, 0), (100, 60, 0), (20, 2000, 0.9), (70, 60, 0.8)])
def test_independent_channels_get_at_most_two_edges(channels, rows, own):
    fit = fit_multiperiod(independent_series(channels, rows, own))
    assert len(fit.channels) == channels
    assert fit.graph.number_of_edges() <= 2


def test_the_default_finds_the_simulated_samples_graph(sample_data):
    truth = pd.read_csv(sample_data / "simulated_true_graph.csv")
    fit = fit_multiperiod(cigraph.read(sample_data / "simulated.csv"))
    assert set(fit.edges) == set(zip(truth["channel_a"], truth["channel_b"], strict=True))


@pytest.mark.parametrize(("channels", "rows", "lag"), [(5, 2000, 1), (8, 10_000, 2), (10, 5000, 3)])
def test_a_long_series_gets_no_edges_from_faint_stand_in_links(channels, rows, lag):
    frame, truth = cigraph.simulate(channels=channels, rows=rows, lag=lag, seed=50)
    assert set(fit_multiperiod(frame).edges) == set(truth.edges)


def test_a_graph_is_scored_as_its_constrained_fit_would_be():
    frame, truth = cigraph.simulate(channels=5, rows=3000, seed=1)
    complete, sparse = (cigraph.fit_graph(frame, 2, absent, plain=True) for absent in ([], nx.non_edges(truth)))
    rise = 2 * (complete.log_likelihood - sparse.log_likelihood) / sparse.samples
    origin = dual_of(sparse.moments).origin()
    assert _added_misfit(origin, sparse.estimate.absent, np.inf) == pytest.approx(rise, rel=0.05)


def test_strong_links_are_found_with_fewer_rows_than_channels():
    values = independent_series(60, 45, 0)
    values[:, 1:6:2] += 2 * values[:, 0:6:2]
    edges = set(fit_multiperiod(values).graph.edges)
    assert edges >= {("0", "1"), ("2", "3"), ("4", "5")}
    assert len(edges) <= 5


def test_only_the_toeplitz_tie_invents_a_second_lag():
    series = cigraph.prepare(independent_series(2, 20_000, 0.9), plain=True)
    toeplitz, conditional = (fit_multiperiod(series, 3, 0, structure=kind) for kind in ("toeplitz", "conditional"))
    assert abs(toeplitz.solution.link_sizes[2, 0, 0]) > 0.3
    assert conditional.solution.link_sizes[1:, 0, 0] == pytest.approx([0.9, 0], abs=0.02)


def test_plain_solves_the_papers_problem():
    series = cigraph.prepare(sparse_autoregression(5, 400)[0], plain=True)
    expected = cigraph.solve_multiperiod(series.moments(2).matrix, 3, 0.05, 0.02)
    assert fit_multiperiod(series, 3, 0.05, 0.02).objective == pytest.approx(expected.objective)


@pytest.mark.parametrize("options", [{}, {"solver": "admm"}, {"periods": 3, "lambda2": 0.1}])
def test_the_path_starts_empty_and_its_penalties_can_be_asked_for(prepared, options):
    path = penalty_path(prepared, **options)
    assert path.table["edges"].iloc[0] == 0 < path.table["edges"].iloc[-1]
    assert path.table["lambda1"].is_monotonic_decreasing
    again = fit_multiperiod(prepared, lambda1=path.best.lambda1, **options)
    assert set(again.graph.edges) == set(path.best.graph.edges)
    assert again.objective == pytest.approx(path.best.objective, abs=2e-5)
    assert path.notes[: len(prepared.notes)] == prepared.notes
    assert len(json.loads(json.dumps(path.to_dict(), allow_nan=False))["path"]) == len(path.fits)


def test_an_idle_second_penalty_is_noted(prepared):
    assert any("λ2 has no effect" in note for note in fit_multiperiod(prepared, 2, 0.01, 0.5).notes)


def test_a_cancelled_path_keeps_what_is_done(prepared):
    def cancel_later(progress):
        if progress.best and len(progress.best.fits) == 4:
            raise Cancelled

    path = penalty_path(prepared, progress=cancel_later)
    assert len(path.fits) == 4
    assert any("cancelled" in note for note in path.best.notes)


def test_channels_never_recorded_together_are_not_linked():
    values = independent_series(3, 1200, 0.5)
    values[:, :2] += 2 * values[:, 2:]
    values[:600, 0] = values[600:, 1] = np.nan
    fit = fit_multiperiod(pd.DataFrame(values, columns=list("abc")))
    assert set(fit.graph.edges) == {("a", "c"), ("b", "c")}
    assert any("never recorded together" in note for note in fit.notes)


def test_a_past_that_nearly_determines_itself_is_solved():
    values = sparse_autoregression(12, 600, own=0.6)[0]
    noise = 3e-4 * np.random.default_rng(0).standard_normal((600, 3))
    values[1:, :3] = values[1:, 3:6] - 0.9 * values[:-1, 3:6] + noise[1:]
    assert set(fit_multiperiod(values[1:], periods=4).graph.edges) >= {("0", "3"), ("1", "4"), ("2", "5")}


def test_smoothed_readings_are_solved():
    values = independent_series(5, 3000, 0.9)
    values[:, 1] += values[:, 0]
    path = penalty_path(pd.DataFrame(values).rolling(60, win_type="hann").mean())
    assert list(path.best.graph.edges) == [("0", "1")]
    assert not any("converge" in note for note in path.notes)


def test_the_chemical_plant_is_solved(reference_data):
    plant = cigraph.read(reference_data / "series" / "tennessee_eastman_normal_52ch.csv")
    assert fit_multiperiod(plant, lambda1=0.02).graph.has_edge("XMEAS_1", "XMV_3")


def test_refitted_graphs_score_as_in_the_ranking():
    series = cigraph.prepare(random_process(4, lag=1, seed=3).sample(2000))
    ranking, path = cigraph.rank_graphs(series, lags=1, top=64), penalty_path(series)
    scores = {frozenset(model.edges): model.score for model in ranking}
    refits = refit_path(path, ranking)
    assert list(refits["score"]) == pytest.approx([scores[frozenset(fit.graph.edges)] for fit in path.fits], abs=0.01)
    assert list(refits["edges"]) == list(len(ranking.best.edges) + refits["added"] - refits["dropped"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"periods": 25}, "Too few rows for 25 periods"),
        ({"periods": 45}, "Too few rows for 45 periods"),
        ({"periods": 0}, "periods cannot be 0"),
        ({"lambda1": -1}, "lambda1 cannot be -1"),
        ({"plane": True}, "Did you mean 'plain'"),
    ],
)
def test_wrong_input_is_named(options, message):
    with pytest.raises(DataError, match=message):
        fit_multiperiod(independent_series(3, 40, 0), **options)
