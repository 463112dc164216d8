"""Where the channels of a graph go: their order, their communities and their places."""

import math
from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform

from cigraph.numerics import Floats

Positions = Mapping[str, tuple[float, float]]

FEW_CHANNELS = 10  # up to here, channels keep the order of the file and form one community
FEWEST_TO_SHAPE, MOST_TO_SHAPE, MOST_EDGES_EACH = 4, 45, 2.2
WIDE = 1.25  # a shape lies within ±WIDE across, and ±1 up
STRESS_ROUNDS = 150
TURNS = np.radians(np.arange(0, 180, 5))


def communities(graph: nx.Graph, weight: str = "strength") -> list[list[str]]:
    """Groups that are linked more strongly inside than between, largest first, with close channels side by side.

    Channels without an edge come last, as one group.
    """
    names = list(graph)
    if len(names) <= FEW_CHANNELS or not graph.size(weight):
        return [names]
    strengths = np.abs(nx.to_numpy_array(graph, weight=weight))
    distances = squareform(1 - np.sqrt(strengths / strengths.max()), checks=False)
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True)).tolist()
    # Numbered nodes, because sets of names iterate in another order in each process.
    groups = nx.community.louvain_communities(nx.from_numpy_array(strengths), seed=0)
    linked = sorted((group for group in groups if len(group) > 1), key=len, reverse=True)
    alone = set(order).difference(*linked)
    return [[names[place] for place in order if place in group] for group in [*linked, alone] if group]


def on_ring(groups: Sequence[Sequence[str]]) -> Positions:
    """Places on the unit circle, clockwise from the top, with a small gap between groups."""
    names = [name for group in groups for name in group]
    gap = 0.7 * (len(groups) > 1)
    gaps = [gap * number for number, group in enumerate(groups) for _ in group]
    turn = 2 * math.pi / (len(names) + gap * len(groups))
    angles = [turn * (place + before) for place, before in enumerate(gaps)]
    return {name: (math.sin(angle), math.cos(angle)) for name, angle in zip(names, angles, strict=True)}


def ring_layout(graph: nx.Graph, weight: str = "strength") -> Positions:
    """The usual places. Compute them once, and draw every variant of the graph on them, so that nodes stay put."""
    return on_ring(communities(graph, weight))


def shape_layout(graph: nx.Graph) -> Positions | None:
    """Places on which a chain looks like a chain and a tree like a tree. None if a ring would be clearer."""
    if not FEWEST_TO_SHAPE <= len(graph) <= MOST_TO_SHAPE or not 0 < graph.size() <= MOST_EDGES_EACH * len(graph):
        return None
    names = list(graph)
    numbered = nx.convert_node_labels_to_integers(graph)  # sets of names iterate in another order in each process
    groups = sorted(map(sorted, nx.connected_components(numbered)), key=len, reverse=True)
    shapes = [_shape(nx.to_numpy_array(numbered, group, weight=None)) for group in groups]
    sizes = np.array([np.ptp(shape, axis=0) + 1 for shape in shapes])
    widths = np.linspace(sizes[:, 0].max(), sizes[:, 0].sum(), 12)
    points = min((_in_rows(shapes, sizes, width) for width in widths), key=_extent)
    points = (points - (points.min(axis=0) + points.max(axis=0)) / 2) / _extent(points)
    places = dict(zip((names[node] for group in groups for node in group), points.tolist(), strict=True))
    return {name: (places[name][0], places[name][1]) for name in names}


def _shape(adjacency: Floats) -> Floats:
    """One connected group, with edges about one long, turned to fill the figure's box."""
    distances = shortest_path(adjacency, unweighted=True)
    if len(distances) <= 2:
        return np.array([[0.0, 0], [1, 0]])[: len(distances)]
    # Stress majorisation from classical scaling. networkx's Kamada–Kawai does the same, but imports scipy.optimize.
    centring = np.eye(len(distances)) - 1 / len(distances)
    levels, directions = np.linalg.eigh(centring @ -(distances**2) @ centring / 2)
    points = directions[:, :-3:-1] * np.sqrt(levels[:-3:-1].clip(0))
    points += np.random.default_rng(0).normal(0, 0.05, points.shape)  # twins would start, and stay, on one spot
    weights = np.divide(1, distances**2, where=distances > 0, out=np.zeros_like(distances))
    spread = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    for _ in range(STRESS_ROUNDS):
        pulls = weights * distances / squareform(pdist(points)).clip(1e-9)
        points = spread @ (pulls.sum(axis=1)[:, None] * points - pulls @ points)
    turns = (np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]) for angle in TURNS)
    return min((points @ turn for turn in turns), key=_extent)


def _in_rows(shapes: list[Floats], sizes: Floats, width: float) -> Floats:
    """The shapes side by side, from the top left, in rows of at most this width."""
    placed, left, top, height = [], 0.0, 0.0, 0.0
    for shape, size in zip(shapes, sizes, strict=True):
        if left and left + size[0] > width + 1e-9:
            left, top, height = 0.0, top - height, 0.0
        placed.append(shape - [shape[:, 0].min() - left, shape[:, 1].max() - top])
        left, height = left + size[0], max(height, size[1])
    return np.vstack(placed)


def _extent(points: Floats) -> float:
    """By how much these must shrink to fit the box."""
    return float((np.ptp(points, axis=0) / [2 * WIDE, 2]).max())
