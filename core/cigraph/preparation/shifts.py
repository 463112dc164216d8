"""Abrupt, lasting changes of level.

A sensor's own step shows best in what the other channels leave unexplained. A step that several channels take together
is an event. One alone cannot tell which of them are linked directly, so it is taken out too; but events stay in if they
recur, fade, or come with the change of a switch.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import block_means, despiked, interpolated, medians, spreads, without_extremes

_BLOCKS = 240
_SPAN = 8  # blocks on each side of a step, whose means give its size
_CLEAR = 5.5  # standard deviations of such sizes, to find a step; more where few blocks measure them
_MOVED = 4.0  # and to say that another channel moved at that time
_MOST_OF_IT = 0.6  # of a step must come at once, and must still be there three spans later
_MOST_TRIES = 5  # for each channel


@dataclass(frozen=True, eq=False)
class Shift:
    row: int  # the first at the new level
    sizes: Floats  # (n,): zero for the channels that took no part


def find_shifts(levels: Floats, positions: Integers, resting: Flags) -> list[Shift]:
    """`levels` are the readings without their cycles. The steps of a `resting` channel are its signal."""
    if len(levels) < 12 * _SPAN or resting.all():
        return []
    search = _Search(levels, positions, resting)
    shifts = []
    for _ in range(_MOST_TRIES * min(len(resting), 10)):
        place = search.clearest()
        if place is None:
            break
        shifts += search.take_out(*place)
    members = np.array([shift.sizes != 0 for shift in shifts], int).reshape(len(shifts), len(resting))
    recurring = (members @ members.T >= 2).sum(axis=1) >= 2
    return sorted((shift for shift, again in zip(shifts, recurring, strict=True) if not again), key=lambda s: s.row)


def runs_differ(values: Floats, trials: Integers) -> Flags:
    """The channels that jump from one run to the next, as those in a logger's successive files do not."""
    starts = np.flatnonzero(np.diff(trials)) + 1
    if not len(starts):
        return np.zeros(values.shape[1], bool)
    size = int(np.clip(np.median(np.diff(starts, prepend=0, append=len(values))) // 4, 1, 20))
    cuts = np.union1d(np.arange(0, len(values), size), starts)
    jumps = np.diff(block_means(values, cuts), axis=0)
    across = np.isin(cuts[1:], starts)
    limit = max(3, chdtri(len(starts), 1e-4 / values.shape[1]) / len(starts))
    return np.mean(np.nan_to_num(jumps[across]) ** 2, axis=0) > limit * spreads(jumps[~across]) ** 2


class _Contrasts:
    """For a step inside each block of each column: its size, and how far it stands out. Empty blocks are skipped."""

    def __init__(self, blocks: Floats, span: int) -> None:
        order, counts = np.argsort(np.isnan(blocks), axis=0, kind="stable"), np.isfinite(blocks).sum(axis=0)
        blocks, places = np.take_along_axis(blocks, order, 0), np.arange(len(blocks))[:, None]
        blocks = np.nan_to_num(blocks - places * medians(blocks[span:] - blocks[:-span]) / span)
        sums, squares = (np.cumsum(np.vstack([0 * part[:1], part]), axis=0) for part in (blocks, blocks**2))

        def means(totals: Floats, reach: int) -> Floats:
            """Of up to `reach` blocks before each one, and of as many after it."""
            first, last = (places - reach).clip(0), np.minimum(places + 1 + reach, counts)
            before = (totals[:-1] - totals[first[:, 0]]) / (places - first).clip(1)
            return np.stack([before, (np.take_along_axis(totals, last, 0) - totals[1:]) / (last - places - 1).clip(1)])

        sudden, size, lasting = (np.diff(means(sums, reach), axis=0)[0] for reach in (1, span, 3 * span))
        room = np.minimum(places, counts - 1 - places)
        magnitudes = np.abs(size) * np.sqrt(np.where(room >= 2, np.minimum(room / span, 1), np.nan))
        variances = np.where(room >= 2, (means(squares, span) - means(sums, span) ** 2).max(axis=0), np.nan)
        storminess = np.sqrt(np.maximum(variances, medians(variances)).clip(1e-12))
        back = np.argsort(order, axis=0), np.arange(len(counts))
        self.size = size[back]
        self.sudden = (sudden * size > _MOST_OF_IT * size**2)[back]
        self.lasting = (lasting * size > _MOST_OF_IT * size**2)[back]
        self.unusual = _in_deviations(magnitudes)[back]
        self.clear = _in_deviations(magnitudes / storminess)[back]


def _in_deviations(magnitudes: Floats) -> Floats:
    return np.nan_to_num(magnitudes / np.maximum(1.4826 * medians(magnitudes), 1e-12))


class _Search:
    """Works on a few hundred block means, in units of each channel's usual range."""

    def __init__(self, levels: Floats, positions: Integers, resting: Flags) -> None:
        self.resting, self.size = resting, max(3, len(levels) // _BLOCKS)
        self.span = int(np.clip(len(levels) // self.size * _SPAN // _BLOCKS, _SPAN // 2, _SPAN))
        self.rows = np.empty(levels.shape, order="F")
        self.units = np.empty(len(resting))
        for channel, column in enumerate(levels.T):
            calm = column if resting[channel] else despiked(column)
            self.units[channel] = np.nanstd(calm) or 1.0
            self.rows[:, channel] = (calm - np.nanmean(calm)) / self.units[channel]
        self.starts = np.arange(0, len(levels) - self.size + 1, self.size)
        blocks = block_means(self.rows, self.starts)
        self.recorded = np.isfinite(blocks)
        self.open = self._without_long_outage(positions[self.starts]) & ~resting

        changes = without_extremes(np.diff(interpolated(blocks), axis=0))
        scales = np.maximum(changes.std(axis=0), 1e-12)
        changes /= scales
        precision = np.linalg.inv(
            changes.T @ changes / len(changes) + np.eye(len(scales)) * len(scales) / len(blocks) / 4
        )
        self.unexplained = precision / precision.diagonal() * scales / scales[:, None]  # own part = values @ this

        sample = np.linspace(0, len(levels) - 1 - self.span * self.size // 2, 2000).astype(int)
        apart = (self.rows[sample + self.span * self.size // 2] - self.rows[sample]) / np.sqrt(2)
        self.scatters = spreads(apart), spreads(np.nan_to_num(apart) @ self.unexplained)

    def _without_long_outage(self, times: Integers) -> Flags:
        """Across one, a step cannot be told from the season's change."""
        near = np.zeros(self.recorded.shape, bool)
        for channel, recorded in enumerate(self.recorded.T):
            blocks = np.flatnonzero(recorded)
            around = (np.arange(len(blocks)) + np.c_[[-1, 1]] * self.span // 2).clip(0, len(blocks) - 1)
            near[blocks, channel] = np.diff(times[blocks[around]], axis=0)[0] < 2.5 * self.span * self.size
        return near

    def clearest(self) -> tuple[int, int] | None:
        """The block and the channel of the clearest step that has not been looked at."""
        blocks = block_means(self.rows, self.starts)
        self.alone = _Contrasts(blocks, self.span)
        self.given_others = _Contrasts(interpolated(blocks) @ self.unexplained + 0 * blocks, self.span)
        clear = _CLEAR * max(_BLOCKS / len(blocks), 1) ** 0.25
        found = np.zeros(blocks.shape, bool)
        for view, scatter in zip((self.alone, self.given_others), self.scatters, strict=True):
            # Another sensor's step also shows in what it should explain, but not in the channel itself.
            own = self.alone.size * view.size > view.size**2 / 2
            found |= (
                (np.minimum(view.clear, view.unusual) > clear)
                & view.sudden
                & view.lasting
                & (np.abs(view.size) > scatter)
                & own
            )
        found &= self.open
        if not found.any():
            return None
        block, channel = np.unravel_index(
            np.argmax(found * (self.alone.unusual + self.given_others.unusual)), found.shape
        )
        return int(block), int(channel)

    def take_out(self, block: int, channel: int) -> list[Shift]:
        """The step at this place, unless it is part of an event that stays in."""
        alone, near = self.alone, slice(max(block - self.span // 2, 0), block + self.span // 2 + 1)
        moved = (alone.unusual[block] > _MOVED) & alone.sudden[near].any(axis=0)
        # A switch may take a while to show its effect, and a label may be set late.
        switched = (alone.unusual > _MOVED) & alone.sudden & (np.abs(alone.size) > 1)
        moved[self.resting] = switched[max(block - 2 * self.span, 0) : block + 2 * self.span, self.resting].any(axis=0)
        moved[channel] = True
        if moved.sum() == 1:
            view = max(alone, self.given_others, key=lambda view: view.unusual[block, channel])
            weights = np.eye(len(moved))[channel] if view is alone else self.unexplained[:, channel]
            sizes = np.where(moved, view.size[block], 0)
        else:
            clean = (
                alone.sudden[block - 1 : block + 2].any(axis=0)
                & alone.lasting[block]
                & (alone.clear[block] > _MOVED / 2)
                & ~self.resting
            )
            if not clean[moved].all():
                self.open[near, moved] = False
                return []
            sizes = np.where(clean & (alone.unusual[block] > 0.75 * _MOVED), alone.size[block], 0)
            weights = sizes / np.maximum(self.scatters[0], 1e-6) ** 2
        row = self._timed(block, channel, weights, sizes @ weights)
        self.open[near, moved | (sizes != 0)] = False
        if row is None:
            return []
        self.rows[row:] -= sizes
        return [Shift(row, sizes * self.units)]

    def _timed(self, block: int, channel: int, weights: Floats, size: float) -> int | None:
        """The row near this block that best parts this mix of channels into two levels, unless it takes its time."""
        recorded = np.flatnonzero(self.recorded[:, channel])
        around = (np.searchsorted(recorded, block) + np.array([-1, 1]) * self.span // 2).clip(0, len(recorded) - 1)
        first, last = self.starts[recorded[around]]
        nearby = self.rows[first : last + self.size]
        rows = np.flatnonzero(np.isfinite(nearby[:, channel]))
        mix = (interpolated(nearby) @ weights)[rows]
        before = np.arange(1, len(rows))
        parted = np.cumsum(mix - mix.mean())[:-1] ** 2 / (before * (len(rows) - before))
        after = 1 + int(np.argmax(parted))
        # A front or a flood may pass within a block, but a step needs two rows at most.
        changes = (mix[2:] - mix[:-2]) * np.sign(size)
        usual = 1.4826 * np.median(np.abs(changes))
        abrupt = changes[max(after - 3, 0) : after + 1].max() >= 0.8 * abs(size) - 2 * usual
        return int(first + rows[after]) if abrupt else None
