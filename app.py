"""Entry point of the dashboard: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

PAGES = Path(__file__).resolve().parent / "pages"
ICONS = {
    "graph": "hub",
    "spectra": "ssid_chart",
    "data": "table_view",
    "stability": "verified",
    "penalty": "tune",
    "portfolio": "account_balance",
    "classroom": "school",
}
STYLE = """<style>
.stMainBlockContainer {padding: 4.2rem 2rem 3rem}
.stMainBlockContainer h2 {padding-top: 0}
[data-testid=stSidebarHeader] {margin: 0}
/* A table's own download would hand a spreadsheet a name such as =1+1 as a formula. Our exports keep it text. */
button[aria-label="Download as CSV"] {display: none}
</style>"""


def main() -> None:
    # Imported here, so that the server starts without waiting for the numerical libraries.
    from cigraph.dashboard.sidebar import draw_sidebar

    st.set_page_config(layout="wide")
    st.html(STYLE)
    pages = [
        st.Page(PAGES / f"{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in ICONS.items()
        if (PAGES / f"{name}.py").exists()
    ]
    page = st.navigation(pages, position="top")
    st.set_page_config(page_title=f"{page.title} · cigraph")
    with st.sidebar:
        draw_sidebar()
    page.run()


app = st.App(main)
