"""The model that every estimator returns. Evidence, stability, figures and exports use nothing else."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import DataError, check_names, enough_memory
from cigraph.model.autoregression.dual import DualPoint, transition_of
from cigraph.model.drivers import Drivers
from cigraph.model.estimate import Estimate, LinkEstimates, Refitter
from cigraph.model.filters import Filtered
from cigraph.model.levels import Nodes, nodes_at_each_level
from cigraph.model.main_links import main_links
from cigraph.model.plots import ModelPlots
from cigraph.model.scales import Scale, scale_of
from cigraph.model.space import GraphSpace, Pair
from cigraph.model.spectra import Spectra, midpoint_frequencies, spectra_of
from cigraph.model.strengths import Strengths, strengths_of
from cigraph.numerics import Flags, Floats, Integers
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared
from cigraph.progress import ProgressCallback, silent
from cigraph.result import records
from cigraph.settings.base import Settings
from cigraph.work import Work

if TYPE_CHECKING:
    from cigraph.evidence.evidence import Evidence
    from cigraph.evidence.variance import ExplainedVariance

# What a refit chooses anew: only the coefficients, the graph too, or the lag as well.
Freedom = Literal["coefficients", "graph", "lag"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model(ModelPlots, ABC):
    """A graph of the channels, with a spectrum at any frequency and a score. A lower score is better."""

    prepared: Prepared
    filtered: Filtered  # `moments` and `estimate` are of its series
    space: GraphSpace
    moments: LagMoments  # those that it is scored on, which may be of a larger lag
    estimate: Estimate
    parameters: int
    log_likelihood: float
    score: float
    settings: Settings
    notes: tuple[str, ...]
    row: int = 1  # its place in the ranking or on the path that it came from
    is_best: bool = True  # among those
    slower: tuple["Model", ...] = ()  # the best graph at each slower step that was examined
    finds_delays: bool = False  # whether a link at a delay beyond the model's reach counts as found
    min_strength: float | None = None  # of a main link, in place of the usual rule
    # The edges of the measured graph that its underlying network lacks, and what it puts each down to, if anything.
    explained_edges: dict[Pair, str] = field(default_factory=dict)
    # Not a cached_property: on Python 3.11 its lock is shared, so one user's evidence would hold up another's.
    known_evidence: list["Evidence"] = field(default_factory=list)

    @property
    @abstractmethod
    def description(self) -> str:
        """Which model this is, in words that can follow "This describes"."""

    @property
    @abstractmethod
    def how_obtained(self) -> str: ...

    @abstractmethod
    def refitter(self, freedom: Freedom = "graph") -> Refitter:
        """The means to fit the same kind of model to other moments."""

    @property
    def certified(self) -> bool:
        """True if the fit is proved to be the best of its kind."""
        return True

    def score_changes(self, complete: DualPoint, work: Work) -> tuple[Floats, Flags]:
        """What flipping each pair does to the score, and whether that is approximate. NaN if it is not known."""
        unknown = np.full(len(self.estimate.absent), np.nan)
        return unknown, np.isnan(unknown)

    def link_estimates(self, work: Work) -> LinkEstimates | None:
        """Each pair's link with its uncertainty, if the complete autoregression is no test of this model's links."""
        return None

    @property
    def parts(self) -> tuple["Model", ...]:
        """The models of groups of channels that share no time, if this one joins several."""
        return ()

    @property
    def driver_count(self) -> int:
        return 0

    @property
    def drivers(self) -> Drivers | None:
        """The common drivers and the sensors' noise, if the model has them."""
        return None

    @cached_property
    def strengths(self) -> Strengths:
        return strengths_of(self.estimate, self.filtered)

    @property
    def main(self) -> Flags:
        """For each pair, whether it has an edge that is a main link. The table `pairs` also knows of slower steps."""
        linked, forced = ~self.estimate.absent, self.space.flags(self.space.force)
        if self.min_strength is not None:
            return forced | (linked & (self.strengths.overall >= self.min_strength))
        return forced | main_links(self.strengths.overall * self.space.shown, self.strengths.network_coherence)

    @property
    def main_edges(self) -> list[Pair]:
        return self.space.named(self.main)

    @property
    def channels(self) -> tuple[str, ...]:
        return self.space.channels

    @property
    def all_channels(self) -> tuple[str, ...]:
        """With any that join at a slower step."""
        slower = [name for part in self.parts or [self] for model in part.slower[::-1] for name in model.channels]
        return tuple(dict.fromkeys([*self.channels, *slower] if self.parts else [*slower, *self.channels]))

    @cached_property
    def levels(self) -> dict[str, Nodes]:
        """The nodes among the "channels" and, if the data have them, the "sites" and the "quantities"."""
        return nodes_at_each_level(self.prepared.catalogue, self.all_channels)

    @property
    def series(self) -> Prepared:
        """What `moments` and `estimate` are of: the prepared series, lined up in time and perhaps whitened."""
        return self.filtered.series

    @property
    def samples_used(self) -> Integers:
        """The rows of `series` on which the lag vectors behind `moments` end."""
        return self.filtered.aligned.sample_rows(self.moments.lag)

    @property
    def lag(self) -> int:
        return self.estimate.lag

    @property
    def samples(self) -> int:
        """N, the number of rows on which the model is scored."""
        return round(self.moments.samples)

    @property
    def edges(self) -> list[Pair]:
        return self.space.named(~self.estimate.absent)

    @property
    def absent(self) -> list[Pair]:
        """The pairs without an edge."""
        return self.space.named(self.estimate.absent)

    @property
    def graph(self) -> nx.Graph:
        """Each edge has a `sign`, says if it is `main`, and has a `strength`: its mean squared partial coherence."""
        strengths = self.strengths
        return self.space.graph(
            ~self.estimate.absent, strengths.overall, main=self.main, sign=strengths.sign.astype(int)
        )

    @property
    def evidence(self) -> "Evidence":
        """Figures, a verdict and a sentence for every pair, and a summary. Computed when first asked for."""
        return self.explain()

    @enough_memory()
    def explain(self, progress: ProgressCallback | None = None) -> "Evidence":
        """The `evidence`, with reports on the progress of computing it."""
        from cigraph.evidence.explain import explain

        if not self.known_evidence:
            self.known_evidence.append(explain(self, progress or silent))
        return self.known_evidence[0].with_min_strength(self.min_strength)

    def with_min_strength(self, strength: float | None) -> Self:
        """The same model, with every link of at least this strength as a main one. None gives the usual rule."""
        return self if strength == self.min_strength else replace(self, min_strength=strength)

    @property
    def at_each_step(self) -> list["Model"]:
        """This model and the slower ones, finest first; for each part, if it has parts."""
        return [model for part in self.parts or [self] for model in (part, *part.slower)]

    @property
    def scales(self) -> dict[str, Scale]:
        """The steps that were examined, finest first, by their labels."""
        scales = [scale_of(model.prepared, self.prepared) for model in self.at_each_step]
        return {scale.label: scale for scale in sorted(scales, key=lambda scale: scale.steps)}

    def holding(self, *channels: str, scale: str | None = None) -> "Model":
        """The model at the finest step at which all these channels are recorded, or else at this step."""
        check_names("channel", channels, self.all_channels)
        models = [model for model in self.at_each_step if set(channels) <= set(model.channels)]
        if not models:
            raise DataError("These channels were never recorded together. Choose others.")
        return next((model for model in models if scale_of(model.prepared, self.prepared).label == scale), models[0])

    @property
    def summary(self) -> str:
        return self.evidence.summary

    @property
    def pairs(self) -> pd.DataFrame:
        """The table of `evidence`."""
        return self.evidence.table

    @property
    def coefficients(self) -> pd.DataFrame:
        """A_k of x(t) = Σ A_k x(t−k) + noise, in the user's units: a row for each lag and channel x(t)."""
        names, scales = self.space.names, self.filtered.aligned.scales
        n = len(names)
        by_lag = (
            transition_of(self.filtered.undone(self.estimate.polynomial)).reshape(n, -1, n).transpose(1, 0, 2)[::-1]
        )
        index = pd.MultiIndex.from_product([range(1, len(by_lag) + 1), names], names=["lag", "channel"])
        return pd.DataFrame((by_lag * scales[:, None] / scales).reshape(-1, n), index=index, columns=list(names))

    def spectra(self, frequencies: Floats | None = None) -> Spectra:
        """Power, coherence and partial coherence of all modelled channels, at frequencies in cycles per step."""
        frequencies = midpoint_frequencies(128) if frequencies is None else np.ravel(frequencies)
        if not len(frequencies) or frequencies.dtype.kind not in "fiu" or not np.isfinite(frequencies).all():
            raise DataError("Frequencies must be numbers in cycles per step, from 0 to 0.5, such as [1 / 24].")
        spectrum, inverse = self.estimate.spectrum(frequencies), self.estimate.inverse_spectrum(frequencies)
        return spectra_of(spectrum, inverse, frequencies, self.space.names, self.filtered.scales(frequencies))

    def coherence(self, frequencies: Floats | None = None) -> pd.DataFrame:
        """How closely each two channels move together, with nothing held fixed.

        Parameters
        ----------
        frequencies : array of float, optional
            In cycles per step, from 0 to 0.5. By default, 128 evenly spaced ones.

        Returns
        -------
        DataFrame
            Squared coherence, with a row for each frequency and a column `[a, b]` for each two channels.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=500)
        >>> cigraph.fit_graph(frame, lag=2).coherence([1 / 24])["x1", "x2"].shape
        (1,)
        """
        spectra = self.spectra(frequencies)
        return spectra.frame(spectra.coherence)

    def partial_coherence(self, frequencies: Floats | None = None) -> pd.DataFrame:
        """How closely each two channels move together, with all others held fixed.

        Parameters
        ----------
        frequencies : array of float, optional
            In cycles per step, from 0 to 0.5. By default, 128 evenly spaced ones.

        Returns
        -------
        DataFrame
            Squared partial coherence, laid out like `coherence`.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=500)
        >>> model = cigraph.fit_graph(frame, lag=2, absent=[("x1", "x2")])
        >>> bool(model.partial_coherence()["x1", "x2"].max() < 1e-12)
        True
        """
        spectra = self.spectra(frequencies)
        return spectra.frame(spectra.partial_coherence)

    def cross_correlation(self, a: str, b: str) -> pd.DataFrame:
        """How two channels move together at each delay, with all others held fixed and their own memory taken out.

        Parameters
        ----------
        a, b : str
            The channels. At a positive delay, `a` leads.

        Returns
        -------
        DataFrame
            By delay in steps, the partial `correlation`, and the size that `chance` exceeds at one delay in twenty.
            A link that shows only at a slower step is measured there.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=2000, edges=0)
        >>> frame["x2"] += frame["x1"].shift(30)
        >>> int(cigraph.rank_graphs(frame).best.cross_correlation("x1", "x2")["correlation"].idxmax())
        30
        """
        from cigraph.evidence.explain import cross_correlation

        return cross_correlation(self, str(a), str(b))

    @enough_memory()
    def explained_variance(self, progress: ProgressCallback | None = None) -> "ExplainedVariance":
        """How much of each channel the cycles, the adjusted channels, the other channels and its own past explain.

        Parameters
        ----------
        progress : callable, optional

        Returns
        -------
        ExplainedVariance
            With a `table` of shares, which are checked on held-out rows, a `summary` and a `plot`.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=2000)
        >>> shares = cigraph.rank_graphs(frame, adjust="x3").best.explained_variance().table
        >>> list(shares.index)
        ['x1', 'x2']
        """
        from cigraph.evidence.variance import explained_variance

        return explained_variance(self, progress or silent)

    def outline(self) -> dict[str, Any]:
        """The part of the JSON that needs no evidence."""
        names = ("lag", "parameters", "log_likelihood", "score", "certified", "how_obtained")
        pairs = {"edges": [list(pair) for pair in self.edges], "absent": [list(pair) for pair in self.absent]}
        return {name: getattr(self, name) for name in names} | pairs

    def to_dict(self) -> dict[str, Any]:
        context = {"channels": list(self.channels), "samples": self.samples, "notes": list(self.notes)}
        return context | self.outline() | self.findings()

    def findings(self) -> dict[str, Any]:
        """The part of the JSON that holds the evidence, and says which model that is about."""
        return {
            "describes": self.description,
            "row": self.row,
            "summary": self.evidence.summary,
            "scales": list(self.scales),
            "longest_delay": self.evidence.wording.reach,
            "pairs": records(self.evidence.with_sentences()),
            "levels": {
                level: {
                    "nodes": {node: list(channels) for node, channels in self.levels[level].items()},
                    "summary": own.summary,
                    "pairs": records(own.with_sentences()),
                }
                for level, own in self.evidence.levels.items()
            },
            "replicates": [list(group) for group in self.evidence.replicates],
        } | (self.drivers.to_dict() if self.drivers else {})

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"pairs": self.pairs, "coefficients": self.coefficients.reset_index(allow_duplicates=True)}
        if len(self.scales) > 1:
            tables["pairs_by_scale"] = self.evidence.by_scale
        tables |= {f"pairs_of_{level}": own.table for level, own in self.evidence.levels.items()}
        return tables | (self.drivers.tables() if self.drivers else {})

    def _display(self) -> tuple[str, pd.DataFrame]:
        edges = self.space.table(strength=self.strengths.overall, main=self.main).query("strength > 0")
        return f"The edges of {self.description}", edges.sort_values("strength", ascending=False, ignore_index=True)
