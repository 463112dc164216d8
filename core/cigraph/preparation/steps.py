"""The steps that a series takes once it is on its grid, in order."""

from dataclasses import replace
from itertools import compress

import numpy as np

from cigraph.errors import DataError, short_list
from cigraph.preparation.baseline import with_baseline
from cigraph.preparation.columns import is_resting
from cigraph.preparation.components import Component
from cigraph.preparation.directions import with_parts
from cigraph.preparation.draft import Draft
from cigraph.preparation.logbook import Logbook, Step
from cigraph.preparation.periods import Cycle, next_cycle
from cigraph.preparation.redundancy import clockwork_channels, determined_channels, predictable_channels
from cigraph.preparation.screening import FEWEST_ROWS, unusable_channels
from cigraph.preparation.shifts import find_shifts
from cigraph.preparation.transforms import choose_transforms, transformed
from cigraph.progress import Progress
from cigraph.words import moment

_MOST_FOUND_CYCLES = 3


def fit_cycles_and_drift(draft: Draft) -> tuple[Draft, Logbook]:
    """A first fit, to the levels, tells which channels are redundant and which never settle."""
    settings, searching = draft.settings, draft.settings.applies("remove_cycles")
    cycles = [Cycle(length, name) for name, length in draft.grid.calendar_cycles().items() if searching]
    if settings.cycle_length:
        cycles.append(Cycle(settings.cycle_length))
    draft = replace(draft, cycles=tuple(cycles))
    if not searching:
        return with_baseline(draft), Logbook()
    tried = len(cycles)
    readings, resting = draft.readings, is_resting(draft.readings)
    found = next_cycle(readings, draft.grid, resting, [], [cycle.length for cycle in cycles])
    for count in range(_MOST_FOUND_CYCLES + 1):
        if found:
            cycles = sorted([*cycles, found], key=lambda cycle: cycle.length)
        elif count:
            break
        draft = with_baseline(replace(draft, cycles=tuple(cycles), components=()))
        if not draft.removed_cycles or len(cycles) - tried == _MOST_FOUND_CYCLES:
            break
        # Only once a cycle is out can its further lines be told from those of another.
        removed = [cycle.length for cycle in cycles if cycle in draft.removed_cycles or not cycle.calendar_name]
        found = next_cycle(draft.irregular(readings), draft.grid, resting, removed, [])
    return draft, Logbook()


def leave_out_redundant(draft: Draft) -> tuple[Draft, Logbook]:
    draft.progress(Progress("Looking for redundant channels"))
    keep = with_parts(draft.settings.keep, draft.made_from)
    thorough = draft.settings.applies("screen_channels")
    reasons = {} if draft.settings.plain else clockwork_channels(draft, keep if thorough else set(draft.channels))
    rest = draft.without(reasons)
    if len(rest.channels) >= 2:
        readings = rest.readings
        reasons |= determined_channels(rest.channels, readings, rest.irregular(readings) if thorough else None, keep)
        rest = draft.without(reasons)
        reasons |= predictable_channels(rest.channels, rest.readings)
    return draft, Logbook(left_out=reasons)


def find_steps_in_level(draft: Draft) -> tuple[Draft, Logbook]:
    """Also if they are to stay in, so that a step is not taken for a level that never settles."""
    if draft.settings.plain:
        return draft, Logbook()
    readings = draft.readings
    shifts = find_shifts(draft.less(readings, "cycle", "runs"), draft.grid.positions, is_resting(readings))
    if not shifts:
        return draft, Logbook()
    offsets, found = np.zeros(readings.shape, order="F"), []
    for shift in shifts:
        offsets[shift.row :] += shift.sizes
        when = moment(draft.grid.index[shift.row])
        phrase = f"a step {'at' if when.startswith('row') else 'on'} {when}"
        found.append((phrase, tuple(compress(draft.channels, shift.sizes))))
    steps = Component("steps", "steps in level", offsets, tuple(found))
    return replace(draft, components=(*draft.components, steps)), Logbook()


def transform(draft: Draft) -> tuple[Draft, Logbook]:
    logbook = Logbook()
    kinds = choose_transforms(draft, logbook)
    if set(kinds) != {"none"}:
        draft = transformed(draft, kinds, logbook)
        logbook.left_out |= unusable_channels(draft.channels, draft.readings)
    return draft, logbook


def refit_transformed(draft: Draft) -> tuple[Draft, Logbook]:
    """Logarithms and changes have their own baseline, and may determine each other where the levels did not."""
    if not draft.needs_baseline:
        return draft, Logbook()
    draft, logbook = leave_out_redundant(with_baseline(replace(draft, needs_baseline=False)))
    logbook.left_out = {name: f"after the transforms, {reason}" for name, reason in logbook.left_out.items()}
    return find_steps_in_level(draft)[0], logbook


def remove_steps_in_level(draft: Draft) -> tuple[Draft, Logbook]:
    logbook = Logbook()
    steps = next((component for component in draft.components if component.kind == "steps"), None)
    if steps is None:
        return draft, logbook
    if not draft.settings.remove_steps or not steps.values.any():
        return replace(draft, components=tuple(other for other in draft.components if other is not steps)), logbook
    own, shared = [], []
    rows = np.flatnonzero(np.diff(steps.values, axis=0).any(axis=1)) + 1
    for row in rows:
        sizes, when = steps.values[row] - steps.values[row - 1], moment(draft.grid.index[row])
        names = list(compress(draft.channels, sizes))
        if len(names) == 1:
            own.append(f"{names[0]} ({sizes.sum():+.3g} at {when})")
        else:
            shared.append(f"{when} ({short_list(names, 4)})")
    logbook.note_each("Removed steps in level, such as a new calibration leaves: {}.", own)
    logbook.note_each(
        "Several channels step together. One event cannot show direct links, so it was removed: {}.", shared
    )
    return with_baseline(draft), logbook


def note_cycles_and_drift(draft: Draft) -> tuple[Draft, Logbook]:
    """The baseline is final now."""
    logbook = Logbook()
    kinds = {component.kind for component in draft.components}
    cycles = [component.name.removesuffix(" cycle") for component in draft.components if component.kind == "cycle"]
    logbook.note_each("Removed the {} cycles." if len(cycles) > 1 else "Removed the {} cycle.", cycles)
    if "runs" in kinds:
        logbook.notes.append("The runs differ in level, so each one's own level was removed.")
    if "drift" in kinds:
        logbook.notes.append("Removed slow drift, such as a trend or the change of the seasons.")
    return draft, logbook


def keep_usable_rows(draft: Draft) -> tuple[Draft, Logbook]:
    """From the first reading to the last; or only the complete rows, if gaps are not to be filled."""
    observed = np.isfinite(draft.readings)
    if draft.settings.fill_gaps:
        seen = np.asarray(observed.any(axis=1))
        rows = np.logical_or.accumulate(seen) & np.logical_or.accumulate(seen[::-1])[::-1]
    else:
        rows = np.asarray(observed.all(axis=1))
    draft = draft.rows(rows)
    if np.count_nonzero(np.diff(draft.grid.segments) == 0) < FEWEST_ROWS - 1:
        remedy = "Resample to a coarser step" if draft.settings.fill_gaps else "Let gaps be filled"
        raise DataError(f"Too few usable rows follow one another. {remedy}, or use a longer series.")
    # A channel may be constant in the rows that remain.
    return draft, Logbook(left_out={} if rows.all() else unusable_channels(draft.channels, draft.readings))


STEPS: tuple[Step[Draft], ...] = (
    fit_cycles_and_drift,
    leave_out_redundant,
    find_steps_in_level,
    transform,
    refit_transformed,
    remove_steps_in_level,
    note_cycles_and_drift,
    keep_usable_rows,
)
