"""Where the channels of a graph go: their order, their communities and their places."""

import math
from collections.abc import Mapping, Sequence

import networkx as nx
import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

Positions = Mapping[str, tuple[float, float]]

FEW_CHANNELS = 10  # up to here, channels keep the order of the file and form one community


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
