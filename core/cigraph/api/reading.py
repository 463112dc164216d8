"""Read files into a table of channels."""

from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.reading.files import read_files
from cigraph.reading.result import Ambiguous, Reading
from cigraph.reading.sources import Upload, load
from cigraph.settings.reading import ReadSettings

__all__ = ["Ambiguous", "Reading", "Upload", "inspect", "read"]


def inspect(*sources: Any, **options: Any) -> Reading:
    """Read files, and say what was found, what was left out and what was decided.

    A source is a path, an open file or an `Upload`; a list of them will do too. The options are the fields of
    `ReadSettings`. Raises `Ambiguous`, a `DataError`, if the files leave open a question that changes the result.
    """
    settings = ReadSettings.from_options(options)
    listed = sources[0] if len(sources) == 1 and isinstance(sources[0], list | tuple) else sources
    try:
        with np.errstate(over="ignore", invalid="ignore"):  # cells may hold any number, and NaN is a gap
            return read_files(load(listed), settings)
    except MemoryError:
        raise DataError("There is not enough memory to read this. Export a shorter span or fewer columns.") from None


def read(*sources: Any, **options: Any) -> pd.DataFrame:
    """The channels of the files as one table, in time order. `attrs["notes"]` says how they were read.

    Takes the same arguments as `inspect`.
    """
    return inspect(*sources, **options).to_frame()
