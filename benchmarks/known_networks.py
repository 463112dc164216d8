"""The series whose network is known, and how an answer is scored against it."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import reference_file

FOLDERS = ("rivers", "brain", "stocks", "servers")


@dataclass(frozen=True)
class Known:
    path: Path

    @property
    def arrows(self) -> pd.DataFrame:
        arrows = pd.read_csv(self.path.with_suffix(".arrows.csv"), dtype={"from": str, "to": str})
        return arrows[arrows["from"] != arrows["to"]]

    def counts(self, edges: Iterable[tuple[str, str]]) -> np.ndarray:
        """Found, false and missed. An edge between two parents of one child is neither found nor false."""
        arrows, found = self.arrows, set(map(frozenset, edges))
        true = set(map(frozenset, zip(arrows["from"], arrows["to"], strict=True)))
        parents = {frozenset(two) for _, family in arrows.groupby("to") for two in combinations(family["from"], 2)}
        return np.array([len(found & true), len(found - true - parents), len(true - found)])


def known_in(folder: str) -> list[Known]:
    arrows = sorted(reference_file(f"known/{folder}").glob("*.arrows.csv"))
    return [Known(path.with_name(path.name.replace(".arrows", ""))) for path in arrows]


def f1_of(counts: np.ndarray) -> float:
    return float(2 * counts[0] / (counts[0] + counts.sum()))
