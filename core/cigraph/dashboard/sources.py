"""The files that a session looks at: a sample, the files named at launch, or uploads."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import networkx as nx
import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from cigraph.api.reading import Upload
from cigraph.dashboard.launch import FILES_VARIABLE, app_folder
from cigraph.errors import short_list
from cigraph.reporting.recipe import checksum

LONGEST_TITLE = 60
SAMPLES = {
    "London air quality": "london_marylebone_2004_hourly.csv",
    "Euro exchange rates": "ecb_fx_daily_log_returns.csv",
    "Simulated, known graph": "simulated.csv",
}


@dataclass(frozen=True)
class Source:
    """Sources are equal when their files' names and contents are."""

    checksums: tuple[tuple[str, str], ...]  # (file name, SHA-256 of the whole file)
    files: tuple[Path | Upload, ...] = field(compare=False)
    title: str = field(compare=False)


def offered_files() -> dict[str, list[Path]]:
    """What can be opened without an upload, by title."""
    named = [path for path in map(Path, json.loads(os.environ.get(FILES_VARIABLE, "[]"))) if path.is_file()]
    samples = {title: [app_folder() / "sample_data" / name] for title, name in SAMPLES.items()}
    return ({_title([path.name for path in named]): named} if named else {}) | samples


def true_graph(source: Source) -> nx.Graph | None:
    """The graph that made the data, if this is the simulated sample."""
    folder = app_folder() / "sample_data"
    if source.files != (folder / "simulated.csv",):
        return None
    return nx.from_pandas_edgelist(pd.read_csv(folder / "simulated_true_graph.csv"), "first", "second", "strength")


def source_on_disk(title: str, paths: Sequence[Path]) -> Source:
    checksums = tuple((path.name, _checksum(path, path.stat().st_mtime_ns)) for path in paths)
    return Source(checksums, tuple(paths), title)


def uploaded_source(uploads: Sequence[UploadedFile]) -> Source:
    known = st.session_state.get("checksums", {})
    digests = {file.file_id: known.get(file.file_id) or hashlib.sha256(file.getvalue()).hexdigest() for file in uploads}
    st.session_state["checksums"] = digests
    return Source(
        tuple((file.name, digests[file.file_id]) for file in uploads),
        tuple(Upload(file.name, file.getvalue()) for file in uploads),
        _title([file.name for file in uploads]),
    )


def _title(names: list[str]) -> str:
    listed = short_list(names, 3)
    fits = len(names) == 1 or len(listed) <= LONGEST_TITLE
    return listed if fits else f"{names[0]} and {len(names) - 1} more"


@lru_cache(maxsize=256)
def _checksum(path: Path, modified: int) -> str:
    """`modified` is only for the cache, so that an edited file is read again."""
    return checksum(path)
