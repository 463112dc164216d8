"""What can be opened without an upload: the samples, and the files or the saved analysis named at launch."""

import json
import os
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import networkx as nx
import pandas as pd

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import FINDINGS
from cigraph.analysis.saved import EXTENSION, is_saved_analysis, open_analysis
from cigraph.analysis.source import Source
from cigraph.dashboard.launch import FILES_VARIABLE, app_folder
from cigraph.errors import DataError
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.ranking import FitSettings
from cigraph.settings.stability import BatchSettings

SIMULATED, HIDDEN, NETWORK = "Simulated, known graph", "Simulated, driver and noise", "Simulated, sites and wind"
SAMPLES = {
    "London air quality": "london_marylebone_2004_hourly.csv",
    "Euro exchange rates": "ecb_fx_daily_log_returns.csv",
    SIMULATED: "simulated.csv",
    HIDDEN: "simulated_hidden.csv",
    NETWORK: "simulated_network.csv",
}


def offered() -> dict[str, Analysis]:
    """By title. The first is what a new visitor sees."""
    paths = [path for path in map(Path, json.loads(os.environ.get(FILES_VARIABLE, "[]"))) if path.is_file()]
    analyses = [_sample(title) for title in SAMPLES]
    if paths:
        analyses.insert(0, named_at_launch(paths))
    titled: dict[str, Analysis] = {}
    for analysis in analyses:
        titled.setdefault(analysis.source.title, analysis)
    return titled


def first_analysis() -> Analysis:
    return next(iter(offered().values()))


def is_offered(source: Source) -> bool:
    """Whether these data are not the visitor's own."""
    return bool(source.label) and any(source == analysis.source for analysis in offered().values())


def true_graph(source: Source) -> nx.Graph | None:
    """The graph that made the data, if this is a simulated sample."""
    title = next((title for title in (SIMULATED, HIDDEN, NETWORK) if source == _sample(title).source), None)
    if title is None:
        return None
    edges = pd.read_csv(app_folder() / "sample_data" / SAMPLES[title].replace(".csv", "_true_graph.csv"))
    return nx.from_pandas_edgelist(edges, "channel_a", "channel_b")


def for_dashboard(saved: Analysis) -> Analysis:
    """A saved analysis, with the pages open on what it is about."""
    view = dict(saved.view)
    view.setdefault("given_graph", saved.estimator is FitSettings)
    if saved.topic in (*FINDINGS, BatchSettings):
        view |= {"stability_view": saved.topic.__name__, "questions_penalised": saved.estimator is PenalisedSettings}
    return replace(saved, view=view, forgiving=True)


def named_at_launch(paths: list[Path]) -> Analysis:
    return _opened(tuple(paths), tuple(path.stat().st_mtime_ns for path in paths))


@lru_cache(maxsize=1)
def _opened(paths: tuple[Path, ...], changed_at: tuple[int, ...]) -> Analysis:
    """`changed_at` is only for the cache, so that an edited file is read again."""
    saved = [path for path in paths if _is_saved(path)]
    if saved and len(paths) > 1:
        raise DataError(f"A saved analysis holds its own data. Name one {EXTENSION} file alone, or only data files.")
    analysis = (
        for_dashboard(open_analysis(saved[0])) if saved else Analysis(source=Source.from_paths(paths), forgiving=True)
    )
    return replace(analysis, source=replace(analysis.source, label=analysis.source.title))


def _is_saved(path: Path) -> bool:
    with path.open("rb") as file:
        return is_saved_analysis(path.name, file.read(64))


@lru_cache(maxsize=len(SAMPLES))
def _sample(title: str) -> Analysis:
    return Analysis(source=Source.from_paths([app_folder() / "sample_data" / SAMPLES[title]], title), forgiving=True)
