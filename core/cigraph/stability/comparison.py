"""Two groups of rows, or two series, compared pair by pair."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.api.preparation import Table
from cigraph.errors import DataError, short_list
from cigraph.estimators.autoregressive.ranking import pair_list
from cigraph.model.autoregression.dual import dual_of
from cigraph.model.spectra import edge_strengths
from cigraph.numerics import Floats, one_blas_thread, upper
from cigraph.preparation.moments import LagMoments
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.stability import ComparisonSettings, Grouping
from cigraph.stability.blocks import Blocks, samples_needed
from cigraph.stability.choice import Chooser, Subject, ranking_of
from cigraph.stability.differences import difference_p_values, holm
from cigraph.stability.groups import Group, groups_within, prepared_alike
from cigraph.stability.result import Result, graph_of, pair_table, pairs_in, records
from cigraph.words import counted, moment

SMALL_GROUP = 0.25  # of the rows; weekends are just above it


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Result):
    """In `table`, the columns that end in 1 and 2 belong to the two groups; `adjusted_p` allows for all the pairs."""

    channels: tuple[str, ...]
    names: tuple[str, str]
    samples: tuple[int, int]  # windows in each group
    lag: int

    @property
    def graphs(self) -> tuple[nx.Graph, ...]:
        """The best graph of each group."""
        return tuple(graph_of(self.channels, self.table[self.table[f"linked_{k}"]], f"strength_{k}") for k in (1, 2))

    def to_dict(self) -> dict[str, Any]:
        groups = [{"name": name, "samples": count} for name, count in zip(self.names, self.samples, strict=True)]
        details = {"channels": list(self.channels), "groups": groups, "lag": self.lag, "pairs": records(self.table)}
        return super().to_dict() | details


def compare_groups(
    series: Subject,
    other: Table | None = None,
    *,
    groups: Grouping = "time",
    split: Any = None,
    level: float = 0.05,
    progress: ProgressCallback = silent,
    **options: Any,
) -> Comparison:
    """Which pairs are linked differently in two `groups` of rows, or in `series` and an `other` series.

    `series` may be a `Ranking`; otherwise further keywords go to `rank_graphs`.
    """
    settings = ComparisonSettings(groups=groups, split=split, level=level)
    if other is not None and settings.changed().keys() - {"level"}:
        raise DataError("Two series are compared as they are. Leave out the groups and the split, or the other series.")
    notes = []
    if isinstance(series, pd.DataFrame) and isinstance(other, pd.DataFrame):
        lacking = [name for name in series.select_dtypes("number") if name not in other]
        if lacking and series.shape[1] - len(lacking) > 1 and not options.get("channels"):
            notes.append(f"Left out {short_list(map(str, lacking))}: not in the second series.")
            series = series.drop(columns=lacking)
    ranking = ranking_of(series, progress, options)
    study, notes = ranking.best.study, [*ranking.notes, *notes]
    if other is None:
        one, two = groups_within(study.prepared, settings)
    else:
        both = {
            "the first series": study.prepared,
            "the second series": prepared_alike(study.prepared, other, progress),
        }
        one, two = (Group(name, prepared, np.ones(len(prepared.index), bool)) for name, prepared in both.items())
        notes += [f"Second series: {note}" for note in two.prepared.notes]
    lag = min(_largest_lag(group, ranking.best.lag) for group in (one, two))
    if lag < ranking.best.lag:
        notes.append(f"Compared at lag {lag}, not {ranking.best.lag}: a group has too few unbroken stretches for more.")
    columns: dict[str, Any] = {}
    with one_blas_thread():
        blocks = [Blocks.cut(group.prepared, lag, group.prepared.sample_rows(lag, group.rows)) for group in (one, two)]
        for number, moments in enumerate(map(Blocks.pooled, blocks), 1):
            columns[f"linked_{number}"] = Chooser.of(ranking, (lag,)).choose(moments, progress).linked
            columns[f"strength_{number}"] = _strengths(moments)
        table = pair_table(study, **columns, p_value=difference_p_values(blocks[0], blocks[1], progress))
    table["adjusted_p"] = holm(table["p_value"].to_numpy())
    table["differs"] = table["adjusted_p"] <= settings.level
    table = table.sort_values("p_value", ignore_index=True)
    names, samples = (one.name, two.name), (int(blocks[0].samples.sum()), int(blocks[1].samples.sum()))
    rows = [len(group.prepared.sample_rows(0, group.rows)) for group in (one, two)]
    return Comparison(_summary(table, names, rows), table, tuple(notes), study.channels, names, samples, lag)


def _largest_lag(group: Group, wanted: int) -> int:
    """Windows lie wholly inside their group, so a long lag would leave few of a night's twelve hours."""
    rows = len(group.prepared.sample_rows(0, group.rows))
    if not rows:
        first, last = map(moment, group.prepared.index[[0, -1]])
        raise DataError(
            f"The series has no rows in the group '{group.name}': it runs from {first} to {last}. "
            "Choose other groups, or add data."
        )
    for lag in range(wanted, min(wanted, 1) - 1, -1):
        windows = len(group.prepared.sample_rows(lag, group.rows))
        if windows >= samples_needed(group.prepared, lag) and (windows >= rows / 2 or lag <= 1):
            return lag
    raise DataError(
        f"Too few rows for the group '{group.name}': it needs {samples_needed(group.prepared, lag)} that follow one "
        f"another, and has {windows}. Choose other groups, fewer channels or a longer series."
    )


def _strengths(moments: LagMoments) -> Floats:
    """With no edge left out, and less what noise adds: either would make the smaller group look different."""
    strengths = upper(edge_strengths(dual_of(moments).origin().coefficients))
    noise = (2 * moments.lag + 1) / (moments.samples - len(moments.matrix) + 1) * (1 - strengths) ** 2
    return np.where(upper(moments.pair_share) > 0, np.maximum(strengths - noise, 0), np.nan)


def _summary(table: pd.DataFrame, names: tuple[str, str], rows: list[int]) -> str:
    groups, differing = " against ".join(names), pairs_in(table[table["differs"]])
    summary = f"No pair differs by more than chance would explain ({groups})."
    if differing:
        count = f"{len(differing)} of {counted(len(table), 'pair')}"
        summary = f"The link differs for {count} ({groups}): {pair_list(differing)}."
    if (share := min(rows) / sum(rows)) < SMALL_GROUP:
        size = f"only {share:.0%} of the rows ({min(rows):,})"
        summary += f" The group '{names[rows.index(min(rows))]}' has {size}, so a difference may go unseen."
    if untested := pairs_in(table[table["p_value"].isna()]):
        summary += f" Too seldom recorded together in one group to be tested: {pair_list(untested)}."
    return summary
