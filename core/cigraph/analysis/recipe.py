"""The command and the Python lines that answer a question again."""

import shlex
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import FINDINGS, Question, Topic, table_of
from cigraph.analysis.source import Source
from cigraph.settings.base import Names, Pairs, Settings, flag_of
from cigraph.settings.display import RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import FitSettings, RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import (
    BatchSettings,
    BootstrapSettings,
    CheckSettings,
    ComparisonSettings,
    RollingSettings,
)
from cigraph.stability.conditions import holds_column


class Spelling(NamedTuple):
    command: str
    function: str
    variable: str


SPELLINGS: dict[Topic, Spelling] = {
    RankSettings: Spelling("rank", "rank_graphs", "ranking"),
    FitSettings: Spelling("fit", "fit_graph", "model"),
    PenalisedSettings: Spelling("multiperiod", "penalty_path", "path"),
    BootstrapSettings: Spelling("stability", "bootstrap_graph", "resampled"),
    RollingSettings: Spelling("rolling", "rolling_graphs", "over_time"),
    ComparisonSettings: Spelling("compare", "compare_groups", "comparison"),
    CheckSettings: Spelling("check", "check_model", "checks"),
    PortfolioSettings: Spelling("portfolio", "build_portfolio", "portfolio"),
    BatchSettings: Spelling("batch", "rank_batch", "batch"),
}
ONE_PENALTY = Spelling("multiperiod", "fit_multiperiod", "model")


@dataclass(frozen=True)
class Recipe:
    """How to make an analysis's result again, and the findings on its model."""

    analysis: Analysis

    @property
    def questions(self) -> list[Question]:
        """The chosen model, or else the result, and then each finding."""
        analysis = self.analysis
        return [analysis.question(analysis.topic if analysis.model is None else RowSettings), *analysis.findings]

    def commands(self) -> list[str]:
        """For a POSIX shell, in the folder that holds the files. Tables from Python have none."""
        lines = [self._command(question) for question in self.questions]
        return [shlex.join(words) for words in lines if words]

    def python(self) -> str:
        lines = ["import cigraph", ""]
        first, *findings = self.questions
        if first.topic is BatchSettings:
            source = self.analysis.source
            files = "tables" if source.tables else repr(source.names)
            return "\n".join(
                [*lines, _call(SPELLINGS[BatchSettings], files, *_keywords(*first.shared)), "print(batch)"]
            )
        reading, *_, last = first.chain()
        lines.append(self._read("frame", reading))
        if first.topic is PortfolioSettings:
            lines += [_call(SPELLINGS[last.topic], "frame", *_keywords(last.settings)), "print(portfolio)"]
        else:
            lines += self._model_lines(first)
        for finding in findings:
            lines += self._finding_lines(finding)
        return "\n".join(lines)

    def all_settings(self) -> dict[str, Any]:
        """Every setting behind the result, defaults included."""
        chain = list(self.questions[0].chain())
        everything = [*(step.settings for step in reversed(chain)), *chain[-1].shared]
        return {name: value for settings in everything for name, value in vars(settings).items()}

    def _command(self, question: Question) -> list[str]:
        chain = list(question.chain())
        sources = [step.source for step in chain if step.source]
        if getattr(question.settings, "by", None) is not None:  # its column is in the same files
            sources = sources[:1]
        topics = [step.topic for step in chain if step.topic in SPELLINGS]
        if any(source.tables for source in sources) or (FitSettings in topics and len(topics) > 1):
            return []
        words = ["cigraph", SPELLINGS[topics[-1]].command, *_file_words(sources[0])]
        for name in _file_words(sources[1]) if len(sources) > 1 else ():
            words += ["--against", name]
        if question.topic is ComparisonSettings and len(sources) == 1 and not question.settings.changed():
            words += ["--groups", "time"]  # or two files would be compared with each other
        if PenalisedSettings in topics and question.topic in FINDINGS:
            words.append("--penalised")
        settings = [step.settings for step in reversed(chain) if step.topic is not ReadSettings]
        if question.topic is RowSettings and self.analysis.model is not None:
            settings.append(self.analysis.display_for(self.analysis.model))
        for each in [*settings, *(question.shared or [self.analysis.settings(ReadSettings)])]:
            if isinstance(each, RankSettings) and question.topic is not RowSettings:
                each = replace(each, top=RankSettings.top)  # these commands list no models
            words += option_words(each)
        return words

    def _read(self, variable: str, question: Question) -> str:
        assert question.source
        if question.source.tables:
            return f"{variable} = ...  # your table"
        arguments = ", ".join([*map(repr, question.source.names), *_keywords(question.settings)])
        reading, chosen = self.analysis.answers.get(question), self.analysis.question(PreparationSettings).settings
        names = [] if reading is None else list(table_of(None, reading, chosen.changed().get("channels", ())))
        if reading is not None and len(names) > len(reading.selected):  # `read` gives only the usual channels
            return f"{variable} = cigraph.inspect({arguments}).to_frame({names!r})"
        return f"{variable} = cigraph.read({arguments})"

    def _model_lines(self, question: Question) -> list[str]:
        _, preparation, estimator, _ = question.chain()
        spelling, keywords = _spelling_of(estimator), _keywords(estimator.settings, preparation.settings)
        if estimator.topic is FitSettings and "lag" not in estimator.settings.changed():
            keywords.insert(0, f"lag={FitSettings.lag}")
        lines = [_call(spelling, "frame", *keywords)]
        if spelling.variable != "model":
            row = question.settings.changed().get("row")
            lines += [f"print({spelling.variable})", f"model = {spelling.variable}{f'[{row - 1}]' if row else '.best'}"]
        if (least := self.analysis.choices.get("min_strength")) is not None:
            lines.append(f"model = model.with_min_strength({least!r})")
        lines.append("print(model.summary)")
        model = self.analysis.model
        if model is not None and (level := self.analysis.display_for(model).nodes) != "channels":
            lines.append(f"print(model.evidence.at({level!r}))")
        if self.analysis.choices.get("explained"):
            lines.append("print(model.explained_variance())")
        return lines

    def _finding_lines(self, question: Question) -> list[str]:
        if isinstance(question.settings, ComparisonSettings) and question.settings.by is not None:
            return self._condition_lines(question, question.settings)
        lines = [self._read("second", reading) for reading in question.basis[1:]]
        keywords = _keywords(question.settings)
        if isinstance(question.settings, CheckSettings) and not question.settings.same_graph:
            keywords.append("same_graph=False")
        spelling = SPELLINGS[question.topic]
        subjects = ["model", "second"] if lines else ["model"]
        return [*lines, _call(spelling, *subjects, *keywords), f"print({spelling.variable})"]

    def _condition_lines(self, question: Question, settings: ComparisonSettings) -> list[str]:
        """A column that `read` leaves out is passed as a Series."""
        spelling, prepared, name = SPELLINGS[question.topic], self.analysis.get(PreparationSettings), settings.by
        lines, by, reading = [], repr(name), question.basis[1]
        if not holds_column(prepared, str(name)):
            assert reading.source
            arguments = ", ".join([*map(repr, reading.source.names), *_keywords(reading.settings)])
            part = "conditions" if name in self.analysis.answers[reading].conditions else "frame"
            column = "...  # your Series" if reading.source.tables else f"cigraph.inspect({arguments}).{part}[{by}]"
            lines, by = [f"condition = {column}"], "condition"
        call = _call(spelling, "model", f"by={by}", *_keywords(replace(settings, by=None)))
        return [*lines, call, f"print({spelling.variable})"]


def _spelling_of(estimator: Question) -> Spelling:
    return ONE_PENALTY if "lambda1" in estimator.settings.changed() else SPELLINGS[estimator.topic]


def _call(spelling: Spelling, *arguments: str) -> str:
    return f"{spelling.variable} = cigraph.{spelling.function}({', '.join(arguments)})"


def _file_words(source: Source) -> list[str]:
    return [f"./{name}" if name.startswith("-") else name for name in source.names]


def option_words(settings: Settings) -> list[str]:
    words, changed = [], settings.changed()
    for setting in fields(settings):
        if setting.name not in changed:
            continue
        value = changed[setting.name]
        if setting.type == Pairs:
            uses = value
        elif setting.type == Names:
            uses = [[name] for name in value]
        else:
            uses = [[] if setting.type is bool else [str(value)]]
        words += [word for use in uses for word in (flag_of(setting), *use)]
    return words


def _keywords(*settings: Settings) -> list[str]:
    changed: dict[str, Any] = {name: value for each in settings for name, value in each.changed().items()}
    return [f"{name}={list(value) if isinstance(value, tuple) else value!r}" for name, value in changed.items()]
