"""The notes on many series, with each thing said once."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from cigraph.errors import short_list
from cigraph.words import counted

MOST_NOTES = 10
# A number that measures something. One in a name or a time is followed by no such unit.
_AMOUNT = re.compile(r"(?<![\w.,:-])(\d[\d,]*(?:\.\d+)?)(?=%|-row| (?:row|step|value|break|reading)s?\b)")


def summed_up(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Notes that differ only in their amounts become one, with the range. Those on most series come first."""
    alike: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(dict)
    for source, own in notes.items():
        for note in own:
            parts = _AMOUNT.split(note)
            alike[tuple(parts[::2])][source] = parts[1::2]
    lines = []
    for words, amounts in sorted(alike.items(), key=lambda item: -len(item[1]))[:MOST_NOTES]:
        ranges = [_range_of(each) for each in zip(*amounts.values(), strict=True)]
        note = "".join(word + amount for word, amount in zip(words, [*ranges, ""], strict=True))
        lines.append(f"{_named(list(amounts), len(notes))}: {note}")
    if len(alike) > MOST_NOTES:
        lines.append(f"The table of notes has {counted(len(alike) - MOST_NOTES, 'more note')}, on fewer series.")
    return lines


def _range_of(amounts: Sequence[str]) -> str:
    in_order = sorted(amounts, key=lambda text: float(text.replace(",", "")))
    return "–".join(dict.fromkeys([in_order[0], in_order[-1]]))


def _named(sources: list[str], count: int) -> str:
    if len(sources) == count > 1:
        return f"All {count:,} series"
    return short_list(sources) if len(sources) <= 3 else f"{len(sources):,} of {count:,} series"
