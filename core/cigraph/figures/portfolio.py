"""The portfolio's weights and its test."""

import plotly.graph_objects as go

from cigraph.figures.names import hover_text, name_ticks, tick_hovers
from cigraph.figures.style import BLUE, GREEN, GREY, NEGATIVE, ORANGE, POSITIVE, new_figure
from cigraph.portfolio.result import Portfolio

MOST_BARS = 40
LOOKS = ((BLUE, "solid"), (GREY, "solid"), (ORANGE, "dot"), (GREEN, "dash"))  # in the order of the methods


def weights_figure(portfolio: Portfolio, height: int = 440) -> go.Figure:
    weights = portfolio.weights
    weights = weights[weights.abs().nlargest(MOST_BARS).index].sort_values()
    places = list(range(len(weights)))
    names = list(weights.index)
    font = {"size": 12 if len(places) <= 20 else 11}
    rows = name_ticks(names) | {"showgrid": False, "tickfont": font, "range": [-0.6, len(places) - 0.4]}
    numbers = {"tickvals": places, "ticktext": [f"{weight:z.1%}".replace("-", "−") for weight in weights]}
    figure = new_figure(
        max(height, 60 + 15 * len(places)),
        xaxis={"tickformat": ".0%", "showgrid": True},
        yaxis=rows,
        yaxis2=rows | numbers | {"overlaying": "y", "side": "right"},
        annotations=tick_hovers(rows, names, "left"),
        showlegend=False,
    )
    figure.add_scatter(x=[None], y=[None], yaxis="y2")  # plotly draws no axis that nothing is on
    return figure.add_bar(
        x=weights.to_numpy(),
        y=places,
        orientation="h",
        marker_color=[POSITIVE if weight >= 0 else NEGATIVE for weight in weights],
        hovertext=[hover_text(f"{name}: {weight:.2%}") for name, weight in weights.items()],
        hoverinfo="text",
    )


def volatility_figure(portfolio: Portfolio, height: int = 270) -> go.Figure:
    """Each method's volatility over a moving tenth of the test."""
    span = max(len(portfolio.returns) // 10, 5)
    moving = portfolio.volatility(span).dropna() * (1 if portfolio.in_per_cent else 100)
    moving = moving.iloc[:: len(moving) // 1000 + 1]
    title = {"text": f"{portfolio.volatility_name.capitalize()},<br>in the last {span} rows", "font": {"size": 12}}
    axis: dict[str, object] = {"type": "log", "title": title, "tickformat": "~g", "ticksuffix": "%"}
    if moving.max(axis=None) > 5 * moving.min(axis=None):
        ticks = [digit * 10.0**power for power in range(-4, 4) for digit in (1, 2, 5)]
        axis |= {"tickvals": ticks, "ticktext": [f"{tick:g}%" for tick in ticks]}
    figure = new_figure(height, yaxis=axis, hovermode="x unified")
    for (method, values), (colour, dash) in zip(moving.items(), LOOKS, strict=True):
        line = {"color": colour, "dash": dash, "width": 2}
        figure.add_scatter(x=moving.index, y=values, name=method, mode="lines", line=line, hovertemplate="%{y:.3g}%")
    return figure
