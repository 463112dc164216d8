"""Tigramite's PCMCI+, as it ships or with a quicker way to the same partial correlation tests."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI

Nodes = list[tuple[int, int]]  # a channel, and its offset in time


class QuickParCorr(ParCorr):
    """ParCorr regresses on all rows for every test. One correlation matrix gives the same statistics."""

    def __init__(self, series: pd.DataFrame, lag: int) -> None:
        super().__init__()
        shifted = pd.concat([series.shift(back) for back in range(2 * lag + 1)], axis=1).dropna()
        self.correlations = np.corrcoef(shifted.to_numpy().T)
        self.rows, self.channels = len(shifted), series.shape[1]

    def run_test(self, X: Nodes, Y: Nodes, Z: Nodes, alpha_or_thres: float, **_: Any) -> tuple[float, float, bool]:
        places = [channel - offset * self.channels for channel, offset in dict.fromkeys([*X, *Y, *Z])]
        inverse = np.linalg.inv(self.correlations[np.ix_(places, places)])
        correlation = -inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1])
        freedom = self.rows - len(places)
        p_value = 2 * stdtr(freedom, -abs(correlation) * np.sqrt(freedom / (1 - correlation**2)))
        return correlation, p_value, p_value <= alpha_or_thres


def pcmci_plus(series: pd.DataFrame, lag: int, test: ParCorr | None = None, **options: Any) -> dict[str, np.ndarray]:
    test = test or QuickParCorr(series, lag)
    return PCMCI(DataFrame(series.to_numpy()), test).run_pcmciplus(tau_max=lag, pc_alpha=0.01, **options)
