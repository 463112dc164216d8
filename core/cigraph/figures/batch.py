"""The graph that many series agree on, and how each of them differs from it."""

import numpy as np
import plotly.graph_objects as go

from cigraph.figures.graph import change_figure, graph_figure
from cigraph.figures.grids import MOST_LINES, of_all, pair_labels, strength_grid
from cigraph.figures.placement import ring_layout
from cigraph.figures.style import message_figure
from cigraph.result import pairs_in
from cigraph.stability.batch import Batch

MOST_SOURCES = 60


def consensus_figure(batch: Batch) -> go.Figure:
    return graph_figure(batch.consensus, ring_layout(batch.consensus))


def source_figure(batch: Batch, source: str) -> go.Figure:
    """What one source adds to the consensus and lacks of it, with the channels in the same places."""
    return change_figure(batch.consensus, batch.graphs[source], ring_layout(batch.consensus))


def votes_figure(batch: Batch) -> go.Figure:
    """Each edge's strength in each source. With too many sources, those that differ most are shown."""
    table = batch.pairs[batch.pairs["share"] > 0]
    if table.empty:
        return message_figure("No series has an edge.")
    shown, chosen = table.head(MOST_LINES), set(batch.most_unusual[:MOST_SOURCES])
    sources = [name for name in batch.graphs if name in chosen]
    strengths = np.array([[_strength(batch, source, pair) for source in sources] for pair in pairs_in(shown)])
    rows = pair_labels(pairs_in(shown), list(batch.consensus))
    caption = "Strength; bold in the consensus" + of_all(len(shown), len(table), "pairs")
    caption += of_all(len(sources), len(batch.graphs), "series")
    return strength_grid(
        strengths, rows, [batch.labels[source] for source in sources], caption, shown["consensus"].tolist()
    )


def _strength(batch: Batch, source: str, pair: tuple[str, str]) -> float:
    graph = batch.graphs[source]
    if graph.has_edge(*pair):
        return graph.edges[pair]["strength"]
    return 0.0 if all(name in graph for name in pair) else np.nan
