"""The inputs, the choices and the answers so far, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from cigraph.analysis.applicable import applicable
from cigraph.analysis.question import ESTIMATORS, FINDINGS, Question, Topic, answer, table_of
from cigraph.analysis.source import InputFile, Source
from cigraph.errors import Cancelled
from cigraph.estimators.inputs import refuse_too_wide_to_rank, with_adjusted
from cigraph.evidence.variance import ExplainedVariance
from cigraph.model.base import Model
from cigraph.model.ranking import ModelList
from cigraph.progress import ProgressCallback, silent
from cigraph.settings.base import Kind, Options
from cigraph.settings.display import DisplaySettings, RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import AdjustSettings, RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import BatchSettings, CheckSettings, ComparisonSettings, ParallelSettings

TOPICS: tuple[Topic, ...] = (
    ReadSettings,
    PreparationSettings,
    *ESTIMATORS,
    *FINDINGS,
    PortfolioSettings,
    BatchSettings,
)
SETTINGS: tuple[Topic, ...] = (*TOPICS, DisplaySettings)


@dataclass(frozen=True, eq=False, kw_only=True)
class Analysis:
    """Each answer is filed under its question, so an answer whose inputs have changed is simply not there."""

    source: Source
    choices: Mapping[str, Any] = field(default_factory=dict)  # by keyword; a setting that is not here has its default
    answers: Mapping[Question, Any] = field(default_factory=dict)
    topic: Topic = RankSettings  # its answer is the result that the report, the JSON and the copied code are about
    estimator: Topic = RankSettings  # it supplies the model that is described and questioned
    rows: Mapping[Topic, int] = field(default_factory=dict)  # by estimator, the chosen model if it is not the best
    second: Source | None = None  # a series to compare with
    compares_second: bool = False
    view: Mapping[str, Any] = field(default_factory=dict)  # what the pages have open, such as a tab or a pair
    chosen_for: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by keyword, the checksums of the files
    forgiving: bool = False  # a choice that names a channel not in use lies dormant, where it would be an error

    def settings(self, kind: type[Kind]) -> Kind:
        """The choices as they were made. A question holds them as they apply."""
        return kind(**{name: self.choices[name] for name in kind.names() if name in self.choices})

    def question(self, topic: Topic) -> Question:
        """What this analysis now asks on a topic. `RowSettings` stands for the chosen model."""
        if topic is ReadSettings:
            return self._reading_of(self.source)
        if topic is BatchSettings:
            shared = (self.settings(ReadSettings), self.settings(PreparationSettings), self.settings(RankSettings))
            return Question(BatchSettings(), source=self.source, shared=shared)
        if topic is RowSettings:
            return self._model_question()
        if topic in FINDINGS:
            return self._finding_question(topic)
        basis = self.question(PreparationSettings if topic in ESTIMATORS else ReadSettings)
        settings = self.settings(topic)
        if isinstance(settings, PreparationSettings):
            settings = self._with_adjusted(settings)
        return Question(applicable(settings, self.answers.get(basis)) if self.forgiving else settings, (basis,))

    @property
    def asked(self) -> set[Question]:
        """Every question that the present choices lead to."""
        questions = [self.question(topic) for topic in TOPICS]
        if self.second:
            questions.append(self._reading_of(self.second))
        return {step for question in questions for step in question.chain()}

    def basis_of(self, question: Question) -> tuple[Any, ...]:
        return tuple(self.answers[step] for step in question.basis)

    def get(self, topic: Topic) -> Any:
        """The answer on a topic, or None."""
        return self.answers.get(self.question(topic))

    @property
    def result(self) -> Any:
        return self.get(self.topic)

    @property
    def model(self) -> Model | None:
        """The one model that every view and export describes. A portfolio and a batch have none."""
        model = None if self.topic in (PortfolioSettings, BatchSettings) else self.get(RowSettings)
        return None if model is None else model.with_min_strength(self.choices.get("min_strength"))

    @property
    def model_list(self) -> ModelList | None:
        """The ranking or the path that `model` was chosen from."""
        found = self.get(self.estimator) if self.model is not None else None
        return found.with_min_strength(self.choices.get("min_strength")) if isinstance(found, ModelList) else None

    @property
    def findings(self) -> dict[Question, Any]:
        """The answers on the stability of `model`: of each kind, the one that was last asked for."""
        if self.model is None:
            return {}
        model = self.question(RowSettings)
        earlier = [question for question in self.answers if question.topic in FINDINGS and question.basis[0] == model]
        latest = {_kind_of(question): question for question in [*earlier, *map(self.question, FINDINGS)]}
        in_order = sorted(latest.values(), key=lambda question: FINDINGS.index(question.topic))
        return {question: self.answers[question] for question in in_order if question in self.answers}

    def display_for(self, model: Model) -> DisplaySettings:
        display = self.settings(DisplaySettings)
        if not self.forgiving:
            return display
        level = display.nodes if display.nodes in model.levels else "channels"
        centre = display.centre if display.centre in (*model.levels[level], *model.all_channels) else None
        scale = display.scale if display.scale in model.scales else None
        return replace(display, nodes=level, centre=centre, scale=scale)

    def to_dict(self) -> dict[str, Any]:
        """The result's JSON."""
        explained = self.explained
        return self._result_as_dict() | ({"explained": explained.to_dict()} if explained else {})

    @cached_property
    def explained(self) -> ExplainedVariance | None:
        """What explains each channel of `model`, if that was asked for."""
        return self.model.explained_variance() if self.model is not None and self.choices.get("explained") else None

    def _result_as_dict(self) -> dict[str, Any]:
        if isinstance(self.result, ModelList):
            listed = self.result.with_min_strength(self.choices.get("min_strength"))
            return listed.to_dict(self.model.row if self.model is not None else None)
        return (
            self.model.to_dict() if self.model is not None and isinstance(self.result, Model) else self.result.to_dict()
        )

    def changed(self, **fields: Any) -> "Analysis":
        """With other fields, and without the answers that no longer apply."""
        new = replace(self, **fields)
        asked = new.asked
        lists = {new.question(estimator) for estimator in ESTIMATORS}
        sources = (None, new.source, new.second)

        def applies(question: Question) -> bool:
            # What was found out about the other rows of a list stays, for when the user goes back to them.
            chain = list(question.chain())
            is_about_a_list = not lists.isdisjoint(chain) and all(step.source in sources for step in chain)
            return question in asked or is_about_a_list

        return replace(new, answers={question: found for question, found in new.answers.items() if applies(question)})

    def choose(self, **choices: Any) -> "Analysis":
        """With these settings changed. A value that cannot be raises `DataError`."""
        checked = {}
        for name, value in choices.items():
            options = Options({name: value}, *SETTINGS)
            checked[name] = next(getattr(options[kind], name) for kind in SETTINGS if name in kind.names())
        new = self.changed(
            choices={**self.choices, **checked},
            chosen_for={**self.chosen_for, **dict.fromkeys(checked, _checksums(self.source.files))},
        )
        # A row means nothing in another list.
        rows = {topic: row for topic, row in self.rows.items() if new.question(topic) == self.question(topic)}
        return replace(new, rows=rows)

    def with_model(self, kind: str) -> "Analysis":
        """Ranking this kind of model. If the present ranking searched it too, that is the answer."""
        ranking, new = self.get(RankSettings), self.choose(model=kind)
        question = new.question(RankSettings)
        rival = ranking.switched(question.settings) if ranking is not None and ranking.kind != kind else None
        return new if rival is None else new.with_answer(question, rival)

    def with_row(self, estimator: Topic, row: int | None) -> "Analysis":
        rows = {**self.rows, estimator: row}
        return replace(self, rows={topic: row for topic, row in rows.items() if row is not None})

    def with_view(self, **view: Any) -> "Analysis":
        return replace(self, view={**self.view, **view})

    def with_source(self, source: Source) -> "Analysis":
        """On other files. A choice lasts as long as one of the files that it was made for."""
        if source == self.source:
            return replace(self, source=source)
        present = set(_checksums(source.files))
        if present.isdisjoint(_checksums(self.source.files)):
            return Analysis(source=source, forgiving=self.forgiving)
        chosen_for = {name: files for name, files in self.chosen_for.items() if not present.isdisjoint(files)}
        choices = {name: self.choices[name] for name in chosen_for}
        gone = {upload.name for upload in self.source.uploads} - {upload.name for upload in source.uploads}
        for name in choices.keys() & {"file_zones", "file_shifts"}:
            choices[name] = tuple(pair for pair in choices[name] if pair[0] not in gone)
        return self.changed(source=source, choices=choices, chosen_for=chosen_for, rows={})

    def with_second(self, second: Source | None) -> "Analysis":
        return self.changed(second=second)

    def with_answer(self, question: Question, found: Any) -> "Analysis":
        others = {other: value for other, value in self.answers.items() if other != question}
        return self.changed(answers={**others, question: found})

    def without_answer(self, question: Question) -> "Analysis":
        """Without this answer, and those that rest on it."""
        return replace(self, answers={q: found for q, found in self.answers.items() if question not in q.chain()})

    def next_step(self, topic: Topic) -> Question | None:
        """The question to work on next for this topic, or None once it is answered."""
        question = self.question(topic)
        if question in self.answers:
            return None
        while missing := [step for step in question.basis if step not in self.answers]:
            question = missing[0]
        return question

    def work_out(
        self, topic: Topic, progress: ProgressCallback = silent, parallel: ParallelSettings | None = None
    ) -> "Analysis":
        """With this topic answered. If that very work is cancelled, its best so far counts as the answer."""
        analysis = self
        while question := analysis.next_step(topic):
            basis = analysis.basis_of(question)
            if question.topic in FINDINGS and getattr(analysis.get(analysis.estimator), "cancelled", False):
                raise Cancelled
            if (
                question.topic is PreparationSettings
                and topic is not question.topic
                and self.estimator is not PenalisedSettings
            ):
                refuse_too_wide_to_rank(table_of(self.source, basis[0]), self.settings(PreparationSettings))
            analysis = analysis.with_answer(question, answer(question, basis, parallel or ParallelSettings(), progress))
        return analysis

    def _reading_of(self, source: Source) -> Question:
        settings = self.settings(ReadSettings)
        other = self.second if source == self.source else self.source
        if other:  # what is said of one side's files is no error on the other
            foreign = {upload.name for upload in other.uploads} - {upload.name for upload in source.uploads}
            zones, shifts = (
                tuple(pair for pair in pairs if pair[0] not in foreign)
                for pairs in (settings.file_zones, settings.file_shifts)
            )
            settings = replace(settings, file_zones=zones, file_shifts=shifts)
        return Question(settings, source=source)

    def _with_adjusted(self, settings: PreparationSettings) -> PreparationSettings:
        adjust, reading = self.settings(AdjustSettings).adjust, self.get(ReadSettings)
        if reading is not None:
            if self.forgiving:
                settings = applicable(settings, reading)
            if not settings.channels and any(name in reading.frame and name not in reading.selected for name in adjust):
                settings = replace(settings, channels=reading.selected)
        return with_adjusted(settings, adjust)

    def _model_question(self) -> Question:
        basis, row = self.question(self.estimator), self.rows.get(self.estimator)
        found = self.answers.get(basis)
        if isinstance(found, ModelList) and row and (row == found.best.row or (self.forgiving and row > len(found))):
            row = None
        return Question(RowSettings(row=row), (basis,))

    def _finding_question(self, topic: Topic) -> Question:
        model = self._model_question()
        choices = {name: self.choices[name] for name in topic.names() if name in self.choices}
        if topic is CheckSettings and model.settings.changed():  # chosen again, it would be the best graph
            choices["same_graph"] = True
        if topic is ComparisonSettings and self.compares_second and self.second:
            level = {name: value for name, value in choices.items() if name == "level"}
            return Question(topic(**level), (model, self._reading_of(self.second)))
        if topic is ComparisonSettings and choices.get("by") is not None:  # the column may be one that is not prepared
            return Question(topic(**choices), (model, self.question(ReadSettings)))
        if topic is ComparisonSettings and choices.get("groups", "time") != "time":
            choices.pop("split", None)
        return Question(topic(**choices), (model,))


def _kind_of(question: Question) -> tuple[Any, ...]:
    """Of the findings of one kind, only one is current. Each way to form groups is a kind of its own."""
    grouping = (getattr(question.settings, name, None) for name in ("groups", "by"))
    return question.topic, *grouping, len(question.basis)


def _checksums(files: tuple[InputFile, ...]) -> tuple[str, ...]:
    return tuple(file.sha256 for file in files)
