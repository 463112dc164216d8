"""The stability tools, on series with a known truth.

The simulated series are hourly, at lag 2, with the default preparation. "Storms and gaps" multiplies all channels by
one slowly changing factor and removes 3% of the values, which leaves the graph as it was.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measure import Table
from cigraph import bootstrap_graph, check_model, compare_groups, rank_graphs, rolling_graphs
from cigraph.simulation import process_on, random_process

YEAR = 8760


def tables() -> Iterator[Table]:
    yield from (bootstrap_calibration(), switches(), false_alarms())


def messy(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Storms that all channels share, and 3% of the values lost. The graph stays the same."""
    random = np.random.default_rng(seed)
    weather = np.convolve(random.standard_normal(len(frame)), np.hanning(200), "same")
    return frame.mul(np.exp(0.5 * weather / weather.std()), axis=0).mask(random.random(frame.shape) < 0.03)


def ranked(seed: int, rows: int, is_messy: bool):
    process = random_process(6, lag=2, seed=seed)
    frame = process.sample(rows, seed)
    return process.graph, rank_graphs(messy(frame, seed) if is_messy else frame, top=1, search="local")


def bootstrap_calibration(trials: int = 12) -> Table:
    rows = []
    for name, is_messy in (("clean years", False), ("years with storms and gaps", True)):
        found = []
        for seed in range(trials):
            graph, ranking = ranked(seed, YEAR, is_messy)
            table = bootstrap_graph(ranking, seed=seed, jobs=1).table
            pairs = zip(table["channel_a"], table["channel_b"], strict=True)
            found.append(
                table.assign(truth=[graph.get_edge_data(*pair, {"strength": 0})["strength"] for pair in pairs])
            )
        table = pd.concat(found)
        edges, absent = table[table["truth"] > 0], table[table["truth"] == 0]
        covered = edges["truth"].between(edges["low"], edges["high"]).mean()
        rows.append([name, len(edges), edges["inclusion"].min(), len(absent), absent["inclusion"].max(), covered])
    header = [
        "Series",
        "True edges",
        "Lowest inclusion",
        "Absent pairs",
        "Highest inclusion",
        "90% intervals that cover",
    ]
    return Table(f"Bootstrap: {trials} random graphs of 6 channels at lag 2, 200 resamples each", header, rows)


def switches(trials: int = 10) -> Table:
    names, edges, rows = list("ABCDE"), [("A", "B"), ("B", "C"), ("C", "D")], []
    cases = {
        "Defaults": (YEAR // 2, YEAR, {}),
        "AIC": (YEAR // 2, YEAR, {"criterion": "aic"}),
        "The sensor misses the last eight weeks": (YEAR // 2, YEAR - 8 * 168, {}),
        "Switched on for the last six weeks": (YEAR - 6 * 168, YEAR, {}),
        "Never switched on": (YEAR, YEAR, {}),
    }
    for name, (switch, recorded, options) in cases.items():
        errors, others = [], 0
        for seed in range(100, 100 + trials):
            before, after = (process_on(names, edges + new, seed=seed).sample(YEAR, seed) for new in ([], [("A", "E")]))
            frame = pd.concat([before[:switch], after[switch:]])
            frame.iloc[recorded:, -1] = np.nan
            found = rolling_graphs(frame, jobs=1, search="local", **options).switches
            right = found.query("channel_a == 'A' and channel_b == 'E' and change == 'appears'")
            others += len(found) - len(right)
            errors += [abs((time - frame.index[0]) / pd.Timedelta(hours=1) - switch) / 24 for time in right["time"]]
        rows.append([name, len(errors), max(errors, default=""), others])
    header = ["Case", "Found", "Largest error, in days", "Other switches reported"]
    return Table(f"An edge that is switched on during a year of hours, {trials} trials", header, rows)


def false_alarms(trials: int = 30) -> Table:
    groupings, rows = {"halves": "time", "day and night": "daytime", "weekday and weekend": "weekend"}, []
    for name, length, is_messy in (
        ("clean years", YEAR, False),
        ("with storms and gaps", YEAR, True),
        ("clean months", 720, False),
    ):
        alarms = []
        for seed in range(100, 100 + trials):
            _, ranking = ranked(seed, length, is_messy)
            flagged = [compare_groups(ranking, groups=groups).table["differs"].any() for groups in groupings.values()]
            alarms.append([*flagged, check_model(ranking).whiteness.robust_p_value < 0.05])
        rows.append([name, *np.mean(alarms, axis=0)])
    title = f"Share of {trials} trials with any false alarm at level 0.05, 6 channels"
    return Table(title, ["Series", *groupings, "whiteness"], rows)
