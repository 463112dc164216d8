"""Files in which a header comes again, for each station or period, and perhaps with other columns."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from cigraph.numerics import Integers
from cigraph.reading.header import Shape, cleaned, is_comment
from cigraph.reading.questions import role_question
from cigraph.reading.spelling import Kind, kind_of, says
from cigraph.reading.table import Cells, matches
from cigraph.settings.reading import ReadSettings

TITLE = "block title"  # the column that holds the line above each block's header
_LONGEST_FOOTER = 15  # rows


class Block(NamedTuple):
    names: list[str]
    title: str
    start: int  # its first row of data
    opening: int  # the row at which its titles begin


def title_in(rows: list[list[str]]) -> str:
    """The last of the rows above a header that says anything."""
    titles = [" ".join(filter(None, cleaned(row))) for row in rows]
    return next(filter(None, reversed(titles)), "")


def find_blocks(first: Block, cells: Cells, lines: Integers, shape: Shape, settings: ReadSettings) -> list[Block]:
    """A later header is a row that repeats names of the first, or has a word for time where the times are."""
    blocks = [first]
    key = (shape.times or shape.values or [len(cells)])[0]
    if key >= min(len(first.names), len(cells)) or not all(pa.types.is_string(own.type) for own in cells):
        return blocks  # a header would have kept a column from being read as numbers

    def row(place: int) -> list[str]:
        found = [column[place].as_py() or "" for column in cells]
        return found[: max((at + 1 for at, cell in enumerate(found) if cell.strip()), default=0)]

    def has_key(place: int) -> bool:
        return kind_of(cells[key][place].as_py() or "") in (Kind.NUMBER, Kind.TIME)

    known, roles = {name.lower() for name in first.names if name}, dict(settings.line_roles)
    wordy = matches(cells[key], r"^\W*\pL") & ~matches(cells[key], r"\d[:/ ,-]+\d")
    unnamed = cells[key].is_null().to_numpy() & matches(cells[-1], f"^{re.escape(first.names[-1])}$")
    for place in np.flatnonzero((wordy | unnamed)[:-1])[:50_000]:
        names, role = cleaned(row(place)), roles.get(str(lines[place]))
        shared = len(known & {name.lower() for name in names})
        only_words = not shape.count(names, shape.values, Kind.NUMBER, Kind.TIME) and len(set(names)) > 1
        heading = only_words and not is_comment(row(place))
        fits = heading and len(names) == len(row(place + 1)) and has_key(place + 1)
        repeats_names = 2 * shared > len(set(names)) or (heading and shared > 1)
        is_header = repeats_names or (fits and (shared > 0 or says(names[key], "time")))
        inside = blocks[-1].start + 3 < place < len(lines) - _LONGEST_FOOTER
        if role == "header" or (is_header and not role):
            opening = place
            while opening > max(place - 30, blocks[-1].start) and not has_key(opening - 1):
                opening -= 1
            # What the labels and the time are called may vary: "stn" under "Sta.".
            for at in range(min(key + bool(shape.times or says(first.names[key], "time")), len(names))):
                names[at] = names[at] if names[at].lower() in known else first.names[at]
            spelt = {name.lower(): name for name in first.names}
            names = [spelt.get(name.lower(), name) for name in names]
            blocks.append(Block(names, title_in([row(above) for above in range(opening, place)]), place + 1, opening))
        elif fits and inside and not role:
            asked = f"Line {lines[place]} looks like the header of a second table, with other columns. What is it?"
            answers = {"header": "a header", "left out": "a remark"}
            raise role_question(asked, settings, lines[place], answers, lines[place - 1 : place + 2])
    return blocks
