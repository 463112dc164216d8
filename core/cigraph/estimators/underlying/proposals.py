"""Which edges and noise terms to add or drop, by a quadratic model of the misfit with all else refitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve, solve_triangular

from cigraph.estimators.underlying.fitting import damped_factor
from cigraph.estimators.underlying.likelihood import WhittlePoint
from cigraph.estimators.underlying.system import System
from cigraph.model.autoregression.curvature import half_square
from cigraph.numerics import Floats, Integers

NOISE_DOUBT = 0.1  # of a channel's unshared power: how far a noise variance is trusted to move
PAIRS_AT_ONCE = 300


@dataclass(frozen=True, eq=False)
class QuadraticModel:
    """Gains, costs and prices are in units of misfit."""

    point: WhittlePoint
    samples: float

    @cached_property
    def _factor(self) -> Floats:
        point, system = self.point, self.point.system
        information = point.information(system.groups())
        # Noise in a nearly white channel can stand in for its own variance. Left free, it makes any edge look idle.
        unshared = 1 / point.inverse.diagonal(axis1=1, axis2=2).real.max(axis=0)[system.noisy]
        places = np.arange(len(information) - system.noise_count, len(information))
        information[places, places] += 2 / self.samples / (NOISE_DOUBT * unshared) ** 2
        point.whittle.work.spend(len(information) ** 3 / 3 + 100 * information.size)
        return damped_factor(information, 1e-8)

    @cached_property
    def _edge_covariance(self) -> Floats:
        """The inverse information's columns for the edges' parameters."""
        size, count = len(self._factor), self.point.system.links.size
        self.point.whittle.work.spend(2 * size * size * count)
        return cho_solve((self._factor, True), np.eye(size, count), check_finite=False)

    def edge_covariances(self) -> Floats:
        """Each edge's own block: (edges, 2p+1, 2p+1)."""
        links = self.point.system.links
        return _diagonal_blocks(self._edge_covariance[: links.size], links.shape[1])

    def edges_to_drop(self, prices: Floats) -> list[int]:
        """Places among the system's edges, the least missed first."""
        links = self.point.system.links
        return _greedy(self._edge_covariance[: links.size], links, prices, adding=False) if len(links) else []

    def noise_costs(self) -> Floats:
        """What the misfit rises by without each noisy sensor's noise."""
        system = self.point.system
        corner = damped_factor(self.point.information(system.groups()), 1e-8)[
            -system.noise_count :, -system.noise_count :
        ]
        variances = np.square(np.linalg.inv(corner)).sum(axis=0)
        return system.noise[system.noisy] ** 2 / variances / 2

    def without(self, places: list[int]) -> System:
        """The system less these edges, with its other parameters moved to make up for them."""
        system = self.point.system
        rows = np.arange(system.links.size).reshape(system.links.shape)[places].ravel()
        columns = self._edge_covariance[:, rows]
        step = -columns @ np.linalg.lstsq(columns[rows], system.links.ravel()[rows])[0]
        return system.with_vector(system.vector() + step).without_edges(system.edges[places])

    def edges_to_add(self, pairs: Integers, prices: Floats, most: int) -> Integers:
        """Of these absent pairs, those that should earn their price, the best first."""
        point, group = self.point, self.point.system.edge_group(pairs)
        alone = half_square(point.slope([group]).reshape(len(pairs), -1), point.own_information(group)) / prices
        likely = np.argsort(-alone)[:most]
        likely = likely[alone[likely] > 1 / 8]  # refitting the rest can only add to a gain
        if not len(likely):
            return likely
        slopes, explained = self._given_the_rest(pairs[likely])
        information = point.information([point.system.edge_group(pairs[likely])]) - explained.T @ explained
        return pairs[likely][_greedy(information, slopes, prices[likely], adding=True)]

    def absent_pairs(self, pairs: Integers) -> tuple[Floats, Floats]:
        """For each of these pairs alone, its slope (pairs, 2p+1) and its information (pairs, 2p+1, 2p+1)."""
        system, width = self.point.system, self.point.system.links.shape[1]
        slopes, blocks = np.zeros((len(pairs), width)), np.zeros((len(pairs), width, width))
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            part = slice(start, start + PAIRS_AT_ONCE)
            slopes[part], explained = self._given_the_rest(pairs[part])
            by_pair = explained.T.reshape(-1, width, len(explained))
            own = self.point.own_information(system.edge_group(pairs[part]))
            blocks[part] = own * (1 + 1e-9) - by_pair @ by_pair.mT
        return slopes, blocks

    def _given_the_rest(self, pairs: Integers) -> tuple[Floats, Floats]:
        """New edges' slopes once the present parameters are refitted, and the root of the information that takes."""
        point, groups = self.point, self.point.system.groups()
        new = [point.system.edge_group(pairs)]
        explained = solve_triangular(self._factor, point.information(groups, new), lower=True, check_finite=False)
        point.whittle.work.spend(explained.size * (len(explained) + explained.shape[1]))
        slope = point.slope(groups)
        slope[len(slope) - point.system.noise_count :] = 0  # only noise that rests on zero has one
        rest = solve_triangular(self._factor, slope, lower=True, check_finite=False)
        return (point.slope(new) - explained.T @ rest).reshape(len(pairs), -1), explained


def _diagonal_blocks(matrix: Floats, width: int) -> Floats:
    places = np.arange(len(matrix) // width)
    return matrix.reshape(len(places), width, len(places), width)[places, :, places]


def _greedy(matrix: Floats, vectors: Floats, prices: Floats, adding: bool) -> list[int]:
    """Take the group whose ½ vᵀT⁻¹v beats its price by most, condition the others on it, and go on while that pays.

    To add, T is an information and v a slope. To drop, T is a covariance and v the parameters.
    """
    width = vectors.shape[1]
    blocks, vectors = _diagonal_blocks(matrix, width), vectors.copy()
    ridge = 1e-10 * np.abs(blocks) * np.eye(width) + 1e-300 * np.eye(width)
    scaled_so_far, columns_so_far = np.zeros((2, len(matrix), 0))
    chosen: list[int] = []
    while len(chosen) < len(vectors):
        gains = (half_square(vectors, blocks + ridge) - prices) * (1 if adding else -1)
        gains[chosen] = -np.inf
        best = int(gains.argmax())
        if not gains[best] > 0:
            break
        own = slice(best * width, (best + 1) * width)
        column = matrix[own].T - scaled_so_far @ columns_so_far[own].T
        scaled = column @ np.linalg.inv(blocks[best] + ridge[best])
        vectors -= (scaled @ vectors[best]).reshape(-1, width)
        blocks -= scaled.reshape(-1, width, width) @ column.reshape(-1, width, width).mT
        scaled_so_far, columns_so_far = np.hstack([scaled_so_far, scaled]), np.hstack([columns_so_far, column])
        chosen.append(best)
        blocks[chosen] = np.eye(width)
    return chosen
