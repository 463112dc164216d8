"""Can the graph be trusted? Solid edges, change over time, groups compared, and model checks."""

import streamlit as st

from cigraph.dashboard.context import current
from cigraph.dashboard.stability_views import VIEWS, Subject

context = current()
view = st.segmented_control(
    "Question",
    list(VIEWS),
    default=next(iter(VIEWS)),
    required=True,
    key="stability_view",
    label_visibility="collapsed",
    persist_state="session",
)
ranked = context.ranking(context.prepared())
if ranked.final:
    VIEWS[view](Subject(context, ranked.or_stop()))
