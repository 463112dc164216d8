"""What the results of this package share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import networkx as nx
import pandas as pd

from cigraph.estimators.autoregressive.model import Pair, Study


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    summary: str  # the finding, in plain words
    table: pd.DataFrame
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"summary": self.summary, "notes": list(self.notes)}

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.table.to_string(index=False, float_format='{:.3g}'.format, max_rows=60)}"

    def _repr_html_(self) -> str:
        table = self.table.to_html(index=False, float_format="{:.3g}".format, max_rows=60)
        return f"<p>{escape(self.summary)}</p>{table}"


def pair_table(study: Study, **columns: Any) -> pd.DataFrame:
    """One row for each pair that is shown. The index is the pair's place in `study.pairs`."""
    return pd.DataFrame(study.pairs, columns=["first", "second"]).assign(**columns)[study.shown]


def pairs_in(table: pd.DataFrame) -> list[Pair]:
    return list(zip(table["first"], table["second"], strict=True))


def graph_of(channels: Sequence[str], edges: pd.DataFrame, strength: str = "strength") -> nx.Graph:
    graph = nx.Graph()
    graph.add_nodes_from(channels)
    graph.add_weighted_edges_from(edges[["first", "second", strength]].itertuples(index=False), weight="strength")
    return graph


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as strict JSON, with the columns `first` and `second` as one `pair`."""
    rows = [{name: _plain(value) for name, value in row.items()} for row in table.to_dict("records")]
    return [{"pair": [row.pop("first"), row.pop("second")]} | row for row in rows] if "first" in table else rows


def _plain(value: Any) -> Any:
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return value.isoformat()
    return None if isinstance(value, float) and not math.isfinite(value) else value
