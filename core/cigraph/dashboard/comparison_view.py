"""Groups of rows compared: how they are formed, and their links, levels and correlations."""

import re

import pandas as pd
import streamlit as st

from cigraph.analysis.source import InputFile, Source
from cigraph.dashboard.controls import choose_view, chosen, control, show_value
from cigraph.dashboard.findings import positions_of, show_details, summarised
from cigraph.dashboard.state import choose, current, look_at, update
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.uploads import drop_zone
from cigraph.dashboard.widgets import show_figure
from cigraph.figures import conditions as figures
from cigraph.figures.stability import plain_graph
from cigraph.model.base import Model
from cigraph.reading.sources import Upload
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import ComparisonSettings
from cigraph.stability.comparison import Comparison
from cigraph.stability.conditions import kinds_in
from cigraph.stability.groups import CALENDAR_GROUPS
from cigraph.stability.sectors import USUAL_SECTORS
from cigraph.words import moment

FILE = "file"
MOST_BESIDE = 8  # channels; a larger graph needs the page's whole width
CONDITIONS = {"direction": "Wind direction", "labels": "A state or label", "number": "A channel, low and high"}
GROUPINGS = {
    "time": "Before and after",
    **CONDITIONS,
    "season": "Winter and summer",
    "daytime": "Day and night",
    "weekend": "Weekday and weekend",
    FILE: "This and another file",
}
UNDIVIDED = {"groups": "time", "by": None, "at": (), "sectors": None}


def compared(model: Model) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _group_controls(model)
    if current().compares_second and not current().second:
        return
    result: Comparison = summarised(ComparisonSettings)
    views = {figures.LINKS: _links, figures.LEVELS: _levels, figures.PAIRS: _pairs}
    views[choose_view("What to compare", list(views), "compared_view")](result)
    if result.second_table is not None and (chosen("start") or chosen("end")):
        st.caption("From and To apply to the first series only. The second is used whole.")
    if result.settings.by is not None and result.own_notes:
        st.caption(as_markdown(" ".join(result.own_notes)))
    show_details(result)


def _links(result: Comparison) -> None:
    is_small = len(result.model.channels) <= MOST_BESIDE
    left, right = st.columns([3, 2]) if is_small else (st.container(), st.container())
    with left:
        show_figure(figures.comparison_figure(result), "differences")
    strongest, differing = result.table[result.columns("strength")].max(axis=None), result.table.query("differs")
    positions, tabs = positions_of(result.model), right.tabs([as_markdown(name) for name in result.names])
    for number, graph in enumerate(result.graphs):
        with tabs[number]:
            if result.samples[number]:
                places = {name: positions[name] for name in graph}
                figure = plain_graph(graph, places, strongest, differing, "Differs", 400 if is_small else 520)
                show_figure(figure, f"group_{number}")
            else:
                st.info("Too few rows of this group follow one another to find its links.")
    st.caption(
        "A link can differ in strength, sign or delay. If none really differs, the risk of flagging any pair is "
        f"{chosen('level'):.2%}".replace(".00%", "%")
        + ". An edge in only one graph is no proof of a difference."
    )


def _levels(result: Comparison) -> None:
    left, right = st.columns([3, 2])
    with left:
        show_figure(figures.levels_figure(result), "levels")
    with right:
        channel, options = figures.channel_shown(result, current().view), figures.described_channels(result)
        options = options or [channel]
        show_value(
            st.selectbox, "Channel", "level_of", channel, lambda new: look_at(compared_channel=new), options=options
        )
        show_figure(figures.level_figure(result, channel), "level")
    st.caption("These are the readings as recorded, with their cycles and drift. Their differences are not tested.")


def _pairs(result: Comparison) -> None:
    a, b = figures.pair_shown(result, current().view)
    names = result.model.space.names
    with st.container(horizontal=True):
        first, second = ({"options": [name for name in names if name != other], "width": 300} for other in (b, a))
        show_value(st.selectbox, "Channel", "pair_a", a, lambda new: look_at(compared_pair=(new, b)), **first)
        show_value(st.selectbox, "With", "pair_b", b, lambda new: look_at(compared_pair=(a, new)), **second)
    show_figure(figures.link_figure(result, a, b), "link")
    show_figure(figures.correlations_figure(result), "correlations")
    st.caption(
        "A plain correlation is of the readings as recorded, so it includes shared cycles, slow changes and whatever "
        "passes through other channels. Its differences are not tested."
    )


def _group_controls(model: Model) -> None:
    columns, by = _columns_by_kind(model), chosen("by")

    def choose_groups(groups: str) -> None:
        update(lambda analysis: analysis.changed(compares_second=groups == FILE))
        if groups in CONDITIONS:
            choose(**UNDIVIDED | {"by": columns[groups][0], "split": None})
        elif groups != FILE:
            choose(**UNDIVIDED | {"groups": groups})

    groups = FILE if current().compares_second else chosen("groups")
    if groups != FILE and by is not None:
        groups = next((kind for kind, names in columns.items() if by in names), "labels")
    index = model.prepared.index
    absent = {kind for kind, names in columns.items() if not names}
    if not isinstance(index, pd.DatetimeIndex):
        absent |= CALENDAR_GROUPS.keys()
    options = [name for name in GROUPINGS if name not in absent or name == groups]
    show_value(
        st.selectbox, "Groups", "groups", groups, choose_groups, options=options, format_func=GROUPINGS.get, width=240
    )
    if groups in CONDITIONS:
        _condition_controls(groups, list(dict.fromkeys([*columns[groups], by])))
    elif groups == "time":
        middle = moment(index[len(index) // 2]).removeprefix("row ")
        control(st.text_input, "split", "Split at", placeholder=middle, width=200, help=None)
    elif groups == FILE:
        _second_file_controls()


def _columns_by_kind(model: Model) -> dict[str, list[str]]:
    """The model's own channels come first, since the others may be their copies."""
    kinds = kinds_in(current().get(ReadSettings))
    used = {*model.space.names, *dict(model.prepared.made_from).values()}
    in_order = sorted(kinds, key=lambda name: kinds[name] != "labels" and name not in used)
    return {kind: [name for name in in_order if kinds[name] == kind] for kind in CONDITIONS}


def _condition_controls(kind: str, names: list[str]) -> None:
    def cut_at(text: str) -> None:
        # "2,5" may be one number or two, so it is refused as neither.
        choose(at=tuple(filter(None, re.split(r",?\s+|;", text))), sectors=None)

    show_value(st.selectbox, "By", "by", chosen("by"), lambda new: choose(by=new, at=()), options=names, width=300)
    if kind == "direction" and not chosen("at"):
        count = chosen("sectors") or USUAL_SECTORS
        look = {"options": sorted({2, 4, 8, 12, count}), "width": 110}
        show_value(st.selectbox, "Sectors", "sectors", count, lambda new: choose(sectors=new), **look)
    elif kind != "labels" or chosen("at"):
        look = {"placeholder": "the median", "help": "One value, or several with spaces between them.", "width": 200}
        show_value(st.text_input, "Cut at", "at", " ".join(chosen("at")), cut_at, **look)


def _second_file_controls() -> None:
    def take(uploads: list[Upload]) -> None:
        second = Source((InputFile(uploads[0].name, uploads[0].content),))
        update(lambda analysis: analysis.with_second(second))

    def remove() -> None:
        update(lambda analysis: analysis.with_second(None))

    if second := current().second:
        st.button(as_markdown(f"Remove {second.title}"), key="remove_second", icon=":material/close:", on_click=remove)
    else:
        drop_zone("A file with the same channels", "second_file", take)
