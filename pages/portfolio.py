"""The least volatile mix of assets, and how the method would have done."""

import streamlit as st

from cigraph.dashboard.asking import ask
from cigraph.dashboard.controls import control
from cigraph.dashboard.opening import read_source
from cigraph.dashboard.share import draw_share
from cigraph.dashboard.state import choose, current, focus_on
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.dashboard.widgets import offer_csv, show_figure
from cigraph.errors import short_list
from cigraph.figures.portfolio import MOST_BARS, volatility_figure, weights_figure
from cigraph.portfolio.weights import PENALTIES
from cigraph.settings.portfolio import PortfolioSettings

focus_on(PortfolioSettings, current().estimator)
title = st.container(horizontal=True, vertical_alignment="center")
with title:
    st.header("The least volatile mix of assets", anchor=False)
    control(st.toggle, "long_only", "No short selling")
    with st.popover("More", icon=":material/tune:", type="tertiary"):
        control(st.selectbox, "quotes", "Quotes", options=["auto", "prices", "returns"])
        control(st.number_input, "horizon", "Horizon in rows", min_value=1, max_value=20)
        control(st.selectbox, "training_rows", "Training rows", options=["auto", 30, 60, 125, 250, 500, 1000])
        control(st.selectbox, "penalty", "Penalty λ1", options=["auto", *PENALTIES])
read_source().or_stop()
status = ask(PortfolioSettings, show_error=False)
if status.error:
    st.info(
        "This page needs a column of prices or returns for each asset, as in the sample Euro exchange rates.\n\n"
        f"{as_markdown(str(status.error))} The settings are under More."
    )
portfolio = status.or_stop()
with title:
    draw_share()
if portfolio.pegged:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(as_markdown(portfolio.peg_note))
        others = [name for name in portfolio.weights.index if name not in portfolio.pegged]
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
