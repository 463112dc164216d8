"""A model's graph: whole, around one channel, against another graph, or as a matrix. Edges carry a `strength`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import networkx as nx
import numpy as np
import plotly.graph_objects as go

from cigraph.figures.names import hover_text, name_ticks, tick_hovers
from cigraph.figures.network import CROWDED, Link, NodeLooks, link_width, network_figure
from cigraph.figures.placement import Positions, communities, on_ring, ring_layout
from cigraph.figures.style import (
    BLUE,
    FAINT,
    GOLD,
    GREY,
    NEGATIVE,
    ORANGE,
    PALETTE,
    POSITIVE,
    RED,
    SEQUENTIAL,
    VIOLET,
    new_figure,
)
from cigraph.model.space import Pair

FORCED, FORBIDDEN = "Forced by you", "Forbidden by you"
SIGNS = {1: (POSITIVE, "Together"), -1: (NEGATIVE, "Opposite"), 0: (VIOLET, "Mixed sign")}
THINNEST_LINK = 1.3  # pixels; a hairline has no colour, and so no sign
DRIVER_HEIGHT = 0.45  # above the channels
CLEARANCE = 0.06  # between a link and a node that it does not end at

Reach = Mapping[str, Mapping[str, float]]  # by driver and node


def graph_figure(
    graph: nx.Graph,
    positions: Positions | None = None,
    *,
    groups: Sequence[Sequence[str]] | None = None,
    episodes: Collection[Pair] = (),
    forbidden: Collection[Pair] = (),
    selected: Collection[str] = (),
    centre: str | None = None,
    looks: NodeLooks | None = None,
    reach: Reach | None = None,
    height: int = 460,
) -> go.Figure:
    """Edges as wide as they are strong, and nodes coloured by group. Only the channels in `positions` are drawn.

    Pairs that are linked only in `episodes` are dotted, and the `selected` pair stands out, as do a `centre`'s edges.
    """
    groups = communities(graph) if groups is None else groups
    positions = positions or on_ring(groups)
    links = [Link(a, b, 1.5, GREY, "dot", hover=f"{a} – {b}: only in episodes, so no edge") for a, b in episodes]
    links = [replace(link, legend="Only in a few episodes") for link in links]
    links += [
        Link(a, b, 1.5, RED, "dot", hover=f"{a} – {b}: forbidden, so no edge", legend=FORBIDDEN) for a, b in forbidden
    ]
    for link in _links(graph):
        aside = centre is not None and centre not in (link.a, link.b)
        links.append(replace(link, colour=GREY, opacity=0.2, legend="") if aside else link)
    if centre is not None:  # or a link between two neighbours would pass through the middle
        links = [link if centre in (link.a, link.b) else _bent_outward(link, positions) for link in links]
    elif len(positions) <= CROWDED:
        links = [_bent_around(link, positions) for link in links]
    if selected:
        a, b = selected
        hover = _hover(a, b, graph[a][b]["strength"] if graph.has_edge(a, b) else 0)
        chosen = next((link for link in links if {link.a, link.b} == {a, b}), Link(a, b, 0, hover=hover))
        glow = {"colour": ORANGE, "dash": "solid", "opacity": 0.4 if chosen.width else 0.2, "legend": ""}
        links.insert(0, replace(chosen, width=chosen.width + 9, arrow=False, **glow))  # type: ignore[arg-type]
    looks, reach = looks or NodeLooks(), reach or {}
    looks = replace(looks, colours=looks.colours or _community_colours(graph, groups))
    return _drawn(positions, [*_driver_links(reach), *links], looks, height, _driver_places(reach, positions))


def _driver_places(reach: Reach, positions: Positions) -> Positions:
    top = max(y for _, y in positions.values()) + DRIVER_HEIGHT
    across = np.linspace(-1.2, 1.2, len(reach) + 2)[1:-1]
    return {name: (float(x), top) for name, x in zip(reach, across, strict=True)}


def _driver_links(reach: Reach) -> list[Link]:
    """Pale, and the paler the more there are, since they lie under the whole network."""
    reached = [(name, node, share) for name, shares in reach.items() for node, share in shares.items()]
    opacity = float(np.interp(len(reached), [12, 60], [0.4, 0.2]))
    return [
        Link(name, node, 0.5 + 4 * share, GOLD, opacity=opacity, legend="Driver's reach")
        for name, node, share in reached
    ]


def _bent_outward(link: Link, positions: Positions) -> Link:
    if link.a not in positions or link.b not in positions:
        return link
    (ax, ay), (bx, by) = positions[link.a], positions[link.b]
    return replace(link, bend=-0.12 if ax * by - ay * bx > 0 else 0.12)


def _bent_around(link: Link, positions: Positions) -> Link:
    """A straight line through a third node would read as two links."""
    if link.a not in positions or link.b not in positions:
        return link
    start, end = complex(*positions[link.a]), complex(*positions[link.b])
    for place in positions.values():
        seen = (complex(*place) - start) / ((end - start) or 1)  # along the link, and to its left
        if 0.1 < seen.real < 0.9 and abs(seen.imag * (end - start)) < CLEARANCE:
            return replace(link, bend=-0.1 if seen.imag > 0 else 0.1)
    return link


def neighbourhood_layout(graph: nx.Graph, centre: str, order: Sequence[str]) -> Positions:
    """One channel in the middle, and those linked to it around it."""
    near = [name for name in order if name in graph[centre]]
    return {**(on_ring([near]) if near else {}), centre: (0.0, 0.0)}


def edge_changes(graph: nx.Graph, other: nx.Graph) -> tuple[list[Pair], list[Pair]]:
    """The edges that `other` adds and those that it drops, among the channels of both, strongest first."""

    def only_in(first: nx.Graph, second: nx.Graph) -> list[Pair]:
        edges = sorted(first.edges, key=lambda edge: -first.edges[edge]["strength"])
        return [(a, b) for a, b in edges if a in second and b in second and not second.has_edge(a, b)]

    return only_in(other, graph), only_in(graph, other)


def change_figure(
    graph: nx.Graph, other: nx.Graph, positions: Positions | None = None, *, height: int = 460
) -> go.Figure:
    """What `other` adds to `graph` and drops from it, over the edges that they share."""
    added, dropped = ({frozenset(pair) for pair in pairs} for pairs in edge_changes(graph, other))
    before, after = ([replace(link, arrow=False, dash="solid") for link in _links(each)] for each in (graph, other))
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
    return _drawn(positions or ring_layout(graph), links, NodeLooks(), height)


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


def _links(graph: nx.Graph) -> list[Link]:
    """Faint and weak ones first, so that the strong lie on top."""
    edges = sorted(graph.edges(data=True), key=lambda edge: (edge[2].get("main", True), edge[2]["strength"]))
    # Never scaled to less than a moderate link, so that a graph of weak edges looks weak.
    strongest = max([0.1, *(edge["strength"] for *_, edge in edges if not edge.get("part"))])
    widest = np.interp(len(graph), [8, 12, 70], [10, 7, 4])
    return [
        _link(a, b, edge, max(link_width(edge["strength"], strongest, widest), THINNEST_LINK)) for a, b, edge in edges
    ]


def _link(a: str, b: str, edge: Mapping[str, Any], width: float) -> Link:
    a, b = (b, a) if edge.get("leader") == b else (a, b)
    colour, legend = SIGNS[edge["sign"]] if "sign" in edge else (BLUE, "")
    hover = _hover(a, b, edge["strength"]) + (f" at a step of {edge['scale']}" if edge.get("slow") else "")
    link = Link(
        a,
        b,
        width,
        colour,
        arrow="leader" in edge,
        hover=" ".join(filter(None, [f"{hover}.", edge.get("timing"), edge.get("bearing")])).rstrip("."),
        legend=legend,
    )
    if edge.get("part"):
        link = replace(link, width=min(width, 3), colour=GREY, arrow=False, legend="A total and its part")
    if edge.get("slow"):
        link = replace(link, dash="dash", dash_legend="Only at a slower step")
    if not edge.get("main", True):
        link = replace(link, width=min(width, 2), opacity=0.3, arrow=False)
    return as_forced(link) if edge.get("forced") else link


def as_forced(link: Link) -> Link:
    hover = f"{link.hover}, forced"
    return replace(link, width=max(link.width, 2), dash="dashdot", opacity=0.9, hover=hover, dash_legend=FORCED)


def _community_colours(graph: nx.Graph, groups: Sequence[Sequence[str]]) -> dict[str, str]:
    if len(groups) <= 1:
        return {}
    palette = PALETTE + PALETTE[1:] * len(groups)  # the first colour does not return: the ring closes beside it
    return {
        name: palette[number] if graph.degree(name) else GREY for number, group in enumerate(groups) for name in group
    }


def _drawn(
    positions: Positions, links: list[Link], looks: NodeLooks, height: int, hubs: Positions | None = None
) -> go.Figure:
    everywhere = {**positions, **(hubs or {})}
    placed = [link for link in links if link.a in everywhere and link.b in everywhere]
    return network_figure(positions, placed, looks=looks, hubs=hubs, height=height)
