"""The commands that analyse files. Each names its settings and its topic; `running` does the rest."""

from collections.abc import Callable
from typing import Any

import click

from cigraph.cli.options import Command, Function, files_argument, output_options, with_choices, with_settings
from cigraph.cli.output import Outputs
from cigraph.errors import DataError
from cigraph.settings.base import Settings
from cigraph.settings.display import DisplaySettings, RowSettings
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import FitSettings, RankSettings
from cigraph.settings.reading import ReadSettings
from cigraph.settings.stability import (
    BootstrapSettings,
    CheckSettings,
    ComparisonSettings,
    ParallelSettings,
    RollingSettings,
)

SERIES = (PreparationSettings, ReadSettings)
pairs_option = click.option("--pairs", is_flag=True, help="Print every pair, not only the strongest.")
stability_option = click.option(
    "--stability", is_flag=True, help="Also resample, follow, compare and check the model, and add that to the outputs."
)
row_option = with_settings("chosen", RowSettings)
parallel_options = with_settings("parallel", ParallelSettings)


def analysis_command(*kinds: type[Settings], lists_models: bool = True) -> Callable[[Function], click.Command]:
    """A command that takes `files`, the `choices` among these settings, and `outputs`.

    One that lists no models has no use for --top, and writes its one table with --csv.
    """

    def decorate(command: Function) -> click.Command:
        command = output_options(csv=not lists_models)(files_argument(command))
        command = with_choices(*kinds, but="" if lists_models else "top")(command)
        return click.command(cls=Command)(command)

    return decorate


def finding_command(topic: type[Settings]) -> Callable[[Function], click.Command]:
    """A command that questions a model, of either estimator."""
    penalised = click.option("--penalised", is_flag=True, help="Question the penalised fit, and not the ranked graph.")
    decorate = analysis_command(topic, RankSettings, PenalisedSettings, *SERIES, lists_models=False)
    return lambda command: decorate(row_option(penalised(command)))


@analysis_command(RankSettings, DisplaySettings, *SERIES)
@row_option
@stability_option
@pairs_option
def rank(**arguments: Any) -> None:
    """Rank the graphs and lags that fit a series best."""
    _run(RankSettings, RankSettings, **arguments)


@analysis_command(FitSettings, DisplaySettings, *SERIES)
@stability_option
@pairs_option
def fit(**arguments: Any) -> None:
    """Fit one graph at one lag."""
    _run(FitSettings, FitSettings, **arguments)


@analysis_command(PenalisedSettings, DisplaySettings, *SERIES)
@click.option("--path", is_flag=True, help="Also print each penalty that was tried, with its score.")
@row_option
@stability_option
def multiperiod(path: bool, **arguments: Any) -> None:
    """Find links lag by lag with a penalty, even with more channels than rows."""
    if path and arguments["choices"].get("lambda1", "auto") != "auto":
        raise DataError("--path tries many penalties, and --lambda1 fixes one. Give only one of the two.")
    _run(PenalisedSettings if path else RowSettings, PenalisedSettings, **arguments)


@analysis_command(PortfolioSettings, ReadSettings)
def portfolio(**arguments: Any) -> None:
    """Find the least volatile mix of assets, and test the method on unseen rows."""
    _run(PortfolioSettings, RankSettings, **arguments)


@finding_command(BootstrapSettings)
@parallel_options
def stability(**arguments: Any) -> None:
    """Resample the series to see which edges are solid."""
    _question(BootstrapSettings, **arguments)


@finding_command(RollingSettings)
@parallel_options
def rolling(**arguments: Any) -> None:
    """Follow the graph through sliding windows."""
    _question(RollingSettings, **arguments)


@finding_command(ComparisonSettings)
@click.option("--against", multiple=True, metavar="FILE", help="Compare with the series in this file (repeatable).")
def compare(**arguments: Any) -> None:
    """Test which links differ between groups of rows, or two series.

    Two files with channels in common are compared with each other, unless --groups, --split or --by is given.
    """
    _question(ComparisonSettings, **arguments)


@finding_command(CheckSettings)
def check(**arguments: Any) -> None:
    """Check the best model: its errors, its stability and its forecasts."""
    _question(CheckSettings, **arguments)


@analysis_command(RankSettings, *SERIES, lists_models=False)
@parallel_options
def batch(**arguments: Any) -> None:
    """Rank each file, station or trial alone, and find the graph that most agree on."""
    from cigraph.cli.running import run_batch

    run_batch(**arguments)


@click.command("open", cls=Command)
@click.argument("file", metavar="FILE")
@pairs_option
@output_options(save=False)
def open_saved(file: str, pairs: bool, outputs: Outputs) -> None:
    """Show a saved analysis, or write its report. Nothing is fitted again."""
    from cigraph.analysis.saved import open_analysis
    from cigraph.cli.running import conclude

    outputs.check([file])
    conclude(open_analysis(file), outputs, pairs)


def _question(topic: type[Settings], penalised: bool, choices: dict[str, Any], **arguments: Any) -> None:
    estimator, other = (PenalisedSettings, RankSettings) if penalised else (RankSettings, PenalisedSettings)
    for name in choices:
        if name in other.names() and name not in estimator.names():
            raise DataError(f"The option {name} belongs to the other estimator. Leave it out, or change --penalised.")
    if not penalised:  # without a row, the other models would be proved for nothing
        row = arguments["chosen"].row
        choices["top"] = 1 if row is None else max(row, RankSettings.top)
    _run(topic, estimator, choices=choices, **arguments)


def _run(topic: type[Settings], estimator: type[Settings], **arguments: Any) -> None:
    from cigraph.cli.running import run

    run(topic, estimator, **arguments)
