"""What the underlying estimator finds, and when the default opens on it."""

import json

import numpy as np
import pytest

import cigraph
from benchmarks.known_networks import f1_of, known_in
from benchmarks.underlying import errors, main_links
from benchmarks.underlying_cases import clean, driven, noisy_tree
from cigraph.errors import Cancelled
from cigraph.estimators.underlying.shares import explanations
from cigraph.estimators.underlying.system import System
from cigraph.model.spectra import squared_coherence
from cigraph.numerics import upper


@pytest.fixture(scope="module")
def hidden():
    return cigraph.simulate(channels=10, rows=4000, lag=1, edges=10, drivers=1, noise=0.3, seed=1)


@pytest.fixture(scope="module")
def ranking(hidden):
    return cigraph.rank_graphs(hidden[0])


def as_sets(pairs):
    return set(map(frozenset, pairs))


def test_the_default_opens_on_the_network_under_a_driver_and_noise(hidden, ranking):
    assert (ranking.kind, ranking.best.driver_count, ranking.proved) == ("underlying", 1, False)
    assert as_sets(ranking.best.edges) == as_sets(main_links(ranking)) == as_sets(hidden[1].edges)
    assert len(ranking.measured.best.edges) > 30
    assert ranking.status.startswith("Best found")
    assert ranking.reason.startswith("This is the underlying network: with 1 common driver and noise in")
    assert len(ranking) == 10
    assert list(ranking.table["score"]) == sorted(ranking.table["score"])
    assert json.loads(json.dumps(ranking.to_dict(), allow_nan=False))["drivers"][0]["name"] == "Driver 1"


def test_a_measured_edge_that_goes_away_says_what_explained_it(hidden, ranking):
    gone = as_sets(ranking.measured.best.edges) - as_sets(hidden[1].edges)
    for a, b in gone:
        assert "Their readings are linked, but" in ranking.best.evidence.sentence(a, b)
        assert {"drivers", "noise"} & set(ranking.measured.best.evidence.row(a, b).cautions)


@pytest.mark.parametrize("seed", range(3))
def test_noisy_sensors_add_no_edge_to_a_tree(seed):
    case = noisy_tree(seed)
    underlying = cigraph.rank_graphs(case.series, model="underlying")
    assert errors(underlying.best.edges, case)[1] == 0
    assert errors(main_links(cigraph.rank_graphs(case.series)), case)[1] == 0
    for (a, b), cause in underlying.best.explained_edges.items():
        if between := set(case.graph[a]) & set(case.graph[b]):
            assert cause == f"noise in {between.pop()}"


@pytest.mark.parametrize(("drivers", "kind"), [(2, "added"), (3, "delays"), (1, "fed in"), (2, "fed in")])
def test_the_number_of_drivers_and_the_network_under_them_are_found(drivers, kind):
    case = driven(drivers, 12, drivers, kind)
    best = cigraph.rank_graphs(case.series, slower_steps=False).best
    assert (best.driver_count, errors(best.edges, case)[1]) == (drivers, 0)


@pytest.mark.parametrize(("seed", "drivers"), [(42, 1), (44, 3)])
def test_drivers_that_a_larger_network_passes_on_are_not_taken_for_added_ones(seed, drivers):
    case = driven(seed, 25, drivers, "fed in")
    best = cigraph.rank_graphs(case.series, model="underlying", slower_steps=False, top=1).best
    assert (best.driver_count, best.estimate.system.is_fed, errors(best.edges, case)[0]) == (drivers, True, 24)


def test_delayed_drivers_are_found_though_no_component_stands_out_on_average():
    case = driven(3, 12, 2, "delays")
    assert cigraph.rank_graphs(case.series, slower_steps=False).best.driver_count == 2


def test_rounding_does_not_leave_edges_that_stand_in_for_a_driver():
    case = driven(2, 12, 2, "fed in")
    series = case.series * (1 + 1e-13 * np.random.default_rng(2).standard_normal(case.series.shape))
    assert errors(cigraph.rank_graphs(series, slower_steps=False).best.edges, case)[1] == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_clean_series_keeps_the_measured_graph(seed):
    ranking = cigraph.rank_graphs(clean(seed).series, slower_steps=False)
    assert ranking.kind == "measured"
    assert ranking.reason.startswith("This is the graph of the readings as measured")


def test_a_driver_of_a_few_channels_does_not_displace_their_direct_links(reference_data):
    pipeline = cigraph.rank_graphs(cigraph.read(reference_data / "known/servers/storm.csv"))
    assert (pipeline.kind, pipeline.rival.best.driver_count) == ("measured", 1)
    assert "reach too few channels" in pipeline.reason
    assert pipeline.best.graph.has_edge("metric_bolt", "capacity_last_metric_bolt")


@pytest.mark.parametrize("options", [{"model": "measured"}, {"plain": True}])
def test_measured_and_plain_never_switch(hidden, options):
    ranking = cigraph.rank_graphs(hidden[0], top=1, **options)
    assert (ranking.kind, ranking.rival) == ("measured", None)


def test_results_repeat_and_do_not_depend_on_units_or_order(hidden, ranking):
    series = hidden[0]
    again = cigraph.rank_graphs(series, top=1).best
    other = cigraph.rank_graphs((series * np.geomspace(1e-3, 1e4, 10)).iloc[:, ::-1], top=1).best
    assert again.score == ranking.best.score
    assert (as_sets(other.edges), other.lag, other.driver_count) == (as_sets(again.edges), again.lag, 1)
    np.testing.assert_allclose(other.drivers.shares[::-1], again.drivers.shares, atol=0.01)


def test_gaps_rules_and_adjusted_channels_are_obeyed(hidden):
    series, truth = hidden
    series = series.mask(np.random.default_rng(0).random(series.shape) < 0.05)
    rules = {"force": [("x1", "x2")], "forbid": [("x5", "x10")], "adjust": ["x6"]}
    ranking = cigraph.rank_graphs(series, model="underlying", slower_steps=False, **rules)
    free = cigraph.rank_graphs(series, model="underlying", slower_steps=False, top=1, adjust=["x6"]).best
    assert (free.driver_count, as_sets(free.edges)) == (1, as_sets(truth.subgraph(set(truth) - {"x6"}).edges))
    assert ranking.best.score > free.score + 100
    for model in ranking:
        assert ("x1", "x2") in model.edges
        assert ("x5", "x10") not in model.edges
        assert "x6" not in model.channels


def test_the_measured_graph_comes_first_and_survives_cancelling(hidden):
    def cancel(progress):
        if "drivers" in progress.stage:
            assert progress.best.kind == "measured"
            raise Cancelled

    ranking = cigraph.rank_graphs(hidden[0], slower_steps=False, progress=cancel)
    assert (ranking.cancelled, len(ranking.measured.best.edges) > 30) == (True, True)


def test_every_stability_tool_takes_the_underlying_network(hidden, ranking):
    resampled = cigraph.bootstrap_graph(ranking, resamples=20, jobs=1).table
    assert as_sets(resampled.query("inclusion > 0.5")[["channel_a", "channel_b"]].to_numpy()) == as_sets(
        hidden[1].edges
    )
    over_time = cigraph.rolling_graphs(ranking, window=2000, jobs=1)
    assert over_time.switches.empty
    assert as_sets(over_time.table.query("share > 0.5")[["channel_a", "channel_b"]].to_numpy()) == as_sets(
        hidden[1].edges
    )
    compared = cigraph.compare_groups(ranking).table
    assert not compared["differs"].any()
    assert compared["linked_1"].sum() <= 11
    assert "poor" not in set(cigraph.check_model(ranking).table["verdict"])


def test_main_links_of_the_brain_networks(reference_data):
    counts = sum(
        known.counts(main_links(cigraph.rank_graphs(cigraph.read(known.path), top=1))) for known in known_in("brain")
    )
    assert f1_of(counts) >= 0.83


@pytest.mark.parametrize(("own_precision", "cause"), [(0.5, "common drivers"), (50, "")])
def test_a_driver_that_is_just_a_measured_channel_explains_none_of_its_links(own_precision, cause):
    names = tuple("abcdefgh")
    system = System(
        own=np.array([[own_precision]] + [[0.5]] * 7),
        noise=np.zeros(8),
        noisy=np.zeros(8, bool),
        loadings=np.ones((8, 1, 1)),
        memory=np.zeros((1, 2)),
        edges=np.zeros(0, int),
        links=np.zeros((0, 1)),
    )
    measured = upper(squared_coherence(np.linalg.inv(system.spectrum(np.array([0.25])))))[0]
    found = explanations(system, names, measured * (measured > 0.005))
    assert [found["a", other] for other in names[1:]] == [cause] * 7
