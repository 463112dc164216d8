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
from cigraph.reading.header import HEAD_ROWS, Header, Rows, find_header
from cigraph.reading.limits import check_shape
from cigraph.reading.result import Record, option_names
from cigraph.reading.spaced import spaced_cells, spaced_columns
from cigraph.reading.spelling import TIME_NAME, Kind, kind_of, words
from cigraph.reading.table import Cells, NoTable, Table, matches, text_columns
from cigraph.settings.reading import ReadSettings

_SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}
_HEAD_BYTES = 150_000
_BINARY = re.compile(rb"[\x04-\x08]|(\0[^\0]){4}")
_QUOTED_COMMA = re.compile(rb'"-?[\d.]+,\d+"')  # beside "1,5", 1.234 may be a thousand
_MARKUP = re.compile(rb'\s*(<[!?a-zA-Z]\w*[ >][^,;\t]*[<\n]|\[?\s*\{\s*"|%PDF)')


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
            columns = spaced_columns(text[offset:], header.width, first_line, record)
        else:
            plain_csv = separator == "," and settings.decimal != "comma" and not _QUOTED_COMMA.search(head)
            decimals = _decimal_columns(rows[header.start :], header.names) if plain_csv else []
            columns = _columns(text, offset, separator, header, decimals)
            if len(columns[0]) < line_count:
                _check_quotes(columns, separator, first_line)
            columns = _without_overflow(columns, len(header.names) or header.width, first_line, record)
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
        raise NoTable("It is not text in UTF-8, UTF-16 or Windows-1252. Unpack it, or save it as 'CSV UTF-8'.")
    text = (content if decoded.encoding == "utf_8" and not decoded.bom else str(decoded).encode()).strip(b"\0\x1a")
    if not text or text.isspace():
        raise NoTable("The file is empty. Export the data again.")
    if _BINARY.search(text[:1000]) or _MARKUP.match(text[:1000]):
        raise NoTable("It is not a table of text (JSON, XML, web pages and PDF are not read). Export the data as CSV.")
    text = text.replace(b"\0", b"")  # loggers pad with NUL, and leave it after a power cut
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _split(lines: Iterable[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each begins."""
    if separator == " ":
        rows = [spaced_cells(line) for line in lines]
        return rows, list(range(1, len(rows) + 1))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, starts = [], [1]
    for row in reader:
        rows.append(row)
        starts.append(reader.line_num + 1)
    return rows, starts[:-1]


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
    one_column = all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in sample) and "," not in "".join(filled[:1])
    if best == "," and one_column:  # its commas are decimal, since its name has none
        return ";"
    return best if shares[best] > 0 else ","


def _decimal_columns(rows: Rows, names: list[str]) -> list[int]:
    """The columns that begin with plain decimals. A time such as 2021.10 must stay text, or it would lose its 0."""
    starts = enumerate(zip(names, *rows[:20], strict=False))
    texts = {place: " ".join(cells) for place, (name, *cells) in starts if place and not TIME_NAME.search(words(name))}
    return [place for place, cells in texts.items() if "." in cells and re.fullmatch(r"[-\d.e ]*", cells)]


def _columns(text: bytes, offset: int, separator: str, header: Header, decimals: list[int]) -> Cells:
    """The cells as text. To save time, those of `decimals` come as numbers if all of them are and no row is uneven."""
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "error" if decimals else "skip"

    padded_quote = f'{separator} "'.encode()
    if padded_quote in text[offset : offset + _HEAD_BYTES]:  # Arrow wants quotes right after the separator
        text, offset = text[offset:].replace(padded_quote, f'{separator}"'.encode()), 0
    quoted = text.find(b'"', offset) >= 0  # to allow for line breaks in quotes, Arrow scans the text twice
    types = {str(place): pa.float64() if place in decimals else pa.string() for place in range(header.width)}
    read = pyarrow.csv.ReadOptions(column_names=list(types), use_threads=False, block_size=2**21 + 2**11 * len(types))
    parse = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False, invalid_row_handler=set_aside
    )
    convert = pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
    try:
        columns = pyarrow.csv.read_csv(pa.BufferReader(pa.py_buffer(text)[offset:]), read, parse, convert).columns
    except pa.ArrowInvalid:
        if not decimals:
            raise
        return _columns(text, offset, separator, header, [])
    return _with_uneven_rows(columns, uneven, separator, max(header.width, len(header.names))) if uneven else columns


def _with_uneven_rows(columns: Cells, uneven: dict[int, str], separator: str, width: int) -> Cells:
    """Put back, padded, the rows with more or fewer cells than the rest. One more column collects any excess."""
    even = len(columns[0])
    check_shape(even + len(uneven), width)
    texts, blocks = iter(uneven.values()), []
    while block := list(islice(texts, 50_000)):
        rows = [next(csv.reader(io.StringIO(text), delimiter=separator), []) for text in block]
        rows = [[*row[:width], " ".join(row[width:]).strip()] for row in rows]
        blocks.append(text_columns(rows, width + 1))
    is_uneven = np.zeros(even + len(uneven), bool)
    is_uneven[list(uneven)] = True
    order = np.where(is_uneven, even + is_uneven.cumsum(), (~is_uneven).cumsum()) - 1
    columns += [pa.chunked_array([pa.nulls(even, pa.string())])] * (width + 1 - len(columns))
    for place, cells in enumerate(columns):
        columns[place] = pa.chunked_array([*cells.chunks, *(block[place].chunk(0) for block in blocks)]).take(order)
    return columns


def _check_quotes(columns: Cells, separator: str, first_line: int) -> None:
    """A stray quotation mark makes one cell of all the rows up to the next."""
    whole_row = rf"\n\d(?:[^\n{re.escape(separator)}]*{re.escape(separator)}){{{min(max(len(columns) - 2, 1), 50)}}}"
    for cells in (cells for cells in columns if pa.types.is_string(cells.type)):
        if len(rows := np.flatnonzero(matches(cells, whole_row))):
            raise DataError(f"A quotation mark near line {first_line + rows[0]} is never closed. Remove or close it.")


def _without_overflow(columns: Cells, named: int, first_line: int, record: Record) -> Cells:
    """Numbers past the last name mean that a separator stands inside a value, and that cells have slipped."""
    slipped = np.zeros(len(columns[0]), bool)
    for cells in columns[named:]:
        slipped |= matches(cells, r"^\s*[-+]?[\d.]")
    if not slipped.any():
        return columns
    problem = f"Line {first_line + slipped.argmax()} has more cells than the {named} columns that the table has"
    remedy = (
        "If numbers contain commas, save the file with semicolons or quotes; "
        f"otherwise name every column, or set {option_names('separator')} or {option_names('header_line')}."
    )
    record.leave_out(int(slipped.sum()), len(slipped), problem, remedy)
    return [pc.if_else(slipped, None, cells) for cells in columns]
