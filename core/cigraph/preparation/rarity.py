"""How much evidence rare events carry.

A Gaussian likelihood counts rows. For two channels that mostly rest, the evidence lies in a few coincidences, and two
of those are easily chance. Such a pair's samples therefore count for less, just as filled-in values do.
"""

import numpy as np
from scipy.special import lambertw

from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.moments import lag_vectors

OWN_LAG = 2


def evidence_shares(values: Floats, observed: Flags, weights: Floats, ends: Integers) -> Floats:
    """For each pair of these channels, the share of a Gaussian likelihood ratio that can be trusted."""
    news = np.column_stack([_innovations(column, weights, ends) for column in values.T]) * observed[ends]
    news /= np.sqrt(np.mean(news**2, axis=0)).clip(1e-150)
    price = np.log(len(news))  # of one coefficient
    return np.minimum(_share_by_count(news, 3 * price), _share_by_timing(news, 2 * price))


def _innovations(column: Floats, weights: Floats, ends: Integers) -> Floats:
    samples = lag_vectors(column[:, None], OWN_LAG, ends) * np.sqrt(weights[ends, None])
    gram = samples.T @ samples
    return samples[:, -1] - samples[:, :-1] @ np.linalg.lstsq(gram[:-1, :-1], gram[:-1, -1])[0]


def _share_by_count(news: Floats, price: float) -> Floats:
    """Coincidences of unrelated events are Poisson, and that tail is much heavier than the Gaussian one.

    A channel's kurtosis is the number of rows per event. With λ coincidences expected and λ(1 + u) seen, the Poisson
    ratio is 2λ((1 + u) log(1 + u) − u) and the Gaussian one λu². They are compared at the price of an edge.
    """
    rows_per_event = (np.mean(news**4, axis=0) - 3).clip(1e-2)
    expected = len(news) / np.outer(rows_per_event, rows_per_event)
    excess = np.exp(1 + lambertw((price / (2 * expected) - 1) / np.e).real) - 1
    return np.minimum(price / (expected * excess**2), 1)


def _share_by_timing(news: Floats, price: float) -> Floats:
    """Channels that can change only at the same moments, as on one logger's updates, correlate more by chance.

    That variance is the mean of a²(b − ra)², for a and b given all other channels. A correlation that is clear even so
    shows a true link, which is then why they change together.
    """
    rows, count = news.shape
    news = news @ np.linalg.inv(news.T @ news / rows + 1e-6 * np.eye(count))
    news /= np.sqrt(np.mean(news**2, axis=0)).clip(1e-150)
    squares = news**2
    correlation, both = news.T @ news / rows, squares.T @ squares / rows
    skewed, fourth = (squares * news).T @ news / rows, np.mean(squares**2, axis=0)[:, None]
    unexplained = (1 - correlation**2).clip(1e-6)
    growth = (both - 2 * correlation * skewed + correlation**2 * fourth) / unexplained
    growth = np.maximum(np.minimum(growth, growth.T), 1)
    return np.where(rows * correlation**2 / (unexplained * growth) > price, 1, 1 / growth)
