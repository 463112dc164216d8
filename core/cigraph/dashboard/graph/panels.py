"""What stands beside and below the graph: the ranked table, the selected pair, and all pairs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cigraph.dashboard.controls import choose_view, chosen, show_value, viewed
from cigraph.dashboard.running import run_job, stop_job
from cigraph.dashboard.selection import Selection, draw_pair
from cigraph.dashboard.state import choose, look_at, update
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.truth import draw_truth
from cigraph.dashboard.widgets import offer_csv, show_figure, show_table
from cigraph.estimators.ranking import price_of_rules
from cigraph.evidence.evidence import Evidence
from cigraph.evidence.wording import CAUTIONS
from cigraph.figures.drivers import courses_figure, shares_figure
from cigraph.figures.graph import edge_changes
from cigraph.figures.network import CROWDED
from cigraph.figures.ranking import lag_figure
from cigraph.figures.style import ORANGE
from cigraph.figures.time import delay_figure
from cigraph.model.base import Model
from cigraph.model.drivers import Drivers
from cigraph.model.ranking import Ranking
from cigraph.model.space import pair_list
from cigraph.settings.display import RowSettings
from cigraph.settings.ranking import CRITERIA, RankSettings
from cigraph.words import counted

RANKING_TAB, PAIR_TAB, DRIVERS_TAB = "Ranked graphs", "One pair", "Drivers and noise"
PAIR_VIEWS = ("By period", "By delay")
CELL_PIXELS = (255, 145)  # of the ranked table's last column, beside a small graph and a crowded one
LETTER_PIXELS = 7.5
RULES = {"free": "Let the data decide", "force": "Force", "forbid": "Forbid"}


def draw_status(selection: Selection) -> None:
    ranking = selection.ranking
    if ranking is None:
        st.badge("Your graph", color="gray")
    elif selection.searching:
        st.badge("Best so far", icon=":material/hourglass_top:", color="gray")
    elif not selection.model.is_best:
        st.badge(f"Graph {selection.model.row} of the ranking", color="orange", help=as_markdown(ranking.status))
    elif ranking.proved_places and selection.model.channels == selection.model.all_channels:
        st.badge("Proved best", icon=":material/verified:", color="green", help=as_markdown(ranking.status))
    else:
        st.badge("Best found", icon=":material/search:", color="blue", help=as_markdown(ranking.status))
    if not (selection.model.certified or selection.model.drivers):
        st.badge("Approximate fit", color="orange", help=as_markdown(selection.model.how_obtained))
    st.badge(f"Lag {selection.model.lag}", color="gray", help="How many steps back this model looks.")


def draw_side_panel(selection: Selection, evidence: Evidence | None) -> None:
    drivers = selection.model.drivers
    ranked, pair, *more = viewed(st.tabs, [RANKING_TAB, PAIR_TAB, *[DRIVERS_TAB] * bool(drivers)], "panel", RANKING_TAB)
    if drivers and more[0].open:
        with more[0].container(gap="xsmall"):
            _draw_drivers(drivers)
    elif pair.open:
        with pair.container(gap="xsmall"):
            _draw_pair(selection, evidence)
    else:
        with ranked.container(gap="xsmall"):
            if selection.ranking:
                _draw_ranking(selection, selection.ranking)
            else:
                st.markdown(as_markdown(f"This is {selection.model.description}. No others were tried."))
                st.button("Rank the graphs", key="rank_instead", on_click=look_at, kwargs={"given_graph": False})


def draw_reason(selection: Selection) -> None:
    """Which kind of model this is and why, and the way to the other."""
    ranking = selection.ranking
    if ranking is None or selection.searching or not ranking.reason or len(selection.model.space.names) < 3:
        st.empty()
        return
    other, words = ("measured", "measured graph") if selection.model.drivers else ("underlying", "underlying network")
    st.caption(as_markdown(ranking.reason))
    switch = partial(update, lambda analysis: analysis.with_model(other))
    look: dict[str, Any] = {"type": "tertiary", "icon": ":material/swap_horiz:", "on_click": switch}
    st.button(f"Show the {words}", key="switch_model", **look)


def _draw_drivers(drivers: Drivers) -> None:
    st.markdown(as_markdown(drivers.summary))
    show_figure(shares_figure(drivers.shares), "variance_shares")
    st.caption("Where each channel's variance comes from, once its cycles and drift are out.")
    if drivers.names:
        show_figure(courses_figure(drivers), "driver_courses")
        offer_csv(drivers.tables()["driver_courses"], "driver courses")


def draw_explained(selection: Selection) -> None:
    model, question = selection.model, selection.analysis.question(RowSettings)
    if explained := run_job("explained", "explained", model.explained_variance, (model,), question).value:
        st.markdown(as_markdown(explained.summary))
        show_figure(explained.plot(), "explained_variance")
        hint = "" if model.space.adjusted else " Adjust for channels, such as the weather, to see their share apart."
        st.caption(as_markdown(" ".join(explained.notes) + hint))
        offer_csv(explained.table.reset_index(), "explained variance")


def open_pair(selection: Selection, pair: Sequence[str]) -> None:
    selection.select_pair(pair)
    look_at(panel=PAIR_TAB)


def _draw_ranking(selection: Selection, ranking: Ranking) -> None:
    place, criterion = selection.model.row - 1, CRITERIA[ranking.settings.criterion]
    table = ranking.table.reset_index()[["rank", "lag", "delta", "weight", "difference"]]
    room = CELL_PIXELS[len(selection.graph) > CROWDED]
    fitted = [
        words if len(words) * LETTER_PIXELS <= room else _in_numbers(model, ranking.best)
        for words, model in zip(table["difference"], ranking, strict=True)
    ]
    marked = table.assign(weight=100 * table["weight"], difference=fitted).style.set_properties(
        subset=pd.IndexSlice[place, :], **{"background-color": f"{ORANGE}40"}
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
        marked, "ranked", selection.select_row, column_config=columns, row_height=25, height=37 + 25 * len(table)
    )
    against = f"Graph {selection.model.row} against the best: {table['difference'][place]}."
    st.caption(as_markdown(against if place else f"Click a row to draw it. {ranking.status}"))
    if len(ranking.lag_scores) > 1:
        show_figure(lag_figure(ranking, 165), "score_by_lag")


def _in_numbers(model: Model, best: Model) -> str:
    added, dropped = edge_changes(best.graph, model.graph)
    parts = [] if model.lag == best.lag else [f"lag {model.lag}"]
    if model.driver_count != best.driver_count:
        parts.append(counted(model.driver_count, "driver"))
    for verb, pairs in (("adds", added), ("drops", dropped)):
        if pairs:
            parts.append(f"{verb} {len(pairs) if added and dropped else counted(len(pairs), 'edge')}")
    return "; ".join(parts)


def draw_caveats(selection: Selection) -> None:
    """What must be seen beside the graph: channels that are not in it, and the truth where that is known."""
    if missing := selection.model.prepared.missing_channels:
        st.markdown(f":orange[:material/warning: {as_markdown(missing)}]")
    draw_truth(selection.analysis.source, selection.drawing.drawn)


def _draw_pair(selection: Selection, evidence: Evidence | None) -> None:
    by_delay = selection.analysis.view.get("pair_view") == PAIR_VIEWS[1]
    draw_pair(selection, None if by_delay else selection.spectra(), evidence, "graph", height=230)
    was_recorded = evidence is not None and not pd.isna(evidence.row(*selection.pair).correlation)
    if by_delay and was_recorded and (delays := selection.delays()) is not None:
        show_figure(delay_figure(delays, *selection.pair, selection.model.prepared.step, 230), "pair_delays")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        choose_view("The pair's figure", PAIR_VIEWS, "pair_view")
        lines = "" if by_delay else "Solid lines are measured, dashed ones the model's. "
        st.caption(f"{lines}Values in the grey band may be chance.", width="stretch")
    if selection.ranking:
        _draw_rule(selection.pair)


def _draw_rule(pair: tuple[str, str]) -> None:
    rules = {rule: chosen(rule) for rule in ("force", "forbid")}
    others = {rule: [other for other in pairs if set(other) != set(pair)] for rule, pairs in rules.items()}

    def apply(new: str) -> None:
        look_at(pair=pair)  # or the panel would move on to whichever edge is then the strongest
        choose(**{rule: [*others[rule], pair] if rule == new else others[rule] for rule in rules})

    show_value(
        st.segmented_control,
        "This edge",
        "rule",
        next((rule for rule in rules if len(others[rule]) < len(rules[rule])), "free"),
        apply,
        options=list(RULES),
        format_func=RULES.get,
        required=True,
        label_visibility="collapsed",
        width="stretch",
    )


def draw_price(selection: Selection) -> None:
    """What the forced and forbidden edges cost, against the best graph without them."""
    ranking, space = selection.ranking, selection.model.space
    if ranking is None or selection.searching or not (space.force or space.forbid):
        stop_job("price")
        return
    price, question = None, selection.analysis.question(RankSettings)
    if not selection.model.parts:
        price = run_job("price", "price", partial(price_of_rules, ranking), (ranking,), question).value
    rules = (("forced", space.force), ("forbade", space.forbid))
    told = "You " + " and ".join(f"{verb} {pair_list(pairs)}" for verb, pairs in rules if pairs) + "."
    if price is not None:
        verdict = "hardly mind" if price < 2 else "lean against it" if price < 10 else "speak clearly against it"
        cost = f"{price:,.1f} {CRITERIA[ranking.settings.criterion]} points: the data {verdict}"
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
    table, criterion = evidence.table, CRITERIA[chosen("criterion")]
    shown = table.assign(
        verdict=table["rule"].where(table["rule"] != "", table["verdict"]),
        delay=[evidence.wording.duration(steps) if steps > 0 else "" for steps in table["delay"]],
        sign=table["sign"].map({1: "together", -1: "opposite", 0: ""}),
        cautions=["; ".join(map(CAUTIONS.__getitem__, codes)) for codes in table["cautions"]],
    )
    number, text = st.column_config.NumberColumn, st.column_config.TextColumn
    flip = "How much worse the score is with this edge removed, or added if it is absent."
    columns = {
        "channel_a": text("Between"),
        "channel_b": text("and"),
        "verdict": text(
            "Verdict", help="Negligible: any link is tiny. Undecided: no edge, but one cannot be ruled out."
        ),
        "main": st.column_config.CheckboxColumn("Main", help=as_markdown(selection.drawing.rule), width=50),
        "strength": st.column_config.ProgressColumn("Strength", format="%.3f", min_value=0, max_value=1, width=120),
        "scale": text("Step", help="The finest step at which the link shows."),
        "leader": text("Leader", help="The channel that moves first, where that is clear."),
        "delay": text("Delay"),
        "cautions": text("Cautions"),
        "strength_slow": number("Slow", format="%.3f", help="The strength in changes slower than 12 steps."),
        "strength_fast": number("Fast", format="%.3f", help="The strength in faster changes."),
        "sign": text("Sign", help="How the two move, with all other channels held fixed."),
        "correlation": number("Correlation", format="%.2f", help="The ordinary one, with nothing held fixed."),
        "score_change": number(
            f"Δ{criterion}", format="%.0f", help=f"{flip} Approximate." if table["approximate"].any() else flip
        ),
        "q_value": number("Adjusted p", format="%.3f", help="A robust p-value, adjusted for false discoveries."),
    }

    def clicked(row: int) -> None:
        open_pair(selection, selection.channels_behind(list(table.loc[row, ["channel_a", "channel_b"]])))

    if selection.node_pair:
        st.markdown(as_markdown(evidence.sentence(*selection.node_pair)))
    show_table(shown[list(columns)], "pairs", clicked, column_config=columns, placeholder="")
