"""Where each channel's variance comes from, and what the common drivers did."""

import math
from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from cigraph.evidence.variance import SOURCES, ExplainedVariance
from cigraph.figures.names import hover_text, name_ticks, tick_hovers
from cigraph.figures.style import (
    BLUE,
    FAINT,
    GOLD,
    GREEN,
    GREY,
    ORANGE,
    PALETTE,
    PINK,
    SKY,
    VIOLET,
    literal,
    new_figure,
)
from cigraph.model.drivers import Drivers

PARTS = {
    "drivers": ("Common drivers", GOLD),
    "neighbours": ("Its neighbours", BLUE),
    "own": ("Its own part", GREEN),
    "noise": ("Sensor noise", GREY),
}
MOST_POINTS = 500


def shares_figure(shares: pd.DataFrame, parts: Mapping[str, tuple[str, str]] = PARTS) -> go.Figure:
    """A bar for each row. `parts` gives each column its words and its colour."""
    names = list(shares.index)
    axis = name_ticks(names) | {"range": [len(names) - 0.5, -0.5], "fixedrange": True, "showgrid": False}
    figure = new_figure(
        90 + (22 if len(names) <= 20 else 15) * len(names),
        barmode="stack",
        xaxis={"range": [0, 1], "tickformat": ".0%", "fixedrange": True},
        yaxis=axis,
        annotations=tick_hovers(axis, names, "left"),
        legend={"traceorder": "normal", "itemclick": False, "itemdoubleclick": False},
    )
    for column, (words, colour) in parts.items():
        if column in shares and shares[column].any():
            hovers = [hover_text(f"{name}: {share:.0%}, {words.lower()}") for name, share in shares[column].items()]
            look = {"name": words, "marker_color": colour, "hovertext": hovers, "hoverinfo": "text"}
            figure.add_bar(x=shares[column], y=list(range(len(names))), orientation="h", **look)
    return figure


def explained_figure(explained: ExplainedVariance) -> go.Figure:
    colours = (VIOLET, PINK, SKY, GOLD, ORANGE, BLUE, GREEN)
    parts = {name: (words.capitalize(), colour) for (name, words), colour in zip(SOURCES.items(), colours, strict=True)}
    return shares_figure(explained.table.rename(explained.labels), parts | {"unexplained": ("Unexplained", FAINT)})


def courses_figure(drivers: Drivers, height: int = 220) -> go.Figure:
    """A long series is drawn by the means of short stretches."""
    courses = drivers.courses
    if isinstance(courses.index, pd.DatetimeIndex):
        courses = courses.tz_localize(None)
    rows = math.ceil(len(courses) / MOST_POINTS)
    means = courses.rolling(rows, center=True, min_periods=1).mean()[::rows]
    figure = new_figure(height, yaxis={"title": "Standard deviations"}, showlegend=len(drivers.names) > 1)
    for name, colour in zip(drivers.names, [GOLD, *PALETTE], strict=False):
        figure.add_scatter(x=means.index, y=means[name], name=literal(name), line={"width": 1, "color": colour})
    return figure
