"""What every public function promises, whatever its work."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from cigraph.errors import DataError, enough_memory

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def public(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """`progress=None` means no callback, and running out of memory is a `DataError`."""

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        progress = keywords.get("progress")
        if progress is None:
            keywords.pop("progress", None)
        elif not callable(progress):
            raise DataError(f"The option progress cannot be {progress!r}. Give a function of one argument, or None.")
        with enough_memory():
            return function(*arguments, **keywords)

    return checked
