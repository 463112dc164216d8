"""Long delays, slow links, and records that are unrelated.

The simulated series are hourly, and have five channels with memories of their own. In the first table, some channels
take on another's values after a delay. In the second, two channels share only changes that last three days or more,
under hourly noise of at least twice their size.

The last table sets real records side by side that cannot be related: three channels from each of two cities in
different years, or two stretches of one record. Every link across them is false, and a perfect test would give
p < 0.05 for 5% of the pairs. All of these cases were in view while the thresholds were set.
"""

from collections.abc import Iterator

import pandas as pd
from scipy.stats import kstest

import cigraph
from benchmarks.measure import Table
from benchmarks.preparation_inventions import unrelated_records
from benchmarks.time_cases import delayed, slow_link, unrelated_sites
from cigraph.result import pairs_in

RUNS = 20
DELAYS = {
    "10 steps": {("A", "B"): 10},
    "30 steps": {("A", "B"): 30},
    "100 steps": {("A", "B"): 100},
    "200 steps": {("A", "B"): 200},
    "A chain of 10, 30 and 100": {("A", "B"): 10, ("B", "C"): 30, ("C", "D"): 100},
    "One leader, at 10, 30 and 100": {("C", "A"): 10, ("C", "B"): 30, ("C", "E"): 100},
    "A loop of 10, 30 and 100": {("A", "B"): 10, ("B", "C"): 30, ("A", "C"): 100},
}


def tables() -> Iterator[Table]:
    yield _delays()
    yield _slow_links()
    yield _unrelated()


def _linked(pairs: pd.DataFrame) -> set[frozenset[str]]:
    return set(map(frozenset, pairs_in(pairs[pairs["verdict"] == "linked"])))


def _delays() -> Table:
    rows = []
    for name, links in DELAYS.items():
        graphs = leaders = delays = 0
        for seed in range(RUNS):
            evidence = cigraph.rank_graphs(delayed(seed, links)).best.evidence
            found = {pair: evidence.row(*pair) for pair in links}
            graphs += _linked(evidence.table) == set(map(frozenset, links))
            leaders += all(row.leader == pair[0] for pair, row in found.items())
            delays += all(abs(row.delay - links[pair]) <= 1 for pair, row in found.items())
        rows.append((name, graphs, leaders, delays))
    header = ("Delays", "Right graph", "Right leaders", "Delays within a step")
    return Table(f"Delayed copies among five channels of 4,000 rows, in {RUNS} runs", header, rows)


def _slow_links() -> Table:
    rows = []
    for name, options in (("By default", {}), ("At the hourly step alone", {"slower_steps": False})):
        found = [_linked(cigraph.rank_graphs(slow_link(seed), **options).pairs) for seed in range(RUNS)]
        link = frozenset("AB")
        rows.append((name, sum(link in each for each in found), sum(len(each - {link}) for each in found)))
    return Table(f"A link at periods of days, under hourly noise, in {RUNS} runs", ("", "Found", "Other links"), rows)


def _unrelated() -> Table:
    rows = []
    sources = {"Two cities": unrelated_sites(), "Two stretches of one record": (x for _, x in unrelated_records())}
    for name, records in sources.items():
        pairs = pd.concat([cigraph.rank_graphs(series).pairs for series in records])
        across = pairs[pairs["channel_a"].str.split(":").str[0] != pairs["channel_b"].str.split(":").str[0]]
        p_values, linked = across["p_value"].dropna(), (across["verdict"] == "linked").mean()
        shares = (f"{share:.1%}" for share in (linked, (p_values < 0.05).mean(), (p_values < 0.01).mean()))
        rows.append((name, len(across), *shares, kstest(p_values, "uniform").statistic))
    header = ("Records", "Pairs", "Linked", "p < 0.05", "p < 0.01", "Kolmogorov distance from uniform")
    return Table("Pairs across unrelated real records, over all steps and delays", header, rows)
