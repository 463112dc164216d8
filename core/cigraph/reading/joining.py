"""Several files as one table: side by side where their channels differ, one after another where they continue."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.reading.alignment import align_zones, check_clocks, overlap, shift_files
from cigraph.reading.channels import Part
from cigraph.reading.limits import check_shape
from cigraph.reading.longform import VALUE_NAME
from cigraph.reading.result import Ambiguous, Record
from cigraph.reading.series import Origin
from cigraph.reading.sources import stem
from cigraph.reading.spelling import words
from cigraph.reading.table import unique_names
from cigraph.settings.reading import ReadSettings

_DATE_IN_NAME = re.compile(r"[-_ .]*((19|20)\d\d([-_.]?\d\d){0,2}|(?<!\d)\d\d?$)")


class _Piece(NamedTuple):
    """One channel in one file."""

    values: pd.Series
    site: str
    file: str


def combine(parts: list[Part], settings: ReadSettings, record: Record) -> tuple[pd.DataFrame, dict[str, Origin]]:
    """The table, and each channel's site and name without the site."""
    untimed = [part.record.file for part in parts if not isinstance(part.frame.index, pd.DatetimeIndex)]
    if untimed and len(parts) > 1:
        _number_rows(parts, untimed, settings)
    elif not untimed:
        align_zones(parts, settings)
        shifts = shift_files(parts, settings)
        if settings.check_clocks and len(parts) > 1:
            check_clocks(parts, shifts, settings)
    if len(parts) == 1:
        return parts[0].frame, parts[0].origins
    pieces = defaultdict(list)
    for part, label in zip(parts, _short_names([stem(part.record.file) for part in parts]), strict=True):
        for name, (site, bare) in part.origins.items():
            pieces[bare.casefold()].append((bare, _Piece(part.frame[name], site, label)))
    names, origins, series = [], [], []
    for namesakes in pieces.values():
        bare = namesakes[0][0]
        groups = _series([piece for _, piece in namesakes], settings.combine_files)
        for label, members in groups.items():
            names.append(label if label and VALUE_NAME.fullmatch(words(bare)) else f"{bare} {label}".strip())
            origins.append(Origin(label or members[0].site, bare))
            joined = pd.concat([piece.values for piece in members])
            series.append(joined.groupby(level=0).first() if joined.index.has_duplicates else joined)
    index = parts[0].frame.index.append([part.frame.index for part in parts[1:]]).unique().sort_values()
    check_shape(len(index), len(series))
    names = unique_names(names)
    frame = pd.DataFrame({name: values.reindex(index) for name, values in zip(names, series, strict=True)}, copy=False)
    appended = len(series) < sum(map(len, pieces.values()))
    joined_up = len(series) > max(len(part.origins) for part in parts)
    how = " and ".join(word for word, done in (("joined on time", joined_up), ("appended", appended)) if done)
    record.decide("combine_files", how, f"The {len(parts)} files were {how}.")
    if not untimed:
        record.notes += _apart(parts)
    return frame.reset_index(drop=True) if untimed else frame, dict(zip(names, origins, strict=True))


def _apart(parts: list[Part]) -> list[str]:
    """A note for each file that neither overlaps nor continues any other."""
    notes = []
    for part in parts:
        index, names = part.frame.index, set(part.frame)
        others = [other.frame for other in parts if other is not part]
        if all(overlap(index, other.index) < 0 and names != set(other) for other in others):
            span = f"{index[0]:%Y-%m-%d %H:%M} to {index[-1]:%Y-%m-%d %H:%M}"
            notes.append(f"{part.record.file} ({span}) shares no time with the other files.")
    return notes


def _number_rows(parts: list[Part], untimed: list[str], settings: ReadSettings) -> None:
    """Without times, only the row numbers can line files up."""
    if len(untimed) < len(parts):
        raise DataError(
            f"{short_list(untimed)} has no time column, so it cannot be joined to the other files. Add one, or leave "
            "the file out."
        )
    alike = len({frozenset(part.frame.columns) for part in parts}) == 1
    if alike and settings.combine_files == "auto":
        choices = {"one after another": "append", "side by side": "join"}
        raise Ambiguous(
            "The files have the same columns and no time. How do they fit together?", "combine_files", choices
        )
    if settings.combine_files == "append":
        for before, part in pairwise(parts):
            part.frame.index += before.frame.index[-1] + 1
    elif len({len(part.frame) for part in parts}) > 1:
        raise DataError(
            "The files have no time column and differ in length, so their rows cannot be matched. Add the time to each."
        )


def _series(pieces: list[_Piece], mode: str) -> dict[str, list[_Piece]]:
    """Sort channels of one name into series, by the coarsest label under which each series continues itself."""
    sites = [piece.site for piece in pieces] if all(piece.site for piece in pieces) else [""] * len(pieces)
    files = [piece.file for piece in pieces]
    undated = [_DATE_IN_NAME.sub("", file).strip("-_ ./") for file in files]
    for labels in {"auto": [sites, undated], "append": [sites], "join": []}[mode]:
        groups = defaultdict(list)
        for label, piece in zip(labels, pieces, strict=True):
            groups[label].append(piece)
        if mode == "append" or all(map(_continue_each_other, groups.values())):
            break
    else:
        labels = unique_names(sites if len(set(sites)) == len(sites) else files)
        groups = defaultdict(list, {label: [piece] for label, piece in zip(labels, pieces, strict=True)})
    return {"": pieces} if len(groups) == 1 else groups


def _continue_each_other(pieces: list[_Piece]) -> bool:
    """True if the pieces barely overlap, or agree where they do, as repeated downloads would."""
    in_order = sorted((piece.values.dropna() for piece in pieces), key=lambda values: values.index[0])
    for first, second in pairwise(in_order):
        if overlap(first.index, second.index) > 0.1:
            own, other = first.align(second, join="inner")
            if not len(own) or np.isclose(own, other).mean() < 0.98:
                return False
    return True


def _short_names(names: list[str]) -> list[str]:
    """File names without the words that they all share."""
    split = [re.findall(r"[^\W_]+(?:\.\d+)?", name) for name in names]
    shared = set.intersection(*map(set, split))
    return [
        " ".join(word for word in parts if word not in shared) or name for parts, name in zip(split, names, strict=True)
    ]
