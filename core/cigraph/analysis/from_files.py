"""The analysis that a command's files and options describe."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import Topic, answer
from cigraph.analysis.saved import is_saved_analysis
from cigraph.analysis.source import Source
from cigraph.errors import DataError
from cigraph.progress import silent
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import ComparisonSettings, ParallelSettings
from cigraph.stability.comparing import check_two_series, shared_channels


def analysis_of_files(
    topic: Topic, estimator: Topic, files: Sequence[str], against: Sequence[str], choices: Mapping[str, Any]
) -> Analysis:
    """`against` holds a second series to compare with. Two files with channels in common are such a pair too."""
    source = _data_files(files)
    analysis = Analysis(source=source, topic=topic, estimator=estimator).choose(**choices)
    if against:
        check_two_series(analysis.settings(ComparisonSettings))
        return _of_two_series(replace(analysis, second=_data_files(against)))[0]
    is_one_series = choices.keys() & {"groups", "split", "by", "at", "sectors", "combine_files"}
    if topic is ComparisonSettings and len(files) == 2 and not is_one_series:
        first, second = (Source((file,)) for file in source.files)
        pair, common = _of_two_series(replace(analysis, source=first, second=second))
        if common > 1:
            return pair
    return analysis


def _data_files(paths: Sequence[str]) -> Source:
    source = Source.from_paths(paths)
    for file in source.files:
        if is_saved_analysis(file.name, file.content):
            raise DataError(f"{file.name} is a saved analysis, not a data file. Use cigraph open or cigraph dashboard.")
    return source


def _of_two_series(analysis: Analysis) -> tuple[Analysis, int]:
    """With both series read and their common channels chosen, and the number of those."""
    analysis = replace(analysis, compares_second=True).work_out(ReadSettings)
    question = analysis.question(ComparisonSettings).basis[1]
    analysis = analysis.with_answer(question, answer(question, (), ParallelSettings(), silent))
    first, second = analysis.get(ReadSettings).to_frame(), analysis.answers[question].to_frame()
    if not analysis.choices.get("channels"):
        analysis = analysis.choose(channels=shared_channels(first, second))
    return analysis, len(first.columns.intersection(second.columns))
