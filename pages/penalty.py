"""The penalised estimator: turn the penalty, and watch links come and go."""

from dataclasses import replace

import streamlit as st

from cigraph.api.penalised import refit_path
from cigraph.dashboard.asking import ask
from cigraph.dashboard.controls import control, help_of, show_value, viewed
from cigraph.dashboard.opening import read_source
from cigraph.dashboard.running import run_job, stop_job
from cigraph.dashboard.share import draw_share
from cigraph.dashboard.state import choose, current, focus_on, update
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.dashboard.truth import draw_truth
from cigraph.dashboard.widgets import offer_csv, show_figure
from cigraph.estimators.autoregressive.lags import MOST_CHANNELS
from cigraph.estimators.penalised.estimator import IDLE_LAMBDA2
from cigraph.estimators.penalised.model import PenalisedModel, PenaltyPath
from cigraph.figures.model import GraphDrawing
from cigraph.figures.penalised import blocks_figure, path_figure, scores_figure
from cigraph.reporting.drawing import drawing_of
from cigraph.settings.display import RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.ranking import CRITERIA, RankSettings

MOST_LINKS = 400
GRAPH_KEY = (
    "Wider is stronger, and pale links are not main ones. An arrow starts at the channel that leads, where that is "
    "clear. Signs hold all else fixed, so they may differ from those of plain correlations."
)


def choose_row(row: int) -> None:
    update(lambda analysis: analysis.with_row(PenalisedSettings, row))


def clicked(point: list[int]) -> None:
    choose_row(point[0] + 1)


def draw_slider(path: PenaltyPath, fit: PenalisedModel) -> None:
    rows = {each.lambda1: each.row for each in path.fits}
    show_value(
        st.select_slider,
        "Penalty λ1",
        "lambda1",
        fit.lambda1,
        lambda value: choose_row(rows[value]),
        options=list(rows)[::-1],
        format_func=lambda value: f"{value:g} (best)" if value == path.best.lambda1 else f"{value:g}",
        help=help_of("lambda1"),
    )


def drawing_for(fit: PenalisedModel, path: PenaltyPath | None, is_final: bool) -> GraphDrawing:
    """Every link, as far as that is legible, since the penalty is what thins them here. Arrows need the evidence."""
    if is_final and len(fit.channels) <= MOST_CHANNELS:
        run_job("evidence", "evidence", fit.explain, (fit,), current().question(RowSettings))
    drawing, fainter = drawing_of(current(), fit, path, waits=False), len(fit.edges) <= MOST_LINKS
    whole = replace(drawing.display, nodes="channels", centre=None, scale=None, min_strength=None, fainter=fainter)
    return replace(drawing, display=whole)


def draw_refits(path: PenaltyPath, fit: PenalisedModel) -> None:
    status = ask(RankSettings)
    if not status.final:
        return
    ranking, question = status.or_stop().measured, current().question(RankSettings)
    inputs = path, ranking
    refits = run_job("refit", "refit", lambda progress: refit_path(*inputs, progress=progress), inputs, question).value
    if refits is None:
        return
    row, name = refits.iloc[fit.row - 1], CRITERIA[ranking.settings.criterion]
    comparison = (
        f"scores **{abs(row.delta):,.1f} {'better' if row.delta < 0 else 'worse'}** than the best ranked "
        f"graph, by {name} at lag {ranking.best.lag}. To that graph's {len(ranking.best.edges)} edges it adds "
        f"{row.added:.0f}, and it drops {row.dropped:.0f}."
    )
    st.markdown(f"The graph above {comparison if row.added or row.dropped else '**is** the best ranked graph.'}")
    show_figure(path_figure(refits, fit.row - 1, f"{name} above the best ranked"), "refits", on_click=clicked)


focus_on(PenalisedSettings, PenalisedSettings)
with st.container(gap="xsmall"):
    title = st.container(horizontal=True, vertical_alignment="center")
    title.header("Links, lag by lag", anchor=False)
    st.markdown(
        "A second method, which also copes with many channels and few rows. A penalty removes the weakest links: "
        "raise it for a simpler graph."
    )
    read_source().or_stop()

lambda1_column, periods_column, more_column = st.columns([5, 2, 1], gap="medium", vertical_alignment="center")
more = more_column.popover("More", icon=":material/tune:", type="tertiary")
control(periods_column.select_slider, "periods", "Periods", options=["auto", *range(1, 13)])
lambda2_steps = [0.0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
control(more.select_slider, "lambda2", "Penalty λ2, on differences between lags", options=lambda2_steps)
control(more.selectbox, "structure", "Structure", options=["auto", "conditional", "toeplitz"])

status = ask(PenalisedSettings)
found = status.or_stop()
path = found if isinstance(found, PenaltyPath) else None
fit = found.best if status.running else ask(RowSettings, quietly=True).or_stop()
with title:
    draw_share()
with lambda1_column:
    if path is None:
        st.button("Try a range of penalties", key="whole_path", on_click=choose, kwargs={"lambda1": "auto"})
    elif status.final and len(path) > 1:
        draw_slider(path, fit)

graph_column, path_column = st.columns([5, 3], gap="medium")
with graph_column:
    figure_place = st.container()
    drawing = drawing_for(fit, path, status.final)
    with figure_place:
        show_figure(drawing.figure(500), "links")
with path_column:
    st.markdown(f"**{as_markdown(f'{current().source.title}: {fit.summary}')}**")
    draw_truth(current().source, fit.graph)
    if IDLE_LAMBDA2 in found.notes:
        st.warning(IDLE_LAMBDA2)
    if path:
        show_figure(scores_figure(path, fit.row, 260), "penalty_path", on_click=clicked)
        st.caption(
            "The score (extended BIC) weighs fit against simplicity, and lower is better. Click a point to draw it."
        )
    st.caption(as_markdown(f"{GRAPH_KEY} {drawing.caption}"))

st.subheader("Lag by lag", anchor=False)
st.caption(
    "Each cell links the row's channel, that many rows earlier, to the column's. Empty cells are exactly zero. "
    "A lagged cell is no direction: memory alone can fill it on either side."
)
show_figure(blocks_figure(fit.solution, drawing.channel_order), "blocks")

if path and status.final:
    st.subheader("Beside the best ranked graph", anchor=False)
    if viewed(st.toggle, "Refit each graph without a penalty, and score it as the Graph page does", "refit", False):
        draw_refits(path, fit)
    else:
        stop_job("refit")

links = fit.links
with st.expander(f"All {len(links):,} links"):
    size = st.column_config.NumberColumn("size", format="%.3f", help="At lag 0, the partial correlation.")
    st.dataframe(links, hide_index=True, column_config={"strength": size})
    offer_csv(links, "links")
with st.expander("What was done"):
    bullets(found.notes)
