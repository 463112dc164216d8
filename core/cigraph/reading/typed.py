"""Files that state the type of each column: Parquet and NetCDF."""

import io
import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from cigraph.errors import DataError
from cigraph.reading.frames import series_in
from cigraph.reading.limits import check_bytes, check_room, check_shape
from cigraph.reading.questions import NoTable
from cigraph.reading.spelling import says
from cigraph.reading.table import Column, Table
from cigraph.words import unique_names


def read_parquet(content: bytes) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        rows, width = file.metadata.num_rows, file.metadata.num_columns
        check_shape(rows, width)
        check_room(18 * rows * width)
        batches, text_size = [], 0
        for batch in file.iter_batches(use_threads=False):
            # Repeated text takes almost no room in the file, so its size shows only as it is unpacked.
            text_size += sum(cells.nbytes for cells in batch.columns if not pa.types.is_primitive(cells.type))
            check_bytes(text_size)
            batches.append(batch)
        data = pa.Table.from_batches(batches, file.schema_arrow)
        columns = list(map(_column, unique_names(data.column_names), data.columns))
    except (pa.ArrowException, OSError, UnicodeError):
        raise NoTable("It is a damaged or incomplete Parquet file. Export it again.") from None
    return Table(columns, np.arange(2, len(data) + 2))


def _column(name: str, cells: pa.ChunkedArray) -> Column:
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Column(name, cells.cast(pa.timestamp("us"), safe=False), zone=getattr(kind, "tz", None))
    if pa.types.is_duration(kind):
        return Column(name, pa.chunked_array([cells.to_numpy() / np.timedelta64(1, "s")]), unit="elapsed s")
    if pa.types.is_nested(kind) or pa.types.is_binary(kind):
        return Column(
            name, pa.chunked_array([pa.nulls(len(cells), pa.string())]), role="left out", reason="not numbers"
        )
    if pa.types.is_decimal(kind):
        return Column(name, cells.cast(pa.string()).cast(pa.float64()))  # a direct cast misses the last digit
    return Column(name, cells if pa.types.is_floating(kind) or pa.types.is_integer(kind) else cells.cast(pa.string()))


def read_netcdf(content: bytes) -> Table:
    try:
        import xarray

        engine = "scipy" if content.startswith(b"CDF") else "h5netcdf"
        with warnings.catch_warnings(action="ignore"), xarray.open_dataset(io.BytesIO(content), engine=engine) as data:
            return _from_dataset(data)
    except ImportError:
        raise DataError("NetCDF needs more packages. Install them with: pip install 'cigraph[netcdf]'") from None
    except (DataError, MemoryError):
        raise
    except Exception:  # the libraries raise many kinds for a damaged file
        raise NoTable("It is not NetCDF with variables along a time, or it is damaged. Export it again.") from None


def _from_dataset(data: Any) -> Table:
    series = series_in(data)
    times = series[0][2].index
    columns, facts = [_column("time", pa.chunked_array([pa.array(times)]))], {"zone": "utc"}
    for name, variable, values in series:
        cells = values.to_numpy().astype(float if values.dtype.kind in "fiub" else str)
        invalid = _invalid_flags(data.attrs | variable.attrs, values) if says(name, "flag") else ""
        columns.append(
            Column(name, pa.chunked_array([cells]), unit=str(variable.attrs.get("units", "")), invalid=invalid)
        )
    for name, variable in data.variables.items():
        facts |= {
            axis: f"{variable.item():.7g}"
            for axis in ("latitude", "longitude")
            if variable.size == 1 and says(name, axis)
        }
    return Table(columns, np.arange(2, len(times) + 2), facts=facts)


def _invalid_flags(stated: Mapping[str, Any], flags: Any) -> str:
    """The flags that a variable's attributes call bad, by value or by bit, as a pattern."""
    bad = [says(meaning, "invalid") for meaning in str(stated.get("flag_meanings", "")).split()]
    codes, masks = (
        [code for code, is_bad in zip(np.ravel(stated.get(key, [])), bad, strict=False) if is_bad]
        for key in ("flag_values", "flag_masks")
    )
    for key, assessment in stated.items():
        bit = re.search(r"bit_(\d\d?)_assessment", key)
        if bit and says(str(assessment), "invalid"):
            masks.append(2 ** (int(bit[1]) - 1))
    codes += [flag for flag in flags.dropna().unique() if any(int(flag) & int(mask) for mask in masks)]
    return "|".join(str(int(code)) for code in codes)
