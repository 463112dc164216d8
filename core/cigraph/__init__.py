"""Which channels of a multivariate time series depend on each other directly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cigraph.errors import Cancelled, DataError

if TYPE_CHECKING:
    from cigraph.api.preparation import prepare as prepare
    from cigraph.api.ranking import fit_graph as fit_graph
    from cigraph.api.ranking import rank_graphs as rank_graphs
    from cigraph.api.reading import inspect as inspect
    from cigraph.api.reading import read as read

__version__ = "0.1.0"

# Loaded on first use, so that `cigraph --help` does not wait for pandas and scipy.
_HOMES = {
    "read": "cigraph.api.reading",
    "inspect": "cigraph.api.reading",
    "prepare": "cigraph.api.preparation",
    "rank_graphs": "cigraph.api.ranking",
    "fit_graph": "cigraph.api.ranking",
    "simulate": "cigraph.api.simulation",
    "fit_multiperiod": "cigraph.api.multiperiod",
    "solve_multiperiod": "cigraph.api.multiperiod",
    "build_portfolio": "cigraph.api.portfolio",
}
__all__ = ["Cancelled", "DataError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cigraph' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
