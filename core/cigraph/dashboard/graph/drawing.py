"""The main figure, and the choice of how to look at it."""

from collections.abc import Sequence

import streamlit as st

from cigraph.dashboard.controls import choose_view, show_value
from cigraph.dashboard.graph.panels import PAIR_TAB, open_pair
from cigraph.dashboard.graph.places import ask_for_places
from cigraph.dashboard.graph.variants import VARIANTS, compare_with, stop_comparing
from cigraph.dashboard.selection import Selection
from cigraph.dashboard.state import choose
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.widgets import show_figure
from cigraph.figures import graph as figures
from cigraph.figures.model import GraphDrawing
from cigraph.figures.network import CROWDED

VIEWS = ("Graph", "Matrix")


def draw_graph(selection: Selection) -> None:
    drawing, graph = selection.drawing, selection.graph
    height = 460 if len(graph) <= CROWDED else 510
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
        view = choose_view("View", (*VIEWS, *VARIANTS) if selection.ranking else VIEWS, "view")
        with st.popover("Display", icon=":material/tune:", type="tertiary"):
            _display_options(drawing)
            ask_for_places(selection.model.channels)

    def clicked(names: Sequence[str]) -> None:
        if len(names) == 1:
            choose(centre=None if names[0] == drawing.display.centre else names[0])
        else:
            open_pair(selection, names)

    if view not in VARIANTS:
        stop_comparing()
    with st.container():
        other = compare_with(view, selection) if view in VARIANTS else None
    if view == "Matrix":
        figure = figures.matrix_figure(graph, drawing.groups, min(max(height, 9 * len(graph)), 650))
        caption = (
            "The more colour, the stronger the direct link; an empty cell has no edge. Click a cell to read about it."
        )
    elif other is not None:
        figure = figures.change_figure(
            graph, other, drawing.positions, weakest=drawing.min_strength, height=height - 40
        )
        caption = _caption(drawing, coloured=False)
    else:
        selected = selection.pair if selection.analysis.view.get("panel") == PAIR_TAB else ()
        figure, caption = drawing.figure(height, selected, wait=False), _caption(drawing, len(drawing.groups) > 1)
    show_figure(figure, "graph", clicked)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(as_markdown(caption))
        if drawing.display.centre and view != "Matrix":
            st.button("Show all", key="show_all", type="tertiary", on_click=choose, kwargs={"centre": None})


def _display_options(drawing: GraphDrawing) -> None:
    show_value(
        st.selectbox,
        "Only one channel and its neighbours",
        "centre",
        drawing.display.centre,
        lambda name: choose(centre=name),
        options=list(drawing.graph),
        placeholder="All channels",
    )
    show_value(
        st.select_slider,
        "Hide edges weaker than",
        "min_strength",
        drawing.min_strength,
        lambda strength: choose(min_strength=strength),
        options=sorted({*figures.STRENGTH_STEPS, drawing.min_strength}),
        format_func="{:g}".format,
    )


def _caption(drawing: GraphDrawing, coloured: bool) -> str:
    key = "Wider is stronger, and a colour marks a closely linked group." if coloured else "Wider is stronger."
    hint = "Click the middle channel to see all again." if drawing.display.centre else "Click an edge to read about it."
    return " ".join(filter(None, [key, drawing.caption, hint]))
