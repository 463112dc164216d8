"""Compiled loops, cached on disk where that works."""

from collections.abc import Callable
from functools import wraps
from pickle import UnpicklingError
from typing import Any

from numba import njit

_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """The cache only saves a few seconds, so nothing that is wrong with it may stop the work."""
    uncached = njit(**_OPTIONS)(function)
    try:
        current = njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder is writable
        return uncached

    @wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal current
        try:
            return current(*arguments)
        except (OSError, EOFError, UnpicklingError):  # a full disk, or a damaged file; the loop has not begun
            current = uncached
            return current(*arguments)

    return call
