"""Many files or stations, each ranked alone, and the graph that most of them agree on."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from os import PathLike
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import Cancelled, DataError
from cigraph.estimators.inputs import Table, prepared_for, refuse_too_wide_to_rank
from cigraph.estimators.ranking import rank
from cigraph.evidence.wording import rules_in_words
from cigraph.model.space import graph_of, never_together
from cigraph.progress import ProgressCallback
from cigraph.reading.files import read_files
from cigraph.reading.sources import File, Upload, load
from cigraph.result import PAIR_COLUMNS, Result, records
from cigraph.settings.base import Options
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import ParallelSettings
from cigraph.stability.tasks import run_tasks
from cigraph.words import counted


@dataclass(frozen=True, eq=False)
class _Ranked:
    graph: nx.Graph | None = None
    samples: int | None = None
    lag: int | None = None
    proved: bool | None = None
    notes: tuple[str, ...] = ()
    unknown: frozenset[frozenset[str]] = frozenset()  # pairs that were never recorded together
    error: str | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Batch(Result):
    """`table` has a row for each source, with its `error` if it failed."""

    summary: str
    table: pd.DataFrame
    notes: tuple[str, ...]
    graphs: dict[str, nx.Graph]  # of the sources that did not fail
    pairs: pd.DataFrame  # the `sources` that hold both channels, the `share` of them with an edge, its mean `strength`
    settings: tuple[ReadSettings, PreparationSettings, RankSettings]
    # As they were given, so files are read again when the batch is saved. A saved analysis holds them itself.
    sources: dict[str, Any] = field(default_factory=dict, metadata={"stored": False})

    @property
    def consensus(self) -> nx.Graph:
        """The edges that more than half of the sources with both channels have. One source alone is too few."""
        channels = dict.fromkeys(name for graph in self.graphs.values() for name in graph)
        return graph_of(channels, self.pairs[self.pairs["consensus"]])

    def to_dict(self) -> dict[str, Any]:
        edges = {name: [list(edge) for edge in graph.edges] for name, graph in self.graphs.items()}
        return {
            "summary": self.summary,
            "notes": list(self.notes),
            "sources": [row | {"edges": edges.get(row["source"])} for row in records(self.table)],
            "pairs": records(self.pairs),
            "consensus": [list(edge) for edge in self.consensus.edges],
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"sources": self.table, "votes": self.pairs}

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.summary, self.table


def rank_each(
    sources: dict[str, Any],
    reading: ReadSettings,
    preparation: PreparationSettings,
    ranking: RankSettings,
    parallel: ParallelSettings,
    progress: ProgressCallback,
) -> Batch:
    """The best graph of each file or table. One that fails is reported, and the rest go on."""
    count = len(sources)
    contents: Iterable[tuple[str, Any]] = ((name, _loaded(source)) for name, source in sources.items())
    if count == 1:  # read here, so that its stations can run side by side
        stations = _tables(*next(iter(contents)), reading)
        count, contents = len(stations), stations.items()
    tasks = (partial(_rank_all, name, content, reading, preparation, ranking) for name, content in contents)
    finished = run_tasks(tasks, count, parallel, "Ranking each series", progress)
    ranked = {name: one for each in finished for name, one in each.items()}
    graphs = {name: one.graph for name, one in ranked.items() if one.graph is not None}
    notes = [f"{name}: {note}" for name, one in ranked.items() for note in one.notes]
    if len({frozenset(graph) for graph in graphs.values()}) > 1:
        notes.append(
            "The series differ in their channels. A link may be direct in one only because it lacks a channel."
        )
    pairs = _votes(ranked.values(), ranking)
    pairs["consensus"] = (pairs["share"] > 0.5) & (pairs["sources"] >= min(len(graphs), 2))
    agreed = counted(int(pairs["consensus"].sum()), "edge")
    summary = f"Ranked {len(graphs):,} of {len(ranked):,} series. The consensus graph has {agreed}."
    return Batch(
        summary=f"{summary} {rules_in_words(pairs)}".strip(),
        table=_source_table(ranked),
        notes=tuple(notes),
        graphs=graphs,
        pairs=pairs,
        settings=(reading, preparation, ranking),
        sources=sources,
    )


def _source_table(ranked: dict[str, _Ranked]) -> pd.DataFrame:
    rows = [
        (
            name,
            one.graph and len(one.graph),
            one.samples,
            one.lag,
            one.graph and len(one.graph.edges),
            one.proved,
            one.error,
        )
        for name, one in ranked.items()
    ]
    kinds = {"source": str} | dict.fromkeys(["channels", "samples", "lag", "edges"], "Int64")
    kinds |= {"proved": "boolean", "error": "str"}
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def named_sources(sources: Any) -> dict[str, Any]:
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


def _tables(name: str, content: Any, reading: ReadSettings) -> dict[str, Any]:
    """A table for each station, if a file holds several with channels of their own. An error takes a table's place."""
    if not isinstance(content, list):
        return {name: content}
    try:
        found = read_files(content, reading)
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
    name: str,
    content: Any,
    reading: ReadSettings,
    preparation: PreparationSettings,
    ranking: RankSettings,
    progress: ProgressCallback,
) -> dict[str, _Ranked]:
    try:
        tables = _tables(name, content, reading)
        return {station: _rank(table, preparation, ranking, progress) for station, table in tables.items()}
    except Cancelled:
        raise
    except Exception as error:  # whatever goes wrong with one source, the others' results must not be lost
        return {name: _Ranked(error=f"Unexpected failure: {error!r}")}


def _rank(
    table: Table | DataError, preparation: PreparationSettings, settings: RankSettings, progress: ProgressCallback
) -> _Ranked:
    if isinstance(table, DataError):
        return _Ranked(error=str(table))
    try:
        refuse_too_wide_to_rank(table, preparation)
        prepared = prepared_for(table, Options(preparation.changed(), PreparationSettings), progress, settings.adjust)
        ranking = rank(prepared, settings, progress)
    except DataError as error:
        return _Ranked(error=str(error))
    if ranking.cancelled:
        raise Cancelled
    best = ranking.best
    unknown = frozenset(map(frozenset, best.space.named(never_together(best.moments))))
    return _Ranked(best.graph, ranking.samples, best.lag, ranking.proved, ranking.notes, unknown)


def _votes(ranked: Iterable[_Ranked], settings: RankSettings) -> pd.DataFrame:
    order: dict[str, int] = {}
    strengths = defaultdict(list)
    for one in ranked:
        graph = one.graph or nx.Graph()
        for name in graph:
            order.setdefault(name, len(order))
        for pair in combinations(sorted(graph, key=order.__getitem__), 2):
            if frozenset(pair) not in one.unknown:
                strengths[pair].append(graph.edges[pair]["strength"] if graph.has_edge(*pair) else 0.0)
    rules = {frozenset(pair): "forced" for pair in settings.force}
    rules |= {frozenset(pair): "forbidden" for pair in settings.forbid}
    rows = [
        (*pair, len(each), np.count_nonzero(each) / len(each), np.mean(each), rules.get(frozenset(pair), ""))
        for pair, each in strengths.items()
    ]
    table = pd.DataFrame(rows, columns=[*PAIR_COLUMNS, "sources", "share", "strength", "rule"])
    return table.sort_values(["share", "strength"], ascending=False, ignore_index=True)
