"""What every step looks like, and the record that it returns: what it took out, and what it tells the user."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from cigraph.errors import short_list


@dataclass
class Logbook:
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # channel → reason

    def note_each(self, text: str, items: list[str]) -> None:
        """Add `text`, with the items in place of its braces, if there are any."""
        if items:
            self.notes.append(text.format(short_list(items)))

    def extend(self, other: "Logbook") -> None:
        self.notes += other.notes
        self.left_out |= other.left_out

    def left_out_notes(self) -> list[str]:
        return left_out_notes(self.left_out.items())


Stage = TypeVar("Stage")

# A step returns the series, in which what it subtracted is kept as a component, and its logbook.
# It only names the channels to leave out. They are gone when the next step starts.
Step: TypeAlias = Callable[[Stage], tuple[Stage, Logbook]]


def left_out_notes(left_out: Iterable[tuple[str, str]]) -> list[str]:
    """One sentence for each reason, from pairs of a channel and its reason."""
    by_reason: dict[str, list[str]] = {}
    for channel, reason in left_out:
        by_reason.setdefault(reason, []).append(channel)
    return [f"Left out {short_list(channels, 20)}: {reason}." for reason, channels in by_reason.items()]
