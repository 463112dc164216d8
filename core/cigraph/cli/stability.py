"""`cigraph stability`, `rolling`, `compare`, `check` and `batch`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cigraph.cli.options import Command, Function, output_path, read_files, series_options, with_settings
from cigraph.cli.output import print_json, print_notes, print_table, progress_display, say, write_file
from cigraph.errors import DataError
from cigraph.settings.base import Settings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import (
    BootstrapSettings,
    CheckSettings,
    ComparisonSettings,
    ParallelSettings,
    RollingSettings,
)

if TYPE_CHECKING:
    import pandas as pd

    from cigraph.stability.result import Result

MOST_PAIRS_PRINTED = 60


def _command(*own: type[Settings]) -> Callable[[Function], click.Command]:
    """A command with these settings first, then those of ranking, preparing and reading. It lists no models."""

    def decorate(command: Function) -> click.Command:
        command = click.option("--csv", type=output_path, help="Write the whole table here.")(series_options(command))
        for settings_class in reversed([*own, RankSettings]):
            command = with_settings(settings_class.__name__, settings_class, but="top")(command)
        return click.command(cls=Command)(command)

    return decorate


def _keywords(settings: dict[str, Settings]) -> dict[str, Any]:
    return {name: value for each in settings.values() for name, value in each.changed().items()}


def _report(
    result: "Result", files: tuple[str, ...], as_json: bool, csv: Path | None, show: Callable[[], None]
) -> None:
    from cigraph.reporting.exports import to_csv

    print_notes(result.notes)
    if as_json:
        print_json(result.to_dict())
    else:
        say(f"{result.summary}\n")
        show()
    if csv:
        write_file(csv, to_csv(result.table), inputs=files)


def _print_pairs(table: "pd.DataFrame", **formats: str) -> None:
    answers = {name: column.map({True: "yes", False: "no"}) for name, column in table.select_dtypes(bool).items()}
    formats = dict.fromkeys(table.select_dtypes(float), ".3f") | formats
    print_table(table.assign(**answers).head(MOST_PAIRS_PRINTED), **formats)
    if len(table) > MOST_PAIRS_PRINTED:
        say(f"... and {len(table) - MOST_PAIRS_PRINTED:,} more pairs; --json lists them all.")


@_command(BootstrapSettings, ParallelSettings)
def stability(files: tuple[str, ...], reading: ReadSettings, as_json: bool, csv: Path | None, **settings: Any) -> None:
    """Resample the series to see which edges are solid."""
    from cigraph.stability.bootstrap import bootstrap_graph

    with progress_display() as progress:
        result = bootstrap_graph(read_files(files, reading), progress=progress, **_keywords(settings))

    def show() -> None:
        _print_pairs(result.table, inclusion=".0%")
        say(f"\nLow and high bound a 90% interval for the strength. {result.lag_sentence}")

    _report(result, files, as_json, csv, show)


@_command(RollingSettings, ParallelSettings)
def rolling(files: tuple[str, ...], reading: ReadSettings, as_json: bool, csv: Path | None, **settings: Any) -> None:
    """Follow the graph through sliding windows."""
    from cigraph.stability.rolling import rolling_graphs
    from cigraph.words import moment

    with progress_display() as progress:
        result = rolling_graphs(read_files(files, reading), progress=progress, **_keywords(settings))

    def show() -> None:
        strips = result.strengths[:, :: len(result.windows) // 60 + 1]
        marks = ["".join("#" if x > 0 else "." if x == 0 else " " for x in strip) for strip in strips]
        _print_pairs(result.table.assign(windows=marks)[result.table["share"] > 0], share=".0%")
        span = f"from {moment(result.windows['start'].iloc[0])} to {moment(result.windows['end'].iloc[-1])}"
        say(f"\n# marks a window with the edge, {span}. Pairs that never have one are not listed.")

    _report(result, files, as_json, csv, show)


@click.option("--against", multiple=True, metavar="FILE", help="Compare with the series in this file (repeatable).")
@_command(ComparisonSettings)
def compare(
    files: tuple[str, ...],
    against: tuple[str, ...],
    reading: ReadSettings,
    as_json: bool,
    csv: Path | None,
    **settings: Any,
) -> None:
    """Test which links differ between two groups of rows, or two series.

    Two files with channels in common are compared with each other, unless --groups or --split is given.
    """
    from cigraph.stability.comparison import compare_groups

    with progress_display() as progress:
        keywords = _keywords(settings)
        series = _sides(files, against, reading, grouped=bool(keywords.keys() & {"groups", "split"}))
        result = compare_groups(*series, progress=progress, **keywords)

    def show() -> None:
        _print_pairs(result.table, p_value=".2g", adjusted_p=".2g")
        say(
            f"\n1 is {result.names[0]} ({result.samples[0]:,} windows), 2 is {result.names[1]} ({result.samples[1]:,})."
        )

    _report(result, files + against, as_json, csv, show)


def _sides(
    files: tuple[str, ...], against: tuple[str, ...], reading: ReadSettings, grouped: bool
) -> list["pd.DataFrame"]:
    """Two series to compare, or one to divide. Files of different channels are parts of one, as in `rank`."""
    if len(files) == 2 and not against and not grouped and reading.combine_files == "auto":
        first, second = (read_files((name,), reading) for name in files)
        if len(first.columns.intersection(second.columns)) > 1:
            return [first, second]
    return [read_files(side, reading) for side in (files, against) if side]


@_command(CheckSettings)
def check(files: tuple[str, ...], reading: ReadSettings, as_json: bool, csv: Path | None, **settings: Any) -> None:
    """Check the best model: its errors, its stability and its forecasts."""
    from cigraph.stability.checks import check_model

    with progress_display() as progress:
        result = check_model(read_files(files, reading), progress=progress, **_keywords(settings))

    def show() -> None:
        for name, verdict, finding in result.table.itertuples(index=False):
            say(f"{name.capitalize()}: {verdict}. {finding}")
        say("\nTypical (root mean squared) forecast error on the held-out rows:")
        print_table(result.forecasts)

    _report(result, files, as_json, csv, show)


@_command(ParallelSettings)
def batch(files: tuple[str, ...], as_json: bool, csv: Path | None, **settings: Any) -> None:
    """Rank each file or station alone, and find the graph that most agree on."""
    from cigraph.stability.batch import rank_batch

    with progress_display() as progress:
        result = rank_batch(files, progress=progress, **_keywords(settings))

    def show() -> None:
        print_table(result.table)
        say()
        _print_pairs(result.pairs[result.pairs["share"] > 0], share=".0%")

    _report(result, files, as_json, csv, show)
    if not result.graphs:
        raise DataError("None of the files could be ranked. Each one's error is in the table.")
