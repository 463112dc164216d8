"""Drive the dashboard without a browser."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from streamlit.testing.v1 import AppTest

from cigraph.analysis.analysis import TOPICS

ROOT = Path(__file__).parents[2]
AWKWARD_NAMES = ["<script>", "![x](y)", "=1+1", "%{x}", 'a"b', "$(ls)", "温度", ":smile: *a* -> $b$"]
# AppTest.from_file would skip main(), which only a real server calls.
SCRIPT = f"import runpy; runpy.run_path({str(ROOT / 'app.py')!r})['main']()"


def settle(app, seconds=90):
    """Run the page until no job on it is in progress, as the browser's timer would."""
    deadline = time.monotonic() + seconds
    while True:
        app.run()
        assert not app.exception, (app.exception[0].message, app.exception[0].stack_trace)
        slots = [button.key.removeprefix("cancel_") for button in app.button if button.label == "Cancel"]
        if not slots:
            return app
        assert time.monotonic() < deadline, f"still running: {slots}"
        workspace_of(app).watches[slots[0]].job.ended.wait(deadline - time.monotonic())


def run_async(coroutine):
    """In a thread of its own: after a browser test, playwright's loop is running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def as_file(table, name="table.csv"):
    """An upload of a DataFrame, of text or of bytes."""
    content = table.to_csv() if hasattr(table, "to_csv") else table
    return name, content.encode() if isinstance(content, str) else content, "text/csv"


def find(widgets, key):
    """The widget with this key, whatever revision it has reached."""
    [widget] = [widget for widget in widgets if (widget.key or "").partition("--")[0] == key]
    return widget


def add_files(app, *files):
    find(app.file_uploader, "uploads").set_value(list(files))
    return app.run()


def upload(app, *tables):
    """Open these tables in place of the files that are open."""
    while removals := [button for button in app.sidebar.button if button.key.startswith("remove_")]:
        removals[-1].click().run()
    files = [as_file(table, f"table{number or ''}.csv") for number, table in enumerate(tables)]
    return add_files(app, *files) if files else app


def go_to(app, page):
    return app.switch_page(str(ROOT / "pages" / f"{page}.py"))


def open_page(page, *tables, sample=None):
    """The settled page, on the uploaded tables, on the sample with this title, or else on London."""
    app = AppTest.from_string(SCRIPT, default_timeout=60)
    if sample:
        find(app.run().selectbox, "sample").select(sample)
    app.run()
    if tables:
        upload(app, *tables)
    return settle(go_to(app, page))


def text_of(app):
    """All the prose on the page, without Markdown's escapes."""
    kinds = (app.header, app.subheader, app.markdown, app.caption, app.text, app.info, app.warning, app.error)
    return "\n".join(element.value for kind in kinds for element in kind).replace("\\", "").replace("\u2060", "")


def figure_of(app, key):
    """A drawn figure, as plotly's JSON."""
    return json.loads(next(chart for chart in app.get("plotly_chart") if chart.key == key).proto.spec)


def drawn_links(app, key="graph"):
    """The pairs that a network figure draws as linked."""
    traces = [trace for trace in figure_of(app, key)["data"] if trace.get("name") == "links"]
    points = [point for trace in traces for point in zip(trace["customdata"], trace["hovertext"], strict=True)]
    return {frozenset(pair) for pair, hover in points if not hover.endswith("no edge")}


def workspace_of(app):
    return app.session_state["workspace"]


def analysis_of(app):
    return workspace_of(app).analysis


def look_at(app, **view):
    """Do what a click on a figure or a tab does, which the headless runner cannot."""
    workspace_of(app).update(lambda analysis: analysis.with_view(**view))
    return settle(app)


def result_of(app, topic):
    """The answer on a topic, such as "Rank" for `RankSettings`."""
    return analysis_of(app).get(next(kind for kind in TOPICS if kind.__name__ == f"{topic}Settings"))
