"""The classes that a saved analysis may hold. Opening a file builds these and nothing else.

A file names each class and its fields. Once a format is released, renaming or removing either, or adding a field
without a default, needs the next `FORMAT` and a step in `saved.py` that converts older files. Until then, write the
test file again with `python -m tests.analysis.example`.
"""

from functools import cache
from importlib import import_module

FORMAT = 1

# By module, since some take long to import and most files need only a few.
_CLASSES = {
    "analysis.analysis": ["Analysis"],
    "analysis.question": ["Question"],
    "analysis.source": ["InputFile", "InputTable", "Source"],
    "estimators.autoregressive.joined": ["JoinedModel"],
    "estimators.autoregressive.model": ["AutoregressiveModel"],
    "estimators.penalised.model": ["PenalisedModel", "PenaltyPath"],
    "estimators.penalised.solution": ["PenalisedSolution"],
    "estimators.underlying.model": ["UnderlyingEstimate", "UnderlyingModel"],
    "estimators.underlying.system": ["System"],
    "evidence.evidence": ["Evidence"],
    "evidence.wording": ["Wording"],
    "model.estimate": ["Estimate"],
    "model.filters": ["Filtered"],
    "model.ranking": ["Ranking"],
    "model.scales": ["Scale"],
    "model.space": ["GraphSpace"],
    "portfolio.result": ["Portfolio"],
    "preparation.components": ["Component"],
    "preparation.moments": ["LagMoments"],
    "preparation.prepared": ["Prepared"],
    "reading.result": ["ChannelFacts", "Decision", "Ignored", "Preview", "Reading"],
    "settings.display": ["RowSettings"],
    "settings.penalised": ["PenalisedSettings"],
    "settings.portfolio": ["PortfolioSettings"],
    "settings.preparation": ["PreparationSettings"],
    "settings.ranking": ["FitSettings", "RankSettings"],
    "settings.reading": ["ReadSettings"],
    "settings.stability": [
        "BatchSettings",
        "BootstrapSettings",
        "CheckSettings",
        "ComparisonSettings",
        "RollingSettings",
    ],
    "stability.batch": ["Batch"],
    "stability.bootstrap": ["Bootstrap"],
    "stability.checks": ["Checks", "NextStep", "Remedy"],
    "stability.comparison": ["Comparison"],
    "stability.residuals": ["Whiteness"],
    "stability.rolling": ["Rolling"],
}
HOMES = {name: f"cigraph.{module}" for module, names in _CLASSES.items() for name in names}


@cache
def stored_class(name: str) -> type:
    return getattr(import_module(HOMES[name]), name)
