"""How closely each two channels move together, from slow changes to fast ones."""

import streamlit as st

from cigraph.dashboard.controls import viewed
from cigraph.dashboard.selection import current_selection, draw_pair
from cigraph.dashboard.state import look_at
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.widgets import show_figure
from cigraph.figures.spectra import LEGIBLE_CHANNELS, leading_channels, spectra_grid

with st.container(gap="xsmall"):
    st.header("Slow and fast changes", anchor=False)
    st.markdown(
        "How closely two channels move together, from 0 to 1: :orange[**overall**] (coherence) below the diagonal, "
        "and :blue[**directly**], with all others held fixed (partial coherence), above it. Blue cells are edges. "
        "The diagonal shows the size of each channel's :green[**own swings**] (power)."
    )
    selection = current_selection()
    st.caption(as_markdown(f"{selection.analysis.source.title}: this describes {selection.model.description}."))
    spectra, evidence = selection.spectra(), selection.evidence()
if not spectra:
    st.stop()

left, right = st.columns([2, 1], gap="medium")
with right.container(gap="xsmall"):
    channels = list(spectra.graph)
    if len(channels) > LEGIBLE_CHANNELS:
        channels = viewed(
            st.multiselect,
            "Channels in the grid",
            "subset",
            [],
            options=channels,
            max_selections=12,
            placeholder="The pair and its closest neighbours",
        )
        if len(channels) < 2:
            # A click inside the grid must not change the grid.
            usual = selection.analysis.view.get("grid", ())
            wanted = {*channels, *selection.pair} & set(spectra.graph)
            if not wanted <= set(usual) <= set(spectra.graph):
                usual = leading_channels(spectra.graph, sorted(wanted))
                look_at(grid=usual)
            channels = usual
    draw_pair(selection, spectra, evidence, "spectra", height=270)
    st.caption(
        "Solid lines are measured from the data; dashed ones are the model's, and should follow them. "
        "Values in the grey band may be chance."
    )
with left:
    show_figure(spectra_grid(spectra, channels, selection.pair, height=560), "spectra_grid", selection.select_pair)
