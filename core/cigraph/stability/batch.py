"""Many files or stations, each ranked alone, and the graph that most of them agree on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import partial
from itertools import combinations
from os import PathLike
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.api.preparation import Table
from cigraph.api.reading import inspect
from cigraph.errors import Cancelled, DataError
from cigraph.progress import ProgressCallback, silent
from cigraph.reading.sources import File, Upload, load
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import ParallelSettings
from cigraph.stability.choice import ranking_of
from cigraph.stability.result import Result, graph_of, records
from cigraph.stability.tasks import cluster_of, run_tasks
from cigraph.words import counted


@dataclass(frozen=True, eq=False)
class _Outcome:
    graph: nx.Graph | None = None
    samples: int | None = None
    lag: int | None = None
    proved: bool | None = None
    notes: tuple[str, ...] = ()
    unknown: frozenset[frozenset[str]] = frozenset()  # pairs that were never recorded together
    error: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Result):
    """`table` has a row for each source, with its `error` if it failed."""

    graphs: dict[str, nx.Graph]  # of the sources that did not fail
    pairs: pd.DataFrame  # the `sources` that hold both channels, the `share` of them with an edge, its mean `strength`

    @property
    def consensus(self) -> nx.Graph:
        """The edges that more than half of the sources with both channels have. One source alone is too few."""
        channels = dict.fromkeys(name for graph in self.graphs.values() for name in graph)
        return graph_of(list(channels), self.pairs[self.pairs["consensus"]])

    def to_dict(self) -> dict[str, Any]:
        edges = {name: [list(edge) for edge in graph.edges] for name, graph in self.graphs.items()}
        return super().to_dict() | {
            "sources": [row | {"edges": edges.get(row["source"])} for row in records(self.table)],
            "pairs": records(self.pairs),
            "consensus": [list(edge) for edge in self.consensus.edges],
        }


def rank_batch(
    sources: Iterable[Any] | Mapping[Any, Any],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Batch:
    """The best graph of each file or table. A dict gives them names. One that fails is reported, and the rest go on.

    A file that holds several stations gives a series for each. Further keywords go to `read` and `rank_graphs`.
    """
    parallel, named = ParallelSettings(jobs=jobs, scheduler=scheduler), _named(sources)
    # Options are checked here, or a misspelt one would be blamed on every file.
    reading, ranking = (
        kind.from_options({f.name: options.pop(f.name) for f in fields(kind) if f.name in options}).changed()
        for kind in (ReadSettings, RankSettings)
    )
    ranking |= PreparationSettings.from_options(options).changed()
    with cluster_of(parallel):
        contents: Iterable[tuple[str, Any]] = ((name, _loaded(source)) for name, source in named.items())
        if len(named) == 1:  # read here, so that its stations can run side by side
            contents = (named := _tables(*next(iter(contents)), reading)).items()
        tasks = (partial(_rank_all, name, content, reading, ranking) for name, content in contents)
        finished = run_tasks(tasks, len(named), parallel, "Ranking each series", progress)
        outcomes = {name: outcome for each in finished for name, outcome in each.items()}
    graphs = {name: outcome.graph for name, outcome in outcomes.items() if outcome.graph is not None}
    rows = [
        (name, o.graph and len(o.graph), o.samples, o.lag, o.graph and len(o.graph.edges), o.proved, o.error)
        for name, o in outcomes.items()
    ]
    kinds = {"source": str} | dict.fromkeys(["channels", "samples", "lag", "edges"], "Int64")
    kinds |= {"proved": "boolean", "error": "str"}
    table, pairs = pd.DataFrame(rows, columns=list(kinds)).astype(kinds), _votes(outcomes.values())
    notes = [f"{name}: {note}" for name, outcome in outcomes.items() for note in outcome.notes]
    if len({frozenset(graph) for graph in graphs.values()}) > 1:
        notes.append(
            "The series differ in their channels. A link may be direct in one only because it lacks a channel."
        )
    pairs["consensus"] = (pairs["share"] > 0.5) & (pairs["sources"] >= min(len(graphs), 2))
    agreed = counted(int(pairs["consensus"].sum()), "edge")
    summary = f"Ranked {len(graphs):,} of {len(outcomes):,} series. The consensus graph has {agreed}."
    return Batch(summary, table, tuple(notes), graphs, pairs)


def _named(sources: Any) -> dict[str, Any]:
    if isinstance(sources, str | PathLike | Upload):
        sources = [sources]
    if isinstance(sources, Table) or not isinstance(sources, Iterable):
        raise DataError("A batch is several series. Give a list of files, or a dict of tables by name.")
    if isinstance(sources, Mapping):
        items = [(str(name), source) for name, source in sources.items()]
    else:
        items = [(_name_of(source, number), source) for number, source in enumerate(sources, 1)]
    if not items:
        raise DataError("The batch is empty. Give a list of files, or a dict of tables by name.")
    uses = Counter(name for name, _ in items)
    return {name if uses[name] == 1 else f"{name} ({number})": source for number, (name, source) in enumerate(items, 1)}


def _name_of(source: Any, number: int) -> str:
    if isinstance(source, str | PathLike):
        return str(source)
    return source.name if isinstance(source, Upload) else f"series {number}"


def _loaded(source: Any) -> Table | list[File] | DataError:
    """Files travel as bytes, since a worker may not see this machine's disks."""
    try:
        return source if isinstance(source, Table) else load([source])
    except DataError as error:
        return error


def _tables(name: str, content: Any, reading: dict[str, Any]) -> dict[str, Any]:
    """A table for each station, if a file holds several with channels of their own. An error takes a table's place."""
    if not isinstance(content, list):
        return {name: content}
    try:
        found = inspect(*content, **reading)
    except DataError as error:
        return {name: error}
    frame = found.frame[list(found.selected)]
    frame.attrs["notes"] = found.notes
    if all(len(columns) < 2 for columns in found.stations.values()):
        return {name: frame}
    return {
        f"{name}: {station}": frame.filter(list(columns)).rename(columns=columns).dropna(how="all")
        for station, columns in found.stations.items()
    }


def _rank_all(
    name: str, content: Any, reading: dict[str, Any], options: dict[str, Any], progress: ProgressCallback
) -> dict[str, _Outcome]:
    try:
        return {part: _rank(table, options, progress) for part, table in _tables(name, content, reading).items()}
    except Cancelled:
        raise
    except Exception as error:  # whatever goes wrong with one source, the others' results must not be lost
        return {name: _Outcome(error=f"Unexpected failure: {error!r}")}


def _rank(table: Table | DataError, options: dict[str, Any], progress: ProgressCallback) -> _Outcome:
    if isinstance(table, DataError):
        return _Outcome(error=str(table))
    try:
        ranking = ranking_of(table, progress, options)
    except DataError as error:
        return _Outcome(error=str(error))
    best = ranking.best
    unknown = frozenset(map(frozenset, best.study.named(best.study.never_together)))
    return _Outcome(best.graph, ranking.samples, best.lag, ranking.proved, ranking.notes, unknown)


def _votes(outcomes: Iterable[_Outcome]) -> pd.DataFrame:
    order: dict[str, int] = {}
    strengths = defaultdict(list)
    for outcome in outcomes:
        graph = outcome.graph or nx.Graph()
        for name in graph:
            order.setdefault(name, len(order))
        for pair in combinations(sorted(graph, key=order.__getitem__), 2):
            if frozenset(pair) not in outcome.unknown:
                strengths[pair].append(graph.edges[pair]["strength"] if graph.has_edge(*pair) else 0.0)
    rows = [(*pair, len(each), np.count_nonzero(each) / len(each), np.mean(each)) for pair, each in strengths.items()]
    table = pd.DataFrame(rows, columns=["first", "second", "sources", "share", "strength"])
    return table.sort_values(["share", "strength"], ascending=False, ignore_index=True)
