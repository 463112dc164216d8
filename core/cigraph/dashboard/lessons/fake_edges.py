"""How an edge is faked."""

import streamlit as st

from cigraph.dashboard.lessons.parts import KEPT, computed, draw_recovery, heading
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments import lessons, morals
from cigraph.experiments.fakes import FAKES
from cigraph.figures import lessons as figures


def draw() -> None:
    heading("How an edge is faked", "In none of these cases does A act on B, or B on A.")
    left, right = st.columns([3, 1], gap="medium")
    names = list(FAKES)
    fake = FAKES[left.pills("Cause", names, default=names[0], required=True, key="fake_cause", **KEPT) or names[0]]
    size = right.slider("Its size", 0.0, 2.0, 1.5, 0.25, key="fake_size", **KEPT)
    fooled, cured = computed(fake.run, size)
    series, left, right = st.columns(3, gap="medium")
    with series:
        st.markdown(f"**The first week**  \nof {lessons.ROWS:,} hours")
        show_figure(figures.excerpt_figure(fooled.series.iloc[:168, :3], 280), "fake_series")
    with left:
        draw_recovery("Taken as it comes", fooled, "fake_fooled", 280)
    with right:
        draw_recovery(fake.remedy, cured, "fake_cured", 280)
    st.info(morals.on_fake(fake, size, fooled, cured))
