"""The best models in order, and how sure the search is of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.model.base import Model
from cigraph.model.space import pair_list
from cigraph.result import Result
from cigraph.settings.ranking import RankSettings, spell_lags
from cigraph.words import counted

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ModelList(Result):
    """Several models of one series. A model's `row` is its place here, counted from 1."""

    models: tuple[Model, ...]
    notes: tuple[str, ...]
    cancelled: bool = False

    def __getitem__(self, place: int) -> Model:
        return self.models[place]

    def __len__(self) -> int:
        return len(self.models)

    def __iter__(self) -> Iterator[Model]:
        return iter(self.models)

    @property
    def best(self) -> Model:
        return min(self.models, key=lambda model: model.score)

    @property
    def channels(self) -> tuple[str, ...]:
        """Those that are drawn, including any that join at a slower step."""
        return self.best.all_channels

    @property
    def samples(self) -> int:
        """N, the number of rows on which every model is scored."""
        return self.best.samples

    @property
    def summary(self) -> str:
        return self.best.summary

    @property
    def pairs(self) -> pd.DataFrame:
        """The evidence on every pair, under the best model."""
        return self.best.pairs

    @property
    def graph(self) -> nx.Graph:
        """Every link of the best model's `pairs`, at any step or delay. Each edge says whether it is a `main` one."""
        return self.best.evidence.graph()

    def with_each(self, **fields: Any) -> Self:
        """With these fields changed in every model."""
        return replace(self, models=tuple(replace(model, known_evidence=[], **fields) for model in self.models))

    def with_min_strength(self, strength: float | None) -> Self:
        if strength == self.best.min_strength:
            return self
        return replace(self, models=tuple(model.with_min_strength(strength) for model in self.models))

    def in_row(self, row: int | None) -> Model:
        """The model in this row of the table, or else the best."""
        if row is None:
            return self.best
        if not 1 <= row <= len(self):
            raise DataError(f"There is no row {row} among {counted(len(self), 'model')}. Choose a lower one.")
        return self.models[row - 1]

    def to_dict(self, row: int | None = None) -> dict[str, Any]:
        """The list as strict JSON, with the details of the model in `row`: by default, the best."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(ModelList):
    settings: RankSettings
    lags: tuple[int, ...]  # those searched
    lag_scores: dict[int, float]  # the best score found at each lag that was tried
    free_pairs: int  # those whose edge the search decided
    proved_places: int  # so many of the first models are proved to be the best of all candidates, in this order
    kind: Literal["measured", "underlying"] = "measured"
    reason: str = ""  # one sentence on which kind this is, and why
    rival: "Ranking | None" = None  # that of the other kind, if it was searched

    @property
    def measured(self) -> "Ranking":
        """The ranking of the measured graphs: this one, or its rival."""
        return self.rival if self.kind == "underlying" and self.rival else self

    def switched(self, settings: RankSettings) -> "Ranking | None":
        """The `rival`, as the answer to settings that ask for its kind."""
        if self.rival is None:
            return None
        models = tuple(replace(model, settings=settings) for model in self.rival)
        return replace(self.rival, models=models, settings=settings, rival=replace(self, rival=None))

    @property
    def candidates(self) -> int:
        """Graphs × lags."""
        return len(self.lags) * 2**self.free_pairs

    @property
    def proved(self) -> bool:
        """True if no model that is left out scores better than one that is listed."""
        return self.proved_places == len(self.models)

    @property
    def status(self) -> str:
        """One sentence on whether anything better may exist."""
        models = counted(self.candidates, "model")
        if self.candidates >= 10**12:
            models = f"about 10^{int(np.log10(len(self.lags)) + self.free_pairs * np.log10(2))} models"
        scope = f"{models} ({'lags' if len(self.lags) > 1 else 'lag'} {spell_lags(self.lags)})"
        if self.best.filtered.is_whitened:
            scope = scope.replace(")", ", after whitening)")
        if self.kind == "underlying":
            scope = "networks with common drivers and sensor noise"
        if self.settings.force or self.settings.forbid:
            scope += " that obey the forced and forbidden edges"
        if self.best.channels != self.best.all_channels:
            scope += ", for the channels at the finest step"
        if self.proved:
            return f"Proved best of {scope}."
        if self.proved_places:
            first = "first model is" if self.proved_places == 1 else f"first {self.proved_places} models are"
            return f"The {first} the best of {scope}, with proof; the others are the best found."
        if self.cancelled:
            scope += " when the search was cancelled"
        return f"Best found among {scope}; a better one may exist."

    @property
    def table(self) -> pd.DataFrame:
        """One row a model. `weight` is its share of the evidence among the listed models."""
        scores = np.array([model.score for model in self.models])
        deltas = scores - scores.min()
        columns = {
            "lag": [model.lag for model in self.models],
            "edges": [len(model.edges) for model in self.models],
            "parameters": [model.parameters for model in self.models],
            "log_likelihood": [model.log_likelihood for model in self.models],
            "score": scores,
            "delta": deltas,
            "weight": np.exp(-deltas / 2) / np.exp(-deltas / 2).sum(),
            "difference": [self._difference(model) for model in self.models],
            "certified": [model.certified for model in self.models],
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(self) + 1, name="rank"))

    def to_dict(self, row: int | None = None) -> dict[str, Any]:
        return {
            "channels": list(self.channels),
            "model": self.kind,
            "reason": self.reason,
            "samples": self.samples,
            "criterion": self.settings.criterion,
            "lags": list(self.lags),
            "proved": self.proved,
            "proved_places": self.proved_places,
            "status": self.status,
            "notes": list(self.notes),
            "models": [model.outline() for model in self.models],
        } | self.in_row(row).findings()

    def plot(self, **display: Any) -> "go.Figure":
        """Draw the best model's graph, with the keywords of `Model.plot`."""
        return self.best.plot(**display)

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"ranking": self.table.reset_index()}

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.status, self.table.round(2)

    def _difference(self, model: Model) -> str:
        """How this model differs from the best one, in words."""
        best = self.models[0]
        added = model.space.named(best.estimate.absent & ~model.estimate.absent)
        dropped = model.space.named(model.estimate.absent & ~best.estimate.absent)
        parts = [] if model.lag == best.lag else [f"lag {model.lag}"]
        if model.driver_count != best.driver_count:
            parts.append(counted(model.driver_count, "driver"))
        parts += [f"{verb} {pair_list(pairs)}" for verb, pairs in (("adds", added), ("drops", dropped)) if pairs]
        return "; ".join(parts) or "best"
