"""One model's graph as the user has chosen to see it. The Graph page, the report and `plot` all draw this."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx
import plotly.graph_objects as go

from cigraph.errors import unknown_name
from cigraph.figures.graph import graph_figure, legible_strength, neighbourhood_layout
from cigraph.figures.network import CROWDED
from cigraph.figures.placement import Positions, communities, on_ring
from cigraph.model.base import Model
from cigraph.result import pairs_in
from cigraph.settings.display import DisplaySettings


@dataclass(frozen=True, eq=False)
class GraphDrawing:
    model: Model
    anchor: Model | None = None  # its graph places the channels, so that they stay put from one model to the next
    display: DisplaySettings = field(default_factory=DisplaySettings)
    places: Positions | None = None  # from coordinates

    def __post_init__(self) -> None:
        if self.display.centre is not None and self.display.centre not in self.model.channels:
            raise unknown_name("channel", self.display.centre, self.model.channels)

    @cached_property
    def graph(self) -> nx.Graph:
        return self.model.graph

    @cached_property
    def groups(self) -> list[list[str]]:
        return communities(self.graph if self.anchor in (None, self.model) else self.anchor.graph)

    @property
    def all_positions(self) -> Positions:
        return self.places or on_ring(self.groups)

    @property
    def positions(self) -> Positions:
        """Of the channels that are drawn."""
        if self.display.centre is None:
            return self.all_positions
        return neighbourhood_layout(self.graph, self.display.centre, list(self.all_positions), self.min_strength)

    @cached_property
    def min_strength(self) -> float:
        if self.display.min_strength is not None:
            return self.display.min_strength
        centre = self.display.centre
        return legible_strength(self.graph.subgraph([centre, *self.graph[centre]]) if centre else self.graph)

    @property
    def caption(self) -> str:
        """What the drawing leaves out."""
        sentences = []
        if self.display.centre:
            sentences.append(f"Only {self.display.centre} and its neighbours are drawn.")
        edges = self.graph.edges(data=True)
        if hidden := sum(edge["strength"] < self.min_strength and not edge["forced"] for *_, edge in edges):
            sentences.append(f"Edges weaker than {self.min_strength:g} are hidden: {hidden:,} of {len(edges):,}.")
        return " ".join(sentences)

    def figure(self, height: int = 460, selected: Collection[str] = (), wait: bool = True) -> go.Figure:
        """Unless told to `wait` for the evidence, it leaves out what that adds until it has been computed."""
        episodes = []
        if wait or self.model.known_evidence:
            pairs = self.model.pairs
            episodes = pairs_in(pairs[pairs["episodes"].map(bool) & (pairs["verdict"] != "linked")])
        return graph_figure(
            self.graph,
            self.positions,
            groups=self.groups,
            weakest=self.min_strength,
            episodes=episodes if len(episodes) <= CROWDED or self.display.centre else (),
            forbidden=self.model.space.forbid,
            selected=selected,
            centre=self.display.centre,
            height=height,
        )
