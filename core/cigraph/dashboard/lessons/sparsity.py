"""What BIC trades, and what a penalty does."""

import streamlit as st

from cigraph.dashboard.lessons.parts import KEPT, computed, draw_recovery, heading
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments import lessons, morals
from cigraph.figures import lessons as figures


def draw() -> None:
    heading(
        "What BIC trades, and what a penalty does",
        "Six channels have five true edges. BIC, the score that ranks graphs, adds a price for each edge to the "
        "model's misfit, and the lowest wins. A penalty instead shrinks every link toward zero.",
    )
    result = computed(lessons.tradeoff)
    left, right = st.columns(2, gap="large")
    edges = left.slider("Edges kept, strongest first", 0, len(result.by_edges) - 1, 9, key="kept_edges", **KEPT)
    penalty = right.select_slider("Penalty λ1", lessons.PENALTIES, 0.005, key="lesson_penalty", **KEPT)
    for name, side, chart, recovery in (
        ("bic", left, figures.score_figure(result, edges, 340), result.by_edges[edges]),
        ("penalty", right, figures.shrinkage_figure(result, penalty, 340), result.by_penalty[penalty]),
    ):
        curves, graph = side.columns([4, 3])
        with curves:
            show_figure(chart, f"{name}_curves")
        with graph:
            draw_recovery("The graph", recovery, f"{name}_graph", 260)
    left.info(morals.on_edges(result, edges))
    right.info(morals.on_penalty(result.by_penalty[penalty]))
