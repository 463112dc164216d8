"""Correlation is not a direct link."""

import streamlit as st

from cigraph.dashboard.lessons.parts import KEPT, computed, draw_recovery, heading
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments import lessons, morals
from cigraph.figures.spectra import ModelSpectra, pair_figure


def draw() -> None:
    heading(
        "Correlation is not a direct link",
        "Traffic makes exhaust, and exhaust makes haze. So traffic and haze move together. "
        "But once exhaust is known, does traffic tell any more about haze?",
    )
    left, right = st.columns([2, 3], gap="large", vertical_alignment="bottom")
    coupling = left.slider("How strongly each drives the next", 0.5, 2.0, 1.5, 0.25, key="chain_coupling", **KEPT)
    shortcut = right.toggle("Traffic also raises haze directly, as dust", key="chain_shortcut", **KEPT)
    result = computed(lessons.chain, coupling, shortcut)
    left, right = st.columns([2, 3], gap="large")
    with left:
        draw_recovery("The graph found", result, "chain_graph")
    with right:
        st.markdown(
            "**How closely traffic and haze move together** (solid: measured; dashed: the model)  \n"
            ":orange[Overall] (coherence) and :blue[directly] (partial coherence)"
        )
        spectra = ModelSpectra.of(result.model)
        figure = pair_figure(spectra, "Traffic", "Haze")
        show_figure(figure.update_layout(yaxis_range=[-0.02, 1], showlegend=False), "chain_spectra")
    _, direct = spectra.curves("partial_coherence", "Traffic", "Haze")[0]
    chance = spectra.measured.partial_coherence_by_chance
    assert chance is not None
    st.info(morals.on_chain(result, direct, chance))
