"""Nodes in their places, with a scale bar. There is no background map, so nothing is asked of a server."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from cigraph.figures.placement import WIDE, Positions, on_ring
from cigraph.figures.style import GREY

KM_PER_DEGREE = 111.2
AROUND_A_SITE = 0.06  # the radius at which channels circle the place that they share
ROW_HEIGHT = 0.55  # above the map, for the nodes that have no place

Places = Mapping[str, tuple[float, float]]  # latitude and longitude; on a plan, x and y


@dataclass(frozen=True)
class Map:
    positions: Positions
    unplaced: tuple[str, ...]  # these stand in a row above the others
    units: float  # kilometres, or the plan's own units, in a length of one
    unit: str

    def add_scale_bar(self, figure: go.Figure) -> go.Figure:
        longest = self.units * 0.6
        power = 10 ** np.floor(np.log10(longest))
        length = max(size * power for size in (1, 2, 5) if size * power <= longest)
        left = min(x for x, _ in self.positions.values())
        y = min(y for _, y in self.positions.values()) - 0.3
        words = f"{length * 1000:g} m" if self.unit and length < 1 else f"{length:g} {self.unit}".strip()
        right = left + length / self.units
        figure.add_shape(type="line", x0=left, x1=right, y0=y, y1=y, line={"color": GREY, "width": 3})
        return figure.add_annotation(x=right, y=y, text=words, xanchor="left", showarrow=False, font_size=12)


def places_by_name(places: Places, nodes: Iterable[str]) -> dict[str, tuple[float, float]]:
    """Each node at the place with the longest name that its own contains."""
    found = {}
    for node in nodes:
        words = f" {_words(node)} "
        if matches := [name for name in places if name == node or f" {_words(name)} " in words]:
            found[node] = places[max(matches, key=len)]
    return found


def map_of(places: Places, nodes: Sequence[str], is_plan: bool = False) -> Map | None:
    """`places` is by node. None unless the nodes have at least two."""
    gathered: dict[tuple[float, float], list[str]] = {}
    for node in nodes:
        if node in places:
            gathered.setdefault(places[node], []).append(node)
    if len(gathered) < 2:
        return None
    points = np.array(list(gathered), float)
    if not is_plan:
        north, east = points.T
        points = KM_PER_DEGREE * np.column_stack(
            [np.unwrap(east, period=360) * np.cos(np.radians(north.mean())), north]
        )
    units = float((np.ptp(points, axis=0) / [2 * WIDE, 2]).max()) or 1.0
    points = (points - (points.min(axis=0) + points.max(axis=0)) / 2) / units
    positions: dict[str, tuple[float, float]] = {}
    for (x, y), names in zip(points.tolist(), gathered.values(), strict=True):
        radius = AROUND_A_SITE if names[1:] else 0
        positions |= {name: (x + radius * across, y + radius * up) for name, (across, up) in on_ring([names]).items()}
    unplaced = tuple(node for node in nodes if node not in positions)
    top = float(points[:, 1].max()) + ROW_HEIGHT
    row = np.linspace(-WIDE, WIDE, 2 * len(unplaced) + 1)[1::2].tolist()
    positions |= {node: (x, top) for node, x in zip(unplaced, row, strict=True)}
    return Map({node: positions[node] for node in nodes}, unplaced, units, "" if is_plan else "km")


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name
