"""Which lags a series can support, and which of them "auto" tries."""

import numpy as np
from scipy.linalg import lapack

from cigraph.errors import DataError
from cigraph.model.scores import FEWEST_SAMPLES, samples_needed
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared
from cigraph.settings.ranking import LARGEST_LAG, Criterion

MOST_CHANNELS = 150
LONGEST_VECTOR = 1400  # n(p+1)
LONGEST_WIDENED_VECTOR = 700
USUAL_LAGS = 8
PENALISED = "use the penalised estimator (the Penalty page, cigraph multiperiod, or fit_multiperiod)"


def check_channel_count(n: int) -> None:
    if n > MOST_CHANNELS:
        raise DataError(f"Graphs are ranked for up to {MOST_CHANNELS} channels, not {n}. Choose fewer, or {PENALISED}.")


def check_lag(prepared: Prepared, lag: int, criterion: Criterion) -> None:
    """Refuse a lag that the series or the limits do not allow."""
    n = len(prepared.channels)
    check_channel_count(n)
    if n * (lag + 1) > LONGEST_VECTOR:
        raise DataError(
            f"With {n} channels the largest lag is {LONGEST_VECTOR // n - 1}, not {lag}. Choose a lower lag."
        )
    have, need = len(prepared.sample_rows(lag)), _bare_minimum(n, lag, criterion)
    if have < need:
        remedies = ["choose a lower lag"] if lag > 1 else []
        if criterion == "aicc":
            remedies.append("rank by BIC, as AICc needs more")
        raise _too_few_rows(n, lag, have, need, remedies)


def usual_lags(prepared: Prepared, criterion: Criterion) -> tuple[int, ...]:
    """1–8, or as many of them as leave three samples for each coefficient of a channel's equation."""
    check_lag(prepared, 1, criterion)
    n, have = len(prepared.channels), len(prepared.sample_rows(1))
    if have < 3 * n:  # just above the bare minimum, noise passes for edges
        raise _too_few_rows(n, 1, have, 3 * n, [])
    return tuple(range(1, _largest_comfortable(prepared, criterion, USUAL_LAGS, LONGEST_VECTOR) + 1))


def wider_lags(prepared: Prepared, criterion: Criterion, lags: tuple[int, ...], wanted: int) -> tuple[int, ...]:
    """The lags up to `wanted`, as far as the rows allow and the search stays quick."""
    largest = _largest_comfortable(prepared, criterion, min(wanted, LARGEST_LAG), LONGEST_WIDENED_VECTOR)
    return tuple(range(lags[0], max(largest, lags[-1]) + 1))


def regular_moments(prepared: Prepared, lag: int) -> LagMoments:
    """The lag moments, unless some channel has no noise of its own: its likelihood would be infinite."""
    moments = prepared.moments(lag)
    factor, failed_row = lapack.dpotrf(moments.matrix, lower=True)
    row = failed_row - 1 if failed_row else int(np.argmin(factor.diagonal()))
    if failed_row or factor[row, row] < 1e-6:
        raise DataError(
            f"The channel '{prepared.channels[row % moments.channel_count]}' follows exactly from the other channels "
            "or from past values, as a copy, a sum, a counter or a pure wave does. Leave it out."
        )
    return moments


def _largest_comfortable(prepared: Prepared, criterion: Criterion, wanted: int, longest_vector: int) -> int:
    n = len(prepared.channels)
    # Where breaks are many, a long lag would score every model on a small part of the rows.
    half = 0 if prepared.settings.plain else len(prepared.sample_rows(0)) / 2
    for lag in range(min(wanted, longest_vector // n - 1), 1, -1):
        if len(prepared.sample_rows(lag)) >= max(half, samples_needed(n, lag), _bare_minimum(n, lag, criterion)):
            return lag
    return 1


def _bare_minimum(n: int, lag: int, criterion: Criterion) -> int:
    parameters = n * (n + 1) // 2 + lag * n * n
    return max(FEWEST_SAMPLES, n * (lag + 2), parameters + 2 if criterion == "aicc" else 0)


def _too_few_rows(n: int, lag: int, have: int, need: int, remedies: list[str]) -> DataError:
    options = ", ".join(["Give a longer series", "choose fewer channels", *remedies])
    return DataError(
        f"Too few rows: {n} channels at lag {lag} need at least {need + lag} rows, and {have + lag} are usable. "
        f"{options}, or {PENALISED}."
    )
