"""Tables with a row for each reading, and labels that say which channel or site it belongs to."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import unknown_name
from cigraph.numerics import Integers
from cigraph.reading.dates import Times
from cigraph.reading.limits import MAX_COLUMNS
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
_SITE_NAME = r"\b(sites?|stations?|stn|location|loc|city|country|region|device|node|host|logger|sampling ?point)\b"
_LEVEL_NAME = r"(depth|height|level|plot|group|unit|subject|run)( c?m)?"
_PARAMETER, _SOURCE, _OTHER = range(3)  # what a label's name says that it is, the most promising first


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
        levels = [column for column in channels if len(channels) > 1 and column.is_called(_LEVEL_NAME)]
        by = _splitting_columns(times, rows, labels + levels, any(column.is_called(VALUE_NAME) for column in channels))
    groups = np.zeros(len(rows), np.intp)
    for column in by:
        groups = _refined(groups, _labels(column).codes[rows])
    firsts = rows[np.unique(groups, return_index=True)[1]] if by else rows[:1]
    sites = [column for column in by if column.mentions(_SITE_NAME)]
    parameters = [column for column in by if column not in sites]
    # A parameter or site that is the same throughout still names the channels.
    parameters = parameters or _constant([column for column in labels if column.is_called(_PARAMETER_NAME)], rows)
    sites = sites or _constant([column for column in labels if column.mentions(_SITE_NAME)], rows)
    parts = [[np.asarray(_labels(column)[firsts]) for column in columns] for columns in (parameters, sites)]
    names = [[" ".join(texts[group] for texts in part).strip() for group in range(len(firsts))] for part in parts]
    return Split(by, groups, list(zip(*names, strict=True)))


def _labels(column: Column) -> pd.Categorical:
    """A rare spelling, such as 'Temp.' among 'temp', joins the usual one. CO and Co, both frequent, stay apart."""
    places, texts = column.distinct()
    labels = pd.Categorical.from_codes(places, texts.to_pylist())
    if len(labels.categories) > MAX_COLUMNS:
        return labels
    counts, usual, names = labels.value_counts().to_dict(), dict[str, str](), {}
    for text in sorted(counts, key=counts.__getitem__, reverse=True):
        commonest = usual.setdefault(unicodedata.normalize("NFKC", text).casefold().rstrip("."), text)
        meant = commonest if 5 * counts[text] < counts[commonest] else text
        names[text] = " ".join(unicodedata.normalize("NFC", meant).split())
    return pd.Categorical([names[text] for text in labels.categories])[labels.codes]


def _constant(labels: list[Column], rows: Integers) -> list[Column]:
    """The most telling of the labels that never change, if there is one."""
    constant = [column for column in labels if len(np.unique(column.distinct()[0][rows])) == 1]
    return sorted(constant, key=lambda column: (column.mentions("city|country|region"), column.numeric))[:1]


def _refined(groups: Integers, labels: Integers) -> Integers:
    return pd.factorize(groups * (int(labels.max()) + 1) + labels)[0]


def _role(column: Column) -> int:
    if column.is_called(_PARAMETER_NAME):
        return _PARAMETER
    return _SOURCE if column.mentions(f"{_SITE_NAME}|sensor") else _OTHER


def _splitting_columns(times: Times, rows: Integers, labels: list[Column], has_value_column: bool) -> list[Column]:
    """Labels in order of promise, each kept if it parts rows that share a time, or parts interleaved series."""
    labels = [column for column in labels if column.cells.null_count < len(column.cells) - len(rows) / 3]
    if not labels:
        return []
    moments = pd.factorize(times)[0]
    groups, by = np.zeros(len(rows), np.intp), []
    told_apart = moment_count = int(moments.max()) + 1
    for column in sorted(labels, key=lambda column: (_role(column), column.numeric)):
        role = _role(column)
        if role == _OTHER and told_apart > 0.98 * len(rows):
            break
        finer = _refined(groups, _labels(column).codes[rows])
        if finer.max() == groups.max() or (role == _OTHER and finer.max() > len(rows) / 3):
            continue
        parted = int(_refined(finer, moments).max()) + 1
        parts_repeats = parted - told_apart > 0.02 * len(rows)
        if role == _OTHER:  # the wind's direction also parts some repeats, by chance; a real label fills its groups
            splits = parts_repeats and (parted > 0.4 * (finer.max() + 1) * moment_count or parted == len(rows))
        else:
            splits = parts_repeats or (role == _PARAMETER and has_value_column) or _interleaved(times, finer, groups)
        if splits:
            groups, told_apart = finer, parted
            by.append(column)
    return by


def _interleaved(times: Times, finer: Integers, groups: Integers) -> bool:
    """Whether the finer groups run side by side in time, and not one after another."""
    spans = pd.Series((times - times.min()) / np.timedelta64(1, "s")).groupby(finer).agg(["min", "max"])
    return bool((spans["max"] - spans["min"]).sum() > 1.5 * (groups.max() + 1) * spans["max"].max())
