"""The direct link between two groups of channels, with all other channels held fixed.

Its strength is 1 − det K / (det K_AA · det K_BB) for the two groups' block of the inverse spectrum K, averaged over
frequency. For two single channels that is their squared partial coherence. docs/methods.md describes the test.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from cigraph.evidence.one_step import complete_fit
from cigraph.evidence.partial import unshared
from cigraph.evidence.significance import CONFIDENT
from cigraph.model.base import Model
from cigraph.model.correlation import Excerpt
from cigraph.model.spectra import inverse_spectrum, midpoint_frequencies
from cigraph.numerics import Complexes, Floats
from cigraph.work import Work

FREQUENCIES = midpoint_frequencies(32)
STRETCHES, SHORTEST_STRETCH = 60, 6
SAMPLES_PER_COEFFICIENT = 4  # of one channel's equation; with fewer, the test is not to be trusted

Group = Sequence[str]


class BlockLink(NamedTuple):
    strength: float  # less what chance alone would give
    p_value: float = np.nan
    bound: float = np.nan  # an upper confidence limit on the strength


class BlockLinks:
    """The links between groups at one model's own step.

    They come from the model with every edge, since a search may drop each of many weak edges that count together.
    An underlying network, or a series too short for that, gives its own strengths and no test.
    """

    def __init__(self, model: Model, is_measured: bool, work: Work) -> None:
        self.model = model
        self.order = model.estimate.order
        coefficients = len(model.space.names) * (self.order + 1)
        has_rows = model.samples >= max(SAMPLES_PER_COEFFICIENT * coefficients, 10 * SHORTEST_STRETCH)
        complete = complete_fit(model, work) if is_measured and has_rows else None
        self.is_tested = complete is not None
        if complete is None:
            self.inverse = model.estimate.inverse_spectrum(FREQUENCIES)
            return
        self.inverse = inverse_spectrum(complete.polynomial, FREQUENCIES)
        excerpt = Excerpt.of(model.series)
        self.unshared = excerpt.evened(unshared(excerpt, complete.polynomial))
        self.optimism = model.samples / (model.samples - coefficients)  # a fit's own errors are too small

    def between(self, first: Group, second: Group) -> BlockLink:
        a, b = ([self.model.space.names.index(name) for name in group] for group in (first, second))
        information = self._log_det(a) + self._log_det(b) - self._log_det(a + b)
        if not self.is_tested:
            return BlockLink(float(-np.expm1(-information).mean()))
        sums = _sums_by_stretch(_decorrelated(self.unshared[:, a]), _decorrelated(self.unshared[:, b]), self.order)
        centred = sums - sums.mean(axis=0)
        spare = len(sums) - 1
        spread = np.linalg.eigvalsh(centred @ centred.T).clip(1e-300) * len(sums) / spare * self.optimism
        # Without a link, the information is close to a multiple of a chi-square. Huynh and Feldt give its freedom.
        rough = 1 / np.square(spread / spread.sum()).sum()
        freedom = np.clip((len(sums) * rough - 2) / max(spare - rough, 1e-9), 1, sums.shape[1])
        recorded = max(self.model.moments.pair_share[np.ix_(a, b)].mean(), 1 / self.model.samples)
        chance = spread.sum() / recorded  # the mean information between groups that have no link
        p_value = fdtrc(freedom, freedom * spare, max(information.mean(), 0) / chance)
        strength = max(float(-np.expm1(chance - information).mean()), 0.0) if chance < 1 else 0.0
        error = np.sqrt((2 * chance**2 + 4 * strength * chance) / freedom)
        return BlockLink(strength, float(p_value), min(strength + CONFIDENT * error + chance / freedom, 1.0))

    def _log_det(self, places: list[int]) -> Floats:
        block: Complexes = self.inverse[:, places][:, :, places]
        return np.linalg.slogdet(block)[1]


def _decorrelated(values: Floats) -> Floats:
    """Uncorrelated columns of unit length, so that no mixture of a group's channels counts for more than another."""
    levels, directions = np.linalg.eigh(values.T @ values)
    return values @ (directions / np.sqrt(levels.clip(1e-9)))


def _sums_by_stretch(first: Floats, second: Floats, reach: int) -> Floats:
    """Each stretch's part of every cross-correlation between the groups, at delays of up to `reach` either way."""
    count = min(STRETCHES, len(first) // SHORTEST_STRETCH)
    length = math.ceil(len(first) / count)
    count = math.ceil(len(first) / length)
    rows = count * length
    early = np.pad(first, [(0, rows - len(first)), (0, 0)]).reshape(count, length, -1)
    late = np.pad(second, [(reach, rows - len(second) + reach), (0, 0)])
    sums = [early.mT @ late[delay : delay + rows].reshape(count, length, -1) for delay in range(2 * reach + 1)]
    return np.stack(sums, axis=1).reshape(count, -1)
