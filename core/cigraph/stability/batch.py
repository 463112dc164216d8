"""Many files, stations or trials, each ranked alone, and the graph that most of them agree on."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from typing import Any

import networkx as nx
import pandas as pd

from cigraph.errors import Cancelled, DataError
from cigraph.estimators.inputs import Table, prepared_for, refuse_too_wide_to_rank
from cigraph.estimators.ranking import rank
from cigraph.evidence.wording import rules_in_words
from cigraph.model.space import graph_of, never_together
from cigraph.progress import ProgressCallback
from cigraph.reading.files import read_files
from cigraph.reading.result import Reading
from cigraph.reading.sources import File, Upload, load
from cigraph.result import Result, records
from cigraph.settings.base import Options
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import ParallelSettings
from cigraph.stability.batch_notes import summed_up
from cigraph.stability.consensus import (
    RankedSource,
    agreement_in_words,
    changes_in_words,
    differences_of,
    labels_of,
    most_unusual,
    votes,
)
from cigraph.stability.tasks import run_tasks


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Batch(Result):
    """`table` has a row for each source, with its `error` if it failed."""

    summary: str
    table: pd.DataFrame
    notes: tuple[str, ...]
    graphs: dict[str, nx.Graph]  # of the sources that did not fail
    pairs: pd.DataFrame  # the `sources` that hold both channels, the `share` of them with an edge, its mean `strength`
    differences: pd.DataFrame  # the edges that a `source` "adds" to the consensus or "lacks", with their strengths
    source_notes: pd.DataFrame  # each `source`'s own `note`, which `notes` sums up
    settings: tuple[ReadSettings, PreparationSettings, RankSettings]
    # As they were given, so files are read again when the batch is saved. A saved analysis holds them itself.
    sources: dict[str, Any] = field(default_factory=dict, metadata={"stored": False})

    @property
    def consensus(self) -> nx.Graph:
        """The edges that more than half of the sources with both channels have. One source alone is too few."""
        channels = dict.fromkeys(name for graph in self.graphs.values() for name in graph)
        return graph_of(channels, self.pairs[self.pairs["consensus"]])

    @property
    def most_unusual(self) -> list[str]:
        """The ranked sources, by the total strength of the edges in which they differ from the consensus."""
        return most_unusual(self.graphs, self.differences)

    def source_shown(self, chosen: str | None) -> str:
        """The one that the user chose, if it is there, or else the most unusual."""
        return chosen if chosen in self.graphs else self.most_unusual[0]

    @property
    def labels(self) -> dict[str, str]:
        return labels_of(self.graphs)

    def difference_in_words(self, source: str) -> str:
        return f"{self.labels[source]} {changes_in_words(self.differences, source)}."

    def to_dict(self) -> dict[str, Any]:
        edges = {name: [list(edge) for edge in graph.edges] for name, graph in self.graphs.items()}
        return {
            "summary": self.summary,
            "notes": list(self.notes),
            "sources": [row | {"edges": edges.get(row["source"])} for row in records(self.table)],
            "pairs": records(self.pairs),
            "differences": records(self.differences),
            "source_notes": records(self.source_notes),
            "consensus": [list(edge) for edge in self.consensus.edges],
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"sources": self.table, "votes": self.pairs, "differences": self.differences, "notes": self.source_notes}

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
    notes = summed_up({name: ranked[name].notes for name in graphs})
    if len({frozenset(graph) for graph in graphs.values()}) > 1:
        notes.append(
            "The series differ in their channels. A link may be direct in one only because it lacks a channel."
        )
    pairs = votes(ranked.values(), ranking)
    pairs["consensus"] = (pairs["share"] > 0.5) & (pairs["sources"] >= min(len(graphs), 2))
    differences = differences_of(ranked, pairs)
    summary = f"Ranked {len(graphs):,} of {len(ranked):,} series. {agreement_in_words(graphs, pairs, differences)}"
    own_notes = [(name, note) for name, one in ranked.items() for note in one.notes]
    return Batch(
        summary=f"{summary} {rules_in_words(pairs)}".strip(),
        table=_source_table(ranked, differences),
        differences=differences,
        source_notes=pd.DataFrame(own_notes, columns=["source", "note"], dtype="str"),
        notes=tuple(notes),
        graphs=graphs,
        pairs=pairs,
        settings=(reading, preparation, ranking),
        sources=sources,
    )


def _source_table(ranked: dict[str, RankedSource], differences: pd.DataFrame) -> pd.DataFrame:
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
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    for change in ("lacks", "adds"):
        counts = differences.loc[differences["change"] == change, "source"].value_counts()
        column = table["source"].map(counts).fillna(0).astype("Int64").mask(table["error"].notna())
        table.insert(table.columns.get_loc("edges") + 1, change, column)
    return table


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
    """A table for each station or trial, if a file holds several. An error takes a table's place."""
    if not isinstance(content, list):
        return {name: content}
    try:
        found = read_files(content, reading)
    except DataError as error:
        return {name: error}
    frame = found.to_frame()
    frame.attrs = {key: frame.attrs[key] for key in ("notes", "channels")}  # what holds for each part of it too
    if has_stations(found):
        return {f"{name}: {station}": _one_station(frame, columns) for station, columns in found.stations.items()}
    if len(found.runs) < 2:
        return {name: frame}
    firsts = frame.index.searchsorted([pd.Timestamp(at) if isinstance(at, str) else at for _, at in found.runs])
    spans = zip(found.runs, firsts, [*firsts[1:], len(frame)], strict=True)
    return {f"{name}: {run}": frame.iloc[first:stop] for (run, _), first, stop in spans}


def _one_station(frame: pd.DataFrame, bare_names: dict[str, str]) -> pd.DataFrame:
    """Its channels keep their quantities, by which the settings may name them."""
    table = frame.filter(list(bare_names)).dropna(how="all")
    table.attrs["channels"] = {bare_names[name]: frame.attrs["channels"][name] | {"site": None} for name in table}
    return table.rename(columns=bare_names)


def has_stations(reading: Reading) -> bool:
    """Whether the channels come from several sites, of which some have enough for a graph of their own."""
    return any(len(columns) > 1 for columns in reading.stations.values())


def _rank_all(
    name: str,
    content: Any,
    reading: ReadSettings,
    preparation: PreparationSettings,
    ranking: RankSettings,
    progress: ProgressCallback,
) -> dict[str, RankedSource]:
    try:
        tables = _tables(name, content, reading)
        return {station: _rank(table, preparation, ranking, progress) for station, table in tables.items()}
    except Cancelled:
        raise
    except Exception as error:  # whatever goes wrong with one source, the others' results must not be lost
        return {name: RankedSource(error=f"Unexpected failure: {error!r}")}


def _rank(
    table: Table | DataError, preparation: PreparationSettings, settings: RankSettings, progress: ProgressCallback
) -> RankedSource:
    if isinstance(table, DataError):
        return RankedSource(error=str(table))
    try:
        refuse_too_wide_to_rank(table, preparation)
        prepared = prepared_for(table, Options(preparation.changed(), PreparationSettings), progress, settings.adjust)
        ranking = rank(prepared, settings, progress)
    except DataError as error:
        return RankedSource(error=str(error))
    if ranking.cancelled:
        raise Cancelled
    best = ranking.best
    unknown = frozenset(map(frozenset, best.space.named(never_together(best.moments))))
    return RankedSource(best.graph, ranking.samples, best.lag, ranking.proved, ranking.notes, unknown)
