"""The public way into preparation."""

from typing import Any

from cigraph.estimators.inputs import Table, prepared_for
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback, silent
from cigraph.public import public
from cigraph.settings.base import Options
from cigraph.settings.preparation import PreparationSettings


@public
def prepare(series: Table, *, progress: ProgressCallback = silent, **options: Any) -> Prepared:
    """Turn a table into the regular, cleaned series that the estimators use.

    Parameters
    ----------
    series : DataFrame or 2-D array
        A row for each time and a column for each channel. Times are in the index, in a column, or absent.
        A series that is already prepared is returned as it is.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        The fields of `PreparationSettings`, such as `plain`, `channels` and `resample`.

    Returns
    -------
    Prepared
        Every function that takes a table takes this too. Its `notes` say what was done.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=2400)
    >>> len(cigraph.prepare(frame, resample="1d").values)
    100
    """
    return prepared_for(series, Options(options, PreparationSettings), progress)
