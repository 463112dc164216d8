"""Sites and shares of variance.

The series are simulated, with seeds that nothing was tuned on. The methods were developed on the same generators with
other seeds. A network's sites are linked to their nearest neighbours, and its weather is adjusted for.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import cigraph
from benchmarks.measure import Table
from benchmarks.site_cases import PARTS, as_read, unrelated_sites, with_known_shares
from cigraph.experiments.network import simulate_network
from cigraph.result import pairs_in

SEEDS = range(100, 110)


def tables() -> Iterator[Table]:
    yield _networks()
    yield _unrelated()
    yield _shares()


def _networks() -> Table:
    rows = []
    for sites, hours in ((5, 720), (5, 3000), (8, 3000)):
        right = missed = false = 0
        for seed in SEEDS:
            network = simulate_network(sites, hours, seed)
            table = cigraph.rank_graphs(as_read(network), adjust=["ws", "wd"], top=1).best.evidence.at("sites").table
            found, true = (
                set(map(frozenset, pairs)) for pairs in (pairs_in(table[table["main"]]), network.graph.edges)
            )
            right, missed, false = right + (found == true), missed + len(true - found), false + len(found - true)
        rows.append((sites, hours, right, missed, false))
    header = ("Sites", "Hours", "Runs with the right graph", "Links missed", "False links")
    return Table(f"The main links between sites of three channels each, in {len(SEEDS)} runs", header, rows)


def _unrelated() -> Table:
    rows = []
    for words, hours, is_messy in (("Clean", 400, False), ("Clean", 2000, False), ("Skewed, storms, gaps", 2000, True)):
        series = (unrelated_sites(seed, rows=hours, is_messy=is_messy) for seed in SEEDS)
        table = pd.concat(cigraph.rank_graphs(frame, top=1).best.evidence.at("sites").table for frame in series)
        linked, small = table["verdict"] == "linked", table["p_value"] < 0.05
        rows.append((words, hours, len(table), int(linked.sum()), int(small.sum())))
    header = ("Series", "Hours", "Pairs of sites", "Linked", "With p below 0.05")
    return Table("Five unrelated sites of four channels each", header, rows)


def _shares() -> Table:
    rows = []
    for missing in (0.0, 0.15):
        errors = []
        for seed in SEEDS:
            frame, known = with_known_shares(seed, missing=missing)
            found = cigraph.rank_graphs(frame, adjust="weather", top=1).best.explained_variance().table.loc["target"]
            errors += [abs(found[part] - known[part]) for part in PARTS]
        rows.append((f"{missing:.0%}", f"{np.mean(errors):.3f}", f"{max(errors):.3f}"))
    header = ("Values missing", "Mean error", "Largest error")
    return Table(f"Five known shares of a year's hourly variance, in {len(SEEDS)} runs", header, rows)
