"""Everything that a ranking was made from, and the command and the Python lines that make it again."""

import hashlib
import shlex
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

    @classmethod
    def at(cls, path: str | Path) -> "InputFile":
        """Only the name is kept: a report that is handed on should not tell where its author keeps files."""
        with Path(path).open("rb") as file:
            return cls(Path(path).name, hashlib.file_digest(file, "sha256").hexdigest())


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
