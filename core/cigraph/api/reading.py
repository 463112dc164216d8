"""Read files into a table of channels."""

from typing import Any

import pandas as pd

from cigraph.errors import DataError
from cigraph.public import public
from cigraph.reading.files import read_files
from cigraph.reading.questions import Ambiguous
from cigraph.reading.result import Reading
from cigraph.reading.sources import Upload, load
from cigraph.settings.reading import ReadSettings

__all__ = ["Ambiguous", "Reading", "Upload", "inspect", "read"]


def inspect(*sources: Any, **options: Any) -> Reading:
    """Read files, and say what was found, what was left out and what was decided.

    Parameters
    ----------
    *sources : path, open file or Upload
        A list of them will do too.
    **options
        The fields of `ReadSettings`, such as `date_order` and `time_zone`.

    Returns
    -------
    Reading

    Raises
    ------
    Ambiguous
        A `DataError`, if the files leave open a question that changes the result.

    Examples
    --------
    >>> cigraph.simulate(channels=3, rows=48)[0].to_csv("series.csv")
    >>> cigraph.inspect("series.csv").step
    Timedelta('0 days 01:00:00')
    """
    settings = ReadSettings.from_options(options)
    listed = sources[0] if len(sources) == 1 and isinstance(sources[0], list | tuple) else sources
    try:
        return read_files(load(listed), settings)
    except MemoryError:
        raise DataError("There is not enough memory to read this. Export a shorter span or fewer columns.") from None


@public
def read(*sources: Any, **options: Any) -> pd.DataFrame:
    """Read the channels of files into one table, in time order.

    Parameters
    ----------
    *sources, **options
        As for `inspect`.

    Returns
    -------
    DataFrame
        Its `attrs["notes"]` say how the files were read.

    Examples
    --------
    >>> cigraph.simulate(channels=3, rows=48)[0].to_csv("series.csv")
    >>> cigraph.read("series.csv").shape
    (48, 3)
    """
    return inspect(*sources, **options).to_frame()
