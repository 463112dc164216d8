"""What the lessons share."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import streamlit as st

from cigraph.dashboard.running import run_job
from cigraph.dashboard.widgets import show_figure
from cigraph.experiments.lessons import Recovery
from cigraph.figures.lessons import recovery_figure

Outcome = TypeVar("Outcome")
KEPT: dict[str, Any] = {"persist_state": "session"}  # a control keeps its place while another lesson is open


def computed(work: Callable[..., Outcome], *controls: Hashable) -> Outcome:
    return run_job("lesson", (work.__qualname__, controls), lambda _: work(*controls)).or_stop()


def heading(title: str, story: str) -> None:
    st.header(title, anchor=False)
    st.markdown(story)


def draw_recovery(title: str, recovery: Recovery, key: str, height: int = 300) -> None:
    st.markdown(f"**{title}**  \n:{'blue' if recovery.is_exact else 'red'}[{recovery.summary}]")
    show_figure(recovery_figure(recovery, height), key)
