"""Why time matters."""

import streamlit as st

from cigraph.dashboard.lessons.parts import KEPT, computed, draw_recovery, heading
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments import lessons, morals
from cigraph.figures import lessons as figures


def draw() -> None:
    heading("Why time matters", "Rain feeds both a river and a well, after a delay. Neither of those feeds the other.")
    hours = st.slider("Delay, in hours", 0, 4, 2, key="delay_hours", width=380, **KEPT)
    static, timed = computed(lessons.delayed, hours)
    series, left, right = st.columns(3, gap="medium")
    with series:
        st.markdown(f"**The first 30 hours**  \nof {lessons.ROWS:,}")
        show_figure(figures.excerpt_figure(timed.series[:30].sort_index(axis=1)), "delay_series")
    with left:
        draw_recovery("Same-hour correlations only", static, "delay_static")
    with right:
        draw_recovery("With the past as well", timed, "delay_timed")
    st.info(morals.on_delay(static, timed))
