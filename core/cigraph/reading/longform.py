"""Tables with a row for each reading, and labels that say which channel or site it belongs to."""

import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cigraph.errors import unknown_name
from cigraph.numerics import Integers
from cigraph.reading.blocks import TITLE
from cigraph.reading.dates import Stamps, Times, disorder
from cigraph.reading.limits import MAX_COLUMNS
from cigraph.reading.table import Column, Table
from cigraph.settings.reading import NONE

_PROMISE = ("parameter", "site", "unit", "label", "latitude", "longitude", "channel")  # as labels, the best first


class Split(NamedTuple):
    by: list[Column]  # the columns that sort the rows in use into series
    groups: Integers  # the number of each row's series
    members: list[Any]  # the rows of each series, as an index


def labels_of(column: Column, rows: Integers) -> pd.Categorical:
    """A rare spelling, such as 'Temp.' among 'temp', joins the usual one. CO and Co, both frequent, stay apart."""
    places, texts = column.distinct()
    places, written = places[rows], texts.to_pylist()
    counts = np.bincount(places, minlength=len(written))
    if "" in written and 2 * counts[written.index("")] > len(rows) and written[places[0]]:
        # A merged cell, or a label that is written only where it changes, holds for the rows below.
        places = places[np.maximum.accumulate(np.where(places == written.index(""), 0, np.arange(len(rows))))]
    if len(written) > MAX_COLUMNS:
        return pd.Categorical.from_codes(places, written)
    usual: dict[str, int] = {}
    names = list(written)
    for place in np.argsort(-counts, kind="stable"):
        commonest = usual.setdefault(unicodedata.normalize("NFKC", written[place]).casefold().rstrip("."), place)
        meant = written[commonest if 5 * counts[place] < counts[commonest] else place]
        names[place] = column.labels.get(meant.lstrip("0"), " ".join(unicodedata.normalize("NFC", meant).split()))
    return pd.Categorical(names)[places]


def _refined(groups: Integers, labels: Integers) -> Integers:
    return pd.factorize(groups * (int(labels.max()) + 1) + labels)[0]


def find_split(table: Table, stamps: Stamps | None, rows: Integers, chosen: tuple[str, ...]) -> Split:
    """Labels in order of promise, each kept if it parts rows that share a time, or parts whole series."""
    groups, by = np.zeros(len(rows), np.intp), list[Column]()
    labels = [column for column in table.columns if column.name in chosen] if chosen else _promising_labels(table)
    if chosen and chosen != (NONE,) and not labels:
        raise unknown_name("column", chosen[0], [column.name for column in table.columns])
    if stamps is None or not labels:
        return Split(by, groups, [slice(None)])
    times = stamps.times[rows]
    moments = pd.factorize(times)[0]
    told_apart = moment_count = int(moments.max()) + 1
    for column in labels:
        # Where a stopwatch starts again, a label such as "trial" names runs, which follow each other.
        settled = told_apart > 0.98 * len(rows) or (stamps.elapsed and not by and disorder(times) > 0)
        identifies = column.is_called("identifier") and not stamps.elapsed
        if settled and not (chosen or identifies or column.role in ("parameter", "site", "unit")):
            continue
        finer = _refined(groups, labels_of(column, rows).codes)
        if finer.max() == groups.max() and not chosen:
            continue
        parted = int(_refined(finer, moments).max()) + 1
        # The wind's direction also parts some repeats, by chance. A real label fills its groups.
        fills = parted > 0.4 * (finer.max() + 1) * moment_count or parted == len(rows)
        parts_repeats = parted - told_apart > 0.02 * len(rows)
        if column.role in ("parameter", "site", "unit"):
            splits = parts_repeats or _names_series(column, table, times, finer, groups)
        else:
            splits = finer.max() <= len(rows) / 3 and (
                (parts_repeats and fills) or (identifies and _each_in_turn(times, finer))
            )
        if splits or chosen:
            groups, told_apart = finer, parted
            by.append(column)
    members = np.split(np.argsort(groups, kind="stable"), np.bincount(groups).cumsum()[:-1])
    return Split(by, groups, list(members) if by else [slice(None)])


def _promising_labels(table: Table) -> list[Column]:
    several = len(table.having("channel", "value")) > 1
    levels = [own for own in table.having("channel") if several and own.is_called("level") and not own.stated]
    labels = [*table.having(*_PROMISE[:-1]), *levels]
    return sorted(labels, key=lambda column: (_PROMISE.index(column.role), not column.stated, column.numeric))


def _names_series(column: Column, table: Table, times: Times, finer: Integers, groups: Integers) -> bool:
    """Whether a label parts series although their times differ, as two sites or two units do."""
    if column.name == TITLE or (column.role == "unit" and not table.having("value")):
        return False
    beside_value = bool(table.having("value")) and column.cells.null_count < len(times) / 20
    by_name = column.stated or column.mentions("site") or (column.role != "site" and beside_value)
    if by_name and finer.max() < len(times) / 3:
        return True
    return _interleaved(times, finer, groups) or _each_in_turn(times, finer)


def _each_in_turn(times: Times, groups: Integers) -> bool:
    """Whether the times go back where the label changes, and nowhere else."""
    back, changes = times[1:] < times[:-1], np.diff(groups) != 0
    return bool(back.any() and changes[back].all() and changes.sum() == groups.max())


def _interleaved(times: Times, finer: Integers, groups: Integers) -> bool:
    """Whether the finer groups run side by side in time, and not one after another."""
    spans = pd.Series((times - times.min()) / np.timedelta64(1, "s")).groupby(finer).agg(["min", "max"])
    return bool((spans["max"] - spans["min"]).sum() > 1.5 * (groups.max() + 1) * spans["max"].max())
