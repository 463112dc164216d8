"""Where the data begins among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cigraph.errors import DataError
from cigraph.reading.limits import check_shape
from cigraph.reading.result import Record, option_names
from cigraph.reading.spelling import TIME_NAME, Kind, kind_of, words
from cigraph.reading.table import Cells, Column, NoTable, Table, unique_names

Rows = Sequence[Sequence[str]]
HEAD_ROWS = 1000
_VALUES = (Kind.NUMBER, Kind.TIME)
_UNIT = re.compile(
    r"[\[(].*[\])]|\S{0,3}[°%].{0,3}|\S{1,6}/\S{1,6}|pp[mbt]v?|[hk]pa|mbar|deg ?\w{0,5}|(?-i:[mck]m)|[km]wh?|"
    r"\d+[sdn]|units?|avg|smp|double|float\d*|long|string|true|false",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    start: int  # the first row of data
    names: list[str]  # one for each column that the header covers
    width: int  # of most rows of data
    remarks: str

    def table(self, columns: Cells, first_line: int, separator: str = "", footer: str = "") -> Table:
        names = [*self.names, *[""] * len(columns)]
        kept = [place for place, cells in enumerate(columns) if names[place] or cells.null_count < len(cells)]
        unique = unique_names(names[place] or f"column {place + 1}" for place in kept)
        named = [Column(name, columns[place]) for name, place in zip(unique, kept, strict=True)]
        return Table(named, first_line, f"{self.remarks}\n{footer}", separator, named=bool(self.names))


class _Body:
    """What the rows of data look like: which columns hold numbers and which hold times."""

    def __init__(self, rows: Rows) -> None:
        check_shape(0, max(map(len, rows), default=0))
        self.kinds = [[kind_of(cell) for cell in row] for row in rows]
        filled = [row for row in self.kinds if any(kind in _VALUES for kind in row)]
        if not filled:
            raise NoTable(
                "It holds no rows of numbers. Give a table with a row for each time and a column for each channel."
            )
        weights = Counter[int]()
        for row in filled:
            weights[len(row)] += sum(kind in _VALUES for kind in row)
        self.width = weights.most_common(1)[0][0]
        typical = [row for row in filled if len(row) == self.width]
        typical = typical[len(typical) // 3 :]  # title lines may be as wide as the data
        self.values, self.times = [], []
        for place, column in enumerate(zip(*typical, strict=True)):
            counts = Counter(column)
            if counts[Kind.NUMBER] + counts[Kind.TIME] + counts[Kind.MISSING] > counts[Kind.TEXT]:
                self.values.append(place)
            if counts[Kind.TIME] > 0.8 * len(typical):
                self.times.append(place)
        self.numbers = [place for place in self.values if place not in self.times] or self.values

    def count(self, row: int, places: list[int], *kinds: Kind) -> int:
        return sum(place < len(self.kinds[row]) and self.kinds[row][place] in kinds for place in places)

    def is_data(self, row: int) -> bool:
        if self.times:
            return 2 * self.count(row, self.times, Kind.TIME) >= len(self.times)
        numbers, texts = self.count(row, self.values, *_VALUES), self.count(row, self.values, Kind.TEXT)
        wide_enough = 2 * len(self.kinds[row]) > self.width
        return wide_enough and numbers > 2 * texts and not self.count(row, self.values[:1], Kind.TEXT)

    def is_heading(self, row: int) -> bool:
        return not self.is_data(row) and 2 * self.count(row, self.numbers, Kind.TEXT) >= len(self.numbers)

    def start(self) -> int:
        """The first of three rows of data in succession, or an earlier one with no heading in between."""
        used = [row for row, kinds in enumerate(self.kinds) if any(kind is not Kind.EMPTY for kind in kinds)]
        data = [self.is_data(row) for row in used]
        if not any(data):
            raise NoTable("Its numbers do not form a table. Give a row for each time and a column for each channel.")
        first = next((place for place in range(len(used)) if all(data[place : place + 3])), data.index(True))
        for place in reversed(range(first)):
            if self.is_heading(used[place]):
                break
            wordless = not self.count(used[place], self.values, Kind.TEXT, *_VALUES) and place == first - 1 > 0
            if data[place] or (wordless and self.count(used[place], self.values, Kind.MISSING)):
                first = place
        return used[first]


def find_header(rows: Rows, lines: Sequence[int], header_line: int | None, record: Record) -> Header:
    """`rows` are the first of the file, and `lines` the line on which each begins."""
    if header_line and header_line not in lines[:-1]:
        raise DataError(f"No data follows line {header_line}. Correct {option_names('header_line')}.")
    skipped = lines.index(header_line) + 1 if header_line else 0
    body = _Body([[]] * skipped + list(rows[skipped:]))
    start = body.start()
    if header_line is None and _numbers_its_columns(rows, start, body):
        start += 1
    above = [_cleaned(row) for row in rows[:start]]
    chosen = _name_row(above, body) if header_line is None else skipped - 1 if header_line else None
    remarks = "\n".join(" ".join(row) for place, row in enumerate(above) if place != chosen)
    if chosen is None:
        record.decide("header_line", "none", "The columns have no names, so they are numbered.")
        return Header(start, [], body.width, remarks)
    unusual = f"The column names are on line {lines[chosen]}, and the data begins on line {lines[start]}."
    record.decide("header_line", f"line {lines[chosen]}", unusual if start > 1 else "")
    names = _completed(above, chosen, body)
    if len(names) == body.width - 1 and body.width - 1 in body.values:
        if body.times[:2] == [0, 1]:  # split at spaces, one name covers the date and the time of day
            names.insert(1, "")
        elif not TIME_NAME.search(words(names[0])) or body.times[:1] == [1]:  # R leaves its row names unnamed
            names.insert(0, "")
    return Header(start, names, body.width, remarks)


def _cleaned(row: Sequence[str]) -> list[str]:
    """Without odd spaces, pandas' stand-ins for blank names, or the comment mark that opens the line."""
    cells = [re.sub(r"^Unnamed: \d+\w*", "", " ".join(cell.replace("\ufeff", "").split())) for cell in row]
    return [re.sub(r"^(#+|% |//) ?(?=.)", "", cell) for cell in cells[:1]] + cells[1:]


def _numbers_its_columns(rows: Rows, row: int, body: _Body) -> bool:
    """Whether the first row of numbers is really the header, such as pandas' 0, 1, 2 or a list of wavelengths."""
    cells = [cell.strip() for cell in rows[row] if cell.strip()]
    whole = len(cells) > 1 and all(cell.isdecimal() and len(cell) < 20 for cell in cells)
    if not whole or body.times or any(map(body.is_heading, range(row))):
        return False
    numbers = [int(cell) for cell in cells]
    counting = numbers in (list(range(len(cells))), list(range(1, len(cells) + 1)))
    below = [cell.strip() for later in rows[row + 1 : row + 20] for cell in later]
    unlike_the_data = numbers == sorted(set(numbers)) and sum(map(str.isdecimal, below)) < 0.05 * len(below)
    over_an_index = not rows[row][0].strip()
    return counting or unlike_the_data or over_an_index


def _name_row(above: Rows, body: _Body) -> int | None:
    """Of the rows just above the data, the one that best tells the columns apart."""
    used = [row for row in range(len(above)) if any(cell.strip("#-=_ ") for cell in above[row])][-12:]

    def merit(row: int) -> float:
        apart = row != used[-1] and not any(above[row + 1])
        return _merit_as_names(above[row], body) * 0.98 ** (len(used) - used.index(row)) * (0.8 if apart else 1)

    best = max(used, key=merit, default=None)
    return best if best is not None and merit(best) > 0.25 else None


def _merit_as_names(cells: Sequence[str], body: _Body) -> float:
    """High for distinct words over all the numbers and a word for time over the time; low for units and prose."""
    named = [cells[place] for place in body.numbers if place < len(cells) and cells[place].strip("-=")]
    if not named or (2 * len(named) < len(body.numbers) and len(cells) < body.width - 1):
        return 0
    weight = {name: 0.3 if _UNIT.fullmatch(name) or kind_of(name) in _VALUES else 1 for name in named}
    score = (sum(weight.values()) + sum(weight[name] for name in named)) / len(body.numbers)
    timed = any(TIME_NAME.search(words(cells[place])) for place in body.times or body.values[:2] if place < len(cells))
    fits = body.width - 1 <= len(cells) and not any(cells[body.width + 1 :])
    prose = cells[0].endswith(":") or bool({"is", "are", "the", "of", "by", "from", "for"} & set(cells))
    return score * (1.5 if timed else 1) * (1 if fits and not prose else 0.3)


def _completed(above: Rows, chosen: int, body: _Body) -> list[str]:
    """The names, with words from the other header rows wherever they are blank or repeated."""
    names = list(above[chosen])
    others = [row for row in range(max(0, chosen - 12), len(above)) if row != chosen and any(above[row][1:])]

    def clashes(names: list[str]) -> int:
        numeric = [names[place] for place in body.numbers if place < len(names)]
        return len(numeric) - len(set(numeric) - {""})

    def qualified(row: int) -> list[str]:
        result, group = list(names), ""
        for place, cell in enumerate([*above[row], *[""] * len(names)][: len(names)]):
            if body.numbers and place >= body.numbers[0]:
                group = cell or group  # a merged cell holds its text in the first column only
                result[place] = " ".join([group, names[place]] if row < chosen else [names[place], group]).strip()
        return result

    while others and clashes(best := min(map(qualified, others), key=clashes)) < clashes(names):
        names = best
    for row in above[chosen + 1 :]:
        names_the_index = len(row) > 1 and row[0].strip("#") and not any(row[1:])  # as pandas does, on a row of its own
        if names and names_the_index:
            names[0] = row[0]
    return names
