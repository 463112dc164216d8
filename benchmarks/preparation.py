"""Preparation, on real and on faulty data.

Each table counts the edges of the best graph, with the local search and otherwise no options. **The preparation and
the price of an edge at lag 0 were tuned with these real records and these simulators in view.**

- **Two sites** are five channels each from two of Zurich (2017), London (2004), Beijing (2015) and the papers' 2006
  series, aligned by weekday and hour. No edge across sites can be real. Each length has twelve slices, spread over the
  seasons. The comparison subtracts hour-of-day means and then uses `--plain`.
- **Two stretches of one record** are unrelated too, but the office's last two or three days, which is too short to
  remove all of the daily routine that they share.
- **Independent channels** are forty series of five channels for each case, with random lengths, memories and rounding.
- **Simulated years** are four for each fault, of eight hourly channels with a known graph.
"""

import tracemalloc
from collections.abc import Iterable, Iterator
from math import comb
from typing import Any

import numpy as np
import pandas as pd

import cigraph
from benchmarks.measure import SAMPLES, Table, reference_file, timed
from benchmarks.preparation_cases import FAULTS, SITE_DAYS, Edges, cycles, simulated, site_pairs
from benchmarks.preparation_inventions import INVENTIONS, unrelated_records


def edges_of(series: pd.DataFrame, **options: Any) -> Edges:
    ranking = cigraph.rank_graphs(series, search="local", top=1, **options)
    return {frozenset(edge) for edge in ranking.best.graph.edges}


def across_and_within(tables: Iterable[pd.DataFrame], **options: Any) -> tuple[int, int]:
    sites = [{name.split(":")[0] for name in edge} for table in tables for edge in edges_of(table, **options)]
    return sum(len(names) == 2 for names in sites), sum(len(names) == 1 for names in sites)


def two_sites() -> Table:
    years = list(site_pairs())
    cases = {"The year": years}
    for days in (90, 45, 30, 14, 7):
        # Two slices for each pair of sites, half a year apart, and all twelve spread over the seasons.
        starts = 24 * np.linspace(0, SITE_DAYS - days, 2 * len(years)).astype(int)
        cases[f"{days} days"] = [year.iloc[at : at + 24 * days] for year, at in zip(years * 2, starts, strict=True)]
    cases["Daily means"] = [year.resample("1D").mean() for year in years]
    rows = []
    for case, tables in cases.items():
        less_hours = [table - table.groupby(table.index.hour).transform("mean") for table in tables]
        across, within = zip(across_and_within(less_hours, plain=True), across_and_within(tables), strict=True)
        rows.append([case, 25 * len(tables), *across, 20 * len(tables), *within])
    methods = ["Hour-of-day means", "Default"]
    return Table("Edges between two sites", ["Data", "Pairs across sites", *methods, "Pairs within", *methods], rows)


def two_sites_plain() -> Table:
    header = ["Of 150 pairs across sites", "Of 120 pairs within"]
    return Table("Edges by the papers' procedure", header, [across_and_within(site_pairs(), plain=True)])


def unrelated_stretches() -> Table:
    rows = {}
    for name, table in unrelated_records():
        coarser = {"Rivers": "1w", "Office": "15min", "Pump": "10s"}[name]
        across = [across_and_within([table], resample=step)[0] for step in (None, coarser)]
        rows[name] = np.add(rows.get(name, 0), [(table.shape[1] // 2) ** 2, *across])
    header = ["Record", "Pairs across stretches", "Edges at its own step", "Edges at a coarser step"]
    return Table("Edges between two stretches of one record", header, [[n, *row.tolist()] for n, row in rows.items()])


def inventions(seeds: range = range(1000, 1040)) -> Table:
    rows = []
    for name, invent in INVENTIONS.items():
        prepared = [cigraph.prepare(invent(np.random.default_rng(seed))) for seed in seeds]
        levels = [series for finest in prepared for series in (finest, *finest.slower)]
        pairs = sum(comb(len(series.channels), 2) for series in levels)
        rows.append([name, pairs, sum(len(edges_of(series)) for series in levels)])
    return Table("Edges among independent channels", ["Recorded as", "Pairs", "False edges"], rows)


def wrong_pairs(cases: list[tuple[pd.DataFrame, Edges]], **options: Any) -> str:
    found = [(edges_of(series, **options), truth) for series, truth in cases]
    return f"{sum(len(edges - truth) for edges, truth in found)} + {sum(len(truth - edges) for edges, truth in found)}"


def simulated_faults(seeds: range = range(4)) -> Table:
    clean = {seed: simulated(seed) for seed in seeds}
    cases = {
        name: [(fault(series, np.random.default_rng(seed)), truth) for seed, (series, truth) in clean.items()]
        for name, fault in FAULTS.items()
    }
    hours = clean[seeds[0]][0].index
    noise = [pd.DataFrame(np.random.default_rng(seed).standard_normal((8760, 8)), hours) for seed in seeds]
    cases["Independent noise"] = [(series, set()) for series in noise]
    cases["Independent random walks"] = [(series.cumsum(), set()) for series in noise]
    rows = [[name, sum(comb(s.shape[1], 2) for s, _ in case), wrong_pairs(case)] for name, case in cases.items()]
    return Table("Simulated years with faults", ["Fault", "Pairs", "False + missed edges"], rows)


def clean_series() -> Table:
    cases = {rows: [simulated(seed, rows) for seed in range(10)] for rows in (100, 300, 1000, 3000)}
    rows = [[length, wrong_pairs(case, plain=True), wrong_pairs(case)] for length, case in cases.items()]
    return Table("False + missed edges on clean series, of 280 pairs", ["Rows", "Plain", "Default"], rows)


def cost() -> Table:
    random = np.random.default_rng(0)
    cases = {"London": pd.read_csv(SAMPLES / "london_marylebone_2004_hourly.csv")}
    cases["Beijing"] = pd.read_csv(reference_file("series/beijing_2015_72ch.csv"))
    for rows, channels in [(8760, 8), (87_600, 8), (8760, 100), (2000, 500)]:
        hours = pd.date_range("1970-01-01", periods=rows, freq="h")
        series = pd.DataFrame(random.standard_normal((rows, channels)), hours).ewm(alpha=0.3).mean()
        series = cycles(series / series.std(), random).mask(random.random(series.shape) < 0.02)
        cases[f"Simulated {rows:,} × {channels}, 2% gaps"] = series
    return Table("The cost of preparation", ["Data", "Seconds", "Peak MB"], [[n, *_cost(s)] for n, s in cases.items()])


def _cost(series: pd.DataFrame) -> tuple[float, float]:
    tracemalloc.start()
    cigraph.prepare(series)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return timed(lambda: cigraph.prepare(series))[0], peak / 1e6


def tables() -> Iterator[Table]:
    yield two_sites()
    yield two_sites_plain()
    yield unrelated_stretches()
    yield inventions()
    yield simulated_faults()
    yield clean_series()
    yield cost()
