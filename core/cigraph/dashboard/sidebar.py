"""The choices that every page shares."""

import datetime
from hashlib import sha256
from typing import Any

import pandas as pd
import streamlit as st

from cigraph.dashboard.asking import ask
from cigraph.dashboard.controls import chosen, control, show_value, viewed
from cigraph.dashboard.site_views import choose_names
from cigraph.dashboard.sources import is_offered, offered
from cigraph.dashboard.state import choose, current, update
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.uploads import drop_zone, open_uploads, remove_all_files, remove_file
from cigraph.reading.result import Reading
from cigraph.settings.ranking import CRITERIA
from cigraph.settings.reading import ReadSettings

_SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} 26" width="{0}" height="26" fill="#2A86C4">{1}</svg>'
_MARK = """<path d="M4 21 13 5l9 16" fill="none" stroke="#2A86C4" stroke-width="2.5"/>
<circle cx="4" cy="21" r="4"/><circle cx="22" cy="21" r="4"/><circle cx="13" cy="5" r="4" fill="#E69F00"/>"""
_NAME = '<text x="33" y="20" font-family="Helvetica,Arial,sans-serif" font-size="20" font-weight="600">cigraph</text>'
ICON, LOGO = _SVG.format(26, _MARK), _SVG.format(112, _MARK + _NAME)
LAG_RANGES = ("auto", "1-2", "1-4", "1-8", "1-12", "1-24")
LISTED_FILES = 4  # more than these get a list that scrolls


def draw_sidebar(page: str) -> None:
    """A page shows only the controls that act on it."""
    st.logo(LOGO, size="medium")
    with st.container(gap="xsmall"):
        _source()
    reading = ask(ReadSettings, quietly=True).value
    st.session_state["sidebar_waits"] = reading is None
    with st.container():
        if page == "Classroom":
            st.caption("The lessons use simulated series. Only the papers' Figure 3 uses this data.")
        elif reading:
            _channels(reading, adjustable=page != "Portfolio")
            _time_span(reading)
    with st.container():
        if page not in ("Portfolio", "Classroom", "Penalty"):
            _model()
    viewed(
        st.radio,
        "Save figures as",
        "image_format",
        "png",
        options=["png", "svg"],
        format_func=str.upper,
        horizontal=True,
        help="Point at any figure and press the camera in its corner.",
    )


def _source() -> None:
    help = "CSV or other text, Excel or Parquet, zipped or not. Several files are joined on time. Or a saved analysis."
    drop_zone("Your data", "uploads", open_uploads, several=True, help=help)
    source = current().source
    if is_offered(source):
        analyses = offered()
        options = list(dict.fromkeys([*analyses, source.title]))
        show_value(
            st.selectbox,
            "Or a sample",
            "sample",
            source.title,
            lambda title: update(lambda _: analyses[title]),
            options=options,
        )
        return
    look: dict[str, Any] = {"type": "tertiary", "icon": ":material/close:"}
    with st.container(height=150 if len(source.names) > LISTED_FILES else "content", border=False, gap=None):
        for name in source.names:
            # The key names the file, so that a late click cannot remove the one that took its place.
            key = f"remove_{sha256(name.encode(errors='replace')).hexdigest()[:12]}"
            st.button(as_markdown(name), key=key, help="Remove this file", on_click=remove_file, args=(name,), **look)
    if len(source.names) > 1:
        st.button("Remove all", key="remove_all", on_click=remove_all_files)


def _channels(reading: Reading, adjustable: bool) -> None:
    total, count = reading.frame.shape[1], len(reading.selected)
    usual = f"All {count}" if count == total else f"The usual {count} of {total}"
    if not adjustable:
        control(st.multiselect, "channels", "Channels", options=list(reading.frame), placeholder=usual, help=None)
        return
    choose_names(reading, "channels", "Channels", placeholder=usual, help=None)
    help = "Channels, such as the weather, that are held fixed but not drawn. You can type a pattern, as in ws*."
    choose_names(reading, "adjust", "Adjust for", placeholder="Nothing", help=as_markdown(help))


def _time_span(reading: Reading) -> None:
    first, last = reading.frame.index[[0, -1]]
    by_day = isinstance(first, pd.Timestamp) and last - first > pd.Timedelta(days=3)
    for name, label, limit in (("start", "From", first), ("end", "To", last)):
        if by_day:
            _day(name, label, limit.date(), first.date(), last.date())
        else:
            control(st.text_input, name, label, placeholder=str(limit))


def _day(name: str, label: str, limit: datetime.date, first: datetime.date, last: datetime.date) -> None:
    day = pd.to_datetime(chosen(name), errors="coerce")
    show_value(
        st.date_input,
        label,
        f"{name}_day",
        limit if pd.isna(day) else min(max(day.date(), first), last),
        lambda day: choose(**{name: None if day in (None, limit) else day.isoformat()}),
        min_value=first,
        max_value=last,
        format="YYYY-MM-DD",
    )


def _model() -> None:
    lags, criterion = st.columns(2)
    with lags:
        control(
            st.selectbox,
            "lags",
            "Lags",
            options=LAG_RANGES,
            accept_new_options=True,
            help="How many steps back a model may look. Pick a range, or type one such as 3-6 or 1,2,24.",
        )
    with criterion:
        control(
            st.selectbox,
            "criterion",
            "Criterion",
            options=list(CRITERIA),
            format_func=CRITERIA.get,
            help="The score that weighs a good fit against a simple model. BIC keeps the fewest edges.",
        )
