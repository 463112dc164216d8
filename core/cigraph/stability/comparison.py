"""Two groups of rows, or two series, compared pair by pair."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.evidence.wording import rules_in_words
from cigraph.model.base import Model
from cigraph.model.scores import samples_needed
from cigraph.model.space import graph_of, pair_list
from cigraph.numerics import one_blas_thread
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback
from cigraph.result import pairs_in, records
from cigraph.settings.stability import ComparisonSettings
from cigraph.stability.blocks import Blocks
from cigraph.stability.differences import complete_strengths, difference_p_values, holm
from cigraph.stability.groups import RowGroup, groups_within, prepared_alike
from cigraph.stability.result import Finding
from cigraph.words import counted, moment

SMALL_GROUP = 0.25  # of the rows; weekends are just above it


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Finding):
    """In `table`, the columns that end in 1 and 2 belong to the two groups; `adjusted_p` allows for all the pairs."""

    names: tuple[str, str]
    samples: tuple[int, int]  # in each group
    lag: int
    second_table: pd.DataFrame | None  # the second series as it was given, if there is one

    @property
    def heading(self) -> str:
        return f"Do the links differ: {' against '.join(self.names)}?"

    @property
    def graphs(self) -> tuple[nx.Graph, ...]:
        """The best graph of each group."""
        table = self.table
        return tuple(graph_of(self.model.channels, table[table[f"linked_{k}"]], f"strength_{k}") for k in (1, 2))

    def to_dict(self) -> dict[str, Any]:
        groups = [{"name": name, "samples": count} for name, count in zip(self.names, self.samples, strict=True)]
        return super().to_dict() | {"groups": groups, "lag": self.lag, "pairs": records(self.table)}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"comparison": self.table}


@one_blas_thread()
def compare(
    model: Model,
    settings: ComparisonSettings,
    other: Any,
    progress: ProgressCallback,
    names: tuple[str, str] = ("the first series", "the second series"),
) -> Comparison:
    """Compare two groups of the model's rows or, unless `other` is None, its series with that table."""
    first, second, notes = model.prepared, None, []
    if other is None:
        groups = groups_within(model.series, settings)
    else:
        check_two_series(settings)
        second = prepared_alike(first, other, progress)
        groups = RowGroup.whole(names[0], model.series), RowGroup.whole(names[1], model.filtered.like(second).series)
        notes = _notes_on(first, second)
    refitter = model.refitter()
    # One filter cannot whiten both groups if their memories differ, so a step is left for what remains.
    lag = min(_largest_lag(group, max(model.lag, model.filtered.is_whitened)) for group in groups)
    if lag < model.lag:
        notes.append(f"Compared at lag {lag}, not {model.lag}: a group has too few unbroken stretches for more.")
    blocks = [Blocks.cut(group.prepared, lag, group.prepared.sample_rows(lag, group.rows)) for group in groups]
    columns: dict[str, Any] = {}
    for number, (group, moments) in enumerate(zip(groups, map(Blocks.pooled, blocks), strict=True), 1):
        if model.drivers:  # telling them from the network takes longer lag vectors
            longer = _largest_lag(group, refitter.lag)
            ends = group.prepared.sample_rows(longer, group.rows)
            estimate = refitter.refit(Blocks.of(group.prepared, longer, [ends]).pooled(), progress)
        else:
            estimate = refitter.refit(moments, progress)
        columns[f"linked_{number}"] = ~estimate.absent
        columns[f"strength_{number}"] = estimate.strengths() if model.drivers else complete_strengths(moments)
    if model.drivers:
        notes.append("The tests are of the readings as measured, so a change in a driver or in noise counts too.")
    table = model.space.table(main=model.main, **columns, p_value=difference_p_values(blocks[0], blocks[1], progress))
    table["adjusted_p"] = holm(table["p_value"].to_numpy())
    table["differs"] = table["adjusted_p"] <= settings.level
    table = table.sort_values("p_value", ignore_index=True)
    names = groups[0].name, groups[1].name
    rows = [len(group.prepared.sample_rows(0, group.rows)) for group in groups]
    return Comparison(
        model=model,
        settings=settings,
        summary=f"{_summary(table, names, rows)} {rules_in_words(table)}".strip(),
        table=table,
        own_notes=tuple(notes),
        names=names,
        samples=(int(blocks[0].samples.sum()), int(blocks[1].samples.sum())),
        lag=lag,
        second_table=None if second is None else second.table,
    )


def check_two_series(settings: ComparisonSettings) -> None:
    if settings.changed().keys() - {"level"}:
        raise DataError("Two series are compared as they are. Leave out the groups and the split, or the other series.")


def shared_channels(first: pd.DataFrame, second: pd.DataFrame) -> tuple[str, ...]:
    """The channels to choose so that two tables can be compared; empty if all will do, or too few are shared."""
    numeric = list(first.select_dtypes("number"))
    shared = [name for name in numeric if name in second]
    return tuple(map(str, shared)) if 1 < len(shared) < len(numeric) else ()


def _notes_on(first: Prepared, second: Prepared) -> list[str]:
    notes = []
    if lacking := [str(name) for name in first.table.select_dtypes("number") if name not in second.table]:
        notes.append(f"Left out {short_list(lacking)}: not in the second series.")
    if first.settings.start or first.settings.end:
        notes.append("The start and the end apply to the first series only. The second was used whole.")
    return notes + [f"Second series: {note}" for note in second.notes]


def _largest_lag(group: RowGroup, wanted: int) -> int:
    """Lag vectors lie wholly inside their group, so a long lag would leave few of a night's twelve hours."""
    n, rows = len(group.prepared.channels), len(group.prepared.sample_rows(0, group.rows))
    if not rows:
        first, last = map(moment, group.prepared.index[[0, -1]])
        raise DataError(
            f"The series has no rows in the group '{group.name}': it runs from {first} to {last}. "
            "Choose other groups, or add data."
        )
    for lag in range(wanted, min(wanted, 1) - 1, -1):
        samples = len(group.prepared.sample_rows(lag, group.rows))
        if samples >= samples_needed(n, lag) and (samples >= rows / 2 or lag <= 1):
            return lag
    raise DataError(
        f"Too few rows for the group '{group.name}': it needs {samples_needed(n, lag)} that follow one "
        f"another, and has {samples}. Choose other groups, fewer channels or a longer series."
    )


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
