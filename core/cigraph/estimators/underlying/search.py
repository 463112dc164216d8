"""Local search over the lags, the number of drivers and which sensors are noisy, each with its best edges."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cigraph.estimators.underlying.edges import EdgeSearch
from cigraph.estimators.underlying.fitting import valid_start
from cigraph.estimators.underlying.likelihood import WhittlePoint
from cigraph.estimators.underlying.proposals import QuadraticModel
from cigraph.estimators.underlying.starts import (
    as_fed,
    dominant_drivers,
    first_noise,
    likely_drivers,
    unlinked_system,
    with_one_more_driver,
)
from cigraph.estimators.underlying.system import System
from cigraph.numerics import Integers

A_FEW = 3  # drivers; one with delays shows as several components
LONG_DRIVER_LAG, LONGEST_DRIVER_LAG = 4, 6
EDGES_AT_FIRST = 2.0  # for each channel
HUBS = 3  # the channels with most edges, whose edges are grown anew


@dataclass(eq=False, kw_only=True)
class SystemSearch(EdgeSearch):
    lags: tuple[int, ...]  # those that an edge may have
    longest_own_lag: int
    most_drivers: int

    def run(self, lag: int) -> WhittlePoint:
        """Search without sensor noise, starting at this lag. Then see whether noise does better."""
        drivers = min(likely_drivers(self.whittle) or dominant_drivers(self.whittle), self.most_drivers, A_FEW)
        clean = self._settled(self._roughly_found(drivers, lag))
        has_tried_fed = any(trial.system.is_fed for trial in self.tried.values())
        if clean.system.driver_lag and not (has_tried_fed or self.tired):  # the longer reach has shown only now
            fed = self._among_few_edges(as_fed(self.whittle, clean.system))
            clean = min(clean, self._settled(fed), key=self._rank)
        # Edges that stood in for a missing driver do not all go once it is there.
        if self._is_small and clean.system.driver_lag and not self.tired:
            more = min(max(clean.system.driver_count, drivers + 1), self.most_drivers)
            if more > drivers:
                clean = min(clean, self._settled(self._roughly_found(more, lag)), key=self._rank)
        if self._is_small:
            clean = self._walk(clean, *(partial(self._with_hub_regrown, place) for place in range(HUBS)))
        found = [clean]
        if not self.tired:
            found += filter(None, [self._with_noise(clean)])
        if self._is_small and not self.tired:
            # Noise and a driver can each pass for the other, and a graph that has grown around one keeps it.
            system = unlinked_system(self.whittle, 0, lag, noisy=True).with_edges(self._forced)
            grown = self.best_graph(self.fit(system))
            found.append(self._settled_with_noise(self._with_noise_freed(grown)))
        return min(found, key=self._rank)

    @property
    def _forced(self) -> Integers:
        return np.flatnonzero(~self.free & ~self.forbidden)

    def _roughly_found(self, drivers: int, lag: int) -> WhittlePoint:
        """With added drivers, or fed ones. Those that a network passes on look like added ones that act for long."""
        limit = self.limit
        if not self._is_small:  # the other form needs its turn
            self.limit = (2 * self.whittle.work.done + limit) / 3
        added = self._among_few_edges(unlinked_system(self.whittle, drivers, lag, noisy=False))
        was_cut_short, self.limit = self.tired, limit
        if not (added.system.driver_lag or (drivers and was_cut_short)):
            return added
        fed = self.fit(as_fed(self.whittle, added.system), rounds=5)
        behind = self.score(fed) - self.score(added)
        is_settled = added.system.driver_lag < LONG_DRIVER_LAG and not (self._is_small or was_cut_short)
        if is_settled and behind > 2 * self.scoring.price * fed.system.loadings.size:
            return added
        return min(added, self._among_few_edges(fed.system), key=self._rank)

    def _among_few_edges(self, system: System) -> WhittlePoint:
        """A missing driver makes very many edges, and those are slow to fit. So the drivers are chosen among few."""
        self.most_edges = len(self._forced) + int(EDGES_AT_FIRST * self.scoring.channel_count)
        point = self.best_graph(self.fit(system.with_edges(np.setdiff1d(self._forced, system.edges))))
        if (longer := self._best_driver_lag(point)) is not point:
            point = self._best_driver_lag(self.best_graph(longer))
        return point

    def _settled(self, point: WhittlePoint) -> WhittlePoint:
        point = self.best_lags(self.best_drivers(point))
        was_capped, self.most_edges = len(point.system.edges) >= self.most_edges, np.inf
        if was_capped:
            point = self._walk(self.best_lags(self.best_graph(point)), self._with_fewer_drivers)
        return point

    def _with_hub_regrown(self, place: int, point: WhittlePoint) -> WhittlePoint | None:
        """A channel's edges can together stand in for a driver's effect on it, and then none of them goes alone."""
        system = point.system
        if not (system.driver_count and len(system.edges)):
            return None
        ends = np.array(np.triu_indices(system.channel_count, 1))[:, system.edges]
        hub = np.argsort(-np.bincount(ends.ravel(), minlength=system.channel_count), kind="stable")[place]
        at_hub = (ends == hub).any(axis=0) & self.free[system.edges]
        regrown = self.best_graph(self.fit(system.without_edges(system.edges[at_hub]), rounds=6))
        return regrown if (regrown.system.absent != system.absent).any() else None

    def _with_noise(self, clean: WhittlePoint) -> WhittlePoint | None:
        """The same graph with noise in every sensor, searched further unless that is clearly no better."""
        system = clean.system
        halfway = replace(system, noise=first_noise(self.whittle) / 2)
        point = self._best_lag(self._with_noise_freed(self.fit(halfway, rounds=1)), "lag")
        all_noise = self.scoring.price * system.channel_count
        return self._settled_with_noise(point) if self.score(point) < self.score(clean) + all_noise * 0.8 else None

    def _with_noise_freed(self, point: WhittlePoint) -> WhittlePoint:
        return self.fit(point.system.with_noise_in(np.ones(point.system.channel_count, bool)))

    def _settled_with_noise(self, point: WhittlePoint) -> WhittlePoint:
        point = self.best_drivers(self.best_lags(self.best_graph(point)))
        return self.best_graph(self.best_noise(point))

    def best_lags(self, point: WhittlePoint) -> WhittlePoint:
        return self._best_driver_lag(self._best_lag(self._best_lag(point, "own_lag"), "lag"))

    def _best_driver_lag(self, point: WhittlePoint) -> WhittlePoint:
        def longer(earlier: bool, point: WhittlePoint) -> WhittlePoint | None:
            system = point.system
            if system.driver_lag >= min(LONGEST_DRIVER_LAG, self.longest_own_lag):
                return None
            trial = self.fit(system.with_longer_drivers(earlier), rounds=2)
            # Edges may have stood in for the longer reach, and then it pays only once they have gone.
            if 0 < self.score(trial) - self.score(point) < 0.7 * self.scoring.price * system.loadings[:, :, 0].size:
                trial = self.best_graph(trial)
            return self._unless_narrow(trial)

        if not point.system.driver_count:
            return point
        widened = self._walk(self._walk(point, partial(longer, False)), partial(longer, True))
        return self._walk(point, self._with_shorter_drivers) if widened is point else widened

    def _with_shorter_drivers(self, point: WhittlePoint) -> WhittlePoint | None:
        return self.fit(point.system.with_shorter_drivers(), rounds=2) if point.system.driver_lag else None

    def _best_lag(self, point: WhittlePoint, name: str) -> WhittlePoint:
        return self._walk(point, partial(self._with_lag, name, 1), partial(self._with_lag, name, -1))

    def best_drivers(self, point: WhittlePoint) -> WhittlePoint:
        return self._walk(point, self._with_fewer_drivers, self._with_more_drivers)

    def best_noise(self, point: WhittlePoint) -> WhittlePoint:
        """Keep noise only in the sensors where it earns its price."""
        system = point.system
        point = self.fit(system.with_noise_in(system.noise > 0), precision=0.1)
        while point.system.noise_count and not self.tired:
            system, idle = point.system, self._idle_noise(point)
            while len(idle):
                trial = self.fit(system.with_noise_in(system.noisy & ~np.isin(range(len(system.noisy)), idle)), 3, 0.1)
                if self.score(trial) < self.score(point):
                    break
                idle = idle[: len(idle) // 2]
            if not len(idle):
                break
            point = trial
        return point

    def _walk(self, point: WhittlePoint, *moves: Callable[[WhittlePoint], WhittlePoint | None]) -> WhittlePoint:
        """Repeat the first of these moves that helps, for as long as it does."""
        start = point
        for move in moves:
            while not self.tired and (moved := move(point)) and self._rank(moved) < self._rank(point):
                point = moved
            if point is not start:
                break
        return point

    def _rank(self, point: WhittlePoint) -> float:
        """A narrow driver gives way to as many edges as there are channels."""
        system = point.system
        surcharge = self.scoring.price * system.channel_count * system.links.shape[1]
        return self.score(point) + surcharge * self._has_narrow_driver(point)

    def _unless_narrow(self, point: WhittlePoint) -> WhittlePoint | None:
        return None if self._has_narrow_driver(point) else point

    def _with_lag(self, name: str, by: int, point: WhittlePoint) -> WhittlePoint | None:
        system = point.system
        allowed = {
            "lag": list(self.lags),
            "own_lag": list(range(system.lag, max(self.longest_own_lag, system.own_lag) + 1)),
        }[name]
        place = allowed.index(getattr(system, name)) + by
        if not 0 <= place < len(allowed):
            return None
        lags = {name: allowed[place]}
        if name == "lag" and system.own_lag == system.lag:
            lags["own_lag"] = allowed[place]
        trial = self.fit(system.with_lags(**lags), rounds=2)
        if name != "lag":
            return trial
        # Another lag may suit another graph, which can gain about one parameter's price for each edge.
        reach = self.scoring.price * len(system.edges)
        return self.best_graph(trial) if self.score(trial) < self.score(point) + reach else None

    def _with_fewer_drivers(self, point: WhittlePoint) -> WhittlePoint | None:
        system = point.system
        if not system.driver_count:
            return None
        starts = (valid_start(self.whittle, system.without_driver(driver)) for driver in range(system.driver_count))
        trial = self.fit(min(starts, key=lambda start: start.misfit).system)
        return self._searched_unless_hopeless(trial, point)

    def _with_more_drivers(self, point: WhittlePoint) -> WhittlePoint | None:
        if point.system.driver_count >= self.most_drivers:
            return None
        system = point.system
        while system.is_fed and system.driver_lag > 1:  # a long reach may have stood in for the missing driver
            system = system.with_shorter_drivers()
        if system is not point.system:
            point = self.fit(system, rounds=2)
        return self._unless_narrow(self.best_graph(self.fit(with_one_more_driver(point))))

    def _searched_unless_hopeless(self, trial: WhittlePoint, rival: WhittlePoint) -> WhittlePoint | None:
        """Edges can take a driver's place only if few are needed. If the first batch falls far short, stop there."""
        deficit = self.score(trial) - self.score(rival)
        better = self._with_more_edges(QuadraticModel(trial, self.scoring.samples)) or trial
        if not self._has_narrow_driver(rival) and self.score(better) - self.score(rival) > max(deficit / 3, 0):
            return None
        return self.best_graph(better)

    def _idle_noise(self, point: WhittlePoint) -> Integers:
        """The noisy channels whose noise seems not to earn its price, the least missed first."""
        system = point.system
        costs = QuadraticModel(point, self.scoring.samples).noise_costs() * self.scoring.samples
        order = np.argsort(costs)
        return np.flatnonzero(system.noisy)[order][costs[order] < self.scoring.price]
