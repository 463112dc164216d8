"""What the answers about a model's stability share."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from cigraph.model.base import Model
from cigraph.result import Result
from cigraph.settings.base import Settings


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Finding(Result):
    model: Model  # the one that was questioned
    settings: Settings
    summary: str  # the answer, in plain words
    table: pd.DataFrame
    own_notes: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        """The question, in plain words."""
        raise NotImplementedError

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.model.notes, *self.own_notes)

    def to_dict(self) -> dict[str, Any]:
        return {
            "summary": self.summary,
            "describes": self.model.description,
            "channels": list(self.model.channels),
            "notes": list(self.notes),
        }

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.summary, self.table
