"""Every feature in Python, on the command line and in the dashboard.

Seconds by the clock, from the file to the answer, with no options. The series are simulated, with a daily cycle and 2%
of the values missing, and nothing was tuned on them.

In Python and on the command line, each feature starts afresh. In the dashboard, the ranking starts at the upload, and
the others start at a click and reuse it. Each wait there includes the 0.4 s that it takes to be sure that a page is
still. From 15 channels on, the dashboard draws 50 resamples at first, not 200.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import cigraph
from benchmarks.measure import Table
from tests.browser.driver import go_to, serving, settle, upload

SIZES = {"small": (1000, 5), "long": (87_600, 7), "wide": (3000, 30)}
RETURN_SIZES = {"small": (500, 8), "long": (25_600, 28), "wide": (2500, 100)}

# The function, the command, the page, and the button on it.
FEATURES: dict[str, tuple[Callable[..., Any], str, str, str | None]] = {
    "Ranking with pairs": (lambda frame: cigraph.rank_graphs(frame).pairs, "rank", "Graph", None),
    "Inspect (Data page)": (len, "inspect", "Data", None),
    "Bootstrap": (cigraph.bootstrap_graph, "stability", "Stability", None),
    "Sliding windows": (cigraph.rolling_graphs, "rolling", "Stability", "Over time"),
    "Two groups": (cigraph.compare_groups, "compare", "Stability", "Compare groups"),
    "Model checks": (cigraph.check_model, "check", "Stability", "Model checks"),
    "Penalised path": (cigraph.fit_multiperiod, "multiperiod", "Penalty", None),
    "Portfolio": (cigraph.build_portfolio, "portfolio", "Portfolio", None),
}


def tables() -> Iterator[Table]:
    if not (chromium := shutil.which("chromium")):
        raise FileNotFoundError("Chromium is needed on PATH")
    with tempfile.TemporaryDirectory() as folder:
        for size, (rows, channels) in SIZES.items():
            series = _messy_file(Path(folder) / f"{size}.csv", rows, channels)
            returns = _returns_file(Path(folder) / f"{size}_returns.csv", *RETURN_SIZES[size])
            paths = {name: returns if name == "Portfolio" else series for name in FEATURES}
            python = [_clock(partial(_in_python, FEATURES[name][0], path)) for name, path in paths.items()]
            cli = [_clock(partial(_in_cli, FEATURES[name][1], path)) for name, path in paths.items()]
            table = list(zip(FEATURES, python, cli, _in_browser(chromium, series, returns), strict=True))
            days, assets = RETURN_SIZES[size]
            note = f"{rows:,} rows of {channels} channels. The portfolio has {days:,} days of {assets} assets."
            yield Table(f"A {size} input", ("Feature", "Python", "CLI", "Dashboard"), table, note)
    yield Table("Start-up", ("Command", "Seconds"), [("`cigraph --help`", _clock(partial(_in_cli, "--help")))])


def _messy_file(path: Path, rows: int, channels: int) -> Path:
    random = np.random.default_rng(rows)
    frame = cigraph.simulate(channels=channels, rows=rows, seed=rows)[0]
    frame += np.sin(2 * np.pi * (np.arange(rows)[:, None] / 24 + random.random(channels)))
    frame.mask(random.random(frame.shape) < 0.02).to_csv(path, float_format="%.3f")
    return path


def _returns_file(path: Path, rows: int, assets: int) -> Path:
    random = np.random.default_rng(rows)
    values = random.standard_t(5, (rows, 3)) @ random.random((3, assets)) + random.standard_t(5, (rows, assets))
    pd.DataFrame(values / 200, pd.bdate_range("1926", periods=rows)).add_prefix("a").to_csv(path, float_format="%.5f")
    return path


def _clock(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _in_python(call: Callable[..., Any], path: Path) -> None:
    call(cigraph.read(path))


def _in_cli(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "cigraph", *words], check=True, capture_output=True)


def _in_browser(chromium: str, path: Path, returns: Path) -> list[float]:
    with sync_playwright() as playwright, serving(path.parent) as server:
        tab = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1366, "height": 768})
        tab.set_default_timeout(600_000)
        tab.goto(server.url)
        settle(tab)

        def show(page: str, button: str | None) -> None:
            if page == "Graph":
                upload(tab, path.read_bytes(), path.name)
                tab.get_by_role("heading", name=path.name).wait_for()
                settle(tab)
            elif button:
                tab.get_by_text(button, exact=True).click()
                settle(tab)
            else:
                go_to(tab, page)

        *of_series, portfolio = (partial(show, page, button) for *_, page, button in FEATURES.values())
        seconds = list(map(_clock, of_series))
        go_to(tab, "Data")
        tab.get_by_role("button", name=path.name).click()
        upload(settle(tab), returns.read_bytes(), returns.name)
        tab.get_by_text(returns.stem[:5]).first.wait_for()
        settle(tab)
        return [*seconds, _clock(portfolio)]
