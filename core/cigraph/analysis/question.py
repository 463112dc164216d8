"""A question names one piece of work by all that its answer depends on, and `answer` does that work."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd

from cigraph.analysis.source import Source
from cigraph.api.next_steps import check_with_steps
from cigraph.api.reading import inspect
from cigraph.errors import unknown_name
from cigraph.estimators.autoregressive.estimator import fit
from cigraph.estimators.penalised.estimator import penalise
from cigraph.estimators.ranking import rank
from cigraph.model.ranking import ModelList
from cigraph.numerics import one_blas_thread
from cigraph.portfolio.walk_forward import build
from cigraph.preparation.logbook import Logbook
from cigraph.preparation.pipeline import run_preparation
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.table import catalogue_of, tidy
from cigraph.progress import ProgressCallback
from cigraph.reading.result import Reading
from cigraph.settings.base import Settings
from cigraph.settings.display import RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import FitSettings, RankSettings
from cigraph.settings.stability import (
    BatchSettings,
    BootstrapSettings,
    CheckSettings,
    ComparisonSettings,
    ParallelSettings,
    RollingSettings,
)
from cigraph.stability.batch import rank_each
from cigraph.stability.bootstrap import bootstrap
from cigraph.stability.comparing import compare, compare_series
from cigraph.stability.conditions import columns_of, holds_column
from cigraph.stability.rolling import roll

Topic: TypeAlias = type[Settings]
ESTIMATORS: tuple[Topic, ...] = (RankSettings, FitSettings, PenalisedSettings)
FINDINGS: tuple[Topic, ...] = (BootstrapSettings, RollingSettings, ComparisonSettings, CheckSettings)


@dataclass(frozen=True)
class Question:
    """The class of `settings` is the topic: what is asked. `basis` holds the questions whose answers it needs."""

    settings: Settings
    basis: tuple["Question", ...] = ()
    source: Source | None = None  # for the questions that read files
    shared: tuple[Settings, ...] = ()  # for a batch, the settings of the work on each file

    @property
    def topic(self) -> Topic:
        return type(self.settings)

    def chain(self) -> Iterator["Question"]:
        """All that this question rests on, and then the question itself."""
        for question in self.basis:
            yield from question.chain()
        yield self


@one_blas_thread()
def answer(question: Question, basis: Sequence[Any], parallel: ParallelSettings, progress: ProgressCallback) -> Any:
    """`basis` holds the answers to the question's own basis."""
    settings = question.settings
    if question.source is not None:
        return _from_source(question.source, question, parallel, progress)
    if question.topic in ESTIMATORS:
        return _estimate(basis[0], settings, progress)
    if question.topic in FINDINGS:
        return _finding(question, basis, parallel, progress)
    if isinstance(settings, RowSettings):
        return basis[0].in_row(settings.row) if isinstance(basis[0], ModelList) else basis[0]
    if isinstance(settings, PreparationSettings):
        return run_preparation(table_of(question.basis[0].source, basis[0], settings.channels), settings, progress)
    assert isinstance(settings, PortfolioSettings)
    return build(table_of(question.basis[0].source, basis[0], settings.channels), settings, progress)


def table_of(source: Source | None, reading: Reading, channels: Sequence[str] = ()) -> pd.DataFrame:
    """The channels that are analysed by default, and any others that are asked for by name."""
    if source and source.tables:
        return source.tables[0].frame
    return reading.to_frame([name for name in reading.frame if name in reading.selected or name in channels])


def _from_source(source: Source, question: Question, parallel: ParallelSettings, progress: ProgressCallback) -> Any:
    if question.topic is BatchSettings:
        named: dict[str, Any] = dict(
            zip(source.names, [*source.uploads, *(t.frame for t in source.tables)], strict=True)
        )
        shared: Any = question.shared
        return rank_each(named, shared[0], shared[1], shared[2], parallel, progress)
    if source.files:
        return inspect(*source.uploads, **question.settings.changed())
    logbook = Logbook()
    frame = tidy(source.tables[0].frame, PreparationSettings(), logbook)
    facts = catalogue_of(source.tables[0].frame, PreparationSettings()).facts
    return Reading(frame, tuple(frame), (), tuple(logbook.notes), (), (), tuple(frame), facts=facts)


def _estimate(prepared: Prepared, settings: Settings, progress: ProgressCallback) -> Any:
    if isinstance(settings, RankSettings):
        return rank(prepared, settings, progress)
    if isinstance(settings, FitSettings):
        return fit(prepared, settings, progress)
    assert isinstance(settings, PenalisedSettings)
    return penalise(prepared, settings, progress)


def _finding(question: Question, basis: Sequence[Any], parallel: ParallelSettings, progress: ProgressCallback) -> Any:
    settings, model = question.settings, basis[0]
    if isinstance(settings, BootstrapSettings):
        return bootstrap(model, settings, parallel, progress)
    if isinstance(settings, RollingSettings):
        return roll(model, settings, parallel, progress)
    if isinstance(settings, CheckSettings):
        return check_with_steps(model, settings, progress)
    assert isinstance(settings, ComparisonSettings)
    if len(basis) == 1:
        return compare(model, settings, progress)
    if settings.by is not None:
        return compare(model, settings, progress, _column_of(basis[1], model.prepared, settings.by))
    first, second = (step.source.title for step in question.chain() if step.source)
    names = (first, second) if first != second else (f"the first {first}", f"the second {second}")
    other = table_of(question.basis[1].source, basis[1], model.space.names)
    return compare_series(model, settings, other, progress, names)


def _column_of(reading: Reading, prepared: Prepared, name: str) -> pd.Series | None:
    """A column of the files that was not prepared, such as one of text."""
    if holds_column(prepared, name):
        return None
    columns = columns_of(reading)
    if name not in columns:
        raise unknown_name("column", name, columns)
    return columns[name]
