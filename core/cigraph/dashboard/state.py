"""The dashboard's only state is an `Analysis`. Pages read it here, and widgets propose a new one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import Topic
from cigraph.dashboard.sources import first_analysis
from cigraph.dashboard.text import as_message
from cigraph.dashboard.visitors import CONNECTION_HEADER, CONNECTIONS, Connection
from cigraph.dashboard.workspaces import Workspace, Workspaces
from cigraph.errors import DataError

WORKSPACES = Workspaces(capacity=400 * 2**20)


def workspace() -> Workspace:
    if "workspace" not in st.session_state:
        return begin_run()
    return st.session_state["workspace"]


def begin_run() -> Workspace:
    """Find this tab's workspace. After a hiccup of the network, the same tab comes back on a new connection."""
    connection = CONNECTIONS.get(st.context.headers.get(CONNECTION_HEADER, ""))
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = WORKSPACES.enter(connection or Connection(None), first_analysis)
    elif connection:
        st.session_state["workspace"].connection = connection
    return st.session_state["workspace"]


def current() -> Analysis:
    return workspace().analysis


def update(change: Callable[[Analysis], Analysis]) -> Analysis:
    """Change the analysis. A change that cannot be is refused with its message."""
    try:
        return workspace().update(change)
    except DataError as error:
        st.toast(as_message(error), icon=":material/error:", duration="long")
        return current()


def choose(**choices: Any) -> None:
    """Change settings, by their keywords."""
    update(lambda analysis: analysis.choose(**choices))


def look_at(**view: Any) -> None:
    """Change what the pages have open."""
    update(lambda analysis: analysis.with_view(**view))


def focus_on(topic: Topic, estimator: Topic) -> Analysis:
    """Say what this page is about, so that its report, its code and its saved file are about that too."""
    if (current().topic, current().estimator) == (topic, estimator):
        return current()
    return update(lambda analysis: replace(analysis, topic=topic, estimator=estimator))
