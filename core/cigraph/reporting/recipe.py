"""Everything that a ranking was made from, and the command and the Python lines that make it again."""

import hashlib
import os
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple

from cigraph.settings.base import Names, Pairs, Settings, flag_of
from cigraph.settings.preparation import PreparationSettings
from cigraph.settings.ranking import RankSettings
from cigraph.settings.reading import ReadSettings


class InputFile(NamedTuple):
    name: str
    sha256: str


def input_files(paths: Iterable[str | Path]) -> tuple[InputFile, ...]:
    """Named from their common folder: a report that is handed on should not tell where its author keeps files."""
    files = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100, since resolve() would follow links
    same_drive = len({file.anchor for file in files}) == 1
    common = os.path.commonpath([file.parent for file in files]) if same_drive else None
    names = [file.relative_to(common or file.parent).as_posix() for file in files]
    return tuple(InputFile(name, checksum(file)) for name, file in zip(names, files, strict=True))


def checksum(path: Path) -> str:
    if not path.is_file():
        return "unknown: a pipe cannot be read twice"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Recipe:
    files: tuple[InputFile, ...]
    reading: ReadSettings = field(default_factory=ReadSettings)
    preparation: PreparationSettings = field(default_factory=PreparationSettings)
    ranking: RankSettings = field(default_factory=RankSettings)

    def command(self) -> str:
        """For a POSIX shell, in the folder that holds the files."""
        names = [f"./{file.name}" if file.name.startswith("-") else file.name for file in self.files]
        options = [word for part in (self.ranking, self.preparation, self.reading) for word in _command_words(part)]
        return shlex.join(["cigraph", "rank", *names, *options])

    def python(self) -> str:
        read = [repr(file.name) for file in self.files] + _keywords(self.reading)
        rank = ["frame", *_keywords(self.ranking), *_keywords(self.preparation)]
        calls = f"frame = cigraph.read({', '.join(read)})\nranking = cigraph.rank_graphs({', '.join(rank)})"
        return f"import cigraph\n\n{calls}\nprint(ranking)"


def _command_words(settings: Settings) -> list[str]:
    words, changed = [], settings.changed()
    for setting in fields(settings):
        if setting.name not in changed:
            continue
        value = changed[setting.name]
        if setting.type == Pairs:
            uses = value
        elif setting.type == Names:
            uses = [[name] for name in value]
        else:
            uses = [[] if setting.type is bool else [str(value)]]
        words += [word for use in uses for word in (flag_of(setting), *use)]
    return words


def _keywords(settings: Settings) -> list[str]:
    return [f"{name}={list(v) if isinstance(v, tuple) else v!r}" for name, v in settings.changed().items()]
