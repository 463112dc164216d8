"""Draw a graph, and see how many rows it takes to find it."""

from itertools import combinations

import streamlit as st

from cigraph.dashboard.lessons.parts import KEPT, computed, draw_recovery, heading
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments import lessons, morals
from cigraph.experiments.lessons import Recovery
from cigraph.figures import lessons as figures


def draw() -> None:
    heading("Draw your own graph", "Choose its edges. A series is simulated from them, and the search sees only that.")
    left, right = st.columns([2, 1], gap="medium")
    pairs = ["–".join(pair) for pair in combinations(lessons.DRAWN_CHANNELS, 2)]
    usual = ["A–B", "A–D", "B–C", "C–D", "D–E"]
    drawn = left.pills("Edges", pairs, selection_mode="multi", default=usual, key="drawn_edges", **KEPT)
    rows = right.select_slider("Rows", lessons.DRAWN_ROWS, 60, key="drawn_rows", **KEPT)
    recoveries = computed(lessons.growing, tuple((pair[0], pair[-1]) for pair in sorted(drawn)))
    truth = recoveries[rows].truth
    yours, found, growth = st.columns(3, gap="medium")
    with yours:
        st.markdown(f"**Your graph**  \n{len(drawn)} of {len(pairs)} possible edges")
        show_figure(figures.recovery_figure(Recovery(truth, truth)).update_layout(showlegend=False), "drawn_truth")
    with found:
        draw_recovery(f"Found in {rows:,} rows", recoveries[rows], "drawn_found")
    with growth:
        st.markdown("**As the rows grow**  \nEach run sees more of the same series")
        show_figure(figures.growth_figure(recoveries, rows), "drawn_growth")
    st.info(morals.on_rows(recoveries, rows))
