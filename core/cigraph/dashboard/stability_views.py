"""The views of the Stability page. Each questions the model that is chosen on the Graph or the Penalty page."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from cigraph.analysis.question import Topic
from cigraph.analysis.source import InputFile, Source
from cigraph.dashboard.asking import ask
from cigraph.dashboard.controls import chosen, control, show_value, viewed
from cigraph.dashboard.state import choose, current, look_at, update
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.dashboard.uploads import drop_zone
from cigraph.dashboard.widgets import offer_csv, show_figure
from cigraph.figures import stability as figures
from cigraph.figures.checks import CHECK_FIGURES
from cigraph.figures.names import short_names
from cigraph.figures.placement import Positions
from cigraph.model.base import Model
from cigraph.reading.sources import Upload
from cigraph.reporting.drawing import drawing_of
from cigraph.result import pairs_in
from cigraph.settings.stability import (
    BatchSettings,
    BootstrapSettings,
    CheckSettings,
    ComparisonSettings,
    RollingSettings,
)
from cigraph.stability.batch import Batch
from cigraph.stability.checks import QUESTIONS
from cigraph.stability.groups import CALENDAR_GROUPS
from cigraph.stability.result import Finding
from cigraph.stability.rolling import Rolling
from cigraph.words import moment

MANY_CHANNELS = 15  # from here a resample takes a good part of a second, so fewer are drawn at first
FILE = "file"
GROUPINGS = {
    "time": "Before and after",
    "season": "Winter and summer",
    "daytime": "Day and night",
    "weekend": "Weekday and weekend",
    FILE: "This and another file",
}
BADGES = {"good": ":green-badge[Good]", "fair": ":orange-badge[Fair]", "poor": ":red-badge[Poor]"}


def solid_edges(model: Model) -> None:
    is_new = "resamples" not in current().choices and current().get(BootstrapSettings) is None
    if is_new and len(model.channels) >= MANY_CHANNELS:
        choose(resamples=50)
    words, controls = st.columns([6, 1], vertical_alignment="center")
    with controls:
        control(st.selectbox, "resamples", "Resamples", options=[50, 200, 1000], help=None)
    with words:
        result = _answer(BootstrapSettings)
    left, right = st.columns(2)
    with left:
        show_figure(figures.inclusion_figure(result, _positions(model)), "inclusion", _select_pair)
    with right:
        show_figure(figures.interval_figure(result), "intervals", _select_pair)
    st.caption(
        f"The graph was chosen again on {len(result.estimates):,} resamples: copies of the series, pieced together "
        f"from random stretches of it. {result.lag_sentence} Click an edge for its spectra."
    )
    pairs = pairs_in(result.table)
    labels = short_names(model.channels)
    look = {"format_func": lambda pair: " – ".join(labels[name] for name in pair), "width": 420}
    pair = viewed(st.selectbox, "Spectra of", "stability_pair", pairs[0], options=pairs, **look)
    show_figure(figures.band_figure(result, *pair), "bands")
    st.caption("Solid lines are measured and dashed ones are the model's. The bands hold 90% of the resampled models.")
    _details(result)


def over_time(model: Model) -> None:
    words, controls = st.columns([5, 1], vertical_alignment="center")
    with controls:
        control(st.text_input, "window", "Window", placeholder="automatic")
    with words:
        result = _answer(RollingSettings)
    if result.window_advice:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(as_markdown(result.window_advice))
            if better := result.better_window:
                st.button(f"Use {better}", key="better_window", on_click=choose, kwargs={"window": better})
    if (result.strengths > 0).any():
        _windows(result, model)
    else:
        st.info("No pair has an edge in any window, so there is nothing to chart.")
    st.caption(as_markdown(result.own_notes[-1]))
    offer_csv(result.tables()["pairs_over_time"], "windows and switches")
    _details(result)


def _windows(result: Rolling, model: Model) -> None:
    spans = result.spans
    left, right = st.columns([3, 2])
    with right:
        span = viewed(st.select_slider, "The graph in one window", "shown_window", spans[0], options=spans)
        window, strongest = spans.index(span), np.nanmax(result.strengths, initial=0)
        graph = figures.plain_graph(
            result.graph(window), _positions(model), strongest, result.switches, "Switches", 380
        )
        show_figure(graph, "window_graph")
    with left:
        show_figure(figures.heat_map(result, window), "over_time")


def compared(model: Model) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _group_controls(model.prepared.index)
    if current().compares_second and not current().second:
        return
    result = _answer(ComparisonSettings)
    left, right = st.columns([3, 2])
    with left:
        show_figure(figures.difference_figure(result), "differences")
    strongest, differing = result.table[["strength_1", "strength_2"]].max(axis=None), result.table.query("differs")
    tabs = right.tabs([as_markdown(name) for name in result.names])
    for number, graph in enumerate(result.graphs):
        with tabs[number]:
            figure = figures.plain_graph(graph, _positions(model), strongest, differing, "Differs", 400)
            show_figure(figure, f"group_{number}")
    if result.second_table is not None and (chosen("start") or chosen("end")):
        st.caption("From and To apply to the first series only. The second is used whole.")
    st.caption(
        "A link can differ in strength, sign or delay. If none really differs, the risk of flagging any pair is "
        f"{chosen('level'):.2%}".replace(".00%", "%")
        + ". An edge in only one graph is no proof of a difference."
    )
    _details(result)


def model_checks(model: Model) -> None:
    result = _answer(CheckSettings)
    remedies = {step.check: step.remedy for step in result.steps}
    for column, row in zip(st.columns(3, border=True), result.table.itertuples(), strict=True):
        column.markdown(f"**{QUESTIONS[row.check]}** {BADGES[row.verdict]}\n\n{as_markdown(row.finding)}")
        if row.next_step:
            column.markdown(f"**Next step:** {as_markdown(row.next_step)}")
        if remedy := remedies.get(row.check):
            column.button("Apply this step", key=f"mend_{row.check}", on_click=choose, kwargs=remedy.choices)
    look = {"options": list(QUESTIONS), "format_func": QUESTIONS.get, "required": True, "label_visibility": "collapsed"}
    check = viewed(st.segmented_control, "Chart", "shown_check", result.worst, **look)
    show_figure(CHECK_FIGURES[check](result), "check")
    test = result.whiteness
    st.caption(
        f"For statisticians: the errors' portmanteau test over {test.lags} lags gives {test.statistic:,.0f} on "
        f"{test.degrees_of_freedom:,} degrees of freedom, p = {test.p_value:.2g} "
        f"(robust to storms: {test.robust_p_value:.2g}). "
        f"The largest root is {result.largest_root:.3f}."
    )


def each_alone() -> None:
    result: Batch = _answer(BatchSettings)
    left, right = st.columns(2)
    with left:
        if result.graphs:
            show_figure(result.plot(), "consensus")
        st.caption("An edge is drawn where more than half of the series that recorded both channels have it.")
    right.dataframe(result.table, hide_index=True)
    _details(result)


def _answer(topic: Topic) -> Any:
    """The page ends here until there is one."""
    result = ask(topic).or_stop()
    st.markdown(as_markdown(result.summary))
    return result


def _positions(model: Model) -> Positions:
    return drawing_of(current(), model).all_positions


def _group_controls(index: pd.Index) -> None:
    def choose_groups(groups: str) -> None:
        update(lambda analysis: analysis.changed(compares_second=groups == FILE))
        if groups != FILE:
            choose(groups=groups)

    def take(uploads: list[Upload]) -> None:
        second = Source((InputFile(uploads[0].name, uploads[0].content),))
        update(lambda analysis: analysis.with_second(second))

    second, groups = current().second, FILE if current().compares_second else chosen("groups")
    dated = isinstance(index, pd.DatetimeIndex)
    options = [name for name in GROUPINGS if dated or name not in CALENDAR_GROUPS or name == groups]
    show_value(
        st.selectbox, "Groups", "groups", groups, choose_groups, options=options, format_func=GROUPINGS.get, width=240
    )
    if groups == "time":
        middle = moment(index[len(index) // 2]).removeprefix("row ")
        control(st.text_input, "split", "Split at", placeholder=middle, width=200, help=None)
    elif groups == FILE and second:
        label = as_markdown(f"Remove {second.title}")
        st.button(label, key="remove_second", icon=":material/close:", on_click=_remove_second)
    elif groups == FILE:
        drop_zone("A file with the same channels", "second_file", take)


def _remove_second() -> None:
    update(lambda analysis: analysis.with_second(None))


def _select_pair(names: list[str]) -> None:
    if len(names) == 2:
        look_at(stability_pair=tuple(names))


def _details(result: Finding | Batch) -> None:
    tables = result.tables()
    with st.expander("All pairs, and notes"):
        st.dataframe(result.pairs if isinstance(result, Batch) else result.table, hide_index=True)
        with st.container(horizontal=True):
            for name, table in tables.items():
                offer_csv(table, name.replace("_", " "))
        bullets(result.notes)


VIEWS: dict[Topic, tuple[str, Callable[[Model], None]]] = {
    BootstrapSettings: ("Solid edges", solid_edges),
    RollingSettings: ("Over time", over_time),
    ComparisonSettings: ("Compare groups", compared),
    CheckSettings: ("Model checks", model_checks),
}
