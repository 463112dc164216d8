"""The least volatile mix of assets, and how the method would have done."""

import streamlit as st

from cigraph.dashboard.asking import ask
from cigraph.dashboard.controls import control
from cigraph.dashboard.opening import read_source
from cigraph.dashboard.share import draw_share
from cigraph.dashboard.state import choose, current, focus_on
from cigraph.dashboard.text import as_markdown, bullets
from cigraph.dashboard.widgets import offer_csv, show_figure
from cigraph.errors import DataError, short_list
from cigraph.figures.portfolio import MOST_BARS, volatility_figure, weights_figure
from cigraph.portfolio.quotes import NoQuotes
from cigraph.portfolio.weights import PENALTIES
from cigraph.settings.portfolio import PortfolioSettings

UNDER_MORE = ("quotes", "horizon", "training_rows", "penalty")


def draw_error(error: DataError) -> None:
    if isinstance(error, NoQuotes):
        st.info(
            "This page needs a column of prices or returns for each asset, as in the sample Euro exchange rates.\n\n"
            f"{as_markdown(str(error))} The settings are under More."
        )
        return
    st.error(as_markdown(str(error)), icon=":material/error:")
    if current().settings(PortfolioSettings).changed().keys() & set(UNDER_MORE):
        defaults = {name: getattr(PortfolioSettings, name) for name in UNDER_MORE}
        st.button("Reset the settings under More", key="reset_portfolio", on_click=choose, kwargs=defaults)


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
        control(st.toggle, "mend_jumps", "Mend mistyped prices and splits")
read_source().or_stop()
status = ask(PortfolioSettings, show_error=False)
if status.error:
    draw_error(status.error)
portfolio = status.or_stop()
with title:
    draw_share()
if portfolio.doubts:
    st.warning(as_markdown(" ".join(portfolio.doubts)))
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
        st.caption(f"The {MOST_BARS} largest of {len(portfolio.weights)} weights. The download below has all.")
with test_column:
    st.markdown(f"**{as_markdown(portfolio.summary)}**")
    column = st.column_config.TextColumn
    st.dataframe(
        portfolio.readable_table.set_index("method"),
        column_config={
            portfolio.volatility_name: column(alignment="right", help="The standard deviation of the returns."),
            "turnover": column(alignment="right", help="The weights' changes, summed, each time that they are set."),
        },
    )
    show_figure(volatility_figure(portfolio, 250), "volatility")
    st.caption(
        "Penalised is this method: it keeps only the stronger direct links between assets. Sample covariance trusts "
        "every correlation as measured, and Ledoit–Wolf shrinks them all alike. All three keep each asset's own "
        "volatility as measured."
    )

bullets(note for note in portfolio.notes if note not in portfolio.doubts)
with st.container(horizontal=True):
    offer_csv(portfolio.all_weights.reset_index(), "weights")
    offer_csv(portfolio.returns.reset_index(), "test returns")
