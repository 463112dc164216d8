"""The exceptions that callers are meant to catch."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any


class DataError(ValueError):
    """Wrong input. The message gives the cause and the remedy."""

    file: str | None = None  # the source at fault, as it was given, if the error is about one
    preview: Any = None  # that file's first rows, as in `Reading.previews`, if the reader came so far


class Cancelled(Exception):
    """Raise this in a progress callback to stop the work."""


@contextmanager
def enough_memory() -> Iterator[None]:
    """Running out of memory in here is a `DataError`."""
    try:
        yield
    except MemoryError:
        raise DataError(
            "There is not enough memory for this. Close other programs, or use less data: "
            "fewer channels, a shorter span, or a longer step (resample)."
        ) from None


def unknown_name(kind: str, name: str, known: Iterable[str]) -> DataError:
    """The error for a channel, column or option that does not exist, with the likeliest spelling."""
    names = list(known)
    by_lower_case = {other.lower(): other for other in names}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""
    return DataError(f"There is no {kind} named '{name}'.{hint} Choose from: {short_list(names, 20)}.")


def check_names(kind: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown_name(kind, name, known)


def check_pair(a: str, b: str, channels: Collection[str]) -> None:
    check_names("channel", (a, b), channels)
    if a == b:
        raise DataError(f"A pair is two different channels, but '{a}' is given twice. Name another channel.")


def short_list(names: Iterable[str], limit: int = 6) -> str:
    """Names for a message: 'a, b and c', or 'a, b and 7 more'."""
    shown = list(names)
    if len(shown) > limit:
        shown = [*shown[: limit - 1], f"{len(shown) - limit + 1} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
