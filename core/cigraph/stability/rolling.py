"""The graph in sliding windows, and the times at which edges switch on or off."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.evidence.wording import rules_in_words
from cigraph.model.base import Model
from cigraph.model.estimate import Refitter
from cigraph.model.scores import samples_needed
from cigraph.model.space import graph_of, never_together
from cigraph.numerics import Floats, Integers, one_blas_thread
from cigraph.preparation.durations import parsed_step
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback
from cigraph.result import PAIR_COLUMNS, records
from cigraph.settings.stability import ParallelSettings, RollingSettings
from cigraph.stability.blocks import Blocks
from cigraph.stability.differences import difference_p_values
from cigraph.stability.result import Finding
from cigraph.stability.tasks import run_tasks
from cigraph.words import moment

USUAL_PARTS, MOST_PARTS = 8, 1000  # the series' length over the window's
OVERLAP = 4  # windows that hold each row
CLEAR_SWITCH = 0.6  # the least rise or fall in the share of windows with the edge
LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rolling(Finding):
    """`table` has each pair's `share` of windows with an edge. `strengths` has a row for each of its rows."""

    windows: pd.DataFrame  # start, middle, end
    strengths: Floats  # (pairs, windows): zero without an edge, NaN if the pair was not recorded
    switches: pd.DataFrame  # channel_a, channel_b, change ("appears" or "disappears"), time
    lag: int
    window_rows: int

    @property
    def heading(self) -> str:
        return "Do edges come and go?"

    def graph(self, window: int) -> nx.Graph:
        """The best graph in this row of `windows`."""
        table = self.table.assign(strength=self.strengths[:, window])
        return graph_of(self.model.channels, table[table["strength"] > 0])

    def to_dict(self) -> dict[str, Any]:
        series = np.where(np.isnan(self.strengths), np.array(None), self.strengths).tolist()
        return super().to_dict() | {
            "lag": self.lag,
            "window_rows": self.window_rows,
            "windows": records(self.windows),
            "pairs": records(self.table.assign(strengths=series)),
            "switches": records(self.switches),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"pairs_over_time": self.table, "switches": self.switches}


@one_blas_thread()
def roll(model: Model, settings: RollingSettings, parallel: ParallelSettings, progress: ProgressCallback) -> Rolling:
    prepared, refitter = model.prepared, model.refitter()
    length, lag = _length_and_lag(prepared, settings.window, refitter.lag)
    ends = prepared.sample_rows(lag)
    count = min(round(OVERLAP * (len(ends) / length - 1)) + 1, MOST_PARTS)
    starts = np.linspace(0, len(ends) - length, count).round().astype(int)
    moments = (Blocks.of(prepared, lag, [ends[start : start + length]]).pooled() for start in starts)
    tasks = (partial(_strengths_in, refitter, each) for each in moments)
    strengths = np.column_stack(list(run_tasks(tasks, count, parallel, "Searching each window", progress)))
    switches = _switches(model, lag, strengths, starts + length // 2, progress)
    known = np.maximum((~np.isnan(strengths)).sum(axis=1), 1)
    table = model.space.table(share=(strengths > 0).sum(axis=1) / known, strength=np.nansum(strengths, axis=1) / known)
    table = table.sort_values("strength", ascending=False, kind="stable")
    places = {"start": 0, "middle": length // 2, "end": length - 1}
    note = (
        f"Searched {count} windows of {length:,} rows at lag {lag}. A window has less data than the whole series, so "
        "weak edges come and go by chance."
    )
    return Rolling(
        model=model,
        settings=settings,
        summary=f"{_summary(switches)} {rules_in_words(table)}".strip(),
        table=table.reset_index(drop=True),
        own_notes=(note,),
        windows=pd.DataFrame({name: prepared.index[ends[starts + place]] for name, place in places.items()}),
        strengths=strengths[table.index],
        switches=switches,
        lag=lag,
        window_rows=length,
    )


def _strengths_in(refitter: Refitter, moments: LagMoments, progress: ProgressCallback) -> Floats:
    return np.where(never_together(moments), np.nan, refitter.refit(moments, progress).strengths())


def _length_and_lag(prepared: Prepared, window: str | None, best_lag: int) -> tuple[int, int]:
    n, rows = len(prepared.channels), len(prepared.sample_rows(best_lag))
    shortest, longest = max(samples_needed(n, min(best_lag, 1)), -(-rows // MOST_PARTS)), 2 * rows // 3
    if shortest > longest:
        raise DataError(
            f"Too few rows for sliding windows: {n} channels need about {3 * shortest // 2 + 2}. "
            "Give a longer series, or choose fewer channels."
        )
    usual = max(min(max(rows // USUAL_PARTS, 2 * samples_needed(n, best_lag)), rows // 2), shortest)
    length = usual if window is None else _rows_in(prepared, window.strip())
    if not shortest <= length <= longest:
        raise DataError(f"The window '{window}' holds {length:,} rows. Choose one of {shortest:,} to {longest:,} rows.")
    return length, max(lag for lag in range(best_lag + 1) if samples_needed(n, lag) <= length)


def _rows_in(prepared: Prepared, window: str) -> int:
    if window.isdecimal():
        return int(window[:18])
    if prepared.step is None:
        raise DataError(f"The window cannot be '{window}', since the series has no times. Give a number of rows.")
    try:
        return round(parsed_step(window, prepared.step) / prepared.step * (5 / 7 if prepared.business_days else 1))
    except (DataError, ValueError):
        raise DataError(f"The window '{window}' cannot be understood. Give one such as 12h, 30d or 500.") from None


def _switches(model: Model, lag: int, strengths: Floats, middles: Integers, progress: ProgressCallback) -> pd.DataFrame:
    """Fit one step to each pair's strength. It counts if the edge comes or goes there, and the two sides test apart."""
    prepared, filled = model.prepared, np.nan_to_num(strengths)
    ends, before = prepared.sample_rows(lag), np.arange(1, len(middles))

    def rises(values: np.ndarray) -> Floats:
        totals = np.cumsum(values, axis=1)
        return (totals[:, -1:] - totals[:, :-1]) / before[::-1] - totals[:, :-1] / before

    steps = (rises(filled) ** 2 * before * before[::-1]).argmax(axis=1)
    rise = rises(filled > 0)[np.arange(len(steps)), steps]
    lasting = np.sign(filled[:, -1]) - np.sign(filled[:, 0]) == np.sign(rise)  # a seasonal edge comes back
    candidates = model.space.shown & lasting & (np.abs(rise) >= CLEAR_SWITCH)
    found = []
    for step in np.unique(steps[candidates]):
        cut = (middles[step] + middles[step + 1]) // 2
        first, second = (Blocks.cut(prepared, lag, part) for part in (ends[:cut], ends[cut:]))
        # Any pair might have been tested at any step.
        clear = difference_p_values(first, second, progress) * model.space.shown.sum() * len(before) <= LEVEL
        for pair in np.flatnonzero(candidates & (steps == step) & clear):
            found.append(
                (*model.space.pairs[pair], "appears" if rise[pair] > 0 else "disappears", prepared.index[ends[cut]])
            )
    return pd.DataFrame(found, columns=[*PAIR_COLUMNS, "change", "time"])


def _summary(switches: pd.DataFrame) -> str:
    changes = [f"{a}–{b} {change} around {moment(time)}" for a, b, change, time in switches.itertuples(index=False)]
    return f"{short_list(changes, 4)}." if changes else "No edge clearly switches on or off for good."
