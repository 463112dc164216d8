"""Whether the p-values, verdicts and cautions mean what they say, and what they cost."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import kstest

from benchmarks.evidence_cases import CAUSES, WEAK, row_of, weak_edge
from benchmarks.measure import SAMPLES, Table, reference_file, timed
from benchmarks.preparation_cases import FAULTS, Fault, common_volatility, long_outages, lost_values, site_pairs
from cigraph import rank_graphs
from cigraph.evidence.explain import explain
from cigraph.evidence.wording import NEGLIGIBLE
from cigraph.simulation import random_process

TRIALS = 40


def pairs_of(series: pd.DataFrame, plain: bool = False) -> pd.DataFrame:
    return explain(rank_graphs(series, top=1, search="local", plain=plain).best).table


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


def across_sites() -> Table:
    table = pd.concat(map(pairs_of, site_pairs()))
    across = table[table.channel_a.str.split(":").str[0] != table.channel_b.str.split(":").str[0]]
    flags = (across.p_value < 0.001, across.p_value < 0.05, across.verdict == "negligible", across.cautions.map(bool))
    header = ("p < 0.001", "p < 0.05", "Negligible", "With a caution")
    return Table("Pairs across two unrelated real sites", header, [[share(flag) for flag in flags]])


def calibration(simulations: dict[str, pd.DataFrame]) -> Table:
    rows = []
    for name, table in simulations.items():
        absent, strong = table[table.truth == 0], table[table.truth > NEGLIGIBLE]
        uniformity = [share(absent.p_value < 0.05), kstest(absent.p_value, "uniform").statistic]
        rows.append([name, *uniformity, *(share(part.verdict == "negligible") for part in (absent, strong))])
    header = ("Series", "Absent: p < 0.05", "Absent: KS distance", "Absent: negligible", "True edges: negligible")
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
        fired = pd.Series([caution in row_of(pairs_of(cause(seed))).cautions for seed in range(TRIALS)])
        rows.append([caution, share(fired), share(true_edges.cautions.map(lambda raised, c=caution: c in raised))])
    return Table("Cautions", ("Caution", "Raised for its cause", "Raised on true edges of 0.05 or more"), rows)


def cost() -> Table:
    rows = []
    for path in (SAMPLES / "london_marylebone_2004_hourly.csv", reference_file("series/beijing_2015_72ch.csv")):
        series = pd.read_csv(path, index_col="time", parse_dates=True)
        ranking_seconds, ranking = timed(lambda series=series: rank_graphs(series, lags=[2]))
        seconds, _ = timed(lambda ranking=ranking: explain(ranking.best).to_records())
        rows.append([series.shape[1], ranking_seconds, seconds, f"{seconds / ranking_seconds:.0%}"])
    return Table("Time to explain every pair", ("Channels", "Ranking at lag 2 alone (s)", "Pairs (s)", "Added"), rows)


def tables() -> Iterator[Table]:
    yield across_sites()
    clean = {f"{rows:,} rows": with_truth(rows) for rows in (200, 720, 2000, 8760)}
    faults = {"20% of values lost": lost_values, "outages": long_outages, "common volatility": common_volatility}
    yield calibration(clean | {f"2,000 rows, {name}": with_truth(2000, 20, fault) for name, fault in faults.items()})
    yield borderline()
    yield cautions(pd.concat(clean.values()))
    yield cost()
