"""The curves that a baseline is made of. A term is a wave times a slow envelope; drift is an envelope alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike
from scipy.sparse import csc_array

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.periods import FEWEST_REPEATS, MOST_HARMONICS

_DRIFT_DEGREES = [(1, 1), (2, 3), (4, 6), (7, 10), (11, 16)]
_ENVELOPE_DEGREES = [(0, 0), (1, 2), (3, 4), (5, 8)]
_BANDS = [1, 2, 4, 6, 12, 18, 24, 36, 48, 60]  # where the harmonics are cut into groups


@dataclass(frozen=True)
class Group:
    """Terms that join together or not at all."""

    waves: slice
    envelopes: slice


@dataclass(eq=False)
class Family:
    """All terms of one component. Rows at the same phase share their waves, so few need be worked out."""

    name: str
    waves: Floats  # (phases, any)
    phases: Integers  # (rows,)
    envelopes: Floats  # (rows, any)
    groups: list[Group]  # those that may yet join
    chosen: Flags  # (waves, envelopes)
    frequencies: Floats  # of each wave, in turns per row

    @classmethod
    def given(cls, name: str, waves: Floats, phases: Integers) -> Self:
        """Terms that are known to be needed."""
        chosen = np.ones((waves.shape[1], 1), bool)
        return cls(name, waves, phases, np.ones((len(phases), 1)), [], chosen, np.zeros(waves.shape[1]))

    @cached_property
    def _folds(self) -> list[csc_array]:
        """For each envelope, the matrix that weighs the rows by it and sums them by phase."""
        columns, shape = np.arange(len(self.phases) + 1), (len(self.waves), len(self.phases))
        return [csc_array((np.ascontiguousarray(curve), self.phases, columns), shape) for curve in self.envelopes.T]

    def products(self, values: Floats, wanted: Flags) -> Floats:
        """Each term times each column of `values`, as (waves, envelopes, n); only the `wanted` terms are valid."""
        products = np.zeros((*self.chosen.shape, values.shape[1]))
        for envelope, count in _extents(wanted):
            products[:count, envelope] = self.waves[:, :count].T @ (self._folds[envelope] @ values)
        return products

    def combined(self, coefficients: Floats) -> Floats:
        """The sum of the chosen terms, given coefficients in the form of `products`."""
        total = np.zeros((len(self.phases), coefficients.shape[2]))
        for envelope, count in _extents(self.chosen):
            total += self._folds[envelope].T @ (self.waves[:, :count] @ coefficients[:count, envelope])
        return total

    def rough_terms(self, rows: Integers) -> np.ndarray:
        """The chosen terms in single precision, one in each row."""
        waves, envelopes = np.nonzero(self.chosen)
        terms = np.ascontiguousarray(self.waves[self.phases[rows], : waves[-1] + 1].T, np.float32)[waves]
        terms *= np.ascontiguousarray(self.envelopes[rows].T, np.float32)[envelopes]
        return terms


def _extents(terms: Flags) -> Iterator[tuple[int, int]]:
    """Each envelope that has any of these terms, with the number of waves up to its last."""
    for envelope in np.flatnonzero(terms.any(axis=0)):
        yield int(envelope), int(np.flatnonzero(terms[:, envelope])[-1]) + 1


class Terms:
    """Makes the families for one stretch of rows, each of which averages `spacing` steps."""

    def __init__(self, times: Floats, summer: Floats, spacing: int, year: float) -> None:
        # A stray stamp, years from the rest, must not squeeze all other rows into one corner of the envelopes.
        elapsed = np.cumsum(np.minimum(np.diff(times, prepend=times[0]), spacing * len(times) / 10))
        self.span, self.times, self.summer, self.spacing, self.year = elapsed[-1], times, summer, spacing, year
        self.polynomials = legvander(2 * elapsed / self.span - 1, 16) * np.sqrt(2 * np.arange(17) + 1)
        self.taken = np.zeros(1)  # frequencies; where two cycles share a harmonic, it goes to the first

    def drift(self, name: str, wanted: bool, cycles: list[float]) -> Family:
        """The constant, which is always chosen, and polynomials too stiff to stand in for the shortest cycle."""
        repeats = self.span / min(cycles, default=1)
        highest = min(len(self.times) / 12, repeats if repeats >= FEWEST_REPEATS else np.inf)
        degrees = [(first, last) for first, last in _DRIFT_DEGREES if wanted and last <= highest]
        groups = [Group(slice(0, 1), slice(first, last + 1)) for first, last in degrees]
        chosen = np.arange(self.polynomials.shape[1])[None] == 0
        phases = np.zeros(len(self.times), int)
        return Family(name, np.ones((1, 1)), phases, self.polynomials, groups, chosen, np.zeros(1))

    def harmonics(self, name: str, clock: Floats, length: float) -> Family | None:
        harmonics, frequencies = self._new_harmonics(length)
        if self.span < FEWEST_REPEATS * length or not len(harmonics):
            return None
        turns, phases = np.unique(clock % length / length, return_inverse=True)
        powers = np.cumprod(np.broadcast_to(np.exp(2j * np.pi * turns)[:, None], (len(turns), harmonics[-1])), axis=1)
        waves = np.sqrt(2) * np.ascontiguousarray(powers[:, harmonics - 1]).view(float)  # cosine, sine, cosine, …
        envelopes = self._envelopes(length)
        cuts = np.cumsum([0, *(envelope.shape[1] for envelope in envelopes)])
        bands = [0, *(2 * band for band in _BANDS if band < len(harmonics)), waves.shape[1]]
        groups = [Group(slice(*band), slice(*cut)) for band in pairwise(bands) for cut in pairwise(cuts)]
        chosen = np.zeros((waves.shape[1], cuts[-1]), bool)
        return Family(name, waves, phases, np.hstack(envelopes), groups, chosen, frequencies.repeat(2))

    def month_lengths(self, name: str, days: ArrayLike) -> Family:
        """Monthly sums all grow with the days in the month. That pattern is strongest at five turns a year."""
        lengths = np.asarray(days, float)
        wave = (lengths - lengths.mean()) / (lengths.std() or 1)
        rows, groups = np.arange(len(wave)), [Group(slice(0, 1), slice(0, 1))]
        return Family(
            name, wave[:, None], rows, np.ones((len(wave), 1)), groups, np.zeros((1, 1), bool), np.array([5 / 12])
        )

    def _new_harmonics(self, length: float) -> tuple[Integers, Floats]:
        """Those that differ from all before. Above half the sampling rate, a harmonic shows at a lower frequency."""
        most = MOST_HARMONICS if self.spacing == 1 else min(int(length / self.spacing / 2), MOST_HARMONICS)
        harmonics = np.arange(1, most + 1)
        frequencies = np.abs((harmonics * self.spacing / length + 0.5) % 1 - 0.5)
        earlier = np.concatenate([self.taken, frequencies])
        alike = np.abs(frequencies[:, None] - earlier) <= 0.5 * self.spacing / self.span
        new = ~np.tril(alike, len(self.taken) - 1).any(axis=1)
        self.taken = np.concatenate([self.taken, frequencies[new & (2 * harmonics * self.spacing <= length)]])
        return harmonics[new], frequencies[new]

    def _envelopes(self, length: float) -> list[Floats]:
        degrees = [(first, last) for first, last in _ENVELOPE_DEGREES if 3 * last <= self.span / length]
        envelopes = [self.polynomials[:, first : last + 1] for first, last in degrees]
        if length < self.year < self.span / 1.5:  # over a shorter span, the polynomials follow the seasons
            for harmonic in (1, 2):
                angles = 2 * np.pi * harmonic * self.times / self.year
                envelopes.append(np.sqrt(2) * np.column_stack([np.cos(angles), np.sin(angles)]))
        if np.ptp(self.summer) > 0:
            envelopes.append(((self.summer - self.summer.mean()) / self.summer.std())[:, None])
        return envelopes
