"""What many series agree on, and how each differs from that."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.model.space import pair_list
from cigraph.result import PAIR_COLUMNS, pairs_in
from cigraph.settings.ranking import RankSettings
from cigraph.words import counted


@dataclass(frozen=True, eq=False)
class RankedSource:
    graph: nx.Graph | None = None
    samples: int | None = None
    lag: int | None = None
    proved: bool | None = None
    notes: tuple[str, ...] = ()
    unknown: frozenset[frozenset[str]] = frozenset()  # pairs that were never recorded together
    error: str | None = None


def votes(ranked: Iterable[RankedSource], settings: RankSettings) -> pd.DataFrame:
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


def differences_of(ranked: Mapping[str, RankedSource], pairs: pd.DataFrame) -> pd.DataFrame:
    """A source cannot lack an edge whose channels it never recorded together. `usual` is the mean over all sources."""
    rows = []
    found = list(pairs[pairs["share"] > 0].itertuples())
    for source, one in ranked.items():
        graph = one.graph or nx.Graph()
        for vote in found:
            a, b = vote.channel_a, vote.channel_b
            if a not in graph or b not in graph or frozenset((a, b)) in one.unknown:
                continue
            if graph.has_edge(a, b) and not vote.consensus:
                rows.append((source, a, b, "adds", graph.edges[a, b]["strength"], vote.strength))
            elif vote.consensus and not graph.has_edge(a, b):
                rows.append((source, a, b, "lacks", 0.0, vote.strength))
    kinds = dict.fromkeys(["source", *PAIR_COLUMNS, "change"], "str") | {"strength": "float", "usual": "float"}
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    return table.iloc[np.argsort(-_sizes(table), kind="stable")].reset_index(drop=True)


def _sizes(differences: pd.DataFrame) -> pd.Series:
    return differences["strength"].where(differences["change"] == "adds", differences["usual"])


def most_unusual(sources: Iterable[str], differences: pd.DataFrame) -> list[str]:
    totals = _sizes(differences).groupby(differences["source"]).sum()
    return sorted(sources, key=lambda source: -totals.get(source, 0))


def labels_of(sources: Iterable[str]) -> dict[str, str]:
    """The stations or trials of one file need not each repeat its name."""
    parts = {source: source.partition(": ") for source in sources}
    is_one_file = len({file for file, _, _ in parts.values()}) == 1
    return {source: own if is_one_file and own else source for source, (_, _, own) in parts.items()}


def changes_in_words(differences: pd.DataFrame, source: str) -> str:
    own = differences[differences["source"] == source].groupby("change")
    phrases = [f"{change} {pair_list(pairs_in(rows), 4)}" for change, rows in own]
    return ", and ".join(phrases) or "has just the edges of the consensus"


def agreement_in_words(graphs: Mapping[str, nx.Graph], pairs: pd.DataFrame, differences: pd.DataFrame) -> str:
    agreed = pairs_in(pairs[pairs["consensus"]].sort_values("strength", ascending=False))
    listed = f": {pair_list(agreed, 4)}" if agreed else ""
    words = f"The consensus graph has {counted(len(agreed), 'edge')}{listed}."
    if len(graphs) < 2:
        return words
    if differences.empty:
        return f"{words} No series differs from it."
    source, differing = most_unusual(graphs, differences)[0], differences["source"].nunique()
    count = "One series differs" if differing == 1 else f"{differing:,} series differ"
    label = labels_of(graphs)[source]
    return f"{words} {count} from it, most of all {label}, which {changes_in_words(differences, source)}."
