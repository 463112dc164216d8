"""Verdicts, p-values and cautions.

The simulations have 8 channels at lag 2 and a known graph. There are 40 of each length, and 20 with each fault. A
perfect test gives p < 0.05 for 5% of the absent pairs, and calls no edge stronger than 0.01 negligible. The hardest
case for that verdict is an edge that is only just stronger, which is tried on 60 series of each length with `plain`.
The KS distance is Kolmogorov's, between the p-values and a uniform spread.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kstest

from benchmarks.evidence_cases import CAUSES, WEAK, row_of, weak_edge
from benchmarks.measure import Table
from benchmarks.preparation_cases import FAULTS, Fault, common_volatility, long_outages, lost_values
from cigraph import rank_graphs
from cigraph.evidence.explain import explain
from cigraph.evidence.wording import NEGLIGIBLE
from cigraph.simulation import random_process

TRIALS = 40


def pairs_of(series: pd.DataFrame, **options: Any) -> pd.DataFrame:
    return explain(rank_graphs(series, top=1, search="local", **options).best).table


def with_truth(rows: int, trials: int = TRIALS, fault: Fault = FAULTS["None"]) -> pd.DataFrame:
    """The pairs of many simulations with each one's true strength. Dense graphs supply the weak edges."""
    tables = []
    for seed in range(trials):
        process = random_process(8, lag=2, edges=(10, 18)[seed % 2], seed=seed)
        table = pairs_of(fault(process.sample(rows, seed), np.random.default_rng(seed)))
        edges = (process.graph.get_edge_data(a, b, {}) for a, b in zip(table.channel_a, table.channel_b, strict=True))
        tables.append(table.assign(truth=[edge.get("strength", 0.0) for edge in edges]))
    return pd.concat(tables)


def share(flags: pd.Series) -> str:
    return f"{flags.mean():.1%} of {len(flags)}"


def calibration(simulations: dict[str, pd.DataFrame]) -> Table:
    rows = []
    for name, table in simulations.items():
        absent, strong = table[table.truth == 0], table[table.truth > NEGLIGIBLE]
        uniformity = [share(absent.p_value < 0.05), kstest(absent.p_value, "uniform").statistic]
        rows.append([name, *uniformity, *(share(part.verdict == "negligible") for part in (absent, strong))])
    header = (
        "Series",
        "Absent: p < 0.05",
        "Absent: KS distance",
        "Absent: negligible",
        "True edges: negligible",
    )
    return Table("Simulations with 8 channels", header, rows)


def borderline() -> Table:
    """The hardest case for the verdict: an edge that is only just stronger than the bound."""
    rows = []
    for length in (200, 1000, 2000, 3000, 5000, 8760):
        verdicts = [row_of(pairs_of(weak_edge(length, seed), plain=True)).verdict for seed in range(60)]
        rows.append([length, *(share(pd.Series(verdicts) == name) for name in ("linked", "undecided", "negligible"))])
    return Table(f"An edge of strength {WEAK}", ("Rows", "Linked", "Undecided", "Negligible"), rows)


def cautions(clean: pd.DataFrame) -> Table:
    true_edges = clean[clean.truth >= 0.05]
    rows = []
    for caution, cause in CAUSES.items():
        pairs = [row_of(pairs_of(cause(seed), model="measured")) for seed in range(TRIALS)]
        fired = pd.Series([caution in pair.cautions for pair in pairs])
        rows.append([caution, share(fired), share(true_edges.cautions.map(lambda raised, c=caution: c in raised))])
    header = ("Caution", "Raised for its cause", "Raised on true edges of 0.05 or more")
    note = "Each cause is tried on the measured graph. The underlying network would remove an edge that noise made."
    return Table("Cautions", header, rows, note)


def tables() -> Iterator[Table]:
    clean = {f"{rows:,} rows": with_truth(rows) for rows in (200, 720, 2000, 8760)}
    faults = {"20% of values lost": lost_values, "outages": long_outages, "common volatility": common_volatility}
    yield calibration(clean | {f"2,000 rows, {name}": with_truth(2000, 20, fault) for name, fault in faults.items()})
    yield borderline()
    yield cautions(pd.concat(clean.values()))
