"""HTML pages that hold everything they need, so that they open offline."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import jinja2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from cigraph import __version__
from cigraph.analysis.analysis import Analysis
from cigraph.analysis.from_results import analysis_of
from cigraph.analysis.recipe import Recipe
from cigraph.estimators.penalised.model import PenalisedModel, PenaltyPath
from cigraph.evidence.variance import explained_if_possible
from cigraph.figures.batch import source_figure, votes_figure
from cigraph.figures.conditions import further_figures
from cigraph.figures.drivers import courses_figure
from cigraph.figures.model import GraphDrawing
from cigraph.figures.penalised import blocks_figure, scores_figure
from cigraph.figures.portfolio import volatility_figure
from cigraph.figures.style import TOUCH_HTML, chart_config
from cigraph.figures.time import scales_figure
from cigraph.model.base import Model
from cigraph.model.ranking import Ranking
from cigraph.model.scores import samples_needed
from cigraph.outputs import REPORT, write_output
from cigraph.portfolio.result import Portfolio
from cigraph.public import public
from cigraph.reporting.drawing import drawing_of
from cigraph.result import Result
from cigraph.settings.ranking import CRITERIA
from cigraph.stability.batch import Batch
from cigraph.stability.comparison import Comparison
from cigraph.stability.result import Finding

MOST_PAIRS = 120  # with more, only the links that are drawn and the user's rules are listed
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cigraph.reporting"), autoescape=True, undefined=jinja2.StrictUndefined
)


@public
def report(result: Result, path: str | os.PathLike[str], findings: Iterable[Finding] = (), **display: Any) -> None:
    """Write the report on a result: one HTML file that opens offline.

    Parameters
    ----------
    result : Ranking, Model, PenaltyPath, Portfolio, Batch or an answer on stability
    path : str or path
        An earlier report is replaced, but no other file.
    findings : iterable, optional
        Results of `bootstrap_graph`, `rolling_graphs`, `compare_groups` and `check_model` about the same model.
    **display
        `row` chooses a model of a list. The keywords of `Model.plot`, such as `nodes`, say how its graph is drawn.

    Examples
    --------
    >>> frame, _ = cigraph.simulate(channels=4, rows=500)
    >>> ranking = cigraph.rank_graphs(frame)
    >>> cigraph.report(ranking, "report.html", [cigraph.check_model(ranking)])
    """
    write_output(path, html_report(analysis_of(result, findings, **display)), REPORT)


def html_report(analysis: Analysis) -> str:
    recipe, model, result = Recipe(analysis), analysis.model, analysis.result
    sources = [step.source for question in recipe.questions for step in question.chain() if step.source]
    shared = {
        "source": analysis.source,
        "recipe": recipe,
        "files": list(dict.fromkeys(file for source in sources for file in source.files)),
        "version": __version__,
    }
    if model is not None:
        title = "Which channels depend on each other directly"
        return _render("model.html", title=title, notes=model.notes, **shared, **_about_model(analysis, model))
    shared |= {"result": result, "notes": result.notes}
    if isinstance(result, Portfolio):
        return _render(
            "portfolio.html", title="The least volatile mix of assets", test=volatility_figure(result), **shared
        )
    return _render(
        "batch.html", title="The graph that most series agree on", **shared, **_about_batch(analysis, result)
    )


def _about_batch(analysis: Analysis, batch: Batch) -> dict[str, Any]:
    if not batch.graphs:
        return {}
    source = batch.source_shown(analysis.view.get("batch_source"))
    return {"votes": votes_figure(batch), "shown": source, "changes": source_figure(batch, source)}


def _about_model(analysis: Analysis, model: Model) -> dict[str, Any]:
    drawing, listed = drawing_of(analysis, model), analysis.model_list
    evidence = model.evidence.at(drawing.display.nodes)
    pairs = evidence.table
    if len(pairs) > MOST_PAIRS:
        is_drawn = pairs["verdict"] == "linked" if drawing.display.fainter else pairs["main"]
        pairs = pairs[is_drawn | (pairs["rule"] != "")]
    has_spectra = model.samples >= samples_needed(len(model.space.names), 0)
    return {
        "model": model,
        "drawing": drawing,
        "evidence": evidence,
        "graph": _figure(drawing),
        "other_levels": [(other, _figure(other)) for other in _other_levels(drawing)],
        "explained": analysis.explained or explained_if_possible(model),
        "blocks": blocks_figure(model.solution, drawing.channel_order) if isinstance(model, PenalisedModel) else None,
        "scales": scales_figure(evidence) if len(model.scales) > 1 and pairs["main"].any() else None,
        "courses": courses_figure(model.drivers) if model.drivers and model.driver_count else None,
        "ranking": listed if isinstance(listed, Ranking) else None,
        "path": scores_figure(listed, model.row) if isinstance(listed, PenaltyPath) else None,
        "criteria": CRITERIA,
        "pairs": pairs.sort_values("main", ascending=False, kind="stable"),
        "spectra": model.plot_spectra() if has_spectra else None,
        "findings": sorted(analysis.findings.values(), key=lambda finding: not _is_by_condition(finding)),
        "further": lambda finding: _further(analysis, finding),
    }


def _is_by_condition(finding: Finding) -> bool:
    """Such a question is the user's own, so its answer comes before the routine ones."""
    return isinstance(finding, Comparison) and finding.settings.by is not None


def _further(analysis: Analysis, finding: Finding) -> dict[str, go.Figure]:
    if not isinstance(finding, Comparison):
        return {}
    return further_figures(finding, analysis.view, finding is analysis.result)


def _figure(drawing: GraphDrawing) -> go.Figure:
    return drawing.figure(height=460 + 4 * min(len(drawing.positions), 72))


def _other_levels(drawing: GraphDrawing) -> list[GraphDrawing]:
    levels: list[Any] = [level for level in drawing.model.levels if level != drawing.display.nodes]
    return [replace(drawing, display=replace(drawing.display, nodes=level, centre=None)) for level in levels]


def figure_page(title: str, figures: Mapping[str, go.Figure]) -> str:
    """Figures under their headings."""
    return _render("page.html", title=title, figures=figures)


def _render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(
        plotly_js=get_plotlyjs(), touch_html=TOUCH_HTML, chart_json=_chart_json, **values
    )


def _chart_json(figure: go.Figure, name: str) -> dict[str, Any]:
    return json.loads(figure.to_json()) | {"config": chart_config(name, "svg") | {"responsive": True}}
