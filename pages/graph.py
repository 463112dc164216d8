"""Which channels are directly linked: the best graphs, and what each edge means."""

from pathlib import Path

import streamlit as st

from cigraph.dashboard.context import current
from cigraph.dashboard.graph import panels
from cigraph.dashboard.graph.drawing import draw_graph
from cigraph.dashboard.graph.share import draw_share
from cigraph.dashboard.selection import current_selection
from cigraph.dashboard.widgets import as_markdown, bullets
from cigraph.figures.network import CROWDED

# The heading keeps its place while progress bars and messages come and go inside it.
heading = st.container(gap="xsmall")
with heading:
    title = st.container(horizontal=True, vertical_alignment="center")
    title.header(as_markdown(st.session_state["source"].title), anchor=False, width="content")
    selection = current_selection(current())

at_hand = selection.evidence_at_hand()
left, right = st.columns([5, 4] if len(selection.graph) <= CROWDED else [2, 1], gap="medium")
with left.container(gap="xsmall"):
    groups, positions = draw_graph(selection, at_hand)
with title:
    panels.draw_status(selection)
    st.space("stretch")
    draw_share(selection, positions)
with heading:
    if evidence := selection.evidence():
        if not at_hand:  # it came while the graph was drawn, and adds to the graph
            st.rerun()
        st.markdown(as_markdown(evidence.summary))
    panels.draw_caveats(selection)
    panels.draw_price(selection)

with right:
    panels.draw_side_panel(selection, evidence)

notes, pairs = st.tabs(["What was done to the data", "All pairs"], key="details", on_change="rerun")
with notes:
    bullets(selection.ranking.notes or ["The data needed no preparation."])
    st.page_link(
        Path(__file__).with_name("data.py"), label="See each step, or overrule it", icon=":material/arrow_forward:"
    )
with pairs:
    if len(groups) > 1:
        with st.expander("Communities: channels linked more among themselves than with the rest"):
            bullets(", ".join(group) for group in groups)
    if evidence and pairs.open:
        panels.draw_all_pairs(selection, evidence)
