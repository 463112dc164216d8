"""Networks that are known.

Other people recorded or simulated these series, and published the true network of each. **cigraph's defaults were
tuned on these same files**, so expect somewhat less on your own.

- **Rivers** are three stretches of daily discharge at 31 gauges of the upper Danube (Bavarian Environment Agency).
- **Brain** is 14 simulated fMRI networks of 5 to 15 nodes (Smith et al., 2011).
- **Stocks** are three simulated markets of 25 shares with hidden common factors (S. Kleinberg).
- **Servers** are three real sets of monitoring metrics, with the operators' own view as the truth (Aït-Bachir et al.,
  2023). No tool recovers them well.

A link between two parents of one child is neither found nor false. Counts are added over a folder before F1 is taken.

cigraph gets each raw file and no options. [Other tools](known_peers.md) were given the same files.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import cigraph
from benchmarks.known_networks import FOLDERS, Known, f1_of, known_in
from benchmarks.measure import Table, timed
from cigraph.evidence.evidence import Evidence
from cigraph.result import pairs_in


def tables() -> Iterator[Table]:
    links, arrows = [], []
    for folder in FOLDERS:
        runs = [(known, *timed(partial(_evidence, cigraph.read(known.path)))) for known in known_in(folder)]
        counts = sum(known.counts(pairs_in(found.table[found.table["main"]])) for known, _, found in runs)
        links.append((folder, f"{f1_of(counts):.2f}", *counts.tolist(), sum(seconds for _, seconds, _ in runs)))
        arrows.append((folder, *sum(arrow_counts(known, found) for known, _, found in runs).tolist()))
    yield Table("cigraph's main links", ("Folder", "F1", "Found", "False", "Missed", "Seconds for all files"), links)
    header = ("Folder", "True arrows", "Given an arrow", "The right way", "With the right delay")
    yield Table("cigraph's arrows", header, arrows, "Only the stocks come with true delays.")


def _evidence(series: pd.DataFrame) -> Evidence:
    return cigraph.rank_graphs(series).best.evidence


def arrow_counts(known: Known, evidence: Evidence) -> np.ndarray:
    """Only the stocks come with true delays."""
    counts = np.zeros(4, int)
    for arrow in known.arrows.to_dict("records"):
        row = evidence.row(arrow["from"], arrow["to"])
        is_right = row.leader == arrow["from"]
        counts += [1, row.leader is not None, is_right, is_right and row.delay == arrow.get("delay")]
    return counts
