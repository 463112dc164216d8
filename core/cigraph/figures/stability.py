"""How solid the edges are, how they change over time, and how they differ between groups."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cigraph.figures.graph import FORCED, as_forced
from cigraph.figures.names import hover_text, name_ticks, short_names, tick_hovers
from cigraph.figures.network import Link, link_width, network_figure
from cigraph.figures.placement import Positions
from cigraph.figures.spectra import KINDS, ModelSpectra, pair_figure
from cigraph.figures.style import BLUE, GREEN, GREY, ORANGE, SEQUENTIAL, literal, new_figure
from cigraph.result import pairs_in
from cigraph.stability.bootstrap import Bootstrap
from cigraph.stability.checks import Checks
from cigraph.stability.comparison import Comparison
from cigraph.stability.rolling import Rolling
from cigraph.words import moment

MOST_ROWS = 24  # pairs or channels that one figure can name
HEIGHT = 470
PAIR_LETTERS = 16  # of each name of a pair
_VERDICTS = {
    "forced": (GREY, "dashdot", FORCED),
    "solid": (BLUE, "solid", "Solid"),
    "uncertain": (ORANGE, "dash", "Could go either way"),
}


def inclusion_figure(result: Bootstrap, positions: Positions) -> go.Figure:
    """The graph, with every pair that could go either way dashed, and faded by how seldom it was found."""
    table = result.table[result.table["verdict"].isin(_VERDICTS)][::-1]
    few, strongest = table["verdict"].tolist().count("uncertain") <= 8, table["strength"].max()
    links = []
    for row in table.itertuples():
        colour, dash, legend = _VERDICTS[row.verdict]
        width, share = link_width(row.strength or row.high, strongest, 9), f"{row.inclusion:.0%}"
        label = share if few and row.verdict == "uncertain" else ""
        hover = f"{row.channel_a} – {row.channel_b}: {row.rule or f'in {share} of resamples'}"
        looks = {"colour": colour, "dash": dash, "opacity": 0.3 + 0.55 * row.inclusion, "legend": legend}
        links.append(Link(row.channel_a, row.channel_b, width, label=label, hover=hover, **looks))
    return network_figure(positions, links, height=HEIGHT)


def interval_figure(result: Bootstrap) -> go.Figure:
    """Strengths with their 90% intervals, and each pair's inclusion on the right. A point's data is `[a, b]`."""
    table = result.table[result.table["inclusion"] >= 0.05]
    title = _title("Strength, with its 90% interval", len(table), "the strongest")
    table = table.nlargest(MOST_ROWS, "strength").reset_index(drop=True)
    figure = _pair_rows(
        table, _row_axis(table, result.model.channels), title, table[["high", "strength"]].max(axis=None)
    )
    shares = {
        "tickvals": table.index,
        "ticktext": [row.rule or f"{row.inclusion:.0%}" for row in table.itertuples()],
        "showgrid": False,
    }
    right = {"overlaying": "y", "matches": "y", "side": "right", "title": _small("Share of resamples with the edge")}
    colours = [_VERDICTS.get(verdict, (GREY,))[0] for verdict in table["verdict"]]
    hover = [
        f"{row.channel_a} – {row.channel_b}: {row.strength:.3f} ({row.low:.3f} to {row.high:.3f})"
        for row in table.itertuples()
    ]
    dots = _dots(table["strength"], {"color": colours}, hover) | {"customdata": pairs_in(table), "yaxis": "y2"}
    return figure.add_traces([_spans(table["low"], table["high"]), dots]).update_layout(yaxis2=shares | right)


def band_figure(result: Bootstrap, a: str, b: str) -> go.Figure:
    """One pair's spectra, with the bands that hold 90% of the resampled models."""
    spectra = ModelSpectra.of(result.model)
    bands = result.bands(a, b, spectra.modelled.frequencies[::2])
    figure, places = pair_figure(spectra, a, b), spectra.place(bands.index.to_numpy())
    for kind in ("coherence", "partial_coherence"):
        outline = {"x": np.r_[places, places[::-1]], "y": np.r_[bands[f"{kind}_low"], bands[f"{kind}_high"][::-1]]}
        fill = {"mode": "none", "fill": "toself", "fillcolor": KINDS[kind][1], "opacity": 0.25, "legendgroup": kind}
        figure.add_trace(outline | fill | {"hoverinfo": "skip", "showlegend": False})
    return figure


def heat_map(result: Rolling, window: int | None = None) -> go.Figure:
    """Pairs against time, with the `window` outlined. Pairs that switch come first, then the strongest."""
    switching = set(pairs_in(result.switches))
    table = result.table.assign(switches=[pair in switching for pair in pairs_in(result.table)])
    table = table[table["share"] > 0].sort_values("switches", ascending=False, kind="stable")
    title = _title("Middle of the window", len(table), "the strongest")
    table = table.head(MOST_ROWS)
    strengths, rows = result.strengths[table.index], _row_axis(table, result.model.channels)
    times = [moment(time) for time in result.windows["middle"]]
    ticks = np.unique(np.linspace(0, len(times) - 1, 5).round().astype(int))
    labels = [_short_time(result.windows["middle"], place) for place in ticks]
    scale = _root_ticks(np.nanmax(strengths, initial=0.01))
    cells = {
        "type": "heatmap",
        "z": np.sqrt(strengths),
        "zmin": 0,
        "zmax": scale["range"][1],
        "ygap": 1,
        "colorscale": SEQUENTIAL,
        "colorbar": {"thickness": 10, "title": _small("Strength")} | {k: scale[k] for k in ("tickvals", "ticktext")},
        "hovertext": [
            [
                f"{hover_text(name)}<br>{time}: {f'{x:.3f}' if x else 'no edge'}"
                for time, x in zip(times, row, strict=True)
            ]
            for name, row in zip(_full_names(table), strengths, strict=True)
        ],
        "hoverinfo": "text",
        "hoverongaps": False,
    }
    xaxis = {"tickvals": ticks, "ticktext": labels, "title": title, "showgrid": False, "fixedrange": True}
    figure = new_figure(
        HEIGHT - 30,
        xaxis=xaxis,
        yaxis=rows | {"showgrid": False},
        margin={"t": 8},
        annotations=tick_hovers(rows, _full_names(table), "left"),
    )
    figure.add_trace(cells)
    if window is not None:
        figure.add_vrect(window - 0.5, window + 0.5, line={"color": ORANGE, "width": 2})
    return figure


def plain_graph(
    graph: nx.Graph, positions: Positions, strongest: float, marked: pd.DataFrame, legend: str, height: int
) -> go.Figure:
    """A graph on a scale that it shares with others. The pairs in the table `marked` stand out."""
    special, links = set(map(frozenset, pairs_in(marked))), []
    for a, b, strength in sorted(graph.edges(data="strength"), key=lambda edge: frozenset(edge[:2]) in special):
        looks: dict[str, Any] = {"colour": ORANGE, "legend": legend} if frozenset((a, b)) in special else {}
        link = Link(a, b, link_width(strength, strongest, 9), hover=f"{a} – {b}: {strength:.3f}", **looks)
        links.append(as_forced(link) if graph.edges[a, b]["forced"] else link)
    return network_figure(positions, links, height=height)


def difference_figure(result: Comparison) -> go.Figure:
    """Each pair's strength in the two groups, clearest difference first. Pairs that differ are bold and filled."""
    table = result.table[result.table[["linked_1", "linked_2", "differs"]].any(axis=1)]
    title = _title("Strength; filled where the link differs", len(table), "the clearest")
    table = table.head(MOST_ROWS)
    rows = _row_axis(table, result.model.channels)
    labels = zip(rows["ticktext"], table["differs"], strict=True)
    rows["ticktext"] = [f"<b>{label}</b>" if differs else label for label, differs in labels]
    figure = _pair_rows(table, rows, title, table[["strength_1", "strength_2"]].max(axis=None))
    figure.add_trace(_spans(table["strength_1"], table["strength_2"])).update_layout(showlegend=True)
    for name, column, colour, symbol in zip(result.names, "12", (BLUE, GREEN), ("circle", "diamond"), strict=True):
        strengths = table[f"strength_{column}"]
        symbols = [symbol + "-open" * (not differs) for differs in table["differs"]]
        marker = {"color": colour, "symbol": symbols, "line": {"width": 2, "color": colour}}
        points = zip(_full_names(table), strengths, table["adjusted_p"], strict=True)
        hover = [f"{pair}: {strength:.3f}; adjusted p = {p:.2g}" for pair, strength, p in points]
        figure.add_trace(_dots(strengths, marker, hover) | {"name": literal(name)})
    return figure


def forecast_figure(result: Checks) -> go.Figure:
    """Each channel's forecast error, as a share of the error of repeating the last value."""
    table = result.forecasts
    names = list(table["channel"])
    xaxis = name_ticks(names, 18) | {"fixedrange": True, "tickangle": -90 if sum(map(len, names)) > 40 else 0}
    yaxis = {"tickformat": ".0%", "title": _small("Forecast error"), "rangemode": "tozero", "fixedrange": True}
    figure = new_figure(330, xaxis=xaxis, yaxis=yaxis, annotations=tick_hovers(xaxis, names, "bottom"))
    for column, name, colour in (("graph", "The graph", BLUE), ("complete", "Every edge", GREY)):
        figure.add_bar(y=table[column] / table["last_value"], name=name, marker_color=colour, hoverinfo="y+name")
    level = {"x": [-0.5, len(table) - 0.5], "y": [1, 1], "mode": "lines", "line": {"color": ORANGE, "dash": "dash"}}
    return figure.add_trace(level | {"name": "Repeating the last value", "hoverinfo": "skip"})


def _pair_rows(table: pd.DataFrame, rows: dict[str, Any], title: dict[str, Any], largest: float) -> go.Figure:
    xaxis = _root_ticks(largest if largest > 0 else 0.1) | {"title": title, "fixedrange": True, "showgrid": True}
    hovers = tick_hovers(rows, _full_names(table), "left")
    return new_figure(HEIGHT, xaxis=xaxis, yaxis=rows, showlegend=False, annotations=hovers)


def _row_axis(table: pd.DataFrame, channels: Sequence[str]) -> dict[str, Any]:
    """A row for each of the table's pairs, the first on top."""
    short = short_names(channels, PAIR_LETTERS)
    marks = [f" ({rule})" if rule else "" for rule in table["rule"]]
    labels = [literal(f"{short[a]} – {short[b]}{mark}") for (a, b), mark in zip(pairs_in(table), marks, strict=True)]
    rows = {"tickvals": list(range(len(labels))), "ticktext": labels, "range": [max(len(labels), 4) - 0.5, -0.5]}
    return rows | {"fixedrange": True, "tickfont": {"size": 12}}


def _root_ticks(largest: float) -> dict[str, Any]:
    """Strengths are drawn by their square root, or one strong edge would squeeze all others into a corner."""
    values = [value for value in (0, 0.002, 0.01, 0.05, 0.1, 0.2, 0.4, 0.8) if not 0 < value < largest / 60]
    reach = largest**0.5
    return {"tickvals": np.sqrt(values), "ticktext": list(map(str, values)), "range": [-0.03 * reach, 1.04 * reach]}


def _dots(strengths: pd.Series, marker: dict[str, Any], hover: list[str]) -> dict[str, Any]:
    places = {"x": np.sqrt(strengths).tolist(), "y": list(range(len(strengths))), "mode": "markers"}
    looks = {"marker": marker | {"size": 9, "opacity": 1}, "unselected": {"marker": {"opacity": 1}}}
    return places | looks | {"hovertext": list(map(hover_text, hover)), "hoverinfo": "text"}


def _spans(left: pd.Series, right: pd.Series) -> dict[str, Any]:
    x = np.sqrt(np.column_stack([left, right, np.full(len(left), np.nan)])).ravel()
    line = {"mode": "lines", "line": {"color": GREY, "width": 3}, "hoverinfo": "skip", "showlegend": False}
    return {"x": x, "y": np.arange(len(left)).repeat(3), "opacity": 0.7} | line


def _full_names(table: pd.DataFrame) -> list[str]:
    return [f"{a} – {b}" for a, b in pairs_in(table)]


def _short_time(times: pd.Series, place: int) -> str:
    is_long = pd.api.types.is_datetime64_any_dtype(times) and times.iloc[-1] - times.iloc[0] > pd.Timedelta(days=10)
    return f"{times[place]:%Y-%m-%d}" if is_long else moment(times[place])


def _title(text: str, pairs: int, which: str) -> dict[str, Any]:
    return _small(text + f" ({which} {MOST_ROWS} of {pairs} pairs)" * (pairs > MOST_ROWS))


def _small(text: str) -> dict[str, Any]:
    return {"text": text, "font": {"size": 12}}
