"""The drawing that an analysis asks for."""

from dataclasses import replace

from cigraph.analysis.analysis import Analysis
from cigraph.figures.model import GraphDrawing
from cigraph.figures.placement import Positions
from cigraph.model.base import Model
from cigraph.model.ranking import ModelList


def drawing_of(analysis: Analysis, model: Model, listed: ModelList | None = None, waits: bool = True) -> GraphDrawing:
    """`listed` stands in for the analysis's own list, while that is still being searched for."""
    listed = listed or analysis.model_list
    return GraphDrawing(model, listed.best if listed else None, analysis.display_for(model), waits)


def channel_positions(analysis: Analysis, model: Model, listed: ModelList | None = None) -> Positions:
    """For a figure of the channels themselves, whatever the level that the user has chosen for the graph."""
    drawing = drawing_of(analysis, model, listed, waits=False)
    return replace(drawing, display=replace(drawing.display, nodes="channels", centre=None)).channel_positions
