"""Counts, shares, times and names, as notes and messages spell them."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    if share < 0.001:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.1 else f"{share:.0%}"


def moment(label: object) -> str:
    """A row's time, or its number, for a note."""
    if isinstance(label, pd.Timestamp) and label.microsecond:
        return f"{label:%Y-%m-%d %H:%M:%S.%f}".rstrip("0")
    if isinstance(label, pd.Timestamp):
        return f"{label:%Y-%m-%d %H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
    return f"row {label}"


def unique_names(names: Iterable[str]) -> list[str]:
    """Number the repeats: a, a (2), a (3). A name that comes only once never changes."""
    given = list(names)
    taken, uses, unique = set(given), Counter[str](), []
    for name in given:
        uses[name] += 1
        numbered, number = name, uses[name]
        while number > 1 and numbered in taken:
            numbered, number = f"{name} ({number})", number + 1
        taken.add(numbered)
        unique.append(numbered)
    return unique
