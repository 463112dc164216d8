"""One fitted model, as users see it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.estimators.autoregressive.fitting.fit import Fit, Method
from cigraph.model.autoregression.dual import Dual, DualPoint, dual_of, transition_of
from cigraph.model.scores import Scoring
from cigraph.model.spectra import Spectra, edge_strengths, midpoint_frequencies, model_spectrum, spectra_of
from cigraph.numerics import Flags, Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared
from cigraph.work import Work

if TYPE_CHECKING:
    from cigraph.evidence.explain import Evidence

Pair = tuple[str, str]

HOW_OBTAINED: dict[Method, str] = {
    "newton": "Certified as the best fit for this graph and lag.",
    "relaxation": "Certified as the best fit for this graph and lag, by solving the convex relaxation.",
    "proximal": "Not certified, as the rows are few for this lag. The fit was improved step by step while obeying the "
    "graph, and is scored like the others; a better fit of the same graph may exist.",
}


@dataclass(frozen=True, eq=False)
class Study:
    """What the models of one ranking share: the series, the samples that they are scored on, and the criterion."""

    prepared: Prepared
    moments: LagMoments  # of the largest lag
    scoring: Scoring
    adjusted: tuple[str, ...]  # linked to every channel, and not shown

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(name for name in self.prepared.channels if name not in self.adjusted)

    @property
    def pairs(self) -> list[Pair]:
        """Every pair, adjusted channels included, in the order of a graph's flags."""
        names = self.prepared.channels
        return [(a, b) for place, a in enumerate(names) for b in names[place + 1 :]]

    @property
    def shown(self) -> Flags:
        """The pairs without an adjusted channel."""
        drawn = ~np.isin(self.prepared.channels, self.adjusted)
        return upper(np.outer(drawn, drawn))

    @property
    def never_together(self) -> Flags:
        return upper(self.moments.pair_share) == 0

    def named(self, flags: Flags) -> list[Pair]:
        return [pair for pair, flag in zip(self.pairs, flags & self.shown, strict=True) if flag]

    def dual(self, lag: int, work: Work | None = None) -> Dual:
        return dual_of(self.moments.shortened(lag), work)

    def model(self, fit: Fit) -> "Model":
        return Model(
            lag=fit.lag,
            parameters=self.scoring.parameters(fit.lag, fit.absent),
            log_likelihood=self.scoring.log_likelihood(fit.misfit),
            score=self.scoring.score(fit.misfit, fit.lag, fit.absent),
            method=fit.method,
            study=self,
            absent_flags=fit.absent,
            whitening=fit.coefficients.copy(),
            multipliers=fit.point.multipliers,
        )


@dataclass(frozen=True, eq=False)
class Model:
    """An autoregression whose inverse spectrum is zero on the absent pairs."""

    lag: int
    parameters: int
    log_likelihood: float
    score: float
    method: Method
    study: Study = field(repr=False)
    absent_flags: Flags = field(repr=False)  # one for each of `study.pairs`
    whitening: Floats = field(repr=False)  # B = [B_p … B_0], for the standardised series
    multipliers: Floats = field(repr=False)
    # Not a cached_property: on Python 3.11 its lock is shared, so one user's evidence would hold up another's.
    _evidence: list["Evidence"] = field(default_factory=list, init=False, repr=False)

    @property
    def channels(self) -> tuple[str, ...]:
        return self.study.channels

    @property
    def notes(self) -> tuple[str, ...]:
        return self.study.prepared.notes

    @property
    def certified(self) -> bool:
        """True if no model with this graph and lag fits better."""
        return self.method != "proximal"

    @property
    def how_obtained(self) -> str:
        return HOW_OBTAINED[self.method]

    @property
    def edges(self) -> list[Pair]:
        return self.study.named(~self.absent_flags)

    @property
    def absent(self) -> list[Pair]:
        """The pairs that are independent, given all other channels."""
        return self.study.named(self.absent_flags)

    @property
    def graph(self) -> nx.Graph:
        """Each edge has a `strength` from 0 to 1: its squared partial coherence, averaged over frequency."""
        graph = nx.Graph()
        graph.add_nodes_from(self.channels)
        strengths, place = edge_strengths(self.whitening), self.study.prepared.channels.index
        graph.add_edges_from((a, b, {"strength": float(strengths[place(a), place(b)])}) for a, b in self.edges)
        return graph

    @property
    def evidence(self) -> "Evidence":
        """Figures, a verdict and a sentence for every pair, and a summary. Computed when first asked for."""
        from cigraph.evidence.explain import explain

        if not self._evidence:
            self._evidence.append(explain(self))
        return self._evidence[0]

    @property
    def pairs(self) -> pd.DataFrame:
        """The table of `evidence`."""
        return self.evidence.table

    @property
    def coefficients(self) -> pd.DataFrame:
        """A_k of x(t) = Σ A_k x(t−k) + noise, in the user's units: a row for each lag and channel x(t)."""
        names, scales, n = self.study.prepared.channels, self.study.prepared.scales, len(self.whitening)
        by_lag = (
            transition_of(self.whitening).reshape(n, self.lag, n).transpose(1, 0, 2)[::-1] * scales[:, None] / scales
        )
        index = pd.MultiIndex.from_product([range(1, self.lag + 1), names], names=["lag", "channel"])
        return pd.DataFrame(by_lag.reshape(-1, n), index=index, columns=list(names))

    def spectra(self, frequencies: Floats | None = None) -> Spectra:
        """Power, coherence and partial coherence of all modelled channels, at frequencies in cycles per step."""
        frequencies = midpoint_frequencies(128) if frequencies is None else np.ravel(frequencies)
        if not len(frequencies) or frequencies.dtype.kind not in "fiu" or not np.isfinite(frequencies).all():
            raise DataError("Frequencies must be numbers in cycles per step, from 0 to 0.5, such as [1 / 24].")
        spectrum = model_spectrum(self.whitening, frequencies)
        return spectra_of(spectrum, frequencies, self.study.prepared.channels, self.study.prepared.scales)

    def coherence(self, frequencies: Floats | None = None) -> pd.DataFrame:
        """Squared coherence: a row for each frequency, and a column `[a, b]` for each two channels."""
        spectra = self.spectra(frequencies)
        return spectra.frame(spectra.coherence)

    def partial_coherence(self, frequencies: Floats | None = None) -> pd.DataFrame:
        """Like `coherence`, with all other channels held fixed. It is zero for absent pairs."""
        spectra = self.spectra(frequencies)
        return spectra.frame(spectra.partial_coherence)

    def dual_point(self, work: Work | None = None) -> DualPoint:
        """Where the solver ended: the start for fitting a similar graph."""
        dual = self.study.dual(self.lag, work)
        return dual.at(self.multipliers) or dual.origin()

    def to_dict(self) -> dict[str, Any]:
        names = ("lag", "parameters", "log_likelihood", "score", "method", "certified", "how_obtained")
        pairs = {"edges": [list(pair) for pair in self.edges], "absent": [list(pair) for pair in self.absent]}
        return {name: getattr(self, name) for name in names} | pairs
