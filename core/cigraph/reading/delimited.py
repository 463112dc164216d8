"""Tables written as text."""

import csv
import io
import re
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from cigraph.errors import DataError
from cigraph.reading.header import HEAD_ROWS, Header, find_header
from cigraph.reading.limits import check_shape
from cigraph.reading.result import Record, option_names
from cigraph.reading.spelling import Kind, kind_of
from cigraph.reading.table import NoTable, Table, text_columns
from cigraph.settings.reading import ReadSettings

_SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_HEAD_BYTES = 150_000
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: [AaPp][Mm]\b)?)')


def read_text(content: bytes, settings: ReadSettings, record: Record) -> Table:
    text = _utf8(content)
    end = text.find(b"\n", _HEAD_BYTES + 20 * text.find(b"\n"))
    head = text[: end if end > 0 else len(text)][: 40 * _HEAD_BYTES]
    lines = [line.decode(errors="ignore") + "\n" for line in head.split(b"\n", HEAD_ROWS)[:HEAD_ROWS]]
    try:
        separator = _separator(lines, settings.separator)
        record.decide("separator", next((name for name, mark in _SEPARATORS.items() if mark == separator), separator))
        rows, starts = _split(lines, separator)
        header = find_header(rows, starts, settings.header_line, record)
        first_line = starts[header.start]
        offset = sum(len(line) + 1 for line in head.split(b"\n", first_line)[: first_line - 1])
        line_count = text.count(b"\n", offset)
        check_shape(line_count, header.width)
        if separator == " ":
            columns = _spaced_columns(text[offset:], header.width, first_line, record)
        else:
            columns = _columns(pa.py_buffer(text)[offset:], separator, header)
            if len(columns[0]) < line_count:
                _check_quotes(columns, separator, first_line)
            columns = _without_overflow(columns, len(header.names) or header.width, header.width, first_line, record)
    except (csv.Error, pa.ArrowInvalid):
        raise NoTable(
            "It cannot be split into rows and columns: a line is very long, or a quotation mark is never closed. "
            "Save the table again as CSV."
        ) from None
    return header.table(columns, first_line, separator, footer=text[-3000:].decode(errors="ignore"))


def _utf8(content: bytes) -> bytes:
    """The text in UTF-8, with one kind of line end."""
    # Tables are not prose: judged by how natural they look, short ones come out garbled. So the sample is minimal.
    decoded = from_bytes(
        content, steps=1, chunk_size=1, threshold=1e9, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    if decoded is None:
        raise NoTable(
            "It is not a text file in UTF-8, UTF-16 or Windows-1252. Save it as 'CSV UTF-8' or as a workbook."
        )
    text = (content if decoded.encoding == "utf_8" and not decoded.bom else str(decoded).encode()).strip(b"\0\x1a")
    if not text or text.isspace():
        raise NoTable("The file is empty. Export the data again.")
    if b"\0" in text[:1000] or re.match(rb'\s*(<[!?a-zA-Z]\w*[ >][^,;\t]*[<\n]|\[?\s*\{\s*"|%PDF)', text[:1000]):
        raise NoTable("It is not a table of text (JSON, XML, web pages and PDF are not read). Export the data as CSV.")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _split(lines: Iterable[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each begins."""
    if separator == " ":
        rows = [_spaced_cells(line) for line in lines]
        return rows, list(range(1, len(rows) + 1))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, starts = [], [1]
    for row in reader:
        rows.append(row)
        starts.append(reader.line_num + 1)
    return rows, starts[:-1]


def _spaced_cells(line: str) -> list[str]:
    # A comment mark belongs to the first cell, and a unit in brackets to the name before it.
    line = re.sub(r"^\s*([#%])\s+", r"\1", line)
    cells: list[str] = []
    for quoted, bare in _SPACED_CELL.findall(line):
        if (
            cells
            and re.fullmatch(r"[\[(]\D.*[\])]", bare)
            and kind_of(cells[-1]) is Kind.TEXT
            and cells[-1][-1] not in ")]"
        ):
            cells[-1] += f" {bare}"
        else:
            cells.append(quoted or bare)
    return cells


def _separator(lines: list[str], chosen: str | None) -> str:
    """The separator that turns the largest share of the cells into numbers and times."""
    if chosen:
        mark = _SEPARATORS.get(chosen.lower(), chosen.replace("\\t", "\t"))
        if len(mark) > 1 or not mark.isascii() or mark in '"\r\n\0':
            raise DataError(
                f"'{chosen}' cannot separate columns. Give {option_names('separator')} one character, 'tab' or 'space'."
            )
        return mark
    filled = [line for line in lines if line.strip(" \t\n,;")]
    sample = filled[len(filled) // 3 :]
    sample = [line[:2000] for line in islice(sample, 0, None, len(sample) // 40 + 1)]

    def share(mark: str) -> float:
        total = 0.0
        for line in sample:
            kinds = [kind_of(cell) for cell in _split([line], mark)[0][0]]
            values = sum(kind in (Kind.NUMBER, Kind.TIME) for kind in kinds)
            total += values / (values + kinds.count(Kind.TEXT)) if values and len(kinds) > 1 else 0
        return total / max(len(sample), 1)

    shares = {mark: share(mark) for mark in _SEPARATORS.values()}
    shares[" "] *= 0.95 if max(shares["\t"], shares[";"], shares["|"]) < 0.1 else 0.3
    shares[","] *= 0.5 if max(shares["\t"], shares[";"]) > 0.1 else 1  # its rival would hardly split numbers by chance
    shares[" "] *= 0.3 if all(", " in line for line in sample) else 1
    best = max(shares, key=shares.__getitem__)
    # One column of numbers with decimal commas has no comma in its name.
    lone = (
        best == ","
        and all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in sample)
        and "," not in "".join(filled[:1])
    )
    return ";" if lone else best if shares[best] > 0 else ","


def _columns(body: pa.Buffer, separator: str, header: Header) -> list[pa.ChunkedArray]:
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    if f'{separator} "'.encode() in body[:_HEAD_BYTES].to_pybytes():  # Arrow wants quotes right after the separator
        body = pa.py_buffer(body.to_pybytes().replace(f'{separator} "'.encode(), f'{separator}"'.encode()))
    names = [str(place) for place in range(header.width)]
    columns = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**22 + 2**12 * header.width),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True, check_utf8=False
        ),
    ).columns
    if uneven:
        columns = _with_uneven_rows(columns, uneven, separator, max(header.width, len(header.names)))
    return columns


def _with_uneven_rows(
    columns: list[pa.ChunkedArray], uneven: dict[int, str], separator: str, width: int
) -> list[pa.ChunkedArray]:
    """Put back, padded, the rows with more or fewer cells than the rest. One more column collects any excess."""
    even = len(columns[0])
    check_shape(even + len(uneven), width)
    texts, blocks = iter(uneven.values()), []
    while block := list(islice(texts, 50_000)):
        rows = [next(csv.reader(io.StringIO(text), delimiter=separator), []) for text in block]
        blocks.append(
            text_columns(
                [[*row[:width], " ".join(row[width:]).strip()] if len(row) > width else row for row in rows], width + 1
            )
        )
    is_uneven = np.zeros(even + len(uneven), bool)
    is_uneven[list(uneven)] = True
    order = np.where(is_uneven, even + is_uneven.cumsum(), (~is_uneven).cumsum()) - 1
    columns += [pa.chunked_array([pa.nulls(even, pa.string())])] * (width + 1 - len(columns))
    for place, cells in enumerate(columns):
        columns[place] = pa.chunked_array([*cells.chunks, *(block[place].chunk(0) for block in blocks)]).take(order)
    return columns


def _check_quotes(columns: list[pa.ChunkedArray], separator: str, first_line: int) -> None:
    """A stray quotation mark makes one cell of all the rows up to the next."""
    whole_row = rf"\n\d(?:[^\n{re.escape(separator)}]*{re.escape(separator)}){{{min(max(len(columns) - 2, 1), 50)}}}"
    for cells in columns:
        row = pc.index(pc.match_substring_regex(cells, whole_row), True).as_py()
        if row >= 0:
            raise DataError(f"A quotation mark near line {first_line + row} is never closed. Remove or close it.")


def _without_overflow(
    columns: list[pa.ChunkedArray], named: int, usual: int, first_line: int, record: Record
) -> list[pa.ChunkedArray]:
    """Numbers past the last name mean that a separator stands inside a value, and that cells have slipped."""
    slipped = np.zeros(len(columns[0]), bool)
    for cells in columns[named:]:
        slipped |= pc.match_substring_regex(cells, r"^\s*[-+]?[\d.]").fill_null(False).to_numpy()
    if not slipped.any():
        return columns
    problem = f"Line {first_line + slipped.argmax()} has more cells than the {named} columns that the table has"
    if usual > named or slipped.sum() > max(1, 0.01 * len(slipped)):
        raise DataError(
            f"{problem}. If numbers contain commas, save the file with semicolons or quotes; "
            f"otherwise name every column, or set {option_names('separator')} or {option_names('header_line')}."
        )
    record.notes.append(f"{problem}. Rows like that were left out ({slipped.sum():,}).")
    return [pc.if_else(slipped, None, cells) for cells in columns]


def _spaced_columns(body: bytes, width: int, first_line: int, record: Record) -> list[pa.ChunkedArray]:
    """Columns with runs of spaces between them. Only alignment can say which cells of a short row are blank."""
    lines = pc.split_pattern(pa.array([body], pa.large_string()), "\n").flatten().cast(pa.string())
    cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    counts = pc.list_value_length(cells).to_numpy()
    starts, flat = cells.offsets.to_numpy()[:-1], cells.flatten()
    full = counts >= width
    special = pc.match_substring_regex(lines, r'"| [AaPp][Mm]\b').to_numpy(zero_copy_only=False)
    uneven = np.flatnonzero(special | ((counts != width) & (counts > 1)))
    rows = [_spaced_cells(line) for line in lines.take(uneven).to_pylist()]
    ends = {
        tuple(cell.end() for cell in re.finditer(r"\S+", line))[:width] for line in lines.filter(full)[:200].to_pylist()
    }
    lost = []
    for place, row in enumerate(rows):
        if len(row) < width or any(kind_of(cell) is Kind.NUMBER for cell in row[width:]):
            by_end = {cell.end(): cell[0] for cell in re.finditer(r"\S+", lines[uneven[place]].as_py())}
            aligned = len(ends) == 1 and set(by_end) <= set(min(ends))
            rows[place] = [by_end.get(end, "") for end in min(ends)] if aligned else []
            if not aligned and row and kind_of(row[0]) in (Kind.NUMBER, Kind.TIME):
                lost.append(first_line + uneven[place])
    if lost:
        problem = f"Line {lost[0]} does not have {width} cells like the others, and spaces do not show which is which"
        if len(lost) > max(1, 0.01 * len(lines)):
            raise DataError(f"{problem}. Save the table with commas or tabs between the columns.")
        record.notes.append(f"{problem}. Rows like that were left out ({len(lost):,}).")
    columns = []
    for place, mended in enumerate(text_columns(rows, width)):
        source = (starts + place).astype(np.int64)
        source[uneven] = len(flat) + np.arange(len(uneven))
        blank = ~full
        blank[uneven] = False
        columns.append(pa.chunked_array([flat, *mended.chunks]).take(pa.array(source, mask=blank)))
    return columns
