"""Several files as one table: side by side where their channels differ, one after another where they continue."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list
from cigraph.reading.alignment import align_clocks, overlap
from cigraph.reading.channels import Recording
from cigraph.reading.limits import check_shape
from cigraph.reading.questions import Ambiguous, Journal
from cigraph.reading.series import Origin
from cigraph.reading.sources import stem
from cigraph.reading.spelling import VOCABULARY, words
from cigraph.reading.step import sampling_step
from cigraph.settings.reading import ReadSettings
from cigraph.words import unique_names

_DATE_IN_NAME = re.compile(r"[-_ .]*((19|20)\d\d([-_.]?\d\d){0,2}|(?<!\d)\d\d?$)")
_HOW = {"one after another": "append", "side by side": "join"}


class _Piece(NamedTuple):
    """One channel in one file."""

    values: pd.Series
    origin: Origin
    file: str


def combine(
    recordings: list[Recording], settings: ReadSettings, journal: Journal
) -> tuple[pd.DataFrame, dict[str, Origin], pd.DataFrame]:
    """The table, where each of its channels is from, and the conditions."""
    timed = _line_up(recordings, settings)
    if timed:
        align_clocks(recordings, settings)
    if len(recordings) == 1:
        return recordings[0].frame, recordings[0].origins, recordings[0].conditions.set_axis(recordings[0].frame.index)
    pieces = defaultdict(list)
    for recording, label in zip(recordings, _short_names([stem(own.journal.file) for own in recordings]), strict=True):
        for name, origin in recording.origins.items():
            pieces[origin.bare_name.casefold()].append(_Piece(recording.frame[name], origin, label))
    names, origins, series = [], [], []
    for namesakes in pieces.values():
        for label, members in _series(namesakes, settings.combine_files).items():
            bare, facts, spare = members[0].origin
            names.append(
                label if label and re.fullmatch(VOCABULARY["value"], words(bare)) else f"{bare} {label}".strip()
            )
            origins.append(Origin(bare, facts._replace(site=label or facts.site), spare))
            series.append(_first_of([piece.values for piece in members]))
    index = recordings[0].frame.index.append([own.frame.index for own in recordings[1:]]).unique().sort_values()
    check_shape(len(index), len(series))
    names = unique_names(names)
    frame = pd.DataFrame({name: values.reindex(index) for name, values in zip(names, series, strict=True)}, copy=False)
    appended = len(series) < sum(map(len, pieces.values()))
    joined = len(series) > max(len(own.origins) for own in recordings)
    how = " and ".join(word for word, done in (("joined on time", joined), ("appended", appended)) if done)
    journal.decide("combine_files", how, f"The {len(recordings)} files were {how}.")
    journal.notes += _apart(recordings) if timed else []
    conditions = _first_of([own.conditions.set_axis(own.frame.index) for own in recordings]).reindex(index)
    return frame, dict(zip(names, origins, strict=True)), conditions.astype("category")


def _first_of(pieces: list[pd.Series]) -> pd.Series:
    joined = pd.concat(pieces)
    return joined.groupby(level=0).first() if joined.index.has_duplicates else joined


def runs_of(recordings: list[Recording]) -> tuple[tuple[str, str | int], ...]:
    """The name and the start of each file or restart that begins once all before it have ended, if several do."""
    runs, end = [], None
    for recording in sorted(recordings, key=lambda own: own.frame.index[0]):
        index, name = recording.frame.index, recording.journal.file
        if end is None or index[0] >= end:
            starts = [0, *recording.restarts]
            runs += [
                (f"{name}, run {number}" if len(starts) > 1 else name, index[row])
                for number, row in enumerate(starts, 1)
            ]
        end = index[-1] if end is None else max(end, index[-1])
    written = tuple(
        (name, start.isoformat() if isinstance(start, pd.Timestamp) else int(start)) for name, start in runs
    )
    return written if len(runs) > 1 else ()


def _apart(recordings: list[Recording]) -> list[str]:
    """A note for each file that neither overlaps nor continues any other."""
    notes = []
    for recording in recordings:
        index, names = recording.frame.index, set(recording.frame)
        if all(
            overlap(index, own.frame.index) < 0 and names != set(own.frame)
            for own in recordings
            if own is not recording
        ):
            span = f"{index[0]:%Y-%m-%d %H:%M} to {index[-1]:%Y-%m-%d %H:%M}"
            notes.append(f"{recording.journal.file} ({span}) shares no time with the other files.")
    return notes


def _line_up(recordings: list[Recording], settings: ReadSettings) -> bool:
    """Put runs whose rows or stopwatches each start anew one after another. True if there are times."""
    untimed = [own.journal.file for own in recordings if not isinstance(own.frame.index, pd.DatetimeIndex)]
    if 0 < len(untimed) < len(recordings):
        raise DataError(
            f"{short_list(untimed)} has no time column, so it cannot be joined to the others. Add one, or leave it out."
        )
    alike = len(recordings) > 1 and len({frozenset(own.frame.columns) for own in recordings}) == 1
    if untimed and alike and settings.combine_files == "auto":
        raise Ambiguous("The files have the same columns and no time. How do they fit together?", "combine_files", _HOW)
    restarting = all(own.clock.elapsed for own in recordings) and any(
        overlap(first.frame.index, second.frame.index) > 0 for first, second in pairwise(recordings)
    )
    if (untimed or restarting) and (settings.combine_files == "append" or (alike and settings.combine_files == "auto")):
        for before, own in pairwise(recordings):
            step = 1 if untimed else sampling_step(before.frame.index) or pd.Timedelta(seconds=1)
            own.frame.index += before.frame.index[-1] + step - own.frame.index[0]
    elif untimed and len({len(own.frame) for own in recordings}) > 1:
        raise DataError(
            "The files have no time column and differ in length, so their rows cannot be matched. Add the time to each."
        )
    return not untimed


def _series(pieces: list[_Piece], mode: str) -> dict[str, list[_Piece]]:
    """Sort channels of one name into series, by the coarsest label under which each series continues itself."""
    sites = [piece.origin.facts.site or "" for piece in pieces]
    sites, files = sites if all(sites) else [""] * len(pieces), [piece.file for piece in pieces]
    undated = [_DATE_IN_NAME.sub("", file).strip("-_ ./") for file in files]
    apart = unique_names(sites if len(set(sites)) == len(sites) else files)
    for labels in {"auto": [sites, undated, apart], "append": [sites], "join": [apart]}[mode]:
        groups = defaultdict(list)
        for label, piece in zip(labels, pieces, strict=True):
            groups[label].append(piece)
        if mode == "append" or all(map(_continue_each_other, groups.values())):
            break
    return {"": pieces} if len(groups) == 1 else groups


def _continue_each_other(pieces: list[_Piece]) -> bool:
    """True if the pieces follow each other, or agree where they overlap, as repeated downloads would."""
    for first, second in pairwise(sorted(pieces, key=lambda piece: piece.values.first_valid_index())):
        own, other = first.values.dropna(), second.values.dropna()
        shared = overlap(own.index, other.index)
        own, other = own.align(other, join="inner")
        differing = int((~np.isclose(own, other)).sum())
        if shared > 0.1 and (not len(own) or differing > 0.02 * len(own)):
            return False
        if differing > max(1, 0.02 * len(own)):
            asked = f"{first.file} and {second.file} differ at {differing:,} times that they share. How do they fit?"
            raise Ambiguous(asked, "combine_files", _HOW)
    return True


def _short_names(names: list[str]) -> list[str]:
    """File names without the words that they all share."""
    split = [re.findall(r"[^\W_]+(?:\.\d+)?", name) for name in names]
    shared = set.intersection(*map(set, split))
    return [
        " ".join(word for word in parts if word not in shared) or name for parts, name in zip(split, names, strict=True)
    ]
