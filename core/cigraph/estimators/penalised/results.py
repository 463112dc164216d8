"""What the estimator returns: one fit, and the fits along a path of penalties."""

from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.estimators.penalised.layout import Structure
from cigraph.estimators.penalised.problem import Moments, Problem
from cigraph.numerics import Floats
from cigraph.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class MultiperiodFit:
    """A solution of the penalised problem. Fitted to a series, it describes the prepared, standardised channels."""

    channels: tuple[str, ...]
    lambda1: float | Floats
    lambda2: float
    history: tuple[tuple[float, float], ...]  # (objective, duality gap) at each of the solver's checks
    notes: tuple[str, ...]
    moments: Moments
    values: Floats  # one for each entry of the layout
    adjusted: tuple[str, ...] = ()  # among the channels, but left out of `links` and `graph`

    @property
    def periods(self) -> int:
        return self.moments.layout.periods

    @property
    def structure(self) -> Structure:
        return self.moments.layout.structure

    @property
    def objective(self) -> float:
        return self.history[-1][0]

    @property
    def gap(self) -> float:
        """The objective is proved to lie within this of its minimum."""
        return self.history[-1][1]

    @property
    def precision(self) -> Floats:
        """X, the (nT, nT) inverse covariance of a lag vector, oldest period first."""
        point = Problem(self.moments, np.zeros_like(self.values)).at(self.values)
        assert point is not None
        return point.precision

    @property
    def strengths(self) -> Floats:
        """(lag, source, target): −X[source, target] / √(X[source, source] X[target, target]), diagonals at lag 0.

        At lag 0 this is the partial correlation. A channel has no link to itself there.
        """
        layout, n = self.moments.layout, len(self.channels)
        scaled = np.where(layout.diagonal, 0, -self.values) / layout.products(np.sqrt(self.values[layout.diagonal]))
        return layout.matrix(scaled)[:, -n:].reshape(-1, n, n)[::-1] + 0.0  # no negative zeros

    @property
    def links(self) -> pd.DataFrame:
        """One row a link, strongest first. A channel's links to its own past are among them."""
        strengths, names = self.strengths, np.array(self.channels, object)
        strengths[0] = np.triu(strengths[0])
        lag, source, target = where = np.nonzero(strengths)
        table = pd.DataFrame(
            {"source": names[source], "target": names[target], "lag": lag, "strength": strengths[where]}
        )
        table = table[~table[["source", "target"]].isin(self.adjusted).any(axis=1)]
        return table.sort_values("strength", key=abs, ascending=False, kind="stable", ignore_index=True)

    @property
    def graph(self) -> nx.Graph:
        """An edge joins two channels with a link at any lag; its `strength` is the size of the strongest."""
        sizes = np.abs(self.strengths).max(axis=0)
        sizes = np.triu(np.maximum(sizes, sizes.T), 1)
        graph = nx.Graph()
        graph.add_nodes_from(self.channels)
        for a, b in np.argwhere(sizes):
            graph.add_edge(self.channels[a], self.channels[b], strength=float(sizes[a, b]))
        graph.remove_nodes_from(self.adjusted)
        return graph

    @property
    def summary(self) -> str:
        penalty = "given by cell" if np.ndim(self.lambda1) else f"= {self.lambda1:g}"
        periods = counted(self.periods, "period") + f", {self.structure}" * (self.periods > 1)
        graph = self.graph
        edges = counted(graph.number_of_edges(), "edge")
        return f"{edges} among {counted(len(graph), 'channel')} ({periods}, λ1 {penalty})."

    def to_dict(self) -> dict[str, Any]:
        return {
            "channels": list(self.graph),
            "periods": self.periods,
            "structure": self.structure,
            "lambda1": np.asarray(self.lambda1).tolist(),
            "lambda2": self.lambda2,
            "objective": self.objective,
            "gap": self.gap,
            "edges": [list(edge) for edge in self.graph.edges],
            "links": self.links.to_dict("records"),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.links}"


@dataclass(frozen=True, eq=False, repr=False)
class PenaltyPath:
    """Fits from the largest penalty down. Reading one takes no further solving."""

    fits: tuple[MultiperiodFit, ...]
    scores: tuple[float, ...]  # the extended BIC of each fit's links, refitted without penalty; lower is better
    notes: tuple[str, ...]

    @property
    def best_index(self) -> int:
        return int(np.argmin(self.scores))

    @property
    def best(self) -> MultiperiodFit:
        return self.fits[self.best_index]

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (fit.lambda1, np.count_nonzero(fit.values) - len(fit.channels), fit.graph.number_of_edges(), score)
            for fit, score in zip(self.fits, self.scores, strict=True)
        ]
        return pd.DataFrame(rows, columns=["lambda1", "links", "edges", "score"])

    def to_dict(self) -> dict[str, Any]:
        """The best fit, and the table under "path"."""
        return self.best.to_dict() | {"path": self.table.to_dict("records"), "notes": list(self.notes)}

    def __repr__(self) -> str:
        return f"PenaltyPath: the best fit is in row {self.best_index}\n{self.table}"
