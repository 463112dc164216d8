"""`cigraph rank` and `cigraph fit`."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cigraph.cli.options import Command, output_path, read_files, series_options, with_settings
from cigraph.cli.output import print_json, print_notes, print_table, progress_display, say, write_file
from cigraph.errors import DataError
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import CRITERIA, FitSettings, RankSettings
from cigraph.settings.reading import ReadSettings

if TYPE_CHECKING:
    from cigraph.estimators.autoregressive.model import Model
    from cigraph.estimators.autoregressive.ranking import Ranking

MOST_PAIRS_PRINTED = 28
pairs_option = click.option("--pairs", is_flag=True, help="Print every pair, not only the strongest.")


@click.command(cls=Command)
@with_settings("settings", RankSettings)
@pairs_option
@click.option("--report", type=output_path, help="Write a self-contained HTML report.")
@click.option("--export", type=output_path, help="Write the tables, the graph and the JSON as one zip file.")
@series_options
def rank(
    files: tuple[str, ...],
    settings: RankSettings,
    preparation: PreparationSettings,
    reading: ReadSettings,
    pairs: bool,
    report: Path | None,
    export: Path | None,
    as_json: bool,
) -> None:
    """Rank the graphs and lags that fit a series best."""
    from cigraph.api.ranking import rank_graphs

    if report and export and report.resolve() == export.resolve():
        raise DataError("The report and the export cannot be the same file. Give them different names.")
    with progress_display() as progress:
        frame = read_files(files, reading)
        ranking = rank_graphs(frame, progress=progress, **settings.changed(), **preparation.changed())
    # Files first: printing ends the command if its reader, such as head, has had enough.
    if report:
        from cigraph.reporting.recipe import Recipe, input_files
        from cigraph.reporting.report import html_report

        recipe = Recipe(input_files(files), reading, preparation, settings)
        write_file(report, html_report(ranking, recipe), inputs=files)
    if export:
        from cigraph.reporting.exports import export_archive

        write_file(export, export_archive(ranking, ranking.best), inputs=files)
    print_notes(ranking.notes)
    if as_json:
        print_json(ranking.to_dict())
    else:
        _print_ranking(ranking)
        _print_model(ranking.best, pairs)


@click.command(cls=Command)
@with_settings("settings", FitSettings)
@pairs_option
@series_options
def fit(
    files: tuple[str, ...],
    settings: FitSettings,
    preparation: PreparationSettings,
    reading: ReadSettings,
    pairs: bool,
    as_json: bool,
) -> None:
    """Fit one graph at one lag."""
    from cigraph.api.ranking import fit_graph

    with progress_display() as progress:
        model = fit_graph(read_files(files, reading), progress=progress, **vars(settings), **preparation.changed())
    print_notes(model.notes)
    samples = round(model.study.moments.samples)
    if as_json:
        context = {"channels": model.channels, "samples": samples, "notes": model.notes}
        print_json(context | model.to_dict() | {"pairs": model.evidence.to_records()})
        return
    say(f"Lag {model.lag}, {model.parameters:,} parameters, {samples:,} windows. {model.how_obtained}")
    say(f"Log-likelihood {model.log_likelihood:,.2f}, {CRITERIA[settings.criterion]} {model.score:,.2f}\n")
    _print_model(model, pairs)


def _print_ranking(ranking: "Ranking") -> None:
    name = CRITERIA[ranking.settings.criterion]
    table = ranking.table.reset_index().drop(columns=["log_likelihood", "certified"]).rename(columns={"score": name})
    table["difference"] += ["" if model.certified else " (fit not certified)" for model in ranking]
    say(f"{ranking.status} Scored on {ranking.samples:,} windows.\n")
    print_table(table, **{name: ",.2f"}, delta=",.2f", weight=".2f")
    say()


def _print_model(model: "Model", all_pairs: bool) -> None:
    say(textwrap.fill(model.evidence.summary, 110) + "\n")
    pairs = model.pairs
    shown = pairs if all_pairs else pairs.head(MOST_PAIRS_PRINTED)
    table = shown[["channel_a", "channel_b", "verdict", "strength", "score_change", "p_value"]]
    table.insert(4, "sign", shown["sign"].map({1: "+", -1: "-", 0: ""}))
    table["cautions"] = shown["cautions"].map(", ".join)
    print_table(table, strength=".3f", score_change=",.1f", p_value=".2g")
    if len(shown) < len(pairs):
        say(f"... and {len(pairs) - len(shown):,} weaker pairs, which --pairs prints.")
