"""The least volatile mix of assets, and how the method would have done."""

from typing import Any

import streamlit as st

from cigraph.api.portfolio import build_portfolio
from cigraph.dashboard.choices import choose, chosen, help_of
from cigraph.dashboard.context import current
from cigraph.dashboard.running import run_job
from cigraph.dashboard.widgets import as_markdown, bullets, offer_csv, show_figure
from cigraph.errors import short_list
from cigraph.figures.portfolio import MOST_BARS, volatility_figure, weights_figure
from cigraph.portfolio.weights import PENALTIES
from cigraph.settings.portfolio import PortfolioSettings


def look(name: str) -> dict[str, Any]:
    return {"key": name, "help": help_of(PortfolioSettings, name), "persist_state": "session"}


with st.container(horizontal=True, vertical_alignment="center"):
    st.header("The least volatile mix of assets", anchor=False)
    long_only = st.toggle("No short selling", **look("long_only"))
    more = st.popover("More", icon=":material/tune:", type="tertiary")
settings = PortfolioSettings(
    long_only=long_only,
    quotes=more.selectbox("Quotes", ["auto", "prices", "returns"], **look("quotes")),
    horizon=more.number_input("Horizon in rows", 1, 20, **look("horizon")),
    training_rows=more.selectbox("Training rows", ["auto", 30, 60, 125, 250, 500, 1000], **look("training_rows")),
    penalty=more.selectbox("Penalty λ1", ["auto", *PENALTIES], **look("penalty")),
)
context = current()
span = context.preparation_settings
# The frame also holds the channels that other pages adjust for, and those are no assets.
assets = [name for name in context.frame if name in (chosen("channels") or context.reading.selected)]
outcome = run_job(
    "portfolio",
    (context.key, tuple(assets), settings),
    lambda progress: build_portfolio(
        context.frame, channels=assets, start=span.start, end=span.end, progress=progress, **vars(settings)
    ),
    show_error=False,
)
if outcome.error:
    st.info(
        "This page needs a column of prices or returns for each asset, as in the sample Euro exchange rates.\n\n"
        f"{as_markdown(str(outcome.error))} The settings are under More."
    )
portfolio = outcome.or_stop()
if portfolio.pegged:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(as_markdown(portfolio.peg_note))
        others = [name for name in assets if name not in portfolio.pegged]
        label = as_markdown(f"Leave out {short_list(portfolio.pegged, 3)}")
        st.button(label, key="unpeg", on_click=choose, kwargs={"channels": others})

weights_column, test_column = st.columns([2, 3], gap="large")
with weights_column:
    st.markdown("**The weights, from the latest rows.** A negative one is sold short.")
    show_figure(weights_figure(portfolio), "weights")
    if len(portfolio.weights) > MOST_BARS:
        st.caption(f"The {MOST_BARS} largest of {len(portfolio.weights)} weights.")
with test_column:
    st.markdown(f"**{as_markdown(portfolio.summary)}**")
    number = st.column_config.NumberColumn
    st.dataframe(
        portfolio.table,
        column_config={
            "volatility": number(
                "volatility a year" if portfolio.rows_per_year else "volatility",
                format="%.3g",
                help="The returns' standard deviation. From prices, 0.05 means 5%.",
            ),
            "turnover": number(format="%.2f", help="The weights' changes, summed, each time that they are set."),
        },
    )
    show_figure(volatility_figure(portfolio, 250), "volatility")
    st.caption(
        "Penalised is this method: it keeps only the stronger direct links between assets. Sample covariance trusts "
        "every correlation as measured, and Ledoit–Wolf shrinks them all alike."
    )

bullets(portfolio.notes)
with st.container(horizontal=True):
    offer_csv(portfolio.all_weights.reset_index(), "weights")
    offer_csv(portfolio.returns.reset_index(), "test returns")
