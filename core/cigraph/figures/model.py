"""One model's graph as the user has chosen to see it. The Graph page, the report and `plot` all draw this."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx
import plotly.graph_objects as go

from cigraph.errors import DataError, short_list, unknown_name
from cigraph.evidence.evidence import Evidence
from cigraph.figures.graph import graph_figure, neighbourhood_layout
from cigraph.figures.maps import Map, map_of, places_by_name
from cigraph.figures.network import CROWDED, NodeLooks
from cigraph.figures.nodes import class_colours, node_classes, node_labels
from cigraph.figures.placement import Positions, communities, on_ring, shape_layout
from cigraph.model.base import Model
from cigraph.model.levels import Nodes, no_such_level, node_by_channel
from cigraph.model.main_links import RULE
from cigraph.model.space import Pair
from cigraph.result import pairs_in
from cigraph.settings.display import DisplaySettings
from cigraph.words import counted


@dataclass(frozen=True, eq=False)
class GraphDrawing:
    model: Model
    anchor: Model | None = None  # its graph places the nodes, so that they stay put from one model to the next
    display: DisplaySettings = field(default_factory=DisplaySettings)
    waits: bool = True  # for the evidence. If not, what that adds is left out until it has been computed

    def __post_init__(self) -> None:
        if self.display.nodes not in self.model.levels:
            raise no_such_level(self.display.nodes)
        if self.display.centre is not None and self.centre is None:
            raise unknown_name("channel", self.display.centre, self.nodes)
        if self.display.scale not in (None, *self.model.scales):
            raise DataError(
                f"The step '{self.display.scale}' was not examined. Choose from {short_list(self.model.scales)}."
            )

    @property
    def nodes(self) -> Nodes:
        return self.model.levels[self.display.nodes]

    @cached_property
    def node_of(self) -> dict[str, str]:
        return node_by_channel(self.nodes)

    @property
    def centre(self) -> str | None:
        """The node that was named, or that holds the channel that was named."""
        name = self.display.centre or ""
        return name if name in self.nodes else self.node_of.get(name)

    @cached_property
    def evidence(self) -> Evidence | None:
        """On the nodes that are drawn."""
        return self._shown.evidence.at(self.display.nodes) if self.waits or self.model.known_evidence else None

    @cached_property
    def graph(self) -> nx.Graph:
        """Every link, main or not."""
        return self.evidence.graph(self.display.scale) if self.evidence else self._between_nodes(self._shown.graph)

    @cached_property
    def drawn(self) -> nx.Graph:
        """The main links, and those that tell this model from the anchor, however faint."""
        if self.display.fainter:
            return self.graph
        drawn = main_part(self.graph)
        if self.anchor is not None and not self.model.is_best and self.display.nodes == "channels":
            added = self._as_nodes(sorted(set(self.model.edges) - set(self.anchor.edges)))
            drawn.add_edges_from((a, b, self.graph[a][b]) for a, b in added if self.graph.has_edge(a, b))
        return drawn

    @property
    def fainter(self) -> int:
        """How many links are not main ones."""
        return sum(not main for *_, main in self.graph.edges(data="main"))

    @cached_property
    def communities(self) -> list[list[str]]:
        return communities(self._skeleton)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The nodes in the order of a ring or a matrix: by their colours, or else by their communities."""
        if not self._classes:
            return self.communities
        others = [node for node in self.nodes if not any(node in names for names in self._classes.values())]
        return [names for names in (*self._classes.values(), others) if names]

    @property
    def channel_order(self) -> list[str]:
        return [channel for group in self.groups for node in group for channel in self.nodes[node]]

    @cached_property
    def all_positions(self) -> Positions:
        return self.map.positions if self.map else self._shape or on_ring(self.groups)

    @cached_property
    def channel_positions(self) -> Positions:
        """For a graph of the channels themselves. Those that share a node stand side by side."""
        positions: dict[str, tuple[float, float]] = {}
        for node, (x, y) in self.all_positions.items():
            channels = self.nodes[node]
            radius = 0.1 if channels[1:] else 0
            positions |= {name: (x + radius * dx, y + radius * dy) for name, (dx, dy) in on_ring([channels]).items()}
        return positions

    @property
    def positions(self) -> Positions:
        """Of the nodes that are drawn."""
        if self.centre is None:
            return self.all_positions
        return neighbourhood_layout(self.drawn, self.centre, [name for group in self.groups for name in group])

    @cached_property
    def map(self) -> Map | None:
        return self.possible_map if self.display.on_map else None

    @cached_property
    def possible_map(self) -> Map | None:
        """From the user's coordinates, or else from the files', if each site is one node."""
        if self.display.nodes == "quantities":
            return None
        catalogue, given = self.model.prepared.catalogue, self.display.places
        sites = {node: site for node, (channel, *_) in self.nodes.items() if (site := catalogue.site_of(channel))}
        if not given and len(set(sites.values())) < len(sites):
            return None
        known = given or catalogue.coordinates
        places = {node: known[site] for node, site in sites.items() if site in known}
        return map_of(places_by_name(given, self.nodes) | places, list(self.nodes), bool(given) and self.display.plan)

    @property
    def colours_groups(self) -> bool:
        """Only a ring needs colours to show which channels belong together."""
        return len(self.groups) > 1 and not self._classes and self._shape is None and self.map is None

    @cached_property
    def labels(self) -> dict[str, str]:
        return node_labels(self.model.prepared.catalogue, self.nodes)

    @property
    def rule(self) -> str:
        least = self._shown.min_strength
        return RULE if least is None else f"A main link has a strength of at least {least:g}."

    @property
    def caption(self) -> str:
        """What the drawing leaves out."""
        sentences = []
        if self.display.scale:
            sentences.append(f"These are the links at a step of {self.model.scales[self.display.scale].words}.")
        if self.centre:
            sentences.append(f"Only {self.centre} and its neighbours are drawn.")
        if self.fainter and not self.display.fainter:
            sentences.append(f"{counted(self.fainter, 'fainter link')} {'is' if self.fainter == 1 else 'are'} hidden.")
        return " ".join(filter(None, [*sentences, self.on_places]))

    @property
    def on_places(self) -> str:
        if self.map is None or self.centre:
            return ""
        top = "" if self.map.unit == "" else "North is up. "
        return f"{top}{'Nodes without a place stand above the map.' if self.map.unplaced else ''}".strip()

    def figure(self, height: int = 460, selected: Collection[str] = ()) -> go.Figure:
        """`selected` is a pair of nodes."""
        episodes = []
        if self.evidence and self.display.fainter:
            pairs = self.evidence.table
            episodes = pairs_in(pairs[pairs["episodes"].map(bool) & (pairs["verdict"] != "linked")])
        key = class_colours(list(self._classes))
        colours = {node: key[name] for name, nodes in self._classes.items() for node in nodes}
        drivers = self.model.drivers
        figure = graph_figure(
            self.drawn,
            self.positions,
            groups=self.groups if self.colours_groups else (),
            looks=NodeLooks(colours, key, self.labels),
            episodes=episodes if len(episodes) <= CROWDED or self.centre else (),
            forbidden=self._as_nodes(self.model.space.forbid) if self.display.nodes == "channels" else (),
            selected=selected,
            centre=self.centre,
            reach=drivers.reach_of(self.node_of) if drivers else None,
            height=height,
        )
        return self.map.add_scale_bar(figure) if self.map and not self.centre else figure

    def _as_nodes(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [(self.node_of[a], self.node_of[b]) for a, b in pairs if self.node_of[a] != self.node_of[b]]

    def _between_nodes(self, of_channels: nx.Graph) -> nx.Graph:
        """Each two nodes get the strongest link between their channels, a main one if there is any."""
        graph = nx.Graph()
        graph.add_nodes_from(self.nodes)
        for a, b, edge in sorted(of_channels.edges(data=True), key=lambda edge: (edge[2]["main"], edge[2]["strength"])):
            graph.add_edges_from(self._as_nodes([(a, b)]), **edge)
        return graph

    @cached_property
    def _shown(self) -> Model:
        least = self.display.min_strength
        return self.model if least is None else self.model.with_min_strength(least)

    @cached_property
    def _classes(self) -> dict[str, list[str]]:
        if self.display.nodes != "channels":
            return {}
        return node_classes(self.model.prepared.catalogue, self.nodes, self.display.colour)

    @cached_property
    def _skeleton(self) -> nx.Graph:
        """The anchor's main links. Until its evidence is known, those of its own graph at each step must do."""
        anchor, skeleton = (self.anchor or self.model).with_min_strength(None), nx.Graph()
        if self.waits or anchor.known_evidence:
            return main_part(anchor.evidence.at(self.display.nodes).graph())
        placed: set[str] = set()
        for model in anchor.at_each_step:
            edges = main_part(model.graph).edges(data=True)
            skeleton.add_edges_from(edge for edge in edges if not placed.issuperset(edge[:2]))
            placed.update(model.channels)
        return self._between_nodes(skeleton)

    @cached_property
    def _shape(self) -> Positions | None:
        return shape_layout(self._skeleton)


def main_part(graph: nx.Graph) -> nx.Graph:
    part = graph.copy()
    part.remove_edges_from([(a, b) for a, b, main in graph.edges(data="main", default=True) if not main])
    return part
