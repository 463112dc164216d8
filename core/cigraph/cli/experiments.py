"""`cigraph experiments`."""

from pathlib import Path

import click

from cigraph.cli.options import Command, json_option, output_path, with_settings
from cigraph.cli.output import check_outputs, print_json, print_notes, print_table, progress_display, say, write_file
from cigraph.outputs import REPORT
from cigraph.settings.reading import ReadSettings

LONDON = "london_marylebone_2004_hourly.csv"
TITLES = {
    "figure1": "Figure 1. The share of series whose solution has rank n, which makes the relaxation exact",
    "figure2": "Figure 2. KL divergence from the true model, n = p = 6",
    "figure3": "Figure 3. The best models by the paper's procedure",
    "table1": "Table 1. The two solvers' seconds and minima, for n channels and T periods",
}
FORMATS = {"rank_n": ".0%", "score": ",.2f", "published_admm": ".2f", "published_quadratic": ".2f"}
FORMATS |= {"admm_minimum": ".5f", "quadratic_minimum": ".5f"}


@click.command(cls=Command)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--series", type=click.IntRange(1, 1000), default=50, show_default=True, help="Series for each point.")
@click.option("--report", type=output_path, help="Write the figures as one self-contained HTML page.")
@json_option
@with_settings("reading", ReadSettings)
def experiments(files: tuple[str, ...], series: int, report: Path | None, as_json: bool, reading: ReadSettings) -> None:
    """Repeat the two papers' experiments. Figure 3 uses FILE, or else the London sample."""
    from cigraph.api.ranking import rank_graphs
    from cigraph.api.reading import read
    from cigraph.dashboard.launch import app_folder
    from cigraph.experiments.papers import convergence, exactness, solver_race
    from cigraph.figures.experiments import convergence_figure, exactness_figure, race_figure
    from cigraph.reporting.report import figure_page

    files = files or (str(app_folder() / "sample_data" / LONDON),)
    check_outputs([(report, REPORT)], files)
    with progress_display() as progress:
        ranking = rank_graphs(read(*files, **reading.changed()), top=4, plain=True, progress=progress)
        shares, divergences, race = (run(series, progress) for run in (exactness, convergence, solver_race))
    models = ranking.table[["lag", "edges", "parameters", "score"]]
    models["absent"] = [", ".join(map("–".join, model.absent)) for model in ranking]
    tables = dict(zip(TITLES, (shares, divergences, models, race), strict=True))
    print_notes(ranking.notes)
    if as_json:
        print_json({name: table.to_dict("records") for name, table in tables.items()})
    else:
        for name, table in tables.items():
            say(f"{TITLES[name]}\n")
            print_table(table, **FORMATS)
            say()
    if report:
        spectra = ranking.best.plot_spectra()
        figures = (exactness_figure(shares), convergence_figure(divergences), spectra, race_figure(race))
        titles = TITLES | {"figure3": "Figure 3. Partial coherence above the diagonal, coherence below; model dashed"}
        titles["table1"] += f". The minima differ by at most {race['difference'].max():.6f}"
        page = figure_page("The papers' experiments", dict(zip(titles.values(), figures, strict=True)))
        write_file(report, page, REPORT)
