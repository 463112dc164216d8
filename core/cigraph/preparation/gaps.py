"""The missing values of an autoregressive series, given its readings.

With innovations B [x(t−p), …, x(t)] of variance 1/w(t), the missing values are Gaussian. In time order their precision
matrix is banded, so one banded Cholesky factor gives their mean and draws of their error.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cho_solve_banded, cholesky_banded, lapack

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import hazard
from cigraph.preparation.moments import batches, lag_vectors

_BAND_CELLS = 1 << 19


class Gaps:
    """The cells to fill in `values`, whose first and last `lag` rows hold no gap that a lag vector would have to pass.

    `side` is −1 where the true value is at most the one given in `values`, and 1 where it is at least that.
    `prior` is the precision, for each row, of a pull towards zero.
    """

    def __init__(self, values: Floats, missing: Flags, side: Floats, prior: Floats, lag: int) -> None:
        self.lag = lag
        self.rows, self.channels = np.nonzero(missing)
        self.sides, self.limits = side[missing], values[missing]
        # A Gaussian factor exp(−precision x²/2 + pull x) on each cell stands in for its prior or its limit.
        self.precisions, self.pulls = prior[self.rows], np.zeros(len(self.rows))
        # How many cells, from this one on, share a lag vector with it.
        self.reach = np.searchsorted(self.rows, self.rows + lag, side="right") - np.arange(len(self.rows))

    def fill(
        self, values: Floats, draws: Floats, whitener: Floats, weights: Floats, report: Callable[[], None]
    ) -> None:
        """Update `values` and `draws` in place, given B and w."""
        random = np.random.default_rng(0)
        usual = (whitener**2).reshape(-1, values.shape[1]).sum(axis=0)
        for cells in self._stretches():
            report()
            where = self.rows[cells], self.channels[cells]
            band = self._precision_band(cells, whitener, weights)
            slope = self._slope(cells, values, whitener, weights)
            self._update_limits(cells, values[where], slope, usual[where[1]], band[0])
            band[0] += self.precisions[cells]
            slope += self.precisions[cells] * values[where] - self.pulls[cells]
            factor = cholesky_banded(band, lower=True, overwrite_ab=True, check_finite=False)
            values[where] -= cho_solve_banded((factor, True), slope, check_finite=False)
            if len(draws):
                noise = random.standard_normal((len(slope), len(draws)))
                draws[:, *where] = lapack.dtbtrs(factor, noise, uplo="L", trans="T")[0].T

    def respect_limits(self, values: Floats) -> None:
        beyond = self.sides * (values[self.rows, self.channels] - self.limits) < 0
        values[self.rows[beyond], self.channels[beyond]] = self.limits[beyond]

    def _stretches(self) -> Iterator[slice]:
        """Runs of cells with a band of bounded size, cut where least coupled. Each is solved given the rest."""
        start = 0
        while start < len(self.rows):
            widths = np.maximum.accumulate(self.reach[start : start + _BAND_CELLS // self.reach[start] + 1])
            size = int(np.searchsorted(widths * np.arange(len(widths)), _BAND_CELLS))
            size = max(size, 4 * int(widths[size - 1]))
            if start + size < len(self.rows):
                size -= int(np.argmin(self.reach[start + size // 2 : start + size][::-1]))
            yield slice(start, min(start + size, len(self.rows)))
            start += size

    def _precision_band(self, cells: slice, whitener: Floats, weights: Floats) -> Floats:
        """Entry (a, b) sums w(t) BᵀB[a's place, b's place] over the samples t that hold both cells."""
        rows, channels = self.rows[cells], self.channels[cells]
        count, width = whitener.shape
        reach = np.minimum(self.reach[cells], np.arange(len(rows), 0, -1))
        first = np.repeat(np.arange(len(rows)), reach)
        offset = np.arange(len(first)) - np.repeat(np.cumsum(reach) - reach, reach)
        second = first + offset
        later, apart = rows[second], rows[second] - rows[first]
        # Zeros above BᵀB stand for the samples that the earlier cell has already left.
        gram = np.vstack([np.zeros((width, width)), whitener.T @ whitener]).ravel()
        places = (width + (self.lag - apart) * count + channels[first]) * width + self.lag * count + channels[second]
        entries = np.zeros(len(first))
        for age in range(self.lag + 1):
            entries += weights[age:][later] * gram[places]
            places -= count * (width + 1)
        band = np.zeros((reach.max(), len(rows)), order="F")
        band[offset, first] = entries
        return band

    def _slope(self, cells: slice, values: Floats, whitener: Floats, weights: Floats) -> Floats:
        """The gradient of ½ Σ w(t) |B [x(t−p), …, x(t)]|² in these cells."""
        rows, channels = self.rows[cells], self.channels[cells]
        touched = np.zeros(rows[-1] - rows[0] + self.lag + 1, bool)
        for age in range(self.lag + 1):
            touched[rows - rows[0] + age] = True
        ends = rows[0] + np.flatnonzero(touched)
        innovations = np.vstack(
            [lag_vectors(values, self.lag, batch) @ whitener.T for batch in batches(ends, whitener.shape[1])]
        )
        innovations *= weights[ends, None]
        present = np.diff(rows, prepend=-1) > 0
        # A row is the newest of one sample and the oldest of another, so B's blocks meet the innovations in reverse.
        blocks = np.vstack(np.hsplit(whitener, self.lag + 1)[::-1])
        lasts = np.searchsorted(ends, rows[present]) + self.lag
        slopes = np.vstack(
            [lag_vectors(innovations, self.lag, batch) @ blocks for batch in batches(lasts, len(blocks))]
        )
        return slopes[np.cumsum(present) - 1, channels]

    def _update_limits(self, cells: slice, fills: Floats, slope: Floats, usual: Floats, weighted: Floats) -> None:
        """Match each limited cell's factor to the mean and variance of its conditional law, cut off at the limit.

        That law has the unweighted precision, or a low weight and a far-off fill would feed each other.
        """
        limited: Integers = np.flatnonzero(self.sides[cells])
        at = cells.start + limited
        mean = fills[limited] - slope[limited] / weighted[limited]
        precision, side = usual[limited], self.sides[at]
        margin = np.maximum(side * (mean - self.limits[at]) * np.sqrt(precision), -100)
        push = hazard(margin)
        cut_mean = self.limits[at] + side * (margin + push) / np.sqrt(precision)
        cut_precision = weighted[limited] / (1 - push * (margin + push))
        self.precisions[at] = cut_precision - weighted[limited]
        self.pulls[at] = cut_precision * cut_mean - weighted[limited] * mean
