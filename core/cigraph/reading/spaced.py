"""Text whose columns have runs of spaces between them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.reading.result import Record
from cigraph.reading.spelling import Kind, kind_of
from cigraph.reading.table import Cells, matches, text_columns

_SPACED_CELL = re.compile(r'"([^"]*)"|(\S+(?: [AaPp][Mm]\b)?)')


def spaced_cells(line: str) -> list[str]:
    # A comment mark belongs to the first cell, and a unit in brackets to the name before it.
    line = re.sub(r"^\s*([#%])\s+", r"\1", line)
    cells: list[str] = []
    for quoted, bare in _SPACED_CELL.findall(line):
        is_unit = re.fullmatch(r"[\[(]\D.*[\])]", bare)
        if is_unit and cells and kind_of(cells[-1]) is Kind.TEXT and cells[-1][-1] not in ")]":
            cells[-1] += f" {bare}"
        else:
            cells.append(quoted or bare)
    return cells


def spaced_columns(body: bytes, width: int, first_line: int, record: Record) -> Cells:
    """Only alignment can say which cells of a short row are blank."""
    lines = pc.split_pattern(pa.array([body], pa.large_string()), "\n").flatten().cast(pa.string())
    cells = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    counts = pc.list_value_length(cells).to_numpy()
    starts, flat = cells.offsets.to_numpy()[:-1], cells.flatten()
    full = counts >= width
    special = matches(lines, r'"| [AaPp][Mm]\b')
    uneven = np.flatnonzero(special | ((counts != width) & (counts > 1)))
    rows = [spaced_cells(line) for line in lines.take(uneven).to_pylist()]
    ends = {tuple(_by_end(line))[:width] for line in lines.filter(full)[:200].to_pylist()}
    lost = []
    for place, row in enumerate(rows):
        if len(row) < width or any(kind_of(cell) is Kind.NUMBER for cell in row[width:]):
            by_end = _by_end(lines[uneven[place]].as_py())
            aligned = len(ends) == 1 and set(by_end) <= set(min(ends))
            rows[place] = [by_end.get(end, "") for end in min(ends)] if aligned else []
            if not aligned and row and kind_of(row[0]) in (Kind.NUMBER, Kind.TIME):
                lost.append(first_line + uneven[place])
    if lost:
        problem = f"Line {lost[0]} does not have {width} cells like the others, and spaces do not show which is which"
        record.leave_out(len(lost), len(lines), problem, "Save the table with commas or tabs between the columns.")
    columns = []
    for place, mended in enumerate(text_columns(rows, width)):
        source = (starts + place).astype(np.int64)
        source[uneven] = len(flat) + np.arange(len(uneven))
        blank = ~full
        blank[uneven] = False
        columns.append(pa.chunked_array([flat, *mended.chunks]).take(pa.array(source, mask=blank)))
    return columns


def _by_end(line: str) -> dict[int, str]:
    return {cell.end(): cell[0] for cell in re.finditer(r"\S+", line)}
