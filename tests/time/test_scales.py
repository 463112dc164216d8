"""Links that show only at a slower step, and channels that join there."""

import numpy as np
import pandas as pd
import pytest

import cigraph
from benchmarks.time_cases import memories, slow_link
from cigraph.preparation.derived import slower_versions
from cigraph.progress import silent
from cigraph.result import pairs_in


def linked(ranking):
    return ranking.pairs[ranking.pairs["verdict"] == "linked"]


def faint_slow_link(seed):
    series = slow_link(seed)
    noise = np.random.default_rng([seed, 1]).standard_normal((len(series), 2))
    series[["A", "B"]] += 1.3 * noise
    return series


def test_a_link_in_changes_that_last_days_is_found_at_its_own_step():
    series = faint_slow_link(5)
    hourly = cigraph.rank_graphs(series, slower_steps=False)
    ranking = cigraph.rank_graphs(series)
    assert (hourly.best.edges, pairs_in(linked(ranking))) == ([], [("A", "B")])
    row = ranking.best.evidence.row("A", "B")
    assert (row.main, row.sign, row.scale in ("6h", "1d")) == (True, 1, True)
    assert "at a step of" in ranking.best.evidence.sentence("A", "B")
    assert list(ranking.graph.edges(data="slow")) == [("A", "B", True)]


@pytest.mark.parametrize(
    ("step", "rows", "labels"),
    [
        ("h", 17_520, ["1h", "6h", "1d", "1w"]),
        ("10min", 3000, ["10min", "1h", "6h"]),
        ("D", 1000, ["1d", "1w"]),
        ("B", 1300, ["1d", "1w", "4w"]),
        ("h", 300, ["1h"]),
        (None, 1000, ["1 row", "4 rows", "16 rows"]),
    ],
)
def test_the_steps_are_round_and_as_slow_as_the_rows_allow(step, rows, labels):
    series = memories(np.random.default_rng(0), rows, "AB").reset_index(drop=True)
    if step:
        series.index = pd.date_range("2024-01-01", periods=rows, freq=step)
    assert list(cigraph.rank_graphs(series).best.scales) == labels


def test_a_slower_step_folds_no_fast_change_in():
    """Means of six hours would keep two thirds of a wave of 9.7 hours, as one of 16."""
    hours = np.arange(6000)
    series = memories(np.random.default_rng(0), 6000, "AB") * 0.01
    series["A"] += np.sin(2 * np.pi * hours / 9.7) + 0.1 * np.sin(2 * np.pi * hours / 101)
    factor, slower = next(slower_versions(cigraph.prepare(series, plain=True), np.inf, silent))
    expected = 0.1 * np.sin(2 * np.pi * (hours[::factor] + factor // 2) / 101)
    np.testing.assert_allclose((slower.values * slower.scales)[50:-50, 0], expected[50:-50], atol=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_stays_a_chain_at_every_step(seed):
    series = memories(np.random.default_rng(seed), 8760, "ABCD")
    for leader, follower in ("AB", "BC", "CD"):
        series[follower] += series[leader].shift(2, fill_value=0) - 0.7 * seed * series[leader]
    assert set(pairs_in(linked(cigraph.rank_graphs(series)))) == {("A", "B"), ("B", "C"), ("C", "D")}


def test_a_glitch_in_every_channel_links_none_at_a_slower_step():
    series = memories(np.random.default_rng(0), 8760)
    series.iloc[[1000, 4003, 7001]] += 2000
    assert linked(cigraph.rank_graphs(series)).empty


def with_a_daily_channel():
    random = np.random.default_rng(0)
    series = memories(random, 24 * 300, "ABC")
    series["B"] += series["A"]
    daily = series["C"].resample("1D").mean()
    return series.assign(D=(daily + daily.std() * random.standard_normal(300)).reindex(series.index).ffill())


def test_a_slow_channel_joins_at_its_own_step():
    ranking = cigraph.rank_graphs(with_a_daily_channel())
    assert (ranking.channels, ranking.samples > 7000) == (tuple("ABCD"), True)
    assert dict(zip(pairs_in(linked(ranking)), linked(ranking)["scale"], strict=True)) == {
        ("A", "B"): "1h",
        ("C", "D"): "1d",
    }
    assert len(ranking.pairs) == 6
    for figure in (ranking.plot(), ranking.best.plot_scales(), ranking.best.plot_spectra("C", "D")):
        assert "D" in figure.to_json()


def test_rules_and_adjustments_reach_a_slow_channel():
    series = with_a_daily_channel()
    assert pairs_in(linked(cigraph.rank_graphs(series, forbid=[("C", "D")]))) == [("A", "B")]
    assert cigraph.rank_graphs(series, adjust=["D"]).channels == tuple("ABC")


def test_files_that_share_no_time_keep_the_edges_and_scores_that_they_have_alone():
    first, second = (cigraph.simulate(channels=4, rows=1500, lag=lag, seed=lag)[0] for lag in (1, 3))
    second = second.add_prefix("later ").shift(400, freq="D")
    whole = cigraph.rank_graphs(pd.concat([first, second]))
    alone = [cigraph.rank_graphs(part, model="measured").best for part in (first, second)]
    assert whole.best.edges == alone[0].edges + alone[1].edges
    assert whole.best.score == pytest.approx(alone[0].score + alone[1].score)
    assert "never recorded at the same time" in whole.best.evidence.sentence("x1", "later x1")
    assert whole.best.evidence.row(*alone[1].edges[0]).strength == alone[1].evidence.row(*alone[1].edges[0]).strength


def test_the_best_model_does_not_depend_on_how_many_are_listed(reference_data):
    series = cigraph.read(reference_data / "series" / "beijing_2015_pm25_12stations.csv").iloc[:1500, :7]
    prepared = cigraph.prepare(series)
    scores = {cigraph.rank_graphs(prepared, top=top, slower_steps=False).best.score for top in (1, 10, 25)}
    assert np.ptp(list(scores)) < 1e-6


def test_the_real_investigations_show_their_links_with_no_options(reference_data):
    def evidence(pattern):
        return cigraph.rank_graphs(
            cigraph.read(*sorted(reference_data.glob(f"investigations/{pattern}"))), top=1
        ).best.evidence

    assert evidence("pump/*.csv").row("anomaly", "Volume Flow RateRMS").sign == -1
    office = evidence("office/datatraining.txt")
    assert office.row("Light", "Occupancy").main
    assert office.row("CO2", "Occupancy").verdict == "linked"
    links = evidence("lombardy/*.csv").graph().edges
    assert {frozenset(name.split()[0] for name in pair) for pair in links} >= {frozenset(("pm25", "windSpeed"))}
