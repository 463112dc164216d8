"""The steps of preparation, in order."""

from dataclasses import replace

from cigraph.preparation.baseline import DRIFT, Baseline, fit_baseline
from cigraph.preparation.components import Component
from cigraph.preparation.draft import Draft, Step
from cigraph.preparation.faults import find_faults, level_steps
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.periods import other_cycles
from cigraph.preparation.redundancy import clockwork_channels, determined_channels, predictable_channels
from cigraph.preparation.screening import useless_channels
from cigraph.preparation.transforms import Transforms, wandering_channels
from cigraph.progress import Progress


def set_faults_aside(draft: Draft) -> tuple[Draft, Logbook]:
    logbook = Logbook()
    faults = find_faults(draft.table, draft.settings.applies("mask_faults"), logbook)
    table = draft.table.mask(faults.faulty)
    logbook.left_out |= useless_channels(table, draft.settings)
    return replace(draft, table=table, faults=faults), logbook


def fit_levels(draft: Draft) -> tuple[Draft, Logbook]:
    """A first fit, to the levels, tells which channels are redundant and which never settle."""
    settings = draft.settings
    cycles = draft.grid.calendar_cycles() if settings.applies("remove_cycles") else {}
    lengths = [settings.cycle_length] if settings.cycle_length else []
    if settings.applies("remove_cycles"):
        lengths += other_cycles(draft.table.to_numpy(), draft.grid.positions, [*cycles.values(), *lengths])
    draft = replace(draft, cycles=cycles | {f"{length:.5g}-row": length for length in sorted(lengths)})
    return replace(draft, baseline=_baseline(draft)), Logbook()


def leave_out_redundant(draft: Draft) -> tuple[Draft, Logbook]:
    draft.progress(Progress("Looking for redundant channels"))
    table, keep, thorough = draft.table, draft.settings.keep, draft.settings.applies("screen_channels")
    irregular = (table - draft.baseline.trend - draft.baseline.cycles)[table.columns]
    reasons = clockwork_channels(table, irregular, keep) if thorough else {}
    table = table.drop(columns=list(reasons))
    if table.shape[1] >= 2:
        reasons |= determined_channels(table, irregular[table.columns].to_numpy() if thorough else None, keep)
        reasons |= predictable_channels(draft.table.drop(columns=list(reasons)))
    return draft, Logbook(left_out=reasons)


def transform(draft: Draft) -> tuple[Draft, Logbook]:
    logbook, segments = Logbook(), draft.grid.segments
    wandering = [] if draft.settings.plain else _wandering(draft)
    transforms = Transforms.choose(draft.table, wandering, draft.grid.is_fast, draft.settings, logbook)
    draft = replace(draft, transforms=transforms.kinds)
    if not _is_transformed(draft):
        return draft, logbook
    faults = replace(draft.faults, limits=transforms.limits(draft.faults.limits, segments))
    table = transforms.apply(draft.table, segments)
    logbook.left_out |= useless_channels(table, draft.settings)
    return replace(draft, table=table, faults=faults), logbook


def refit_transformed(draft: Draft) -> tuple[Draft, Logbook]:
    """Logarithms and changes have their own baseline, and may determine each other where the levels did not."""
    if not _is_transformed(draft):
        return draft, Logbook()
    return leave_out_redundant(replace(draft, baseline=_baseline(draft)))


def remove_steps(draft: Draft) -> tuple[Draft, Logbook]:
    logbook = Logbook()
    if not draft.settings.applies("remove_steps"):
        return draft, logbook
    offsets = level_steps(draft.table, draft.baseline.cycles, logbook)
    if not offsets.any(axis=None):
        return draft, logbook
    logbook.components.append(Component("step", offsets))
    draft = replace(draft, offsets=offsets)
    return replace(draft, baseline=_baseline(draft)), logbook


def remove_cycles_and_drift(draft: Draft) -> tuple[Draft, Logbook]:
    logbook, baseline = Logbook(), draft.baseline
    if used := [name for name in draft.cycles if name in baseline.used]:
        logbook.note_each("Removed the {} cycles." if len(used) > 1 else "Removed the {} cycle.", used)
        logbook.components.append(Component("cycle", baseline.cycles))
    if DRIFT in baseline.used:
        logbook.notes.append("Removed slow drift, such as a trend or the change of the seasons.")
        logbook.components.append(Component("drift", baseline.trend - draft.offsets))
    return draft, logbook


STEPS: tuple[Step, ...] = (
    set_faults_aside,
    fit_levels,
    leave_out_redundant,
    transform,
    refit_transformed,
    remove_steps,
    remove_cycles_and_drift,
)


def _baseline(draft: Draft) -> Baseline:
    values, side = draft.faults.with_limits(draft.table)
    drift = draft.settings.applies("remove_trend")
    baseline = fit_baseline(values - draft.offsets, side, draft.grid, draft.cycles, drift, draft.progress)
    return replace(baseline, trend=baseline.trend + draft.offsets)


def _wandering(draft: Draft) -> list[str]:
    table, baseline = draft.table, draft.baseline
    levels = table - baseline.cycles[table.columns]
    irregular = (levels - baseline.trend[table.columns]).to_numpy()
    steps = level_steps(table, baseline.cycles, Logbook())
    return wandering_channels(levels - steps, irregular, draft.grid.is_fast)


def _is_transformed(draft: Draft) -> bool:
    return set(draft.transforms.values()) != {"none"}
