"""Command-line options, generated from the settings classes."""

from collections.abc import Callable
from dataclasses import Field, fields
from functools import wraps
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click

from cigraph.settings.base import Names, Pairs, Settings, alternatives, flag_of
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.reading import ReadSettings

if TYPE_CHECKING:
    import pandas as pd

Function = Callable[..., None]

files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
output_path = click.Path(dir_okay=False, writable=True, path_type=Path)


class Command(click.Command):
    """Lists the options in sections, so that the few that matter come first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = sorted((p for p in self.get_params(ctx) if isinstance(p, click.Option)), key=_section)
        for title, members in groupby(options, key=_section):
            with formatter.section(title):
                formatter.write_dl([record for option in members if (record := option.get_help_record(ctx))])


def _section(option: click.Option) -> str:
    for title, settings_class in (("Preparing the series", PreparationSettings), ("Reading the files", ReadSettings)):
        if option.name in {setting.name for setting in fields(settings_class)} - {"plain", "channels"}:
            return title
    return "Options"


def with_settings(keyword: str, settings_class: type[Settings], but: str = "") -> Callable[[Function], Function]:
    """Add an option for each field `but` one, and pass the command one settings object under this keyword."""
    offered = [setting for setting in fields(settings_class) if setting.name != but]

    def decorate(command: Function) -> Function:
        @wraps(command)
        def collect(**values: Any) -> None:
            given = {setting.name: values.pop(setting.name) for setting in offered}
            settings = settings_class(**{name: value for name, value in given.items() if value is not None})
            command(**values, **{keyword: settings})

        decorated: Function = collect
        for setting in reversed(offered):
            decorated = click.option(flag_of(setting), setting.name, **_attributes(setting))(decorated)
        return decorated

    return decorate


def series_options(command: Function) -> Function:
    """FILE…, --json, and the options for `preparation` and `reading`."""
    command = with_settings("preparation", PreparationSettings)(with_settings("reading", ReadSettings)(command))
    return files_argument(json_option(command))


def read_files(files: tuple[str, ...], reading: ReadSettings) -> "pd.DataFrame":
    from cigraph.api.reading import read

    return read(*files, **reading.changed())


def _attributes(setting: Field[Any]) -> dict[str, Any]:
    """Values stay text here: the settings class converts and checks them, as it does for Python callers."""
    help, default = setting.metadata["help"], setting.default
    if setting.type is bool:
        help = f"Do not {help[0].lower()}{help[1:]}" if default else help
        return {"help": help, "is_flag": True, "flag_value": not default, "default": None}
    if setting.type in (Names, Pairs):
        return {
            "help": help,
            "metavar": setting.metadata["metavar"],
            "multiple": True,
            "nargs": 1 + (setting.type == Pairs),
        }
    spellings = [
        "|".join(get_args(kind)) if get_origin(kind) is Literal else {int: "N", float: "NUMBER", str: "TEXT"}.get(kind)
        for kind in alternatives(setting.type)
    ]
    metavar = setting.metadata["metavar"] or "|".join(filter(None, spellings))
    return {"help": help if default is None else f"{help} [default: {default}]", "metavar": metavar}
