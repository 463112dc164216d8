"""Where the user says at which site each channel is, what it measures, and which channels are replicates."""

from functools import partial
from hashlib import sha256
from itertools import product
from typing import Any

import streamlit as st

from cigraph.dashboard.controls import chosen, show_value, viewed
from cigraph.dashboard.state import choose, current, look_at, update
from cigraph.dashboard.text import as_markdown
from cigraph.errors import short_list, unknown_name
from cigraph.preparation.catalogue import Catalogue
from cigraph.preparation.table import catalogue_of
from cigraph.reading.result import Reading
from cigraph.settings.preparation import PreparationSettings

GROUPINGS = {"sites": "are at the site", "quantities": "measure", "together": "are replicates, averaged as"}


def choose_names(reading: Reading, setting: str, label: str, **look: Any) -> None:
    """A box for channels. It also offers the quantities, sites and averages, and takes a typed pattern."""
    catalogue = _catalogue(reading)
    groups = [name for name in (*catalogue.quantities, *catalogue.sites) if len(catalogue.columns(name)) > 1]
    typed = [name for name in chosen(setting) if catalogue.columns(name)]
    options = list(dict.fromkeys([*groups, *catalogue.together, *reading.frame, *typed]))

    def propose(names: list[str]) -> None:
        update(lambda analysis: analysis.choose(**{setting: _checked(names, catalogue)}))

    show_value(st.multiselect, label, setting, typed, propose, options=options, accept_new_options=True, **look)


def _catalogue(reading: Reading) -> Catalogue:
    settings = current().question(PreparationSettings).settings
    assert isinstance(settings, PreparationSettings)
    return catalogue_of(reading.to_frame(reading.frame), settings)


def _checked(names: list[str], catalogue: Catalogue) -> list[str]:
    """A choice that names nothing would lie dormant, and a typing error would go unseen."""
    for name in names:
        if not catalogue.columns(name):
            raise unknown_name("channel", name, catalogue.facts)
    return names


def draw_groupings(reading: Reading) -> None:
    st.markdown("**Sites, quantities and replicates**")
    catalogue = _catalogue(reading)
    if len(catalogue.sites) > 1:
        sites, quantities = short_list(catalogue.sites, 12), short_list(catalogue.quantities, 12)
        st.caption(as_markdown(f"The sites are {sites}." + (quantities and f" They measure {quantities}.")))
    which, how, name, button = st.columns([4, 3, 3, 1], vertical_alignment="bottom")
    look = {"accept_new_options": True, "placeholder": "Names, or a pattern such as ws*"}
    picked = current().view.get("grouping_channels", [])
    options = list(dict.fromkeys([*reading.frame, *picked]))
    channels = viewed(which.multiselect, "These channels", "grouping_channels", [], options=options, **look)
    kind = viewed(how.selectbox, "What they share", "grouping", "sites", options=GROUPINGS, format_func=GROUPINGS.get)
    viewed(name.text_input, "Name", "grouping_name", "")

    def add() -> None:
        if value := current().view.get("grouping_name", "").strip():
            pairs = chosen(kind)
            update(
                lambda analysis: analysis.choose(**{kind: [*pairs, *product(_checked(channels, catalogue), [value])]})
            )
            look_at(grouping_channels=[], grouping_name="")

    button.button("Set", key="set_grouping", on_click=add, disabled=not channels)
    said = [(kind, value) for kind in GROUPINGS for value in dict.fromkeys(value for _, value in chosen(kind))]
    for kind, value in said:
        names = short_list((name for name, own in chosen(kind) if own == value), 4)
        st.button(
            as_markdown(f"{names} {GROUPINGS[kind]} {value}"),
            key=f"undo_{kind}_{sha256(value.encode(errors='replace')).hexdigest()[:12]}",
            help="Undo this",
            type="tertiary",
            icon=":material/close:",
            on_click=partial(choose, **{kind: [pair for pair in chosen(kind) if pair[1] != value]}),
        )
