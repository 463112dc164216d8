"""The controls for sites, quantities and replicate sensors. Each appears only where the data have a use for it."""

from functools import partial

import streamlit as st

from cigraph.dashboard.controls import chosen, control, show_value
from cigraph.dashboard.state import choose
from cigraph.dashboard.text import as_markdown
from cigraph.errors import short_list
from cigraph.evidence.evidence import Evidence
from cigraph.figures.model import GraphDrawing

COLOURS = {"auto": "Automatically", "site": "By site", "quantity": "By quantity"}


def choose_level(drawing: GraphDrawing) -> None:
    if len(drawing.model.levels) > 1:
        show_value(
            st.segmented_control,
            "Nodes",
            "nodes",
            drawing.display.nodes,
            lambda level: choose(nodes=level, centre=None),
            options=list(drawing.model.levels),
            format_func=str.capitalize,
            required=True,
            label_visibility="collapsed",
        )


def choose_colour(drawing: GraphDrawing) -> None:
    if len(drawing.model.levels) > 1 and drawing.display.nodes == "channels":
        control(st.selectbox, "colour", "Colour the channels", options=list(COLOURS), format_func=COLOURS.get)


def offer_to_average(evidence: Evidence) -> None:
    if not evidence.replicates:
        return
    sensors = evidence.replicates[0]
    together = (*chosen("together"), *((sensor, f"mean of {short_list(sensors, len(sensors))}") for sensor in sensors))
    left, right = st.columns([10, 3], vertical_alignment="center", gap="xsmall")
    left.caption(as_markdown(evidence.on_replicates))
    right.container(horizontal_alignment="right").button(
        "Take them together",
        key="take_together",
        type="tertiary",
        icon=":material/join_full:",
        help="They become one channel, their average. The Data page's Channels tab undoes or changes that.",
        on_click=partial(choose, together=together),
    )
