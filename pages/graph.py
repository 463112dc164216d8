"""Which channels are directly linked: the best graphs, and what each edge means."""

from pathlib import Path

import streamlit as st

from cigraph.dashboard.controls import viewed
from cigraph.dashboard.graph import panels
from cigraph.dashboard.graph.drawing import draw_graph
from cigraph.dashboard.graph.grouping import offer_to_average
from cigraph.dashboard.selection import current_selection
from cigraph.dashboard.share import draw_share
from cigraph.dashboard.state import current
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.figures.network import CROWDED

DETAILS = ("What was done to the data", "All pairs", "How much is explained")

# The heading keeps its place while progress bars and messages come and go inside it.
heading = st.container(gap="xsmall")
with heading:
    title = st.container(horizontal=True, vertical_alignment="center")
    title.header(as_markdown(current().source.title), anchor=False, width="content")
    selection = current_selection()

level = selection.drawing.display.nodes
at_hand = selection.evidence_at_hand()
left, right = st.columns([5, 4] if len(selection.graph) <= CROWDED else [2, 1], gap="medium")
with left.container(gap="xsmall"):
    draw_graph(selection)
with title:
    panels.draw_status(selection)
    st.space("stretch")
    draw_share()
with heading:
    if evidence := selection.evidence():
        if not at_hand:  # it came while the graph was drawn, and adds to the graph
            st.rerun()
        st.markdown(as_markdown(evidence.at(level).summary))
    panels.draw_caveats(selection)
    panels.draw_price(selection)

with left:
    if evidence:
        offer_to_average(evidence)
with right:
    with st.container(gap=None):
        panels.draw_reason(selection)
    panels.draw_side_panel(selection, evidence)

notes, pairs, explained = viewed(st.tabs, DETAILS, "details", DETAILS[0])
with notes:
    bullets(selection.model.notes or ["The data needed no preparation."])
    st.page_link(
        Path(__file__).with_name("data.py"), label="See each step, or overrule it", icon=":material/arrow_forward:"
    )
with pairs:
    groups = selection.drawing.communities
    if len(groups) > 1:
        with st.expander("Communities: channels linked more among themselves than with the rest"):
            bullets(", ".join(group) for group in groups)
    if evidence and pairs.open:
        panels.draw_all_pairs(selection, evidence.at(level))
with explained:
    if explained.open and not selection.searching:
        panels.draw_explained(selection)
