"""Which channels of a multivariate time series depend on each other directly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cigraph.errors import Cancelled, DataError

if TYPE_CHECKING:
    from cigraph.api.preparation import prepare

__version__ = "0.1.0"
__all__ = ["Cancelled", "DataError", "prepare"]

# Loaded on first use, so that `cigraph --help` does not wait for pandas and scipy.
_HOMES = {
    "prepare": "cigraph.api.preparation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cigraph' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
