"""What was read, what was done to it, and a control to overrule each decision."""

import streamlit as st

from cigraph.dashboard.context import opened
from cigraph.dashboard.data_views import draw_channel_table, draw_views, extent
from cigraph.dashboard.overruling import preparation_controls, reading_controls
from cigraph.dashboard.widgets import as_markdown, bullets

source = st.session_state["source"]
with st.container(gap="xsmall"):
    st.header(as_markdown(source.title), anchor=False)
    context = opened().value
    if context:
        st.markdown(as_markdown(extent(context.reading)))
    prepared = context.preparing().value if context else None

with st.container():
    if prepared:
        left, right = st.columns([2, 1], gap="medium")
        with left:
            draw_views(prepared)
        with right.container(height=550, border=False):
            st.subheader("What was done", anchor=False)
            bullets(prepared.notes or ["The data needed no preparation."])
            st.caption("You can overrule each step below.")

# These stay when reading or preparation fails, since they are the remedy.
if not context:
    reading_controls(None, [name for name, _ in source.checksums])
    st.stop()
preparation, reading, channels = st.tabs(["Preparation", "Reading", "Channels"], key="steps", on_change="rerun")
with preparation:
    preparation_controls(list(context.frame))
with reading:
    reading_controls(context.reading, context.reading.files)
with channels:
    draw_channel_table(context, prepared)
