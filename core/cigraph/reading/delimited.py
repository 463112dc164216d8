"""Text cut into cells: by a separator, by runs of spaces, or at fixed places."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from cigraph.errors import DataError
from cigraph.reading.limits import MAX_CELLS, check_room, check_shape
from cigraph.reading.questions import option_names
from cigraph.reading.spelling import EITHER, Kind, kind_of, says
from cigraph.reading.table import Cells, matches

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}  # in a tie, the first wins
HEAD_LINES = 1000
_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?:(?<![\])]) [\[(][^\d\])][^\])]{0,20}[\])])?)')
_GLUED = re.compile(r"\d\"?(\s*[,;\t|]\s*| +)\"?-?\d|[;\t]")


def head_of(text: bytes) -> list[str]:
    """The first lines: fewer of them if they are long."""
    end = text.find(b"\n", 150_000 + 20 * text.find(b"\n"))
    head = text[: end if end > 0 else len(text)][:6_000_000]
    return [line.decode(errors="ignore") for line in head.split(b"\n", HEAD_LINES)[:HEAD_LINES]]


def line_ends(text: bytes) -> np.ndarray:
    """Line n is `text[ends[n - 1] + 1 : ends[n]]`."""
    return np.concatenate([[-1], np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n")), [len(text)]])


def separators(lines: list[str], chosen: str | None) -> list[str]:
    """The separators worth trying, first that which cuts the most lines into equally many cells."""
    if chosen:
        mark = SEPARATORS.get(chosen.lower(), chosen.replace("\\t", "\t"))
        if len(mark) > 1 or not mark.isascii() or mark in '"\r\n\0':
            raise DataError(
                f"'{chosen}' cannot separate columns. Give {option_names('separator')} one character, 'tab' or 'space'."
            )
        return [mark]
    filled = [line for line in lines if re.search(r"\d", line) and not line.startswith("#")] or lines
    sample = filled[len(filled) // 3 :: len(filled) // 60 + 1]  # titles come first
    if all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in sample) and "," not in lines[0]:
        return [";"]  # one column, whose commas are decimal since its name has none

    def consistency(mark: str) -> float:
        rows = [rows_of([line[:100_000]], mark)[1] for line in sample]
        counts = Counter(len(row) for row in rows if len(row) > 1)
        cells = [cell[:200] for row in rows for cell in row[:20]]
        uncut = sum(bool(_GLUED.search(cell)) and kind_of(cell) is Kind.TEXT for cell in cells)
        return (max(counts.values()) + counts.total()) / 2 / len(rows) - uncut / len(cells) if counts else 0

    scores = {mark: consistency(mark) for mark in SEPARATORS.values()}
    best = max(scores.values())
    near = [mark for mark, score in scores.items() if score > max(0, best - 0.5)]
    return sorted(near, key=lambda mark: scores[mark] < best - 0.2) or [","]


def rows_of(lines: Sequence[str], separator: str) -> dict[int, list[str]]:
    """The cells of each row, by the line on which it begins."""
    if separator == " ":
        return {number: _spaced_cells(line) for number, line in enumerate(lines, 1)}
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True)
    rows, start = {}, 1
    for row in reader:
        rows[start], start = row, reader.line_num + 1
    return rows


def _spaced_cells(line: str) -> list[str]:
    """A comment mark belongs to the first cell, and a unit in brackets to the name before it."""
    if not re.search(r'["#%(\[]', line):
        return line.split()
    line = re.sub(r"^\s*([#%])\s+", r"\1", line)
    return [quoted or bare for quoted, bare in _SPACED_CELL.findall(line)]


def cut_at(text: bytes, widths: list[int]) -> bytes:
    """Lines of fixed-width fields, with tabs between the fields."""
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten().cast(pa.string())
    fields = [pc.utf8_slice_codeunits(lines, start, stop) for start, stop in pairwise([0, *accumulate(widths)])]
    return "\n".join(pc.binary_join_element_wise(*fields, "\t").to_pylist()).encode()


def cells_of(body: memoryview, count: int, separator: str, first_rows: list[list[str]], names: list[str]) -> Cells:
    """The columns of `count` lines. Those that can only hold plain decimals come as numbers, which is much faster."""
    width = Counter(map(len, first_rows)).most_common(1)[0][0] or 1
    check_shape(count, width)
    check_room(len(body) + 14 * count * width + 60 * count)
    if separator != " " and f'{separator} "'.encode() not in bytes(body[:100_000]):
        decimals = _decimal_columns([row for row in first_rows if len(row) == width], names, separator)
        for typed in [decimals, {}] if decimals else [{}]:
            with suppress(pa.ArrowInvalid):  # a word among the decimals, or a row of another length
                columns = _even_rows(body, separator, width, typed)
                if all(sure or not _spans_a_thousand(columns[place]) for place, sure in typed.items()):
                    return columns
    most = max(len(names), min(4 * width + 50, MAX_CELLS // (count + 1)), width + 1)
    return _uneven_rows(bytes(body), separator, width, most)


def _decimal_columns(rows: list[list[str]], names: list[str], separator: str) -> dict[int, bool]:
    """The columns that begin with decimals, and whether that is sure. A time such as 2021.10 would lose its 0."""
    found = {}
    plain_csv = separator == "," and not any("," in cell for row in rows[:100] for cell in row)
    for place, (name, *cells) in enumerate(zip(names, *rows[:20], strict=False)):
        dotted = [cell for cell in cells if "." in cell]
        sure = sum(cell[-4:-3] != "." or not re.match(EITHER, cell) for cell in dotted) > 1
        plain = place > 0 and not says(name, "time") and re.fullmatch(r"[-\d.e]*", "".join(cells))
        if plain and dotted and (sure or plain_csv):
            found[place] = sure
    return found


def _spans_a_thousand(cells: pa.ChunkedArray) -> bool:
    """Whether 990 could stand beside 1.030, which only the spelling can tell."""
    low, high = pc.min_max(cells).as_py().values()
    largest = max(-low, high)
    if not 100 <= largest < 1000 or largest % 1:
        return False
    sizes = np.abs(cells.to_numpy())
    dotted = sizes[sizes % 1 > 0]
    return not len(dotted) or bool(dotted.max() < 100 and np.median(dotted) < largest / 30)


def _even_rows(body: memoryview, separator: str, width: int, typed: dict[int, bool]) -> Cells:
    quoted = ord('"') in np.frombuffer(body, np.uint8)  # to allow for line breaks in quotes, Arrow scans the text twice
    types = {str(place): pa.float64() if place in typed else pa.string() for place in range(width)}
    read = pyarrow.csv.ReadOptions(column_names=list(types), use_threads=False, block_size=2**21 + 2**11 * width)
    parse = pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False)
    convert = pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True)
    pool = pa.default_memory_pool()
    if width - len(typed) > 16 and len(body) > 2**20 and "mimalloc" in pa.supported_memory_backends():
        # Each column of text reserves a whole block and gives most back. The system's allocator cannot reuse that.
        check_room(3 * len(body) + (0 if pool.backend_name == "mimalloc" else 2**30))  # it begins with a gigabyte
        pool = pa.mimalloc_memory_pool()
    return list(pyarrow.csv.read_csv(pa.BufferReader(pa.py_buffer(body)), read, parse, convert, pool).columns)


def _uneven_rows(body: bytes, separator: str, width: int, most: int) -> Cells:
    """As many columns as the longest row has cells, up to `most`."""
    lines = pc.split_pattern(pa.array([body], pa.large_string()), "\n").flatten()
    marks = pc.count_substring_regex(lines, r"\S\s") if separator == " " else pc.count_substring(lines, separator)
    places = range(max(width, min(pc.max(marks).as_py() + 1, most)))
    text = io.BytesIO(separator.join(map(str, places)).encode() + b"\n" + body)
    del lines, body
    how = {"sep": r"\s+"} if separator == " " else {"sep": separator, "skipinitialspace": True}
    blanks = {"keep_default_na": False, "na_values": [""], "skip_blank_lines": False}
    chunks: list[list[pa.Array]] = [[] for _ in places]
    size = 2_000_000 // len(places)
    for block in pd.read_csv(text, usecols=places, index_col=False, dtype=object, chunksize=size, **how, **blanks):
        for own, (_, cells) in zip(chunks, block.items(), strict=True):
            own.append(pa.array(cells, pa.string()))
    columns = [pa.chunked_array(own, pa.string()) for own in chunks]
    while len(columns) > width and columns[-1].null_count == len(columns[-1]):  # those separators were in quotes
        columns.pop()
    return columns


def check_quotes(columns: Cells, separator: str, first_line: int) -> None:
    """A stray quotation mark makes one cell of all the rows up to the next."""
    mark = re.escape(separator)
    whole_row = rf"\n\d(?:[^\n{mark}]*{mark}){{{min(max(len(columns) - 2, 1), 3)}}}"
    for cells in (cells for cells in columns if pa.types.is_string(cells.type)):
        holds_rows = matches(cells, whole_row)
        if holds_rows.any():
            line = first_line + holds_rows.argmax()
            raise DataError(f"A quotation mark near line {line} is never closed. Remove or close it.")
