"""Series whose structure is known."""

import numpy as np
import pandas as pd


def sparse_autoregression(channels, rows, own=0.3, lag=1, seed=0):
    """A series, and its links as (source, target, lag). K x(t) = Σ C_h x(t−h) + noise of covariance K.

    K and each C_h are sparse. `own` is each channel's pull on its next value.
    """
    random = np.random.default_rng(seed)

    def sparse_block(share):
        sizes = random.uniform(0.15, 0.3, (channels, channels)) * random.choice([-1, 1], (channels, channels))
        return sizes * (random.random((channels, channels)) < share) * (1 - np.eye(channels))

    present = np.triu(sparse_block(1.5 / channels))
    present += present.T
    present += np.eye(channels) * max(1, 0.3 - np.linalg.eigvalsh(present)[0])
    pulls = np.array([sparse_block(1 / channels) for _ in range(lag)])
    pulls[0] += own * present
    mixing = np.linalg.inv(present)
    companion = np.eye(channels * lag, k=-channels)
    companion[:channels] = np.hstack(mixing @ pulls)
    pulls *= min(1, 0.97 / np.abs(np.linalg.eigvals(companion)).max()) ** np.arange(1, lag + 1)[:, None, None]

    transition = np.hstack(mixing @ pulls[::-1])
    values = random.standard_normal((rows + 300, channels)) @ np.linalg.cholesky(mixing).T
    for row in range(lag, len(values)):
        values[row] += transition @ values[row - lag : row].ravel()
    links = {(str(a), str(b), 0) for a, b in np.argwhere(np.triu(present, 1))}
    return values[300:], links | {(str(a), str(b), h + 1) for h, b, a in np.argwhere(pulls)}


def independent_series(channels, rows, own, seed=0):
    values = np.random.default_rng(seed).standard_normal((rows + 300, channels))
    for row in range(1, len(values)):
        values[row] += own * values[row - 1]
    return values[300:]


def window_covariance(values, periods):
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    windows = np.hstack([values[start : len(values) - periods + 1 + start] for start in range(periods)])
    return windows.T @ windows / len(windows)


def cross_links(links):
    """Without the links of a channel to its own past, which are easy to find."""
    return {(source, target, lag) for source, target, lag, *_ in links if source != target}


def f1(found, true):
    return 2 * len(found & true) / (len(found) + len(true))


def market_returns(assets, rows, seed=0):
    """Daily returns with one common factor."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((rows, 1)) * np.linspace(0.3, 2, assets) + random.standard_normal((rows, assets))
    days = pd.bdate_range("2020-01-01", periods=rows, name="time")
    return pd.DataFrame(values / 100, days, [f"asset {number}" for number in range(assets)])
