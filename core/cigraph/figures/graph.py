"""A model's graph: whole, around one channel, against another graph, or as a matrix. Edges carry a `strength`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from cigraph.figures.names import hover_text, name_ticks, tick_hovers
from cigraph.figures.network import CROWDED, Link, link_width, network_figure
from cigraph.figures.placement import Positions, communities, on_ring, ring_layout
from cigraph.figures.style import BLUE, FAINT, GREY, ORANGE, PALETTE, RED, SEQUENTIAL, new_figure
from cigraph.model.space import Pair

STRENGTH_STEPS = (0.0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
LEGIBLE_EDGES = 160
FORCED, FORBIDDEN = "Forced by you", "Forbidden by you"


def legible_strength(graph: nx.Graph) -> float:
    """The lowest cut in strength that leaves few enough edges to follow by eye."""
    strengths = np.array([strength for *_, strength in graph.edges(data="strength")])
    return next((cut for cut in STRENGTH_STEPS if np.sum(strengths >= cut) <= LEGIBLE_EDGES), STRENGTH_STEPS[-1])


def graph_figure(
    graph: nx.Graph,
    positions: Positions | None = None,
    *,
    groups: Sequence[Sequence[str]] | None = None,
    weakest: float = 0.0,
    episodes: Collection[Pair] = (),
    forbidden: Collection[Pair] = (),
    selected: Collection[str] = (),
    centre: str | None = None,
    height: int = 460,
) -> go.Figure:
    """Edges as wide as they are strong, coloured by community. Only the channels in `positions` are drawn.

    Pairs that are linked only in `episodes` are dotted, and the `selected` pair stands out, as do a `centre`'s edges.
    """
    groups = groups or communities(graph)
    positions = positions or on_ring(groups)
    colours = _community_colours(graph, groups)
    links = [Link(a, b, 1.5, GREY, "dot", hover=f"{a} – {b}: only in episodes, so no edge") for a, b in episodes]
    links = [replace(link, legend="Linked only in a few episodes") for link in links]
    links += [
        Link(a, b, 1.5, RED, "dot", hover=f"{a} – {b}: forbidden, so no edge", legend=FORBIDDEN) for a, b in forbidden
    ]
    for link in _links(graph, weakest):
        colour = colours.get(link.a, BLUE) if any(link.a in group and link.b in group for group in groups) else GREY
        aside = centre is not None and centre not in (link.a, link.b)
        links.append(replace(link, colour=GREY, opacity=0.2) if aside else replace(link, colour=colour))
    if centre is not None:  # or a link between two neighbours would pass through the middle
        links = [link if centre in (link.a, link.b) else _bent_outward(link, positions) for link in links]
    if selected:
        a, b = selected
        hover = _hover(a, b, graph[a][b]["strength"] if graph.has_edge(a, b) else 0)
        chosen = next((link for link in links if {link.a, link.b} == {a, b}), Link(a, b, 0, hover=hover))
        glow = {"colour": ORANGE, "dash": "solid", "opacity": 0.4 if chosen.width else 0.2, "legend": ""}
        links.insert(0, replace(chosen, width=chosen.width + 9, **glow))  # type: ignore[arg-type]
    return _drawn(positions, links, colours, height)


def _bent_outward(link: Link, positions: Positions) -> Link:
    if link.a not in positions or link.b not in positions:
        return link
    (ax, ay), (bx, by) = positions[link.a], positions[link.b]
    return replace(link, bend=-0.12 if ax * by - ay * bx > 0 else 0.12)


def neighbourhood_layout(graph: nx.Graph, centre: str, order: Sequence[str], weakest: float = 0.0) -> Positions:
    """One channel in the middle, and those linked to it around it."""
    near = [name for name in order if name in graph[centre] and _is_drawn(graph[centre][name], weakest)]
    return {**(on_ring([near]) if near else {}), centre: (0.0, 0.0)}


def edge_changes(graph: nx.Graph, other: nx.Graph) -> tuple[list[Pair], list[Pair]]:
    """The edges that `other` adds and those that it drops, among the channels of both, strongest first."""

    def only_in(first: nx.Graph, second: nx.Graph) -> list[Pair]:
        edges = sorted(first.edges, key=lambda edge: -first.edges[edge]["strength"])
        return [(a, b) for a, b in edges if a in second and b in second and not second.has_edge(a, b)]

    return only_in(other, graph), only_in(graph, other)


def change_figure(
    graph: nx.Graph, other: nx.Graph, positions: Positions | None = None, *, weakest: float = 0.0, height: int = 460
) -> go.Figure:
    """What `other` adds to `graph` and drops from it, over the edges that they share."""
    added, dropped = ({frozenset(pair) for pair in pairs} for pairs in edge_changes(graph, other))
    before, after = _links(graph, weakest), _links(other, weakest)
    links = [replace(x, colour=GREY, opacity=0.4, legend="In both") for x in before if other.has_edge(x.a, x.b)]
    for drawn, changed, look in (
        (before, dropped, Link("", "", colour=BLUE, dash="dash", legend="Dropped")),
        (after, added, Link("", "", colour=RED, legend="Added")),
    ):
        links += [
            replace(look, a=x.a, b=x.b, width=max(x.width, 2), hover=f"{x.hover}, {look.legend.lower()}")
            for x in drawn
            if frozenset((x.a, x.b)) in changed
        ]
    return _drawn(positions or ring_layout(graph), links, {}, height)


def matrix_figure(graph: nx.Graph, groups: Sequence[Sequence[str]] | None = None, height: int = 460) -> go.Figure:
    """Every pair's strength, with a frame around each community. The `customdata` of a cell is `[a, b]`."""
    groups = groups or communities(graph)
    names = [name for group in groups for name in group]
    strengths = nx.to_numpy_array(graph, names, weight="strength")
    top = strengths.max() or 1.0
    axis = name_ticks(names) | {
        "tickfont": {"size": min(12, height / len(names) * (0.95 if len(names) > 2 * CROWDED else 0.85))},
        "showgrid": False,
        "constrain": "domain",
    }
    ends = np.cumsum([0, *map(len, groups)]) - 0.5
    frames = [{"x0": a, "y0": a, "x1": b, "y1": b} for a, b in pairwise(ends)]
    named_below = len(names) <= 2 * CROWDED
    upright = sum(map(len, names)) > 40
    below = axis | {
        "range": [-0.5, len(names) - 0.5],
        "showticklabels": named_below,
        "tickangle": -90 if upright else 0,
    }
    figure = new_figure(
        height,
        annotations=tick_hovers(axis, names, "left") + (tick_hovers(below, names, "bottom") if named_below else []),
        xaxis=below,
        yaxis=axis | {"range": [len(names) - 0.5, -0.5], "scaleanchor": "x", "constraintoward": "top"},
        shapes=[
            frame | {"type": "rect", "line": {"color": GREY if groups[1:] else FAINT, "width": 1}} for frame in frames
        ],
        showlegend=False,
    )
    ticks = [top * share for share in (0, 0.1, 0.4, 1)]
    bar = {"tickvals": np.sqrt(ticks), "ticktext": [f"{tick:.2g}" for tick in ticks], "thickness": 10, "len": 0.6}
    figure.add_heatmap(
        z=np.where(strengths > 0, np.sqrt(strengths), np.nan),
        zmin=0,
        zmax=np.sqrt(top),
        colorscale=SEQUENTIAL,
        colorbar=bar | {"title": "Strength", "outlinewidth": 0},
        showscale=len(names) <= CROWDED,
        xgap=1,
        ygap=1,
        hoverinfo="skip",
    )
    # A heat map reports no clicks, so unseen markers lie over it.
    rows, columns = np.nonzero(~np.eye(len(names), dtype=bool))
    pairs = [[names[row], names[column]] for row, column in zip(rows, columns, strict=True)]
    return figure.add_scatter(
        x=columns.tolist(),
        y=rows.tolist(),
        mode="markers",
        marker={"symbol": "square", "size": max(0.7 * height / len(names), 4), "color": "rgba(0,0,0,0)"},
        customdata=pairs,
        hovertext=[hover_text(_hover(a, b, s)) for (a, b), s in zip(pairs, strengths[rows, columns], strict=True)],
        hoverinfo="text",
    )


def _hover(a: str, b: str, strength: float) -> str:
    return f"{a} – {b}: " + (f"strength {strength:.2g}" if strength else "no edge")


def _is_drawn(edge: Mapping[str, Any], weakest: float) -> bool:
    return edge["strength"] >= weakest or edge.get("forced", False)


def _links(graph: nx.Graph, weakest: float) -> list[Link]:
    """Weakest first, so that the strong lie on top."""
    edges = sorted(graph.edges(data=True), key=lambda edge: edge[2]["strength"])
    # Never scaled to less than a moderate link, so that a graph of weak edges looks weak.
    strongest = max([0.1, *(edge["strength"] for *_, edge in edges)])
    widest = np.interp(len(graph), [8, 12, 70], [11, 7, 4])
    links = []
    for a, b, edge in edges:
        strength = edge["strength"]
        opacity = min(0.35 + (strength / strongest) ** 0.5, 0.9)
        link = Link(a, b, link_width(strength, strongest, widest), opacity=opacity, hover=_hover(a, b, strength))
        if _is_drawn(edge, weakest):
            links.append(as_forced(link) if edge.get("forced") else link)
    return links


def as_forced(link: Link) -> Link:
    hover = f"{link.hover}, forced"
    return replace(link, width=max(link.width, 2), dash="dashdot", opacity=0.9, hover=hover, legend=FORCED)


def _community_colours(graph: nx.Graph, groups: Sequence[Sequence[str]]) -> dict[str, str]:
    if len(groups) == 1:
        return {}
    palette = PALETTE + PALETTE[1:] * len(groups)  # the first colour does not return: the ring closes beside it
    return {
        name: palette[number] if graph.degree(name) else GREY for number, group in enumerate(groups) for name in group
    }


def _drawn(positions: Positions, links: list[Link], colours: dict[str, str], height: int) -> go.Figure:
    placed = [link for link in links if link.a in positions and link.b in positions]
    return network_figure(positions, placed, colours=colours, height=height)
