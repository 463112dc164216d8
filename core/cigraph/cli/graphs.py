"""`cigraph rank` and `cigraph fit`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cigraph.cli.options import Command, output_path, read_files, series_options, with_settings
from cigraph.cli.output import print_json, print_notes, print_table, progress_display, say
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import FitSettings, RankSettings
from cigraph.settings.reading import ReadSettings

if TYPE_CHECKING:
    from cigraph.autoregressive.model import Model

MOST_EDGES_PRINTED = 40


@click.command(cls=Command)
@with_settings("settings", RankSettings)
@click.option("--pairs", is_flag=True, help="Print the evidence on every pair, not only the edges.")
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

    with progress_display() as progress:
        frame = read_files(files, reading)
        ranking = rank_graphs(frame, progress=progress, **settings.changed(), **preparation.changed())
    print_notes(ranking.notes)
    if as_json:
        print_json(ranking.to_dict())
    else:
        name = settings.criterion.upper().replace("AICC", "AICc")
        table = ranking.table.reset_index()[
            ["rank", "lag", "edges", "parameters", "score", "delta", "weight", "difference"]
        ]
        table["difference"] += ["" if model.certified else " (fit not certified)" for model in ranking]
        say(f"{ranking.status} Scored on {ranking.samples:,} windows.\n")
        print_table(table.rename(columns={"score": name}), **{name: ",.2f"}, delta=",.2f", weight=".2f")
        say()
        _print_model(ranking.best, pairs)


@click.command(cls=Command)
@with_settings("settings", FitSettings)
@click.option("--pairs", is_flag=True, help="Print the evidence on every pair, not only the edges.")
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
    samples = round(model.study.moments.windows)
    if as_json:
        print_json({"channels": model.channels, "samples": samples, "notes": model.notes} | model.to_dict())
        return
    say(f"Lag {model.lag}, {model.parameters:,} parameters, {samples:,} windows. {model.how_obtained}")
    say(f"Log-likelihood {model.log_likelihood:,.2f}, {settings.criterion.upper()} {model.score:,.2f}\n")
    _print_model(model, pairs)


def _print_model(model: "Model", all_pairs: bool) -> None:
    from cigraph.reporting.exports import edge_table

    print_table(edge_table(model.graph).head(MOST_EDGES_PRINTED))
