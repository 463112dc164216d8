"""Channels that others determine: copies, other units, sums, and curves of one other channel."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.numerics import Floats, Integers
from cigraph.preparation.columns import (
    FEWEST_LEVELS,
    is_resting,
    level_count,
    medians,
    spread,
    spreads,
    without_extremes,
)
from cigraph.preparation.draft import Draft
from cigraph.preparation.moments import lag_vectors

_SAMPLE_ROWS = 3000
_MOST_PARTNERS = 30
_CLOCKWORK = 1e-5  # standard deviations; the precision of the baseline
_UNIT = re.compile(r"\s*[(\[].*")
# Limits on the variance that a relation leaves unexplained:
_EXACT = 1e-11  # as a share of the channel's variance
_NEGLIGIBLE = 2e-4  # as a share of the variance of its irregular changes
_ROUNDED = 0.05  # as a share of the channel's variance, when rounding accounts for it


@dataclass(frozen=True)
class _Relation:
    partners: Integers
    slopes: Floats
    curved: bool = False


def determined_channels(
    names: Sequence[str], values: Floats, irregular: Floats | None, keep: Collection[str]
) -> dict[str, str]:
    """The channels to leave out, with reasons. Without `irregular`, only exact linear relations count.

    `irregular` is the values less their cycles and trend. Shared cycles or drift can make unrelated channels correlate
    almost perfectly, so what a relation leaves over is compared with the changes in that part.
    """
    finder = _Finder(values, irregular)
    found = {channel: relation for channel in range(len(names)) if (relation := finder.relation(channel))}
    counts = np.isfinite(values).sum(axis=0)

    def first_to_go(channel: int) -> tuple[float, ...]:
        name, slopes = names[channel], found[channel].slopes
        if irregular is None:
            is_sum = len(slopes) == 1 or (slopes > 0).all()
            return name in keep, not is_sum, counts[channel], finder.levels[channel], -len(name)
        # A derived channel varies at least as much as each of its ingredients, and has the longer name.
        dominance = round(float(np.abs(slopes).max()), 0) > 1
        return name in keep, dominance, counts[channel], -len(_UNIT.sub("", name)), finder.levels[channel], -len(name)

    relations = {}
    for channel in sorted(sorted(found, key=names.__getitem__, reverse=True), key=first_to_go):
        if any(names[member] in keep for member in (channel, *found[channel].partners)):
            finder.noise[channel] = 0  # only an exact relation, which no model can fit, overrules the user
        if relation := finder.relation(channel):
            finder.usable[channel], relations[channel] = False, relation
    reasons = {}
    for channel, first in relations.items():
        # In terms of the channels that stay, where those suffice.
        relation = first if finder.usable[first.partners].all() else finder.relation(channel) or first
        partners = short_list(sorted(names[partner] for partner in relation.partners))
        form = "a curve of" if relation.curved else "a copy or a multiple of"
        reasons[names[channel]] = f"{form if len(relation.partners) == 1 else 'determined by'} {partners}"
    return reasons


def clockwork_channels(draft: Draft, keep: Collection[str]) -> dict[str, str]:
    """Channels of which nothing is left, in any row, without their baseline."""
    readings, reasons = draft.readings, {}
    for place, (name, left) in enumerate(zip(draft.channels, draft.irregular(readings).T, strict=True)):
        if name not in keep and np.nanmax(np.abs(left)) < _CLOCKWORK * np.nanstd(readings[:, place]):
            largest = max(draft.components, key=lambda component: component.values[:, place].var())
            reasons[name] = "constant within each run" if largest.kind == "runs" else "follows the clock exactly"
    return reasons


def predictable_channels(names: Sequence[str], values: Floats) -> dict[str, str]:
    """Channels that earlier rows determine exactly, which no model can fit."""
    reasons = {}
    usable = [place for place, column in enumerate(values.T) if level_count(column) >= FEWEST_LEVELS]
    usable.sort(key=lambda channel: (len(names[channel]), names[channel]))
    while usable and (lag := min(8, 300 // len(usable), len(values) // (6 * len(usable)) - 1)) >= 1:
        samples = lag_vectors(values[:, usable], lag, np.arange(lag, min(len(values), _SAMPLE_ROWS)))
        samples = samples[np.isfinite(samples).all(axis=1)]
        changes = np.diff(samples, axis=0)  # or a steep trend would make everything look predictable
        if len(changes) < 3 * changes.shape[1] or not np.ptp(changes, axis=0).all():
            break
        correlation = np.atleast_2d(np.corrcoef(changes.T))
        left = 1 / np.linalg.inv(correlation + 1e-14 * np.eye(len(correlation))).diagonal()[-len(usable) :]
        if left.min() > _EXACT:
            break
        name = names[usable.pop(np.flatnonzero(left <= _EXACT)[-1])]
        reasons[name] = "earlier rows determine it, as with a delayed copy, a moving average or a formula"
    return reasons


def _resolution(gaps: Floats) -> float:
    """The unit that a channel is rounded to, from the gaps between its distinct values; zero if none recurs."""
    if len(gaps) < FEWEST_LEVELS:
        return 0.0
    unit = float(np.quantile(gaps, 0.25, method="lower"))
    return unit if np.isclose(gaps, unit, rtol=1e-6, atol=0).mean() > 0.1 else 0.0


class _Finder:
    def __init__(self, values: Floats, irregular: Floats | None) -> None:
        rows, count = values.shape
        centred = values - medians(values)
        scales = spreads(centred)
        sample = np.random.default_rng(0).permutation(rows)[:_SAMPLE_ROWS]
        self.resting = is_resting(values) & (irregular is not None)
        if self.resting.any():  # all that such a channel says may lie in rows that the sample misses
            moves = np.abs(np.diff(values[:, self.resting], axis=0)) > 0
            most = _SAMPLE_ROWS // self.resting.sum()
            sample = np.union1d(sample, np.concatenate([1 + np.flatnonzero(column)[:most] for column in moves.T]))
        self.values = centred[sample] / scales
        self.usable = np.ones(count, bool)
        changes = np.zeros((1, count)) if irregular is None else np.diff(irregular, axis=0) / scales
        self.noise = spreads(changes) ** 2 / 2
        gaps = [np.diff(np.unique(column[np.isfinite(column)])) for column in self.values.T]
        self.levels = [len(gap) for gap in gaps]
        self.rounding = np.array([_resolution(gap) ** 2 / 12 for gap in gaps])
        # Partial correlations, however rough with gaps, say which partners to try first.
        rough = np.nan_to_num(without_extremes(centred)[sample] / scales)
        precision = np.linalg.inv(np.cov(rough.T) + (1e-3 + 0.1 * count / len(sample)) * np.eye(count))
        self.closeness = np.abs(precision) / np.sqrt(precision.diagonal())
        self.likeliest = np.argsort(-precision.diagonal())[:3]

    def relation(self, channel: int) -> _Relation | None:
        """The fewest usable channels that determine this one, if any do."""
        partners = np.argsort(-self.closeness[channel])
        partners = partners[self.usable[partners] & (partners != channel)]
        partners = partners[: None if channel in self.likeliest else _MOST_PARTNERS]
        known = np.isfinite(self.values[:, partners]) & np.isfinite(self.values[:, [channel]])
        together = np.logical_and.accumulate(known, axis=1).sum(axis=0)
        partners = partners[together >= 2 * np.arange(len(partners)) + max(6, min(30, len(self.values) // 4))]
        if not len(partners):
            return None
        if (widest := self._linear(channel, partners)) is None:
            return self._curved(channel, partners[0]) if self.noise[channel] else None
        partners = partners[np.argsort(-np.abs(widest.slopes))]
        return next(filter(None, (self._linear(channel, partners[:size]) for size in range(1, len(partners)))), widest)

    def _complete_rows(self, channels: list[int]) -> Floats:
        block = self.values[:, channels]
        return block[np.isfinite(block).all(axis=1)]

    def _linear(self, channel: int, partners: Integers) -> _Relation | None:
        block = self._complete_rows([*partners, channel])
        # A few rows edited by hand must not hide the relation, but a channel's rare events are no edits.
        lenient = self.noise[channel] and not self.resting[channel]
        for _ in range(3 if lenient else 1):
            block = block - block.mean(axis=0)
            gram = block.T @ block
            slopes = np.linalg.lstsq(gram[:-1, :-1], gram[:-1, -1], rcond=1e-13)[0]
            squares = (block[:, -1] - block[:, :-1] @ slopes) ** 2
            left, variance = squares.sum() / max(len(block) - len(partners) - 1, 1), gram[-1, -1] / len(block)
            rounding = 2 * (self.rounding[channel] + slopes**2 @ self.rounding[partners])
            near = max(rounding, _NEGLIGIBLE * self.noise[channel]) if self.noise[channel] and len(block) >= 30 else 0
            if left < max(_EXACT * variance, min(near, _ROUNDED * variance)) and variance > _EXACT:
                return _Relation(partners, slopes)
            if squares.max() <= 25 * left:
                break
            block = block[squares <= 25 * left]
        return None

    def _curved(self, channel: int, partner: int) -> _Relation | None:
        block = self._complete_rows([partner, channel])
        left = spread(np.diff(block[np.argsort(block[:, 0], kind="stable"), 1])) ** 2 / 2
        if left >= 25 * _NEGLIGIBLE * self.noise[channel]:
            return None
        ranks = pd.DataFrame(block).rank().corr().iloc[0, 1]
        return _Relation(np.array([partner]), np.array([ranks]), curved=True) if abs(ranks) > 0.9995 else None
