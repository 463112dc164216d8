"""Which terms a baseline gets. They join in groups, and only when they stand out from the noise at their frequency.

All channels get the same terms, so that relations among them survive.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import fft

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.columns import medians
from cigraph.preparation.periods import noise_levels
from cigraph.preparation.regression import Noise, residuals_of, robust_fit
from cigraph.preparation.terms import Family, Group

_TERM_SHARE = 0.2  # of the rows; an overfitted profile makes false edges of its own
_MOST_TERMS = 1500
_ATTEMPTS = 4
_NEXT_BINS = 9
# What a group must explain, in multiples of what noise would. A proven cycle's details are likely to be real.
_FIRST_PRICE, _LATER_PRICE = 2.2, 1.4


@dataclass(frozen=True, eq=False)
class Selection:
    coefficients: dict[Family, Floats]  # (waves, envelopes, n)
    stood_out: dict[str, Flags]  # by the family's name: the channels for whose sake it was chosen


def select_terms(
    values: Floats,
    side: np.ndarray,
    distances: Floats,
    resting: Flags,
    families: list[Family],
    first: list[Family],
    report: Callable[[], None],
) -> Selection:
    """The first family begins with the constant. Those in `first` were seen in the spectrum, and pick first."""
    values = np.where(np.isfinite(values).any(axis=0), values, 0)
    count = values.shape[1]
    changes = np.count_nonzero(np.abs(np.diff(values, axis=0)) > 0, axis=0)
    coefficients = {family: np.zeros((*family.chosen.shape, count)) for family in families}
    coefficients[families[0]][0, 0] = medians(values)
    fitted = np.tile(coefficients[families[0]][0, 0], (len(values), 1))
    stood_out = defaultdict[str, Flags](lambda: np.zeros(count, bool))
    if any(family.chosen.any() for family in families[1:]):
        noise = Noise(residuals_of(values, side, fitted), distances, resting)
        robust_fit(values, side, fitted, coefficients, noise, report)
    for attempt in range(_ATTEMPTS + bool(first)):
        report()
        residuals = residuals_of(values, side, fitted)
        noise = Noise(residuals, distances, resting)
        merits = _merits(families, noise.innovations(residuals) / noise.volatility, changes, set(stood_out))
        # Until strong cycles are out, they leak into every envelope and into the harmonics of other cycles.
        steady = [merit for merit in merits if merit[1].envelopes.start == 0 or merit[0] is families[0]]
        if attempt == 0:
            merits = [merit for merit in steady if merit[0] in first] or steady or merits
        elif attempt == 1 and first:
            merits = steady or merits
        room = min(_TERM_SHARE * len(values), _MOST_TERMS) - sum(family.chosen.sum() for family in families)
        joined = False
        for family, group, merit in merits:
            terms = family.chosen[group.waves, group.envelopes]
            if terms.size <= room:
                terms[:], joined = True, True
                room -= terms.size
                family.groups.remove(group)
                stood_out[family.name] |= merit > (1 if family.name not in stood_out else _FIRST_PRICE / _LATER_PRICE)
        if not joined:
            break
        robust_fit(values, side, fitted, coefficients, noise, report)
    return Selection(coefficients, dict(stood_out))


def _merits(
    families: list[Family], innovations: Floats, changes: Integers, proven: set[str]
) -> list[tuple[Family, Group, Floats]]:
    """The groups that earn their price in some channel, best first, with each channel's gain in units of that price."""
    rows, count = innovations.shape
    power = np.abs(fft.rfft(innovations, axis=0)) ** 2 / rows
    innovations = np.ascontiguousarray(innovations)
    earning = []
    for family in (family for family in families if family.groups):
        bins, wave_bins = np.unique(np.rint(family.frequencies * rows).astype(int), return_inverse=True)
        noise = np.maximum(noise_levels(power, bins, 15), noise_levels(power, bins, min(60, max(15, rows // 8))))
        gains = family.products(innovations, ~family.chosen) ** 2 / (rows * noise[wave_bins, None])
        gains *= changes >= rows * family.frequencies[0] / 2  # a few events always line up with some harmonic
        price = _LATER_PRICE if family.name in proven else _FIRST_PRICE
        for group in family.groups:
            part = gains[group.waves, group.envelopes]
            if not family.frequencies[0]:
                part = part * noise[0] / _just_faster(power, group)
            merit = part.sum(axis=(0, 1)) / (price * (part[..., 0].size + np.log(rows * count)))
            if merit.max() > 1:
                earning.append((family, group, merit))
    return sorted(earning, key=lambda entry: -entry[2].max())


def _just_faster(power: Floats, drift: Group) -> Floats:
    """The power just above these polynomials' frequencies. A trend ends abruptly; slow changes go on, and must stay."""
    first = (drift.envelopes.stop - 1) // 2 + 2
    above = power[first : first + _NEXT_BINS]
    return np.maximum(np.median(above, axis=0) / np.log(2), above.mean(axis=0)) + 1e-300
