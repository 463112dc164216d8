"""Every pair's figures, verdict and cautions, gathered in one table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import squareform

from cigraph.errors import DataError, unknown_name
from cigraph.evidence import cautions
from cigraph.evidence.flips import score_changes
from cigraph.evidence.significance import false_discovery_rates, significance
from cigraph.evidence.strength import strengths_of
from cigraph.evidence.wording import NEGLIGIBLE, Wording
from cigraph.numerics import Floats, Integers, one_blas_thread
from cigraph.preparation.prepared import Prepared
from cigraph.progress import Progress, ProgressCallback, silent
from cigraph.work import Work

if TYPE_CHECKING:
    from cigraph.estimators.autoregressive.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """`table` has a row for each pair, the strongest first. docs/results.md describes its columns."""

    table: pd.DataFrame
    wording: Wording

    @cached_property
    def _rows(self) -> dict[frozenset[str], Any]:
        return {frozenset((row.channel_a, row.channel_b)): row for row in self.table.itertuples(index=False)}

    @property
    def summary(self) -> str:
        """The findings in three or four sentences."""
        return self.wording.summary(self.table)

    def sentence(self, a: str, b: str) -> str:
        """What a report can say about these two channels."""
        a, b = str(a), str(b)
        for name in (a, b):
            if name not in self.wording.channels:
                raise unknown_name("channel", name, self.wording.channels)
        if a == b:
            raise DataError(f"A pair is two different channels, but '{a}' is given twice. Name another channel.")
        return self.wording.sentence(self._rows[frozenset((a, b))])

    def to_records(self) -> list[dict[str, Any]]:
        """The rows with their sentences, ready for strict JSON: None stands for what is unknown."""
        return [
            {"pair": list(row[:2])}
            | {name: _for_json(value) for name, value in zip(row._fields[2:], row[2:], strict=True)}
            | {"sentence": self.wording.sentence(row)}
            for row in self._rows.values()
        ]

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.table}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{self.table.to_html(max_rows=60, float_format='{:.3g}'.format)}"


def explain(model: "Model", progress: ProgressCallback = silent) -> Evidence:
    study, prepared = model.study, model.study.prepared
    with one_blas_thread():
        table = _pair_table(model, lambda: progress(Progress("Weighing the evidence for each pair")))[study.shown]
    table.insert(table.columns.get_loc("p_value") + 1, "q_value", false_discovery_rates(table["p_value"].to_numpy()))
    table = table.sort_values(["strength", "bound"], ascending=False, kind="stable", ignore_index=True)
    return Evidence(table, Wording(study.channels, study.adjusted, prepared.step))


def _pair_table(model: "Model", report: Callable[[], None]) -> pd.DataFrame:
    study, prepared, absent = model.study, model.study.prepared, model.absent_flags
    complete = study.dual(model.lag, Work(report)).origin()
    first, second, n = complete.layout.first, complete.layout.second, len(prepared.channels)
    ends, unknown = prepared.sample_rows(study.moments.lag), study.never_together
    strengths = strengths_of(model.whitening, absent)
    tests = significance(complete, prepared, ends, study.moments.pair_share[first, second])
    report()
    changes, approximate = score_changes(model, complete, Work(report))

    # BIC's price even under another criterion: the cautions ask whether a link stands clear of chance.
    prices = complete.layout.width * np.log(len(ends)) * (1 + study.scoring.surcharge) / len(ends)
    matrix = squareform(strengths.overall)
    noisy = cautions.noisy_neighbours(complete, matrix, prices)
    effects = cautions.common_effects(strengths, matrix, prices)
    episodes = cautions.episodes(complete, prepared, ends, absent & (changes > 0), prices)
    raised = {
        "derived": strengths.overall > cautions.DERIVED,
        "episodes": np.isin(np.arange(len(absent)), list(episodes)),
        "common_effect": effects != cautions.NOBODY,
        "noise": noisy != cautions.NOBODY,
    }
    covariance, names = study.moments.matrix[-n:, -n:], np.array([*prepared.channels, ""], object)
    columns = {
        "channel_a": names[first],
        "channel_b": names[second],
        "verdict": np.select([~absent, (tests.bounds < NEGLIGIBLE) & ~unknown], ["linked", "negligible"], "undecided"),
        "strength": strengths.overall,
        "strength_slow": strengths.slow,
        "strength_fast": strengths.fast,
        "peak_period": strengths.peak_period,
        "sign": strengths.sign.astype(int),
        "correlation": covariance[first, second] / np.sqrt(covariance[first, first] * covariance[second, second]),
        "coherence": strengths.coherence,
        "score_change": changes,
        "approximate": approximate & ~unknown,
        "p_value": tests.p_values,
        "bound": np.where(absent, tests.bounds, np.nan),
        "through": [tuple(names[route]) for route in _routes(matrix)],
        "cautions": [tuple(name for name in raised if raised[name][pair]) for pair in range(len(absent))],
        "noise_in": names[noisy],
        "common_effect": names[effects],
        "episodes": [_labels(prepared, episodes[pair]) if pair in episodes else () for pair in range(len(absent))],
    }
    table = pd.DataFrame(columns)
    table.loc[unknown, ["correlation", "coherence", "score_change", "p_value", "bound"]] = np.nan
    return table


def _routes(matrix: Floats) -> list[list[int]]:
    """For each absent pair, the channels on the chain of edges between them with the largest product of strengths."""
    lengths = 1e-9 - np.log(matrix, where=matrix > 0, out=np.full_like(matrix, -np.inf))
    towards = dijkstra(lengths, return_predecessors=True)[1].tolist()
    routes = []
    for a, b in zip(*np.triu_indices(len(matrix), 1), strict=True):
        route, place = [], a
        while not matrix[a, b] and (place := towards[b][place]) >= 0 and place != b:
            route.append(int(place))
        routes.append(route)
    return routes


def _labels(prepared: Prepared, rows: Integers) -> tuple[str, ...]:
    if prepared.step is None:
        return tuple(f"row {row}" for row in prepared.index[rows])
    spelling = "%Y-%m-%d" if prepared.step >= pd.Timedelta(days=1) else "%Y-%m-%d %H:%M"
    return tuple(time.strftime(spelling) for time in prepared.index[rows])


def _for_json(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else None if pd.isna(value) else value
