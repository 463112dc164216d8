"""Regression for series whose noise is persistent, stormy and spiky, and has gaps."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from cigraph.numerics import Floats
from cigraph.preparation.columns import hazard, spread, spreads

_PERSISTENCES = np.array([0, 0.7, 0.95])  # channels that share one of these share a factorisation
_CLIP = 3.5  # standard deviations
_STORM_ROWS = 24  # on each side of a row, for its volatility


@dataclass(frozen=True, eq=False)
class Noise:
    """A rough model: in each channel a first-order autoregression, with a volatility that all channels share."""

    persistence: Floats  # (n,), or (1,) for any number of columns
    distances: Floats  # (rows, 1): steps from the row before
    volatility: Floats  # (rows, 1)

    @classmethod
    def of(cls, residuals: Floats, distances: Floats) -> "Noise":
        lost = (spreads(np.diff(residuals, axis=0)) / np.maximum(spreads(residuals), 1e-150)) ** 2 / 2
        calm = cls(_PERSISTENCES[np.digitize(1 - lost, [0.4, 0.85])], distances[:, None], np.ones((len(residuals), 1)))
        squares, seen = calm.innovations(residuals) ** 2, np.isfinite(residuals)
        squares *= seen / np.maximum(squares.mean(axis=0), 1e-300)
        window = np.hanning(2 * _STORM_ROWS + 1)
        total, count = (np.convolve(part.sum(axis=1), window)[_STORM_ROWS:-_STORM_ROWS] for part in (squares, seen))
        variance = (total + 2) / (count + 2)
        return replace(calm, volatility=np.sqrt(np.maximum(variance, np.quantile(variance, 0.25)))[:, None])

    def whitened(self, values: Floats) -> Floats:
        """What is new in each row. One that follows a gap carries less over, and varies more."""
        carry = self.persistence**self.distances
        return (values - carry * np.roll(values, 1, axis=0)) / (np.sqrt(1 - carry**2) * self.volatility)

    def innovations(self, residuals: Floats) -> Floats:
        """The whitened residuals, clipped so that a spike is not smeared over its whole season."""
        innovations = self.whitened(self._bridged(residuals))
        limits = _CLIP * spreads(np.where(np.isnan(residuals), np.nan, innovations))
        return np.clip(innovations, -limits, limits)

    def _bridged(self, residuals: Floats) -> Floats:
        """Gaps filled with what the model expects there, given the readings on either side."""
        filled = np.array(residuals, order="F")
        for column, persistence in zip(filled.T, np.broadcast_to(self.persistence, filled.shape[1]), strict=True):
            gaps, rows = np.flatnonzero(np.isnan(column)), np.flatnonzero(~np.isnan(column))
            places, readings = np.concatenate([[-np.inf], rows, [np.inf]]), np.concatenate([[0], column[rows], [0]])
            after = np.searchsorted(places, gaps)
            left, right = persistence ** (gaps - places[after - 1]), persistence ** (places[after] - gaps)
            column[gaps] = left * (1 - right**2) * readings[after - 1] + right * (1 - left**2) * readings[after]
            column[gaps] /= 1 - (left * right) ** 2
        return filled


def residuals_of(values: Floats, side: Floats, fitted: Floats) -> Floats:
    """Where `side` marks a value as only a limit, the residual is the one expected beyond it."""
    residuals = values - fitted
    for channel in np.flatnonzero(side.any(axis=0)):
        column, limited = residuals[:, channel], side[:, channel] != 0
        outwards = side[limited, channel] * (spread(column[~limited]) or 1)
        column[limited] = outwards * hazard(-column[limited] / outwards)
    return residuals


def robust_fit(
    values: Floats, side: Floats, design: Floats, start: Floats, noise: Noise, report: Callable[[], None]
) -> Floats:
    """Least squares on clipped innovations, from `start` for the first terms. Each round refills the gaps."""
    coefficients = np.vstack([start, np.zeros((design.shape[1] - len(start), values.shape[1]))])
    for persistence in np.unique(noise.persistence):
        channels, shared = (
            np.flatnonzero(noise.persistence == persistence),
            replace(noise, persistence=persistence[None]),
        )
        whitened = shared.whitened(design)
        gram = whitened.T @ whitened
        factor = cho_factor(gram + 1e-7 * len(design) * np.eye(len(gram)), check_finite=False)
        for _ in range(12):
            report()
            fitted = design @ coefficients[:, channels]
            innovations = shared.innovations(residuals_of(values[:, channels], side[:, channels], fitted))
            pull = whitened.T @ innovations
            update = cho_solve(factor, pull, check_finite=False)
            coefficients[:, channels] += update
            channels = channels[(update * pull).sum(axis=0) > 1e-3 * (innovations**2).sum(axis=0)]
            if not len(channels):
                break
    return coefficients
