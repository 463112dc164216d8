"""An analysis as one file: a zip of `cigraph.json`, which describes it, and `data/`, which holds its bulk."""

import io
import json
import os
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from cigraph import __version__
from cigraph.analysis.analysis import Analysis
from cigraph.analysis.codec import Decoder, Encoder
from cigraph.analysis.from_results import analysis_of
from cigraph.analysis.stored import FORMAT
from cigraph.errors import DataError
from cigraph.outputs import SAVED, write_output
from cigraph.public import public
from cigraph.result import Result
from cigraph.stability.result import Finding

INDEX = "cigraph.json"
EXTENSION = ".cigraph"
MOST_BYTES = 4 * 10**9  # unpacked


@public
def save(result: Result, path: str | os.PathLike[str], findings: Iterable[Finding] = (), **display: Any) -> None:
    """Save a result with its data and settings, in one file that opens without the original files.

    Parameters
    ----------
    result : Ranking, Model, PenaltyPath, Portfolio, Batch or an answer on stability
    path : str or path
        By custom it ends in `.cigraph`. An earlier saved analysis is replaced, but no other file.
    findings : iterable, optional
        Results of `bootstrap_graph`, `rolling_graphs`, `compare_groups` and `check_model` about the same model.
    **display
        `row` chooses a model of a list. `min_strength` and `centre` say how its graph is drawn.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=500)
    >>> ranking = cigraph.rank_graphs(frame)
    >>> cigraph.save(ranking, "work.cigraph", [cigraph.check_model(ranking)])
    """
    write_output(path, to_bytes(analysis_of(result, findings, **display)), SAVED)


@public
def load(path: str | os.PathLike[str]) -> Any:
    """Open an analysis that was saved from Python, the command line or the dashboard. Nothing is fitted again.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Result
        What was saved, such as a `Ranking`. Its `saved_analysis` has the rest: the `source` with the data, the
        chosen `model`, and the `findings` on it.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=500)
    >>> ranking = cigraph.rank_graphs(frame)
    >>> cigraph.save(ranking, "work.cigraph")
    >>> cigraph.load("work.cigraph").to_dict() == ranking.to_dict()
    True
    """
    analysis = open_analysis(path)
    object.__setattr__(analysis.result, "saved_analysis", analysis)
    return analysis.result


def to_bytes(analysis: Analysis) -> bytes:
    for model in (analysis.model, analysis.model_list and analysis.model_list.best):
        if model:
            model.explain()  # stored too, so that the verdicts stay as they were in later releases
    encoder = Encoder()
    root = encoder.encode(analysis)
    if sum(map(len, encoder.blobs)) > MOST_BYTES:
        raise DataError(f"The analysis is too large to save: the limit is {MOST_BYTES / 1e9:g} GB. Use a shorter span.")
    index = {"format": FORMAT, "cigraph": __version__, "analysis": root, "objects": encoder.objects}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(INDEX, json.dumps(index, allow_nan=False))
        for content, number in encoder.blobs.items():
            archive.writestr(f"data/{number}", content)
    return buffer.getvalue()


def is_saved_analysis(name: str, content: bytes) -> bool:
    return name.lower().endswith(EXTENSION) or bool(re.match(SAVED.opening, content))


def open_analysis(path: str | os.PathLike[str]) -> Analysis:
    try:
        with Path(path).expanduser().open("rb") as file:
            return read_analysis(file, str(path))
    except (OSError, TypeError) as error:
        cause = getattr(error, "strerror", None) or "that is not a path"
        raise DataError(f"Cannot open {path}: {cause}. Give the path of a saved analysis.") from None


def read_analysis(file: IO[bytes], name: str) -> Analysis:
    opening = file.read(64)
    try:
        with zipfile.ZipFile(file) as archive:
            return _analysis_in(archive, name)
    except _Refused as refusal:
        raise DataError(str(refusal)) from None
    except MemoryError:
        raise DataError(f"There is not enough memory to open {name}. Close other programs, and try again.") from None
    except Exception:  # a file that was cut short or edited can fail in any way
        if re.match(SAVED.opening, opening):
            raise DataError(f"{name} is damaged or cut short. Ask for another copy, or save it again.") from None
        raise DataError(
            f"{name} is not a saved analysis, or its beginning is damaged. "
            "Open a file that cigraph saved; give data files to the other commands."
        ) from None


class _Refused(Exception):
    """Unlike a `DataError` from deep inside a damaged file, its message is meant for the user."""


def _analysis_in(archive: zipfile.ZipFile, name: str) -> Analysis:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise _Refused(f"{name} unpacks to more than {MOST_BYTES / 1e9:g} GB, which no saved analysis does.")
    index = json.loads(archive.read(INDEX))
    if index["format"] > FORMAT:
        raise _Refused(
            f"{name} was saved by a newer cigraph, in format {index['format']}; this one reads up to format {FORMAT}. "
            "Upgrade cigraph to open it."
        )
    if index["format"] < 1:
        raise ValueError("no such format")
    analysis = Decoder(index["objects"], lambda number: archive.read(f"data/{number}")).decode(index["analysis"])
    # Parts that do not fit together must fail here, and not on some page.
    for result in (analysis.result, *analysis.findings.values()):
        result.tables()
    analysis.to_dict()
    return analysis
