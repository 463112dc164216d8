"""The times at which edges switch on or off. They are sought in the whole series, so no window or criterion matters.

Each block's pull on a pair's partial coherency shows where the link changes most. The edge must be there on one side
and not on the other, and the two sides must differ by the test that compares groups.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from cigraph.model.autoregression.dual import dual_of
from cigraph.model.base import Model
from cigraph.model.scores import samples_needed
from cigraph.model.space import Pair
from cigraph.numerics import Flags, Integers, upper
from cigraph.preparation.moments import LagMoments
from cigraph.progress import Progress, ProgressCallback
from cigraph.result import PAIR_COLUMNS
from cigraph.stability.blocks import Blocks
from cigraph.stability.differences import complete_strengths, difference_p_values, jackknife

LEVEL = 0.05  # the risk of reporting any switch when nothing changes
FEWEST_SIDE_BLOCKS = 3
RECORDED = 0.25  # of the pair's usual share of rows; with less, the filled-in values would speak for it
FAINT_STRENGTH = 0.01
REMNANT = 0.2  # of its strength, the most that an edge may keep and still count as gone
LONGEST_SHIFT = 3


@dataclass(frozen=True, eq=False)
class Switches:
    table: pd.DataFrame  # channel_a, channel_b, change ("appears" or "disappears"), time
    passing: list[Pair]  # edges that switch, but later switch back
    examined: bool = True  # False if the series is too short


def find_switches(model: Model, progress: ProgressCallback) -> Switches:
    prepared, n = model.series, len(model.space.names)
    samples = len(prepared.sample_rows(model.lag))
    lags = [lag for lag in range(model.lag + 1) if samples_needed(n, lag) <= samples / (4 if lag > 1 else 2.5)]
    if not lags:
        return Switches(_table([]), [], examined=False)
    search = _SwitchSearch(model, lags[-1], progress)
    found, passing = [], []
    for pair, cut, appears in search.confirmed():
        if search.lasts(pair, cut):
            found.append((*model.space.pairs[pair], "appears" if appears else "disappears", search.time_of(pair, cut)))
        else:
            passing.append(model.space.pairs[pair])
    return Switches(_table(found), passing)


def _table(rows: list[tuple[str, str, str, object]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=[*PAIR_COLUMNS, "change", "time"]).sort_values("time", ignore_index=True)


class _SwitchSearch:
    """A `cut` is the first block of the later side."""

    def __init__(self, model: Model, lag: int, progress: ProgressCallback) -> None:
        self.prepared, self.lag = model.series, lag
        self.report = lambda _=None: progress(Progress("Looking for switches"))
        self.pairs = np.flatnonzero(model.space.shown)
        ends = self.prepared.sample_rows(lag)
        self.blocks = Blocks.cut(self.prepared, lag, ends)
        self.rows: list[Integers] = np.array_split(ends, len(self.blocks))
        shares = upper(self.blocks.together).T / self.blocks.samples
        self.recorded: Flags = shares > RECORDED * np.quantile(shares, 0.9, axis=1, keepdims=True)  # (pairs, blocks)
        self.pulls = -jackknife(self.blocks, min(lag, LONGEST_SHIFT), self.report)  # (pairs, terms, blocks)
        needed = samples_needed(len(model.space.names), lag) / self.blocks.samples.min()
        self.side_blocks = max(int(np.ceil(needed)), FEWEST_SIDE_BLOCKS)

    def confirmed(self) -> Iterator[tuple[int, int, bool]]:
        """Each pair whose edge is on one side only, its cut, and whether that side is the later one."""
        alike = defaultdict(list)  # pairs with the same two sides share their fits
        for pair in self.pairs.tolist():
            if cut := self._likeliest_cut(pair):
                alike[cut, self.recorded[pair].tobytes()].append(pair)
        for (cut, _), pairs in alike.items():
            self.report()
            earlier = np.arange(len(self.blocks)) < cut
            sides = self.recorded[pairs[0]] & earlier, self.recorded[pairs[0]] & ~earlier
            before, after = (self.blocks.pooled(side.astype(float)) for side in sides)
            appears, goes = _only_in(before, after)
            if switching := [pair for pair in pairs if appears[pair] or goes[pair]]:
                first, second = (Blocks.cut(self.prepared, self.lag, self._rows_of(side)) for side in sides)
                # Any pair might have been tested at any cut.
                risks = difference_p_values((first, second), self.report)[0] * len(self.pairs) * len(self.blocks)
                yield from ((pair, cut, bool(appears[pair])) for pair in switching if risks[pair] <= LEVEL)

    def lasts(self, pair: int, cut: int) -> bool:
        """False if the series clearly begins as it is after the cut, or ends as it was before."""
        places = np.flatnonzero(self.recorded[pair])
        pulls, later = self.pulls[pair][:, places], places >= cut
        before, after = pulls[:, ~later].mean(axis=1), pulls[:, later].mean(axis=1)
        change = after - before
        levels = change @ (pulls - before[:, None]) / (change @ change)  # about 0 before the cut, and 1 after it
        noise = np.diff(levels).std() / np.sqrt(2)
        for from_the_end in (levels[~later], 1 - levels[later][::-1]):
            counts = np.arange(1, len(from_the_end) + 1)
            beyond_halfway = (from_the_end - 0.5).cumsum() / np.sqrt(counts) / noise
            if beyond_halfway[FEWEST_SIDE_BLOCKS - 1 :].max(initial=0) > 2.5:
                return False
        return True

    def time_of(self, pair: int, cut: int) -> object:
        """The row, within two blocks of the cut, at which the later side's model takes over from the earlier's."""
        places = np.flatnonzero(self.recorded[pair])
        earlier, later = places[places < cut], places[places >= cut]
        rows = np.concatenate([self.rows[block] for block in (*earlier[-2:], *later[:2])])
        samples, misfits = self.prepared.lag_vectors(self.lag, rows), []
        for side in (earlier, later):
            moments = self.blocks.pooled(np.bincount(side, minlength=len(self.blocks)))
            polynomial = dual_of(moments).origin().polynomial
            log_det = np.linalg.slogdet(polynomial[:, -len(polynomial) :]).logabsdet
            misfits.append(self.prepared.weights[rows] * ((samples @ polynomial.T) ** 2).sum(axis=1) - 2 * log_det)
        return self.prepared.index[rows[np.cumsum(misfits[0] - misfits[1]).argmin()]]

    def _likeliest_cut(self, pair: int) -> int | None:
        """Where the running sum of the pulls strays furthest, unless chance explains that easily."""
        places = np.flatnonzero(self.recorded[pair])
        counts = np.arange(self.side_blocks, len(places) - self.side_blocks + 1)
        if not len(counts):
            return None
        pulls = self.pulls[pair][:, places]
        # From neighbours' differences, which the switch itself hardly touches.
        steps = np.diff(pulls)
        precision = np.linalg.pinv(steps @ steps.T / (2 * steps.shape[1]), hermitian=True)
        sums = (pulls - pulls.mean(axis=1, keepdims=True)).cumsum(axis=1)[:, counts - 1]
        strays = (sums * (precision @ sums)).sum(axis=0) / (counts * (1 - counts / len(places)))
        if chdtrc(len(pulls), strays.max()) * len(self.pairs) > LEVEL:
            return None
        return int(places[counts[strays.argmax()]])

    def _rows_of(self, side: Flags) -> Integers:
        return np.concatenate([self.rows[block] for block in np.flatnonzero(side)])


def _only_in(before: LagMoments, after: LagMoments) -> tuple[Flags, Flags]:
    """The pairs that have an edge only afterwards, and those that have one only before."""
    sides = before, after
    strengths = np.nan_to_num([complete_strengths(side) for side in sides])
    # What BIC would pay for, less the noise that these strengths are already rid of.
    prices = np.array([[(2 * side.lag + 1) * (np.log(side.samples) - 1) / side.samples] for side in sides])
    # Values that were filled in by the whole series' model carry a trace of the edge to the other side.
    traces = REMNANT * (1 - np.array([upper(side.pair_share) for side in sides]) ** 2) * strengths[::-1]
    faint = strengths < np.maximum(np.maximum(prices, FAINT_STRENGTH), traces)
    gone = faint & (strengths < REMNANT * strengths[::-1]) & (strengths > prices)[::-1]
    return gone[0], gone[1]
