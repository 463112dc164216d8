"""Local search over the edges of a system, with a record of every system that it fits."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cigraph.estimators.underlying.fitting import fit_system, valid_start
from cigraph.estimators.underlying.likelihood import Whittle, WhittlePoint
from cigraph.estimators.underlying.proposals import QuadraticModel
from cigraph.estimators.underlying.shares import driver_reaches, leverages
from cigraph.estimators.underlying.system import System
from cigraph.model.autoregression.curvature import half_square
from cigraph.model.scores import Scoring
from cigraph.numerics import Flags, Floats

CHANNELS_PER_DRIVER = 4
MOST_LEVERAGE = 0.5  # of one channel on the drivers, above the mean
BATCHES_AT_FIRST = 6  # of edges that come or go, while their number is capped
SMALL = 12  # channels; up to here a further start costs little


class Trial(NamedTuple):
    score: float
    misfit: float
    system: System
    is_narrow: bool


@dataclass(eq=False)
class EdgeSearch:
    whittle: Whittle
    scoring: Scoring
    forbidden: Flags  # (pairs,)
    free: Flags  # (pairs,)
    limit: float  # of the work; moves end here, wherever they are
    most_edges: float = np.inf
    tried: dict[bytes, Trial] = field(default_factory=dict)

    @property
    def tired(self) -> bool:
        return self.whittle.work.done > self.limit

    @property
    def _is_small(self) -> bool:
        return self.scoring.channel_count <= SMALL

    def score(self, point: WhittlePoint) -> float:
        system = point.system
        return self.scoring.score_with(len(system.vector()), point.misfit, system.lag, system.absent)

    def leaders(self, chosen: System | None = None) -> list[Trial]:
        """The best first. A narrow driver counts only if the search has `chosen` such drivers for want of better."""
        shape = chosen and chosen.loadings.shape
        fit = [trial for trial in self.tried.values() if not trial.is_narrow or trial.system.loadings.shape == shape]
        distinct: dict[bytes, Trial] = {}
        for trial in sorted(fit, key=lambda trial: trial.score):
            system = trial.system
            distinct.setdefault(np.append(system.absent, [system.lag, system.driver_count]).tobytes(), trial)
        return list(distinct.values())

    def fit(self, system: System, rounds: int = 3, precision: float = 1.0) -> WhittlePoint:
        """To within about `precision` score points for each channel."""
        tolerance = precision * self.scoring.channel_count / self.scoring.samples
        point = fit_system(valid_start(self.whittle, system), tolerance, rounds)
        self._record(point)
        return point

    def best_graph(self, point: WhittlePoint) -> WhittlePoint:
        """Drop and add batches of edges while that helps."""
        for _ in range(30 if self.most_edges == np.inf or self._is_small else BATCHES_AT_FIRST):
            model = QuadraticModel(point, self.scoring.samples)
            better = self._with_fewer_edges(model) or self._with_more_edges(model)
            if better is None:
                break
            point = better
            if self.tired:
                break
        return point

    def try_neighbours(self, point: WhittlePoint, count: int) -> None:
        """Fit the graphs one edge away that should score best, so that they can be listed."""
        system, changes = point.system, self.predicted_changes(point)
        for pair in np.flatnonzero(self.free)[np.argsort(changes[self.free])][:count]:
            if not self.tired:
                flip = system.with_edges if system.absent[pair] else system.without_edges
                self.fit(flip(np.array([pair])), rounds=2, precision=0.02)

    def predicted_changes(self, point: WhittlePoint) -> Floats:
        """What flipping each pair does to the score. For absent pairs it is a quick guess, on the cautious side."""
        system, samples = point.system, self.scoring.samples
        absent, changes = np.flatnonzero(system.absent), self._prices(system) * samples
        if len(absent):
            group = system.edge_group(absent)
            changes[absent] -= samples * half_square(
                point.slope([group]).reshape(len(absent), -1), point.own_information(group)
            )
        if len(system.edges):
            costs = half_square(system.links, QuadraticModel(point, samples).edge_covariances())
            changes[system.edges] = samples * costs - changes[system.edges]
        return changes

    def _with_fewer_edges(self, model: QuadraticModel) -> WhittlePoint | None:
        point, system = model.point, model.point.system
        places = model.edges_to_drop(np.where(self.free, self._prices(system), -np.inf)[system.edges])
        for size in dict.fromkeys([len(places), len(places) // 2, len(places) // 5, 1]):
            if not 0 < size <= len(places):
                continue
            starts = [self.whittle.at(model.without(places[:size]))]
            starts.append(valid_start(self.whittle, system.without_edges(system.edges[places[:size]])))
            trial = self.fit(min(filter(None, starts), key=lambda start: start.misfit).system, rounds=2)
            if self.score(trial) < self.score(point):
                return trial
        return None

    def _with_more_edges(self, model: QuadraticModel) -> WhittlePoint | None:
        point, system = model.point, model.point.system
        pairs, n = np.flatnonzero(system.absent & self.free), system.channel_count
        room = min(self.most_edges - len(system.edges), max(n // 2, len(system.edges)))
        if not len(pairs) or room <= 0:
            return None
        # A little below the price, since the model understates a strong edge. Too many at once would be mostly wrong.
        wanted = model.edges_to_add(pairs, 0.8 * self._prices(system)[pairs], max(2 * n, 20))
        wanted = wanted[: int(room)]
        for size in dict.fromkeys([len(wanted), len(wanted) // 3]):
            if size:
                trial = self.fit(system.with_edges(wanted[:size]))
                if self.score(trial) >= self.score(point):  # a new edge may pay only once an old one has gone
                    trial = self._with_fewer_edges(QuadraticModel(trial, self.scoring.samples)) or trial
                if self.score(trial) < self.score(point) and (trial.system.absent != system.absent).any():
                    return trial
        return None

    def _prices(self, system: System) -> Floats:
        """Each pair's, in units of misfit."""
        return self.scoring.flat_edge_prices(system.lag) / self.scoring.samples

    def _record(self, point: WhittlePoint) -> None:
        system, score = point.system, self.score(point)
        if system.noise[~system.noisy].any():  # only a start, whose noise is held at a guess and not paid for
            return
        key = np.append(system.absent, [system.lag, system.is_fed, *system.loadings.shape]).tobytes()
        if key not in self.tried or score < self.tried[key].score:
            self.tried[key] = Trial(score, point.misfit, system, self._has_narrow_driver(point))

    def _has_narrow_driver(self, point: WhittlePoint) -> bool:
        """A driver that reaches few channels, or rests on one, is only another way to write their edges."""
        system, grid = point.system, (self.whittle.frequencies, self.whittle.weights)
        if not system.driver_count:
            return False
        fewest = max(CHANNELS_PER_DRIVER, system.channel_count // 6)
        rests = leverages(system, *grid)
        return bool(
            driver_reaches(system, *grid).sum(axis=0).min() < fewest or rests.max() > rests.mean() + MOST_LEVERAGE
        )
