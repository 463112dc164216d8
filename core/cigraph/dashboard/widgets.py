"""Small pieces that several pages draw."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from cigraph.dashboard.state import current
from cigraph.figures.style import chart_config
from cigraph.reporting.exports import to_csv


def offer_csv(table: pd.DataFrame, name: str) -> None:
    """A button that saves the table, safe to open in a spreadsheet."""
    file_name = f"{name.replace(' ', '_')}.csv"
    st.download_button(f"Download the {name}", lambda: to_csv(table), file_name, "text/csv", on_click="ignore")


def show_figure(figure: go.Figure, key: str, on_click: Callable[[Any], None] | None = None) -> None:
    """Draw a figure that can be saved as `key`. A click hands the point's `customdata` to `on_click`."""

    def clicked() -> None:
        points = [point for point in st.session_state[key].selection.points if "customdata" in point]
        if on_click and points:
            data = points[0]["customdata"]
            on_click(list(data.values()) if isinstance(data, dict) else data)

    config = chart_config(key, current().view.get("image_format", "png"))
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
