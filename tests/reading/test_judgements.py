"""What is judged in one place, for files and for tables from Python alike."""

import numpy as np
import pandas as pd
import polars
import pyarrow as pa
import pytest
import xarray

import cigraph
from cigraph.reading.counters import is_counter
from cigraph.reading.frames import as_pandas
from cigraph.reading.missing import missing_codes_in
from cigraph.reading.repeats import merge_repeated_times
from tests.reading.samples import assert_same, reading, table

RANDOM = np.random.default_rng(0)
HOURS = pd.date_range("2021-01-01", periods=20_000, freq="h")
NOISE = RANDOM.normal(20, 3, 400).round(2)


@pytest.mark.parametrize(
    "values",
    [np.arange(50), -0.1 * np.arange(50), HOURS.hour, HOURS[::6].hour, HOURS.day, HOURS.month, HOURS.day_of_week],
)
def test_counters(values):
    assert is_counter(values)


@pytest.mark.parametrize(
    "values",
    [
        NOISE,
        np.ones(50),
        np.arange(400) // 7 % 2,
        0.2 * (RANDOM.random(400) < 0.2).cumsum(),
        np.column_stack([NOISE, NOISE, NOISE * np.nan]).ravel(),
        [],
    ],
)
def test_measurements_are_not_counters(values):
    assert not is_counter(values)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*NOISE, -9000, *[-9999] * 20], [-9999]),
        (np.float32([*NOISE, -999.9, 9999.9]), list(np.float32([-999.9, 9999.9]))),
        ([*NOISE * 100, *[77777] * 500], [77777]),
        ([*NOISE, 99, 99, 99], [99]),
        ([*NOISE, 99], []),
        ([-100, -200] * 50, []),
        ([399, 449, 999] * 50, []),
        (np.minimum(NOISE * 500, 9999), []),
        (np.minimum(NOISE * 3000, 65535), []),
    ],
)
def test_missing_codes(values, codes):
    assert missing_codes_in(values) == codes


def test_repeated_times_are_merged():
    both = pd.concat([table(), table() + 2])
    merged, differing = merge_repeated_times(both, "mean")
    assert_same(merged, table() + 1)
    assert differing == 120
    with pytest.raises(cigraph.Ambiguous):
        merge_repeated_times(both)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: polars.from_pandas(frame.reset_index()),
        lambda frame: polars.from_pandas(frame.reset_index()).lazy(),
        lambda frame: pa.Table.from_pandas(frame.reset_index()),
        xarray.Dataset.from_dataframe,
        lambda frame: xarray.DataArray(frame, dims=["time", "station"]).T,
    ],
)
def test_other_libraries_tables_are_prepared_alike(convert):
    frame = table(200).rename_axis("time")
    found, expected = cigraph.prepare(convert(frame)), cigraph.prepare(frame)
    assert found.channels == expected.channels
    np.testing.assert_allclose(found.values, expected.values)
    assert as_pandas(frame) is frame


def test_appended_files_are_runs():
    attrs = reading(table()[30:].to_csv(), table()[:30].to_csv()).to_frame().attrs
    assert attrs["runs"] == [["q.csv", "2021-03-12T00:00:00"], ["p.csv", "2021-03-13T06:00:00"]]
    assert attrs["judged"]
    assert "runs" not in reading(table()["a"].to_csv(), table()["b"].to_csv()).to_frame().attrs
