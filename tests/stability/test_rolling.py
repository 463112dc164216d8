import numpy as np
import pandas as pd
import pytest

from cigraph import DataError, rank_graphs, read, rolling_graphs
from tests.cli.driver import run
from tests.stability.series import CHAIN, NEW_EDGE, PROCESS, QUICK, as_json, steady, switched_on, with_new_edge


@pytest.mark.parametrize(("direction", "change"), [(1, "appears"), (-1, "disappears")])
def test_a_switch_is_located_to_within_one_window(direction, change):
    frame = switched_on()
    result = rolling_graphs(frame[::direction].set_axis(frame.index), jobs=1, **QUICK)
    ((a, b, found, time),) = result.switches.itertuples(index=False)
    assert ((a, b), found) == (NEW_EDGE, change)
    assert abs(time - frame.index[2000]) < pd.Timedelta(hours=result.window_rows)
    assert [result.graph(window).has_edge(*NEW_EDGE) for window in (0, -1)][::direction] == [False, True]


@pytest.mark.parametrize("options", [{}, {"criterion": "aic"}, {"window": 2000}, {"window": 48}])
@pytest.mark.parametrize("outage", [np.s_[3400:], np.s_[:600], np.s_[2600:3200]])
def test_a_switch_is_found_despite_an_outage_with_any_window_or_criterion(outage, options):
    frame = switched_on()
    frame.iloc[outage, 4] = np.nan
    if options.get("window") == 48:
        frame = frame[["A", "B", "E"]]  # three hundred windows
    result = rolling_graphs(frame, jobs=1, **QUICK | options)
    ((a, b, change, time),) = result.switches.itertuples(index=False)
    assert ((a, b), change) == (NEW_EDGE, "appears")
    assert abs(time - frame.index[2000]) < pd.Timedelta(days=5)
    assert ("Not recorded: E" in result.summary) == (None in (outage.start, outage.stop))


def test_the_switch_before_the_outage(reference_data):
    result = rolling_graphs(read(reference_data / "small" / "switch_then_outage.csv"), jobs=1)
    assert result.summary.startswith("valve–temp appears around 2023-07-0")


@pytest.mark.parametrize(("window", "words"), [("70d", "blurs"), ("2d", "too short")])
def test_an_unsuitable_window_is_named_with_one_that_suits(window, words):
    result = rolling_graphs(steady(), window, jobs=1)
    assert words in result.window_advice and result.window_advice in result.notes
    assert not rolling_graphs(steady(), result.better_window, jobs=1).window_advice


def test_the_chart_and_the_download_tell_an_outage_from_no_edge(tmp_path):
    frame = switched_on()
    frame.iloc[3200:, 4] = np.nan
    traces = {trace.name: trace for trace in rolling_graphs(frame, jobs=1, **QUICK).plot().data}
    assert traces["Not recorded"].marker.pattern.shape and not traces["No edge"].marker.pattern.shape
    assert list(traces["Switch"].y) == [0]

    frame.to_csv(tmp_path / "a.csv")
    assert run("rolling", tmp_path / "a.csv", "--plain", "--jobs", 1, "--csv", tmp_path / "out.csv").status == 0
    row = pd.read_csv(tmp_path / "out.csv", index_col=[0, 1]).loc[NEW_EDGE]
    windows = row.filter(like=" to ")
    assert row["change"] == "appears" and row["switch_time"].startswith("2024-03-2")
    assert windows.iloc[0] == 0 and np.isnan(windows.iloc[-1]) and windows.index[0].startswith("2024-01-01")


def test_a_steady_graph_and_a_passing_edge_are_no_switches():
    assert rolling_graphs(steady(), jobs=1).switches.empty
    frame = with_new_edge(4000)
    frame[1000:3400] = PROCESS.sample(2400).to_numpy()
    assert rolling_graphs(frame, jobs=1, **QUICK).switches.empty


def test_a_window_gives_the_graph_of_its_rows_alone():
    frame = switched_on()
    result = rolling_graphs(frame, "25d", jobs=1, **QUICK)
    start, _, end = result.windows.iloc[-3]
    alone = rank_graphs(frame[start - pd.Timedelta(hours=result.lag) : end], plain=True, lags=result.lag).best.graph
    assert result.window_rows == 600
    graph = result.graph(-3)
    assert set(map(frozenset, graph.edges)) == set(map(frozenset, alone.edges))
    for edge in CHAIN:
        assert graph.edges[edge]["strength"] == pytest.approx(alone.edges[edge]["strength"], abs=1e-3)


def test_an_outage_is_unknown_and_no_switch():
    frame = PROCESS.sample(3000)
    frame.iloc[1500:, 0] = np.nan
    result = rolling_graphs(frame, jobs=1, **QUICK)
    row = next(row for row in as_json(result)["pairs"] if row["pair"] == ["A", "B"])
    assert row["strengths"][0] > 0 and row["strengths"][-1] is None
    assert result.switches.empty


def test_a_channel_that_rests_for_a_while_does_not_spoil_the_other_edges():
    frame = PROCESS.sample(4000)
    frame.iloc[:1500, 4] = 0.0
    assert all(rolling_graphs(frame, jobs=1, **QUICK).graph(0).has_edge(*edge) for edge in CHAIN)


@pytest.mark.parametrize("rows", [60, 300])
def test_the_default_window_suits_short_series_without_times(rows):
    result = as_json(rolling_graphs(PROCESS.sample(rows).to_numpy(), jobs=1, **QUICK))
    assert len(result["windows"]) >= 3 and result["windows"][-1]["end"] == rows - 1


@pytest.mark.parametrize(
    ("window", "message"),
    [("soon", "cannot be understood"), (5, "holds 5 rows"), ("2y", "Choose one of")],
)
def test_bad_windows_are_explained(window, message):
    with pytest.raises(DataError, match=message):
        rolling_graphs(steady(), window)


def test_a_length_of_time_needs_times():
    with pytest.raises(DataError, match="no times"):
        rolling_graphs(PROCESS.sample(500).to_numpy(), "3d", **QUICK)
