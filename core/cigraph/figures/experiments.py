"""The papers' figures and table, drawn from our own runs."""

import pandas as pd
import plotly.graph_objects as go

from cigraph.figures.style import BLUE, ORANGE, new_figure

HEIGHT = 440
SYMBOLS = ("circle", "square", "diamond", "triangle-up")


def exactness_figure(table: pd.DataFrame) -> go.Figure:
    figure = new_figure(
        HEIGHT,
        xaxis={"title": "Samples, N", "type": "log", "tickvals": [20, 30, 50, 100, 200, 300]},
        yaxis={"title": "Exact solutions: those of rank n", "tickformat": ".0%", "range": [-0.03, 1.04]},
    )
    for ((n, lag), rows), symbol in zip(table.groupby(["channels", "lag"]), SYMBOLS, strict=True):
        marker = {"symbol": symbol, "size": 9}
        figure.add_scatter(x=rows["samples"], y=rows["rank_n"], name=f"n = {n}, p = {lag}", marker=marker)
    return figure


def convergence_figure(table: pd.DataFrame) -> go.Figure:
    figure = new_figure(
        HEIGHT,
        xaxis={"title": "Samples, N", "type": "log", "tickvals": table["samples"].tolist()},
        yaxis={"title": "KL divergence from the true model", "type": "log", "dtick": 1},
    )
    figure.add_scatter(x=table["samples"], y=table["constrained"], name="With the true graph", line={"color": BLUE})
    line = {"color": ORANGE, "dash": "dash"}
    return figure.add_scatter(x=table["samples"], y=table["unconstrained"], name="Without constraints", line=line)


def race_figure(table: pd.DataFrame) -> go.Figure:
    yaxis = {"title": "Seconds", "type": "log", "dtick": 1, "tickformat": ",~g"}
    figure = new_figure(HEIGHT, yaxis=yaxis)
    cases = [f"n = {row.channels}, T = {row.periods}" for row in table.itertuples()]
    for prefix, source, fill in (("published_", "published", "-open"), ("", "here", "")):
        for solver, name, colour, symbol in (
            ("admm", "ADMM", ORANGE, "square"),
            ("quadratic", "Quadratic", BLUE, "circle"),
        ):
            marker = {"color": colour, "symbol": symbol + fill, "size": 14, "line": {"width": 2 if fill else 0}}
            figure.add_scatter(
                x=cases, y=table[prefix + solver], name=f"{name}, {source}", mode="markers", marker=marker
            )
    return figure
