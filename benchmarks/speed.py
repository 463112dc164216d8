"""Speed at every size.

Times are processor seconds on one thread, from a table in memory, with no options. The search was tuned on the real
series here, but not on the simulated ones.
"""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import cigraph
from benchmarks.known_peers import thresholded_var
from benchmarks.measure import SAMPLES, Table, reference_file, timed
from benchmarks.underlying import errors
from benchmarks.underlying_cases import Case
from cigraph.model.ranking import Ranking
from cigraph.progress import Progress

WIDEST = "Beijing, 72 channels"
SERIES = {
    "Beijing, 12 stations": "series/beijing_2015_pm25_12stations.csv",
    "Stocks, the slowest of three": "known/stocks/returns_40_1.csv",
    "Ten years of the Danube": "known/rivers/danube_2000_2009.csv",
    "Tennessee Eastman": "series/tennessee_eastman_normal_52ch.csv",
    WIDEST: "series/beijing_2015_72ch.csv",
}
TIMED_RESAMPLES = 3
LAUNCHES = 7


def tables() -> Iterator[Table]:
    yield first_graphs()
    yield from real_series()
    yield launch()


def real_series() -> Iterator[Table]:
    paths = {"London": SAMPLES / "london_marylebone_2004_hourly.csv"}
    paths |= {name: reference_file(path) for name, path in SERIES.items()}
    rankings, rows = {}, []
    for name, path in paths.items():
        series = cigraph.read(path)
        rankings[name], seconds = _by_stage(series)
        score = f"{rankings[name].measured.best.score:,.0f}"
        rows.append((name, *series.shape, *seconds, score, rankings[name].measured.proved_places))
    stages = ("Prepared", "First graph", "Measured graph", "Whole ranking", "With verdicts")
    note = "Seconds from the start. The whole ranking adds the slower steps and the search for drivers and noise."
    yield Table("The default analysis", ("Series", "Rows", "Channels", *stages, "BIC", "Proved places"), rows, note)

    each = [(name, _one_resample(rankings[name])) for name in ("London", WIDEST)]
    yield Table("One resample", ("Series", f"Seconds, mean of {TIMED_RESAMPLES}"), each)


def _one_resample(ranking: Ranking) -> float:
    reached: dict[int, float] = {}

    def watch(step: Progress) -> None:
        done = round(100 * (step.fraction or 0))
        reached.setdefault(done, time.process_time())
        if done >= TIMED_RESAMPLES:
            raise cigraph.Cancelled

    with suppress(cigraph.Cancelled):
        cigraph.bootstrap_graph(ranking.best, resamples=100, jobs=1, progress=watch)
    return (reached[max(reached)] - reached[0]) / max(reached)


def _by_stage(series: pd.DataFrame) -> tuple[Ranking, list[float]]:
    start, reached = time.process_time(), dict[str, float]()

    def mark(stage: str) -> None:
        reached.setdefault(stage, time.process_time() - start)

    def watch(step: Progress) -> None:
        if step.best:
            mark("first")
        if step.stage.startswith("Finishing"):
            mark("finishing")
        elif "finishing" in reached:
            mark("measured")

    prepared = cigraph.prepare(series)
    mark("prepared")
    ranking = cigraph.rank_graphs(prepared, progress=watch)
    mark("measured")
    mark("whole")
    ranking.best.explain()
    mark("verdicts")
    return ranking, [reached[stage] for stage in ("prepared", "first", "measured", "whole", "verdicts")]


def first_graphs() -> Table:
    methods: dict[str, Callable[[pd.DataFrame], nx.Graph]] = {"cigraph": _first_graph, "VAR": _var}
    _first_graph(cigraph.simulate()[0])  # imports are not timed
    rows = []
    for channels in (10, 20, 50):
        for length in (2000, 8760):
            cases = [Case(*cigraph.simulate(channels=channels, rows=length, lag=2, seed=seed)) for seed in (1, 2, 3)]
            seconds, scores = zip(*(_time_and_f1(method, cases) for method in methods.values()), strict=True)
            rows.append((channels, length, *seconds, f"{seconds[1] / seconds[0]:.1f}", *scores))
    header = ("Channels", "Rows", "Seconds: cigraph", "Seconds: VAR", "Times faster", "F1: cigraph", "F1: VAR")
    note = (
        "The first graph that a running analysis shows, with its preparation, on three clean series of lag 2. "
        "statsmodels' VAR has its lag by AIC, and a χ² test of each pair's mean partial coherence."
    )
    return Table("A first graph", header, rows, note)


def _time_and_f1(method: Callable[[pd.DataFrame], nx.Graph], cases: list[Case]) -> tuple[float, str]:
    seconds, graphs = zip(*(timed(partial(method, case.series), 2) for case in cases), strict=True)
    found, wrong = np.sum([errors(graph.edges, case) for graph, case in zip(graphs, cases, strict=True)], axis=0)
    return float(np.mean(seconds)), f"{2 * found / (2 * found + wrong):.2f}"


def _first_graph(series: pd.DataFrame) -> nx.Graph:
    def stop(step: Progress) -> None:
        if step.best:
            raise cigraph.Cancelled

    return cigraph.rank_graphs(series, progress=stop).best.graph


def _var(series: pd.DataFrame) -> nx.Graph:
    linked = np.triu(thresholded_var(series, lag=None)[0] > 0, 1)
    return nx.Graph([tuple(series.columns[pair]) for pair in np.argwhere(linked)])


def launch() -> Table:
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        raise FileNotFoundError("Chromium is needed on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        seconds = sorted(_seconds_to_a_graph(browser) for _ in range(LAUNCHES))
    note = f"Seconds by the clock in {LAUNCHES} launches. Chromium shares the server's cores, and has nothing cached."
    row = seconds[0], seconds[LAUNCHES // 2], seconds[-1]
    return Table("From launch to the London graph", ("Quickest", "Median", "Slowest"), [row], note)


def _seconds_to_a_graph(browser: Any) -> float:
    from tests.browser.driver import serving

    with browser.new_context() as context, tempfile.TemporaryDirectory() as folder:
        tab = context.new_page()
        start = time.perf_counter()
        with serving(Path(folder)) as server:
            tab.goto(server.url, wait_until="commit")
            tab.wait_for_function("document.querySelector('.st-key-graph .main-svg')", polling=50)
            return time.perf_counter() - start
