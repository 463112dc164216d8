"""Channels so alike that each hides the others' links: holding one fixed leaves the next little to tell."""

import networkx as nx
import pandas as pd

from cigraph.preparation.catalogue import Catalogue
from cigraph.preparation.quantities import have_other_units, is_total_and_part
from cigraph.result import pairs_in

ALIKE = 0.98  # a correlation, once cycles and drift are out


def likely_replicates(table: pd.DataFrame, catalogue: Catalogue) -> tuple[tuple[str, ...], ...]:
    """Groups at one site in which every two channels are alike, from the table of all pairs."""
    alike = table[table["correlation"].abs() >= ALIKE].sort_values("correlation", key=abs, ascending=False)
    graph = nx.Graph(
        (a, b)
        for a, b in pairs_in(alike)
        if catalogue.site_of(a) == catalogue.site_of(b) and not (is_total_and_part(a, b) or have_other_units(a, b))
    )
    group_of = {name: frozenset([name]) for name in graph}
    for a, b in filter(lambda pair: graph.has_edge(*pair), pairs_in(alike)):
        if all(graph.has_edge(one, other) for one in group_of[a] for other in group_of[b]):
            joined = group_of[a] | group_of[b]
            group_of |= dict.fromkeys(joined, joined)
    groups = {tuple(sorted(group)) for group in group_of.values() if len(group) > 1}
    return tuple(sorted(groups, key=lambda group: (-len(group), group))) if len(table) > 1 else ()
