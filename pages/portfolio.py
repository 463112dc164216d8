"""The least volatile mix of assets, and how the method would have done."""

from typing import Any

import streamlit as st

from cigraph.api.portfolio import build_portfolio
from cigraph.dashboard.context import current
from cigraph.dashboard.running import run_job
from cigraph.dashboard.widgets import as_markdown, bullets, show_figure
from cigraph.figures.portfolio import MOST_BARS, volatility_figure, weights_figure
from cigraph.multiperiod.portfolio import PENALTIES
from cigraph.reporting.exports import to_csv
from cigraph.settings.portfolio import PortfolioSettings


def shared(name: str) -> dict[str, Any]:
    help = PortfolioSettings.__dataclass_fields__[name].metadata["help"]
    return {"key": name, "help": help, "persist_state": "session"}


context = current()
columns = st.columns(5, vertical_alignment="bottom")
settings = PortfolioSettings(
    quotes=columns[0].selectbox("Quotes", ["auto", "prices", "returns"], **shared("quotes")),
    horizon=columns[1].number_input("Horizon in rows", 1, 20, **shared("horizon")),
    training_rows=columns[2].selectbox(
        "Training rows", ["auto", 30, 60, 125, 250, 500, 1000], **shared("training_rows")
    ),
    penalty=columns[3].selectbox("Penalty λ1", ["auto", *PENALTIES], **shared("penalty")),
    long_only=columns[4].toggle("Long only", **shared("long_only")),
)
span = context.preparation_settings
outcome = run_job(
    "portfolio",
    (context.key, settings),
    lambda progress: build_portfolio(
        context.frame, start=span.start, end=span.end, progress=progress, **vars(settings)
    ),
)
if outcome.error:
    st.info("This page needs a column of prices or returns for each asset. The sample Euro exchange rates has them.")
portfolio = outcome.or_stop()

weights_column, test_column = st.columns([2, 3], gap="large")
with weights_column:
    st.markdown("**The least volatile mix, from the latest rows**")
    show_figure(weights_figure(portfolio), "weights")
    if len(portfolio.weights) > MOST_BARS:
        st.caption(f"The {MOST_BARS} largest of {len(portfolio.weights)} weights.")
with test_column:
    st.markdown(f"**{as_markdown(portfolio.summary)}**")
    number = st.column_config.NumberColumn
    st.dataframe(
        portfolio.table,
        column_config={
            "volatility": number("volatility a year" if portfolio.rows_per_year else "volatility", format="%.4g"),
            "turnover": number(format="%.2f", help="The weights' changes, summed, each time that they are set."),
        },
    )
    show_figure(volatility_figure(portfolio), "volatility")

bullets(portfolio.notes)
with st.container(horizontal=True):
    for label, table in (("weights", portfolio.all_weights), ("test returns", portfolio.returns)):
        data = lambda table=table: to_csv(table.reset_index())  # noqa: E731
        st.download_button(f"Download the {label}", data, f"{label}.csv", "text/csv", on_click="ignore")
