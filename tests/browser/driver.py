"""Start the dashboard, and act on it as a user would."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from tests.dashboard.driver import as_file

_UPLOADS = tempfile.TemporaryDirectory()
ASKED_OUTSIDE = "The outside address service was asked"
# Whatever its settings, a test's server listens on loopback, and mocks stand in for both of its address look-ups.
CONFINED = f"""
from streamlit import net_util
from streamlit.web import cli
from cigraph.dashboard.launch import launch

net_util.get_internal_ip = lambda: "127.0.0.1"
net_util.get_external_ip = lambda: print({ASKED_OUTSIDE!r}, flush=True)
start = cli.main
cli.main = lambda flags, **more: start([flag.replace("0.0.0.0", "127.0.0.1") for flag in flags], **more)
"""
IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stSidebar] input')
    && !document.querySelector('[class*=st-key-cancel_], [data-testid=stSkeleton], [data-stale=true]')"""


@contextmanager
def serving(folder, *files, share=False):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    code = f"{CONFINED}\nlaunch({list(map(str, files))!r}, port={port}, share={share}, open_browser=False)"
    log = folder / "server.log"
    with log.open("w") as stream:
        process = subprocess.Popen([sys.executable, "-c", code], cwd=folder, stdout=stream, stderr=stream)
    try:
        deadline = time.monotonic() + 60
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}", pid=process.pid, log=log)
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def settle(tab):
    """Wait until the page is drawn and no job on it is in progress."""
    while True:
        tab.wait_for_function(IDLE, polling=100)
        tab.wait_for_timeout(400)
        if tab.evaluate(f"() => Boolean(({IDLE})())"):
            assert not tab.get_by_test_id("stException").count()
            return tab


def widget(tab, key):
    """The element with this key, whatever revision it has reached."""
    return tab.locator(f".st-key-{key}, [class*='st-key-{key}--']")


def download(tab, key, path):
    """Press a button under Share."""
    tab.get_by_role("button", name="Share").first.click()
    with tab.expect_download() as saved:
        tab.locator(f".st-key-{key} button:visible").click()
    tab.keyboard.press("Escape")
    saved.value.save_as(path)
    return path


def upload(tab, table, name="table.csv", key="uploads"):
    # From disk: playwright takes seconds to hand a few megabytes over from memory.
    path = Path(tempfile.mkdtemp(dir=_UPLOADS.name)) / name
    path.write_bytes(as_file(table)[1])
    widget(tab, key).locator("input[type=file]").set_input_files(path)


def go_to(tab, title):
    tab.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
    return settle(tab)


def pick(tab, key, option):
    """Choose in the select box with this key."""
    widget(tab, key).locator("input").click()
    tab.get_by_role("option", name=option, exact=True).click()


def figure(tab, key):
    chart = tab.locator(f".st-key-{key} .js-plotly-plot")
    chart.locator(".main-svg").first.wait_for()
    return chart


def click_point(tab, key, customdata):
    """Click, with the mouse, the point of a figure that carries this data."""
    chart = figure(tab, key)
    chart.scroll_into_view_if_needed()
    x, y = chart.evaluate(
        """(chart, wanted) => {
            const box = chart.getBoundingClientRect(), {xaxis, yaxis} = chart._fullLayout;
            for (const trace of chart._fullData) {
                const spelled = data => JSON.stringify(trace.name === 'links' ? [...data].sort() : data);
                const at = (trace.customdata || []).findIndex(data => spelled(data) === spelled(wanted));
                if (at >= 0) return [box.x + xaxis._offset + xaxis.d2p(trace.x[at]),
                                     box.y + yaxis._offset + yaxis.d2p(trace.y[at])];
            }
        }""",
        customdata,
    )
    tab.mouse.move(x, y)
    tab.wait_for_timeout(150)
    tab.mouse.click(x, y, delay=50)


def click_row(tab, key, row):
    """Tables are drawn on a canvas, so a row is found by its place."""
    box = tab.locator(f".st-key-{key} canvas").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + 35 + 25 * (row + 0.5)
    tab.mouse.move(x, y)
    tab.wait_for_timeout(150)
    tab.mouse.click(x, y, delay=50)
