"""Counts, shares and times, as notes and messages spell them."""

import pandas as pd


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    return "under 0.1%" if share < 0.001 else f"{share:.1%}" if share < 0.1 else f"{share:.0%}"


def moment(label: object) -> str:
    """A row's time, or its number, for a note."""
    if isinstance(label, pd.Timestamp):
        return f"{label:%Y-%m-%d %H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
    return f"row {label}"
