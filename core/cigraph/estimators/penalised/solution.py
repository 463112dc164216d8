"""A solution of the penalised problem, read as links between channels. It needs no series."""

from dataclasses import dataclass
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from cigraph.estimators.penalised.layout import EntryLayout, Structure, layout_of
from cigraph.estimators.penalised.problem import Problem, Solution, TiedMoments
from cigraph.model.estimate import Estimate
from cigraph.model.space import GraphSpace
from cigraph.numerics import Flags, Floats, upper
from cigraph.result import Result
from cigraph.words import counted


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PenalisedSolution(Result):
    space: GraphSpace
    structure: Structure
    covariance: Floats  # S, (nT, nT)
    values: Floats  # one for each entry of the layout
    lambda1: float | Floats
    lambda2: float
    history: tuple[tuple[float, float], ...]  # (objective, duality gap) at each of the solver's checks
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, solution: Solution, space: GraphSpace, lambda1: float | Floats, lambda2: float) -> Self:
        moments = solution.point.problem.moments
        return cls(
            space=space,
            structure=moments.layout.structure,
            covariance=moments.matrix,
            values=solution.point.values,
            lambda1=lambda1,
            lambda2=lambda2,
            history=solution.history,
        )

    @property
    def periods(self) -> int:
        return len(self.covariance) // len(self.space.names)

    @property
    def layout(self) -> EntryLayout:
        return layout_of(len(self.space.names), self.periods, self.structure)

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
        point = Problem(TiedMoments(self.layout, self.covariance), np.zeros_like(self.values)).at(self.values)
        assert point is not None
        return point.precision

    @property
    def link_sizes(self) -> Floats:
        """(lag, source, target): −X[source, target] / √(X[source, source] X[target, target]), diagonals at lag 0.

        At lag 0 this is the partial correlation. A channel has no link to itself there.
        """
        layout, n = self.layout, len(self.space.names)
        scaled = np.where(layout.diagonal, 0, -self.values) / layout.products(np.sqrt(self.values[layout.diagonal]))
        return layout.matrix(scaled)[:, -n:].reshape(-1, n, n)[::-1] + 0.0  # no negative zeros

    @property
    def links(self) -> pd.DataFrame:
        """One row a link, largest first. A channel's links to its own past are among them."""
        sizes, names = self.link_sizes, np.array(self.space.names, object)
        sizes[0] = np.triu(sizes[0])
        lag, source, target = np.nonzero(sizes)
        columns = {"source": names[source], "target": names[target], "lag": lag, "strength": sizes[lag, source, target]}
        table = pd.DataFrame(columns)
        table = table[~table[["source", "target"]].isin(self.space.adjusted).any(axis=1)]
        return table.sort_values("strength", key=abs, ascending=False, kind="stable", ignore_index=True)

    @property
    def linked(self) -> Flags:
        """The pairs with a link at any lag."""
        matrix = np.asarray(self.link_sizes.any(axis=0))
        return upper(matrix | matrix.T)

    @property
    def estimate(self) -> Estimate:
        """The autoregression that X gives the newest row, given those before it."""
        n = len(self.space.names)
        newest = self.layout.matrix(self.values)[-n:]
        return Estimate(~self.linked, solve_triangular(np.linalg.cholesky(newest[:, -n:]), newest, lower=True))

    @property
    def graph(self) -> nx.Graph:
        return self.space.graph(self.linked, self.estimate.strengths())

    @property
    def summary(self) -> str:
        penalty = "given by cell" if np.ndim(self.lambda1) else f"= {self.lambda1:g}"
        periods = f"{self.periods} periods, {self.structure}" if self.periods > 1 else "1 period"
        edges = counted(len(self.space.named(self.linked)), "edge")
        return f"{edges} among {counted(len(self.space.channels), 'channel')} ({periods}, λ1 {penalty})."

    def to_dict(self) -> dict[str, Any]:
        return {
            "channels": list(self.space.channels),
            "periods": self.periods,
            "structure": self.structure,
            "lambda1": np.asarray(self.lambda1).tolist(),
            "lambda2": self.lambda2,
            "objective": self.objective,
            "gap": self.gap,
            "edges": [list(edge) for edge in self.space.named(self.linked)],
            "links": self.links.to_dict("records"),
            "notes": list(self.notes),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"links": self.links}

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.summary, self.links
