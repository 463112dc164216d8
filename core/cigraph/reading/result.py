"""What the reader hands back: the table, the decisions behind it, or a question."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from cigraph.errors import DataError
from cigraph.reading.step import sampling_step
from cigraph.settings.base import flag_of
from cigraph.settings.reading import ReadSettings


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


def option_names(option: str) -> str:
    """A setting as Python and the command line spell it, for a message."""
    setting = next(setting for setting in fields(ReadSettings) if setting.name == option)
    return f"the option {option} ({flag_of(setting)})"


class Ambiguous(DataError):
    """The file cannot settle a question. `choices` maps each answer, in words, to its value of `option`."""

    def __init__(self, question: str, option: str, choices: Mapping[str, Any]) -> None:
        super().__init__(question, option, dict(choices))
        self.question, self.option, self.choices = question, option, dict(choices)

    def __str__(self) -> str:
        answers = "; ".join(f"{value!r} for {answer}" for answer, value in self.choices.items())
        return f"{self.question} Set {option_names(self.option)}: {answers}."


@dataclass
class Record:
    """Collects what happens to one file while it is read."""

    file: str
    notes: list[str] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    ignored: list[Ignored] = field(default_factory=list)

    def decide(self, option: str, outcome: str, note: str = "") -> None:
        self.decisions.append(Decision(option, outcome, self.file))
        if note:
            self.notes.append(note)

    def leave_out(self, count: int, rows: int, problem: str, remedy: str) -> None:
        """A few faulty rows are dropped with a note; more than that is a fault of the file."""
        if count > max(1, 0.01 * rows):
            raise DataError(f"{problem}. {remedy}")
        self.notes.append(f"{problem}. Rows like that were left out ({count:,}).")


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
