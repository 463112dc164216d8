"""The best graphs."""

from cigraph.dashboard.context import current
from cigraph.dashboard.widgets import show_figure
from cigraph.figures.network import Link, link_width, network_figure
from cigraph.figures.placement import ring_layout

context = current()
graph = context.ranking(context.prepared()).or_stop().best.graph
links = [Link(a, b, link_width(strength, 0.5)) for a, b, strength in graph.edges(data="strength")]
show_figure(network_figure(ring_layout(graph), links), "graph")
