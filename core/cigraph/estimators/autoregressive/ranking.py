"""The best models in order, and how sure the search is of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.estimators.autoregressive.model import Model, Pair
from cigraph.settings.ranking import RankSettings, spell_lags


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    models: tuple[Model, ...]
    settings: RankSettings
    lags: tuple[int, ...]  # those searched
    lag_scores: dict[int, float]  # the best score found at each lag that was tried
    candidates: int  # graphs × lags
    proved_places: int  # so many of the first models are proved to be the best of all candidates, in this order
    cancelled: bool
    notes: tuple[str, ...]

    def __getitem__(self, place: int) -> Model:
        return self.models[place]

    def __len__(self) -> int:
        return len(self.models)

    def __iter__(self) -> Iterator[Model]:
        return iter(self.models)

    @property
    def best(self) -> Model:
        return self.models[0]

    @property
    def channels(self) -> tuple[str, ...]:
        return self.best.channels

    @property
    def samples(self) -> int:
        """N, the number of samples on which every model is scored."""
        return round(self.best.study.moments.samples)

    @property
    def proved(self) -> bool:
        """True if no model that is left out scores better than one that is listed."""
        return self.proved_places == len(self.models)

    @property
    def status(self) -> str:
        """One sentence on whether anything better may exist."""
        digits = len(str(self.candidates)) if self.candidates < 10**100 else int(self.candidates.bit_length() * 0.30103)
        count = f"{self.candidates:,}" if digits <= 12 else f"about 10^{digits - 1}"
        scope = f"{count} model{'s' * (self.candidates > 1)} (lag{'s' * (len(self.lags) > 1)} {spell_lags(self.lags)})"
        scope += " that obey the forced and forbidden edges" * bool(self.settings.force or self.settings.forbid)
        if self.proved:
            return f"Proved best of {scope}."
        if self.proved_places:
            first = "first model is" if self.proved_places == 1 else f"first {self.proved_places} models are"
            return f"The {first} the best of {scope}, with proof; the others are the best found."
        return f"Best found among {scope}{' when the search was cancelled' * self.cancelled}; a better one may exist."

    @property
    def table(self) -> pd.DataFrame:
        """One row a model. `weight` is its share of the evidence among the listed models."""
        deltas = np.array([model.score - self.best.score for model in self.models])
        columns = {
            "lag": [model.lag for model in self.models],
            "edges": [len(model.edges) for model in self.models],
            "parameters": [model.parameters for model in self.models],
            "log_likelihood": [model.log_likelihood for model in self.models],
            "score": [model.score for model in self.models],
            "delta": deltas,
            "weight": np.exp(-deltas / 2) / np.exp(-deltas / 2).sum(),
            "difference": [self._difference(model) for model in self.models],
            "certified": [model.certified for model in self.models],
        }
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(self) + 1, name="rank"))

    @property
    def pairs(self) -> pd.DataFrame:
        """The evidence on every pair, under the best model."""
        return self.best.pairs

    def to_dict(self) -> dict[str, Any]:
        return {
            "channels": list(self.channels),
            "samples": self.samples,
            "criterion": self.settings.criterion,
            "lags": list(self.lags),
            "proved": self.proved,
            "proved_places": self.proved_places,
            "status": self.status,
            "notes": list(self.notes),
            "models": [model.to_dict() for model in self.models],
            "summary": self.best.evidence.summary,
            "pairs": self.best.evidence.to_records(),
        }

    def __repr__(self) -> str:
        return f"{self.status}\n{self.table.round(2).to_string()}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.status)}</p>{self.table.round(2).to_html()}"

    def _difference(self, model: Model) -> str:
        """How this model differs from the best one, in words."""
        best = self.best
        added = model.study.named(best.absent_flags & ~model.absent_flags)
        dropped = model.study.named(model.absent_flags & ~best.absent_flags)
        parts = [f"lag {model.lag}"] * (model.lag != best.lag)
        parts += [f"{verb} {pair_list(pairs)}" for verb, pairs in (("adds", added), ("drops", dropped)) if pairs]
        return "; ".join(parts) or "best"


def pair_list(pairs: list[Pair], limit: int = 6) -> str:
    return short_list((f"{a}–{b}" for a, b in pairs), limit)
