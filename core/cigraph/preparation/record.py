"""What the steps tell the user."""

from dataclasses import dataclass, field

from cigraph.errors import short_list


@dataclass
class Record:
    notes: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # channel → reason

    def note_each(self, text: str, items: list[str]) -> None:
        """Add `text`, with the items in place of its braces, if there are any."""
        if items:
            self.notes.append(text.format(short_list(items)))

    def left_out_notes(self) -> list[str]:
        by_reason: dict[str, list[str]] = {}
        for channel, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(channel)
        return [f"Left out {short_list(channels, 20)}: {reason}." for reason, channels in by_reason.items()]
