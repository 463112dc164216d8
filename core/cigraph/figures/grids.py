"""A number for each row and each group or source, as shaded cells."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from cigraph.figures.names import hover_text, lines_of, short_names, tick_hovers
from cigraph.figures.style import SEQUENTIAL, literal, new_figure, small_title
from cigraph.model.space import Pair
from cigraph.numerics import Floats

MOST_LINES = 16  # of one grid
MOST_WRITTEN = 8  # with more columns, the cells are too narrow for their numbers
NAME_LETTERS = 24
SIGNED = [[0, "rgba(213,94,0,0.8)"], [0.5, "rgba(135,147,160,0.05)"], [1, "rgba(42,134,196,0.8)"]]


def pair_labels(pairs: Sequence[Pair], channels: Sequence[str]) -> dict[str, str]:
    """Each pair's full name, and the one that fits beside a grid."""
    short = short_names(channels, NAME_LETTERS)
    return {f"{a} – {b}": f"{short[a]} – {short[b]}" for a, b in pairs}


def grid_figure(
    shades: Floats,
    texts: Sequence[Sequence[str]],
    rows: dict[str, str],
    columns: Sequence[str],
    caption: str,
    *,
    signed: bool = False,
    bold: Sequence[bool] = (),
) -> go.Figure:
    """`shades` run from 0, or from −1 if `signed`, to 1. `rows` holds each row's full name and its label."""
    marked = list(bold) or [False] * len(rows)
    labels = [f"<b>{literal(x)}</b>" if mark else literal(x) for x, mark in zip(rows.values(), marked, strict=True)]
    fixed = {"fixedrange": True, "showgrid": False, "tickfont": {"size": 12}}
    yaxis = fixed | {"tickvals": list(range(len(rows))), "ticktext": labels, "range": [len(rows) - 0.5, -0.5]}
    is_written = len(columns) <= MOST_WRITTEN
    short = short_names(columns, 40 if is_written else 16).values()
    # A sector's degrees go under its point of the compass.
    lines = [[line for part in re.split(r" (?=\()", name) for line in lines_of(part, 14)] for name in short]
    heads = ["<br>".join(map(literal, each)) if is_written else literal(" ".join(each)) for each in lines]
    xaxis = fixed | {"tickvals": list(range(len(columns))), "ticktext": heads, "side": "top"}
    xaxis |= {"tickangle": 0 if len(columns) <= 4 else None, "tickfont": {"size": 11}}
    cells: dict[str, Any] = {
        "type": "heatmap",
        "z": np.clip(shades, -1, 1),
        "zmin": -1 if signed else 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": SIGNED if signed else [SEQUENTIAL[0], SIGNED[-1]],
        "showscale": False,
        "hovertext": [
            [f"{hover_text(row)}<br>{hover_text(column)}: {text}" for column, text in zip(columns, line, strict=True)]
            for row, line in zip(rows, texts, strict=True)
        ],
        "hoverinfo": "text",
    }
    if is_written:
        cells |= {"text": [list(line) for line in texts], "texttemplate": "%{text}", "textfont": {"size": 12}}
    hovers = tick_hovers(yaxis, list(rows), "left")
    below = {"x": 1, "y": 0, "xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "top", "yshift": -4}
    notes = [*hovers, below | small_title(caption) | {"showarrow": False}]
    height = (90 if is_written else 130) + 23 * max(len(rows), 3)
    return new_figure(height, xaxis=xaxis, yaxis=yaxis, annotations=notes, margin={"b": 30}).add_trace(cells)


def strength_grid(
    strengths: Floats, rows: dict[str, str], columns: Sequence[str], caption: str, bold: Sequence[bool] = ()
) -> go.Figure:
    """Shaded by the root of the strength, or one strong link would leave all others white."""
    texts = [["" if np.isnan(value) else f"{value:.3f}" for value in line] for line in strengths]
    shades = np.sqrt(strengths / np.nanmax(strengths, initial=0.05))
    return grid_figure(shades, texts, rows, columns, caption, bold=bold)


def of_all(shown: int, count: int, noun: str) -> str:
    """The end of a caption, if the grid has no room for every row."""
    return f" ({shown} of {count:,} {noun})" if shown < count else ""
