"""The page that a saved analysis opens on."""

import streamlit as st

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import FINDINGS
from cigraph.dashboard.sources import first_analysis
from cigraph.dashboard.state import current
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.stability import BatchSettings


def landing_page(page: str) -> str | None:
    """The page to go to from this one, if a saved analysis has just been opened and is about another."""
    uploaded = st.session_state.pop("just_opened", False)
    is_first_page = "has_landed" not in st.session_state
    st.session_state["has_landed"] = True
    named_at_launch = is_first_page and page == "graph" and current() is first_analysis()
    if not (uploaded or named_at_launch):
        return None
    home = _home_of(current())
    return None if home == page else home


def _home_of(analysis: Analysis) -> str:
    if analysis.topic is PortfolioSettings:
        return "portfolio"
    if analysis.topic in (*FINDINGS, BatchSettings):
        return "stability"
    return "penalty" if analysis.estimator is PenalisedSettings else "graph"
