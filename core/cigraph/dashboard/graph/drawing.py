"""The main figure, and the choice of how to look at it."""

from collections.abc import Sequence

import networkx as nx
import streamlit as st

from cigraph.dashboard.choices import kept, remembered
from cigraph.dashboard.graph.panels import PAIR_TAB, open_pair
from cigraph.dashboard.graph.places import ask_for_places
from cigraph.dashboard.graph.variants import VARIANTS, compare_with, stop_comparing
from cigraph.dashboard.selection import Selection
from cigraph.dashboard.widgets import choose_view, show_figure
from cigraph.evidence.explain import Evidence
from cigraph.figures import graph as figures
from cigraph.figures.network import CROWDED
from cigraph.figures.placement import Positions, communities, on_ring

VIEWS = ("Graph", "Matrix", *VARIANTS)


def draw_graph(selection: Selection, evidence: Evidence | None) -> tuple[list[list[str]], Positions]:
    """Returns the communities and all channels' places: the best model's, so that nodes stay put for the others."""
    graph, best = selection.graph, selection.ranking.best.graph
    groups, height = communities(best), 460 if len(graph) <= CROWDED else 510
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        view = choose_view("View", VIEWS, "view")
        with st.popover("Display", icon=":material/tune:", type="tertiary"):
            weakest, centre = _display_options(best)
            places = ask_for_places(list(best)) or on_ring(groups)
    positions = figures.neighbourhood_layout(best, centre, list(places), weakest) if centre else places

    def clicked(names: Sequence[str]) -> None:
        if len(names) == 1:
            remembered()["centre"] = None if names[0] == centre else names[0]
        else:
            open_pair(selection, names)

    if view not in VARIANTS:
        stop_comparing()
    with st.container():
        other = compare_with(view, selection) if view in VARIANTS else None
    if view == "Matrix":
        figure = figures.matrix_figure(graph, groups, min(max(height, 9 * len(graph)), 650))
    elif other is not None:
        figure = figures.change_figure(graph, other, positions, weakest=weakest, height=height - 40)
    else:
        pairs = evidence.table.itertuples() if evidence else ()
        episodes = [(row.channel_a, row.channel_b) for row in pairs if row.episodes and row.verdict != "linked"]
        figure = figures.graph_figure(
            graph,
            positions,
            groups=groups,
            weakest=weakest,
            episodes=episodes if len(episodes) <= CROWDED or centre else (),
            selected=selection.pair if remembered().get("panel") == PAIR_TAB else (),
            centre=centre,
            height=height,
        )
    show_figure(figure, "graph", clicked)
    st.caption(_caption(view, graph, weakest, centre, coloured=len(groups) > 1 and other is None))
    return groups, places


def _display_options(best: nx.Graph) -> tuple[float, str | None]:
    centre = kept(
        st.selectbox,
        "Only one channel and its neighbours",
        "centre",
        None,
        options=list(best),
        index=None,
        placeholder="All channels",
    )
    weakest = kept(
        st.select_slider,
        "Hide edges weaker than",
        "weakest",
        figures.legible_strength(best.subgraph([centre, *best[centre]]) if centre else best),
        options=figures.STRENGTH_STEPS,
        format_func="{:g}".format,
    )
    return weakest, centre


def _caption(view: str, graph: nx.Graph, weakest: float, centre: str | None, coloured: bool) -> str:
    if view == "Matrix":
        return (
            "The more colour, the stronger the direct link; an empty cell has no edge. Click a cell to read about it."
        )
    hidden = sum(strength < weakest for *_, strength in graph.edges(data="strength"))
    filtered = f"Edges weaker than {weakest:g} are hidden: {hidden:,} of {len(graph.edges):,}. " * bool(hidden)
    hint = "Click the middle channel to see all again" if centre else "Click an edge to read about it"
    return f"Wider is stronger{', and a colour marks a closely linked group' * coloured}. {filtered}{hint}."
