"""Compass directions, in which 359° lies next to 0°. Each enters as its east and north parts."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cigraph.numerics import Floats
from cigraph.settings.preparation import PreparationSettings

_NAME = re.compile(r"direction|richtung|bearing|heading|azimuth|(?<![a-z])(w(ind)?_?d(ir)?|dir|dd)(?![a-z])", re.I)
_PARTS = {"east": np.sin, "north": np.cos}


def is_direction(name: str, degrees: Floats) -> bool:
    """By its range, and by its name or its jumps across north."""
    if degrees.min() < 0 or not 270 < degrees.max() <= 360:
        return False
    jumps = np.abs(np.diff(degrees))
    wraps = np.count_nonzero(jumps > 315)
    return bool(_NAME.search(name) or wraps > 5 + 2 * np.count_nonzero(np.abs(jumps - 225) < 22.5))


def part_names(name: str) -> list[str]:
    return [f"{name} ({part})" for part in _PARTS]


def parts_of(name: str, degrees: Floats) -> dict[str, Floats]:
    angles = np.radians(degrees)
    return {part: project(angles) for part, project in zip(part_names(name), _PARTS.values(), strict=True)}


def by_column(
    settings: PreparationSettings, columns: Iterable[str], averages: Mapping[str, Sequence[str]]
) -> PreparationSettings:
    """The settings with each part of a direction, and each average, named by a column that it is made from."""
    names = set(columns)
    origins = {part: name for name in names for part in part_names(name) if part not in names}
    origins |= {name: sensors[0] for name, sensors in averages.items()}
    return replace(
        settings,
        channels=tuple(origins.get(name, name) for name in settings.channels),
        keep=tuple(origins.get(name, name) for name in settings.keep),
        transforms=tuple((origins.get(name, name), kind) for name, kind in settings.transforms),
    )


def with_parts(names: Collection[str], made_from: dict[str, str]) -> set[str]:
    """These names, and the channels that are made from them."""
    return {*names, *(part for part, name in made_from.items() if name in names)}
