"""Random tables in random dialects, arbitrary bytes, and the limits."""

import csv
import gzip
import io
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cigraph import DataError
from cigraph.api.reading import read
from cigraph.reading import limits
from tests.reading.samples import assert_same, reading, table

STAMPS = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%MZ", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d %b %Y %H:%M", "%Y%m%d%H%M"]
NAMES = ["CO", "NO", "PM2.5", "T (°C)", "wind, m/s", 'gauge "B"', "a;b", "µg/m³"]


@settings(max_examples=100)
@given(
    names=st.lists(st.sampled_from(NAMES), min_size=1, max_size=5, unique=True),
    rows=st.integers(30, 80),
    step=st.sampled_from(["10min", "h", "D"]),
    scale=st.sampled_from([0.01, 1, 5000]),
    stamp=st.sampled_from(STAMPS),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([".", ",", ".,", ",.", ", "]),
    missing=st.sampled_from(["", "NA", "No data", "-", "-99999999"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    titles=st.sampled_from([[], [["Export 12"], []], [["Site", "Roof"], ["Height", "12"]]]),
    shuffled=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_random_tables_come_back(
    names, rows, step, scale, stamp, separator, marks, missing, quoting, line_end, encoding, titles, shuffled, seed
):
    random = np.random.default_rng(seed)
    frame = table(rows, step, "2021-06-13").reindex(columns=names)
    frame[:] = np.where(random.random(frame.shape) < 0.1, np.nan, random.normal(scale, scale, frame.shape).round(4))
    spelling = str.maketrans({".": marks[0], ",": marks[1:]})
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerows([*titles, ["time", *names]])
    for time, *values in frame.sample(frac=1, random_state=seed).itertuples() if shuffled else frame.itertuples():
        writer.writerow(
            [time.strftime(stamp), *(missing if np.isnan(x) else f"{x:,.4f}".translate(spelling) for x in values)]
        )
    found = reading(text.getvalue().encode(encoding)).frame
    assert list(found) == names
    assert_same(found, frame)


PIECES = [
    "time",
    "date",
    "year",
    "hour",
    "value",
    "site",
    "flag",
    "2021-03-01",
    "01/02/03",
    "24:00",
    "1.234",
    "1,5",
    "-999",
    "1e999",
    "2021",
    "7",
    "NA",
    '"',
    *",,,;\t \n\n\n",
]
STARTS = [b"", b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"time,a\n2021-01-01,1\n"]
CELLS = st.sampled_from(PIECES[:17])


@settings(max_examples=300)
@given(
    st.tuples(st.sampled_from(STARTS), st.binary(max_size=200)).map(b"".join)
    | st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
    | st.lists(st.tuples(CELLS, CELLS, CELLS).map(",".join), max_size=8).map("\n".join)
)
@pytest.mark.filterwarnings("error")
def test_arbitrary_bytes_give_a_table_or_a_data_error(content):
    with suppress(DataError):
        found = reading(content)
        json.dumps(found.to_dict(), allow_nan=False)
        assert found.frame.index.is_monotonic_increasing and found.frame.index.is_unique


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS"])
def test_limits_hold_for_compressed_files(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, {"MAX_BYTES": 1000, "MAX_COLUMNS": 2}.get(limit, 50))
    with pytest.raises(DataError, match="limit"):
        reading(gzip.compress(table().to_csv().encode()))


def test_sources(tmp_path):
    table().to_csv(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open("rb") as stream:
        assert_same(read(stream), table())
    for source in ([], tmp_path, tmp_path / "absent.csv", 5):
        with pytest.raises(DataError):
            read(source)
