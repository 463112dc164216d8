"""The lessons' figures. Throughout, blue is a true edge, red a false one, and dashed grey one that was missed."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from cigraph.experiments.lessons import Recovery, Tradeoff
from cigraph.figures.network import Link, network_figure
from cigraph.figures.placement import on_ring
from cigraph.figures.style import BLUE, GREEN, GREY, ORANGE, PINK, RED, VIOLET, new_figure

RIGHT, FALSE, MISSED = ("Right", BLUE, "solid"), ("False", RED, "solid"), ("Missed", GREY, "dash")


def recovery_figure(recovery: Recovery, height: int = 300) -> go.Figure:
    kinds = ((RIGHT, recovery.right), (FALSE, recovery.false), (MISSED, recovery.missed))
    links = [
        Link(a, b, 2.5 if name == "Missed" else 5, colour, dash, legend=name)
        for (name, colour, dash), edges in kinds
        for a, b in edges
    ]
    names = list(recovery.found)
    positions = on_ring([names])
    if len(names) <= 3:  # the first and the last at the base, whether or not there is one between them
        positions = {names[1]: (0.0, 0.8), names[0]: (-1.0, -0.8), names[-1]: (1.0, -0.8)}
    return network_figure(positions, links, height=height, font=17)


def excerpt_figure(series: pd.DataFrame, height: int = 300) -> go.Figure:
    """Each channel on a line of its own, scaled to fit."""
    lanes = list(range(0, -len(series.columns), -1))
    yaxis = {"tickvals": lanes, "ticktext": list(series), "tickfont": {"size": 16}, "showgrid": False}
    figure = new_figure(height, xaxis={"title": "Hours"}, yaxis=yaxis, showlegend=False, hovermode=False)
    hours = (series.index - series.index[0]) / pd.Timedelta(hours=1)
    for lane, (_, values), colour in zip(lanes, series.items(), (VIOLET, GREEN, PINK), strict=False):
        scaled = 0.9 * (values - values.median()) / (values.max() - values.min())
        figure.add_scatter(x=hours, y=lane + scaled, mode="lines", line={"color": colour, "width": 2})
    return figure


def growth_figure(recoveries: Mapping[int, Recovery], rows: int, height: int = 300) -> go.Figure:
    figure = _with_cursor(rows, height, "Rows", "Edges")
    figure.update_layout(
        xaxis={"type": "log", "tickvals": list(recoveries)[::2]}, yaxis={"tickformat": ",d", "dtick": 1}
    )
    for name, colour, dash in (RIGHT, FALSE, MISSED):
        counts = [len(getattr(recovery, name.lower())) for recovery in recoveries.values()]
        figure.add_scatter(x=list(recoveries), y=counts, name=name, line={"color": colour, "dash": dash, "width": 3})
    return figure


def score_figure(tradeoff: Tradeoff, edges: int, height: int = 300) -> go.Figure:
    scores = tradeoff.scores
    figure = _with_cursor(edges, height, "Edges", "Points")
    figure.update_yaxes(range=[0, 3 * scores["score"].min()])  # the first misfits would flatten all else
    for column, name, colour in (("misfit", "Misfit", GREEN), ("price", "Price", VIOLET), ("score", "BIC", ORANGE)):
        width = 4 if column == "score" else 2
        figure.add_scatter(x=scores.index, y=scores[column], name=name, line={"color": colour, "width": width})
    return figure


def shrinkage_figure(tradeoff: Tradeoff, penalty: float, height: int = 300) -> go.Figure:
    figure = _with_cursor(penalty, height, "Penalty λ1", "Size of the link")
    figure.update_xaxes(type="log", tickvals=list(tradeoff.sizes.index[::2]))
    truth = tradeoff.by_penalty[penalty].truth
    for real, name, colour in ((False, "Unlinked pairs", RED), (True, "True edges", BLUE)):
        pairs = [pair for pair in tradeoff.sizes if truth.has_edge(*pair) == real]
        for pair in pairs:
            look = {"name": name, "legendgroup": name, "showlegend": pair == pairs[0], "line": {"color": colour}}
            figure.add_scatter(x=tradeoff.sizes.index, y=tradeoff.sizes[pair], mode="lines", **look)
    return figure


def _with_cursor(place: float, height: int, across: str, upright: str) -> go.Figure:
    """An empty chart with a line where its control stands."""
    line = {"type": "line", "x0": place, "x1": place, "yref": "paper", "y0": 0, "y1": 1}
    return new_figure(
        height,
        xaxis={"title": across},
        yaxis={"title": upright},
        shapes=[line | {"line": {"color": GREY, "width": 8}, "opacity": 0.35, "layer": "below"}],
    )
