import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import cigraph
from cigraph.estimators.autoregressive.model import Study
from cigraph.estimators.autoregressive.search import exact
from cigraph.estimators.autoregressive.search.bounds import additive_bound, removal_costs
from cigraph.estimators.autoregressive.search.neighbourhood import neighbourhood_of
from cigraph.simulation import random_process
from tests.autoregressive.helpers import all_graphs, collinear, edge_set, listed, score, state, study

seeds = st.integers(0, 10**6)
criteria = st.sampled_from(["bic", "aic", "aicc"])


def some_series(seed, channels, rows):
    return collinear(channels, rows, seed) if seed % 2 else random_process(channels, 2, seed=seed).sample(rows, seed)


def test_the_known_ranking_of_2006(reference_data):
    ranking = cigraph.rank_graphs(cigraph.read(reference_data / "series/air_pollution_2006.csv"), plain=True)
    assert ranking.proved and ranking.samples == 8752
    first = ranking.models[:4]
    assert [(m.lag, m.absent, m.parameters) for m in first] == [
        (5, [("NO", "R")], 129),
        (4, [("NO", "R")], 106),
        (6, [("NO", "R")], 152),
        (5, [], 140),
    ]
    assert [m.score for m in first] == pytest.approx([382134.65, 382152.56, 382176.38, 382180.40], abs=0.05)


@pytest.mark.parametrize("criterion", ["bic", "aic", "aicc"])
@pytest.mark.parametrize("search", ["exhaustive", "exact", "auto"])
def test_searches_agree_with_fitting_every_model_from_scratch(search, criterion):
    frame = collinear(4, 250, 4)
    of = study(frame, 2, criterion)
    scores = sorted(score(of, lag, absent) for lag in (1, 2) for absent in all_graphs(6))
    ranking = cigraph.rank_graphs(frame, range(1, 3), criterion=criterion, search=search, plain=True)
    assert ranking.proved
    assert list(ranking.table["score"]) == pytest.approx(scores[:10], abs=1e-6)


@settings(max_examples=8)
@given(seeds, st.sampled_from([150, 600, 3000]), criteria, st.sampled_from([0, 10]))
def test_exact_search_lists_what_exhaustive_search_does(seed, rows, criterion, few_edges):
    frame = np.array(some_series(seed, 5, rows))
    frame[: rows // 3, seed % 5] = np.nan  # makes edges differ in price
    prepared = cigraph.prepare(frame, plain=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "FEW_EDGES", few_edges)  # 0 brings in the additive bound
        found, every = (
            cigraph.rank_graphs(prepared, "1-3", 10, criterion, search) for search in ("exact", "exhaustive")
        )
    assert found.proved
    assert listed(found) == listed(every)


def test_exact_search_on_six_real_channels(sample_data):
    prepared = cigraph.prepare(cigraph.read(sample_data / "london_marylebone_2004_hourly.csv").iloc[:2000, 1:])
    found, every = (cigraph.rank_graphs(prepared, lags=2, search=search) for search in ("exact", "exhaustive"))
    assert listed(found) == listed(every)


@given(seeds, st.integers(3, 7), st.integers(0, 3), st.sampled_from([120, 500, 4000]), criteria)
def test_no_bound_lies_above_a_refitted_score(seed, channels, lag, rows, criterion):
    random = np.random.default_rng(seed)
    of = study(some_series(seed, channels, rows), lag, criterion if rows > 200 else "bic")
    fits, count = state(of), len(of.space.pairs)
    candidate = fits.evaluate(fits.origin(lag), random.random(count) < 0.4)
    pairs = np.flatnonzero(random.random(count) < 0.7)
    edges = np.flatnonzero(~candidate.absent)
    for edge, cost in zip(edges, removal_costs(candidate.point, edges) if len(edges) else [], strict=True):
        assert (
            fits.evaluate(candidate.point, candidate.flipped(edge)).point.value >= candidate.point.value + cost - 1e-7
        )
    bounds = [
        additive_bound(candidate, pairs, of.scoring, 20, step_length) for step_length in (1, 0.5, 0.1) if len(pairs)
    ]
    for chosen in random.random((6, len(pairs))) < random.random((6, 1)):
        refitted = score(of, lag, candidate.flipped(pairs[chosen])) - candidate.bound + 1e-6
        for bound in filter(None, bounds):
            change = bound.constant + bound.linear @ chosen - chosen @ bound.quadratic @ chosen
            assert change <= refitted
            order, floors = bound.branches()
            assert not chosen.any() or floors[chosen[order].argmax()] <= change + 1e-9


@pytest.mark.parametrize("channels", [6, 24])  # the dual's curvature, and Whittle's
def test_the_quadratic_model_predicts_close_flips(channels):
    frame = collinear(channels, 4000, 5)
    of = study(frame, 2)
    fits = state(of)
    candidate = fits.evaluate(
        fits.origin(2), cigraph.rank_graphs(frame, 2, 1, search="local", plain=True).best.estimate.absent
    )
    near = neighbourhood_of(fits, candidate)
    first = near.changes().argmin()
    second = near.flip(first).changes().argmin()
    predicted = near.changes()[first], near.changes()[first] + near.flip(first).changes()[second]
    real = [
        score(of, 2, candidate.flipped(near.pairs[flips])) - candidate.score for flips in ([first], [first, second])
    ]
    assert predicted == pytest.approx(real, abs=4)


def test_partners_are_those_that_flipping_one_by_one_finds():
    fits = state(study(collinear(7, 4000, 5), 2))  # so few pairs that all count as relatives
    near = neighbourhood_of(fits, fits.evaluate(fits.origin(2), np.arange(21) % 2 == 0)).flip(3).flip(15)
    firsts = np.flatnonzero(np.isfinite(near.prices))
    seconds, changes = near.best_partners(firsts)
    one_by_one = np.array([near.flip(first).changes() for first in firsts])
    assert seconds.tolist() == one_by_one.argmin(axis=1).tolist()
    assert changes == pytest.approx(one_by_one.min(axis=1))


@pytest.mark.parametrize(("channels", "rows", "seed"), [(12, 2000, 7), (24, 4000, 5)])
def test_no_single_flip_improves_the_local_optimum(channels, rows, seed):
    best = cigraph.rank_graphs(collinear(channels, rows, seed), lags="1-2", top=1, search="local", plain=True).best
    flips = np.eye(len(best.estimate.absent), dtype=bool)
    assert (
        min(
            score(
                Study(best.prepared, best.filtered, best.space, best.settings, best.moments, best.scoring),
                best.lag,
                best.estimate.absent ^ flip,
            )
            for flip in flips
        )
        > best.score
    )


@pytest.mark.parametrize(("channels", "proved"), [(8, True), (12, True), (30, False)])
def test_a_known_graph_and_lag_are_recovered(channels, proved):
    process = random_process(channels, lag=3, seed=1)
    ranking = cigraph.rank_graphs(process.sample(8760), plain=True)
    assert (ranking.best.lag, edge_set(ranking.best.edges)) == (3, edge_set(process.graph.edges))
    assert ranking.proved == proved == ranking.status.startswith("Proved")


def test_london_is_proved_by_default(sample_data):
    assert cigraph.rank_graphs(cigraph.read(sample_data / "london_marylebone_2004_hourly.csv")).proved


def test_an_unfinished_proof_claims_nothing(monkeypatch):
    monkeypatch.setattr("cigraph.estimators.autoregressive.search.strategy.WORK_ON_BEST", 0.001)
    frame = collinear(8, 500, 1)
    for search in ("auto", "local"):
        ranking = cigraph.rank_graphs(frame, lags=2, search=search, plain=True)
        assert ranking.proved_places == 0 and ranking.status.startswith("Best found")


def test_a_proof_of_the_best_alone_says_so(monkeypatch):
    monkeypatch.setattr("cigraph.estimators.autoregressive.search.strategy.WORK_ON_LIST", 1e-9)
    ranking = cigraph.rank_graphs(random_process(8).sample(5000), plain=True)
    assert ranking.proved_places == 1 and not ranking.proved
    assert "first model" in ranking.status


@settings(max_examples=8)
@given(seeds, st.booleans())
def test_units_and_order_change_no_graph(seed, plain):
    random = np.random.default_rng(seed)
    frame = random_process(5, seed=seed).sample(700, seed)
    changed = (frame * 10 ** random.uniform(-6, 6, 5) * random.choice([-1, 1], 5)).iloc[:, random.permutation(5)]
    first, second = (cigraph.rank_graphs(series, lags="1-4", plain=plain) for series in (frame, changed))
    assert listed(first) == listed(second)
    np.testing.assert_allclose(first.table["delta"], second.table["delta"], atol=1e-3)


def test_a_poor_first_guess_does_not_decide_against_a_form_of_a_wide_short_series():
    random = np.random.default_rng(0)
    series = random_process(50, 2, seed=random).sample(500, random)
    options = {"top": 1, "model": "measured", "slower_steps": False}
    chosen, unwhitened = (cigraph.rank_graphs(series, whiten=whiten, **options).best for whiten in ("auto", "never"))
    assert chosen.score <= unwhitened.score + 1e-6
