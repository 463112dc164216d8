"""What a comparison says of the links, and its notes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.model.base import Model
from cigraph.model.space import pair_list
from cigraph.preparation.prepared import Prepared
from cigraph.result import PAIR_COLUMNS, pairs_in
from cigraph.stability.conditions import Condition
from cigraph.stability.groups import RowGroup
from cigraph.words import counted, percent

ALIKE = 0.75  # the weakest group's strength, as a share of the strongest one's
SMALL_GROUP = 0.5  # of an even share of the rows; weekends are just above it


def notes_on_series(first: Prepared, second: Prepared) -> list[str]:
    notes = []
    if lacking := [str(name) for name in first.table.select_dtypes("number") if name not in second.table]:
        notes.append(f"Left out {short_list(lacking)}: not in the second series.")
    if first.settings.start or first.settings.end:
        notes.append("The start and the end apply to the first series only. The second was used whole.")
    return notes + [f"Second series: {note}" for note in second.notes]


def notes_on_condition(model: Model, condition: Condition, selecting: tuple[str, ...]) -> list[str]:
    notes = []
    if unknown := np.isnan(condition.values[model.prepared.sample_rows(0)]).mean():
        notes.append(f"{condition.name} has no single value on {percent(unknown)} of the rows, which are in no group.")
    if selecting:
        notes.append(
            f"The links of {short_list(selecting)} are not compared: choosing rows by a channel distorts its own links."
        )
    elif condition.kind != "labels":
        notes.append(
            f"{condition.name} is not held fixed. A link that it causes is weaker in a group in which it varies less."
        )
    if model.filtered.shifts.any():
        notes.append("A link with a long delay counts for the group in which its effect arrives.")
    return notes


def links_in_words(table: pd.DataFrame, groups: Sequence[RowGroup], by: str | None, selecting: tuple[str, ...]) -> str:
    table = table[~table[PAIR_COLUMNS].isin(selecting).any(axis=1)]
    if table["p_value"].isna().all():
        return "No direct link could be compared."
    between = " against ".join(group.name for group in groups) if len(groups) == 2 else f"{len(groups)} groups by {by}"
    subject = "pair" if by is None else "direct link"  # a condition's summary also speaks of correlations
    words = f"No {subject} differs by more than chance would explain ({between})."
    if differing := pairs_in(table[table["differs"]]):
        count = f"{len(differing)} of {counted(len(table), 'pair')}"
        words = f"The link differs for {count} ({between}): {pair_list(differing, 6 if by is None else 4)}."
        if by is not None:
            words += f" {_clearest_in_words(table.iloc[0], groups)}"
    untested = table[table["p_value"].isna()]
    tested = set(table.dropna(subset="p_value")[PAIR_COLUMNS].to_numpy().ravel())
    if lost := [name for name in pd.unique(untested[PAIR_COLUMNS].to_numpy().ravel()) if name not in tested]:
        words += f" Constant or too seldom recorded in a group, and so not tested: {short_list(lost)}."
    if apart := pairs_in(untested[untested[PAIR_COLUMNS].isin(tested).all(axis=1)]):
        words += f" Too seldom recorded together in one group to be tested: {pair_list(apart)}."
    return words


def _clearest_in_words(row: pd.Series, groups: Sequence[RowGroup]) -> str:
    strengths = row[[f"strength_{number}" for number in range(1, len(groups) + 1)]].to_numpy(float)
    places = int(np.nanargmax(strengths)), int(np.nanargmin(strengths))
    most, least = (f"{strengths[place]:.3f} for {groups[place].name}" for place in places)
    is_linked = row[[f"linked_{number}" for number in range(1, len(groups) + 1)]].any()
    remark = ""
    if not is_linked:
        remark = ", too faint for an edge in any group"
    elif np.nanmin(strengths) > ALIKE * np.nanmax(strengths):
        remark = ", so its sign or timing may be what differs"
    return f"The strength of {row['channel_a']}–{row['channel_b']} is {most} and {least}{remark}."


def sizes_in_words(large: Sequence[RowGroup], small: Sequence[RowGroup]) -> str:
    sentences = []
    if small:
        sentences.append(f"Too few rows follow one another to find links for {short_list(g.name for g in small)}.")
    if len(large) < 2:
        return " ".join(sentences)
    smallest = min(large, key=lambda group: group.size)
    share = smallest.size / sum(group.size for group in (*large, *small))
    if share < SMALL_GROUP / len(large):
        size = f"only {share:.0%} of the rows ({smallest.size:,})"
        sentences.append(f"The group '{smallest.name}' has {size}, so a difference may go unseen.")
    return " ".join(sentences)
