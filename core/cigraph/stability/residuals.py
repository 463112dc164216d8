"""A model's one-step errors, and the portmanteau test that they are white."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, ndtri

from cigraph.model.autoregression.dual import transition_of
from cigraph.model.base import Model
from cigraph.model.correlation import Excerpt, scan_delays
from cigraph.model.space import Pair
from cigraph.numerics import Floats, Integers
from cigraph.preparation.prepared import Prepared

EXTRA_LAGS = 10
ENOUGH_SAMPLES = 500
SLIGHT_CORRELATION = 0.15
LEVEL, FALSE_ECHO = 0.05, 1e-3
LONGEST_CYCLE = 100  # rows


@dataclass(frozen=True)
class Whiteness:
    """`statistic` and `p_value` are Hosking's. The robust one stays valid when calm and stormy periods alternate."""

    lags: int
    statistic: float
    degrees_of_freedom: int
    p_value: float
    robust_p_value: float
    largest_correlation: float
    largest_between: Pair  # the earlier channel, then the later
    largest_at: int  # steps apart
    largest_by_lag: tuple[float, ...]  # in size, from one step apart
    clear_correlation: float  # a size that is neither slight nor, among so many correlations, chance
    patterned: tuple[str, ...]  # a few channels without which no clear correlation would be left


def preferably_complete(prepared: Prepared, lag: int, ends: Integers) -> Integers:
    """The samples without a filled-in value, which has seen the future, unless that leaves too few."""
    complete = np.intersect1d(ends, prepared.sample_rows(lag, np.asarray(prepared.observed.all(axis=1))))
    return complete if len(complete) >= min(len(ends) / 2, ENOUGH_SAMPLES) else ends


def forecast_errors(prepared: Prepared, polynomial: Floats, ends: Integers) -> Floats:
    """Filled-in values get their share of noise back; they would otherwise be too easy to forecast."""
    values = prepared.values + prepared.draws[:1].sum(axis=0)
    n, errors, transition = len(polynomial), values[ends], transition_of(polynomial)
    lag = transition.shape[1] // n
    for place in range(lag):
        errors -= values[ends - lag + place] @ transition[:, place * n : (place + 1) * n].T
    return errors


def whiteness_of(model: Model) -> Whiteness:
    """Q = N Σ_k ‖C_k‖² N/N_k, with C_k the covariance of the whitened errors k steps apart, from N_k pairs of rows."""
    prepared, n, order = model.series, len(model.estimate.polynomial), model.estimate.order
    every = prepared.sample_rows(order)
    ends = preferably_complete(prepared, order, every)
    cycle = prepared.cycle_rows if (prepared.cycle_rows or 0) <= LONGEST_CYCLE else None
    errors, used = np.zeros_like(prepared.values), np.zeros(len(prepared.values))
    errors[ends] = forecast_errors(prepared, model.estimate.polynomial, ends)
    errors[ends] = (errors[ends] - errors[ends].mean(axis=0)) * np.sqrt(prepared.weights[ends, None])
    errors *= prepared.observed
    used[ends] = 1
    lags = max(min(max(order + EXTRA_LAGS, cycle or 0), len(ends) // 5), order + 1, _furthest_echo(prepared, errors))

    def lagged_sums(values: Floats) -> Floats:
        """(lags, earlier channel, later channel), never across a break."""
        unbroken = (prepared.segments[:-k] == prepared.segments[k:] for k in range(1, lags + 1))
        return np.stack([(values[:-k].T * same) @ values[k:] for k, same in enumerate(unbroken, 1)])

    white = errors @ np.linalg.inv(np.linalg.cholesky(errors.T @ errors / len(ends))).T
    squares, counts = lagged_sums(white) ** 2, lagged_sums(used[:, None])
    statistic = float((squares / np.maximum(counts, 1)).sum())
    robust = float((squares / np.maximum(lagged_sums(white**2), 1e-300)).sum())
    # The parameters for the same time, one for each channel and edge, whiten nothing.
    fitted = max(model.parameters - n - int((~model.estimate.absent).sum()), 0)
    # Fitting has whitened these samples only so far as it was done on them.
    freedom = max(round(n * n * np.count_nonzero(counts) - fitted * len(ends) / len(every)), 1)
    correlations = lagged_sums(errors / np.linalg.norm(errors, axis=0))
    place = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    sizes = np.abs(correlations)
    clear = max(SLIGHT_CORRELATION, float(-ndtri(LEVEL / 2 / sizes.size) / np.sqrt(len(ends))))
    return Whiteness(
        lags=lags,
        statistic=statistic,
        degrees_of_freedom=freedom,
        p_value=float(chdtrc(freedom, statistic)),
        robust_p_value=float(chdtrc(freedom, robust)),
        largest_correlation=float(correlations[place]),
        largest_between=(prepared.channels[place[1]], prepared.channels[place[2]]),
        largest_at=int(place[0]) + 1,
        largest_by_lag=tuple(sizes.max(axis=(1, 2)).tolist()),
        clear_correlation=clear,
        patterned=tuple(prepared.channels[channel] for channel in _covering(sizes.max(axis=0), clear)),
    )


def _furthest_echo(prepared: Prepared, errors: Floats) -> int:
    """The delay of the largest clear correlation, however long, or zero. The test must reach that far to see it."""
    excerpt = Excerpt.of(replace(prepared, values=errors))
    scan = scan_delays(excerpt.evened(excerpt.values), excerpt.segments, max(excerpt.longest_delay, 1))
    sizes, chance = np.abs(scan.correlations[scan.reach + 1 :]), scan.errors[scan.reach + 1 :]
    clear = sizes * (sizes >= np.maximum(SLIGHT_CORRELATION, -ndtri(FALSE_ECHO / sizes.size) * chance))
    return int(clear.max(axis=(1, 2)).argmax()) + 1 if clear.any() else 0


def _covering(sizes: Floats, level: float) -> list[int]:
    """Channels that between them take part in every size from `level` up, the most involved first."""
    excess, chosen = np.where(sizes >= level, sizes**2, 0), []
    while excess.any():
        channel = int((excess.sum(axis=0) + excess.sum(axis=1)).argmax())
        excess[channel] = excess[:, channel] = 0
        chosen.append(channel)
    return chosen
