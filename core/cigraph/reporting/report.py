"""HTML pages that hold everything they need, so that they open offline."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import jinja2
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from cigraph import __version__
from cigraph.estimators.autoregressive.model import Model
from cigraph.estimators.autoregressive.ranking import Ranking
from cigraph.figures import stability
from cigraph.figures.graph import graph_figure, legible_strength
from cigraph.figures.placement import Positions
from cigraph.figures.spectra import ModelSpectra, spectra_grid
from cigraph.figures.style import chart_config
from cigraph.reporting.recipe import Recipe
from cigraph.settings.ranking import CRITERIA
from cigraph.stability.bootstrap import Bootstrap
from cigraph.stability.checks import Checks
from cigraph.stability.comparison import Comparison
from cigraph.stability.result import Result
from cigraph.stability.rolling import Rolling

MOST_PAIRS = 120  # with more, only the edges are listed
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("cigraph.reporting"), autoescape=True, undefined=jinja2.StrictUndefined
)


def html_report(
    ranking: Ranking,
    recipe: Recipe,
    model: Model | None = None,
    positions: Positions | None = None,
    findings: Iterable[Result] = (),
) -> str:
    """The report on a ranking, and on one of its models: by default the best. `findings` are on its stability."""
    model = model or ranking.best
    graph, pairs = model.graph, model.pairs
    weakest = legible_strength(graph)
    episodes = [(row.channel_a, row.channel_b) for row in pairs.itertuples() if "episodes" in row.cautions]
    return _render(
        "report.html",
        title="Which channels depend on each other directly",
        ranking=ranking,
        model=model,
        recipe=recipe,
        criterion=CRITERIA[ranking.settings.criterion],
        graph=graph_figure(graph, positions, weakest=weakest, episodes=episodes, height=460 + 4 * len(graph)),
        weakest=weakest,
        pairs=pairs if len(pairs) <= MOST_PAIRS else pairs[pairs["verdict"] == "linked"],
        spectra=spectra_grid(ModelSpectra.of(model)),
        findings=[(*_heading_and_figure(finding), finding) for finding in findings],
        left_out=model.study.prepared.left_out_notes,
        settings=asdict(recipe.ranking) | asdict(recipe.preparation) | asdict(recipe.reading),
        version=__version__,
    )


def _heading_and_figure(finding: Result) -> tuple[str, go.Figure]:
    if isinstance(finding, Bootstrap):
        return "Which edges are solid?", stability.interval_figure(finding)
    if isinstance(finding, Rolling):
        return "Do edges come and go?", stability.heat_map(finding)
    if isinstance(finding, Comparison):
        return f"Do the links differ: {' against '.join(finding.names)}?", stability.difference_figure(finding)
    assert isinstance(finding, Checks)
    return "Does the model fit?", stability.forecast_figure(finding)


def figure_page(title: str, figures: Mapping[str, go.Figure]) -> str:
    """Figures under their headings."""
    return _render("page.html", title=title, figures=figures)


def _render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(plotly_js=get_plotlyjs(), chart_json=_chart_json, **values)


def _chart_json(figure: go.Figure, name: str) -> dict[str, Any]:
    return json.loads(figure.to_json()) | {"config": chart_config(name, "svg") | {"responsive": True}}
