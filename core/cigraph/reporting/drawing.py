"""The drawing that an analysis asks for."""

from cigraph.analysis.analysis import Analysis
from cigraph.figures.model import GraphDrawing
from cigraph.model.base import Model
from cigraph.model.ranking import ModelList


def drawing_of(analysis: Analysis, model: Model, listed: ModelList | None = None, waits: bool = True) -> GraphDrawing:
    """`listed` stands in for the analysis's own list, while that is still being searched for."""
    listed = listed or analysis.model_list
    places = analysis.view.get("places") if analysis.view.get("use_places", True) else None
    if places is not None and not places.keys() >= set(model.all_channels):
        places = None
    places = places and {name: places[name] for name in model.all_channels}
    return GraphDrawing(model, listed.best if listed else None, analysis.display_for(model), places, waits)
