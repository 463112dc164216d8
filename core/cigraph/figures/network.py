"""Channels as dots and links as lines or arrows: the drawing behind every graph."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import plotly.graph_objects as go
from rich.cells import cell_len

from cigraph.figures.names import hover_text, lines_of, short_names
from cigraph.figures.placement import Positions
from cigraph.figures.style import BLUE, GOLD, GREY, literal, new_figure
from cigraph.numerics import Floats

CROWDED = 20  # with more channels on a ring, names point outward like spokes and links curve inward
SPOKE_LETTERS, LINE_LETTERS = 18, 13  # of a name that points outward, and of one line of any other
NODE_CLEARANCE = 24  # pixels around a node in which a click never goes to a link
ARROW_AT = 9  # of a link's 13 points: short of the end, where the heads of several would merge
_SIDES = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]  # of a node


@dataclass(frozen=True)
class Link:
    """A line from `a` to `b`. All text is shown as it is."""

    a: str
    b: str
    width: float = 2
    colour: str = BLUE
    dash: str = "solid"  # or "dash", "dot"
    opacity: float = 0.85
    arrow: bool = False
    bend: float = 0  # to the left, as a share of the length: 0.15 keeps two links of one pair apart
    label: str = ""  # beside the middle
    hover: str = ""
    legend: str = ""  # links with the same words share one entry in the legend
    dash_legend: str = ""  # if the dashes mean something else than the colour


@dataclass(frozen=True)
class NodeLooks:
    colours: Mapping[str, str] = field(default_factory=dict)  # by node
    key: Mapping[str, str] = field(default_factory=dict)  # the words for each colour in the legend
    labels: Mapping[str, str] = field(default_factory=dict)  # by node, where that is not its name


def link_width(strength: float, strongest: float, widest: float = 11) -> float:
    """Widths grow with the root of the strength, so that weak links stay visible."""
    return 0.75 + (widest - 0.75) * math.sqrt(min(abs(strength) / (strongest or 1), 1))


def network_figure(
    positions: Positions,
    links: Sequence[Link],
    *,
    looks: NodeLooks | None = None,
    hubs: Positions | None = None,
    height: int = 440,
    font: int | None = None,
) -> go.Figure:
    """`positions` lie within about ±1. Later links are drawn over earlier ones.

    The `customdata` of a link is `[a, b]`, and that of a node `[name]`. `hubs` are nodes of another kind, and neither
    they nor their links take clicks.
    """
    hubs, looks = hubs or {}, looks or NodeLooks()
    points = np.array(list(positions.values()), float)
    on_ring = np.allclose(np.hypot(*points.T), 1)
    spokes = on_ring and len(points) > CROWDED
    size = 18 if len(points) <= 10 else 13 if len(points) <= CROWDED else 9
    font = font or (14 if len(points) <= 10 else 12 if len(points) <= 40 else 10)
    full = {name: looks.labels.get(name, name) for name in positions}
    short = short_names(full.values(), SPOKE_LETTERS) if spokes else short_names(full.values())
    labels = {name: short[label] for name, label in full.items()}
    name_pixels = max(map(cell_len, labels.values())) * font * 0.55 + size + 12
    # About the radius in pixels; it is less where the figure is narrow.
    legend = 28 * (any(link.legend or link.dash_legend for link in links) + bool(looks.key))
    top = max([1.0, *(y for _, y in hubs.values())])
    radius = max((height - legend) / 2 - (name_pixels if spokes else 2.4 * font), 60) * 2 / (1 + top)
    # An automatic range makes room for annotations, at any width. So the names are those, and none is cut off.
    axis = {"visible": False, "fixedrange": on_ring, "autorangeoptions": {"include": [-1, 1]}}  # a map can be zoomed
    figure = new_figure(
        height,
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        margin={"l": 0, "r": 0, "t": 0, "b": legend},
        legend={"y": 0, "yanchor": "top", "x": 0.5, "xanchor": "center", "itemclick": False, "itemdoubleclick": False},
        showlegend=bool(legend),
        annotations=_names(labels, points, radius, font, size, spokes, _blocked(positions, links) * radius),
    )
    for name, (x, y) in hubs.items():
        figure.add_annotation(x=x, y=y, text=f"<b>{literal(name)}</b>", yshift=20, font_size=font, showarrow=False)
    places = {name: np.array(place) for name, place in {**positions, **hubs}.items()}
    curves = [_curve(places[link.a], places[link.b], link.bend, spokes) for link in links]
    nodes = {
        "x": points[:, 0],
        "y": points[:, 1],
        "mode": "markers",
        "marker": {"size": size, "color": [looks.colours.get(name, GREY) for name in positions]},
        "hovertext": list(map(hover_text, positions)),
        "hoverinfo": "text",
        "customdata": [[name] for name in positions],
        "unselected": {"marker": {"opacity": 1}},
        "showlegend": False,
    }
    own = [place for place, link in enumerate(links) if link.a not in hubs]
    handles = _handles([links[i] for i in own], [curves[i] for i in own], points, NODE_CLEARANCE / radius)
    return figure.add_traces([*_lines(links, curves), *_legend(links), *_key(looks), *handles, *_hubs(hubs), nodes])


def _key(looks: NodeLooks) -> list[dict[str, Any]]:
    return [
        {"x": [None], "y": [None], "mode": "markers", "marker": {"color": colour, "size": 10}, "name": literal(words)}
        for words, colour in looks.key.items()
    ]


def _hubs(hubs: Positions) -> list[dict[str, Any]]:
    x, y = np.reshape(list(hubs.values()), (-1, 2)).T
    marker = {"symbol": "diamond", "size": 18, "color": GOLD}
    return (
        [{"x": x, "y": y, "mode": "markers", "marker": marker, "hoverinfo": "skip", "showlegend": False}]
        if hubs
        else []
    )


def _blocked(positions: Positions, links: Sequence[Link]) -> Floats:
    """Points along the clear links between channels, which names should not cover."""
    ends = np.array(
        [(positions[link.a], positions[link.b]) for link in links if link.a in positions and link.opacity > 0.5]
    )
    shares = np.linspace(0.05, 0.95, 19)[:, None, None]
    return (shares * ends[:, 0] + (1 - shares) * ends[:, 1]).reshape(-1, 2) if len(ends) else np.zeros((0, 2))


def _curve(start: Floats, end: Floats, bend: float, inward: bool) -> Floats:
    """Points along a quadratic Bézier curve."""
    chord = end - start
    pull = (start + end) / 2 * (max(0.8 - 0.4 * math.hypot(*chord), 0.2) if inward else 1)
    pull = pull + 2 * bend * np.array([-chord[1], chord[0]])
    t = np.linspace(0, 1, 13)[:, None]
    return ((1 - t) ** 2 * start + 2 * t * (1 - t) * pull + t**2 * end).round(4)


def _lines(links: Sequence[Link], curves: list[Floats]) -> list[dict[str, Any]]:
    """One trace for all links that look alike: a trace for each link is too slow for large graphs."""
    alike = defaultdict(list)
    for link, curve in zip(links, curves, strict=True):
        look = max(round(link.width * 2) / 2, 0.5), link.colour, link.dash, round(link.opacity, 1), link.arrow
        alike[look].append(np.vstack([curve, [np.nan, np.nan]]))
    traces = []
    for (width, colour, dash, opacity, arrow), members in alike.items():
        x, y = np.vstack(members).T.astype(np.float32)
        line = {"width": width, "color": colour, "dash": dash, "shape": "spline"}
        trace = {"x": x, "y": y, "mode": "lines", "line": line, "opacity": opacity, "hoverinfo": "skip"}
        if arrow:
            sizes = np.zeros((len(members), len(members[0])))
            sizes[:, ARROW_AT] = 11 + 1.9 * width
            head = {"symbol": "arrow", "angleref": "previous", "color": colour, "opacity": 1}
            marker = head | {"size": sizes.ravel(), "line": {"width": 0}}
            trace |= {"mode": "lines+markers", "marker": marker, "unselected": {"marker": {"opacity": 1}}}
        traces.append(trace | {"showlegend": False})
    return traces


def _legend(links: Sequence[Link]) -> list[dict[str, Any]]:
    looks = {
        link.legend: {"color": link.colour, "dash": "solid" if link.dash_legend else link.dash, "width": 3}
        for link in sorted(links, key=lambda link: link.legend, reverse=True)
        if link.legend
    }
    looks |= {link.dash_legend: {"color": GREY, "dash": link.dash, "width": 2} for link in links if link.dash_legend}
    return [{"x": [None], "y": [None], "mode": "lines", "line": looks[name], "name": literal(name)} for name in looks]


def _handles(links: Sequence[Link], curves: list[Floats], nodes: Floats, clearance: float) -> list[dict[str, Any]]:
    """Unseen markers along each link, for hovering and clicking, and the links' labels."""
    if not links:
        return []
    along = [6] if len(links) > 300 else [6, 4, 8] if len(links) > 80 else [6, 5, 7, 4, 8, 3, 9, 2, 10]
    spots = np.array([curve[along] for curve in curves])
    distances = np.linalg.norm(spots[:, :, None] - nodes, axis=-1).min(axis=-1)
    clear = distances >= np.minimum(clearance, distances.max(axis=1, keepdims=True))
    x, y = spots[clear].T
    owners = [links[place] for place in np.nonzero(clear)[0].tolist()]
    handles = {
        "name": "links",
        "x": x.tolist(),
        "y": y.tolist(),
        "mode": "markers",
        "marker": {"size": 14, "color": "rgba(0,0,0,0)"},
        "hovertext": [hover_text(link.hover or f"{link.a} – {link.b}") for link in owners],
        "hoverinfo": "text",
        "customdata": [[link.a, link.b] for link in owners],
    }
    # A little off the middle, where the diameters of a ring would cross.
    labelled = [(*curve[5], literal(link.label)) for link, curve in zip(links, curves, strict=True) if link.label]
    labels: dict[str, Any] = dict(zip(("x", "y", "text"), zip(*labelled, strict=True), strict=False))
    labels |= {"mode": "text", "textfont": {"size": 12, "shadow": "auto"}, "hoverinfo": "skip"}
    return [trace | {"showlegend": False} for trace in ([labels, handles] if labelled else [handles])]


def _names(
    labels: Mapping[str, str], points: Floats, radius: float, font: int, size: int, spokes: bool, blocked: Floats
) -> list[dict[str, Any]]:
    """An annotation for each node that has room for one. A shortened name is told in full on hover."""
    lines = [[label] if spokes else lines_of(label, LINE_LETTERS) for label in labels.values()]
    if spokes:
        placings: list[dict[str, Any] | None] = [_spoke(point, font) for point in points]
    else:
        halves = font * np.array([[0.26 * max(map(cell_len, each)), 0.6 * len(each)] for each in lines])
        placings = [
            _beside(side, size) if side else None for side in _free_sides(points * radius, halves, size, blocked)
        ]
    look = {"borderpad": 0, "borderwidth": 0, "font": {"size": font}, "showarrow": False}
    annotations = []
    for name, own_lines, (x, y), placing in zip(labels, lines, points, placings, strict=True):
        if placing:
            hover = {} if labels[name] == name else {"hovertext": hover_text(name)}
            annotations.append({"x": x, "y": y, "text": "<br>".join(map(literal, own_lines))} | look | placing | hover)
    return annotations


def _free_sides(pixels: Floats, halves: Floats, size: int, blocked: Floats) -> list[tuple[int, int] | None]:
    """For each node, a side on which its name covers no node or name, and least of the links; if it can, an outer one.

    Without such a side, hovering tells the name.
    """
    taken = [np.array([*point, size / 2, size / 2]) for point in pixels]  # centres and half sizes of boxes
    sides: list[tuple[int, int] | None] = []
    for point, half in zip(pixels, halves, strict=True):
        boxes, costs = np.array(taken), {}
        centres = {side: point + (half + size / 2 + 1) * side for side in _SIDES}
        for side, centre in centres.items():
            if not (np.abs(boxes[:, :2] - centre) < boxes[:, 2:] + half).all(axis=1).any():
                covered = np.count_nonzero((np.abs(blocked - centre) < half + 3).all(axis=1))
                costs[side] = covered, -(point @ side) / math.hypot(*side)
        sides.append(min(costs, key=costs.__getitem__, default=None))
        if sides[-1]:
            taken.append(np.array([*centres[sides[-1]], *half]))
    return sides


def _beside(side: tuple[int, int], size: int) -> dict[str, Any]:
    x, y = side
    anchor = ("right", "center", "left")[x + 1]
    apart = size / 2 + (0 if x and y else 3)
    return {
        "xanchor": anchor,
        "align": anchor,
        "yanchor": ("top", "middle", "bottom")[y + 1],
        "xshift": apart * x,
        "yshift": apart * y,
    }


def _spoke(point: Floats, font: int) -> dict[str, Any]:
    """The placing of a name that starts at its node and points away from the centre."""
    x, y = point
    angle = math.degrees(math.atan2(y, x))
    return {
        "textangle": -angle if x >= 0 else 180 - angle,
        "xanchor": "left" if x >= 0 else "right",
        "yanchor": "bottom" if y >= 0 else "top",
        # Anchors are corners of the box around the turned text, which lie half a line off the text's own axis.
        "xshift": 8 * x - math.copysign(0.65 * font * y, x if x else 1),
        "yshift": 8 * y - math.copysign(0.65 * font * x, y if y else 1),
    }
