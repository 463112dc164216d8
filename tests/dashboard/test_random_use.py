"""Random sequences of controls, page switches, uploads and cancels."""

import ast
import os
import random
from typing import Literal, get_args, get_origin

import pytest

import cigraph
from cigraph.dashboard.comparison_view import GROUPINGS
from cigraph.dashboard.controls import FIELDS
from cigraph.dashboard.graph.drawing import STRENGTH_STEPS
from cigraph.dashboard.stability_views import VIEWS
from cigraph.settings.reading import ReadSettings
from cigraph.simulation import random_process
from tests.dashboard.driver import (
    AWKWARD_NAMES,
    ROOT,
    analysis_of,
    drawn_links,
    go_to,
    look_at,
    open_page,
    result_of,
    settle,
    upload,
    workspace_of,
)

GAPPY = random_process(4, seed=2).sample(400).set_axis(AWKWARD_NAMES[:4], axis=1) + 20
TABLES = [random_process(4).sample(500), GAPPY.mask(GAPPY > 21.5), GAPPY.to_csv(index=False), "no table"]
TEXTS = ["", "", "2h", "2", "UTC", "nonsense", ";", "%Y"]
# AppTest tells only the labels of options, and wants their values.
VALUES = {name: get_args(setting.type) for name, setting in FIELDS.items() if get_origin(setting.type) is Literal}
VALUES |= {
    "min_strength": STRENGTH_STEPS,
    "rule": ["free", "force", "forbid"],
    "channel_transform": VALUES["transform"],
}
VALUES |= {
    "resamples": [50],
    "stability_view": [topic.__name__ for topic in VIEWS],
    "lesson": ["2 Time", "5 Fake edges"],
}
NOT_BY_LABEL = ("stability_pair", "lambda1")  # their pages' tests move these
PAGES = [page.stem for page in sorted(ROOT.glob("pages/*.py"))]
SEEDS = range(int(os.environ.get("CIGRAPH_RANDOM_SEEDS", "2")))


def key_of(widget):
    return (widget.key or "").partition("--")[0]


def _value_of(widget, label):
    numeric = key_of(widget) in ("periods", "lambda2", "training_rows", "penalty") and label != "auto"
    return ast.literal_eval(label) if numeric else label


def act(app, draw):
    """Change one thing, and say what."""
    buttons = [button for button in app.button if not button.key.startswith("remove_")]
    kinds = [app.selectbox, app.multiselect, app.toggle, app.segmented_control, buttons, app.text_input]
    kinds += [app.number_input, app.date_input, app.select_slider]
    own = [[widget for widget in kind if not widget.disabled and key_of(widget) not in NOT_BY_LABEL] for kind in kinds]
    widget = draw.choice(draw.choice([kind for kind in own if kind]))
    if widget.type == "button":
        widget.click()
    elif widget.type == "multiselect":
        widget.set_value(draw.sample(widget.options, draw.randint(0, min(3, len(widget.options)))))
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type == "text_input":
        widget.set_value(draw.choice(TEXTS))
    elif widget.type == "number_input":
        widget.set_value(draw.choice([2, 7] if key_of(widget) == "horizon" else [None, 2, 7]))
    elif widget.type == "date_input":
        widget.set_value(widget.min + draw.random() * (widget.max - widget.min))
    elif key_of(widget) == "groups":
        widget.set_value(draw.choice([name for name, label in GROUPINGS.items() if label in widget.options]))
    else:
        widget.set_value(
            draw.choice(VALUES.get(key_of(widget)) or [_value_of(widget, label) for label in widget.options])
        )
    return widget.key


def expected_links(source, choices, ranking):
    """The library's answer for the file and for the choices that the controls hold."""
    options = {kind: {} for kind in ("read", "prepare")}
    for name, value in choices.items():
        if name in FIELDS and hasattr(ranking.best.prepared.settings, name):
            options["prepare"][name] = value
        elif name in FIELDS and hasattr(ReadSettings, name):
            options["read"][name] = value
    reading = cigraph.inspect(*source.uploads, **options["read"])
    wanted = [name for name in options["prepare"].pop("channels", ()) if name in reading.frame] or reading.selected
    frame = reading.frame[
        [name for name in dict.fromkeys([*wanted, *choices.get("adjust", ())]) if name in reading.frame]
    ]
    options["prepare"]["keep"] = [name for name in choices.get("keep", ()) if name in frame]
    options["prepare"]["transforms"] = [pair for pair in choices.get("transforms", ()) if pair[0] in frame]
    assert (ranking.settings.lags, ranking.settings.criterion) == (
        choices.get("lags", "auto"),
        choices.get("criterion", "bic"),
    )
    best = cigraph.rank_graphs(frame, **options["prepare"], **ranking.settings.changed()).best
    assert ranking.best.score == pytest.approx(best.score)
    return set(map(frozenset, best.edges))


@pytest.mark.parametrize("seed", SEEDS)
def test_no_exception_and_no_stale_graph(seed):
    draw, table, checked = random.Random(seed), TABLES[seed % 3], 0
    app = open_page("graph", table)
    assert len(PAGES) == 7
    for page in draw.sample(PAGES, len(PAGES)):
        settle(go_to(app, page))
        for _ in range(4):
            if draw.random() < (0.4 if app.error else 0.1):
                table = draw.choice([other for other in TABLES if other is not table])
                upload(app, table)
            else:
                print(page, act(app, draw))
            assert not app.run().exception, app.exception[0].stack_trace
            if draw.random() < 0.5:  # otherwise the next move meets a job in progress
                settle(app)
        look_at(app, panel=draw.choice(["One pair", "Ranked graphs"]), view="Graph")
        if not settle(go_to(app, "graph")).error and "Cancelled" not in str(app.caption.values):
            workspace_of(app).update(lambda analysis: analysis.choose(centre=None, min_strength=0.0))
            if settle(app).get("plotly_chart"):
                analysis = analysis_of(app)
                assert drawn_links(app) == expected_links(analysis.source, analysis.choices, result_of(app, "Rank"))
                checked += 1
    assert checked
