"""`cigraph inspect` and `cigraph simulate`."""

from pathlib import Path

import click

from cigraph.cli.options import Command, files_argument, json_option, output_path, with_settings
from cigraph.cli.output import check_outputs, print_json, print_notes, print_table, say, write_file
from cigraph.outputs import SIMULATION, TABLE
from cigraph.settings.reading import ReadSettings
from cigraph.settings.simulation import SimulationSettings


@click.command(cls=Command)
@files_argument
@json_option
@with_settings("reading", ReadSettings)
def inspect(files: tuple[str, ...], as_json: bool, reading: ReadSettings) -> None:
    """Show what is read from files, and how."""
    from cigraph.api.reading import inspect

    result = inspect(*files, **reading.changed())
    print_notes(result.notes)
    if as_json:
        print_json(result.to_dict())
        return
    span = "without times" if result.start is None else f"from {result.start} to {result.end}, step {result.step}"
    say(f"{len(result.frame):,} rows {span}\n")
    print_table(result.table, mean=".6g")
    say()
    for name, reason in result.ignored:
        say(f"Not a channel: {name} ({reason})")
    for option in dict.fromkeys(decision.option for decision in result.decisions):
        say(f"{option.replace('_', ' ').capitalize()}: {result.decided(option)}")


@click.command(cls=Command)
@with_settings("simulation", SimulationSettings)
@click.option("--output", type=output_path, help="Write the series here, not to standard output.")
@click.option("--truth", type=output_path, help="Write the true edges and their strengths here, as CSV.")
def simulate(simulation: SimulationSettings, output: Path | None, truth: Path | None) -> None:
    """Write an hourly series with a known graph, as CSV."""
    from cigraph.api.simulation import simulate
    from cigraph.reporting.exports import edge_table, to_csv

    check_outputs([(output, SIMULATION), (truth, TABLE)])
    frame, graph = simulate(**simulation.changed())
    text = frame.to_csv(float_format="%.5g", lineterminator="\n")
    if output:
        write_file(output, text, SIMULATION)
    else:
        click.echo(text, nl=False)
    if truth:
        write_file(truth, to_csv(edge_table(graph)), TABLE)
    say(f"True lag: {simulation.lag}. True edges: {', '.join(f'{a}–{b}' for a, b in graph.edges) or 'none'}", err=True)
