"""Channels placed by the coordinates in a small table."""

import re
from collections.abc import Sequence

import numpy as np
import streamlit as st

from cigraph.dashboard.controls import viewed
from cigraph.dashboard.state import current, look_at
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.uploads import drop_zone
from cigraph.errors import DataError, short_list
from cigraph.figures.placement import Positions, on_ring
from cigraph.reading.interpretation import text_table
from cigraph.reading.sources import Upload

_ACROSS, _UP = r"(lon|long|lng|longitude|x|east|easting)\b", r"(lat|latitude|y|north|northing)\b"
_WANTED = "Give a CSV file with a column of names, and columns named latitude and longitude, or x and y."


def ask_for_places(channels: Sequence[str]) -> None:
    def take(uploads: list[Upload]) -> None:
        look_at(places=dict(on_map(read_places(uploads[0].content), channels)), use_places=True)

    help = f"{_WANTED} A name is that of a channel, or of a station that is part of its channels' names."
    drop_zone("Place channels by coordinates", "coordinates", take, max_upload_size=1, help=help)
    if places := current().view.get("places"):
        viewed(st.toggle, "Use the coordinates", "use_places", True)
        if unplaced := [name for name in channels if name not in places]:
            st.caption(as_markdown(f"They lack {short_list(unplaced)}, so the channels stand in a ring."))


def read_places(content: bytes) -> dict[str, tuple[float, float]]:
    """Each name's place, with east and north on one scale."""
    try:
        table = text_table(content)
        headings = {column.lower().replace("_", " "): column for column in table}
        across, up = [next(headings[key] for key in headings if re.match(axis, key)) for axis in (_ACROSS, _UP)]
        labels = [column for column in table if column not in (across, up)]
        x, y = (table[column].str.replace(",", ".").astype(float).to_numpy() for column in (across, up))
    except (ValueError, StopIteration):
        raise DataError(f"The table of coordinates cannot be read. {_WANTED}") from None
    if not labels or not len(table) or not np.isfinite([x, y]).all():
        raise DataError(f"The table of coordinates is incomplete. {_WANTED}")
    if up.strip().lower().startswith("lat"):
        x = np.unwrap(x, period=360) * np.cos(np.radians(y.mean()))
    return {
        name.strip(): (x[row], y[row]) for column in labels for row, name in enumerate(table[column]) if name.strip()
    }


def on_map(places: dict[str, tuple[float, float]], channels: Sequence[str]) -> Positions:
    """Each channel at the place with the longest name that its own contains. Those that share one circle it."""
    sites: dict[tuple[float, float], list[str]] = {}
    unplaced: list[str] = []
    for channel in channels:
        words = f" {_words(channel)} "
        matches = [name for name in places if name == channel or f" {_words(name)} " in words]
        (sites.setdefault(places[max(matches, key=len)], []) if matches else unplaced).append(channel)
    if unplaced:
        raise DataError(f"The table has no coordinates for {short_list(unplaced)}. Add rows with these names.")
    points = np.array(list(sites))
    points = (points - (points.min(axis=0) + points.max(axis=0)) / 2) / (np.ptp(points, axis=0).max() / 1.8 or 1)
    radius = 0.06 if len(sites) > 1 else 1
    return {
        channel: (x + radius * across * (len(names) > 1), y + radius * up * (len(names) > 1))
        for (x, y), names in zip(points, sites.values(), strict=True)
        for channel, (across, up) in on_ring([names]).items()
    }


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold())) or name
