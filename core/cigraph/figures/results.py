"""Each kind of result's main figure."""

from typing import Any

import plotly.graph_objects as go

from cigraph.estimators.penalised.model import PenalisedModel, PenaltyPath
from cigraph.estimators.penalised.solution import PenalisedSolution
from cigraph.figures import stability
from cigraph.figures.checks import worst_check_figure
from cigraph.figures.graph import graph_figure
from cigraph.figures.model import GraphDrawing
from cigraph.figures.penalised import links_figure, scores_figure
from cigraph.figures.placement import ring_layout
from cigraph.figures.portfolio import weights_figure
from cigraph.model.base import Model
from cigraph.model.ranking import Ranking
from cigraph.portfolio.result import Portfolio
from cigraph.result import Result
from cigraph.stability.batch import Batch
from cigraph.stability.bootstrap import Bootstrap
from cigraph.stability.checks import Checks
from cigraph.stability.comparison import Comparison
from cigraph.stability.rolling import Rolling

_FIGURES: dict[type, Any] = {
    Model: lambda model: GraphDrawing(model).figure(),
    Ranking: lambda ranking: ranking.best.plot(),
    PenalisedModel: lambda model: model.solution.plot(),
    PenalisedSolution: lambda solution: links_figure(solution, ring_layout(solution.graph)),
    PenaltyPath: lambda path: scores_figure(path, path.best.row),
    Bootstrap: stability.interval_figure,
    Rolling: stability.heat_map,
    Comparison: stability.difference_figure,
    Checks: worst_check_figure,
    Batch: lambda batch: graph_figure(batch.consensus),
    Portfolio: weights_figure,
}


def figure_of(result: Result) -> go.Figure:
    """The figure of the result's own class, or else of the nearest one that it derives from."""
    kind = next(kind for kind in type(result).__mro__ if kind in _FIGURES)
    return _FIGURES[kind](result)
