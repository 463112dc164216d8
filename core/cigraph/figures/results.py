"""Each kind of result's main figure."""

from typing import Any

import plotly.graph_objects as go

from cigraph.estimators.penalised.model import PenaltyPath
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.evidence.variance import ExplainedVariance
from cigraph.figures import stability
from cigraph.figures.batch import consensus_figure
from cigraph.figures.checks import worst_check_figure
from cigraph.figures.conditions import comparison_figure
from cigraph.figures.drivers import explained_figure, shares_figure
from cigraph.figures.graph import graph_figure
from cigraph.figures.penalised import scores_figure
from cigraph.figures.portfolio import weights_figure
from cigraph.model.drivers import Drivers
from cigraph.portfolio.result import Portfolio
from cigraph.result import Result
from cigraph.stability.batch import Batch
from cigraph.stability.bootstrap import Bootstrap
from cigraph.stability.checks import Checks
from cigraph.stability.comparison import Comparison
from cigraph.stability.rolling import Rolling

_FIGURES: dict[type, Any] = {
    ExplainedVariance: explained_figure,
    Drivers: lambda drivers: shares_figure(drivers.shares),
    PenalisedSolution: lambda solution: graph_figure(solution.graph),
    PenaltyPath: lambda path: scores_figure(path, path.best.row),
    Bootstrap: stability.interval_figure,
    Rolling: stability.heat_map,
    Comparison: comparison_figure,
    Checks: worst_check_figure,
    Batch: consensus_figure,
    Portfolio: weights_figure,
}


def figure_of(result: Result) -> go.Figure:
    """The figure of the result's own class, or else of the nearest one that it derives from."""
    kind = next(kind for kind in type(result).__mro__ if kind in _FIGURES)
    return _FIGURES[kind](result)
