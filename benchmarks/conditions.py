"""Links that need a condition

Each trial is a simulated year of hours, with default settings and a local search. In a chain A–B–C–D beside a lone
channel E, E follows A by an hour, at half of A's size, in one group only. The condition moves other channels, and the
channel Z is also moved by two, so choosing rows by it could invent differences. The last column is from the same series
without the link, at level 0.05. The method was developed on seeds below 100, and these start at 5000.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.measure import Table
from benchmarks.stability import YEAR
from cigraph import compare_groups, rank_graphs
from cigraph.simulation import process_on

FIRST_SEED = 5000
PAIR = {"A", "E"}
# For each case: how the series is ranked, how it is divided, and the group in which the link exists.
CASES: dict[str, tuple[dict[str, Any], dict[str, Any], int]] = {
    "A channel of the graph is high": ({"channels": [*"ABCDEZ"]}, {"by": "Z", "at": 0.5}, 1),
    "The same, adjusted for": ({"channels": [*"ABCDEZ"], "adjust": ["Z"]}, {"by": "Z", "at": 0.5}, 1),
    "A quickly changing channel is high": ({"channels": [*"ABCDEZ"]}, {"by": "Z", "at": 0.5}, 1),
    "One of 4 wind sectors": ({}, {"by": "wind_dir"}, 1),
    "One of 8 wind sectors": ({}, {"by": "wind_dir", "sectors": 8}, 2),
    "One of 3 states, in a text column": ({"channels": [*"ABCDEZ"]}, {"by": "state"}, 2),
}


def tables() -> Iterator[Table]:
    yield calibration()


def _slow(random: np.random.Generator, rows: int, memory: float) -> np.ndarray:
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal(rows))


def series(seed: int, case: str, effect: float, rows: int = YEAR) -> pd.DataFrame:
    """A chain A–B–C–D, a lone channel E, and conditions. E follows A by an hour, but only in the case's group.

    Z follows B and D and moves C, and the wind moves B and D: choosing rows by them could invent differences.
    """
    random = np.random.default_rng(seed)
    frame = process_on(list("ABCDE"), ["AB", "BC", "CD"], seed=seed).sample(rows, seed + 10**6)
    frame /= frame.std()
    pushes = 0.5 * (frame["B"] + frame["D"]).shift(1).fillna(0) + random.standard_normal(rows)
    z = lfilter([1], [1, -0.5 if "quickly" in case else -0.9], pushes)
    frame["Z"] = z / z.std()
    frame["C"] += 0.7 * frame["Z"]
    east, north = _slow(random, rows, 0.98), _slow(random, rows, 0.98)
    degrees = np.degrees(np.arctan2(east, north)) % 360
    if "wind" in case:
        frame[["B", "D"]] += 0.7 * np.sin(np.radians(degrees))[:, None]
    states = random.choice(["idle", "loading", "running"], rows // 30 + 1).repeat(30)[:rows]
    if "wind" in case:
        half = 22.5 if "8" in case else 45
        holds = (90 - half <= degrees) & (degrees < 90 + half)
    else:
        holds = states == "running" if "state" in case else frame["Z"] > 0.5
    frame["E"] += effect * holds * frame["A"].shift(1).fillna(0)
    return frame.assign(wind_dir=degrees) if "wind" in case else frame.assign(state=states)


def compared(seed: int, case: str, effect: float):
    ranked, divided, _ = CASES[case]
    return compare_groups(rank_graphs(series(seed, case, effect), top=1, search="local", **ranked), **divided)


def calibration(trials: int = 60, first_seed: int = FIRST_SEED) -> Table:
    rows = []
    for case, (*_, group) in CASES.items():
        outcomes = []
        for seed in range(first_seed, first_seed + trials):
            result = compared(seed, case, 0.5)
            differing = [{row.channel_a, row.channel_b} for row in result.table.query("differs").itertuples()]
            linked = result.pair(*PAIR)["linked"].to_numpy()
            invented = compared(seed, case, 0).table["differs"].any()
            outcomes.append([PAIR in differing, linked[group], np.delete(linked, group).any(), invented])
        rows.append([case, *np.sum(outcomes, axis=0).tolist()])
    header = ["The link exists while", "Flagged", "Edge in its group", "Edge in another", "Any alarm without it"]
    return Table(f"A link that needs a condition: trials out of {trials}, each a year of hours", header, rows)
