"""Networks behind noisy sensors and common drivers.

These are simulated series with a known graph, analysed with no options. The search was developed on other seeds of
the same simulators, and nothing was tuned on these series.

- **Noisy chains and trees** have 6 to 8 channels and 8,760 rows. Each sensor adds white noise of 15–45% of its
  signal's variance.
- **Drivers**, one to three of them, reach every channel of 4,000 rows. They are added to the readings at once, added
  with delays of up to two steps, or fed into the network, which passes them on.
- **Clean series** have 5 to 20 channels and 500 to 8,760 rows, with neither drivers nor noise. The default should
  stay with the measured graph there.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from math import comb

import numpy as np

import cigraph
from benchmarks.measure import Table, timed
from benchmarks.underlying_cases import Case, clean, driven, noisy_tree
from cigraph.model.ranking import Ranking
from cigraph.result import pairs_in

FIRST_SEED = 400  # lower ones were in view while the search was developed
KINDS = {"added": "added", "delays": "added with delays", "fed in": "fed in"}


def tables() -> Iterator[Table]:
    seeds = partial(range, FIRST_SEED)
    rows = [_row("Noisy chains and trees", map(noisy_tree, seeds(FIRST_SEED + 18)))]
    for kind, words in KINDS.items():
        for channels, runs in ((12, 6), (25, 3), (50, 3)):
            cases = (driven(seed, channels, 1 + seed % 3, kind) for seed in seeds(FIRST_SEED + runs))
            rows.append(_row(f"Drivers {words}, {channels} channels", cases))
    rows.append(_row("Clean series", map(clean, seeds(FIRST_SEED + 20))))
    header = ("Series", "Runs", "Opened on the underlying network", "Right number of drivers")
    header += (
        "The same, after the switch",
        "F1 of the main links",
        "Wrong pairs",
        "F1 of all measured edges",
        "Median seconds",
    )
    note = (
        "The default stays with the measured graph where drivers change no main link; “after the switch” also counts "
        "the underlying network that is then one click away. “All measured edges” is the graph without this estimator."
    )
    yield Table("Results", header, rows, note)


def errors(found: Iterable[tuple[str, str]], case: Case) -> np.ndarray:
    """The true edges that were found, and the wrong pairs."""
    ours, true = set(map(frozenset, found)), set(map(frozenset, case.graph.edges))
    return np.array([len(ours & true), len(ours ^ true)])


def main_links(ranking: Ranking) -> list[tuple[str, str]]:
    return pairs_in(ranking.pairs[ranking.pairs["main"]])


def _row(name: str, cases: Iterable[Case]) -> tuple[object, ...]:
    counts, main, measured, seconds = np.zeros(5, int), np.zeros(2), np.zeros(2), []
    for case in cases:
        spent, ranking = timed(partial(cigraph.rank_graphs, case.series))
        searched = ranking.rival if ranking.kind == "measured" and ranking.rival and case.drivers else ranking
        is_right = [each.best.driver_count == case.drivers for each in (ranking, searched)]
        counts += [1, ranking.kind == "underlying", *is_right, comb(len(case.graph), 2)]
        main += errors(main_links(ranking), case)
        measured += errors(ranking.measured.best.edges, case)
        seconds.append(spent)
    f1 = [f"{2 * found / (2 * found + wrong):.2f}" for found, wrong in (main, measured)]
    return name, *counts[:4].tolist(), f1[0], f"{main[1] / counts[4]:.1%}", f1[1], float(np.median(seconds))
