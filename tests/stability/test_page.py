import multiprocessing
import time

import numpy as np
import pandas as pd

from benchmarks.conditions import series
from cigraph import bootstrap_graph, check_model, compare_groups, rolling_graphs
from cigraph.dashboard.stability_views import VIEWS
from cigraph.figures import stability as figures
from cigraph.figures.checks import forecast_figure
from cigraph.figures.placement import ring_layout
from cigraph.progress import Progress
from cigraph.simulation import random_process
from tests.dashboard.driver import as_file, figure_of, find, go_to, look_at, open_page, settle, text_of
from tests.stability.series import PROCESS, QUICK, switched_on, with_new_edge


def view(app, name):
    return look_at(app, stability_view=next(topic.__name__ for topic in VIEWS if VIEWS[topic][0] == name))


def test_each_view_answers_its_question():
    processes = set(multiprocessing.active_children())
    app = open_page("stability", switched_on(3000))
    assert "Solid edges, found in at least 90%" in text_of(app)
    assert set(multiprocessing.active_children()) <= processes

    assert "A–E appears around" in text_of(view(app, "Over time"))
    first = app.get("plotly_chart")[1].proto.spec
    app.select_slider[0].set_value(app.select_slider[0].options[-1])
    assert "A – E" not in first.replace("\\u2013", "–")
    assert "A – E" in settle(app).get("plotly_chart")[1].proto.spec.replace("\\u2013", "–")
    find(app.text_input, "window").set_value("soon")
    assert "cannot be understood" in text_of(settle(app))

    assert "onward): A–E" in text_of(view(app, "Compare groups"))
    find(app.selectbox, "groups").set_value("file")
    find(settle(app).file_uploader, "second_file").set_value(as_file(with_new_edge(1500), "later.csv"))
    assert "table.csv against later.csv" in text_of(settle(app))

    assert "The model is stable" in text_of(view(app, "Model checks"))


def test_noise_without_times_has_views_too():
    noise = pd.DataFrame(np.random.default_rng(0).standard_normal((300, 3)), columns=list("abc"))
    app = open_page("stability", noise.to_csv(index=False))
    find(app.selectbox, "lags").select("1-2")  # at lag 0 an edge is so cheap that some window has one
    settle(app)
    assert "The graph has no edges" in text_of(app)
    assert "No edge clearly switches" in text_of(view(app, "Over time"))
    assert "nothing to chart" in text_of(app) and not app.get("plotly_chart")
    assert "No pair differs" in text_of(view(app, "Compare groups"))
    assert "No pair has an edge in either group" in str(figure_of(app, "differences"))
    assert find(app.selectbox, "groups").options == [
        "Before and after",
        "A channel, low and high",
        "This and another file",
    ]


def test_a_button_applies_the_next_step_of_a_failed_check():
    frame = switched_on(1500)[:750]
    frame["E"] += 0.8 * frame["A"].shift(10).fillna(0)
    app = open_page("graph", frame)
    find(app.selectbox, "lags").select("1-2")
    settle(go_to(view(settle(app), "Model checks"), "stability"))
    assert "Poor" in text_of(app) and "Next step" in text_of(app)
    app.button(key="mend_errors").click()
    assert "Poor" not in text_of(settle(app))


def test_cancelling_before_any_result_promises_nothing(monkeypatch):
    def endless(model, settings, parallel, progress):
        while True:
            progress(Progress("Searching each window"))
            time.sleep(0.01)

    monkeypatch.setattr("cigraph.analysis.question.roll", endless)
    app = view(open_page("graph", with_new_edge(400)), "Over time")
    go_to(app, "stability").run().button(key="cancel_finding").click().run()
    assert "before there was anything to show" in text_of(app) and "until then" not in text_of(app)


def test_names_stay_text_in_figures():
    frame = switched_on(1500).rename(columns={"A": "<a>%{x}"})
    drawn = [
        figures.interval_figure(bootstrap_graph(frame, 20, jobs=1, **QUICK)),
        figures.heat_map(rolling_graphs(frame, jobs=1, **QUICK), 0),
        figures.difference_figure(compare_groups(frame, **QUICK)),
        forecast_figure(check_model(frame, **QUICK)),
    ]
    for text in (str(figure.update_traces(customdata=None).to_dict()) for figure in drawn):
        assert "&lt;a&gt;" in text and "<a>" not in text and "%{x}" not in text


def test_a_crowded_graph_drops_its_labels_and_lists_only_the_strongest_pairs():
    result = bootstrap_graph(random_process(12).sample(300), 20, jobs=1, **QUICK | {"lags": 1, "criterion": "aic"})
    graph = figures.inclusion_figure(result, ring_layout(result.model.graph))
    assert "text" not in [trace.mode for trace in graph.data]
    assert len(figures.interval_figure(result).layout.yaxis.ticktext) == figures.MOST_ROWS


def test_findings_for_the_report_belong_to_the_ranking_on_screen():
    app = view(open_page("graph", switched_on(1500)), "Model checks")
    settle(go_to(app, "stability"))
    assert "Stability page: so far 1." in text_of(settle(go_to(app, "graph")))
    find(app.selectbox, "lags").select("1-2")
    assert "Stability page: so far 0." in text_of(settle(app))


def test_conditions_are_offered_as_the_data_have_them():
    frame = series(3, "wind", 0.8, 1500).drop(columns=["C", "D"]).assign(state=["warm"] * 500 + ["cold"] * 1000)
    app = view(open_page("graph", frame), "Compare groups")
    find(settle(go_to(app, "stability")).selectbox, "groups").set_value("direction")
    assert "(4 groups by wind_dir): A–E" in text_of(settle(app)).replace("\\", "")
    assert "barpolar" in str(figure_of(look_at(app, compared_view="Levels"), "level"))
    find(look_at(app, compared_view="Pair by pair").selectbox, "pair_b").set_value("B")
    find(settle(app).selectbox, "groups").set_value("labels")
    assert "state = warm against state = cold" in text_of(settle(app)).replace("\\", "")
    assert find(app.selectbox, "pair_b").value == "B"
    find(app.selectbox, "groups").set_value("number")
    find(settle(app).text_input, "at").set_value("-0.5, 0.5")
    assert "3 groups by A" in text_of(settle(app))
    find(app.selectbox, "groups").set_value("time")
    assert "onward" in text_of(settle(app))


def test_stations_have_a_view_of_their_own():
    assert len(find(open_page("stability", with_new_edge(200)).segmented_control, "stability_view").options) == 4
    sites = {"North": PROCESS.sample(600, 1), "East": PROCESS.sample(600, 2), "South": with_new_edge(600)}
    table = pd.concat([frame[list("ABE")].assign(station=name) for name, frame in sites.items()])
    app = look_at(open_page("data", table), stability_view="BatchSettings")
    assert "South adds A–E" in text_of(settle(go_to(app, "stability")))
    assert "Each station alone" in find(app.segmented_control, "stability_view").options
