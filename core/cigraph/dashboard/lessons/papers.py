"""The papers' experiments."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from cigraph.dashboard.controls import viewed
from cigraph.dashboard.lessons.parts import KEPT
from cigraph.dashboard.running import run_job
from cigraph.dashboard.selection import current_selection
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments import papers
from cigraph.figures.experiments import convergence_figure, exactness_figure, race_figure
from cigraph.figures.spectra import LEGIBLE_CHANNELS, spectra_grid
from cigraph.progress import ProgressCallback

SERIES_NOTE = f"From {papers.QUICK_SERIES} series a point; `cigraph experiments` uses {papers.FULL_SERIES}."


def draw() -> None:
    experiments = {"Figure 1": _exactness, "Figure 2": _convergence, "Figure 3": _spectra, "Table 1": _solvers}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header("The papers' experiments", anchor=False)
        name = st.pills("Experiment", list(experiments), default="Figure 1", required=True, key="experiment", **KEPT)
    experiments[name or "Figure 1"]()


def _table(run: Callable[[int, ProgressCallback], pd.DataFrame]) -> pd.DataFrame:
    return run_job("lesson", run.__name__, lambda progress: run(papers.QUICK_SERIES, progress)).or_stop()


def _exactness() -> None:
    st.markdown(
        "Is the convex relaxation exact? It solves an easier problem, whose answer is a matrix. If that has rank n, "
        "the relaxation is exact: its answer is the best model. That can fail on a very short series."
    )
    show_figure(exactness_figure(_table(papers.exactness)), "paper_figure")
    st.caption(f"n counts the channels and p the lags. {SERIES_NOTE}")


def _convergence() -> None:
    st.markdown("Does knowing the graph help? It brings the estimate closer to the truth at every length.")
    show_figure(convergence_figure(_table(papers.convergence)), "paper_figure")
    st.caption(f"The model has 6 channels and 6 lags. KL divergence is 0 for the true model itself. {SERIES_NOTE}")


def _spectra() -> None:
    st.markdown(
        "How closely each two channels move together, from 0 to 1: :blue[directly] (partial coherence) above the "
        "diagonal, and :orange[overall] (coherence) below it. The diagonal has each channel's :green[power], on a "
        "logarithmic scale of its own. Blue cells are edges."
    )
    selection = current_selection()
    spectra = selection.spectra()
    if not spectra:
        return
    channels = list(spectra.graph)
    if len(channels) > LEGIBLE_CHANNELS:
        look = {"max_selections": 12, "placeholder": f"{LEGIBLE_CHANNELS} closely linked ones of the {len(channels)}"}
        channels = viewed(st.multiselect, "Channels in the grid", "paper_channels", [], options=channels, **look)
    show_figure(spectra_grid(spectra, channels if len(channels) > 1 else None, height=470), "paper_spectra")
    st.caption(as_markdown(f"{selection.analysis.source.title}, as on the Graph page."))


def _solvers() -> None:
    story = st.empty()
    table = _table(papers.solver_race)
    story.markdown(
        f"Do Lie and Suzuki's two solvers reach the same minimum? Here they differ by at most "
        f"{table['difference'].max():.6f}. Published times are of other code, data and machines."
    )
    number = st.column_config.NumberColumn
    columns = {
        "channels": number("n"),
        "periods": number("T"),
        "admm_minimum": number("ADMM's minimum", format="%.5f"),
        "quadratic_minimum": number("Quadratic's minimum", format="%.5f"),
        "difference": number("Largest difference", format="%.6f"),
    }
    minima, seconds = st.columns(2, gap="medium")
    minima.dataframe(table[list(columns)], column_config=columns, hide_index=True)
    with seconds:
        show_figure(race_figure(table), "paper_figure")
    terms = "n counts the channels, and T the periods: consecutive rows in the model. Each minimum is a mean."
    st.caption(f"{terms} {SERIES_NOTE}")
