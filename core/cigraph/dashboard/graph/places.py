"""Coordinates from a small table."""

import re
from typing import Any

import numpy as np
import streamlit as st

from cigraph.dashboard.controls import control
from cigraph.dashboard.state import choose
from cigraph.dashboard.uploads import drop_zone
from cigraph.errors import DataError, short_list
from cigraph.figures.maps import places_by_name
from cigraph.figures.model import GraphDrawing
from cigraph.reading.interpretation import text_table
from cigraph.reading.sources import Upload
from cigraph.settings.display import DisplaySettings

_ACROSS, _UP = r"(lon|long|lng|longitude|x|east|easting)\b", r"(lat|latitude|y|north|northing)\b"
_WANTED = "Give a CSV file with a column of names, and columns named latitude and longitude, or x and y."


def ask_for_places(drawing: GraphDrawing) -> None:
    names = [*drawing.model.all_channels, *drawing.model.prepared.catalogue.sites]

    def take(uploads: list[Upload]) -> None:
        choose(**read_places(uploads[0].content, names), on_map=True)

    help = f"{_WANTED} A name is that of a site, of a channel, or a part of its channels' names."
    drop_zone("Place by coordinates", "coordinates", take, max_upload_size=1, help=help)
    if drawing.possible_map:
        control(st.toggle, "on_map", "Use the coordinates")


def read_places(content: bytes, names: list[str]) -> dict[str, Any]:
    """The settings that place these sites or channels."""
    try:
        table = text_table(content)
        headings = {column.lower().replace("_", " "): column for column in table}
        across, up = [next(headings[key] for key in headings if re.match(axis, key)) for axis in (_ACROSS, _UP)]
        labels = [column for column in table if column not in (across, up)]
        is_plan = not up.strip().lower().startswith("lat")
        axes = (across, up) if is_plan else (up, across)
        points = np.column_stack([table[column].str.replace(",", ".").astype(float) for column in axes])
    except (ValueError, StopIteration):
        raise DataError(f"The table of coordinates cannot be read. {_WANTED}") from None
    if not labels or not len(table) or not np.isfinite(points).all():
        raise DataError(f"The table of coordinates is incomplete. {_WANTED}")
    coordinates = {
        label.strip(): f"{first},{second}"
        for column in labels
        for label, (first, second) in zip(table[column], points.tolist(), strict=True)
        if label.strip()
    }
    places = DisplaySettings(coordinates=tuple(coordinates.items()), plan=is_plan).places
    if len(set(places_by_name(places, names).values())) < 2:
        raise DataError(f"The table has coordinates for at most one of {short_list(names)}. Add rows with such names.")
    used = {label: text for label, text in coordinates.items() if places_by_name({label: places[label]}, names)}
    return {"coordinates": used, "plan": is_plan}
