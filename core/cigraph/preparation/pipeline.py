"""The steps of preparation, in order. Tables keep their channel names, since any step may leave a channel out."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.preparation.baseline import DRIFT, Baseline, fit_baseline
from cigraph.preparation.columns import is_intermittent
from cigraph.preparation.em import complete
from cigraph.preparation.faults import find_faults, level_steps
from cigraph.preparation.grid import Grid, to_grid
from cigraph.preparation.periods import other_cycles
from cigraph.preparation.prepared import LOW_WEIGHT, Prepared
from cigraph.preparation.record import Record
from cigraph.preparation.redundancy import clockwork_channels, determined_channels, predictable_channels
from cigraph.preparation.screening import FEWEST_ROWS, screened, without, without_directions
from cigraph.preparation.table import as_frame, tidy
from cigraph.preparation.transforms import Transforms, wandering_channels
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.preparation import PreparationSettings
from cigraph.words import counted, percent


class Preparation:
    """One run over one table."""

    def __init__(self, series: Any, settings: PreparationSettings, progress: ProgressCallback) -> None:
        self.settings, self.progress, self.record = settings, progress, Record()
        progress(Progress("Putting the readings on a grid"))
        self.table = as_frame(series).copy(deep=False)
        self.grid = self._gridded(self.table)
        self.faults = find_faults(self.grid.table, settings.applies("mask_faults"), self.record)
        self.readings = screened(self.grid.table.mask(self.faults.faulty), settings, self.record)
        self.cycles = self._cycles(self.readings)

    def run(self) -> Prepared:
        # A first fit, to the levels, tells which channels are redundant and which never settle.
        table, baseline = self._independent(self.readings)
        wandering = [] if self.settings.plain else self._wandering(table, baseline)
        transforms = Transforms.choose(table, wandering, self.grid.is_fast, self.settings, self.record)
        if set(transforms.kinds.values()) != {"none"}:
            self.faults = replace(self.faults, limits=transforms.limits(self.faults.limits, self.grid.segments))
            table = screened(transforms.apply(table, self.grid.segments), self.settings, self.record)
            table, baseline = self._independent(table)

        if self.settings.applies("remove_steps"):
            offsets = level_steps(table, baseline.cycles, self.record)
            if offsets.any(axis=None):
                baseline = self._baseline(table, offsets)
        self._note_baseline(baseline)
        return self._completed(table, transforms, baseline)

    def _gridded(self, series: Any) -> Grid:
        table = screened(tidy(series, self.settings, self.record), self.settings, self.record, gridded=False)
        if self.settings.applies("screen_channels"):
            table = without_directions(table, self.settings, self.record)
        while True:  # a channel that is left out must not set the others' span or step
            record = Record(left_out=self.record.left_out)
            grid = to_grid(table, self.settings, record)
            usable = screened(grid.table, self.settings, record).columns
            if len(usable) == table.shape[1]:
                self.record.notes += record.notes
                return grid
            table = table[usable]

    def _cycles(self, table: pd.DataFrame) -> dict[str, float]:
        """The cycles to try, by name, with their lengths in steps."""
        cycles = self.grid.calendar_cycles() if self.settings.applies("remove_cycles") else {}
        lengths = [self.settings.cycle_length] if self.settings.cycle_length else []
        if self.settings.applies("remove_cycles"):
            lengths += other_cycles(table.to_numpy(), self.grid.positions, [*cycles.values(), *lengths])
        return cycles | {f"{length:.5g}-row": length for length in sorted(lengths)}

    def _baseline(self, table: pd.DataFrame, offsets: pd.DataFrame | float = 0.0) -> Baseline:
        values, side = self.faults.with_limits(table)
        drift = self.settings.applies("remove_trend")
        baseline = fit_baseline(values - offsets, side, self.grid, self.cycles, drift, self.progress)
        return replace(baseline, trend=baseline.trend + offsets)

    def _independent(self, table: pd.DataFrame) -> tuple[pd.DataFrame, Baseline]:
        baseline = self._baseline(table)
        self.progress(Progress("Looking for redundant channels"))
        irregular = table - baseline.trend - baseline.cycles
        thorough, keep = self.settings.applies("screen_channels"), self.settings.keep
        if thorough:
            table = without(table, clockwork_channels(table, irregular, keep), self.settings, self.record)
        reasons = determined_channels(table, irregular[table.columns].to_numpy() if thorough else None, keep)
        table = without(table, reasons, self.settings, self.record)
        return without(table, predictable_channels(table), self.settings, self.record), baseline

    def _wandering(self, table: pd.DataFrame, baseline: Baseline) -> list[str]:
        levels = table - baseline.cycles[table.columns]
        irregular = (levels - baseline.trend[table.columns]).to_numpy()
        steps = level_steps(table, baseline.cycles, Record())
        return wandering_channels(levels - steps, irregular, self.grid.is_fast)

    def _note_baseline(self, baseline: Baseline) -> None:
        if used := [name for name in self.cycles if name in baseline.used]:
            self.record.note_each(f"Removed the {{}} cycle{'s' * (len(used) > 1)}.", used)
        if DRIFT in baseline.used:
            self.record.notes.append("Removed slow drift, such as a trend or the change of the seasons.")

    def _completed(self, table: pd.DataFrame, transforms: Transforms, baseline: Baseline) -> Prepared:
        """Fill the gaps, weigh the windows and standardise."""
        rows = self._rows_to_use(table)
        if not self.settings.fill_gaps:  # a channel may be constant in the rows that remain
            table = table[screened(table[rows], self.settings, self.record).columns]
        grid, names = self.grid.rows(rows), table.columns

        def part(frame: pd.DataFrame) -> np.ndarray:
            return frame[names].to_numpy()[rows]

        readings, trend, cycles = part(table), part(baseline.trend), part(baseline.cycles)
        observed = np.isfinite(readings)
        values, side = self.faults.with_limits(table)
        weighed = ~is_intermittent(readings) & self.settings.applies("downweight_spikes")
        done = complete(part(values) - trend - cycles, observed, side[rows], grid.segments, weighed, self.progress)
        centre = np.average(done.values, axis=0, weights=done.weights)
        squares = (done.values - centre) ** 2 + sum(draw**2 for draw in done.draws) / max(len(done.draws), 1)
        scales = np.sqrt(np.average(squares, axis=0, weights=done.weights))
        self._note_gaps(pd.DataFrame(observed, columns=names), grid, done.weights)
        return Prepared(
            channels=tuple(names),
            index=grid.table.index,
            values=(done.values - centre) / scales,
            observed=observed,
            weights=done.weights,
            scales=scales,
            step=grid.step,
            cycle_rows=self._cycle_rows(baseline),
            notes=(*self.record.notes, *self.record.left_out_notes()),
            settings=self.settings,
            segments=grid.segments,
            draws=done.draws / scales,
            business_days=grid.business_days,
            transforms=tuple(transforms.kinds[name] for name in names),
            raw=part(self.grid.table),
            faulty=part(self.faults.faulty),
            transformed=readings,
            trend=trend + centre,
            cycles=cycles,
            left_out=tuple(self.record.left_out.items()),
            table=self.table,
        )

    def _rows_to_use(self, table: pd.DataFrame) -> np.ndarray:
        if self.settings.fill_gaps:
            seen = table.notna().any(axis=1).to_numpy()
            rows = np.logical_or.accumulate(seen) & np.logical_or.accumulate(seen[::-1])[::-1]
        else:
            rows = table.notna().all(axis=1).to_numpy()
        if np.count_nonzero(np.diff(self.grid.rows(rows).segments) == 0) < FEWEST_ROWS - 1:
            remedy = "Resample to a coarser step" if self.settings.fill_gaps else "Let gaps be filled"
            raise DataError(f"Too few usable rows follow one another. {remedy}, or use a longer series.")
        return rows

    def _cycle_rows(self, baseline: Baseline) -> int | None:
        if self.grid.business_days:
            return 5
        found = [length for name, length in self.cycles.items() if name in baseline.used]
        lengths = [*self.grid.calendar_cycles().values(), *found]
        return next((round(length) for length in lengths if length <= len(self.grid.table)), None)

    def _note_gaps(self, observed: pd.DataFrame, grid: Grid, weights: np.ndarray) -> None:
        notes, seen = self.record.notes, observed.to_numpy(float)
        if breaks := int(grid.segments[-1]):
            notes.append(f"The series has {counted(breaks, 'break')}, where nothing is filled in.")
        if missing := 1 - seen.mean():
            notes.append(f"Filled in the missing values ({percent(missing)}); they do not count as evidence.")
        apart = np.argwhere(np.triu(seen.T @ seen == 0))
        self.record.note_each(
            "Never recorded together, so nothing can be said about their edge: {}.",
            ["–".join(observed.columns[pair]) for pair in apart],
        )
        if low := float(np.mean(weights < LOW_WEIGHT)):
            notes.append(f"Gave less than half weight to spikes and stormy periods ({percent(low)} of the time).")
