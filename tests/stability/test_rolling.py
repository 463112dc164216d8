import numpy as np
import pandas as pd
import pytest

from cigraph import DataError, rank_graphs, rolling_graphs
from tests.stability.series import CHAIN, NEW_EDGE, PROCESS, QUICK, as_json, steady, switched_on, with_new_edge


@pytest.mark.parametrize(("direction", "change"), [(1, "appears"), (-1, "disappears")])
def test_a_switch_is_located_to_within_one_window(direction, change):
    frame = switched_on()
    result = rolling_graphs(frame[::direction].set_axis(frame.index), jobs=1, **QUICK)
    ((a, b, found, time),) = result.switches.itertuples(index=False)
    assert ((a, b), found) == (NEW_EDGE, change)
    assert abs(time - frame.index[2000]) < pd.Timedelta(hours=result.window_rows)
    assert [result.graph(window).has_edge(*NEW_EDGE) for window in (0, -1)][::direction] == [False, True]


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
