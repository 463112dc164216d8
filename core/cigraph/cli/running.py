"""From a command's arguments to an analysis, and from that to the terminal and the files."""

from contextlib import suppress
from typing import Any

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.from_files import analysis_of_files
from cigraph.analysis.from_results import analysis_of
from cigraph.analysis.question import FINDINGS, Topic
from cigraph.analysis.saved import to_bytes
from cigraph.api.stability import rank_batch
from cigraph.cli.output import Outputs, print_json, print_notes, progress_display, say, write_file
from cigraph.cli.printing import print_result
from cigraph.errors import Cancelled, DataError
from cigraph.outputs import EXPORT, REPORT, SAVED, TABLE
from cigraph.progress import ProgressCallback
from cigraph.reporting.exports import export_archive, to_csv
from cigraph.settings.display import RowSettings
from cigraph.settings.stability import ParallelSettings
from cigraph.stability.cluster import cluster_of


def run(
    topic: Topic,
    estimator: Topic,
    files: tuple[str, ...],
    choices: dict[str, Any],
    outputs: Outputs,
    *,
    against: tuple[str, ...] = (),
    chosen: RowSettings | None = None,
    parallel: ParallelSettings | None = None,
    stability: bool = False,
    pairs: bool = False,
) -> None:
    outputs.check(files + against)
    parallel = parallel or ParallelSettings()
    with cluster_of(parallel), progress_display() as progress:
        analysis = analysis_of_files(topic, estimator, files, against, choices)
        analysis = analysis.with_row(estimator, chosen.row if chosen else None).work_out(topic, progress, parallel)
        if topic is estimator:
            analysis = analysis.work_out(RowSettings)
        if stability:
            analysis = _with_findings(analysis, progress)
    conclude(analysis, outputs, pairs)


def run_batch(files: tuple[str, ...], choices: dict[str, Any], outputs: Outputs, parallel: ParallelSettings) -> None:
    """An analysis holds all its files at once, and a batch may have too many for that: it is built only if needed."""
    outputs.check(files)
    with progress_display() as progress:
        batch = rank_batch(files, progress=progress, **choices, **parallel.changed())
    if outputs.save or outputs.report or outputs.export:
        _write_analysis(analysis_of(batch), outputs)
    if outputs.csv:
        write_file(outputs.csv, to_csv(batch.table), TABLE)
    print_notes(batch.notes)
    if outputs.as_json:
        print_json(batch.to_dict())
    else:
        print_result(batch)
    if not batch.graphs:
        raise DataError("None of the files could be ranked. Each one's error is in the table.")


def conclude(analysis: Analysis, outputs: Outputs, all_pairs: bool) -> None:
    # Files first: printing ends the command if its reader, such as head, has had enough.
    _write_analysis(analysis, outputs)
    result = analysis.result
    if outputs.csv:
        write_file(outputs.csv, to_csv(next(iter(result.tables().values()))), TABLE)
    print_notes(result.notes)
    if outputs.as_json:
        print_json(analysis.to_dict())
        return
    model = analysis.model
    print_result(result, model, all_pairs, analysis.display_for(model).nodes if model else "channels")
    if analysis.explained:
        print_result(analysis.explained)
    for finding in analysis.findings.values():
        if finding is not result:
            say(f"\n{finding.heading} {finding.summary}")


def _write_analysis(analysis: Analysis, outputs: Outputs) -> None:
    if outputs.save:
        write_file(outputs.save, to_bytes(analysis), SAVED)
    if outputs.report:
        from cigraph.reporting.report import html_report  # plotly is slow to import

        write_file(outputs.report, html_report(analysis), REPORT)
    if outputs.export:
        write_file(outputs.export, export_archive(analysis), EXPORT)


def _with_findings(analysis: Analysis, progress: ProgressCallback) -> Analysis:
    """A question that the series is too short for, or a Ctrl-C, must not cost the answers so far."""
    with suppress(Cancelled):
        for topic in FINDINGS:
            try:
                analysis = analysis.work_out(topic, progress)
            except DataError as error:
                say(f"Note: One answer on stability is missing. {error}", err=True)
    return analysis
