"""A penalised fit of a series as a model, and the fits along a path of penalties."""

from dataclasses import dataclass
from math import log, sqrt
from typing import Any

import numpy as np
import pandas as pd

from cigraph.estimators.penalised.family import ProblemFamily
from cigraph.estimators.penalised.layout import Structure
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.model.base import Freedom, Model
from cigraph.model.estimate import Estimate, Refitter
from cigraph.model.ranking import ModelList
from cigraph.numerics import Flags, Floats
from cigraph.preparation.moments import LagMoments
from cigraph.progress import ProgressCallback
from cigraph.settings.penalised import PenalisedSettings


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PenalisedModel(Model):
    """On a path, `score` is the extended BIC of the links, refitted without penalty. A single fit has none."""

    settings: PenalisedSettings
    solution: PenalisedSolution

    @property
    def description(self) -> str:
        return f"the penalised fit with λ1 = {self.lambda1:g}, at lag {self.lag}"

    @property
    def how_obtained(self) -> str:
        return f"The penalised objective is proved to lie within {self.gap:.1g} of its minimum."

    @property
    def lambda1(self) -> float:
        return float(self.solution.lambda1)

    @property
    def periods(self) -> int:
        return self.solution.periods

    @property
    def structure(self) -> Structure:
        return self.solution.structure

    @property
    def links(self) -> pd.DataFrame:
        return self.solution.links

    @property
    def precision(self) -> Floats:
        return self.solution.precision

    @property
    def objective(self) -> float:
        return self.solution.objective

    @property
    def gap(self) -> float:
        return self.solution.gap

    @property
    def history(self) -> tuple[tuple[float, float], ...]:
        return self.solution.history

    @property
    def summary(self) -> str:
        return self.solution.summary

    def refitter(self, freedom: Freedom = "graph") -> Refitter:
        return PenalisedRefitter(
            space=self.space,
            lag=self.lag,
            settings=self.settings,
            structure=self.structure,
            uniform=self.prepared.settings.plain,
            lambda1=self.lambda1,
            samples=self.moments.samples,
            support=self.solution.values != 0 if freedom == "coefficients" else None,
        )

    def to_dict(self) -> dict[str, Any]:
        return self.solution.to_dict() | {"describes": self.description, "row": self.row, "notes": list(self.notes)}

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | self.solution.tables()

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.summary, self.links


@dataclass(frozen=True, eq=False, kw_only=True)
class PenalisedRefitter(Refitter):
    """Weighs the links anew, and penalises them as strictly as the model did."""

    settings: PenalisedSettings
    structure: Structure
    uniform: bool
    lambda1: float
    samples: float  # those that `lambda1` was meant for
    support: Flags | None  # the only entries that may be links

    def refit(self, moments: LagMoments, progress: ProgressCallback) -> Estimate:
        moments = moments.shortened(min(self.lag, moments.lag))
        family = ProblemFamily(moments, self.structure, self.uniform, self.settings, progress)
        # Fewer rows let more noise through. A weighted penalty of log N / N is BIC's price; a uniform one is its root.
        further = max(log(moments.samples) / moments.samples - log(self.samples) / self.samples, 0)
        further += self.optimism / moments.samples
        lambda1 = sqrt(self.lambda1**2 + further) if self.uniform else self.lambda1 + further
        return family.solve(lambda1, self.space, support=self.support).estimate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PenaltyPath(ModelList):
    """Fits from the largest penalty down. Reading one takes no further solving."""

    models: tuple[PenalisedModel, ...]

    @property
    def fits(self) -> tuple[PenalisedModel, ...]:
        return self.models

    @property
    def best(self) -> PenalisedModel:
        return min(self.models, key=lambda model: model.score)

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (fit.lambda1, np.count_nonzero(fit.solution.values) - len(fit.space.names), len(fit.edges), fit.score)
            for fit in self.models
        ]
        return pd.DataFrame(rows, columns=["lambda1", "links", "edges", "score"])

    def to_dict(self, row: int | None = None) -> dict[str, Any]:
        return self.in_row(row).to_dict() | {"path": self.table.to_dict("records"), "notes": list(self.notes)}

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"path": self.table}

    def _display(self) -> tuple[str, pd.DataFrame]:
        return f"The best fit has λ1 = {self.best.lambda1:g}.", self.table
