"""Putting several files on one clock, and noticing when their readings say that they are not."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.reading.channels import Recording
from cigraph.reading.questions import Ambiguous, option_names
from cigraph.reading.step import sampling_step
from cigraph.reading.zones import any_skipped, localised, winter_time
from cigraph.settings.reading import ReadSettings

_HOUR = pd.Timedelta(hours=1)
_OFFSETS = range(-12, 13)
_CLEAR_CORRELATION = 0.4


def align_clocks(recordings: list[Recording], settings: ReadSettings) -> None:
    _align_zones(recordings, settings)
    shifts = _shift_files(recordings, settings)
    if settings.check_clocks and len(recordings) > 1:
        _check_clocks(recordings, shifts, settings)


def _align_zones(recordings: list[Recording], settings: ReadSettings) -> None:
    """Convert every index to one zone. A file that states none is taken to keep that zone's clock."""
    for own in recordings:
        if own.clock.candidates and any(other.clock.zone and not other.clock.candidates for other in recordings):
            choices = {
                name: (*settings.file_zones, (own.journal.file, zone)) for name, zone in own.clock.candidates.items()
            }
            raise Ambiguous(
                f"The times in {own.journal.file} fit several zones. Which is it in?", "file_zones", choices
            )
    zones = [own.clock.zone for own in recordings if own.clock.zone is not None]
    if len(set(zones)) < 2 and all(own.frame.index.tz is None for own in recordings):
        return
    target = next((own.frame.index.tz for own in recordings if own.frame.index.tz), zones[0])
    for own in recordings:
        index, zone = own.frame.index, own.clock.zone or target
        if index.tz is None:
            zone = winter_time(zone, index[0].year) if any_skipped(index, zone) else zone
            if own.clock.zone is None:
                own.journal.notes.append(f"It states no time zone, and was taken to be in {zone} like the other files.")
            index = localised(index, zone, summer=np.ones(len(index), bool))
        own.frame.index = index.tz_convert(target)


def _shift_files(recordings: list[Recording], settings: ReadSettings) -> dict[str, pd.Timedelta]:
    """Apply the user's shifts. Beside other stamps, those that mark the end of an interval move to its start."""
    given = dict(settings.file_shifts)
    shifts = {file: _amount(text) for file, text in given.items()}
    ending = [own for own in recordings if own.clock.ending and own.journal.file not in given]
    others = [own for own in recordings if not own.clock.ending and own.journal.file not in given]
    mixed = any(_side_by_side(own, other) for own in ending for other in others)
    for own in recordings:
        file, step = own.journal.file, sampling_step(own.frame.index) if own.clock.ending else None
        if file in given:
            own.journal.decide("file_shifts", given[file], f"Its times were moved by {given[file]}.")
        elif mixed and step is not None and step <= _HOUR:
            shifts[file], moved = -step, _written(-step)
            note = f"Its stamps mark the end of each interval, and were moved by {moved} to match the other files."
            own.journal.decide("file_shifts", moved, note)
        if shifts.get(file):
            own.frame.index += shifts[file]
            own.clock = replace(own.clock, ending=own.clock.ending and shifts[file] != -(step or _HOUR))
    return shifts


def overlap(first: pd.Index, second: pd.Index) -> float:
    """The share of the shorter span that both cover."""
    shorter = min(first[-1] - first[0], second[-1] - second[0])
    shared = min(first[-1], second[-1]) - max(first[0], second[0])
    return float(shared / shorter) if shorter else 0.0


def _side_by_side(own: Recording, other: Recording) -> bool:
    return overlap(own.frame.index, other.frame.index) > 0.5


def _amount(text: str) -> pd.Timedelta:
    found = re.fullmatch(r"([-+]?\d{1,6}(?:\.\d+)?) ?(?:(s|min|h|d)[a-z]*)?", text.strip().lower())
    if not found or (not found[2] and float(found[1])) or (found[2] == "d" and abs(float(found[1])) > 50_000):
        raise DataError(f"A file cannot be shifted by '{text}'. Give a number and a unit, such as 1h, -30min or 2d.")
    return pd.Timedelta(seconds=round(float(found[1]) * {"min": 60, "h": 3600, "d": 86400}.get(found[2], 1)))


def _written(shift: pd.Timedelta) -> str:
    return f"{shift / _HOUR:+g}h" if shift % _HOUR == pd.Timedelta(0) else f"{shift.total_seconds() / 60:+g}min"


def _check_clocks(recordings: list[Recording], shifts: dict[str, pd.Timedelta], settings: ReadSettings) -> None:
    """Ask if two files move together at an offset of whole hours, and hardly at all at the same time."""
    compared = [(own, changes) for own in recordings if (changes := _hourly_changes(own.frame)) is not None]
    set_by_user = {*dict(settings.file_shifts), *dict(settings.file_zones)}
    for place, (own, changes) in enumerate(compared):
        earlier = [(other, theirs) for other, theirs in compared[:place] if _side_by_side(other, own)]
        for other, theirs in earlier[:1]:
            file, reference = own.journal.file, other.journal.file
            if not {file, reference} & set_by_user:
                offsets = _monthly_offsets(theirs, changes)
                _ask_if_offset(offsets, file, reference, shifts.get(file, pd.Timedelta(0)), settings)
                own.journal.decide("check_clocks", "no sign of another clock")


def _ask_if_offset(
    offsets: list[float], file: str, reference: str, applied: pd.Timedelta, settings: ReadSettings
) -> None:
    months = pd.Series(offsets).dropna().value_counts()  # how many show each offset, the commonest first
    shifted = months.drop(0, errors="ignore")
    recurs = len(shifted) > 0 and shifted.iloc[0] >= min(3, len(offsets) / 2)
    if not recurs or months.iloc[:2].sum() < len(offsets) / 2:
        return
    hours = int(shifted.index[0])
    keep = {"leave the times as they are": (*settings.file_shifts, (file, _written(applied)))}
    seen = f"The readings in {file} match those in {reference} best when moved by {hours:+d} h"
    seasonal = len(months) > 1 and months.iloc[1] > 1 and abs(months.index[0] - months.index[1]) == 1
    if seasonal:
        raise Ambiguous(
            f"{seen}, but in some months only: one file seems to follow summer time. Give each file its zone (such "
            f"as Europe/Berlin for one and UTC+1 for the other) with {option_names('file_zones')}, or go on?",
            "file_shifts",
            keep,
        )
    move = {f"move {file} by {hours:+d} h": (*settings.file_shifts, (file, _written(applied + hours * _HOUR)))}
    raise Ambiguous(f"{seen}. Do the files keep different clocks?", "file_shifts", move | keep)


def _hourly_changes(frame: pd.DataFrame) -> pd.DataFrame | None:
    """Ranks of the hour-to-hour changes of the first channels, without their daily rhythm."""
    step = sampling_step(frame.index)
    if step is None or step > 1.1 * _HOUR:
        return None
    frame = frame.iloc[:, :20]
    hourly = frame.groupby(frame.index.as_unit("s").asi8 // 3600).mean()
    changes = (hourly - hourly.set_axis(hourly.index + 1)).dropna(how="all").rank(pct=True)
    return changes - changes.groupby([changes.index // 730, changes.index % 24]).transform("mean")


def _monthly_offsets(first: pd.DataFrame, second: pd.DataFrame) -> list[float]:
    """For each month, the hours to add to the second file for the best match; NaN where no match is clear."""
    offsets = []
    for _, month in list(first.groupby(first.index // 730))[:36]:
        if len(month.index.intersection(second.index)) < 150:
            continue
        own = np.nan_to_num(month.to_numpy())
        strengths = []
        for offset in _OFFSETS:
            other = np.nan_to_num(second.reindex(month.index - offset).to_numpy())
            scale = np.outer(np.linalg.norm(own, axis=0), np.linalg.norm(other, axis=0))
            varied = np.outer((own != 0).sum(axis=0) > 100, (other != 0).sum(axis=0) > 100)
            strengths.append(np.max(varied * np.abs(own.T @ other) / (scale + 1e-12)))
        best = int(np.argmax(strengths))
        beats_no_offset = _OFFSETS[best] == 0 or strengths[best] > 1.6 * strengths[_OFFSETS.index(0)]
        offsets.append(_OFFSETS[best] if strengths[best] > _CLEAR_CORRELATION and beats_no_offset else np.nan)
    return offsets
