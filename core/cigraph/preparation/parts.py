"""Groups of channels that share no time. Nothing can be said across them, so each is prepared by itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cigraph.errors import short_list
from cigraph.preparation.components import Component
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.readings import Readings
from cigraph.preparation.screening import FEWEST_ROWS


def groups_in_time(readings: Readings) -> list[list[str]]:
    """The channels that shared times connect, directly or through others. The group with most readings is first."""
    present = readings.table.notna().to_numpy()
    names = np.array(readings.channels, object)
    if np.count_nonzero(present.all(axis=1)) >= FEWEST_ROWS:
        return [list(names)]
    from scipy.sparse.csgraph import connected_components  # seldom needed

    times = readings.timeline.times
    steps = [readings.cadences[name].step for name in names]
    together = np.zeros((len(names), len(names)), bool)
    for step in set(steps):  # two channels meet at the step of the slower one
        cells = ((times - times[0]) // step).to_numpy()
        seen = np.logical_or.reduceat(present, np.flatnonzero(np.diff(cells, prepend=-1))).astype(np.float32)
        slow = np.array([own == step for own in steps])
        shared = seen[:, slow].T @ seen
        together[slow] |= (shared >= np.minimum(FEWEST_ROWS, seen[:, slow].sum(axis=0) / 2)[:, None]) & np.array(
            [own <= step for own in steps]
        )
    labels = connected_components(together, directed=False)[1]
    sizes = np.bincount(labels)
    order = np.lexsort([-np.bincount(labels, present.sum(axis=0)), sizes < 2])
    settings = readings.settings
    kept = np.isin(names, settings.keep) | (not settings.screen_channels)
    labels[kept & (sizes[labels] == 1)] = order[0]
    if sizes.max() == 1 and not kept.any():
        return [list(names)]  # no two channels meet, and the notes will say so
    return [list(names[labels == label]) for label in order if (labels == label).any()]


def joined(parts: list[Prepared], order: Sequence[str]) -> Prepared:
    """All channels, in this order, over the parts' rows one after another. A channel is blank in other parts' rows."""
    if len(parts) == 1:
        return parts[0]
    longest = max(parts, key=lambda part: len(part.values))
    parts = sorted(parts, key=lambda part: part.index[0])
    by_part = [name for part in parts for name in part.channels]
    columns = np.argsort([order.index(name) for name in by_part])
    firsts = np.cumsum([0, *(len(part.values) for part in parts)])
    places = np.cumsum([0, *(len(part.channels) for part in parts)])

    def blocks(array_of: Callable[[Prepared], np.ndarray | float], blank: float | bool) -> np.ndarray:
        whole = np.full((firsts[-1], places[-1]), blank)
        for number, part in enumerate(parts):
            whole[firsts[number] : firsts[number + 1], places[number] : places[number + 1]] = array_of(part)
        return whole[:, columns]

    def by_channel(field: str) -> np.ndarray:
        return np.concatenate([getattr(part, field) for part in parts])[columns]

    def component(like: Component) -> Component:
        own = {id(part): found for part in parts for found in part.components if found.name == like.name}
        values = blocks(lambda part: own[id(part)].values if id(part) in own else 0.0, 0.0)
        return replace(like, values=values, found=tuple(pair for found in own.values() for pair in found.found))

    breaks = np.cumsum([0, *(part.segments[-1] + 1 for part in parts[:-1])])
    kinds = {found.name: found for part in parts for found in part.components}
    groups = "; ".join(short_list(part.channels) for part in parts)
    notes = [note for part in parts for note in part.notes if note not in part.left_out_notes]
    notes.append(f"These groups of channels share no time, so each is analysed by itself: {groups}.")
    whole = replace(
        longest,
        channels=tuple(by_part[column] for column in columns),
        index=parts[0].index.append([part.index for part in parts[1:]]),
        values=blocks(lambda part: part.values, 0.0),
        observed=blocks(lambda part: part.observed, False),
        weights=np.concatenate([part.weights for part in parts]),
        scales=by_channel("scales"),
        notes=tuple(dict.fromkeys(notes)),
        segments=np.concatenate([part.segments + before for part, before in zip(parts, breaks, strict=True)]),
        draws=blocks(lambda part: part.draws[0] if len(part.draws) else 0.0, 0.0)[None],
        transforms=tuple(map(str, by_channel("transforms"))),
        raw=blocks(lambda part: part.raw, np.nan),
        faulty=blocks(lambda part: part.faulty, False),
        transformed=blocks(lambda part: part.transformed, np.nan),
        level=by_channel("level"),
        resting=by_channel("resting"),
        left_out=(),
        components=tuple(map(component, kinds.values())),
        made_from=tuple(pair for part in parts for pair in part.made_from),
        runs=tuple(
            (name, int(first + row)) for part, first in zip(parts, firsts, strict=False) for name, row in part.runs
        ),
        intervals=(),
        slower=(),
        parts=tuple(parts),
    )
    return whole.noted([], dict(pair for part in parts for pair in part.left_out))
