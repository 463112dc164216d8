"""What the reader raises when a check fails, and the journal of what it decided."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from cigraph.errors import DataError
from cigraph.reading.result import Decision, Ignored
from cigraph.settings.base import flag_of
from cigraph.settings.reading import ReadSettings


class NoTable(DataError):
    """The file holds no table of readings. Inside an archive, such a file is passed over."""


class Ambiguous(DataError):
    """The file cannot settle a question. `choices` maps each answer, in words, to its value of `option`.

    `lines` holds the lines of the file that raised the question, by their numbers.
    """

    def __init__(self, question: str, option: str, choices: Mapping[str, Any], lines: Iterable[int] = ()) -> None:
        super().__init__(question, option, dict(choices))
        self.question, self.option, self.choices = question, option, dict(choices)
        self.lines = {int(line): "" for line in lines}

    def __str__(self) -> str:
        answers = "; ".join(f"{value!r} for {answer}" for answer, value in self.choices.items())
        return f"{self.question} Set {option_names(self.option)}: {answers}."


def option_names(option: str) -> str:
    """A setting as Python and the command line spell it, for a message."""
    setting = next(setting for setting in fields(ReadSettings) if setting.name == option)
    return f"the option {option} ({flag_of(setting)})"


def with_labels(message: str, labels: Mapping[str, str]) -> str:
    """A message in which each option that has a label on screen goes by that label."""

    def label(found: re.Match[str]) -> str:
        return f"“{labels[found[1]]}”" if found[1] in labels else found[0]

    return re.sub(r"[Tt]he option (\w+)(?: \(--[\w-]+\))?", label, message)


def role_question(
    question: str, settings: ReadSettings, subject: str | int, answers: Mapping[str, str], lines: Iterable[int]
) -> Ambiguous:
    """Ask for the role of a column, given by its name, or of a line. `answers` puts each role in words."""
    option = "column_roles" if isinstance(subject, str) else "line_roles"
    choices = {answer: (*getattr(settings, option), (str(subject), role)) for role, answer in answers.items()}
    return Ambiguous(question, option, choices, lines)


@dataclass
class Journal:
    """Collects what happens to one file while it is read."""

    file: str
    notes: list[str] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    ignored: list[Ignored] = field(default_factory=list)
    rows: dict[int, list[str]] = field(default_factory=dict)  # the file's first rows, by their lines
    line_roles: dict[int, str] = field(default_factory=dict)  # of those rows, unless they are left out

    def decide(self, option: str, outcome: str, note: str = "") -> None:
        self.decisions.append(Decision(option, outcome, self.file))
        if note:
            self.notes.append(note)

    def leave_out(self, count: int, rows: int, problem: str, remedy: str) -> None:
        """A few faulty rows are dropped with a note; more than that is a fault of the file."""
        if count > max(1, 0.01 * rows):
            raise DataError(f"{problem}. {remedy}")
        self.notes.append(f"{problem}. Rows like that were left out ({count:,}).")
