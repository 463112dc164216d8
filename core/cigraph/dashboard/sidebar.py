"""The choices that every page shares."""

import datetime

import pandas as pd
import streamlit as st

from cigraph.api.reading import Reading
from cigraph.dashboard.choices import choose, chosen, control, remembered, show_value
from cigraph.dashboard.context import reading_job
from cigraph.dashboard.running import outcome_of, start_job, stop_all_jobs
from cigraph.dashboard.sources import Source, offered_files, source_on_disk, uploaded_source
from cigraph.settings.ranking import CRITERIA

_SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} 26" width="{0}" height="26" fill="#2A86C4">{1}</svg>'
_MARK = """<path d="M4 21 13 5l9 16" fill="none" stroke="#2A86C4" stroke-width="2.5"/>
<circle cx="4" cy="21" r="4"/><circle cx="22" cy="21" r="4"/><circle cx="13" cy="5" r="4" fill="#E69F00"/>"""
_NAME = '<text x="33" y="20" font-family="Helvetica,Arial,sans-serif" font-size="20" font-weight="600">cigraph</text>'
ICON, LOGO = _SVG.format(26, _MARK), _SVG.format(112, _MARK + _NAME)
LAG_RANGES = ("auto", "1-2", "1-4", "1-8", "1-12", "1-24")


def draw_sidebar(page: str) -> None:
    """A page shows only the controls that act on it."""
    st.logo(LOGO, size="medium")
    source = _source()
    if source != st.session_state.get("source"):
        remembered().clear()
        stop_all_jobs()
    st.session_state["source"] = source
    reading = outcome_of(start_job(*reading_job(source))).value
    st.session_state["sidebar_waits"] = reading is None
    with st.container():
        if page == "Classroom":
            st.caption("The lessons use simulated series. Only the papers' Figure 3 uses this data.")
        elif reading:
            _channels(reading, adjustable=page != "Portfolio")
            _time_span(reading)
    if page not in ("Portfolio", "Classroom"):
        _model()
    st.radio(
        "Save figures as",
        ["png", "svg"],
        format_func=str.upper,
        key="image_format",
        horizontal=True,
        help="Point at any figure and press the camera in its corner.",
    )


def _source() -> Source:
    uploads = st.file_uploader(
        "Your data",
        accept_multiple_files=True,
        key="uploads",
        help="CSV or other text, Excel or Parquet, zipped or not. Several files are joined on time.",
    )
    if uploads:
        return uploaded_source(uploads)
    offered = offered_files()
    title = st.selectbox("Or a sample", list(offered), key="sample", persist_state="session")
    return source_on_disk(title, offered[title])


def _channels(reading: Reading, adjustable: bool) -> None:
    names, count = list(reading.frame), len(reading.selected)
    usual = f"All {count}" if count == len(names) else f"The usual {count} of {len(names)}"
    control(st.multiselect, "channels", "Channels", options=names, placeholder=usual, help=None)
    if not adjustable:
        return
    control(
        st.multiselect,
        "adjust",
        "Adjust for",
        options=names,
        placeholder="Nothing",
        help="Channels, such as the weather, that are held fixed but not drawn.",
    )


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
            options=list(dict.fromkeys([*LAG_RANGES, chosen("lags")])),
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
