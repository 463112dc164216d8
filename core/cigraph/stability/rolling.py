"""The graph in sliding windows."""

import math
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
from cigraph.model.space import graph_of, pair_list
from cigraph.numerics import Floats, one_blas_thread, upper
from cigraph.preparation.durations import parsed_step
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback
from cigraph.result import PAIR_COLUMNS, pairs_in, records
from cigraph.settings.stability import ParallelSettings, RollingSettings
from cigraph.stability.blocks import Blocks
from cigraph.stability.result import Finding
from cigraph.stability.switches import RECORDED, Switches, find_switches
from cigraph.stability.tasks import run_tasks
from cigraph.words import moment

USUAL_PARTS, MOST_PARTS = 8, 1000  # the series' length over the window's
OVERLAP = 4  # windows that hold each row
FEWEST_PARTS = 3  # with longer windows, most of them hold both sides of a change
SHOWN_SHARE = 0.6  # of the whole series' edges, by strength: windows that show less are too short


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rolling(Finding):
    """`table` has each pair's `share` of windows with an edge. `strengths` has a row for each of its rows."""

    windows: pd.DataFrame  # start, middle, end
    strengths: Floats  # (pairs, windows): zero without an edge, NaN if the pair was not recorded
    switches: pd.DataFrame  # channel_a, channel_b, change ("appears" or "disappears"), time
    lag: int
    window_rows: int
    window_advice: str = ""  # why the window does not suit the series, if it does not
    better_window: str | None = None

    @property
    def heading(self) -> str:
        return "Do edges come and go?"

    @property
    def spans(self) -> list[str]:
        """Each window's first and last time, in words."""
        return [f"{moment(start)} to {moment(end)}" for start, _, end in self.windows.itertuples(index=False)]

    def graph(self, window: int) -> nx.Graph:
        """The best graph in this row of `windows`."""
        table = self.table.assign(strength=self.strengths[:, window])
        return graph_of(self.model.channels, table[table["strength"] > 0])

    def to_dict(self) -> dict[str, Any]:
        series = np.where(np.isnan(self.strengths), np.array(None), self.strengths).tolist()
        return super().to_dict() | {
            "lag": self.lag,
            "window_rows": self.window_rows,
            "window_advice": self.window_advice,
            "windows": records(self.windows),
            "pairs": records(self.table.assign(strengths=series)),
            "switches": records(self.switches),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        """The first has all in one: each pair's switch, and its strength in each window; empty if not recorded."""
        switches = self.switches.rename(columns={"time": "switch_time"})
        pairs = self.table.merge(switches, how="left", on=PAIR_COLUMNS)
        by_window = pd.DataFrame(self.strengths, columns=self.spans)
        return {"pairs_over_time": pairs.join(by_window), "windows": self.windows, "switches": self.switches}


@one_blas_thread()
def roll(model: Model, settings: RollingSettings, parallel: ParallelSettings, progress: ProgressCallback) -> Rolling:
    prepared, refitter = model.series, model.refitter()
    length, lag = _length_and_lag(prepared, settings.window, refitter.lag)
    ends = prepared.sample_rows(lag)
    count = min(round(OVERLAP * (len(ends) / length - 1)) + 1, MOST_PARTS)
    starts = np.linspace(0, len(ends) - length, count).round().astype(int)
    moments = (Blocks.of(prepared, lag, [ends[start : start + length]]).pooled() for start in starts)
    usual_shares = upper(model.moments.pair_share)
    tasks = (partial(_strengths_in, refitter, each, usual_shares) for each in moments)
    strengths = np.column_stack(list(run_tasks(tasks, count, parallel, "Searching each window", progress)))
    switches = find_switches(model, progress)
    known = np.maximum((~np.isnan(strengths)).sum(axis=1), 1)
    table = model.space.table(
        main=model.main, share=(strengths > 0).sum(axis=1) / known, strength=np.nansum(strengths, axis=1) / known
    )
    table = table.sort_values("strength", ascending=False, kind="stable")
    places = {"start": 0, "middle": length // 2, "end": length - 1}
    windows = pd.DataFrame({name: prepared.index[ends[starts + place]] for name, place in places.items()})
    advice, better_rows = _on_window(model, strengths, length, switches)
    better = None if better_rows is None else _as_window(prepared, better_rows)
    note = (
        f"Searched {count} windows of {length:,} rows at lag {lag}. A window has less data than the whole series, so "
        "weak edges come and go by chance. Switches are sought in the whole series, whatever the window."
    )
    advice += f" Try a window of {better}." if better else ""
    sentences = [_summary(switches, prepared), _on_outages(model, length), rules_in_words(table)]
    return Rolling(
        model=model,
        settings=settings,
        summary=" ".join(filter(None, sentences)),
        table=table.reset_index(drop=True),
        own_notes=(advice, note) if advice else (note,),
        windows=windows,
        strengths=strengths[table.index],
        switches=switches.table,
        lag=lag,
        window_rows=length,
        window_advice=advice,
        better_window=better,
    )


def _strengths_in(refitter: Refitter, moments: LagMoments, usual_shares: Floats, progress: ProgressCallback) -> Floats:
    recorded = upper(moments.pair_share) > RECORDED * usual_shares
    return np.where(recorded, refitter.refit(moments, progress).strengths(), np.nan)


def _length_and_lag(prepared: Prepared, window: str | None, best_lag: int) -> tuple[int, int]:
    n, rows = len(prepared.channels), len(prepared.sample_rows(best_lag))
    shortest, longest = max(samples_needed(n, min(best_lag, 1)), math.ceil(rows / MOST_PARTS)), 2 * rows // 3
    if shortest > longest:
        raise DataError(
            f"Too few rows for sliding windows: {n} channels need about {3 * shortest // 2 + 2}. "
            "Give a longer series, or choose fewer channels."
        )
    usual = max(_usual_length(n, rows, best_lag), shortest)
    length = usual if window is None else _rows_in(prepared, window.strip())
    if not shortest <= length <= longest:
        raise DataError(f"The window '{window}' holds {length:,} rows. Choose one of {shortest:,} to {longest:,} rows.")
    return length, max(lag for lag in range(best_lag + 1) if samples_needed(n, lag) <= length)


def _usual_length(channel_count: int, rows: int, lag: int) -> int:
    return min(max(rows // USUAL_PARTS, 2 * samples_needed(channel_count, lag)), rows // 2)


def _rows_in(prepared: Prepared, window: str) -> int:
    if window.isdecimal():
        return int(window[:18])
    if prepared.step is None:
        raise DataError(f"The window cannot be '{window}', since the series has no times. Give a number of rows.")
    try:
        return round(parsed_step(window, prepared.step) / prepared.step * (5 / 7 if prepared.business_days else 1))
    except (DataError, ValueError):
        raise DataError(f"The window '{window}' cannot be understood. Give one such as 12h, 30d or 500.") from None


def _as_window(prepared: Prepared, rows: int) -> str:
    """About so many rows, as a user would type them."""
    if prepared.step is None or prepared.business_days:
        return str(rows)
    units = (unit for unit in ("D", "h", "min", "s") if rows * prepared.step >= pd.Timedelta(5, unit))
    unit = next(units, None)
    return f"{rows * prepared.step // pd.Timedelta(1, unit)}{unit.lower()}" if unit else str(rows)


def _on_window(model: Model, strengths: Floats, length: int, switches: Switches) -> tuple[str, int | None]:
    """What is wrong with windows of this length, and a better length if there is one."""
    rows = len(model.prepared.sample_rows(model.lag))
    usual = _usual_length(len(model.space.names), rows, model.lag)
    if length > rows / FEWEST_PARTS:
        advice = f"Each window holds {length / rows:.0%} of the series, so the chart blurs any change."
        return advice, usual if usual <= rows / FEWEST_PARTS else None
    changing = model.space.flags([*pairs_in(switches.table), *switches.passing])
    weights = (model.estimate.strengths() * (model.space.shown & ~changing))[:, None] * ~np.isnan(strengths)
    shown = weights[strengths > 0].sum() / weights.sum() if weights.any() else 1
    if shown >= SHOWN_SHARE:
        return "", None
    advice = "The windows are too short for this series: they often miss the edges that it has as a whole."
    longer = (other for other in (usual, rows // 4) if 1.5 * length <= other <= rows / FEWEST_PARTS)
    return advice, next(longer, None)


def _summary(switches: Switches, prepared: Prepared) -> str:
    if not switches.examined:
        return "The series is too short to tell whether edges switch on or off."
    index = prepared.index
    is_long = isinstance(index, pd.DatetimeIndex) and index[-1] - index[0] > pd.Timedelta(days=60)
    changes = [
        f"{a}–{b} {change} around {moment(time.normalize() if is_long else time)}"
        for a, b, change, time in switches.table.itertuples(index=False)
    ]
    summary = f"{short_list(changes, 4)}." if changes else "No edge clearly switches on or off for good."
    if switches.passing:
        summary += f" There for only a part of the time: {pair_list(switches.passing)}."
    return summary


def _on_outages(model: Model, window_rows: int) -> str:
    """Of the channels that lack the series' beginning or end, where a switch could not be seen."""
    observed, phrases = model.prepared.frame(model.prepared.observed), []
    long = min(window_rows, len(observed) // 30)
    for name in model.channels:
        first, last = np.flatnonzero(observed[name])[[0, -1]]
        if first > long:
            phrases.append(f"{name} before {moment(observed.index[first])}")
        if len(observed) - 1 - last > long:
            phrases.append(f"{name} after {moment(observed.index[last])}")
    return f"Not recorded: {short_list(phrases, 4)}." if phrases else ""
