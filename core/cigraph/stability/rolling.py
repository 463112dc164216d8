"""The graph in sliding windows, and the times at which edges switch on or off."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.estimators.autoregressive.model import Study
from cigraph.numerics import Floats, Integers, one_blas_thread
from cigraph.preparation.grid import parsed_step
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.stability import ParallelSettings, RollingSettings
from cigraph.stability.blocks import Blocks, samples_needed
from cigraph.stability.choice import Chooser, Subject, ranking_of
from cigraph.stability.differences import difference_p_values
from cigraph.stability.result import Result, graph_of, pair_table, records
from cigraph.stability.tasks import cluster_of, run_tasks
from cigraph.words import moment

USUAL_PARTS, MOST_PARTS = 8, 1000  # the series' length over the window's
OVERLAP = 4  # windows that hold each row
CLEAR_SWITCH = 0.6  # the least rise or fall in the share of windows with the edge
LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Rolling(Result):
    """`table` has each pair's `share` of windows with an edge. `strengths` has a row for each of its rows."""

    channels: tuple[str, ...]
    windows: pd.DataFrame  # start, middle, end
    strengths: Floats  # (pairs, windows): zero without an edge, NaN if the pair was not recorded
    switches: pd.DataFrame  # first, second, change ("appears" or "disappears"), time
    lag: int
    window_rows: int

    def graph(self, window: int) -> nx.Graph:
        """The best graph in this row of `windows`."""
        table = self.table.assign(strength=self.strengths[:, window])
        return graph_of(self.channels, table[table["strength"] > 0])

    def to_dict(self) -> dict[str, Any]:
        series = np.where(np.isnan(self.strengths), np.array(None), self.strengths).tolist()
        return super().to_dict() | {
            "channels": list(self.channels),
            "lag": self.lag,
            "window_rows": self.window_rows,
            "windows": records(self.windows),
            "pairs": records(self.table.assign(strengths=series)),
            "switches": records(self.switches),
        }


def rolling_graphs(
    series: Subject,
    window: Any = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Rolling:
    """The best graph in overlapping windows of this length, such as "30d" or 500 rows, all at one lag.

    `series` may be a `Ranking`; otherwise further keywords go to `rank_graphs`.
    """
    settings, parallel = RollingSettings(window=window), ParallelSettings(jobs=jobs, scheduler=scheduler)
    with cluster_of(parallel), one_blas_thread():
        ranking = ranking_of(series, progress, options)
        study, prepared = ranking.best.study, ranking.best.study.prepared
        length, lag = _length_and_lag(prepared, settings.window, ranking.best.lag)
        ends = prepared.sample_rows(lag)
        count = min(round(OVERLAP * (len(ends) / length - 1)) + 1, MOST_PARTS)
        starts = np.linspace(0, len(ends) - length, count).round().astype(int)
        chooser = Chooser.of(ranking, (lag,))
        tasks = (partial(chooser.choose, Blocks.of(prepared, lag, [ends[s : s + length]]).pooled()) for s in starts)
        choices = run_tasks(tasks, count, parallel, "Searching each window", progress)
        strengths = np.column_stack([choice.strengths for choice in choices])
        switches = _switches(study, lag, strengths, starts + length // 2, progress)
    known = np.maximum((~np.isnan(strengths)).sum(axis=1), 1)
    table = pair_table(study, share=(strengths > 0).sum(axis=1) / known, strength=np.nansum(strengths, axis=1) / known)
    table = table.sort_values("strength", ascending=False, kind="stable")
    places = {"start": 0, "middle": length // 2, "end": length - 1}
    windows = pd.DataFrame({name: prepared.index[ends[starts + place]] for name, place in places.items()})
    notes = (
        *ranking.notes,
        f"Searched {count} windows of {length:,} rows at lag {lag}. A window has less data than the whole series, so "
        "weak edges come and go by chance.",
    )
    shown, table = strengths[table.index], table.reset_index(drop=True)
    return Rolling(_summary(switches), table, notes, study.channels, windows, shown, switches, lag, length)


def _length_and_lag(prepared: Prepared, window: str | None, best_lag: int) -> tuple[int, int]:
    rows = len(prepared.sample_rows(best_lag))
    shortest, longest = max(samples_needed(prepared, min(best_lag, 1)), -(-rows // MOST_PARTS)), 2 * rows // 3
    if shortest > longest:
        raise DataError(
            f"Too few rows for sliding windows: {len(prepared.channels)} channels need about {3 * shortest // 2 + 2}. "
            "Give a longer series, or choose fewer channels."
        )
    usual = max(min(max(rows // USUAL_PARTS, 2 * samples_needed(prepared, best_lag)), rows // 2), shortest)
    length = usual if window is None else _rows_in(prepared, window.strip())
    if not shortest <= length <= longest:
        raise DataError(f"The window '{window}' holds {length:,} rows. Choose one of {shortest:,} to {longest:,} rows.")
    return length, max(lag for lag in range(best_lag + 1) if samples_needed(prepared, lag) <= length)


def _rows_in(prepared: Prepared, window: str) -> int:
    if window.isdecimal():
        return int(window[:18])
    if prepared.step is None:
        raise DataError(f"The window cannot be '{window}', since the series has no times. Give a number of rows.")
    try:
        return round(parsed_step(window, prepared.step) / prepared.step * (5 / 7 if prepared.business_days else 1))
    except (DataError, ValueError):
        raise DataError(f"The window '{window}' cannot be understood. Give one such as 12h, 30d or 500.") from None


def _switches(study: Study, lag: int, strengths: Floats, middles: Integers, progress: ProgressCallback) -> pd.DataFrame:
    """Fit one step to each pair's strength. It counts if the edge comes or goes there, and the two sides test apart."""
    prepared, filled = study.prepared, np.nan_to_num(strengths)
    ends, before = prepared.sample_rows(lag), np.arange(1, len(middles))

    def rises(values: np.ndarray) -> Floats:
        totals = np.cumsum(values, axis=1)
        return (totals[:, -1:] - totals[:, :-1]) / before[::-1] - totals[:, :-1] / before

    steps = (rises(filled) ** 2 * before * before[::-1]).argmax(axis=1)
    rise = rises(filled > 0)[np.arange(len(steps)), steps]
    lasting = np.sign(filled[:, -1]) - np.sign(filled[:, 0]) == np.sign(rise)  # a seasonal edge comes back
    candidates = study.shown & lasting & (np.abs(rise) >= CLEAR_SWITCH)
    found = []
    for step in np.unique(steps[candidates]):
        cut = (middles[step] + middles[step + 1]) // 2
        first, second = (Blocks.cut(prepared, lag, part) for part in (ends[:cut], ends[cut:]))
        # Any pair might have been tested at any step.
        clear = difference_p_values(first, second, progress) * study.shown.sum() * len(before) <= LEVEL
        for pair in np.flatnonzero(candidates & (steps == step) & clear):
            found.append((*study.pairs[pair], "appears" if rise[pair] > 0 else "disappears", prepared.index[ends[cut]]))
    return pd.DataFrame(found, columns=["first", "second", "change", "time"])


def _summary(switches: pd.DataFrame) -> str:
    changes = [f"{a}–{b} {change} around {moment(time)}" for a, b, change, time in switches.itertuples(index=False)]
    return f"{short_list(changes, 4)}." if changes else "No edge clearly switches on or off for good."
