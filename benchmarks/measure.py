"""What the benchmarks share: a clock, the real series, and a table."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from cigraph.numerics import one_blas_thread

Result = TypeVar("Result")
SAMPLES = Path(__file__).parents[1] / "sample_data"


def timed(work: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The least processor time of several runs on one thread, which other load on the machine barely moves."""
    seconds = []
    with one_blas_thread():
        for _ in range(repeats):
            start = time.process_time()
            result = work()
            seconds.append(time.process_time() - start)
    return min(seconds), result


def reference_file(name: str) -> Path:
    """A real series or export, such as 'series/zurich_2017_hourly.csv'."""
    folder = os.environ.get("CIGRAPH_REFERENCE_DATA")
    if not folder:
        raise FileNotFoundError(f"{name} is needed: set CIGRAPH_REFERENCE_DATA to the folder that holds it")
    return Path(folder) / name


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    note: str = ""  # how to read it

    @property
    def grid(self) -> str:
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        return "".join(f"| {' | '.join(map(_cell, line))} |\n" for line in lines)

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [f"## {self.title}", self.note, self.grid]))


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)
