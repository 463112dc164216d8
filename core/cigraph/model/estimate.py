"""What an estimator finds in lag moments, and the means to find it again in others. Neither holds a series."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from cigraph.model.space import GraphSpace
from cigraph.model.spectra import edge_strengths, inverse_spectrum, model_spectrum
from cigraph.numerics import Complexes, Flags, Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.progress import ProgressCallback


@dataclass(frozen=True, eq=False)
class Estimate:
    """A graph, and a linear process for the standardised series."""

    absent: Flags  # (pairs,)
    polynomial: Floats  # B = [B_p … B_0], (n, n(p+1)): applied to a lag vector, it gives white noise
    is_hidden: ClassVar[bool] = False  # whether the network lies under something else, so that its spectrum differs

    @property
    def lag(self) -> int:
        """How far an edge reaches."""
        return self.order

    @property
    def order(self) -> int:
        """How many rows the polynomial looks back."""
        return self.polynomial.shape[1] // len(self.polynomial) - 1

    def spectrum(self, frequencies: Floats) -> Complexes:
        """The series' spectral matrices: (F, n, n)."""
        return model_spectrum(self.polynomial, frequencies)

    def inverse_spectrum(self, frequencies: Floats) -> Complexes:
        """The matrices whose entries are the direct links: (F, n, n)."""
        return inverse_spectrum(self.polynomial, frequencies)

    def strengths(self) -> Floats:
        """Each pair's squared partial coherence, averaged over frequency; zero without an edge."""
        return upper(edge_strengths(self.polynomial)) * ~self.absent


@dataclass(frozen=True, eq=False)
class LinkEstimates:
    """Each pair's 2p+1 coefficients of the inverse spectrum, were it an edge, as Gaussian noise would leave them."""

    coefficients: Floats  # (pairs, 2p+1)
    covariances: Floats  # (pairs, 2p+1, 2p+1)
    score_changes: Floats  # (pairs,): from flipping each pair, to second order


@dataclass(frozen=True, eq=False, kw_only=True)
class Refitter(ABC):
    """Fits one kind of model, under the user's rules. It is small enough to travel with every task."""

    space: GraphSpace
    lag: int  # of the moments that it wants; given shorter ones, it makes do
    optimism: float = 0.0  # the score points that a parameter gains merely because the moments are a resample

    @abstractmethod
    def refit(self, moments: LagMoments, progress: ProgressCallback) -> Estimate: ...
