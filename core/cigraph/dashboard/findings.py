"""What the views of the Stability page share."""

from typing import Any

import streamlit as st

from cigraph.analysis.question import Topic
from cigraph.dashboard.asking import ask
from cigraph.dashboard.state import current
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.dashboard.widgets import offer_csv
from cigraph.figures.placement import Positions
from cigraph.model.base import Model
from cigraph.reporting.drawing import channel_positions
from cigraph.stability.batch import Batch
from cigraph.stability.comparison import Comparison
from cigraph.stability.result import Finding


def summarised(topic: Topic) -> Any:
    """The page ends here until there is one."""
    result = ask(topic).or_stop()
    if isinstance(result, Comparison) and len(result.points) > 1:
        bullets(result.points)
    else:
        st.markdown(as_markdown(result.summary))
    return result


def positions_of(model: Model) -> Positions:
    return channel_positions(current(), model)


def show_details(result: Finding | Batch) -> None:
    tables = result.tables()
    with st.expander("All pairs, and notes"):
        st.dataframe(result.pairs if isinstance(result, Batch) else result.table, hide_index=True)
        with st.container(horizontal=True):
            for name, table in tables.items():
                offer_csv(table, name.replace("_", " "))
        bullets(result.notes)
