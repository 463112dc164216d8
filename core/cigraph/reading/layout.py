"""From text to a table: the role of each line, and each cell under its name."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.errors import DataError
from cigraph.numerics import Integers
from cigraph.reading.blocks import TITLE, Block, find_blocks, title_in
from cigraph.reading.delimited import cells_of, check_quotes, head_of, line_ends, rows_of
from cigraph.reading.header import Header, Shape, find_header, numbers_its_columns
from cigraph.reading.limits import check_shape
from cigraph.reading.profiles import plain
from cigraph.reading.questions import Journal, option_names
from cigraph.reading.spaced import names_over, realigned
from cigraph.reading.spelling import says
from cigraph.reading.table import Cells, Column, Table, matches
from cigraph.settings.reading import ReadSettings
from cigraph.words import unique_names


def read_table(text: bytes, separator: str, settings: ReadSettings, journal: Journal) -> Table:
    head = head_of(text)
    journal.rows = rows_of(head, separator)
    roles = {int(line): role for line, role in settings.line_roles}
    header, shape, first = _find_data(journal, roles, settings.header_line)
    later = (row for line, row in journal.rows.items() if line > first and shape.is_data(row))
    rows = [journal.rows[first], *islice(later, 60)]
    names = _fitted(header.names, shape)
    if separator == " " and len(names) > max(map(len, rows)):
        names = names_over(head[header.lines[0] - 1], head[first - 1], names)

    body, count = _body(text, first)
    cells = cells_of(body, count, separator, rows, names if settings.decimal != "comma" else [])
    if len(cells[0]) < count:
        check_quotes(cells, separator, first)
    lines = np.arange(first, first + len(cells[0]))
    title = title_in([row for line, row in journal.rows.items() if line < min(header.lines, default=0)])
    blocks = find_blocks(Block(names, title, 0, 0), cells, lines, shape, settings)
    journal.line_roles = dict.fromkeys([*header.lines, *(first + block.start - 1 for block in blocks[1:])], "header")

    tables, ends = [], line_ends(text) if separator == " " and len(lines) >= count else None
    for block, end in zip(blocks, [*(later.opening for later in blocks[1:]), len(lines)], strict=True):
        own, at = [column[block.start : end] for column in cells], lines[block.start : end]
        width = len(block.names) or shape.width
        own = own if ends is None else realigned(own, width, at, text, ends, journal)
        own = _without_overflow(own, width, at, journal)
        given = unique_names(
            name or f"column {place}" for place, name in enumerate([*block.names, *[""] * len(own)], 1)
        )
        titled = {TITLE: pa.repeat(block.title, len(at))} if any(other.title != title for other in blocks) else {}
        tables.append(pa.table({"": at} | dict(zip(given, own, strict=False)) | titled))
    left_out = [line for line, role in roles.items() if role == "left out" and line >= first]
    lines, columns = _one_after_another(tables, left_out, header)
    remarks = [line for number, line in enumerate(head[: first - 1], 1) if number not in header.lines]
    return Table(columns, lines, plain("\n".join(remarks + _footer(text, separator, shape))), separator, bool(names))


def _body(text: bytes, first: int) -> tuple[memoryview, int]:
    """The lines from this one to the last with a digit, and their number. A closing "End" would slow the reading."""
    start = next(islice(re.finditer(b"^", text, re.MULTILINE), first - 1, None)).start()
    last_digit = max(text.rfind(digit, -5000) for digit in b"0123456789")
    line_end = text.find(b"\n", last_digit) if last_digit > start else -1
    stop = line_end + 1 if line_end >= 0 else len(text)
    return memoryview(text)[start:stop], text.count(b"\n", start, stop)


def _find_data(journal: Journal, roles: dict[int, str], header_line: int | None) -> tuple[Header, Shape, int]:
    """The header, what the data looks like, and its first line."""
    rows = {line: row for line, row in journal.rows.items() if roles.get(line) != "left out"}
    data = [line for line in rows if roles.get(line) == "data"]
    chosen = header_line
    if chosen is None:  # a line that is marked as a header after the data has begun opens a later block
        marked = [line for line in rows if roles.get(line) == "header"]
        begun = marked and sum(map(Shape(list(rows.values())).is_data, [rows[at] for at in rows if at < marked[0]])) > 3
        chosen = marked[0] if marked and not begun else None
    if chosen and (chosen not in rows or chosen == max(rows)):
        raise DataError(f"No data follows line {chosen}. Correct {option_names('header_line')}.")
    below = {line: row for line, row in rows.items() if line > (chosen or 0)}
    shape = Shape(list(below.values()))
    first = shape.first_data(below)
    if chosen is None and first not in data and first < max(rows) and numbers_its_columns(rows, first, shape):
        chosen, first = first, min(line for line in rows if line > first)
    first = min([first, *(line for line in data if line > (chosen or 0))])
    header = find_header({line: row for line, row in rows.items() if line < first}, shape, chosen)
    for line in header.lines[:1]:
        unusual = f"The column names are on line {line}, and the data begins on line {first}."
        journal.decide("header_line", f"line {line}", unusual if first > 2 else "")
    if not header.lines:
        journal.decide("header_line", "none")
    return header, shape, first


def _fitted(names: list[str], shape: Shape) -> list[str]:
    """The names, each at the place of its column."""
    lacking = shape.width - len(names)
    if not names or lacking <= 0 or shape.width - 1 not in shape.values:
        return names
    if shape.times[:2] == [0, 1] and not says(" ".join(names[1:2]), "time"):  # one name covers the date and the clock
        return [names[0], *[""] * min(lacking, 2), *names[1:]]
    if lacking == 1 and (not says(names[0], "time") or shape.times[:1] == [1]):
        return ["", *names]  # R leaves its row names unnamed
    return names


def _without_overflow(cells: Cells, named: int, lines: Integers, journal: Journal) -> Cells:
    """Numbers past the last name mean that a separator stands inside a value, and that cells have slipped."""
    slipped = np.zeros(len(lines), bool)
    for column in cells[named:]:
        slipped |= matches(column, r"^\s*[-+]?\.?\d")
    if slipped.any():  # a line of prose may have any number of cells
        slipped &= 2 * np.sum([matches(column.cast(pa.string()), r"\d") for column in cells[:named]], axis=0) >= named
    if not slipped.any():
        return cells
    problem = f"Line {lines[slipped.argmax()]} has more cells than the {named} columns that the table has"
    remedy = (
        "If numbers contain commas, save the file with semicolons or quotes; "
        f"otherwise name every column, or set {option_names('separator')} or {option_names('header_line')}."
    )
    journal.leave_out(int(slipped.sum()), len(slipped), problem, remedy)
    return [pc.if_else(slipped, None, column) for column in cells]


def _one_after_another(blocks: list[pa.Table], left_out: list[int], header: Header) -> tuple[Integers, list[Column]]:
    """The lines and the columns of all blocks, matched by name. Each block's first column has its lines."""
    check_shape(sum(map(len, blocks)), len({name for block in blocks for name in block.column_names}) - 1)
    joined = pa.concat_tables(blocks, promote_options="default")
    if left_out:
        joined = joined.filter(~np.isin(joined[0], left_out))
    columns = list(map(Column, joined.column_names[1:], joined.columns[1:]))
    for column, unit in zip(columns, header.units, strict=False):
        column.unit = unit
    for column, group in zip(columns, header.groups, strict=False):
        column.group = group
    return joined[0].to_numpy(), columns


def _footer(text: bytes, separator: str, shape: Shape) -> list[str]:
    lines = text[-6000:].decode(errors="ignore").split("\n")[1:]
    data = [place for place, line in enumerate(lines) if shape.is_data(rows_of([line], separator)[1])]
    return lines[data[-1] + 1 :] if data else []
