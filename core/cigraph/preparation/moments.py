"""Lag moments: all that a solver or a search knows about a series."""

from dataclasses import dataclass, replace

from cigraph.numerics import Floats


@dataclass(frozen=True, eq=False)
class LagMoments:
    """Second moments of the centred windows [x(t−p), …, x(t)] of the standardised series, oldest block first."""

    matrix: Floats  # (n(p+1), n(p+1))
    windows: float  # N, the number of windows that count as evidence
    pair_share: Floats  # (n, n): the share of those windows in which both channels were really observed

    @property
    def channel_count(self) -> int:
        return len(self.pair_share)

    @property
    def lag(self) -> int:
        return len(self.matrix) // self.channel_count - 1

    def shortened(self, lag: int) -> "LagMoments":
        """The moments of a lower order on the same windows, so that scores compare across orders."""
        start = (self.lag - lag) * self.channel_count
        return replace(self, matrix=self.matrix[start:, start:])
