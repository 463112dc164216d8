"""The state that all searches share: the models that may be tried, and the best of those tried so far."""

import math
from bisect import insort
from dataclasses import dataclass, field

from cigraph.estimators.autoregressive.fitting.fit import LARGE, Fit, complete_fit
from cigraph.estimators.autoregressive.fitting.newton import ROUGH, maximise
from cigraph.estimators.autoregressive.fitting.preconditioner import Preconditioners
from cigraph.model.autoregression.dual import DualPoint, dual_of
from cigraph.model.scores import Scoring
from cigraph.numerics import Flags, Integers
from cigraph.preparation.moments import LagMoments
from cigraph.work import Work

MARGIN = 0.01  # score points; covers what rough fits leave unsettled
Key = tuple[int, bytes]


@dataclass(frozen=True, eq=False)
class Candidate:
    """A model that was tried. Its best possible score is at least `bound`, and at most `score`."""

    absent: Flags
    point: DualPoint
    bound: float
    score: float = math.inf
    fit: Fit | None = None  # None if the fit was abandoned as hopeless

    @property
    def lag(self) -> int:
        return self.point.layout.lag

    @property
    def key(self) -> Key:
        return self.lag, self.absent.tobytes()

    def flipped(self, pairs: int | list[int] | Integers) -> Flags:
        absent = self.absent.copy()
        absent[pairs] ^= True
        return absent


@dataclass(eq=False)
class SearchState:
    moments: LagMoments  # of the largest lag
    scoring: Scoring
    lags: tuple[int, ...]
    forbidden: Flags  # (pairs,): never an edge
    free: Flags  # (pairs,): the search decides
    top: int
    work: Work
    roughness: float = 0.0  # a descent ends with a round that gains less than this share of what the edges cost
    leaders: list[Candidate] = field(default_factory=list)  # the best `top`, best first
    best_by_lag: dict[int, Candidate] = field(default_factory=dict)
    bounds: dict[Key, float] = field(default_factory=dict)  # of every model tried
    uncertified: dict[Key, float] = field(default_factory=dict)  # their bounds may yet beat the leaders
    overestimates: dict[tuple[int, bool], float] = field(default_factory=dict)  # see `neighbourhood_of`
    stalls: int = 0  # large fits that Newton could not finish
    preconditioners: Preconditioners = field(default_factory=Preconditioners)
    _origins: dict[int, DualPoint] = field(default_factory=dict)

    @property
    def candidates(self) -> int:
        return len(self.lags) * 2 ** int(self.free.sum())

    def origin(self, lag: int) -> DualPoint:
        if lag not in self._origins:
            self._origins[lag] = dual_of(self.moments.shortened(lag), self.work).origin()
        return self._origins[lag]

    def list_up_to(self, top: int) -> None:
        """Keep more leaders from now on. Models that were passed over may then be tried again."""
        self.top = max(self.top, top)
        self.bounds = {leader.key: leader.bound for leader in self.leaders}

    def threshold(self, places: int | None = None) -> float:
        """A model that scores worse than this takes none of the first places."""
        places = places or self.top
        return self.leaders[places - 1].score + MARGIN if len(self.leaders) >= places else math.inf

    def evaluate(self, start: DualPoint, absent: Flags, ceiling: float = math.inf) -> Candidate:
        """Fit this graph at the lag of `start` and record it, but give up once it must score above `ceiling`."""
        lag, samples = start.layout.lag, self.scoring.samples
        base = self.scoring.score(0.0, lag, absent)
        point, certified = maximise(start, absent, ROUGH, (ceiling - base) / samples, self.preconditioners)
        bound = base + samples * point.value
        self.bounds[lag, absent.tobytes()] = bound
        is_large_stall = not certified and len(point.whitener) > LARGE
        if is_large_stall and bound < ceiling:
            self.stalls += 1
        if not certified and bound > min(ceiling, self.threshold()):
            return Candidate(absent, point, bound)
        if is_large_stall and self.leaders:
            self.uncertified[lag, absent.tobytes()] = bound
            return Candidate(absent, point, bound)
        fit = complete_fit(point, absent, certified, ROUGH)
        candidate = Candidate(absent, fit.point, base + samples * fit.point.value, base + samples * fit.misfit, fit)
        self._record(candidate)
        return candidate

    def _record(self, candidate: Candidate) -> None:
        if candidate.fit and not candidate.fit.certified:
            self.uncertified[candidate.key] = max(candidate.bound, self.uncertified.get(candidate.key, -math.inf))
        else:
            self.uncertified.pop(candidate.key, None)
        if candidate.lag not in self.best_by_lag or candidate.score < self.best_by_lag[candidate.lag].score:
            self.best_by_lag[candidate.lag] = candidate
        if candidate.score < self.threshold():
            twin = next((leader for leader in self.leaders if leader.key == candidate.key), None)
            if twin and twin.score <= candidate.score:
                return
            self.leaders = [leader for leader in self.leaders if leader is not twin]
            insort(self.leaders, candidate, key=lambda leader: leader.score)
            del self.leaders[self.top :]
