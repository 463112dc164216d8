"""A chart for each of a model's three checks."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from cigraph.figures.names import hover_text, name_ticks, tick_hovers
from cigraph.figures.style import BLUE, GREY, ORANGE, RED, message_figure, new_figure, small_title
from cigraph.stability.checks import SLOW_FADING, Checks

HEIGHT = 330


def errors_figure(result: Checks) -> go.Figure:
    """The largest correlation that is left between any two channels' errors, at each distance in time."""
    test = result.whiteness
    sizes, lags = np.array(test.largest_by_lag), np.arange(1, test.lags + 1)
    xaxis = {"title": small_title("Steps apart"), "dtick": 1 + test.lags // 26}
    figure = _chart(xaxis, "Largest correlation between errors")
    colours = np.where(sizes >= test.clear_correlation, RED, BLUE)
    figure.add_bar(x=lags, y=sizes, marker_color=colours, showlegend=False, hovertemplate="%{y:.2f}<extra></extra>")
    return _with_level(figure, 0.5, test.lags + 0.5, test.clear_correlation, "Above this, a clear pattern")


def fading_figure(result: Checks) -> go.Figure:
    """What is left of the slowest kind of disturbance, as time passes."""
    root, slow = result.largest_root, SLOW_FADING * len(result.model.prepared.values)
    steps_to_fade = np.log(0.02) / np.log(max(root, 0.1)) if root < 1 else np.inf
    last = max(min(steps_to_fade, 3 * slow), 5)
    steps = np.unique(np.linspace(0, last, 200).round())
    figure = _chart({"title": small_title("Steps after a disturbance")}, "What is left of it")
    left = np.exp(np.minimum(steps * np.log(max(root, 1e-12)), 10))
    figure.add_scatter(x=steps, y=left, mode="lines", line={"color": BLUE}, showlegend=False, hoverinfo="x+y")
    if slow <= last:
        cross = {"symbol": "x", "size": 11, "color": ORANGE}
        figure.add_scatter(x=[slow], y=[0.5], mode="markers", marker=cross, name="It should pass below this point")
    return figure.update_yaxes(tickformat=".0%", range=[0, min(1.05 * left.max(), 3)])


def forecast_figure(result: Checks) -> go.Figure:
    """Each channel's forecast error, as a share of the error of repeating the last value."""
    table = result.forecasts
    if table.empty:
        return message_figure("No channel changes in the held-out rows.")
    names = list(table["channel"])
    xaxis = name_ticks(names, 18) | {"tickangle": -90 if sum(map(len, names)) > 40 else 0}
    figure = _chart(xaxis, "Forecast error").update_layout(annotations=tick_hovers(xaxis, names, "bottom"))
    for column, forecaster, colour in (("graph", "The graph", BLUE), ("complete", "Every edge", GREY)):
        shares = table[column] / table["last_value"]
        hovers = [hover_text(f"{name}: {share:.0%}") for name, share in zip(names, shares, strict=True)]
        figure.add_bar(y=shares, name=forecaster, marker_color=colour, hovertext=hovers, hoverinfo="text+name")
    return _with_level(figure, -0.5, len(table) - 0.5, 1, "Repeating the last value").update_yaxes(tickformat=".0%")


CHECK_FIGURES = {"errors": errors_figure, "stability": fading_figure, "forecasts": forecast_figure}


def worst_check_figure(result: Checks) -> go.Figure:
    return CHECK_FIGURES[result.worst](result)


def _chart(xaxis: dict[str, Any], upright: str) -> go.Figure:
    yaxis = {"title": small_title(upright), "rangemode": "tozero", "fixedrange": True}
    return new_figure(HEIGHT, xaxis=xaxis | {"fixedrange": True}, yaxis=yaxis, showlegend=True)


def _with_level(figure: go.Figure, left: float, right: float, height: float, name: str) -> go.Figure:
    line = {"color": ORANGE, "dash": "dash"}
    return figure.add_scatter(x=[left, right], y=[height, height], mode="lines", line=line, name=name, hoverinfo="skip")
