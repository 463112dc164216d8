"""Command-line options, generated from the settings classes."""

from collections.abc import Callable, Iterable
from dataclasses import Field, fields
from functools import wraps
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click

from cigraph.cli.output import Outputs
from cigraph.settings.base import Names, Options, Pairs, Settings, alternatives, flag_of
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.reading import ReadSettings

Function = Callable[..., None]
SECTIONS: dict[str, type[Settings]] = {
    "Penalised estimator": PenalisedSettings,
    "Preparing the series": PreparationSettings,
    "Reading the files": ReadSettings,
}

files_argument = click.argument("files", nargs=-1, required=True, metavar="FILE...")
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
output_path = click.Path(dir_okay=False, path_type=Path)


class Command(click.Command):
    """Lists the options in sections, so that the few that matter come first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = sorted((p for p in self.get_params(ctx) if isinstance(p, click.Option)), key=_section)
        for title, members in groupby(options, key=_section):
            with formatter.section(title):
                formatter.write_dl([record for option in members if (record := option.get_help_record(ctx))])


def _section(option: click.Option) -> str:
    for title, kind in SECTIONS.items():
        if option.name in set(kind.names()) - {"plain", "channels", "adjust"}:
            return title
    return "Options"


def with_choices(*kinds: type[Settings], but: str = "") -> Callable[[Function], Function]:
    """Add an option for each field `but` one, and pass the command those that were given, as `choices`."""
    offered = {setting.name: setting for kind in kinds for setting in fields(kind) if setting.name != but}

    def decorate(command: Function) -> Function:
        @wraps(command)
        def collect(**values: Any) -> None:
            given = {name: values.pop(name) for name in offered}
            choices = {name: value for name, value in given.items() if value not in (None, ())}
            Options(choices, *kinds)  # refuses a bad value before any work
            command(**values, choices=choices)

        return _with_options(collect, offered.values())

    return decorate


def with_settings(keyword: str, kind: type[Settings]) -> Callable[[Function], Function]:
    """Add an option for each field, and pass the command one settings object under this keyword."""

    def decorate(command: Function) -> Function:
        @wraps(command)
        def collect(**values: Any) -> None:
            given = {name: values.pop(name) for name in kind.names()}
            command(**values, **{keyword: kind(**{name: value for name, value in given.items() if value is not None})})

        return _with_options(collect, fields(kind))

    return decorate


def output_options(csv: bool = False, save: bool = True) -> Callable[[Function], Function]:
    """Add --json and the options that write files, and pass the command one `outputs`."""
    paths = {
        "report": "Write a self-contained HTML report.",
        "export": "Write the tables, the graph and the JSON as one zip file.",
    }
    if save:
        paths["save"] = "Save the data, the settings and the results, for cigraph open or the dashboard."
    if csv:
        paths["csv"] = "Write the whole table."

    def decorate(command: Function) -> Function:
        @wraps(command)
        def collect(**values: Any) -> None:
            outputs = Outputs(**{name: values.pop(name) for name in ["as_json", *paths]})
            command(**values, outputs=outputs)

        decorated: Function = collect
        for name, help in reversed(paths.items()):
            decorated = click.option(f"--{name}", type=output_path, help=help)(decorated)
        return json_option(decorated)

    return decorate


def _with_options(command: Function, settings: Iterable[Field[Any]]) -> Function:
    for setting in reversed(list(settings)):
        command = click.option(flag_of(setting), setting.name, **_attributes(setting))(command)
    return command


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
