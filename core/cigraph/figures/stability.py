"""How solid the edges are, how they change over time, and how they differ between groups."""

from collections.abc import Sequence
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cigraph.figures.graph import FORCED, as_forced
from cigraph.figures.names import hover_text, short_names, tick_hovers
from cigraph.figures.network import Link, link_width, network_figure
from cigraph.figures.placement import Positions
from cigraph.figures.spectra import KINDS, ModelSpectra, pair_figure
from cigraph.figures.style import (
    BLUE,
    EDGE_SHADES,
    GREEN,
    GREY,
    ORANGE,
    WASH,
    literal,
    message_figure,
    new_figure,
    small_title,
)
from cigraph.model.space import Pair
from cigraph.numerics import Flags
from cigraph.result import pairs_in
from cigraph.stability.bootstrap import Bootstrap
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
    if table.empty:
        return message_figure("No pair has an edge in even 5% of the resamples.")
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
    right = {
        "overlaying": "y",
        "matches": "y",
        "side": "right",
        "title": small_title("Share of resamples with the edge"),
    }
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
    table = table[(table["share"] > 0) | table["switches"]].sort_values("switches", ascending=False, kind="stable")
    if table.empty:
        return message_figure("No pair has an edge in any window.")
    title = _title("Middle of the window", len(table), "the strongest")
    table = table.head(MOST_ROWS)
    strengths, rows = result.strengths[table.index], _row_axis(table, result.model.channels)
    times = [moment(time) for time in result.windows["middle"]]
    ticks = np.unique(np.linspace(0, len(times) - 1, 5).round().astype(int))
    labels = [_short_time(result.windows["middle"], place) for place in ticks]
    scale = _root_ticks(np.nanmax(strengths, initial=0.01))
    cells = {
        "type": "heatmap",
        "z": np.where(strengths == 0, np.nan, np.sqrt(strengths)),
        "zmin": 0,
        "zmax": scale["range"][1],
        "ygap": 1,
        "colorscale": EDGE_SHADES,
        "colorbar": {"thickness": 10, "title": small_title("Strength")}
        | {k: scale[k] for k in ("tickvals", "ticktext")},
        "hovertext": [
            [f"{hover_text(name)}<br>{time}: {_in_words(x)}" for time, x in zip(times, row, strict=True)]
            for name, row in zip(_full_names(table), strengths, strict=True)
        ],
        "hoverinfo": "text",
    }
    xaxis = {"tickvals": ticks, "ticktext": labels, "title": title, "range": [-0.5, len(times) - 0.5]}
    figure = new_figure(
        HEIGHT - 30,
        xaxis=xaxis | {"showgrid": False, "fixedrange": True},
        yaxis=rows | {"showgrid": False, "range": [len(table) - 0.5, -0.5]},
        annotations=tick_hovers(rows, _full_names(table), "left"),
        barmode="overlay",
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"},
    )
    hatched = {"color": "rgba(0,0,0,0)", "pattern": {"shape": "/", "fgcolor": GREY, "size": 7, "solidity": 0.25}}
    figure.add_trace(cells)
    figure.add_traces(_stretches(strengths == 0, "No edge", {"color": WASH}))
    figure.add_traces(_stretches(np.isnan(strengths), "Not recorded", hatched))
    figure.add_traces(_switch_marks(result, pairs_in(table)))
    if window is not None:
        figure.add_vrect(window - 0.5, window + 0.5, line={"color": ORANGE, "width": 2})
    return figure


def _in_words(strength: float) -> str:
    if np.isnan(strength):
        return "not recorded"
    return f"{strength:.3f}" if strength else "no edge"


def _stretches(cells: Flags, name: str, marker: dict[str, Any]) -> list[dict[str, Any]]:
    """A bar over each run of these cells of the heat map."""
    rows, edges = np.nonzero(np.diff(cells, axis=1, prepend=False, append=False))
    starts, stops = edges[::2], edges[1::2]
    bars = {"type": "bar", "orientation": "h", "y": rows[::2], "base": starts - 0.5, "x": stops - starts, "width": 0.96}
    return [bars | {"name": name, "marker": marker | {"line": {"width": 0}}, "hoverinfo": "skip"}] if len(rows) else []


def _switch_marks(result: Rolling, pairs: list[Pair]) -> list[dict[str, Any]]:
    switches = result.switches[[pair in pairs for pair in pairs_in(result.switches)]]
    if switches.empty:
        return []
    x = result.windows["middle"].searchsorted(switches["time"]).clip(0.75, len(result.windows) - 0.75) - 0.5
    hovers = [hover_text(f"{a} – {b} {change}: {moment(time)}") for a, b, change, time in switches.to_numpy()]
    marker = {"symbol": "diamond", "size": 12, "color": ORANGE}
    places = {"x": x, "y": [pairs.index(pair) for pair in pairs_in(switches)], "mode": "markers"}
    return [places | {"marker": marker, "name": "Switch", "hovertext": hovers, "hoverinfo": "text"}]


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
    if table.empty:
        return message_figure("No pair has an edge in either group.")
    title = _title("Strength; filled where the link differs", len(table), "the clearest")
    table = table.head(MOST_ROWS)
    rows = _row_axis(table, result.model.channels)
    labels = zip(rows["ticktext"], table["differs"], strict=True)
    rows["ticktext"] = [f"<b>{label}</b>" if differs else label for label, differs in labels]
    figure = _pair_rows(table, rows, title, table[["strength_1", "strength_2"]].max(axis=None))
    figure.add_trace(_spans(table["strength_1"], table["strength_2"])).update_layout(showlegend=True)
    for name, column, colour, symbol in zip(result.names, "12", (BLUE, GREEN), ("circle", "diamond"), strict=True):
        strengths = table[f"strength_{column}"]
        symbols = [symbol if differs else f"{symbol}-open" for differs in table["differs"]]
        marker = {"color": colour, "symbol": symbols, "line": {"width": 2, "color": colour}}
        points = zip(_full_names(table), strengths, table["adjusted_p"], strict=True)
        hover = [f"{pair}: {strength:.3f}; adjusted p = {p:.2g}" for pair, strength, p in points]
        figure.add_trace(_dots(strengths, marker, hover) | {"name": literal(name)})
    return figure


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
    return small_title(f"{text} ({which} {MOST_ROWS} of {pairs} pairs)" if pairs > MOST_ROWS else text)
