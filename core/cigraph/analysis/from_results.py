"""The analysis behind a result that was made in Python."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.source import InputFile, InputTable, Source
from cigraph.errors import DataError
from cigraph.model.base import Model
from cigraph.model.ranking import ModelList
from cigraph.portfolio.result import Portfolio
from cigraph.preparation.prepared import Prepared
from cigraph.reading.sources import fetch
from cigraph.result import Result
from cigraph.settings.base import Options
from cigraph.settings.display import DisplaySettings, RowSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import BatchSettings
from cigraph.stability.batch import Batch
from cigraph.stability.comparison import Comparison
from cigraph.stability.result import Finding


def analysis_of(result: Any, findings: Iterable[Finding] = (), **display: Any) -> Analysis:
    """`findings` are further answers about the same model. `display` may also choose a `row` of a list."""
    loaded = result.saved_analysis if isinstance(result, Result) else None
    analysis = loaded or _own_analysis(result)
    options = Options(display, RowSettings, DisplaySettings)
    if options[RowSettings].row is not None:
        if not isinstance(result, ModelList):
            raise DataError("Only a ranking or a path has rows to choose from. Leave the row out.")
        analysis = analysis.with_row(analysis.estimator, options[RowSettings].row).work_out(RowSettings)
    for finding in findings:
        analysis = _with_finding(analysis, finding)
    return analysis.choose(**options.given(DisplaySettings))


def _own_analysis(result: Any) -> Analysis:
    if isinstance(result, Finding):
        return replace(_with_finding(_of_model(result.model), result), topic=type(result.settings))
    if isinstance(result, Model):
        return _of_model(result)
    if isinstance(result, ModelList):
        analysis = _of_model(result.best).with_row(type(result.best.settings), None)
        analysis = analysis.with_answer(analysis.question(analysis.estimator), result)
        return replace(analysis, topic=analysis.estimator).work_out(RowSettings)
    if isinstance(result, Portfolio):
        analysis = Analysis(source=Source.from_table(result.quotes), topic=PortfolioSettings)
        analysis = analysis.choose(**result.settings.changed()).work_out(ReadSettings)
    elif isinstance(result, Batch):
        choices = {name: value for settings in result.settings for name, value in settings.changed().items()}
        analysis = Analysis(source=_source_of(result.sources), topic=BatchSettings).choose(**choices)
    else:
        raise DataError(
            f"A {type(result).__name__} is not the result of an analysis of a series. "
            "Pass a ranking, a model, a path, a portfolio, a batch or an answer on stability."
        )
    return analysis.with_answer(analysis.question(analysis.topic), result)


def _of_model(model: Model) -> Analysis:
    estimator = type(model.settings)
    analysis = Analysis(source=Source.from_table(model.prepared.table), topic=RowSettings, estimator=estimator)
    analysis = analysis.choose(**model.prepared.settings.changed(), **model.settings.changed())
    analysis = analysis.choose(min_strength=model.min_strength).work_out(ReadSettings)
    analysis = analysis.with_answer(analysis.question(PreparationSettings), model.prepared)
    analysis = analysis.with_row(estimator, None if model.is_best else model.row)
    return analysis.with_answer(analysis.question(RowSettings), model)


def _with_finding(analysis: Analysis, finding: Finding) -> Analysis:
    if not isinstance(finding, Finding) or finding.model is not analysis.get(RowSettings):
        raise DataError(
            "Every further answer must be about the model that is described. "
            "Pass that ranking or model to bootstrap_graph, rolling_graphs, compare_groups or check_model."
        )
    analysis = analysis.choose(**vars(finding.settings))
    if isinstance(finding, Comparison):
        analysis = replace(analysis, compares_second=finding.second_table is not None)
        if finding.second_table is not None:
            analysis = analysis.changed(second=Source.from_table(finding.second_table, "A second table from Python"))
    return analysis.with_answer(analysis.question(type(finding.settings)), finding)


def _source_of(sources: dict[str, Any]) -> Source:
    """A batch's inputs, but for the files that cannot be opened: its table has their errors."""
    files, tables = [], []
    for name, source in sources.items():
        if isinstance(source, Prepared):
            tables.append(InputTable(name, source.table))
        elif hasattr(source, "shape"):
            tables.append(InputTable(name, pd.DataFrame(source)))
        else:
            try:
                files.append(InputFile(name, fetch(source).content))
            except DataError:
                continue
    return Source(tuple(files), tuple(tables))
