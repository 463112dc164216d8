import re

import numpy as np
import pytest

import cigraph
from benchmarks.time_cases import slow_link
from cigraph.simulation import process_on, random_process
from tests.dashboard.driver import (
    drawn_links,
    figure_of,
    find,
    go_to,
    look_at,
    open_page,
    result_of,
    settle,
    text_of,
    upload,
    workspace_of,
)

CHAIN = process_on("ABCD", ["AB", "BC", "CD"], lag=1).sample(1500)


def links(*pairs):
    return set(map(frozenset, pairs))


def open_pair(app, a, b):
    return look_at(app, panel="One pair", pair=(a, b))


def test_an_upload_gives_its_true_graph_and_the_librarys_numbers():
    app = open_page("graph", CHAIN)
    assert drawn_links(app) == links("AB", "BC", "CD")
    assert "Proved best" in text_of(app) and "3 of 6 pairs" in text_of(app)
    assert list(app.dataframe[0].value["delta"]) == pytest.approx(
        list(cigraph.rank_graphs(CHAIN).table["delta"]), abs=1e-3
    )


def test_the_sidebar_reaches_the_ranking_and_is_forgotten_with_the_data():
    app = open_page("graph", CHAIN)
    find(app.multiselect, "channels").set_value(["A", "C"])
    find(app.selectbox, "lags").select("1-2")
    find(app.date_input, "end_day").set_value(CHAIN.index[1199].date())
    assert drawn_links(settle(app)) == links("AC")
    assert result_of(app, "Rank").lags == (1, 2) and len(result_of(app, "Preparation").values) == 1200
    find(app.multiselect, "adjust").set_value(["B"])
    assert drawn_links(settle(app)) == set()
    assert len(result_of(settle(upload(app, CHAIN[1:])), "Rank").channels) == 4


def test_forbidding_an_edge_shows_its_price_and_can_be_undone():
    app = open_pair(open_page("graph", CHAIN), "B", "A")
    find(app.segmented_control, "rule").set_value("forbid")
    assert frozenset("AB") not in drawn_links(settle(app))
    lags = result_of(app, "Rank").lags
    price = (
        cigraph.rank_graphs(CHAIN, lags, forbid=[("A", "B")]).best.score - cigraph.rank_graphs(CHAIN, lags).best.score
    )
    assert f"costs {price:,.1f} BIC points" in text_of(app)
    app.button(key="release").click()
    assert frozenset("AB") in drawn_links(settle(app))


def test_a_forced_edge_does_not_outlive_its_channel():
    app = open_pair(open_page("graph", CHAIN), "A", "D")
    find(app.segmented_control, "rule").set_value("force")
    assert frozenset("AD") in drawn_links(settle(app))
    find(app.multiselect, "channels").set_value(["A", "B", "C"])
    assert drawn_links(settle(app)) == links("AB", "BC")


def test_the_papers_procedure_adds_the_edge_that_a_shared_cycle_fakes():
    table = process_on("ABC", ["AB"], lag=1).sample(2000)
    table[["A", "C"]] += 6 * (table.index.hour == 8)[:, None]
    app = open_page("graph", table)
    find(app.segmented_control, "view").set_value("Paper's procedure")
    assert re.search(r"adds \d edges? \(A–C", text_of(settle(app)))


def test_the_log_scale_takes_amounts_and_leaves_signed_channels():
    app = open_page("graph", np.exp(CHAIN).assign(D=CHAIN["D"]))
    find(app.segmented_control, "view").set_value("Log scale")
    assert "A log scale for A, B and C" in text_of(settle(app))
    assert links(*workspace_of(app).watches["variant_rank"].job.value.best.edges) == links("AB", "BC", "CD")


def test_a_larger_network_can_be_filtered_centred_and_seen_in_part():
    app = open_page("graph", random_process(22, lag=1).sample(1200))
    graph = result_of(app, "Rank").best.graph
    evidence = result_of(app, "Rank").best.evidence
    find(app.selectbox, "min_strength").set_value(0.05)
    assert drawn_links(settle(app)) == links(*((a, b) for a, b in graph.edges if evidence.row(a, b).strongest >= 0.05))
    hub = max(graph, key=graph.degree)
    find(app.toggle, "fainter").set_value(True)
    find(app.selectbox, "centre").select(hub)
    assert set().union(*drawn_links(settle(app))) == {hub, *graph[hub]}
    find(settle(go_to(app, "spectra")).multiselect, "subset").set_value(["x1", "x2", "x3"])
    assert figure_of(settle(app), "spectra_grid")["layout"]["yaxis"]["ticktext"] == ["x1", "x2", "x3"]


def test_the_copied_python_makes_the_ranking_on_screen(tmp_path, monkeypatch):
    table = CHAIN.assign(E=1.0)
    app = open_page("graph", table)
    find(app.multiselect, "channels").set_value(["A", "C", "D", "E"])
    find(app.multiselect, "adjust").set_value(["B"])
    find(app.selectbox, "criterion").set_value("aic")
    code, names = settle(app).code[1].value, {}
    monkeypatch.chdir(tmp_path)
    table.to_csv("table.csv")
    exec(code, names)
    assert names["ranking"].table.equals(result_of(app, "Rank").table)


BAD = {
    "empty": b"",
    "prose": "Dear colleague,\nthe data will follow next week.\n",
    "one channel": CHAIN[["A"]],
    "five rows": CHAIN[:5],
}


@pytest.mark.parametrize("name", BAD)
def test_unusable_data_gets_a_message_on_every_page(name):
    app = open_page("graph", BAD[name])
    for page in ("graph", "spectra", "data"):
        assert len(settle(go_to(app, page)).error) == 1


def test_a_constant_channel_and_infinite_values_do_not_spoil_the_graph():
    table = CHAIN.assign(E=1.0)
    table.iloc[[5, 700], 0] = np.inf
    assert drawn_links(open_page("graph", table)) == links("AB", "BC", "CD")


def test_channels_that_are_left_out_are_named_above_the_graph():
    app = open_page("graph", CHAIN.assign(copy=CHAIN["A"]))
    assert "Left out copy" in text_of(app).partition("Wider is stronger")[0]


def test_the_simulated_sample_is_held_against_its_true_graph():
    app = open_page("graph", sample="Simulated, known graph")
    assert "gets every pair right" in text_of(app)
    find(open_pair(app, "x1", "x6").segmented_control, "rule").set_value("forbid")
    assert "misses x1–x6" in text_of(settle(app))


def test_a_difference_too_long_for_its_cell_is_counted():
    app = open_page("graph", CHAIN.add_prefix("a very long name for "))
    cells = app.dataframe[0].value["difference"]
    assert cells.str.len().max() < 35 and "adds 1 edge" in list(cells)


def test_the_step_control_draws_one_scale_and_the_picture_of_scales_has_them_all():
    series = slow_link(5)
    series[["A", "B"]] += 1.3 * np.random.default_rng([5, 1]).standard_normal((len(series), 2))
    series["D"] += series["C"].shift(30, fill_value=0)
    app = open_page("graph", series)
    assert drawn_links(app) == links("AB", "CD")
    find(app.segmented_control, "scale").set_value("1h")
    assert drawn_links(settle(app)) == links("CD")
    find(app.segmented_control, "view").set_value("Time scales")
    assert figure_of(settle(app), "graph")["layout"]["xaxis"]["ticktext"] == ["1 hour", "6 hours", "1 day"]
    look_at(app, panel="One pair", pair=("C", "D"), pair_view="By delay")
    assert "C leads D by about 30 hours" in text_of(app)
    assert figure_of(app, "pair_delays")["layout"]["xaxis"]["range"][1] > 30


def test_the_switch_shows_the_other_model_without_searching_again(monkeypatch):
    app = open_page("graph", sample="Simulated, driver and noise")
    assert "This is the underlying network" in text_of(app) and "gets every pair right" in text_of(app)
    assert "Driver 1 reaches 10 of 10 channels" in text_of(look_at(app, panel="Drivers and noise"))
    monkeypatch.setattr("cigraph.analysis.question.rank", lambda *_: 1 / 0)
    app.button(key="switch_model").click()
    assert "as measured" in text_of(settle(app)) and "This graph adds" in text_of(app)
    assert "--model measured" in app.code[0].value
    app.button(key="switch_model").click()
    assert "gets every pair right" in text_of(settle(app))
