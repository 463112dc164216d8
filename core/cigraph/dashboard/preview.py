"""A file's first rows as written, with the role of each line and column. A click picks those to change."""

from collections.abc import Sequence
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import pandas as pd
import streamlit as st

from cigraph.dashboard.controls import show_value, viewed
from cigraph.dashboard.labels import LABELS
from cigraph.dashboard.overruling import choose_for
from cigraph.dashboard.state import look_at
from cigraph.reading.result import Preview
from cigraph.settings.reading import COLUMN_ROLES, LINE_ROLES

_MOST_COLUMNS = 200
_FAINT = "color: #8a8f98"
# Translucent, so that they suit the light and the dark theme.
_TINTS = {"time": "#0072b2", "channel": "#009e73", "site": "#cc79a7", "parameter": "#cc79a7", "flag": "#e69f00"}


def draw_previews(previews: Sequence[Preview]) -> None:
    by_file = {preview.file: preview for preview in previews if preview.rows}
    if not by_file:
        return
    file = next(iter(by_file))
    if len(by_file) > 1:
        file = viewed(st.selectbox, "File", "preview_file", file, options=list(by_file))
    preview = by_file[file]
    scope = " A change holds for all files." if len(by_file) > 1 else ""
    st.caption(f"The first rows as they are written. Click a cell to change the role of its column or its line.{scope}")
    _draw_cells(preview)
    of_columns, of_lines = st.columns([3, 2], gap="large")
    with of_columns:
        _role_control(
            "Column", "column_roles", dict(zip(preview.columns, preview.column_roles, strict=True)), COLUMN_ROLES
        )
    with of_lines:
        _role_control(
            "Line", "line_roles", dict(zip(map(str, preview.lines), preview.line_roles, strict=True)), LINE_ROLES
        )


def _draw_cells(preview: Preview) -> None:
    columns = islice(zip_longest(*preview.rows, fillvalue=""), _MOST_COLUMNS)
    cells = pd.DataFrame({str(place): column for place, column in enumerate(columns)}, range(len(preview.rows)))
    roles = dict(zip(cells, [*preview.column_roles, *["left out"] * cells.shape[1]], strict=False))
    line_roles = pd.Series(preview.line_roles)
    styles = pd.DataFrame({place: _style(role) for place, role in roles.items()}, cells.index)
    styles[line_roles == "header"] += "; font-weight: bold"
    styles[line_roles == "left out"] = _FAINT
    cells.insert(0, "line", [f"{line} · {role}" for line, role in zip(preview.lines, line_roles, strict=True)])

    def clicked() -> None:
        for row, place in st.session_state["preview"].selection.cells:
            look_at(preview_line=str(preview.lines[row]))
            if place.isdecimal() and int(place) < len(preview.columns):
                look_at(preview_column=preview.columns[int(place)])

    headings: dict[str, Any] = {place: st.column_config.TextColumn(role) for place, role in roles.items()}
    st.dataframe(
        cells.style.apply(lambda _: styles, axis=None, subset=list(roles)),
        key="preview",
        hide_index=True,
        row_height=25,
        height=37 + 25 * min(len(cells), 13),
        column_config=headings | {"line": st.column_config.TextColumn("line", pinned=True)},
        on_select=clicked,
        selection_mode="single-cell",
    )


def _style(role: str) -> str:
    return f"background-color: {_TINTS[role]}26" if role in _TINTS else _FAINT


def _role_control(noun: str, setting: str, roles: dict[str, str], offered: Sequence[str]) -> None:
    """Pick a column or a line, also without a mouse, and say what it is."""
    if not roles:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked = viewed(
            st.selectbox,
            noun,
            f"preview_{noun.lower()}",
            next(iter(roles)),
            options=list(roles),
            width=170 if noun == "Column" else 90,
        )
        # A key for each, or the role of the last one picked would pass for a change.
        key, change = f"{setting}_{list(roles).index(picked)}", partial(choose_for, setting, picked)
        show_value(st.segmented_control, LABELS[setting], key, roles[picked], change, options=offered, required=True)
