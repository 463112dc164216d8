"""Can the graph be trusted? Solid edges, change over time, groups compared, and model checks."""

import streamlit as st

from cigraph.dashboard.asking import ask
from cigraph.dashboard.batch_view import each_alone, sources_title
from cigraph.dashboard.controls import viewed
from cigraph.dashboard.opening import read_source
from cigraph.dashboard.selection import graph_estimator
from cigraph.dashboard.share import draw_share
from cigraph.dashboard.stability_views import VIEWS
from cigraph.dashboard.state import current, focus_on
from cigraph.dashboard.text import as_markdown
from cigraph.settings.display import RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.stability import BatchSettings

titles = {topic: title for topic, (title, _) in VIEWS.items()}
if title := sources_title():
    titles[BatchSettings] = title
topics = {topic.__name__: topic for topic in titles}

with st.container(gap="xsmall"):
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        name = viewed(
            st.segmented_control,
            "Question",
            "stability_view",
            next(iter(topics)),
            options=list(topics),
            format_func=lambda name: titles[topics[name]],
            required=True,
            label_visibility="collapsed",
        )
        topic, penalised = topics[name], current().view.get("questions_penalised", False)
        if topic is not BatchSettings and (penalised or current().get(PenalisedSettings) is not None):
            penalised = viewed(st.toggle, "Question the penalised fit", "questions_penalised", False)
    focus_on(topic, PenalisedSettings if penalised else graph_estimator())
    if topic is not BatchSettings:
        read_source().or_stop()
        model = ask(RowSettings).or_stop()
        st.caption(as_markdown(f"{current().source.title}: this describes {model.description}."))

if topic is BatchSettings:
    each_alone()
else:
    VIEWS[topic][1](model)
with bar:
    st.space("stretch")
    draw_share()
