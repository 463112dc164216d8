"""How many periods a series needs."""

import numpy as np

from cigraph.numerics import Floats
from cigraph.preparation.prepared import Prepared

MAX_LAG = 8
MAX_SIZE = 1000  # of nT; larger problems are solved only on request


def choose_periods(prepared: Prepared) -> int:
    """One more than the order that the corrected AIC gives the complete autoregression.

    With many channels for the rows that model affords no lag at all. Each channel's own past then decides, by BIC.
    """
    n = len(prepared.channels)
    top = min(MAX_LAG, MAX_SIZE // n - 1)
    while top and len(prepared.sample_rows(top)) < max(10 * top, len(prepared.sample_rows(0)) / 2):
        top -= 1
    moments = prepared.moments(top)
    samples = moments.samples

    lags = np.arange(np.clip((samples - n - 2) // (2 * n), 0, top) + 1, dtype=int)
    if len(lags) > 1:
        fits = _innovation_log_dets(moments.shortened(lags[-1]).matrix, n)
        if order := int(np.argmin(fits + n * (samples + n * lags) / (samples - n * lags - n - 1))):
            return order + 1
    own_fits = np.mean(
        [_innovation_log_dets(moments.matrix[channel::n, channel::n], 1) for channel in range(n)], axis=0
    )
    return int(np.argmin(samples * own_fits + np.log(samples) * np.arange(top + 1))) + 1


def _innovation_log_dets(matrix: Floats, n: int) -> Floats:
    """log det of the forecast error's covariance at every order, from one factor of [x(t−1), …, x(t−p), x(t)]."""
    order = np.roll(np.arange(len(matrix))[::-1], -n)
    last_rows = np.linalg.cholesky(matrix[np.ix_(order, order)] + 1e-9 * np.eye(len(matrix)))[-n:]
    unexplained = [last_rows[:, start:] for start in range(0, len(matrix), n)]
    return np.array([np.linalg.slogdet(part @ part.T)[1] for part in unexplained])
