"""Results as files for other programs."""

import io
import json
import re
import zipfile
from collections.abc import Callable
from typing import Any

import networkx as nx
import pandas as pd

from cigraph.estimators.autoregressive.model import Model
from cigraph.estimators.autoregressive.ranking import Ranking


def to_csv(table: pd.DataFrame) -> str:
    """The columns as CSV that a spreadsheet opens as it is meant: names are never formulas, and µ stays µ."""
    safe = table.map(_as_cell).set_axis([_as_cell(name) for name in table.columns], axis="columns")
    return "\ufeff" + safe.to_csv(index=False, lineterminator="\r\n")


def _as_cell(value: Any) -> Any:
    """Where the list separator is a semicolon or a tab, a spreadsheet starts new cells inside ours too."""
    if isinstance(value, tuple | list):
        value = ", ".join(map(str, value))
    return re.sub(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])", r"\1'", value) if isinstance(value, str) else value


def edge_table(graph: nx.Graph) -> pd.DataFrame:
    """One row an edge, strongest first."""
    table = pd.DataFrame(graph.edges(data="strength"), columns=["first", "second", "strength"])
    return table.sort_values("strength", ascending=False, ignore_index=True)


def to_graphml(graph: nx.Graph) -> str:
    legal = nx.relabel_nodes(
        graph, lambda name: re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", lambda c: ascii(c[0])[1:-1], name)
    )
    return '<?xml version="1.0" encoding="utf-8"?>\n' + "\n".join(nx.generate_graphml(legal, named_key_ids=True))


def exports_of(ranking: Ranking, model: Model) -> dict[str, Callable[[], str]]:
    """By file name, how to make each export of a ranking and of the model that is on show."""
    return {
        "ranking.csv": lambda: to_csv(ranking.table.reset_index()),
        "pairs.csv": lambda: to_csv(model.pairs),
        "coefficients.csv": lambda: to_csv(model.coefficients.reset_index(allow_duplicates=True)),
        "graph.graphml": lambda: to_graphml(model.graph),
        "ranking.json": lambda: json.dumps(ranking.to_dict(), indent=2, allow_nan=False),
    }


def export_archive(ranking: Ranking, model: Model) -> bytes:
    """All exports as one zip file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, make in exports_of(ranking, model).items():
            archive.writestr(name, make())
    return buffer.getvalue()
