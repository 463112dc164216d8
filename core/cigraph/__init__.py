"""Which channels of a multivariate time series depend on each other directly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cigraph.errors import Cancelled, DataError

if TYPE_CHECKING:
    from cigraph.analysis.saved import load as load, save as save
    from cigraph.api.penalised import (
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
    from cigraph.api.stability import (
        bootstrap_graph as bootstrap_graph,
        check_model as check_model,
        compare_groups as compare_groups,
        rank_batch as rank_batch,
        rolling_graphs as rolling_graphs,
    )
    from cigraph.reporting.exports import export as export
    from cigraph.reporting.report import report as report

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
    "fit_multiperiod": "cigraph.api.penalised",
    "solve_multiperiod": "cigraph.api.penalised",
    "penalty_path": "cigraph.api.penalised",
    "refit_path": "cigraph.api.penalised",
    "build_portfolio": "cigraph.api.portfolio",
    "bootstrap_graph": "cigraph.api.stability",
    "rolling_graphs": "cigraph.api.stability",
    "compare_groups": "cigraph.api.stability",
    "check_model": "cigraph.api.stability",
    "rank_batch": "cigraph.api.stability",
    "save": "cigraph.analysis.saved",
    "load": "cigraph.analysis.saved",
    "report": "cigraph.reporting.report",
    "export": "cigraph.reporting.exports",
}
__all__ = ["Cancelled", "DataError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cigraph' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)
