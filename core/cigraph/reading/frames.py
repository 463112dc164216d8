"""The tables of other libraries, as pandas tables."""

from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.reading.limits import check_shape


def as_pandas(table: Any) -> Any:
    """A polars, Arrow or xarray table as a DataFrame. Anything else comes back as it is."""
    library = type(table).__module__.partition(".")[0]
    if library == "polars":
        return (table.collect() if hasattr(table, "collect") else table).to_pandas()
    if library == "pyarrow":
        return table.to_pandas(date_as_object=False)
    if library == "xarray":
        dataset = table if hasattr(table, "data_vars") else table.to_dataset(name=table.name or "")
        return pd.DataFrame({name: values for name, _, values in series_in(dataset)})
    return table


def series_in(dataset: Any) -> list[tuple[str, Any, pd.Series]]:
    """A name, the variable and the values for each series in an xarray dataset: one for each station, depth or cell."""
    axes = [axis for axis in dataset.variables.values() if axis.ndim == 1]
    times = [axis for axis in axes if axis.dtype.kind == "M"] or [axis for axis in axes if axis.dtype.kind == "m"]
    if not dataset.sizes:
        raise DataError("The dataset has no dimension. Give variables that run along time.")
    time: Any = max(times, key=len, default=None)
    likeliest = "time" if "time" in dataset.sizes else max(dataset.sizes, key=dataset.sizes.get)
    along = time.dims[0] if times else likeliest
    index = pd.Index(time.values) if times else pd.RangeIndex(dataset.sizes[along])
    variables = [data for data in dataset.data_vars.values() if along in data.dims and data.dtype.kind not in "Mm"]
    check_shape(len(index), sum(data.size // max(len(index), 1) for data in variables))
    found = []
    for data in variables:
        others = [dimension for dimension in data.dims if dimension != along]
        for places in np.ndindex(*(data.sizes[dimension] for dimension in others)):
            one = data.isel(dict(zip(others, places, strict=True)))
            labels = [data[dim].values[at] for dim, at in zip(others, places, strict=True) if data.sizes[dim] > 1]
            words = [label.decode(errors="replace") if isinstance(label, bytes) else str(label) for label in labels]
            found.append((" ".join([str(data.name), *words]).strip(), one, pd.Series(one.values, index)))
    return found
