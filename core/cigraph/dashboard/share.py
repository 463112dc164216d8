"""Take what is on screen elsewhere: as a report, as files, as a saved analysis, or as code that makes it again."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from cigraph.analysis.recipe import Recipe
from cigraph.analysis.saved import to_bytes
from cigraph.dashboard.state import current
from cigraph.dashboard.text import as_markdown
from cigraph.reporting.exports import export_archive, zipped
from cigraph.reporting.report import html_report


def draw_share() -> None:
    """All of it comes from the analysis as it is now, and is about the page's own topic."""
    analysis = current()
    ready = analysis.result is not None
    with st.popover("Share", icon=":material/ios_share:", type="tertiary", disabled=not ready):
        if not ready:
            return
        with st.container(horizontal=True):
            help = "One HTML file that opens offline."
            _offer("Report", "report", lambda: html_report(analysis), "cigraph-report.html", help, type="primary")
            help = "The tables as CSV, the graph as GraphML, and all of it as JSON."
            _offer("Tables and graph", "exports", lambda: export_archive(analysis), "cigraph-results.zip", help)
            help = "The data, your choices and the results in one file. To open it again, drop it on Your data."
            _offer("Save the analysis", "save", lambda: to_bytes(analysis), "analysis.cigraph", help)
        if analysis.model is not None:
            answers = f"each answer on it that you open on the Stability page: so far {len(analysis.findings)}"
            st.caption(as_markdown(f"These describe {analysis.model.description}, and hold {answers}."))
        recipe, sources = Recipe(analysis), [analysis.source, *filter(None, [analysis.second])]
        files = {file.name: file.content for source in sources for file in source.files}
        words = "To reproduce this, run either of these in a folder that holds the data under these names."
        if any(getattr(found, "cancelled", False) for found in analysis.answers.values()):
            words += " The work that you cancelled will then run to its end, so its result may differ."
        st.caption(words)
        if recipe.commands():
            st.code("\n".join(recipe.commands()), "bash", wrap_lines=True)
        st.code(recipe.python(), "python", wrap_lines=True)
        if files:
            help = "Files of one name are numbered, so that they fit in one folder."
            _offer("The data under these names", "data_files", lambda: zipped(files), "data.zip", help, type="tertiary")


def _offer(label: str, key: str, make: Callable[[], str | bytes], file_name: str, help: str, **look: Any) -> None:
    kind = "text/html" if file_name.endswith(".html") else "application/octet-stream"
    st.download_button(label, make, file_name, kind, key=key, help=help, on_click="ignore", **look)
