"""Sectors of the compass. Each runs clockwise from its edge to the next."""

from collections.abc import Sequence

import numpy as np

from cigraph.numerics import Floats, Integers

USUAL_SECTORS, ROSE_SECTORS = 4, 16
POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")


def even_edges(count: int) -> list[float]:
    """The first sector has north in its middle."""
    return [(number - 0.5) * 360 / count % 360 for number in range(count)]


def widths_of(edges: Sequence[float]) -> Floats:
    return (np.roll(edges, -1) - edges) % 360


def sector_of(degrees: Floats, edges: Sequence[float]) -> Integers:
    """Each direction's place in `edges`, or −1 where it is not known."""
    turned = (np.array(edges) - edges[0]) % 360
    return np.where(np.isnan(degrees), -1, np.searchsorted(turned, (degrees - edges[0]) % 360, side="right") - 1)


def sector_names(edges: Sequence[float]) -> list[str]:
    """Such as "N (315–45°)", by the point of the compass nearest to its middle."""
    names = []
    for edge, width in zip(edges, widths_of(edges), strict=True):
        point = POINTS[round((edge + width / 2) / 360 * len(POINTS)) % len(POINTS)]
        names.append(f"{point} ({edge:.4g}–{(edge + width) % 360:.4g}°)")
    return names
