"""Try the ways to read a file, the likeliest first, until one passes its checks."""

import csv
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from cigraph.errors import DataError
from cigraph.reading.channels import Recording, read_channels
from cigraph.reading.checks import check_first_row
from cigraph.reading.containers import contents
from cigraph.reading.delimited import SEPARATORS, cut_at, head_of, line_ends, separators
from cigraph.reading.layout import read_table
from cigraph.reading.limits import TooLarge
from cigraph.reading.numbers import read_numbers
from cigraph.reading.profiles import Profile, plain, recognised
from cigraph.reading.questions import Ambiguous, Journal, NoTable
from cigraph.reading.result import Preview
from cigraph.reading.roles import CHANNELS, take_given_roles
from cigraph.reading.sources import File
from cigraph.reading.spelling import Kind
from cigraph.reading.stacking import find_slots, stacked
from cigraph.reading.table import Column, Table
from cigraph.reading.timeline import find_time
from cigraph.settings.reading import COLUMN_ROLES, ReadSettings

_SHOWN_DATA = 8  # rows in a preview


def read_file(file: File, settings: ReadSettings) -> list[Recording]:
    try:
        return [_first_that_passes(content, settings, journal) for content, journal in contents(file, settings)]
    except DataError as error:
        error.file, error.args = file.source, (f"{file.name}: {error.args[0]}", *error.args[1:])
        if isinstance(error, Ambiguous):
            error.question = error.args[0]
        raise


def text_table(content: bytes) -> pd.DataFrame:
    """The cells under their names, as text, of a small table that is no time series, such as a list of stations."""
    settings = ReadSettings()
    written, journal = next(contents(File("", content), settings))
    separator = "" if isinstance(written, Table) else separators(head_of(written), None)[0]
    table = _table(written, Profile(), separator, settings, journal)
    cells = pa.table({column.name: column.cells.cast(pa.string()) for column in table.columns})
    return cells.to_pandas().dropna(how="all").fillna("").reset_index(drop=True)


def _first_that_passes(content: bytes | Table, settings: ReadSettings, journal: Journal) -> Recording:
    outcomes: list[Recording | DataError] = []
    for profile, facts, separator in _interpretations(content, settings):
        try:
            found = _attempt(content, profile, facts, separator, profile.completing(settings, facts), deepcopy(journal))
        except DataError as error:
            if isinstance(error, Ambiguous | TooLarge) and not any(isinstance(own, DataError) for own in outcomes):
                raise
            outcomes.append(error)
            continue
        # Cut in the wrong way, almost any text gives a column of numbers. So a table proves itself by its time.
        has_names = "header" in found.journal.line_roles.values()
        if isinstance(found.frame.index, pd.DatetimeIndex) or (has_names and not outcomes):
            return found
        outcomes.append(found)
    if isinstance(outcomes[0], DataError):
        raise outcomes[0]
    return outcomes[0]


def _interpretations(content: bytes | Table, settings: ReadSettings) -> Iterator[tuple[Profile, dict[str, str], str]]:
    lines = [",".join(column.name for column in content.columns)] if isinstance(content, Table) else head_of(content)
    head = plain("\n".join(lines)[:20_000])
    for profile in recognised(head, settings.file_format):
        chosen = "tab" if profile.widths or isinstance(content, Table) else settings.separator
        for separator in separators(lines, chosen):
            yield profile, profile.facts_in(head), separator


def _attempt(
    content: bytes | Table,
    profile: Profile,
    facts: dict[str, str],
    separator: str,
    settings: ReadSettings,
    journal: Journal,
) -> Recording:
    tables: list[Table] = []  # as written, then as each step left it
    try:
        tables.append(_table(content, profile, separator, settings, journal))
        tables.append(profile.apply(tables[0], facts))
        journal.decide(
            "file_format", profile.title or "none", profile.title and f"The file was read as {profile.title}."
        )
        if not tables[-1].named:
            journal.notes.append("The columns have no names, so they are numbered.")
        take_given_roles(tables[-1], settings)
        read_numbers(tables[-1], settings, journal)
        check_first_row(tables[-1], settings)
        stamps = find_time(tables[-1], settings)
        if slots := find_slots(tables[-1], stamps, settings):
            table, stamps = stacked(tables[-1], stamps, slots, journal)
            tables.append(table)
            read_numbers(table, settings, Journal(""))
        recording = read_channels(tables[-1], stamps, settings, journal)
    except DataError as error:
        error.preview = _preview(tables, journal)
        if isinstance(error, Ambiguous) and error.lines:
            header = [line for line, role in journal.line_roles.items() if role == "header"][:1]
            error.lines = _lines(content, [*header, *error.lines])
        raise
    return replace(recording, preview=_preview(tables, journal))


def _table(content: bytes | Table, profile: Profile, separator: str, settings: ReadSettings, journal: Journal) -> Table:
    if isinstance(content, Table):
        journal.rows = {
            line: text.split("\t") for line, text in _lines(content, list(range(1, 2 + _SHOWN_DATA))).items()
        }
        journal.line_roles[1] = "header"
        if not content.columns or not len(content.lines):
            raise NoTable("It has no rows of data. Export it again.")
        return content
    journal.decide("separator", next((name for name, mark in SEPARATORS.items() if mark == separator), separator))
    try:
        return read_table(cut_at(content, profile.widths) if profile.widths else content, separator, settings, journal)
    except (csv.Error, pa.ArrowInvalid, pd.errors.ParserError):
        raise NoTable(
            "It cannot be split into rows and columns: a line is very long, or a quotation mark is never closed. "
            "Save the table again as CSV."
        ) from None


def _lines(content: bytes | Table, numbers: list[int]) -> dict[int, str]:
    """Lines as they are written. A typed table has its names on line 1."""
    if isinstance(content, Table):
        numbers = [line for line in numbers if line < len(content.lines) + 2]
        return {
            line: "\t".join(column.text(line - 2) if line > 1 else column.name for column in content.columns)
            for line in numbers
        }
    ends = line_ends(content)
    return {
        line: content[ends[line - 1] + 1 : ends[line]][:1000].decode(errors="ignore")
        for line in sorted(numbers)
        if line < len(ends)
    }


def _preview(tables: list[Table], journal: Journal) -> Preview:
    first = tables[0].lines[0] if tables and len(tables[0].lines) else 30
    rows = {line: tuple(cell[:200] for cell in row) for line, row in journal.rows.items() if line < first + _SHOWN_DATA}
    pending = "data" not in journal.line_roles.values() and bool(tables)  # a check failed before the rows were judged
    line_roles = [journal.line_roles.get(line, "data" if pending and line >= first else "left out") for line in rows]
    found = {column.name: column for table in tables[1:] for column in table.columns}
    names = [column.name for column in tables[0].columns] if tables else []
    roles = [_shown_role(found[name]) if name in found else "channel" for name in names]  # else its cells have parts
    return Preview(journal.file, tuple(rows), tuple(rows.values()), tuple(line_roles), tuple(names), tuple(roles))


def _shown_role(column: Column) -> str:
    """One of the roles that a user can give. Where a check failed before it was judged, its cells suggest one."""
    role = column.role or {Kind.NUMBER: "channel", Kind.TIME: "time"}.get(column.kind, "")
    if role in CHANNELS:
        return "channel"
    return role if role in COLUMN_ROLES else "left out"
