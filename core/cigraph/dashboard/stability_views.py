"""The views of the Stability page. Each questions the model that is chosen on the Graph or the Penalty page."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from cigraph.analysis.question import Topic
from cigraph.dashboard.comparison_view import compared
from cigraph.dashboard.controls import control, viewed
from cigraph.dashboard.findings import positions_of, show_details, summarised
from cigraph.dashboard.state import choose, current, look_at
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.widgets import offer_csv, show_figure
from cigraph.figures import stability as figures
from cigraph.figures.checks import CHECK_FIGURES
from cigraph.figures.names import short_names
from cigraph.model.base import Model
from cigraph.result import pairs_in
from cigraph.settings.stability import (
    BootstrapSettings,
    CheckSettings,
    ComparisonSettings,
    RollingSettings,
)
from cigraph.stability.checks import QUESTIONS
from cigraph.stability.rolling import Rolling

MANY_CHANNELS = 15  # from here a resample takes a good part of a second, so fewer are drawn at first
BADGES = {"good": ":green-badge[Good]", "fair": ":orange-badge[Fair]", "poor": ":red-badge[Poor]"}


def solid_edges(model: Model) -> None:
    is_new = "resamples" not in current().choices and current().get(BootstrapSettings) is None
    if is_new and len(model.channels) >= MANY_CHANNELS:
        choose(resamples=50)
    words, controls = st.columns([6, 1], vertical_alignment="center")
    with controls:
        control(st.selectbox, "resamples", "Resamples", options=[50, 200, 1000], help=None)
    with words:
        result = summarised(BootstrapSettings)
    left, right = st.columns(2)
    with left:
        show_figure(figures.inclusion_figure(result, positions_of(model)), "inclusion", _select_pair)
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
    show_details(result)


def over_time(model: Model) -> None:
    words, controls = st.columns([5, 1], vertical_alignment="center")
    with controls:
        control(st.text_input, "window", "Window", placeholder="automatic")
    with words:
        result = summarised(RollingSettings)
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
    show_details(result)


def _windows(result: Rolling, model: Model) -> None:
    spans = result.spans
    left, right = st.columns([3, 2])
    with right:
        span = viewed(st.select_slider, "The graph in one window", "shown_window", spans[0], options=spans)
        window, strongest = spans.index(span), np.nanmax(result.strengths, initial=0)
        graph = figures.plain_graph(
            result.graph(window), positions_of(model), strongest, result.switches, "Switches", 380
        )
        show_figure(graph, "window_graph")
    with left:
        show_figure(figures.heat_map(result, window), "over_time")


def model_checks(model: Model) -> None:
    result = summarised(CheckSettings)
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


def _select_pair(names: list[str]) -> None:
    if len(names) == 2:
        look_at(stability_pair=tuple(names))


VIEWS: dict[Topic, tuple[str, Callable[[Model], None]]] = {
    BootstrapSettings: ("Solid edges", solid_edges),
    RollingSettings: ("Over time", over_time),
    ComparisonSettings: ("Compare groups", compared),
    CheckSettings: ("Model checks", model_checks),
}
