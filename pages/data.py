"""What was read, what was done to it, and a control to overrule each decision."""

import streamlit as st

from cigraph.dashboard.asking import ask
from cigraph.dashboard.controls import viewed
from cigraph.dashboard.data_views import channels_in_use, draw_channel_table, draw_views, extent
from cigraph.dashboard.opening import read_source
from cigraph.dashboard.overruling import preparation_controls, reading_controls
from cigraph.dashboard.preview import draw_previews
from cigraph.dashboard.site_views import draw_groupings
from cigraph.dashboard.state import current
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.settings.preparation import PreparationSettings

TABS = ("Preparation", "Reading", "Channels")

source = current().source
with st.container(gap="xsmall"):
    st.header(as_markdown(source.title), anchor=False)
    status = read_source()
    reading = status.value
    if reading:
        st.markdown(as_markdown(extent(reading)))
    prepared = ask(PreparationSettings).value if reading else None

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
preparation_tab, reading_tab, channels_tab = viewed(st.tabs, TABS, "steps", TABS[0 if reading else 1])
with preparation_tab:
    preparation_controls(channels_in_use(reading) if reading else [])
with reading_tab:
    if source.files:
        failed = [status.error.preview] if status.error and status.error.preview else []
        draw_previews(reading.previews if reading else failed)
        reading_controls(reading, [upload.name for upload in source.uploads])
    else:
        st.caption("This table was made in Python, so no file was read.")
with channels_tab:
    if reading:
        draw_channel_table(reading, prepared)
        draw_groupings(reading)
