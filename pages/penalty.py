"""The penalised estimator: turn the penalty, and watch links come and go."""

from typing import Any

import streamlit as st

from cigraph.api.multiperiod import penalty_path, refit_path
from cigraph.dashboard.choices import help_of, remembered, show_value
from cigraph.dashboard.context import current, rank_settings
from cigraph.dashboard.running import run_job, stop_job
from cigraph.dashboard.widgets import as_markdown, bullets, offer_csv, show_figure
from cigraph.estimators.penalised.path import IDLE_LAMBDA2
from cigraph.figures.multiperiod import MOST_LABELS, MOST_LINKS, blocks_figure, links_figure, path_figure
from cigraph.figures.placement import ring_layout
from cigraph.settings.multiperiod import MultiperiodSettings
from cigraph.settings.ranking import CRITERIA


def look(name: str) -> dict[str, Any]:
    return {"key": name, "help": help_of(MultiperiodSettings, name), "persist_state": "session"}


with st.container(gap="xsmall"):
    st.header("Links, lag by lag", anchor=False)
    st.markdown(
        "A second method, which also copes with many channels and few rows. A penalty removes the weakest links: "
        "raise it for a simpler graph."
    )
    context = current()
    prepared = context.prepared()

lambda1_column, periods_column, more_column = st.columns([5, 2, 1], gap="medium", vertical_alignment="center")
more = more_column.popover("More", icon=":material/tune:", type="tertiary")
settings = MultiperiodSettings(
    adjust=rank_settings(prepared).adjust,
    periods=periods_column.select_slider("Periods", ["auto", *range(1, 13)], **look("periods")),
    lambda2=more.select_slider(
        "Penalty λ2, on differences between lags", [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1], **look("lambda2")
    ),
    structure=more.selectbox("Structure", ["auto", "conditional", "toeplitz"], **look("structure")),
)
key = context.key, settings
outcome = run_job("penalty_path", key, lambda progress: penalty_path(prepared, progress=progress, **settings.changed()))
path = outcome.or_stop()

# A choice of λ1 belongs to one path; on another, the slider starts at the best again.
picks = remembered().setdefault("penalty_picks", {})
shown = min(picks.get(key, path.best_index), len(path.fits) - 1)
penalties = [fit.lambda1 for fit in path.fits]
if not outcome.running and len(penalties) > 1:
    show_value(
        lambda1_column.select_slider,
        "Penalty λ1",
        "lambda1",
        penalties[shown],
        lambda value: picks.update({key: penalties.index(value)} if value in penalties else {}),
        options=penalties[::-1],
        format_func=lambda value: f"{value:g}" + " (best)" * (value == path.best.lambda1),
        help=help_of(MultiperiodSettings, "lambda1"),
    )
fit = path.fits[shown]
links, positions = fit.links, ring_layout(path.best.graph)
between = links.query("source != target")
arrows = between.query("lag > 0").groupby(["source", "target", between["strength"] > 0]).ngroups


def pick(point: list[int]) -> None:
    picks[key] = point[0]


graph_column, path_column = st.columns([5, 3], gap="medium")
with graph_column:
    show_figure(links_figure(fit, positions, 500), "links")
with path_column:
    st.markdown(f"**{as_markdown(fit.summary)}**")
    if IDLE_LAMBDA2 in path.notes:
        st.warning(IDLE_LAMBDA2)
    table = path.table.assign(delta=lambda table: table["score"] - table["score"].min())
    show_figure(path_figure(table, shown, "Score, above the best", 260), "penalty_path", on_click=pick)
    st.caption(
        "The score (extended BIC) weighs fit against simplicity, and lower is better. Click a point to draw it.\n\n"
        "In the graph, a line is a link at the same time. "
        + "An arrow runs from an earlier value to a later one, and its label is the lag in rows. " * bool(arrows)
        + f"The {MOST_LABELS} strongest are labelled; hover over the rest. " * (arrows > MOST_LABELS)
        + "Signs hold all else fixed, so they may differ from those of plain correlations."
        + f" The {MOST_LINKS} strongest links are drawn." * (len(between) > MOST_LINKS)
    )

st.subheader("Lag by lag", anchor=False)
st.caption("Each cell links the row's channel, that many rows earlier, to the column's. Empty cells are exactly zero.")
show_figure(blocks_figure(fit, list(positions)), "blocks")

st.subheader("Beside the best ranked graph", anchor=False)
if st.toggle(
    "Refit each graph without a penalty, and score it as the Graph page does", key="refit", persist_state="session"
):
    ranked = context.ranking(prepared)
    if outcome.final and ranked.value is not None and not ranked.running:
        ranking = ranked.value
        refit_key = key, rank_settings(prepared), ranking.best.score
        refits = run_job("refit", refit_key, lambda progress: refit_path(path, ranking, progress=progress)).value
        if refits is not None:
            row, name = refits.iloc[shown], CRITERIA[ranking.settings.criterion]
            comparison = (
                f"scores **{abs(row.delta):,.1f} {'better' if row.delta < 0 else 'worse'}** than the best ranked "
                f"graph, by {name} at lag {ranking.best.lag}. To that graph's {len(ranking.best.edges)} edges it adds "
                f"{row.added:.0f}, and it drops {row.dropped:.0f}."
            )
            st.markdown(
                f"The graph above {comparison if row.added or row.dropped else '**is** the best ranked graph.'}"
            )
            show_figure(path_figure(refits, shown, f"{name} above the best ranked"), "refits", on_click=pick)
else:
    stop_job("refit")

with st.expander(f"All {len(links):,} links"):
    st.dataframe(links, hide_index=True, column_config={"strength": st.column_config.NumberColumn(format="%.3f")})
    offer_csv(links, "links")
with st.expander("What was done"):
    bullets(path.notes)
