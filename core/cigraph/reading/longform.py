"""Tables with a row for each reading, and labels that say which channel or site it belongs to."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import unknown_name
from cigraph.numerics import Integers
from cigraph.reading.dates import Times
from cigraph.reading.roles import SITE_NAME
from cigraph.reading.table import Column
from cigraph.settings.reading import NONE

VALUE_NAME = re.compile(
    r"(obs |data |result |raw )?(value|val|result|reading|state|concentration|measurement|wert|messwert|valor|valeur|"
    r"waarde)|sample measurement|arithmetic mean"
)
_PARAMETER_NAME = re.compile(
    r"(air )?(param|parameter|variable|pollutant|species|field|entity|metric|element|series|channel|tag|indicator|"
    r"datatype|component|analyte|symbol|ticker)( name| id| code)?"
)
_LEVEL_NAME = re.compile(r"(depth|height|level|plot|group|unit|subject|run)( c?m)?")


@dataclass(frozen=True)
class Split:
    """Which group each row is in, and each group's parameter and site."""

    by: list[Column]
    groups: Integers
    labels: list[tuple[str, str]]


def find_split(
    times: Times, rows: Integers, labels: list[Column], channels: list[Column], chosen: tuple[str, ...]
) -> Split:
    """`labels` are the columns that could tell channels apart; `rows` are those in use, and `times` theirs."""
    by_name = {column.name: column for column in [*labels, *channels]}
    by = [by_name[name] for name in chosen if name in by_name]
    if chosen and chosen != (NONE,) and not by:
        raise unknown_name("column", chosen[0], by_name)
    if not chosen:
        levels = [column for column in channels if len(channels) > 1 and _LEVEL_NAME.fullmatch(column.words)]
        by = _splitting_columns(
            times, rows, labels + levels, any(VALUE_NAME.fullmatch(column.words) for column in channels)
        )
    groups = np.zeros(len(rows), np.intp)
    for column in by:
        groups = _refined(groups, column.distinct()[0][rows])
    firsts = rows[np.unique(groups, return_index=True)[1]] if by else rows[:1]
    # A parameter or site that is the same throughout still names the channels.
    parameters = [column for column in by if not SITE_NAME.search(column.words)] or _constant(
        labels, rows, _PARAMETER_NAME.fullmatch
    )
    sites = [column for column in by if SITE_NAME.search(column.words)] or _constant(labels, rows, SITE_NAME.search)
    parts = [[np.asarray(column.labels()[firsts]) for column in columns] for columns in (parameters, sites)]
    names = [[" ".join(texts[group] for texts in part).strip() for group in range(len(firsts))] for part in parts]
    return Split(by, groups, list(zip(*names, strict=True)))


def _constant(labels: list[Column], rows: Integers, named: Callable[[str], object]) -> list[Column]:
    fitting = [column for column in labels if named(column.words) and len(np.unique(column.distinct()[0][rows])) == 1]
    return sorted(fitting, key=lambda column: (bool(re.search("city|country|region", column.words)), column.numeric))[
        :1
    ]


def _refined(groups: Integers, labels: Integers) -> Integers:
    return pd.factorize(groups * (int(labels.max()) + 1) + labels)[0]


def _splitting_columns(times: Times, rows: Integers, labels: list[Column], has_value_column: bool) -> list[Column]:
    """Labels in order of promise, each kept if it parts rows that share a time, or parts interleaved series."""

    def promise(column: Column) -> tuple[int, bool]:
        rank = (
            0
            if _PARAMETER_NAME.fullmatch(column.words)
            else 1
            if SITE_NAME.search(column.words) or "sensor" in column.words
            else 2
        )
        return rank, column.numeric

    labels = [column for column in labels if column.cells.null_count < len(column.cells) - len(rows) / 3]
    if not labels:
        return []
    moments = pd.factorize(times)[0]
    groups, by = np.zeros(len(rows), np.intp), []
    distinct = int(moments.max()) + 1
    for column in sorted(labels, key=promise):
        rank = promise(column)[0]
        if rank == 2 and distinct > 0.98 * len(rows):
            break
        finer = _refined(groups, column.distinct()[0][rows])
        if finer.max() == groups.max() or (rank == 2 and finer.max() > len(rows) / 3):
            continue
        parted = int(_refined(finer, moments).max()) + 1
        spans = pd.Series(times).groupby(finer).agg(["min", "max"])
        interleaved = (spans["max"] - spans["min"]).dt.total_seconds().sum() > 1.5 * (groups.max() + 1) * (
            np.ptp(times) / np.timedelta64(1, "s")
        )
        # A label such as the wind's direction also parts some repeats, by chance; a real one fills its groups.
        parts_repeats = parted - distinct > 0.02 * len(rows) and (
            rank < 2 or parted > 0.4 * (finer.max() + 1) * (moments.max() + 1) or parted == len(rows)
        )
        if parts_repeats or (rank == 0 and has_value_column) or (rank < 2 and interleaved):
            groups, distinct = finer, parted
            by.append(column)
    return by
