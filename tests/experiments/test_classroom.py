"""The page itself, with nothing uploaded."""

import pytest

from tests.dashboard.driver import find, go_to, open_page, settle, text_of


@pytest.mark.parametrize(
    ("lesson", "before", "controls", "after"),
    [
        ("1 Direct links", "no edge joins them", {"chain_shortcut": True}, "the edge appears"),
        ("2 Time", "0 right, 1 false, 2 missed", {"delay_hours": 0}, "both graphs are right"),
        ("3 Your graph", "missed", {"drawn_edges": [], "drawn_rows": 8000}, "Exactly right"),
        ("4 BIC and penalty", "5 right, 4 false", {"kept_edges": 5}, "Exactly right"),
        ("5 Fake edges", "rhythm that they share", {"fake_cause": "A common effect"}, "only once a third channel"),
        ("The papers", "rank n, the relaxation is exact", {"experiment": "Table 1"}, "differ by at most"),
    ],
)
def test_each_lesson_answers_its_controls(lesson, before, controls, after):
    app = open_page("classroom")
    app.session_state["lesson"] = lesson
    assert before in text_of(settle(app))
    assert after not in text_of(app)
    for key, value in controls.items():
        app.session_state[key] = value
    assert after in text_of(settle(app))
    assert app.get("plotly_chart")


def test_the_address_names_the_lesson():
    app = go_to(open_page("data"), "classroom")
    app.query_params["lesson"] = "time"
    assert "Why time matters" in text_of(settle(app))
    find(app.segmented_control, "lesson").set_value("3 Your graph")
    assert "Draw your own graph" in text_of(settle(app))
    assert app.query_params["lesson"] in ("your-graph", ["your-graph"])
