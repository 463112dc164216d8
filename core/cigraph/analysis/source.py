"""The data of an analysis: files as they were given, or a table from Python."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

import pandas as pd

from cigraph.errors import short_list
from cigraph.reading.limits import check_bytes
from cigraph.reading.sources import Upload, fetch

LONGEST_TITLE = 60


@dataclass(frozen=True)
class InputFile:
    """Files are equal when their names and contents are."""

    name: str  # with as much of its folder as tells it from the others
    content: bytes = field(compare=False, repr=False)
    sha256: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "sha256", hashlib.sha256(self.content).hexdigest())


@dataclass(frozen=True, eq=False)
class InputTable:
    name: str
    frame: pd.DataFrame = field(repr=False)


@dataclass(frozen=True)
class Source:
    files: tuple[InputFile, ...] = ()
    tables: tuple[InputTable, ...] = ()
    label: str = field(default="", compare=False)  # of a sample, in place of its files' names

    @classmethod
    def from_paths(cls, paths: Iterable[str | Path], label: str = "") -> "Source":
        """Named from their common folder: a report that is handed on should not tell where its author keeps files."""
        contents: list[bytes] = []
        places = []
        for path in paths:
            contents.append(fetch(path).content)
            check_bytes(sum(map(len, contents)))
            places.append(Path(os.path.abspath(Path(path).expanduser())))  # noqa: PTH100 (resolve() would follow links)
        same_drive = len({place.anchor for place in places}) == 1
        common = os.path.commonpath([place.parent for place in places]) if same_drive else None
        names = [place.relative_to(common or place.parent).as_posix() for place in places]
        return cls(tuple(map(InputFile, names, contents)), label=label)

    @classmethod
    def from_table(cls, frame: pd.DataFrame, name: str = "A table from Python") -> "Source":
        return cls(tables=(InputTable(name, frame),))

    @property
    def names(self) -> list[str]:
        return [file.name for file in self.files] + [table.name for table in self.tables]

    @property
    def title(self) -> str:
        listed = short_list(self.names, 3)
        if len(self.names) > 1 and len(listed) > LONGEST_TITLE:
            listed = f"{self.names[0]} and {len(self.names) - 1} more"
        return self.label or listed

    @property
    def uploads(self) -> list[Upload]:
        """The files under the names that the reader gives them when it opens their paths."""
        uploads: dict[str, Upload] = {}
        for file in self.files:
            path = PurePosixPath(file.name)
            name = path.name if path.name not in uploads else "/".join(path.parts[-2:])
            uploads[name if name not in uploads else f"{len(uploads) + 1}/{path.name}"] = Upload(name, file.content)
        return list(uploads.values())

    def with_file(self, name: str, content: bytes) -> "Source":
        """With one more file. A namesake is numbered, as in "data (2).csv"; the same file twice counts once."""
        stem, dot, extensions = name.partition(".")
        if any(file.name.startswith(stem) and file.content == content for file in self.files):
            return self
        number = 1
        while name in self.names:
            number += 1
            name = f"{stem} ({number}){dot}{extensions}"
        return Source((*self.files, InputFile(name, content)))

    def without_file(self, name: str) -> "Source":
        return Source(tuple(file for file in self.files if file.name != name))
