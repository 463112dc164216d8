"""Which channels of a multivariate time series depend on each other directly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cigraph.errors import Cancelled, DataError

if TYPE_CHECKING:
    from cigraph.api.multiperiod import (
        fit_multiperiod as fit_multiperiod,
        penalty_path as penalty_path,
        refit_path as refit_path,
        solve_multiperiod as solve_multiperiod,
    )
    from cigraph.api.portfolio import build_portfolio as build_portfolio
    from cigraph.api.preparation import prepare as prepare
    from cigraph.api.ranking import fit_graph as fit_graph, rank_graphs as rank_graphs
    from cigraph.api.reading import Ambiguous as Ambiguous, Upload as Upload, inspect as inspect, read as read
    from cigraph.api.simulation import simulate as simulate
    from cigraph.stability.batch import rank_batch as rank_batch
    from cigraph.stability.bootstrap import bootstrap_graph as bootstrap_graph
    from cigraph.stability.checks import check_model as check_model
    from cigraph.stability.comparison import compare_groups as compare_groups
    from cigraph.stability.rolling import rolling_graphs as rolling_graphs

__version__ = "0.1.0"

# Loaded on first use, so that `cigraph --help` does not wait for pandas and scipy.
_HOMES = {
    "read": "cigraph.api.reading",
    "inspect": "cigraph.api.reading",
    "Upload": "cigraph.api.reading",
    "Ambiguous": "cigraph.api.reading",
    "prepare": "cigraph.api.preparation",
    "rank_graphs": "cigraph.api.ranking",
    "fit_graph": "cigraph.api.ranking",
    "simulate": "cigraph.api.simulation",
    "fit_multiperiod": "cigraph.api.multiperiod",
    "solve_multiperiod": "cigraph.api.multiperiod",
    "penalty_path": "cigraph.api.multiperiod",
    "refit_path": "cigraph.api.multiperiod",
    "build_portfolio": "cigraph.api.portfolio",
    "bootstrap_graph": "cigraph.stability.bootstrap",
    "rolling_graphs": "cigraph.stability.rolling",
    "compare_groups": "cigraph.stability.comparison",
    "check_model": "cigraph.stability.checks",
    "rank_batch": "cigraph.stability.batch",
}
__all__ = ["Cancelled", "DataError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cigraph' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
