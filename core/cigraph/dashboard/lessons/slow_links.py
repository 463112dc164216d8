"""A link that appears at a slower step."""

import streamlit as st

from cigraph.dashboard.lessons.parts import KEPT, computed, draw_recovery, heading
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments import morals, slow
from cigraph.figures import lessons as figures


def draw() -> None:
    heading(
        "Some links show only in slow changes",
        "A well and a spring share wet and dry spells that last for days, but each reading is mostly noise. "
        "Wind raises dust within the hour.",
    )
    left, right = st.columns(2, gap="large")
    noise = right.slider("The noise, in times the spells' size", 1, 10, 4, key="slow_noise", **KEPT)
    views = computed(slow.slow_link, noise)
    steps = list(views)
    step = left.pills("Look at a step of", steps, default=steps[0], required=True, key="slow_step", **KEPT) or steps[0]
    series, graph = st.columns([2, 1], gap="medium")
    with series:
        st.markdown("**The first two months**  \nwith changes faster than the step taken out")
        show_figure(figures.excerpt_figure(views[step].series.loc[:"2024-02"]), "slow_series")
    with graph:
        draw_recovery(f"The graph at a step of {step}", views[step], "slow_graph")
    st.info(morals.on_slow_link(views, step))
