from dataclasses import fields

import pandas as pd
import pytest

from cigraph.dashboard.data_views import VIEWS
from cigraph.dashboard.site_views import GROUPINGS
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.reading import ReadSettings
from cigraph.simulation import random_process
from tests.dashboard.driver import analysis_of, find, go_to, open_page, result_of, settle, text_of

TABLE = random_process(3, lag=1).sample(1000)
TABLE["x1"] += 5 * (TABLE.index.hour == 8) + 50


def test_every_decision_has_a_control():
    app = open_page("data", TABLE[["x1"]], TABLE[["x2", "x3"]])
    kinds = (
        app.toggle,
        app.selectbox,
        app.multiselect,
        app.text_input,
        app.number_input,
        app.date_input,
        app.segmented_control,
    )
    keys = {widget.key.partition("--")[0].removesuffix("_day").removesuffix("_0") for kind in kinds for widget in kind}
    keys |= set(GROUPINGS) if "grouping" in keys else set()
    keys |= {"transforms"} if "channel_transform" in keys else set()
    assert {setting.name for kind in (ReadSettings, PreparationSettings) for setting in fields(kind)} <= keys


def test_an_overruled_step_reaches_the_graph_and_can_be_reset():
    app = open_page("data", TABLE)
    assert "daily cycle" in text_of(app)
    find(app.toggle, "remove_cycles").set_value(False)
    find(app.selectbox, "channel_transform").select("log")
    prepared = result_of(settle(go_to(settle(app), "graph")), "Rank").best.prepared
    assert not prepared.cycles.any() and prepared.transforms == ("log", "none", "none")
    assert "--no-remove-cycles" in app.code[0].value and "--transform-channel x1 log" in app.code[0].value
    settle(go_to(app, "data")).button(key="reset_preparation").click()
    assert result_of(settle(app), "Preparation").settings == PreparationSettings()


@pytest.mark.parametrize(("key", "wrong"), [("resample", "soon"), ("time_zone", "Atlantis")])
def test_a_wrong_value_gets_a_message_and_its_control_stays(key, wrong):
    app = open_page("data", TABLE)
    find(app.text_input, key).set_value(wrong)
    assert wrong in settle(app).error[0].value
    find(app.text_input, key).set_value("")
    assert not settle(app).error


def test_it_asks_when_the_file_is_ambiguous():
    times = pd.Index([f"{day:02}/{month:02}/2024" for month in range(1, 11) for day in range(1, 11)], name="time")
    app = open_page("graph", TABLE[:100].set_axis(times))
    assert "One question" in text_of(app)
    app.button(key="answer_0").click()
    assert "One question" not in text_of(settle(app))
    assert analysis_of(app).choices["date_order"] != "auto"


def test_a_role_can_be_changed_beside_the_first_rows():
    app = open_page("data", "Roof\n" + TABLE.to_csv())
    shown = next(table.value for table in app.dataframe if "line" in table.value)
    assert shown["line"].tolist()[:3] == ["1 · left out", "2 · header", "3 · data"]
    find(app.selectbox, "preview_column").select("x2")
    find(settle(app).segmented_control, "column_roles_2").set_value("left out")
    assert result_of(settle(app), "Read").selected == ("x1", "x3")


def test_a_question_shows_its_lines_and_names_options_as_the_screen_does():
    app = open_page("data", pd.concat([TABLE, TABLE + 1]))
    assert "“Columns that name the channel”" in text_of(app) and "the option" not in text_of(app)
    assert [line.split()[0] for line in app.code[0].value.splitlines()] == ["1", "2", "1002"]


@pytest.mark.parametrize("table", [TABLE.tz_localize("UTC"), TABLE.to_csv(index=False)], ids=["zone", "no time"])
def test_every_view_is_drawn(table):
    app = open_page("data", table)
    for view in VIEWS[:3]:
        find(app.segmented_control, "data_view").set_value(view)
        assert len(settle(app).get("plotly_chart")) == 1
