"""Long delays, and who leads whom."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import cigraph
from benchmarks.known import arrow_counts
from benchmarks.known_networks import known_in
from benchmarks.time_cases import delayed, memories
from cigraph.result import pairs_in


def links_of(result):
    return set(map(frozenset, pairs_in(result.pairs[result.pairs["verdict"] == "linked"])))


@pytest.mark.parametrize(
    "links",
    [
        {("A", "B"): 10},
        {("D", "B"): 30},
        {("A", "E"): 100},
        {("B", "A"): 200},
        {("A", "B"): 10, ("B", "C"): 30, ("C", "D"): 100},
        {("C", "A"): 10, ("C", "B"): 30, ("C", "E"): 100},
        {("A", "B"): 10, ("B", "C"): 30, ("A", "C"): 100},
    ],
    ids=str,
)
def test_a_delayed_copy_is_linked_with_its_leader_and_delay(links):
    ranking = cigraph.rank_graphs(delayed(2, links))
    assert links_of(ranking) == set(map(frozenset, links))
    for (leader, follower), delay in links.items():
        row = ranking.best.evidence.row(leader, follower)
        assert (row.leader, row.main) == (leader, True)
        assert abs(row.delay - delay) <= 1
        assert row.delay_low <= row.delay <= row.delay_high


def test_a_long_delay_costs_an_edge_no_more_than_a_short_one():
    near, far = (cigraph.rank_graphs(delayed(1, {("A", "B"): delay})).best for delay in (10, 150))
    assert (far.parameters, far.lag) == (near.parameters, near.lag)


def test_loggers_whose_clocks_differ_by_nine_hours_are_linked():
    series = delayed(3, {("A", "B"): 0, ("B", "C"): 0, ("C", "D"): 0})
    series[["C", "D"]] = series[["C", "D"]].shift(9)
    best = cigraph.rank_graphs(series).best
    evidence = best.evidence
    assert links_of(best) == {frozenset("AB"), frozenset("BC"), frozenset("CD")}
    assert "B leads C by about 9 hours" in evidence.sentence("B", "C")
    assert evidence.row("A", "B").leader is None


@pytest.mark.parametrize("options", [{"plain": True}, {"lags": 2}, {"long_delays": False, "slower_steps": False}])
def test_a_delay_that_was_not_searched_for_is_never_called_negligible(options):
    evidence = cigraph.rank_graphs(delayed(0, {("A", "B"): 60}), **options).best.evidence
    assert evidence.row("A", "B").verdict != "negligible"
    if evidence.row("A", "B").verdict == "undecided":
        assert "signs of a link at a delay of 60 hours" in evidence.sentence("A", "B")


def test_negligible_says_what_it_covers():
    sentence = cigraph.rank_graphs(delayed(0, {("A", "B"): 5}, rows=8760)).best.evidence.sentence("C", "D")
    assert "steps of 1 hour to 1 day and delays of up to 8.33 days" in sentence


@pytest.mark.parametrize("seed", range(4))
def test_the_cleaner_of_two_sensors_does_not_seem_to_lead(seed):
    random = np.random.default_rng(seed)
    series = memories(random, 6000, "AC")
    series["A"] = series["A"].rolling(2 + 3 * seed, min_periods=1).mean()
    series["B"] = series["A"] + series["A"].std() * random.standard_normal(6000)
    row = cigraph.rank_graphs(series).best.evidence.row("A", "B")
    assert (row.verdict, row.leader) == ("linked", None)


def test_a_lead_of_less_than_a_step_has_no_more_than_that_for_its_range():
    series = memories(np.random.default_rng(0), 4000, "ABC")
    series["B"] += series["A"] + 0.5 * series["A"].shift(fill_value=0)
    assert "A leads B, by 1 hour or less." in cigraph.rank_graphs(series).best.evidence.sentence("A", "B")


def test_reversing_time_reverses_the_arrow():
    series = delayed(4, {("A", "B"): 2})
    backward = series[::-1].set_axis(series.index)
    leaders = [cigraph.rank_graphs(each).best.evidence.row("A", "B").leader for each in (series, backward)]
    assert leaders == ["A", "B"]


def test_the_partial_cross_correlation_agrees_with_a_regression():
    """In white channels it is the correlation of what is left once the third is taken out."""
    random = np.random.default_rng(0)
    series = pd.DataFrame(random.standard_normal((20_000, 3)), columns=list("ABC"))
    series["A"] += series["C"]
    series["B"] += 0.4 * series["A"].shift(2, fill_value=0) + series["C"]
    model = cigraph.rank_graphs(series, model="measured").best
    found = model.cross_correlation("A", "B")
    own_a = series["A"] - series["C"]
    own_b = series["B"] - series["C"] - 0.4 * series["C"].shift(2)
    assert found["correlation"][2] == pytest.approx(own_b.corr(own_a.shift(2)), abs=0.02)
    assert found["correlation"].drop(2).abs().max() < 0.03
    pd.testing.assert_series_equal(
        model.cross_correlation("B", "A")["correlation"][::-1], found["correlation"], check_index=False
    )


def test_the_json_names_the_scale_the_leader_and_the_delay():
    pairs = cigraph.rank_graphs(delayed(0, {("B", "A"): 30})).to_dict()["pairs"]
    told = [[pair[name] for name in ("pair", "scale", "leader", "delay")] for pair in pairs]
    assert told[0] == [["A", "B"], "1h", "B", 30]
    assert told[-1][1:] == [None, None, None]


def test_arrows_on_the_danube_point_downstream(reference_data):
    known = known_in("rivers")[0]
    ranking = cigraph.rank_graphs(cigraph.read(known.path), lags=2, top=1)
    reaches, arrows, downstream, _ = arrow_counts(known, ranking.best.evidence)
    assert arrows >= 0.6 * reaches
    assert downstream >= 0.9 * arrows


@pytest.mark.parametrize("delay", [10, 100])
def test_a_model_that_misses_a_long_delay_fails_its_check(delay):
    series = delayed(0, {("A", "B"): delay})
    missed = cigraph.check_model(cigraph.fit_graph(series, 2))
    assert (missed.verdicts["errors"], missed.whiteness.largest_between) == ("poor", ("A", "B"))
    assert abs(missed.whiteness.largest_at - delay) <= 1
    assert "poor" not in cigraph.check_model(series).verdicts.values()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_link_at_a_short_delay_has_the_sign_of_that_delay(sign):
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((2000, 3)), columns=list("ABC"))
    frame["B"] += sign * frame["A"].shift(1)
    ranking = cigraph.rank_graphs(frame, top=1)
    row = ranking.best.evidence.row("A", "B")
    assert (row.leader, row.sign, row.delay_sign, ranking.graph["A"]["B"]["sign"]) == ("A", 0, sign, sign)


@pytest.mark.parametrize("seed", range(3))
def test_no_leader_is_named_within_the_interval_of_a_slow_reading(seed):
    noise = lfilter([1], [1, -0.95], np.random.default_rng(seed).standard_normal((3, 6002)))
    series = pd.DataFrame(
        {"spot": noise[0, 2:], "follower": noise[0, :-2] + 0.5 * noise[1, 2:], "other": noise[2, 2:]},
        pd.date_range("2023-01-01", periods=6000, freq="h"),
    )
    assert cigraph.rank_graphs(series).best.evidence.row("spot", "follower").leader == "spot"
    row = cigraph.rank_graphs(series.assign(spot=series.spot[::6])).best.evidence.row("spot", "follower")
    assert row.verdict == "linked" and row.leader is None
