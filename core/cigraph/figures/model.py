"""One model's graph as the user has chosen to see it. The Graph page, the report and `plot` all draw this."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx
import plotly.graph_objects as go

from cigraph.errors import DataError, short_list, unknown_name
from cigraph.evidence.evidence import Evidence
from cigraph.figures.graph import graph_figure, neighbourhood_layout
from cigraph.figures.network import CROWDED
from cigraph.figures.placement import Positions, communities, on_ring, shape_layout
from cigraph.model.base import Model
from cigraph.model.main_links import RULE
from cigraph.result import pairs_in
from cigraph.settings.display import DisplaySettings
from cigraph.words import counted


@dataclass(frozen=True, eq=False)
class GraphDrawing:
    model: Model
    anchor: Model | None = None  # its graph places the channels, so that they stay put from one model to the next
    display: DisplaySettings = field(default_factory=DisplaySettings)
    places: Positions | None = None  # from coordinates
    waits: bool = True  # for the evidence. If not, what that adds is left out until it has been computed

    def __post_init__(self) -> None:
        if self.display.centre is not None and self.display.centre not in self.model.all_channels:
            raise unknown_name("channel", self.display.centre, self.model.all_channels)
        if self.display.scale not in (None, *self.model.scales):
            raise DataError(
                f"The step '{self.display.scale}' was not examined. Choose from {short_list(self.model.scales)}."
            )

    @cached_property
    def evidence(self) -> Evidence | None:
        return self._shown.evidence if self.waits or self.model.known_evidence else None

    @cached_property
    def graph(self) -> nx.Graph:
        """Every link, main or not."""
        graph = self.evidence.graph(self.display.scale) if self.evidence else self._shown.graph
        graph.add_nodes_from(self.model.all_channels)
        return graph

    @cached_property
    def drawn(self) -> nx.Graph:
        """The main links, and those that tell this model from the anchor, however faint."""
        if self.display.fainter:
            return self.graph
        drawn = main_part(self.graph)
        if self.anchor is not None and not self.model.is_best:
            added = set(self.model.edges) - set(self.anchor.edges)
            drawn.add_edges_from((a, b, self.graph[a][b]) for a, b in sorted(added) if self.graph.has_edge(a, b))
        return drawn

    @property
    def fainter(self) -> int:
        """How many links are not main ones."""
        return sum(not main for *_, main in self.graph.edges(data="main"))

    @cached_property
    def groups(self) -> list[list[str]]:
        return communities(self._skeleton)

    @cached_property
    def all_positions(self) -> Positions:
        return self.places or self._shape or on_ring(self.groups)

    @property
    def positions(self) -> Positions:
        """Of the channels that are drawn."""
        if self.display.centre is None:
            return self.all_positions
        return neighbourhood_layout(self.drawn, self.display.centre, [name for group in self.groups for name in group])

    @property
    def colours_groups(self) -> bool:
        """Only a ring needs colours to show which channels belong together."""
        return len(self.groups) > 1 and self._shape is None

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
        if self.display.centre:
            sentences.append(f"Only {self.display.centre} and its neighbours are drawn.")
        if self.fainter and not self.display.fainter:
            sentences.append(f"{counted(self.fainter, 'fainter link')} {'is' if self.fainter == 1 else 'are'} hidden.")
        return " ".join(sentences)

    def figure(self, height: int = 460, selected: Collection[str] = ()) -> go.Figure:
        episodes = []
        if self.evidence and self.display.fainter:
            pairs = self.evidence.table
            episodes = pairs_in(pairs[pairs["episodes"].map(bool) & (pairs["verdict"] != "linked")])
        return graph_figure(
            self.drawn,
            self.positions,
            groups=self.groups if self.colours_groups else (),
            episodes=episodes if len(episodes) <= CROWDED or self.display.centre else (),
            forbidden=self.model.space.forbid,
            selected=selected,
            centre=self.display.centre,
            drivers=self.model.drivers,
            height=height,
        )

    @cached_property
    def _shown(self) -> Model:
        least = self.display.min_strength
        return self.model if least is None else self.model.with_min_strength(least)

    @cached_property
    def _skeleton(self) -> nx.Graph:
        """The anchor's main links, with those of the channels that join at slower steps. They need no evidence."""
        anchor, skeleton = (self.anchor or self.model).with_min_strength(None), nx.Graph()
        skeleton.add_nodes_from(self.model.all_channels)
        placed: set[str] = set()
        for model in anchor.at_each_step:
            edges = main_part(model.graph).edges(data=True)
            skeleton.add_edges_from(edge for edge in edges if not placed.issuperset(edge[:2]))
            placed.update(model.channels)
        return skeleton

    @cached_property
    def _shape(self) -> Positions | None:
        return shape_layout(self._skeleton)


def main_part(graph: nx.Graph) -> nx.Graph:
    part = graph.copy()
    part.remove_edges_from([(a, b) for a, b, main in graph.edges(data="main", default=True) if not main])
    return part
