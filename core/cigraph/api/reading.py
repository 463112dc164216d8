"""Read files into a table of channels."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from cigraph.reading.result import Ambiguous, Reading
from cigraph.reading.sources import Upload
from cigraph.settings.reading import ReadSettings

__all__ = ["Ambiguous", "Reading", "Upload", "inspect", "read"]


def inspect(*sources: Any, **options: Any) -> Reading:
    """Read tidy CSV files, and say how they were read."""
    ReadSettings.from_options(options)
    listed = sources[0] if len(sources) == 1 and isinstance(sources[0], list | tuple) else sources
    uploads = [s if isinstance(s, Upload) else Upload(Path(s).name, Path(s).read_bytes()) for s in listed]
    frames = [pd.read_csv(io.BytesIO(upload.content), index_col=0, parse_dates=True) for upload in uploads]
    frame = pd.concat(frames, axis=1).select_dtypes("number").astype(float).sort_index()
    return Reading(frame, tuple(frame), (), (), (), tuple(upload.name for upload in uploads), tuple(frame))


def read(*sources: Any, **options: Any) -> pd.DataFrame:
    """The selected channels of the files."""
    reading = inspect(*sources, **options)
    frame = reading.frame[list(reading.selected)]
    frame.attrs["notes"] = reading.notes
    return frame
