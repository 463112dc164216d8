"""Speed beside PCMCI+ on the known networks.

These are the files of [the known networks](known.md) that have 2,000 rows or more. cigraph runs its whole default
analysis, with verdicts. tigramite's PCMCI+ gets each series interpolated and standardised, and the quickest settings
that suit it: its own partial correlation test, lag 1 (stocks: 3, their longest delay), at most three conditions, and
no orientation of the links. It is stopped once it has taken twelve times as long as cigraph.
"""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd
from tigramite.independence_tests.parcorr import ParCorr

import cigraph
from benchmarks.known_networks import FOLDERS, known_in
from benchmarks.known_peers import preparations
from benchmarks.measure import Table, timed
from benchmarks.pcmci import pcmci_plus

FEWEST_ROWS = 2000
PATIENCE = 12  # times cigraph's seconds


class ImpatientParCorr(ParCorr):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.deadline = time.process_time() + seconds

    def run_test(self, *arguments: Any, **keywords: Any) -> Any:
        if time.process_time() > self.deadline:
            raise TimeoutError
        return super().run_test(*arguments, **keywords)


def tables() -> Iterator[Table]:
    cigraph.rank_graphs(cigraph.simulate()[0]).best.explain()  # imports are not timed
    rows = []
    for folder in FOLDERS:
        for known in known_in(folder):
            series = cigraph.read(known.path)
            if len(series) >= FEWEST_ROWS:
                rows.append((known.path.stem, *series.shape, *_race(series, lag=3 if folder == "stocks" else 1)))
    yield Table("Seconds", ("File", "Rows", "Channels", "cigraph", "PCMCI+", "Times faster"), rows)


def _race(series: pd.DataFrame, lag: int) -> tuple[float, float | str, str]:
    ours, _ = timed(lambda: cigraph.rank_graphs(series).best.explain())
    tidy, test = preparations(series)["as it is"], ImpatientParCorr(PATIENCE * ours)
    try:
        theirs, _ = timed(partial(pcmci_plus, tidy, lag, test, max_conds_dim=3, contemp_collider_rule="none"))
    except TimeoutError:
        return ours, "stopped", f"over {PATIENCE}"
    return ours, theirs, f"{theirs / ours:.2g}"
