"""The Data page's figures and tables."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from cigraph.dashboard.controls import choose_view, viewed
from cigraph.dashboard.overruling import in_words, transform_control
from cigraph.dashboard.state import current
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.dashboard.widgets import show_figure
from cigraph.errors import DataError
from cigraph.figures import series as figures
from cigraph.preparation.directions import part_names
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.table import within_span
from cigraph.reading.result import Reading
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import counted

VIEWS = ("Before and after", "What was removed", "Cycles", "Coverage", "Down-weighted periods")


def channels_in_use(reading: Reading) -> list[str]:
    return list(current().question(PreparationSettings).settings.changed().get("channels", reading.selected))


def extent(reading: Reading) -> str:
    """The size of the files, and of the part between From and To."""
    part = _chosen_span(reading)
    if len(part.frame) == len(reading.frame):
        return _size_of(reading)
    return f"From and To leave {_size_of(part)} The files hold {_size_of(reading)}"


def _chosen_span(reading: Reading) -> Reading:
    try:
        return replace(reading, frame=within_span(reading.frame, current().settings(PreparationSettings)))
    except DataError:  # the preparation tells of it
        return reading


def _size_of(reading: Reading) -> str:
    size = f"{counted(len(reading.frame), 'row')} and {counted(reading.frame.shape[1], 'channel')}"
    if reading.start is None or reading.end is None:
        return f"{size}, without times: the rows are taken as evenly spaced."
    spelling = "%Y-%m-%d" if reading.step is None or reading.step.days else "%Y-%m-%d %H:%M"
    return f"{size}, from {reading.start:{spelling}} to {reading.end:{spelling}}."


def draw_views(prepared: Prepared) -> None:
    view = choose_view("View", VIEWS, "data_view")
    if view == "Coverage":
        show_figure(figures.coverage_figure(prepared), "coverage")
        st.caption("The share of usable readings. Gaps and readings that were set aside are faint.")
    elif view == "What was removed":
        show_figure(figures.variance_figure(prepared), "variance")
        st.caption(
            "The share of each channel's variance that each step took out, in turn. The graph is drawn from the blue "
            "part. Shares are measured after any transform."
        )
    elif view == "Down-weighted periods":
        _draw_periods(prepared)
    else:
        left, right = st.columns(2)
        names = prepared.all_channels
        channel = viewed(left.selectbox, "Channel", "shown_channel", names[0], options=names)
        series = prepared.holding(channel)
        with right:
            transform_control(dict(series.made_from).get(channel, channel))
        if view == "Cycles":
            _draw_cycles(series, channel)
        else:
            show_figure(figures.series_figure(series, channel, 430), "series")


def draw_channel_table(reading: Reading, prepared: Prepared | None) -> None:
    """Every column of the files, and what became of it."""
    fates = dict.fromkeys(channels_in_use(reading), "Chosen")
    if prepared:
        fates |= _fates(prepared)
    table = _chosen_span(reading).table
    fate = [fates.get(name, "Not used; choose it in the sidebar") for name in table["name"]]
    columns = {
        "Channel": table["name"],
        "Valid readings": table["valid"],
        "Mean": table["mean"],
        "What became of it": fate,
    }
    st.dataframe(pd.DataFrame(columns), hide_index=True, key="channel_table")
    if reading.ignored:
        st.markdown("Not read as channels, which you can overrule under Reading:")
        bullets(f"{name}: {reason}" for name, reason in reading.ignored)


def _fates(prepared: Prepared) -> dict[str, str]:
    """By the table's own columns."""
    fates = {name: f"Left out: {reason}" for name, reason in prepared.left_out}
    for column in map(str, prepared.table.columns):
        if part_names(column)[0] in fates:
            fates[column] = fates[part_names(column)[0]]
    for name in prepared.all_channels:
        series = prepared.holding(name)
        kind, column = series.transforms[series.channels.index(name)], dict(series.made_from).get(name, name)
        details = [
            "its east and north parts" if column != name else "",
            in_words(kind).lower() if kind != "none" else "",
            "at its own, slower step" if name not in prepared.channels else "",
        ]
        fates[column] = ": ".join(filter(None, ["Used", ", ".join(filter(None, details))]))
    return fates


def _draw_cycles(prepared: Prepared, channel: str) -> None:
    if not prepared.cycles[:, prepared.channels.index(channel)].any():
        st.info(as_markdown(f"No cycle was removed from {channel}."))
        return
    spare, chart = len(prepared.values) - figures.cycle_excerpt(prepared), st.container()
    share = (
        viewed(st.slider, "Move through the series", "cycle_place", 50, min_value=0, max_value=100, format="%d%%")
        if spare
        else 0
    )
    with chart:
        show_figure(figures.cycle_figure(prepared, channel, spare * share // 100, 340), "cycles")


def _draw_periods(prepared: Prepared) -> None:
    periods = prepared.downweighted_periods().sort_values("weight")
    if periods.empty:
        st.info("No period has less than half the usual weight.")
        return
    st.caption(
        f"{counted(len(periods), 'period')} had less than half the usual weight, so that a few spikes cannot make an "
        "edge on their own. The lowest weights come first."
    )
    weight = st.column_config.NumberColumn("Lowest weight", format="%.3f")
    names: dict[str, Any] = {"start": "From", "end": "To", "rows": "Rows", "weight": weight}
    st.dataframe(periods, hide_index=True, column_config=names, height=440, key="periods_table")
