"""`cigraph portfolio`."""

import click

from cigraph.cli.options import Command, files_argument, json_option, read_files, with_settings
from cigraph.cli.output import print_json, print_notes, print_table, progress_display, say
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.reading import ReadSettings


@click.command(cls=Command)
@files_argument
@with_settings("settings", PortfolioSettings)
@click.option("--channel", "channels", multiple=True, metavar="NAME", help="Use this asset (repeat for each).")
@click.option("--start", metavar="TIME", help="The first time to use.")
@click.option("--end", metavar="TIME", help="The last time to use.")
@json_option
@with_settings("reading", ReadSettings)
def portfolio(
    files: tuple[str, ...],
    settings: PortfolioSettings,
    channels: tuple[str, ...],
    start: str | None,
    end: str | None,
    reading: ReadSettings,
    as_json: bool,
) -> None:
    """Find the least volatile mix of assets, and test the method on unseen rows."""
    from cigraph.api.portfolio import build_portfolio

    with progress_display() as progress:
        frame = read_files(files, reading)
        result = build_portfolio(frame, channels=channels, start=start, end=end, progress=progress, **vars(settings))
    print_notes(result.notes)
    if as_json:
        print_json(result.to_dict())
        return
    print_table(result.weights.sort_values(ascending=False).reset_index(), weight=".2%")
    if result.pegged:
        say(f"\n{result.peg_note} Choose other assets with --channel.")
    say(f"\n{result.summary}\n")
    print_table(result.table.reset_index(), turnover=".2f")
