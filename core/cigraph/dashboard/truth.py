"""A graph beside the true one, for the sample whose truth is known."""

import networkx as nx
import streamlit as st

from cigraph.analysis.source import Source
from cigraph.dashboard.sources import true_graph
from cigraph.dashboard.text import as_markdown
from cigraph.figures.graph import edge_changes
from cigraph.model.space import pair_list


def draw_truth(source: Source, graph: nx.Graph) -> None:
    truth = true_graph(source)
    if truth is None or not len(truth.subgraph(graph)):  # it may be of sites, or of channels
        return
    nx.set_edge_attributes(truth, 1.0, "strength")
    false, missed = edge_changes(truth.subgraph(graph), graph)
    faults = [f"{verb} {pair_list(pairs)}" for verb, pairs in (("adds", false), ("misses", missed)) if pairs]
    told = f"The true edges of this sample are {pair_list(list(truth.edges), 10)}."
    st.markdown(as_markdown(f"{told} This graph {' and '.join(faults) or 'gets every pair right'}."))
