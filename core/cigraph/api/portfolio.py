"""The public way into the portfolio."""

from typing import Any

import numpy as np
import pandas as pd

from cigraph.portfolio.result import Portfolio
from cigraph.portfolio.walk_forward import build
from cigraph.progress import ProgressCallback, silent
from cigraph.public import public
from cigraph.settings.portfolio import PortfolioSettings


@public
def build_portfolio(
    series: pd.DataFrame | np.ndarray, *, progress: ProgressCallback = silent, **options: Any
) -> Portfolio:
    """Find the least volatile mix of assets, and test the method on unseen rows against three simpler ones.

    Parameters
    ----------
    series : DataFrame or 2-D array
        Prices or returns, with a column for each asset.
    progress : callable, optional
        Called with each `Progress`. It may raise `Cancelled`.
    **options
        The fields of `PortfolioSettings`, such as `channels`, `horizon` and `long_only`.

    Returns
    -------
    Portfolio
        The latest `weights`, and the test's `table` and `returns`.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=300)
    >>> round(float(cigraph.build_portfolio(frame / 100, quotes="returns").weights.sum()), 6)
    1.0
    """
    return build(series, PortfolioSettings.from_options(options), progress)
