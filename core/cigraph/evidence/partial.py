"""Partial cross-correlations: how two channels move together at each delay, with all others held fixed.

Within a model's lag they come from its inverse spectrum K. Beyond it they come from the series filtered by K, in which
a link that the model lacks shows on its own pair alone. docs/methods/time.md has the derivation.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from cigraph.model.correlation import LONGEST_DELAY, Excerpt, scan_delays
from cigraph.model.filters import Filtered
from cigraph.model.spectra import midpoint_frequencies, transfer_of
from cigraph.numerics import Complexes, Floats, Integers, upper

MOST_CORRELATIONS = 10_000_000  # so that hundreds of channels get a shorter reach
TAIL = 256  # steps, within which a whitening filter dies out


@dataclass(frozen=True, eq=False)
class PartialCorrelations:
    """A row for each pair. Column reach + d sets its first channel beside its second, d steps later, as lined up."""

    filtered: Filtered
    order: int  # of the model
    rows: int
    values: Floats
    beyond: Floats  # the part that the model does not account for; zero up to its order
    errors: Floats
    own_power: Floats  # K's diagonal at `frequencies`: (F, n)

    @classmethod
    def of(cls, filtered: Filtered, polynomial: Floats, longest: int | None = None) -> Self:
        excerpt, n = Excerpt.of(filtered.series), len(polynomial)
        order = polynomial.shape[1] // n - 1
        reach = max(min(excerpt.longest_delay, longest or LONGEST_DELAY, MOST_CORRELATIONS // (2 * n * n)), order, 1)
        scan = scan_delays(excerpt.evened(unshared(excerpt, polynomial)), excerpt.segments, reach)
        transfer = transfer_of(polynomial, fft.rfftfreq(2 * fft.next_fast_len(reach + 24))).astype(np.complex64)
        own_power = np.maximum(np.square(np.abs(transfer)).sum(axis=1), 1e-12)
        transfer /= np.sqrt(own_power)[:, None]
        delays = np.arange(-reach, reach + 1)
        modelled = fft.irfft(upper(transfer.mT @ transfer.conj()), axis=0)[delays]
        beyond = (upper(scan.correlations) - modelled) * (np.abs(delays) > order)[:, None]
        return cls(
            filtered,
            order,
            len(excerpt.values),
            (beyond - modelled).T,
            beyond.T,
            upper(scan.errors).T,
            own_power.astype(float),
        )

    @property
    def reach(self) -> int:
        return self.values.shape[1] // 2

    @property
    def frequencies(self) -> Floats:
        return np.linspace(0, 0.5, len(self.own_power))

    def delays(self, pairs: Integers) -> Integers:
        """Each column's delay in the series before it was lined up: (pairs, 2 reach + 1)."""
        first, second = self.ends(pairs)
        shifts = self.filtered.shifts + self.filtered.inherited
        return np.arange(-self.reach, self.reach + 1) + np.rint(shifts[first] - shifts[second]).astype(int)[:, None]

    def ends(self, pairs: Integers) -> tuple[Integers, Integers]:
        first, second = np.triu_indices(len(self.filtered.shifts), 1)
        return first[pairs], second[pairs]

    def slow_strengths(self, factor: float, reach: int) -> tuple[Floats, Floats]:
        """Each pair's strength in the changes that a step of `factor` keeps, and how much of that chance would give."""
        near = slice(self.reach - reach, self.reach + reach + 1)
        waves = np.exp(2j * np.pi * np.outer(np.arange(2 * reach + 1), midpoint_frequencies(16) / factor))
        chance = np.square(self.errors[:, near]).sum(axis=1)
        return np.square(np.abs(self.values[:, near] @ waves)).mean(axis=1), chance

    def between_news(self, pairs: Integers) -> Floats:
        """With each channel whitened by a causal filter. An effect then shows from its onset on."""
        cepstrum = fft.irfft(np.log(self.own_power), axis=0)
        cepstrum[len(cepstrum) // 2 :] = 0
        return turned(self.values[pairs], np.exp(1j * fft.rfft(cepstrum, axis=0).imag), *self.ends(pairs))

    def without_phase(self, pairs: Integers) -> Floats:
        """With each channel whitened by a filter that delays nothing. Reversing time reverses this exactly."""
        return turned(self.values[pairs], 1 / self.filtered.response(self.frequencies), *self.ends(pairs))


def turned(correlations: Floats, responses: Complexes, first: Integers, second: Integers) -> Floats:
    """Cross-correlations (pairs, …, delays) after each channel has gone through the phase of its response (F, n)."""
    turn = (responses[:, first].conj() * responses[:, second]).T
    turn = np.expand_dims(turn / np.abs(turn), tuple(range(1, correlations.ndim - 1)))
    size = 2 * (len(responses) - 1)
    return fft.irfft(fft.rfft(correlations, size) * turn)[..., : correlations.shape[-1]]


def unshared(excerpt: Excerpt, polynomial: Floats) -> Floats:
    """K applied to the series, over the root of K's diagonal: what the other channels cannot tell of each, whitened."""
    values, (rows, n) = excerpt.values, excerpt.values.shape
    by_lag = polynomial.reshape(n, -1, n)[:, ::-1]
    order = by_lag.shape[1] - 1
    errors = sum(values[order - lag : rows - lag] @ by_lag[:, lag].T for lag in range(order + 1))
    is_whole = excerpt.segments[order:] == excerpt.segments[: rows - order]
    errors = errors * np.sqrt(excerpt.weights[order:] * is_whole)[:, None]
    result = np.zeros((rows, n))
    for lag in range(order + 1):
        result[order - lag : rows - lag] += errors @ by_lag[:, lag]
    if not order:
        return result
    size = fft.next_fast_len(rows + TAIL, real=True)
    products = np.einsum("rli,rki->lki", by_lag, by_lag)
    own = np.array([np.trace(products, lag) * (2 if lag else 1) for lag in range(order + 1)])
    power = np.maximum(fft.rfft(own, size, axis=0).real, 1e-9 * own[0])
    return fft.irfft(fft.rfft(result, size, axis=0) / np.sqrt(power), size, axis=0)[:rows]
