"""Columns with runs of spaces between them, where only alignment shows which cell is which."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.numerics import Integers
from cigraph.reading.questions import Journal
from cigraph.reading.table import Cells, matches


def names_over(header: str, row: str, words: list[str]) -> list[str]:
    """The names of a header with more words than the row has cells; none, unless their places show whose they are."""
    cells = np.array([cell.span() for cell in re.finditer(r"\S+", row)])
    wide_apart = re.split(r"\s{2,}", header.strip("# "))
    if len(wide_apart) == len(cells):
        return wide_apart
    if re.fullmatch(r"(?i)(comments?|remarks?|notes?|flags?| )+", " ".join(words[len(cells) :])):
        return words  # the last columns are blank
    names = [""] * len(cells)
    for word in re.finditer(r"[^\s#]+", header):
        under = np.flatnonzero((cells[:, 0] < word.end()) & (cells[:, 1] > word.start()))
        if len(under) == 1:
            names[under[0]] = f"{names[under[0]]} {word[0]}".strip()
    return names if all(names) and re.search(r"\S {2,}\S", row) else []


def realigned(cells: Cells, width: int, lines: Integers, text: bytes, ends: Integers, journal: Journal) -> Cells:
    """The cells of short rows, moved to the columns under which they stand."""

    def written(row: np.intp) -> list[re.Match[str]]:
        return list(re.finditer(r"\S+", text[ends[lines[row] - 1] + 1 : ends[lines[row]]].decode(errors="ignore")))

    counts = np.sum([column.is_valid().to_numpy() for column in cells], axis=0)
    is_data = np.any([matches(column, r"^[-+]?\d") for column in cells[:2]], axis=0)
    width = min(width, counts[is_data].max(initial=0))
    while width > 1 and not matches(cells[width - 1], r"^[-+]?\.?\d").any():
        width -= 1  # a remark at the end may be absent
    short = np.flatnonzero(is_data & (counts < width) & (counts > 1))
    if not len(short):
        return cells
    full = [written(row)[:width] for row in np.flatnonzero(is_data & (counts >= width))[:200]]
    spans = np.array([[cell.span() for cell in row] for row in full if len(row) == width]).reshape(-1, width, 2)
    starts, stops = spans[:, :, 0].min(axis=0, initial=10**9), spans[:, :, 1].max(axis=0, initial=0)
    aligned, mended, lost = (starts[1:] > stops[:-1]).all(), np.full((len(short), width), None), []
    for row, target in zip(short, mended, strict=True):
        words = written(row)
        found = {tuple(np.flatnonzero((starts < own.end()) & (stops > own.start()))): own[0] for own in words}
        if aligned and len(found) == counts[row] and all(len(places) == 1 for places in found):
            target[[place for (place,) in found]] = list(found.values())
        elif row < np.flatnonzero(counts >= width)[-1] or all(re.match(r"[-+]?\d", cell) for cell in found.values()):
            lost.append(lines[row])
    if lost:
        problem = f"Line {lost[0]} does not have {width} cells like the others, and spaces do not show which is which"
        journal.leave_out(len(lost), len(lines), problem, "Save the table with commas or tabs between the columns.")
    mask = pa.array(np.isin(np.arange(len(lines)), short))
    moved = [pc.replace_with_mask(cells[place], mask, pa.array(own, pa.string())) for place, own in enumerate(mended.T)]
    return moved + cells[width:]
