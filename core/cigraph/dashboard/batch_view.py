"""Many files, stations or trials: the graph that they agree on, and how each differs from it."""

import streamlit as st

from cigraph.dashboard.controls import show_value
from cigraph.dashboard.findings import show_details, summarised
from cigraph.dashboard.state import current, look_at
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.widgets import show_figure
from cigraph.figures.batch import consensus_figure, source_figure, votes_figure
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import BatchSettings
from cigraph.stability.batch import Batch, has_stations


def sources_title() -> str | None:
    """The name of the view, if the data have several sources."""
    analysis = current()
    reading = analysis.get(ReadSettings)
    if reading is not None and has_stations(reading):
        return "Each station alone"
    if len(analysis.source.names) > 1:
        return "Each file alone"
    if reading is not None and len(reading.runs) > 1:
        return "Each trial alone"
    return "Each file alone" if analysis.topic is BatchSettings else None


def each_alone() -> None:
    result: Batch = summarised(BatchSettings)
    if result.graphs:
        _graphs(result)
        show_figure(votes_figure(result), "votes")
        st.caption("A short series loses weak edges and gains some by chance, so these are no proof of a difference.")
    st.dataframe(result.table, hide_index=True)
    show_details(result)


def _graphs(result: Batch) -> None:
    left, right = st.columns(2)
    with left:
        st.markdown("**The consensus**")
        show_figure(consensus_figure(result), "consensus")
        st.caption("An edge is drawn where more than half of the series that recorded both channels have it.")
    with right:
        source = result.source_shown(current().view.get("batch_source"))
        look = {"options": result.most_unusual, "format_func": result.labels.get, "label_visibility": "collapsed"}
        show_value(st.selectbox, "Series", "batch_source", source, lambda new: look_at(batch_source=new), **look)
        show_figure(source_figure(result, source), "source_changes")
        st.caption(as_markdown(result.difference_in_words(source)))
