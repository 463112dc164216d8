"""`python -m docs.tools.reference` writes docs/reference from the docstrings, the settings and the commands."""

import inspect
import pkgutil
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import Field, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import cigraph
import cigraph.settings
from cigraph.cli import cigraph as commands
from cigraph.evidence.evidence import Evidence
from cigraph.model.base import Model
from cigraph.settings.base import Settings, accepted_by, flag_of

FOLDER = Path(__file__).parents[1] / "reference"
NOTICE = "<!-- Written by `python -m docs.tools.reference`. Change the docstrings or the settings, not this file. -->"
FIRST = ("ReadSettings", "PreparationSettings", "RankSettings", "DisplaySettings")  # in the order of the work
HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)  # of a section in a numpy-style docstring


def pages() -> dict[Path, str]:
    parts = {"functions": _functions(), "options": _options(), "commands": _commands()}
    return {FOLDER / f"{name}.md": "\n\n".join([NOTICE, *filter(None, text)]) + "\n" for name, text in parts.items()}


def _functions() -> Iterator[str]:
    names = list(filter(str.islower, cigraph.__all__))
    yield "# Functions"
    yield "These follow `import cigraph`. [Python and the command line](../reference.md) describes their results."
    yield ", ".join(f"[`{name}`](#{name})" for name in names)
    for name in names:
        yield from _function(name, getattr(cigraph, name))
    for owner in (Model, Evidence):
        for name, method in inspect.getmembers(owner, inspect.isfunction):
            if "Examples" in (method.__doc__ or "") and not name.startswith("_"):
                yield from _function(f"{owner.__name__.lower()}.{name}", method)


def _function(name: str, function: Callable[..., Any]) -> Iterator[str]:
    summary, *sections = HEADING.split(inspect.getdoc(function))
    yield f"## {name}"
    yield f"`{name}{_signature(function)}`"
    yield _linked(summary.strip())
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            yield f"```pycon\n{text.strip()}\n```"
        else:
            yield _table((title, "Meaning"), _entries(text))


def _signature(function: Callable[..., Any]) -> str:
    """Without annotations, and with the default callback as None, which means the same."""
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    shown = [each.replace(default=None) if each.name == "progress" else each for each in bare]
    return str(inspect.Signature(shown))


def _entries(section: str) -> Iterator[tuple[str, str]]:
    """Each entry is a line such as `name : type`, and indented lines that describe it."""
    for head, body in re.findall(r"^(\S.*)\n?((?: .*\n?)*)", section, re.MULTILINE):
        name, _, kind = head.partition(" : ")
        yield f"`{name}` ({kind})" if kind else f"`{name}`", _linked(" ".join(body.split()))


def _linked(text: str) -> str:
    return re.sub(r"`(\w+Settings)`", lambda match: f"[{match[0]}](options.md#{match[1].lower()})", text)


def _settings_classes() -> list[type[Settings]]:
    """Those with options, less the ones that others extend."""
    kinds = []
    for found in pkgutil.iter_modules(cigraph.settings.__path__, "cigraph.settings."):
        classes = filter(inspect.isclass, vars(import_module(found.name)).values())
        kinds += [kind for kind in classes if kind.__module__ == found.name and issubclass(kind, Settings)]
    listed = [kind for kind in kinds if fields(kind) and not any(kind in other.__bases__ for other in kinds)]
    return sorted(listed, key=lambda kind: FIRST.index(kind.__name__) if kind.__name__ in FIRST else len(FIRST))


def _options() -> Iterator[str]:
    yield "# Options"
    yield (
        "Each option is a keyword in Python and an option of the [commands](commands.md). On the command line, repeat\n"
        "an option that takes a list, and turn off a switch that is on by default with `--no-…`."
    )
    yield _linked(", ".join(f"`{kind.__name__}`" for kind in _settings_classes()))
    for kind in _settings_classes():
        yield f"## {kind.__name__}"
        yield _takers(kind)
        yield _table(("Python", "Command line", "Values", "Default", "Meaning"), map(_option, fields(kind)))


def _takes(command: click.Command, kind: type[Settings]) -> bool:
    """Commands that list no models lack `top`."""
    return set(kind.names()) - {"top"} <= {parameter.name for parameter in command.params}


def _takers(kind: type[Settings]) -> str:
    names = [f"`{name}`" for name, command in commands.commands.items() if _takes(command, kind)]
    return textwrap.fill(f"Commands that take these: {', '.join(names)}.", 120) if names else ""


def _option(setting: Field[Any]) -> tuple[str, ...]:
    default = "" if setting.default in (None, ()) else f"`{setting.default}`"
    spelling = " ".join(filter(None, [flag_of(setting), setting.metadata["metavar"]]))
    return f"`{setting.name}`", f"`{spelling}`", accepted_by(setting), default, setting.metadata["help"]


def _commands() -> Iterator[str]:
    yield "# Commands"
    yield "`cigraph` alone opens the dashboard. `cigraph COMMAND --help` prints all options of a command."
    for name, command in commands.commands.items():
        context = click.Context(command)
        kinds = [kind for kind in _settings_classes() if _takes(command, kind)]
        shared = {option for kind in kinds for option in kind.names()}
        options = [each for each in command.params if isinstance(each, click.Option)]
        own = [each.get_help_record(context) for each in options if each.name not in shared]
        yield f"## {name}"
        yield f"`cigraph {name} {' '.join(command.collect_usage_pieces(context))}`"
        yield inspect.cleandoc(command.help)
        if rows := [(f"`{spelling}`", meaning) for spelling, meaning in filter(None, own)]:
            yield _table(("Option", "Meaning"), rows)
        if kinds:
            yield _linked(f"It takes the options of {', '.join(f'`{kind.__name__}`' for kind in kinds)}.")


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
