"""Short lessons on simulated series whose answer is known, and the papers' experiments."""

import streamlit as st

from cigraph.dashboard.controls import choose_view
from cigraph.dashboard.lessons import delay, direct_links, fake_edges, own_graph, papers, slow_links, sparsity
from cigraph.dashboard.state import look_at

# By the name in the address, as in /classroom?lesson=time. Teachers' links hold these names, so they stay as they are.
LESSONS = {
    "direct-links": ("1 Direct links", direct_links.draw),
    "time": ("2 Time", delay.draw),
    "your-graph": ("3 Your graph", own_graph.draw),
    "bic-and-penalty": ("4 BIC and penalty", sparsity.draw),
    "fake-edges": ("5 Fake edges", fake_edges.draw),
    "slow-links": ("6 Slow links", slow_links.draw),
    "papers": ("The papers", papers.draw),
}
NAMES = {title: name for name, (title, _) in LESSONS.items()}

in_address = st.query_params.get("lesson")
if in_address in LESSONS and in_address != st.session_state.get("lesson_in_address"):  # a link, or the Back button
    look_at(lesson=LESSONS[in_address][0])
with st.container(gap="xsmall"):
    name = NAMES[choose_view("Lesson", list(NAMES), "lesson")]
    st.session_state["lesson_in_address"] = name
    if name != in_address:
        st.query_params["lesson"] = name
    LESSONS[name][1]()
