"""Information criteria, in the user's units. Lower is better."""

import math
from dataclasses import dataclass

import numpy as np

from cigraph.numerics import Flags, Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.settings.ranking import Criterion

SAMPLES_PER_COEFFICIENT = 3
FEWEST_SAMPLES = 20


def samples_needed(channel_count: int, lag: int) -> int:
    """With fewer, noise passes for edges."""
    return max(SAMPLES_PER_COEFFICIENT * channel_count * (lag + 1), FEWEST_SAMPLES)


@dataclass(frozen=True, eq=False)
class Scoring:
    """score = penalty − 2L, with L = −(N/2)(misfit + n(1 + log 2π)) and the misfit in the user's units."""

    criterion: Criterion
    samples: float
    channel_count: int
    offset: float  # what the standardised misfit lacks
    surcharge: Floats  # (pairs,): filled-in values are no evidence, so an edge's penalty is divided by its pair's share
    filter_parameters: int = 0  # what filtering the series took from the data
    optimism: float = 0.0  # a further charge for each parameter, when the moments are a resample

    @classmethod
    def of(cls, criterion: Criterion, moments: LagMoments, scales: Floats, filter_parameters: int = 0) -> "Scoring":
        n = moments.channel_count
        offset = 2 * float(np.log(scales).sum()) + n * (1 + math.log(2 * math.pi))
        share = upper(moments.pair_share).clip(1 / moments.samples, 1)
        return cls(criterion, moments.samples, n, offset, 1 / share - 1, filter_parameters)

    def parameters(self, lag: int, absent: Flags) -> int:
        n = self.channel_count
        return self.filter_parameters + n * (n + 1) // 2 + lag * n * n - (2 * lag + 1) * int(np.count_nonzero(absent))

    def log_likelihood(self, misfit: float) -> float:
        return -self.samples / 2 * (misfit + self.offset)

    def score(self, misfit: float, lag: int, absent: Flags) -> float:
        return self.score_with(self.parameters(lag, absent), misfit, lag, absent)

    def score_with(self, k: int, misfit: float, lag: int, absent: Flags) -> float:
        """The score of any model with k parameters, of which each edge has 2·lag + 1."""
        penalty = self.price * k + float(self._edge_surcharges(lag) @ ~absent)
        if self.criterion == "aicc":
            penalty += 2 * k * (k + 1) / max(self.samples - k - 1, 1e-3)
        return penalty + self.optimism * k - 2 * self.log_likelihood(misfit)

    def edge_prices(self, lag: int, absent: Flags) -> Floats:
        """Each edge's penalty. For AICc it is the tangent at this graph, which convexity makes safe in lower bounds."""
        prices = self.flat_edge_prices(lag)
        if self.criterion == "aicc":
            k, samples = self.parameters(lag, absent), self.samples
            prices += (2 * lag + 1) * (2 * samples * (samples - 1) / (samples - k - 1) ** 2 - 2)
        return prices

    def flat_edge_prices(self, lag: int) -> Floats:
        """Each edge's penalty, without AICc's correction."""
        return (2 * lag + 1) * (self.price + self.optimism) + self._edge_surcharges(lag)

    def _edge_surcharges(self, lag: int) -> Floats:
        """What each edge costs beyond its parameters.

        At lag 0 it has only one, and BIC would link one in fifty unrelated pairs of 200 samples. So it costs at least
        2 log(pairs), about the most that chance gains for any of them.
        """
        own = charged = (2 * lag + 1) * self.price
        if lag == 0 and self.criterion == "bic":
            charged = max(own, 2 * math.log(max(len(self.surcharge), 1)))
        return charged * self.surcharge + (charged - own)

    @property
    def price(self) -> float:
        """Of one parameter."""
        return math.log(self.samples) if self.criterion == "bic" else 2.0
