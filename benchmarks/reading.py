"""Reading large files.

Each reader runs in a process of its own, on a tidy CSV file of about 100 MB. The peer is `pandas.read_csv` with date
parsing.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.measure import Table

# Each reader runs in a process of its own, so that the peak of memory is its own.
_MEASURE = """
import re, sys, time, pathlib, pandas, cigraph.api.reading
def memory(name): return int(re.search(name + r":\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]) * 1024
path, before, start = sys.argv[1], memory("VmRSS"), time.process_time()
{call}
print(time.process_time() - start, memory("VmHWM") - before)
"""


def _write(path: Path, rows: int, channels: int) -> None:
    values = np.random.default_rng(0).normal(50, 15, (channels, rows)).round(3)
    times = pd.date_range("2020-01-01", periods=rows, freq="min", unit="s")
    pyarrow.csv.write_csv(pa.table({"time": times, **{f"x{place}": row for place, row in enumerate(values)}}), path)


def _cost(call: str, path: Path) -> tuple[float, ...]:
    command = [sys.executable, "-c", _MEASURE.format(call=call), str(path)]
    return tuple(map(float, subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()))


def tables() -> Iterator[Table]:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for rows, channels in ((1_120_000, 10), (29_000, 500), (3_000_000, 2)):
            path = Path(folder) / "tidy.csv"
            _write(path, rows, channels)
            size = path.stat().st_size
            seconds, memory = _cost("cigraph.api.reading.read(path)", path)
            peer = _cost("pandas.read_csv(path, index_col=0, parse_dates=True)", path)[0]
            lines.append([rows, channels, size / 1e6, seconds, peer, seconds / peer, memory / size])
    header = ["Rows", "Channels", "MB", "cigraph, s", "pandas, s", "Time ÷ pandas", "Peak memory ÷ file size"]
    yield Table("Reading a tidy CSV file", header, lines)
