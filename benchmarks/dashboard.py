"""The dashboard in a browser.

How long a user waits, by the clock, and the server's memory over many uploads. Chromium shares the server's cores.
"""

import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.measure import Table
from cigraph.simulation import random_process
from tests.browser.driver import figure, go_to, pick, serving, settle, upload

UPLOADS = 100


def tables() -> Iterator[Table]:
    if not (chromium := shutil.which("chromium")):
        raise FileNotFoundError("Chromium is needed on PATH")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        tab = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1366, "height": 768})
        tab.set_default_timeout(120_000)
        with serving(Path(folder)) as server:
            tab.goto(server.url)
            figure(tab, "graph")
            yield _waits(tab)
            yield _sliders(tab)
            yield _memory(tab, psutil.Process(server.pid))


def _waits(tab: Any) -> Table:
    rows = []
    for title, key in [("Spectra", "spectra_grid"), ("Data", "series"), ("Graph", "graph")] * 2:
        settle(tab)
        start = time.perf_counter()
        tab.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        figure(tab, key)
        rows.append((f"Switch to {title}, cached", time.perf_counter() - start))
    return Table("Waiting for the dashboard, on the London sample", ["Step", "Seconds, by the clock"], rows[3:])


def _sliders(tab: Any) -> Table:
    rows = []
    pick(tab, "sample", "Euro exchange rates")
    for page, slider, chart in (("Penalty", "lambda1", "links"), ("Classroom", "chain_coupling", "chain_spectra")):
        go_to(settle(tab), page)
        waits = []
        for _ in range(3):
            settle(tab)
            figure(tab, chart).evaluate("chart => { window.shown = JSON.stringify(chart.data) }")
            start = time.perf_counter()
            tab.locator(f"[class*=st-key-{slider}]").get_by_role("slider").press("ArrowLeft")
            changed = (
                "key => { const c = document.querySelector(key); return c?.data && JSON.stringify(c.data) != shown }"
            )
            tab.wait_for_function(changed, arg=f".st-key-{chart} .js-plotly-plot", polling=50)
            waits.append(time.perf_counter() - start)
        rows.append((page, sum(waits) / len(waits), max(waits)))
    pick(go_to(tab, "Graph"), "sample", "London air quality")
    return Table("From a slider's move to the new figure", ["Page", "Mean of three, s", "Slowest, s"], rows)


def _memory(tab: Any, server: psutil.Process) -> Table:
    """Each upload replaces the last, and differs from all before it, so that none is served from the cache."""
    table, rows = random_process(4, lag=1).sample(20_000).round(3), []
    for number in range(1, UPLOADS + 1):
        table.iloc[number, 0] += 0.5
        upload(tab, table, f"upload{number}.csv")
        tab.get_by_role("heading", name=f"upload{number}.csv").wait_for()
        tab.locator("[data-stale=false] >> text=pairs of channels").first.wait_for()
        tab.get_by_role("button", name=f"upload{number}.csv").click()
        tab.get_by_role("heading", name="London").wait_for()
        if number in (1, 25, 50, 75, UPLOADS):
            rows.append((number, server.memory_info().rss / 2**20))
    return Table("The server's memory over uploads of 20,000 rows × 4 channels", ["Uploads", "Resident MB"], rows)
