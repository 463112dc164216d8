"""Regression for series whose noise is persistent, stormy and spiky, and has gaps."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from cigraph.numerics import Flags, Floats
from cigraph.preparation.columns import hazard, spread, spreads
from cigraph.preparation.terms import Family

_PERSISTENCES = np.array([0, 0.7, 0.95])  # channels that share one of these share a factorisation
_CLIP = 3.5  # standard deviations
_STORM_ROWS = 24  # on each side of a row, for its volatility
_ROUNDS = 12
_CHUNK_ROWS = 1024


class Noise:
    """A rough model: in each channel a first-order autoregression, with a volatility that all channels share.

    `distances` are the steps from the row before. The changes of `resting` channels are neither spikes nor storms.
    """

    def __init__(self, residuals: Floats, distances: Floats, resting: Flags) -> None:
        self.resting, self.seen = resting, np.isfinite(residuals)
        lost = (self._sizes(np.diff(residuals, axis=0)) / np.maximum(self._sizes(residuals), 1e-150)) ** 2 / 2
        self.kinds = np.digitize(1 - lost, [0.4, 0.85])
        self.persistence = _PERSISTENCES[self.kinds]
        # A row that follows a gap carries less over, and varies more. These have a column for each persistence.
        self.carries = _PERSISTENCES ** distances[:, None]
        self.gains = 1 / np.sqrt(1 - self.carries**2)
        self._carry, self._gain = self.carries[:, self.kinds], self.gains[:, self.kinds]
        self.volatility = self._volatility(self.innovations(residuals))[:, None]
        self.gains /= self.volatility
        self._gain /= self.volatility

    def _sizes(self, values: Floats) -> Floats:
        sizes = spreads(values)
        sizes[self.resting] = np.sqrt(np.mean(np.nan_to_num(values[:, self.resting]) ** 2, axis=0))
        return sizes

    def _volatility(self, innovations: Floats) -> Floats:
        squares, counted = innovations**2, self.seen & ~self.resting
        squares *= counted / np.maximum(squares.mean(axis=0), 1e-300)
        taper = np.hanning(2 * _STORM_ROWS + 1)
        total, count = (np.convolve(part.sum(axis=1), taper)[_STORM_ROWS:-_STORM_ROWS] for part in (squares, counted))
        variance = (total + 2) / (count + 2)
        return np.sqrt(np.maximum(variance, np.quantile(variance, 0.25)))

    def innovations(self, residuals: Floats) -> Floats:
        """What is new in each row, clipped so that a spike is not smeared over its whole season."""
        complete = self.seen.all()
        filled = residuals if complete else self._bridged(residuals)
        innovations = filled - self._carry * np.roll(filled, 1, axis=0)
        innovations *= self._gain
        limits = _CLIP * spreads(innovations if complete else np.where(self.seen, innovations, np.nan))
        limits[self.resting] = np.inf
        return np.clip(innovations, -limits, limits, out=innovations)

    def traced_back(self, innovations: Floats) -> Floats:
        """The transpose of the whitening, so that terms need not be whitened to be multiplied with innovations."""
        scaled = innovations * self._gain
        return np.ascontiguousarray(scaled - np.roll(self._carry * scaled, -1, axis=0))

    def _bridged(self, residuals: Floats) -> Floats:
        """Gaps filled with what the model expects there, given the readings on either side."""
        filled = np.array(residuals, order="F")
        for column, seen, persistence in zip(filled.T, self.seen.T, self.persistence, strict=True):
            gaps, rows = np.flatnonzero(~seen), np.flatnonzero(seen)
            places, readings = np.concatenate([[-np.inf], rows, [np.inf]]), np.concatenate([[0], column[rows], [0]])
            after = np.searchsorted(places, gaps)
            left, right = persistence ** (gaps - places[after - 1]), persistence ** (places[after] - gaps)
            column[gaps] = left * (1 - right**2) * readings[after - 1] + right * (1 - left**2) * readings[after]
            column[gaps] /= 1 - (left * right) ** 2
        return filled


def residuals_of(values: Floats, side: np.ndarray, fitted: Floats) -> Floats:
    """Where `side` marks a value as only a limit, the residual is the one expected beyond it."""
    residuals = np.subtract(values, fitted, order="F")
    for channel in np.flatnonzero(side.any(axis=0)):
        column, limited = residuals[:, channel], side[:, channel] != 0
        outwards = side[limited, channel] * (spread(column[~limited]) or 1)
        column[limited] = outwards * hazard(-column[limited] / outwards)
    return residuals


def robust_fit(
    values: Floats,
    side: np.ndarray,
    fitted: Floats,
    coefficients: dict[Family, Floats],
    noise: Noise,
    report: Callable[[], None],
) -> None:
    """Least squares on clipped innovations. It moves `fitted` and `coefficients` on from where they are."""
    families = [family for family in coefficients if family.chosen.any()]
    cuts = np.cumsum([family.chosen.sum() for family in families])[:-1]
    factors = _rough_factors(families, noise, report)
    moving = np.ones(values.shape[1], bool)
    for _ in range(_ROUNDS):
        report()
        innovations = noise.innovations(residuals_of(values, side, fitted))
        traced = noise.traced_back(innovations)
        pull = np.vstack([family.products(traced, family.chosen)[family.chosen] for family in families])
        update = np.zeros(pull.shape)
        for kind, factor in factors.items():
            channels = moving & (noise.kinds == kind)
            update[:, channels] = cho_solve(factor, pull[:, channels], check_finite=False)
        for family, part in zip(families, np.split(update, cuts), strict=True):
            change = np.zeros(coefficients[family].shape)
            change[family.chosen] = part
            coefficients[family] += change
            fitted += family.combined(change)
        moving &= (update * pull).sum(axis=0) > 1e-3 * (innovations**2).sum(axis=0)
        if not moving.any():
            return


def _rough_factors(families: list[Family], noise: Noise, report: Callable[[], None]) -> dict[int, tuple[Floats, bool]]:
    """The Cholesky factor of the whitened terms' products, for each persistence in use.

    Single precision halves the cost. The factor only sets the pace of the rounds, not where they lead.
    """
    size, count = sum(family.chosen.sum() for family in families), len(noise.gains)
    grams = {int(kind): np.zeros((size, size)) for kind in np.unique(noise.kinds)}
    for start in range(0, count, _CHUNK_ROWS):
        report()
        rows = np.arange(start - 1, min(start + _CHUNK_ROWS, count))
        terms = np.vstack([family.rough_terms(rows) for family in families])
        for kind, gram in grams.items():
            whitened = terms[:, :-1] * -noise.carries[rows[1:], kind].astype(np.float32)
            whitened += terms[:, 1:]
            whitened *= noise.gains[rows[1:], kind].astype(np.float32)
            gram += whitened @ whitened.T
    for gram in grams.values():
        gram[np.diag_indices(size)] += 1e-4 * gram.diagonal() + 1e-7 * gram.diagonal().max()
    return {kind: cho_factor(gram, overwrite_a=True, check_finite=False) for kind, gram in grams.items()}
