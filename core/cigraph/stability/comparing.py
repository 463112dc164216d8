"""Groups of rows, or two series, compared pair by pair. A series is prepared once; a group selects its lag vectors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.evidence.wording import rules_in_words
from cigraph.model.base import Model
from cigraph.model.scores import samples_needed
from cigraph.numerics import Flags, one_blas_thread, upper
from cigraph.progress import ProgressCallback
from cigraph.result import PAIR_COLUMNS
from cigraph.settings.stability import ComparisonSettings
from cigraph.stability.blocks import Blocks
from cigraph.stability.comparison import Comparison, undescribed
from cigraph.stability.comparison_words import links_in_words, notes_on_condition, notes_on_series, sizes_in_words
from cigraph.stability.conditions import condition_on, readings_in
from cigraph.stability.differences import any_difference, complete_strengths, difference_p_values, holm
from cigraph.stability.groups import RowGroup, by_condition, by_time, prepared_alike, selecting_channels
from cigraph.stability.levels import (
    correlation_table,
    correlations_in_words,
    level_table,
    levels_by_direction,
    levels_in_words,
)
from cigraph.stability.selection import GroupBlocks
from cigraph.words import moment

# The share of a group's rows that its lag must leave. Rows that were chosen by their values are worth more of a loss,
# since what a short lag misses then differs between the groups.
KEPT_BY_TIME, KEPT_BY_CONDITION = 0.5, 0.2
PLENTY = 4  # times the samples that a lag needs; with fewer, no group can afford that loss


@one_blas_thread()
def compare(
    model: Model, settings: ComparisonSettings, progress: ProgressCallback, column: pd.Series | None = None
) -> Comparison:
    """Compare groups of the model's rows. `column` is the one that `settings.by` names, if it was not prepared."""
    prepared = model.prepared
    if settings.by is None:
        groups = RowGroup.each(by_time(prepared.index, settings), prepared, model.series)
        return _compared(model, settings, groups, [], progress)
    condition = condition_on(prepared, settings.by, column, bool(settings.at))
    division = by_condition(condition, settings)
    flags = selecting_channels(condition, division, prepared)
    selecting = tuple(name for name, flag in zip(prepared.channels, flags, strict=True) if flag)
    if len(set(model.channels) - set(selecting)) < 2:
        raise DataError(
            f"The links of {short_list(selecting)} cannot be compared between groups that it decides, and no other "
            "pair is left. Add a channel, or form the groups by something else."
        )
    return _compared(
        model,
        settings,
        RowGroup.each(division, prepared, model.series, model.filtered.shifts),
        notes_on_condition(model, condition, selecting),
        progress,
        selecting,
        edges=division.edges,
        rose=levels_by_direction(readings_in(prepared), condition.values) if division.edges else None,
    )


@one_blas_thread()
def compare_series(
    model: Model,
    settings: ComparisonSettings,
    other: Any,
    progress: ProgressCallback,
    names: tuple[str, str] = ("the first series", "the second series"),
) -> Comparison:
    """Compare the model's series with another table."""
    check_two_series(settings)
    first, second = model.prepared, prepared_alike(model.prepared, other, progress)
    groups = [
        RowGroup.whole(names[0], first, model.series),
        RowGroup.whole(names[1], second, model.filtered.like(second).series),
    ]
    return _compared(model, settings, groups, notes_on_series(first, second), progress, second_table=second.table)


def check_two_series(settings: ComparisonSettings) -> None:
    if settings.changed().keys() - {"level"}:
        raise DataError("Two series are compared as they are. Leave out the groups and the split, or the other series.")


def shared_channels(first: pd.DataFrame, second: pd.DataFrame) -> tuple[str, ...]:
    """The channels to choose so that two tables can be compared; empty if all will do, or too few are shared."""
    numeric = list(first.select_dtypes("number"))
    shared = [name for name in numeric if name in second]
    return tuple(map(str, shared)) if 1 < len(shared) < len(numeric) else ()


def _compared(
    model: Model,
    settings: ComparisonSettings,
    groups: Sequence[RowGroup],
    notes: list[str],
    progress: ProgressCallback,
    selecting: tuple[str, ...] = (),
    **more: Any,
) -> Comparison:
    # One filter cannot whiten all groups if their memories differ, so a step is left for what remains.
    wanted = max(model.lag, model.filtered.is_whitened)
    kept = KEPT_BY_TIME if settings.by is None else KEPT_BY_CONDITION
    lags = [_largest_lag(group, wanted, kept) for group in groups]
    large = [group for group, lag in zip(groups, lags, strict=True) if lag is not None]
    small = [group for group in groups if group not in large]
    if small and settings.by is None:
        raise _too_small(small[0], min(wanted, 1))
    lag = min((lag for lag in lags if lag is not None), default=model.lag)
    if lag < model.lag:
        notes.append(f"Compared at lag {lag}, not {model.lag}: a group has too few unbroken stretches for more.")
        if selecting:
            notes.append("A faint difference may come from what that shorter lag misses.")
    if model.drivers:
        notes.append("The tests are of the readings as measured, so a change in a driver or in noise counts too.")
    flags = np.isin(model.space.names, selecting)
    blocks = {group: _blocks_of(group, lag, flags) for group in large}
    readings, names = [group.recorded[group.rows] for group in groups], tuple(group.name for group in groups)
    levels, correlations = level_table(readings, names), correlation_table(readings)
    table = _pair_table(model, groups, blocks, correlations, flags, settings.level, progress)
    links = [links_in_words(table, groups, settings.by, selecting), sizes_in_words(large, small), rules_in_words(table)]
    points = [" ".join(filter(None, links))]
    if settings.by is not None:
        unsaid = undescribed(model, selecting)
        points = [levels_in_words(levels, unsaid), correlations_in_words(correlations, names, unsaid), *points]
    return Comparison(
        model=model,
        settings=settings,
        summary=" ".join(filter(None, points)),
        points=tuple(filter(None, points)),
        table=table,
        own_notes=tuple(notes),
        names=names,
        samples=tuple(int(blocks[group].samples.sum()) if group in blocks else 0 for group in groups),
        lag=lag,
        levels=levels,
        correlations=correlations,
        selecting=selecting,
        **more,
    )


def _blocks_of(group: RowGroup, lag: int, selecting: Flags) -> GroupBlocks:
    ends = group.prepared.sample_rows(lag, group.inside)
    recorded = group.recorded.iloc[ends]
    still = (recorded.max() == recorded.min()).to_numpy()
    whole = group.prepared.moments(lag).matrix if selecting.any() else None
    return GroupBlocks.within(Blocks.cut(group.prepared, lag, ends), still, selecting, whole)


def _pair_table(
    model: Model,
    groups: Sequence[RowGroup],
    blocks: dict[RowGroup, GroupBlocks],
    correlations: pd.DataFrame,
    selecting: Flags,
    level: float,
    progress: ProgressCallback,
) -> pd.DataFrame:
    refitter = model.refitter()
    compared = upper(np.outer(~selecting, ~selecting))
    columns: dict[str, Any] = {}
    for number, group in enumerate(groups, 1):
        linked, strengths = np.zeros(len(compared), bool), np.full(len(compared), np.nan)
        if group in blocks and model.drivers:  # telling them from the network takes longer lag vectors
            longer = _blocks_of(group, _largest_lag(group, refitter.lag, KEPT_BY_TIME) or 0, selecting)
            estimate = refitter.refit(longer.as_chosen(), progress)
            linked, strengths = ~estimate.absent, estimate.strengths()
        elif group in blocks:
            linked = ~refitter.refit(blocks[group].as_chosen(), progress).absent
            strengths = complete_strengths(blocks[group].pooled())
        columns[f"linked_{number}"] = linked & compared
        columns[f"strength_{number}"] = np.where(compared, strengths, np.nan)
    p_values = np.full((len(groups), len(compared)), np.nan)
    if len(blocks) > 1:
        tested = np.ix_(np.array([group in blocks for group in groups]), compared)
        p_values[tested] = difference_p_values(list(blocks.values()), progress)[:, compared]
    table = model.space.table(main=model.main, **columns, p_value=any_difference(p_values))
    table["adjusted_p"] = holm(table["p_value"].to_numpy())
    table["differs"] = table["adjusted_p"] <= level
    if len(groups) > 2:
        clearest = np.array([group.name for group in groups])[np.nan_to_num(p_values, nan=1).argmin(axis=0)]
        table["stands_out"] = np.where(table["differs"], clearest[table.index], "")
    table = table.join(correlations.drop(columns=PAIR_COLUMNS))
    return table.sort_values("p_value", ignore_index=True)


def _largest_lag(group: RowGroup, wanted: int, kept: float) -> int | None:
    """Lag vectors lie wholly inside their group, so a long lag would leave few of a night's twelve hours."""
    for lag in range(wanted, min(wanted, 1) - 1, -1):
        samples = len(group.prepared.sample_rows(lag, group.inside))
        needed = samples_needed(len(group.prepared.channels), lag)
        share = kept if samples >= PLENTY * needed else KEPT_BY_TIME
        if samples >= needed and (samples >= share * group.size or lag <= 1):
            return lag
    return None


def _too_small(group: RowGroup, lag: int) -> DataError:
    if not group.size:
        first, last = map(moment, group.prepared.index[[0, -1]])
        return DataError(
            f"The series has no rows in the group '{group.name}': it runs from {first} to {last}. "
            "Choose other groups, or add data."
        )
    needed, samples = samples_needed(len(group.prepared.channels), lag), group.prepared.sample_rows(lag, group.inside)
    return DataError(
        f"Too few rows for the group '{group.name}': it needs {needed} that follow one "
        f"another, and has {len(samples)}. Choose other groups, fewer channels or a longer series."
    )
