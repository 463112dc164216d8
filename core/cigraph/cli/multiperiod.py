"""`cigraph multiperiod`."""

import click

from cigraph.cli.options import Command, read_files, series_options, with_settings
from cigraph.cli.output import print_json, print_notes, print_table, progress_display, say
from cigraph.errors import DataError
from cigraph.settings.multiperiod import MultiperiodSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.reading import ReadSettings

MOST_LINKS_PRINTED = 40


@click.command(cls=Command)
@with_settings("settings", MultiperiodSettings)
@click.option("--path", "show_path", is_flag=True, help="Also print each penalty that was tried, with its score.")
@series_options
def multiperiod(
    files: tuple[str, ...],
    settings: MultiperiodSettings,
    preparation: PreparationSettings,
    reading: ReadSettings,
    show_path: bool,
    as_json: bool,
) -> None:
    """Find links lag by lag with a penalty, even with more channels than rows."""
    from cigraph.api.multiperiod import fit_multiperiod, penalty_path

    if show_path and settings.lambda1 != "auto":
        raise DataError("--path tries many penalties, and --lambda1 fixes one. Give only one of the two.")
    with progress_display() as progress:
        frame, options = read_files(files, reading), settings.changed() | preparation.changed()
        path = penalty_path(frame, progress=progress, **options) if show_path else None
        fit = path.best if path else fit_multiperiod(frame, progress=progress, **options)
    print_notes(fit.notes)
    if as_json:
        print_json((path or fit).to_dict())
        return
    say(f"{fit.summary}\n")
    links = fit.links.query("source != target")
    if len(links):
        print_table(links.head(MOST_LINKS_PRINTED), strength=".3f")
    if len(links) > MOST_LINKS_PRINTED:
        say(f"... and {len(links) - MOST_LINKS_PRINTED:,} weaker links; --json lists them all.")
    if path:
        say()
        print_table(path.table, score=",.1f")
