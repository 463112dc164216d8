"""Take what is on screen elsewhere: as a report, as files, or as code that makes it again."""

from dataclasses import replace

import streamlit as st

from cigraph.dashboard.context import findings_on
from cigraph.dashboard.selection import Selection
from cigraph.figures.placement import Positions
from cigraph.reporting.exports import export_archive
from cigraph.reporting.recipe import InputFile, Recipe
from cigraph.reporting.report import html_report


def draw_share(selection: Selection, positions: Positions) -> None:
    ranking, model = selection.ranking, selection.model
    recipe, findings = _recipe(selection), list(findings_on(selection.context, ranking).values())
    with st.popover("Share", icon=":material/ios_share:", type="tertiary", disabled=selection.searching):
        with st.container(horizontal=True):
            st.download_button(
                "Report",
                lambda: html_report(ranking, recipe, model, positions, findings),
                "cigraph-report.html",
                "text/html",
                key="report",
                help="One HTML file that opens offline.",
                on_click="ignore",
                type="primary",
                icon=":material/description:",
            )
            st.download_button(
                "Tables and graph",
                lambda: export_archive(ranking, model),
                "cigraph-results.zip",
                "application/zip",
                key="exports",
                help="The ranking, all pairs and the coefficients as CSV, the graph as GraphML, and all of it as JSON.",
                on_click="ignore",
                icon=":material/folder_zip:",
            )
        st.caption(f"The report also holds each answer that you open on the Stability page: so far {len(findings)}.")
        unfinished = " The search will then run to its end, and may find better graphs." * ranking.cancelled
        st.caption(f"To reproduce this ranking, run either of these in the folder that holds the data.{unfinished}")
        st.code(recipe.command(), "bash", wrap_lines=True)
        st.code(recipe.python(), "python", wrap_lines=True)


def _recipe(selection: Selection) -> Recipe:
    context = selection.context
    files = tuple(InputFile(*checksum) for checksum in context.source.checksums)
    # The sidebar offers columns that `cigraph.read` leaves out unless it is told to keep them.
    unusual = tuple(name for name in context.frame if name not in context.reading.selected)
    reading = replace(context.read_settings, keep_columns=context.read_settings.keep_columns + unusual)
    return Recipe(files, reading, context.preparation_settings, selection.ranking.settings)
