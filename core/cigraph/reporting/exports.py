"""Results as files for other programs."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any

import networkx as nx
import pandas as pd

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.from_results import analysis_of
from cigraph.analysis.recipe import SPELLINGS, Recipe
from cigraph.evidence.variance import explained_if_possible
from cigraph.outputs import EXPORT, write_output
from cigraph.public import public
from cigraph.result import PAIR_COLUMNS, Result
from cigraph.stability.batch import Batch
from cigraph.stability.result import Finding


@public
def export(result: Result, path: str | os.PathLike[str], findings: Iterable[Finding] = (), **display: Any) -> None:
    """Write a result for other programs: a zip file with its tables as CSV, its graph as GraphML, and its JSON.

    Parameters
    ----------
    result, findings, **display
        As for `report`.
    path : str or path
        An earlier export is replaced, but no other file.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=500)
    >>> cigraph.export(cigraph.fit_multiperiod(frame), "results.zip")
    """
    write_output(path, export_archive(analysis_of(result, findings, **display)), EXPORT)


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
    table = pd.DataFrame(graph.edges(data="strength"), columns=[*PAIR_COLUMNS, "strength"])
    return table.sort_values("strength", ascending=False, ignore_index=True)


def to_graphml(graph: nx.Graph) -> str:
    legal = nx.relabel_nodes(
        graph, lambda name: re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", lambda c: ascii(c[0])[1:-1], name)
    )
    return '<?xml version="1.0" encoding="utf-8"?>\n' + "\n".join(nx.generate_graphml(legal, named_key_ids=True))


def exports_of(analysis: Analysis) -> dict[str, str]:
    """Each exported file's text, by name. All describe one model, and the first says which."""
    model, listed = analysis.model, analysis.model_list
    files = {"about_this_export.txt": _about(analysis)}
    if model is None:
        files |= _files_of(analysis.result, SPELLINGS[analysis.topic].variable, analysis.to_dict())
        if isinstance(analysis.result, Batch):
            files["graph.graphml"] = to_graphml(analysis.result.consensus)
        return files
    if listed is None:
        files |= _files_of(model, "model", model.to_dict())
    else:
        files |= _files_of(listed, SPELLINGS[analysis.estimator].variable, listed.to_dict(model.row))
        files |= {f"{name}.csv": to_csv(table) for name, table in model.tables().items()}
    if explained := analysis.explained or explained_if_possible(model):
        files |= {f"{name}.csv": to_csv(table) for name, table in explained.tables().items()}
    levels = {f"graph_of_{level}": evidence for level, evidence in model.evidence.levels.items()}
    for name, evidence in {"graph": model.evidence, **levels}.items():
        graph = evidence.graph()
        graph.graph["describes"] = model.description
        files[f"{name}.graphml"] = to_graphml(graph)
    for number, (question, finding) in enumerate(analysis.findings.items(), 1):
        name = SPELLINGS[question.topic].variable
        files |= _files_of(finding, name, finding.to_dict(), folder=f"stability_{number}/")
    return files


def _files_of(result: Result, name: str, content: dict[str, Any], folder: str = "") -> dict[str, str]:
    tables = {f"{folder}{title}.csv": to_csv(table) for title, table in result.tables().items()}
    return tables | {f"{folder}{name}.json": json.dumps(content, indent=2, allow_nan=False)}


def _about(analysis: Analysis) -> str:
    lines = [f"Data: {', '.join(analysis.source.names)}"]
    if analysis.model is not None:
        lines.append(f"These files describe {analysis.model.description}.")
    lines += [f"stability_{number}: {found.heading}" for number, found in enumerate(analysis.findings.values(), 1)]
    recipe = Recipe(analysis)
    return "\n".join([*lines, "", "To make them again:", *(recipe.commands() or [recipe.python()]), ""])


def export_archive(analysis: Analysis) -> bytes:
    return zipped(exports_of(analysis))


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
