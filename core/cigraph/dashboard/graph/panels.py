"""What stands beside and below the graph: the ranked table, the selected pair, and all pairs."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from cigraph.dashboard.choices import choose, kept, remembered, show_value
from cigraph.dashboard.running import stop_job
from cigraph.dashboard.selection import Selection, draw_pair
from cigraph.dashboard.sources import true_graph
from cigraph.dashboard.widgets import as_markdown, show_figure, show_table
from cigraph.estimators.autoregressive.model import Model
from cigraph.estimators.autoregressive.ranking import pair_list
from cigraph.evidence.explain import Evidence
from cigraph.evidence.wording import CAUTIONS
from cigraph.figures.graph import edge_changes
from cigraph.figures.network import CROWDED
from cigraph.figures.ranking import lag_figure
from cigraph.figures.style import ORANGE
from cigraph.settings.ranking import CRITERIA, spell_lags

RANKING_TAB, PAIR_TAB = TABS = ("Ranked graphs", "One pair")
CELL_PIXELS = (255, 145)  # of the ranked table's last column, beside a small graph and a crowded one
LETTER_PIXELS = 7.5
RULES = {"free": "Let the data decide", "force": "Force", "forbid": "Forbid"}


def draw_status(selection: Selection) -> None:
    ranking = selection.ranking
    if selection.searching:
        st.badge("Best so far", icon=":material/hourglass_top:", color="gray")
    elif selection.place:
        st.badge(f"Graph {selection.place + 1} of the ranking", color="orange", help=as_markdown(ranking.status))
    elif ranking.proved_places:
        st.badge("Proved best", icon=":material/verified:", color="green", help=as_markdown(ranking.status))
    else:
        st.badge("Best found", icon=":material/search:", color="blue", help=as_markdown(ranking.status))
    if not selection.model.certified:
        st.badge("Approximate fit", color="orange", help=as_markdown(selection.model.how_obtained))
    st.badge(f"Lag {selection.model.lag}", color="gray", help="How many steps back this model looks.")


def draw_side_panel(selection: Selection, evidence: Evidence | None) -> None:
    ranked, pair = kept(st.tabs, TABS, "panel", RANKING_TAB)
    if pair.open:
        with pair.container(gap="xsmall"):
            _draw_pair(selection, evidence)
    else:
        with ranked.container(gap="xsmall"):
            _draw_ranking(selection)


def open_pair(selection: Selection, pair: Sequence[str]) -> None:
    selection.select_pair(pair)
    remembered()["panel"] = PAIR_TAB


def _draw_ranking(selection: Selection) -> None:
    ranking, criterion = selection.ranking, CRITERIA[selection.ranking.settings.criterion]
    table = ranking.table.reset_index()[["rank", "lag", "delta", "weight", "difference"]]
    room = CELL_PIXELS[len(selection.graph) > CROWDED]
    fitted = [
        words if len(words) * LETTER_PIXELS <= room else _in_numbers(model, ranking.best)
        for words, model in zip(table["difference"], ranking, strict=True)
    ]
    marked = table.assign(weight=100 * table["weight"], difference=fitted).style.set_properties(
        subset=pd.IndexSlice[selection.place, :], **{"background-color": f"{ORANGE}40"}
    )
    number = st.column_config.NumberColumn
    columns = {
        "rank": number("#", width=30),
        "lag": number("Lag", width=38),
        "delta": number(
            f"Δ{criterion}",
            format="%.1f",
            width=52,
            help="How much worse than the best. Under 2 is a near tie; over 10 is clear.",
        ),
        "weight": number("Weight", format="%.0f%%", width=58, help="Its share of the evidence among these graphs."),
        "difference": st.column_config.TextColumn(
            "Against the best", width=room, help="Click a row for the edges' names."
        ),
    }
    show_table(
        marked, "ranked", selection.select_model, column_config=columns, row_height=25, height=37 + 25 * len(table)
    )
    chosen = f"Graph {selection.place + 1} against the best: {table['difference'][selection.place]}."
    st.caption(as_markdown(chosen if selection.place else f"Click a row to draw it. {ranking.status}"))
    if len(ranking.lag_scores) > 1:
        show_figure(lag_figure(ranking, 165), "score_by_lag")


def _in_numbers(model: Model, best: Model) -> str:
    added, dropped = edge_changes(best.graph, model.graph)
    counts = [f"{verb} {len(pairs)}" for verb, pairs in (("adds", added), ("drops", dropped)) if pairs]
    if len(counts) == 1:
        counts[0] += " edge" + "s" * (len(added + dropped) > 1)
    return "; ".join([f"lag {model.lag}"] * (model.lag != best.lag) + counts)


def draw_caveats(selection: Selection) -> None:
    """What must be seen beside the graph: channels that are not in it, and the truth where that is known."""
    left_out = selection.model.study.prepared.left_out_notes
    if left_out:
        st.markdown(f":orange[:material/warning: {as_markdown(' '.join(left_out))}]")
    if truth := true_graph(selection.context.source):
        false, missed = edge_changes(truth.subgraph(selection.graph), selection.graph)
        kinds = (("adds", false), ("misses", missed))
        faults = " and ".join(f"{verb} {pair_list(pairs)}" for verb, pairs in kinds if pairs)
        told = f"The true edges of this sample are {pair_list(list(truth.edges), 10)}."
        st.markdown(as_markdown(f"{told} This graph {faults or 'gets every pair right'}."))


def _draw_pair(selection: Selection, evidence: Evidence | None) -> None:
    draw_pair(selection, selection.spectra(), evidence, "graph", height=230)
    pair, settings = selection.pair, selection.ranking.settings
    rules = {"force": settings.force, "forbid": settings.forbid}
    others = {rule: [other for other in pairs if set(other) != set(pair)] for rule, pairs in rules.items()}
    show_value(
        st.segmented_control,
        "This edge",
        "rule",
        next((rule for rule in rules if len(others[rule]) < len(rules[rule])), "free"),
        lambda new: choose(**{rule: others[rule] + [pair] * (rule == new) for rule in rules}),
        options=list(RULES),
        format_func=RULES.get,
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )
    st.caption("Solid lines are measured, dashed ones the model's. Values in the grey band may be chance.")


def draw_price(selection: Selection) -> None:
    """What the forced and forbidden edges cost, against the best graph without them."""
    ranking, settings, slot = selection.ranking, selection.ranking.settings, "ranking/free"
    if selection.searching or not (settings.force or settings.forbid):
        stop_job(slot)
        return
    context, prepared = selection.context, ranking.best.study.prepared
    free = context.ranking(prepared, slot, force=(), forbid=())
    if free.final and free.or_stop().lags != ranking.lags:  # scores compare only on the same lags' windows
        free = context.ranking(prepared, f"{slot} again", force=(), forbid=(), lags=spell_lags(ranking.lags))
    rules = (("forced", settings.force), ("forbade", settings.forbid))
    told = "You " + " and ".join(f"{verb} {pair_list(list(pairs))}" for verb, pairs in rules if pairs) + "."
    if free.final:
        price = ranking.best.score - free.or_stop().best.score
        verdict = "hardly mind" if price < 2 else "lean against it" if price < 10 else "speak clearly against it"
        cost = f"{price:,.1f} {CRITERIA[settings.criterion]} points: the data {verdict}"
        told += f" That costs {cost if price >= 0.05 else 'nothing'}."
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/push_pin: **{as_markdown(told)}**", width="content")
        st.button(
            "Undo",
            key="release",
            type="tertiary",
            icon=":material/undo:",
            on_click=choose,
            kwargs={"force": (), "forbid": ()},
        )


def draw_all_pairs(selection: Selection, evidence: Evidence) -> None:
    table, criterion = evidence.table, CRITERIA[selection.ranking.settings.criterion]
    shown = table.assign(
        sign=table["sign"].map({1: "together", -1: "opposite", 0: ""}),
        cautions=["; ".join(map(CAUTIONS.__getitem__, codes)) for codes in table["cautions"]],
    )
    number, text = st.column_config.NumberColumn, st.column_config.TextColumn
    flip = "How much worse the score is with this edge removed, or added if it is absent."
    columns = {
        "channel_a": text("Channel"),
        "channel_b": text("and"),
        "verdict": text(
            "Verdict", help="Negligible: any link is tiny. Undecided: no edge, but one cannot be ruled out."
        ),
        "strength": st.column_config.ProgressColumn("Strength", format="%.3f", min_value=0, max_value=1, width=120),
        "cautions": text("Cautions"),
        "strength_slow": number("Slow", format="%.3f", help="The strength in changes slower than 12 steps."),
        "strength_fast": number("Fast", format="%.3f", help="The strength in faster changes."),
        "sign": text("Direction", help="How the two move, with all other channels held fixed."),
        "correlation": number("Correlation", format="%.2f", help="The ordinary one, with nothing held fixed."),
        "score_change": number(
            f"Δ{criterion}", format="%.0f", help=flip + " Approximate." * int(table["approximate"].any())
        ),
        "q_value": number("Adjusted p", format="%.3f", help="A robust p-value, adjusted for false discoveries."),
    }

    def clicked(row: int) -> None:
        open_pair(selection, tuple(table.loc[row, ["channel_a", "channel_b"]]))

    st.markdown(as_markdown(evidence.sentence(*selection.pair)))
    show_table(shown[list(columns)], "pairs", clicked, column_config=columns, placeholder="")
