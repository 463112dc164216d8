"""Small pieces that several pages draw."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from cigraph.figures.style import chart_config
from cigraph.reporting.exports import to_csv

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit makes emoji, icons, links and arrows of these even when they are escaped. An unseen joiner breaks them up.
_SHORTCUTS = re.compile(r":(?=[\w+/-]+:|//)|www(?=\.)|@|[<>~-](?=[=>-])", re.IGNORECASE)


def as_markdown(text: str) -> str:
    """Markdown that shows `text` as it is. Use it on all that may hold a channel's or a file's name."""
    return _PUNCTUATION.sub(r"\\\g<0>", _SHORTCUTS.sub("\\g<0>\u2060", " ".join(text.split())))


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {as_markdown(line)}" for line in lines))


def offer_csv(table: pd.DataFrame, name: str) -> None:
    """A button that saves the table, safe to open in a spreadsheet."""
    file_name = f"{name.replace(' ', '_')}.csv"
    st.download_button(f"Download the {name}", lambda: to_csv(table), file_name, "text/csv", on_click="ignore")


def choose_view(label: str, views: Sequence[str], key: str) -> str:
    """A row of buttons of which one is always down, at first the first."""
    look: dict[str, Any] = {"label_visibility": "collapsed", "persist_state": "session"}
    return st.segmented_control(label, views, default=views[0], required=True, key=key, **look)


def show_figure(figure: go.Figure, key: str, on_click: Callable[[Any], None] | None = None) -> None:
    """Draw a figure that can be saved as `key`. A click hands the point's `customdata` to `on_click`."""

    def clicked() -> None:
        points = [point for point in st.session_state[key].selection.points if "customdata" in point]
        if on_click and points:
            data = points[0]["customdata"]
            on_click(list(data.values()) if isinstance(data, dict) else data)

    config = chart_config(key, st.session_state.get("image_format", "png"))
    st.plotly_chart(
        figure, key=key, config=config, on_select=clicked if on_click else "ignore", selection_mode="points"
    )


def show_table(table: Any, key: str, on_click: Callable[[int], None], **more: Any) -> None:
    """Draw a table. A click anywhere in a row hands that row's number to `on_click`."""

    def clicked() -> None:
        for row, _ in st.session_state[key].selection.cells:
            if row < len(table.index):
                on_click(row)
        # A cell that stayed selected would ignore the next click on it, even once the table has changed.
        st.session_state[key] = {"selection": {"cells": []}}

    st.dataframe(table, key=key, hide_index=True, on_select=clicked, selection_mode="single-cell", **more)
