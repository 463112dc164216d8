"""Entry point of the dashboard: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from cigraph.dashboard.launch import announcing
from cigraph.dashboard.visitors import VisitorMiddleware
from cigraph.errors import DataError, enough_memory

PAGES = Path(__file__).resolve().parent / "pages"
NAMES = ("graph", "spectra", "data", "stability", "penalty", "portfolio", "classroom")
STYLE = """<style>
.stMainBlockContainer {padding: 4rem 2rem 3rem}
.stMainBlockContainer h2 {padding-top: 0}
[data-testid=stSidebarHeader] {margin: 0}
:has(> .st-key-preload), .st-key-preload {display: none}
/* A table's own download would hand a spreadsheet a name such as =1+1 as a formula. Our exports keep it text. */
button[aria-label="Download as CSV"] {display: none}
/* On a phone, a chart's toolbar lies just above it. */
@media (hover: none), (max-width: 640px) {.stElementContainer:has(.js-plotly-plot) {overflow: visible}}
/* Long names often differ only at their ends, so lists and chosen items wrap them. */
[role=option] > div, [data-tag] > span {white-space: normal; overflow-wrap: anywhere; line-height: 1.05}
[data-tag] {height: auto !important; min-height: 1.75rem; padding-block: 0.15rem}
[data-testid=stMultiSelectDropdown] {min-width: min(22rem, 85vw)}
</style>"""


def main() -> None:
    st.set_page_config(layout="wide")
    st.html(STYLE)
    unseen = st.container(key="preload")
    with unseen:
        if "workspace" not in st.session_state:  # the browser loads plotly while the first graph is worked out
            st.plotly_chart({"data": [{"type": "scatter"}]})
        else:
            st.empty()  # so that what follows keeps its place
    # Imported here, so that the server starts without waiting for the numerical libraries.
    from cigraph.dashboard.landing import landing_page
    from cigraph.dashboard.sidebar import ICON, draw_sidebar
    from cigraph.dashboard.state import begin_run
    from cigraph.dashboard.text import as_markdown
    from cigraph.figures.style import TOUCH_HTML

    unseen.html(TOUCH_HTML, unsafe_allow_javascript=True)
    begin_run()
    # No icons: the browser would fetch a page's icon from another host, to show it on its tab.
    page = st.navigation([st.Page(PAGES / f"{name}.py", title=name.title()) for name in NAMES], position="top")
    if name := landing_page(page.title.lower()):
        st.switch_page(PAGES / f"{name}.py")
    st.set_page_config(page_title=f"{page.title} · cigraph", page_icon=ICON)
    try:
        with enough_memory():
            with st.sidebar:
                draw_sidebar(page.title)
            page.run()
    except DataError as error:
        st.error(as_markdown(str(error)), icon=":material/error:")


app = st.App(main, lifespan=announcing, middleware=[Middleware(VisitorMiddleware)])
