"""The main figure, and the choice of how to look at it."""

from collections.abc import Sequence

import streamlit as st

from cigraph.dashboard.controls import choose_view, control, show_value
from cigraph.dashboard.graph.grouping import choose_colour, choose_level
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
from cigraph.figures.time import scales_figure
from cigraph.model.main_links import RULE
from cigraph.words import counted

GRAPH, MATRIX, SCALES = "Graph", "Matrix", "Time scales"
STRENGTH_STEPS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
ALL_STEPS = "All"


def draw_graph(selection: Selection) -> None:
    drawing, graph = selection.drawing, selection.graph
    height = 510 if len(graph) > CROWDED else 460 if drawing.display.nodes == "channels" else 420
    has_scales = len(selection.model.scales) > 1 and not selection.searching
    views = [GRAPH, MATRIX, *[SCALES] * has_scales, *(VARIANTS if selection.ranking else ())]
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center", gap="xxsmall"):
        view = choose_view("View", views, "view")
        if view not in VARIANTS:
            choose_level(drawing)
        with st.popover("Display", icon=":material/tune:", type="tertiary"):
            _display_options(drawing)
            choose_colour(drawing)
            ask_for_places(drawing)

    def clicked(names: Sequence[str]) -> None:
        if len(names) == 1:
            choose(centre=None if names[0] == drawing.centre else names[0])
        else:
            open_pair(selection, names if other is not None else selection.channels_behind(names))

    if view not in VARIANTS:
        stop_comparing()
    with st.container():
        other = compare_with(view, selection) if view in VARIANTS else None
    if view == MATRIX:
        figure = figures.matrix_figure(graph, drawing.groups, min(max(height, 9 * len(graph)), 650))
        caption = "The more colour, the stronger the direct link; an empty cell has none. Click one to read about it."
    elif view == SCALES and drawing.evidence:
        figure = scales_figure(drawing.evidence)
        caption = "Each link's strength at each step. A slower step keeps only the slower changes. Click a cell."
    elif other is not None:
        figure = figures.change_figure(selection.model.graph, other, selection.channel_positions, height=height - 40)
        caption = "Every edge at the series' own step; wider is stronger."
    else:
        selected = selection.node_pair if selection.analysis.view.get("panel") == PAIR_TAB else ()
        figure, caption = drawing.figure(height, selected), _caption(drawing)
    show_figure(figure, "graph", clicked)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if view in (GRAPH, MATRIX) and has_scales:
            _choose_scale(drawing)
        if view == GRAPH and drawing.fainter:
            label = f"Show {counted(drawing.fainter, 'fainter link')}"
            control(st.toggle, "fainter", label, help=as_markdown(drawing.rule))
        if drawing.display.centre and view not in (MATRIX, SCALES):
            st.button("Show all", key="show_all", type="tertiary", on_click=choose, kwargs={"centre": None})
    st.caption(as_markdown(caption))


def _choose_scale(drawing: GraphDrawing) -> None:
    st.caption("Step", width="content")
    show_value(
        st.segmented_control,
        "Step",
        "scale",
        drawing.display.scale or ALL_STEPS,
        lambda label: choose(scale=None if label == ALL_STEPS else label),
        options=[ALL_STEPS, *drawing.model.scales],
        required=True,
        label_visibility="collapsed",
    )


def _display_options(drawing: GraphDrawing) -> None:
    least = drawing.display.min_strength
    show_value(
        st.selectbox,
        "Only one channel and its neighbours",
        "centre",
        drawing.centre,
        lambda name: choose(centre=name),
        options=list(drawing.graph),
        placeholder="All channels",
    )
    show_value(
        st.selectbox,
        "Main links",
        "min_strength",
        least,
        lambda strength: choose(min_strength=strength),
        options=sorted({*STRENGTH_STEPS, *([] if least is None else [least])}),
        format_func="All with a strength of at least {:g}".format,
        placeholder="By the usual rule",
        help=as_markdown(RULE),
    )


def _caption(drawing: GraphDrawing) -> str:
    sentences = ["Wider is stronger."]
    if any(leader for *_, leader in drawing.drawn.edges(data="leader")):
        sentences.append("An arrow starts at the channel that leads.")
    if drawing.colours_groups:
        sentences.append("A dot's colour marks a closely linked group.")
    if drawing.on_places:
        sentences.append(drawing.on_places)
    if drawing.centre:
        return " ".join([*sentences, f"Only {drawing.centre} and its neighbours are drawn. Click it to see all."])
    return " ".join([*sentences, "Click a link to read about it."])
