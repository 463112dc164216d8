"""Where the data begins among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from cigraph.reading.limits import check_shape
from cigraph.reading.questions import NoTable
from cigraph.reading.spelling import Kind, kind_of, says

Rows = dict[int, list[str]]  # by their lines
_VALUES = (Kind.NUMBER, Kind.TIME)
_UNIT = re.compile(
    r"[\[(].*[\])]|\S{0,3}[°%].{0,3}|\S{1,6}/\S{1,6}|pp[mbt]v?|[hk]pa|mbar|deg ?\w{0,5}|(?-i:[mck]m|m?[VAW])|[km]wh?|"
    r"\d+[sdn]|units?|avg|smp|double|float\d*|long|string|true|false",
    re.IGNORECASE,
)


class Shape:
    """What the rows of data look like: how many cells they have, and which hold numbers and times."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        check_shape(0, max(map(len, rows), default=0))
        stride = 5 if sum(map(len, rows)) > 10_000 else 1
        sample = rows[:: 7 if len(rows) > 500 else stride]
        filled = [kinds for row in sample if set(kinds := list(map(kind_of, row))) & set(_VALUES)]
        if not filled:
            raise NoTable(
                "It holds no rows of numbers. Give a table with a row for each time and a column for each channel."
            )
        self.width = Counter(len(row) for row in filled for kind in row if kind in _VALUES).most_common(1)[0][0]
        typical = [row for row in filled if len(row) == self.width]
        typical = typical[len(typical) // 3 :]  # title lines may be as wide as the data
        counts = dict(enumerate(map(Counter, zip(*typical, strict=True))))
        self.values = [place for place, own in counts.items() if own.total() - own[Kind.EMPTY] > 2 * own[Kind.TEXT]]
        self.times = [place for place, own in counts.items() if own[Kind.TIME] > 0.8 * len(typical)]
        later = sample[len(sample) // 2 :] if self.times else []
        self.spellings = {self._spelling(row) for row in later if self.is_data(row)}
        self.numbers = [place for place in self.values if place not in self.times] or self.values

    def _spelling(self, row: Sequence[str]) -> str:
        return re.sub(r"\w", "", "|".join(row[place] for place in self.times if place < len(row)))

    def count(self, row: Sequence[str], places: Sequence[int], *kinds: Kind) -> int:
        return sum(place < len(row) and kind_of(row[place]) in kinds for place in places[:40])

    def is_data(self, row: Sequence[str]) -> bool:
        if self.times:
            return 2 * self.count(row, self.times, Kind.TIME) >= len(self.times[:40])
        numbers, texts = self.count(row, self.values, *_VALUES), self.count(row, self.values, Kind.TEXT)
        return 2 * len(row) > self.width and numbers > 2 * texts and not self.count(row, self.values[:1], Kind.TEXT)

    def is_heading(self, row: Sequence[str]) -> bool:
        return not self.is_data(row) and 2 * self.count(row, self.numbers, Kind.TEXT) >= len(self.numbers[:40])

    def first_data(self, rows: Rows) -> int:
        """From the first long run of data, go up as far as a heading. Title lines may look like data, but are few."""
        used = [line for line, row in rows.items() if "".join(row).strip()]
        runs: list[list[int]] = []
        enough = 3 if self.times else 12

        def is_typical(line: int) -> bool:
            """A small table about the station may come first, with times that are spelt in another way."""
            return self.is_data(rows[line]) and (not self.spellings or self._spelling(rows[line]) in self.spellings)

        for typical, run in groupby(used, is_typical):
            runs += [list(islice(run, enough))] if typical else []
            if runs and len(runs[-1]) == enough:
                break
        if not runs:
            raise NoTable("Its numbers do not form a table. Give a row for each time and a column for each channel.")
        first = max(runs, key=len)[0]
        above = [line for line in used if line < first]
        for before, line in reversed(list(pairwise([0, *above]))):
            row = rows[line]
            comment_in_data = is_comment(row) and before and self.is_data(rows[before])
            if self.is_heading(row) and not comment_in_data:
                break
            filled = self.count(row, self.values, Kind.TEXT, *_VALUES)
            only_gaps = before and not filled and self.count(row, self.values, Kind.MISSING)
            if (self.is_data(row) and (len(row) >= self.width or self.times)) or only_gaps:
                first = line
        return first


class Header(NamedTuple):
    lines: list[int]  # that of the names first
    names: list[str]
    units: list[str]
    groups: list[str]  # what the row above says of each column, where that tells namesakes apart


def is_comment(row: Sequence[str]) -> bool:
    return bool(row) and row[0].lstrip().startswith(("#", "//", "% ", "*", "!"))


def cleaned(row: Sequence[str]) -> list[str]:
    """Without odd spaces, pandas' stand-ins for blank names, or the comment mark that opens the line."""
    cells = [re.sub(r"^Unnamed: \d+\w*", "", " ".join(cell.replace("\ufeff", "").split())) for cell in row]
    return [re.sub(r"^(#+|% |//) ?(?=.)", "", cell) for cell in cells[:1]] + cells[1:]


def numbers_its_columns(rows: Rows, first: int, shape: Shape) -> bool:
    """Whether the first row of numbers is really the header: pandas' 0, 1, 2, years, or a list of wavelengths."""
    cells = [rows[first][place].strip() for place in shape.values if "".join(rows[first][place : place + 1]).strip()]
    if len(cells) < 2 or shape.times or not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    numbers = [int(cell) for cell in cells]
    counting = {abs(later - earlier) for earlier, later in pairwise(numbers)} == {1}
    if any(shape.is_heading(row) for line, row in rows.items() if line < first):
        return counting and len(numbers) > 7 and min(numbers) > 1800
    below = [cell.strip() for line, row in rows.items() if first < line < first + 20 for cell in row]
    unlike_the_data = numbers == sorted(set(numbers)) and sum(map(str.isdecimal, below)) < 0.05 * len(below)
    over_an_index = not rows[first][0].strip() and 0 in shape.values
    return (counting and (numbers[0] < 2 or len(numbers) > 4)) or unlike_the_data or over_an_index


def find_header(above: Rows, shape: Shape, chosen: int | None) -> Header:
    """The names and units among the rows above the data. `chosen` is the line of the names, or 0, if it is known."""
    above = {line: cleaned(row) for line, row in above.items()}
    used = [line for line, row in above.items() if "".join(row).strip("#-=_: ")][-30:]
    other_table = max((line for line in used if shape.times and shape.is_data(above[line])), default=0)
    used = [line for line in used if line > other_table or other_table == used[-1]]

    def merit(line: int) -> float:
        apart = line != used[-1] and not any(above.get(line + 1, ()))
        return _merit_as_names(above[line], shape) * 0.98 ** (len(used) - used.index(line)) * (0.8 if apart else 1)

    if chosen is None:
        chosen = max((line for line in used if merit(line) > 0.25), key=merit, default=0)
    if not chosen:
        return Header([], [], [], [])
    others = {line: above[line] for line in used if line != chosen and any(above[line][1:])}
    names, groups, lines = _told_apart(above[chosen], chosen, others, shape)
    for row in (above[line] for line in used if line > chosen and line not in others):
        if names and len(row) > 1 and not is_comment(row) and not says(names[0], "time"):
            names[0] = row[0]  # pandas names its index on a row of its own
    for line in (chosen + 1, chosen + 2, chosen - 1):
        row = others.get(line, [])
        if len(row) == len(names) and 3 * sum(bool(_UNIT.fullmatch(cell)) for cell in row) > len(shape.numbers):
            return Header([chosen, *lines, line], names, [cell.strip("[]()") for cell in row], groups)
    return Header([chosen, *lines], names, [], groups)


def _merit_as_names(cells: Sequence[str], shape: Shape) -> float:
    """High for distinct words over all the numbers and a word for time over the time; low for units and prose."""
    named = [cells[place] for place in shape.numbers if place < len(cells) and cells[place].strip("-=")]
    if not named or (2 * len(named) < len(shape.numbers) and len(cells) < shape.width - 1):
        return 0
    weight = {name: 0.3 if _UNIT.fullmatch(name) or kind_of(name) in _VALUES else 1 for name in named}
    score = (sum(weight.values()) + sum(weight[name] for name in named)) / len(shape.numbers)
    timed = any(says(cells[place], "time") for place in shape.times or shape.values[:2] if place < len(cells))
    fits = shape.width - 1 <= len(cells) and not any(cells[shape.width + 1 :])
    describes = cells[0].endswith(":") and not re.search("(?i)name|channel|tag|parameter", cells[0])  # "Gain:,1,2"
    prose = bool({"is", "are", "the", "of", "by", "from", "for", "="} & set(cells))
    if describes or (prose and not timed):
        return 0
    return score * (1.5 if timed else 1) * (1 if fits and not prose else 0.3)


def _told_apart(names: list[str], chosen: int, others: Rows, shape: Shape) -> tuple[list[str], list[str], list[int]]:
    """The names, with words from the other header rows wherever they are blank or repeated."""

    def clashes(names: list[str]) -> int:
        numeric = [names[place] for place in shape.numbers if place < len(names)]
        return len(numeric) - len(set(numeric) - {""})

    def spread(line: int) -> list[str]:
        """A merged cell holds its text in the first column only."""
        cells = [""] * min([*shape.numbers, len(names)])
        for cell in [*others[line], *[""] * len(names)][len(cells) : len(names)]:
            cells.append(cell or "".join(cells[-1:]))
        return cells

    def qualified(line: int) -> list[str]:
        pairs = zip(spread(line), names, strict=True) if line < chosen else zip(names, spread(line), strict=True)
        return [" ".join(pair).strip() for pair in pairs]

    lines: list[int] = []
    while others:
        best = min(others, key=lambda line: clashes(qualified(line)))
        if clashes(qualified(best)) >= clashes(names):
            break
        names = qualified(best)
        lines.append(best)
    return names, spread(lines[0]) if lines else [], lines
