"""What the reader hands back: the table, and the decisions behind it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from cigraph.reading.step import sampling_step


class Ignored(NamedTuple):
    name: str
    reason: str


class ChannelFacts(NamedTuple):
    """What the files say about a channel."""

    site: str | None = None
    quantity: str | None = None
    unit: str | None = None
    latitude: float | None = None
    longitude: float | None = None


class Decision(NamedTuple):
    """What was decided for one field of `ReadSettings`, in words."""

    option: str
    outcome: str
    file: str


class Preview(NamedTuple):
    """A file's first rows as written, with the role of each row and column."""

    file: str
    lines: tuple[int, ...]
    rows: tuple[tuple[str, ...], ...]
    line_roles: tuple[str, ...]
    columns: tuple[str, ...]  # the name of the column at each place; empty where there is none
    column_roles: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """`frame` holds every column that could be a measurement; `selected` names those that are analysed by default."""

    frame: pd.DataFrame
    selected: tuple[str, ...]
    ignored: tuple[Ignored, ...]
    notes: tuple[str, ...]
    decisions: tuple[Decision, ...]
    files: tuple[str, ...]
    columns: tuple[str, ...]  # as the files name them: what time_columns, split_by and keep_columns choose from
    # If the channels come from several sites: for each, its columns in `frame` and their names without the site.
    stations: dict[str, dict[str, str]] = field(default_factory=dict)
    facts: dict[str, ChannelFacts] = field(default_factory=dict)
    runs: tuple[tuple[str, str | int], ...] = ()  # if there are several: each one's name, and its first time or row
    stamps: str | None = None  # "end" if each stamp marks the end of its interval
    conditions: pd.DataFrame = field(default_factory=pd.DataFrame)  # text columns of few values, on the same index
    previews: tuple[Preview, ...] = ()

    def to_frame(self, names: Iterable[str] | None = None) -> pd.DataFrame:
        """The selected channels, or those named, with what the analysis needs to know in `attrs`."""
        frame = self.frame[list(self.selected if names is None else names)]
        channels = {name: self.facts.get(name, ChannelFacts())._asdict() for name in frame}
        frame.attrs = {"notes": self.notes, "channels": channels, "judged": True}
        if self.runs:
            frame.attrs["runs"] = [list(run) for run in self.runs]
        if self.stamps:
            frame.attrs["stamps"] = self.stamps
        return frame

    @property
    def start(self) -> pd.Timestamp | None:
        return self.frame.index[0] if isinstance(self.frame.index, pd.DatetimeIndex) else None

    @property
    def end(self) -> pd.Timestamp | None:
        return self.frame.index[-1] if isinstance(self.frame.index, pd.DatetimeIndex) else None

    @cached_property
    def step(self) -> pd.Timedelta | None:
        return sampling_step(self.frame.index)

    @property
    def table(self) -> pd.DataFrame:
        """One row a channel: its number of valid readings, their mean, and whether it is selected."""
        # Dividing first keeps the sum of very large readings finite.
        rows = [(name, x.count(), (x / x.count()).sum(), name in self.selected) for name, x in self.frame.items()]
        return pd.DataFrame(rows, columns=["name", "valid", "mean", "selected"])

    def decided(self, option: str) -> str:
        """What was decided for a field of `ReadSettings`, file by file where they differ; empty if it did not arise."""
        taken = [decision for decision in self.decisions if decision.option == option]
        if len({decision.outcome for decision in taken}) == 1:
            return taken[0].outcome
        return "; ".join(f"{decision.file}: {decision.outcome}" for decision in taken)

    def to_dict(self) -> dict[str, Any]:
        return {
            "start": None if self.start is None else self.start.isoformat(),
            "end": None if self.end is None else self.end.isoformat(),
            "step_seconds": None if self.step is None else self.step.total_seconds(),
            "rows": len(self.frame),
            "notes": list(self.notes),
            "channels": self.table.to_dict("records"),
            "ignored": [column._asdict() for column in self.ignored],
            "decisions": [decision._asdict() for decision in self.decisions],
        }

    def __repr__(self) -> str:
        span = "with no time" if self.start is None else f"from {self.start} to {self.end}, step {self.step}"
        ignored = [f"Ignored {name}: {reason}" for name, reason in self.ignored]
        return "\n".join([f"{len(self.frame):,} rows {span}", self.table.to_string(index=False), *ignored, *self.notes])
