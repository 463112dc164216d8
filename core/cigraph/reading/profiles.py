"""Named formats. Each is a file in `formats/` that states what would otherwise be guessed, or could not be known."""

import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from typing import Any

import pyarrow.compute as pc

from cigraph.errors import unknown_name
from cigraph.reading.spelling import FORMATS
from cigraph.reading.table import Column, Table
from cigraph.settings.reading import NONE, ReadSettings
from cigraph.words import unique_names

# What a title line may state in any format.
_FACTS = (
    r"^\W*(?:site|station)(?: name)?[,:= ]*[,:=] ?(?P<site>[^,\n]{1,60})$",
    r"\blat(?:itude)?[,:= ]+(?P<latitude>-?\d\d?\.\d+)(?! ?°? ?s\b|,+-?\d)",
    r"\blon(?:gitude)?[,:= ]+(?P<longitude>-?\d{1,3}\.\d+)(?! ?°? ?w\b|,+-?\d)",
)


@dataclass(frozen=True)
class Profile:
    """docs/formats.md describes the fields."""

    title: str = ""
    signature: str = ""
    encoding: str = ""
    widths: list[int] = field(default_factory=list)
    skip: int = 0
    names: list[str] = field(default_factory=list)
    find_names: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)
    find: list[str] = field(default_factory=list)
    columns: dict[str, dict[str, Any]] = field(default_factory=dict)

    def facts_in(self, head: str) -> dict[str, str]:
        return self.facts | _found(self.find, head)

    def completing(self, settings: ReadSettings, facts: dict[str, str]) -> ReadSettings:
        """The user's settings, with the format's wherever the user chose nothing."""
        stated: dict[str, Any] = self.settings | {
            name: facts[name] for name in facts.keys() & {"header_line", "time_unit"}
        }
        skipped = {str(line + 1): "left out" for line in range(self.skip)} | dict(settings.line_roles)
        return ReadSettings.from_options(stated | settings.changed() | {"line_roles": skipped})

    def apply(self, table: Table, facts: dict[str, str]) -> Table:
        """The table with what the format and the file's title lines state about it."""
        names = re.findall(self.find_names, table.remarks, re.MULTILINE) if self.find_names else self.names
        named = zip(table.columns, [*names, *[""] * len(table.columns)], strict=False)
        columns = [self._described(replace(column, name=name or column.name)) for column, name in named]
        for column, written in zip(columns, table.columns, strict=True):
            written.name = column.name
        for fact in facts.keys() & {"missing", "scale"}:  # a list with an entry for each column after the time
            for column, number in zip(
                columns[1:], re.findall(r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?", facts[fact]), strict=False
            ):
                setattr(column, fact, [float(number)] if fact == "missing" else float(number))
        columns = [self._described(part) for column in columns for part in _parts(column)]
        for before, column in pairwise(columns):
            if column.unit_in_cells:
                before.unit = "".join(re.findall(column.unit_in_cells, "\n".join(column.sample), re.I | re.M)[:1])
        for column, name in zip(columns, unique_names(column.name for column in columns), strict=True):
            column.name = name
        facts = _found(_FACTS, table.remarks) | table.facts | facts
        return replace(table, columns=columns, facts=facts, named=table.named or bool(names))

    def _described(self, column: Column) -> Column:
        for pattern, rule in self.columns.items():
            if re.fullmatch(pattern, column.name, re.IGNORECASE):
                column = replace(column, stated=True, reason="") if "role" in rule else column
                column = replace(column, **rule)
        return column


def _parts(column: Column) -> list[Column]:
    """A cell such as '+0050,1' holds a value and its flag."""
    if not column.parts or column.typed:
        return [column]
    found = pc.extract_regex(column.cells, ",".join(f"(?P<p{place}>[^,]*)" for place in range(len(column.parts))))
    return [Column(name, cells) for name, cells in zip(column.parts, found.flatten(), strict=True) if name]


def _found(patterns: Any, text: str) -> dict[str, str]:
    found = (re.search(pattern, text, re.IGNORECASE | re.MULTILINE) for pattern in patterns)
    return {name: value for match in found if match for name, value in match.groupdict().items() if value}


def plain(text: str) -> str:
    """Text as signatures see it: with commas between the cells, and without quotes or padding."""
    text = re.sub(
        " ?[,;\t|] ?", ",", re.sub(" +", " ", text.replace('"', "").replace("\r\n", "\n").replace("\r", "\n"))
    )
    return "\n".join(line.strip().rstrip(",") for line in text.split("\n"))


@cache
def profiles() -> dict[str, Profile]:
    files = {file.name.removesuffix(".toml"): file for file in FORMATS.iterdir() if file.name != "vocabulary.toml"}
    return {name: Profile(**tomllib.loads(files[name].read_text(encoding="utf-8"))) for name in sorted(files)}


def recognised(head: str, chosen: str | None) -> list[Profile]:
    """The profiles to try on a file that begins so. The last is empty, and leaves all to the general rules."""
    if chosen and chosen not in (NONE, *profiles()):
        raise unknown_name("format", chosen, [NONE, *profiles()])
    if chosen:
        return [profiles().get(chosen, Profile())]
    fitting = (profile for profile in profiles().values() if re.search(profile.signature, head, re.I | re.M))
    return [*fitting, Profile()]


def stated_encoding(content: bytes) -> str | None:
    """The encoding of a format that has its own, if the file shows the format's signature in it."""
    for profile in profiles().values():
        if profile.encoding and re.search(profile.signature, plain(content[:2000].decode(profile.encoding, "ignore"))):
            return profile.encoding
    return None
