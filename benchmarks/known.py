"""Main links and arrows on series whose network is known, with no options, beside the best that other tools give.

A peer's preparation and settings are chosen with the truth in view, and so is whether it gets our rule for main links:
once for all folders, and once for each. It takes about an hour, nearly all of it in PCMCI+.
"""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import combinations, compress

import numpy as np
import pandas as pd

import cigraph
from benchmarks.known_networks import FOLDERS, Known, f1_of, known_in
from benchmarks.known_peers import Answer, preparations, variants
from benchmarks.measure import Table, timed
from cigraph.evidence.evidence import Evidence
from cigraph.model.main_links import main_links
from cigraph.numerics import upper
from cigraph.result import pairs_in

PEERS = ("PCMCI+", "VAR", "GGLasso")


def tables() -> Iterator[Table]:
    links, arrows = [], []
    for folder in FOLDERS:
        runs = [(known, *timed(partial(_evidence, cigraph.read(known.path)))) for known in known_in(folder)]
        counts = sum(known.counts(pairs_in(found.table[found.table["main"]])) for known, _, found in runs)
        links.append((folder, f"{f1_of(counts):.2f}", *counts.tolist(), sum(seconds for _, seconds, _ in runs)))
        arrows.append((folder, *sum(arrow_counts(known, found) for known, _, found in runs).tolist()))
    yield Table("Main links, with no options", ("Folder", "F1", "Found", "False", "Missed", "Seconds"), links)
    yield Table("Arrows", ("Folder", "True arrows", "With an arrow", "The right way", "With the right delay"), arrows)
    for peer in PEERS:
        yield _peer_table(peer, {folder: _totals(peer, folder) for folder in FOLDERS})


def _peer_table(peer: str, totals: dict[str, dict[str, np.ndarray]]) -> Table:
    common = [name for name in totals[FOLDERS[0]] if all(name in each for each in totals.values())]
    overall = max(common, key=lambda name: sum(f1_of(each[name][:3]) for each in totals.values()), default=None)
    rows = []
    for folder, each in totals.items():
        best = max(each, key=lambda name: f1_of(each[name][:3]))
        one = f"{f1_of(each[overall][:3]):.2f}" if overall else ""
        rows.append((folder, one, f"{f1_of(each[best][:3]):.2f}", int(each[best][1:3].sum()), each[best][3], best))
    header = ("Folder", f"F1 with one choice for all ({overall})", "Best F1", "Its errors", "Its seconds", "Its choice")
    return Table(peer, header, rows)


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


def _totals(peer: str, folder: str) -> dict[str, np.ndarray]:
    """For each choice: found, false and missed edges, and seconds."""
    totals: dict[str, np.ndarray] = {}
    for known in known_in(folder):
        for preparation, series in preparations(cigraph.read(known.path)).items():
            for settings, method in variants(peer, folder):
                with warnings.catch_warnings(action="ignore"):
                    try:
                        seconds, answer = timed(partial(method, series))
                    except (ValueError, np.linalg.LinAlgError):  # as if it had found nothing
                        seconds, answer = 0.0, (np.zeros((series.shape[1],) * 2), None)
                for rule, flags in _selections(answer).items():
                    counts = known.counts(compress(combinations(series, 2), flags))
                    name = f"{preparation}, {settings}, {rule}"
                    totals[name] = totals.get(name, 0) + np.append(counts, seconds)
    return totals


def _selections(answer: Answer) -> dict[str, np.ndarray]:
    strengths = upper(answer[0])
    coherence = np.ones(len(strengths)) if answer[1] is None else upper(answer[1])
    return {"all links": strengths > 0, "main links": main_links(strengths, coherence)}
