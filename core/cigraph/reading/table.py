"""A file's cells under their column names, before anything is known about their meaning."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.errors import DataError
from cigraph.numerics import Flags, Floats, Integers
from cigraph.reading.spelling import Kind, kind_of, words

Cells = list[pa.ChunkedArray]  # one for each column
# Where a column is sampled. Even spacing could meet the same hour or the same site every time.
_SAMPLED = np.arange(60) * 0.6180339887 % 1


class NoTable(DataError):
    """The file holds no table of readings. Inside an archive, such a file is passed over."""


@dataclass(eq=False)
class Column:
    name: str
    cells: pa.ChunkedArray  # text with nulls for empty cells, or numbers where the file leaves no doubt
    values: Floats = field(default_factory=lambda: np.empty(0))  # filled in if the column is numeric
    # The rows of a numeric column that hold neither a number nor a word for a missing value.
    unreadable: Integers = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def numeric(self) -> bool:
        return len(self.values) > 0

    @property
    def typed(self) -> bool:
        return not pa.types.is_string(self.cells.type)

    @cached_property
    def words(self) -> str:
        return words(self.name)

    def is_called(self, pattern: str | re.Pattern[str]) -> bool:
        return bool(re.fullmatch(pattern, self.words))

    def mentions(self, pattern: str | re.Pattern[str]) -> bool:
        return bool(re.search(pattern, self.words))

    def text(self, row: int) -> str:
        return self.cells[row].cast(pa.string()).as_py() or ""

    @property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def sample(self) -> list[str]:
        """Filled cells from all along the column, in lower case."""
        filled = self.cells.drop_null() if self.cells.null_count > len(self.cells) // 2 else self.cells
        rows = np.arange(len(filled)) if len(filled) <= len(_SAMPLED) else np.unique(_SAMPLED * len(filled) // 1)
        return [str(cell).strip().lower() for cell in filled.take(rows.astype(int)).to_pylist() if cell is not None]

    @cached_property
    def kind(self) -> Kind:
        if self.typed:
            return Kind.NUMBER
        kinds = Counter(map(kind_of, self.sample))
        del kinds[Kind.EMPTY], kinds[Kind.MISSING]
        return kinds.most_common(1)[0][0] if kinds else Kind.EMPTY

    @cached_property
    def whole(self) -> bool:
        return self.numeric and not (self.values[:100] % 1 > 0).any() and not (self.values % 1 > 0).any()

    def distinct(self) -> tuple[Integers, pa.Array]:
        """The distinct cells, trimmed, and each row's place among them."""
        text = pc.utf8_trim_whitespace(self.cells.cast(pa.string())).fill_null("")
        encoded = text.combine_chunks().dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary

    def mapped(self, number: Callable[[str], float]) -> Floats:
        """A number for each cell, from its text in lower case."""
        places, texts = self.distinct()
        return np.array([number(text.lower()) for text in texts.to_pylist()], float)[places]


@dataclass
class Table:
    columns: list[Column]
    first_line: int = 1  # of the data, in the file
    remarks: str = ""  # the lines above the column names and below the data
    separator: str = ""
    named: bool = True


def rarely_changes(values: Floats) -> bool:
    return bool(np.count_nonzero(np.diff(values)) < 0.02 * len(values))


def is_steady(steps: Floats, tolerance: float = 0) -> bool:
    """Whether nearly all steps are of one size, and that is not zero."""
    usual = np.median(steps)
    return bool(usual and np.mean(np.abs(steps - usual) <= tolerance * abs(usual)) > 0.9)


def text_columns(rows: Sequence[Sequence[str]], width: int) -> Cells:
    """Rows of any length as `width` columns."""
    return [
        pa.chunked_array([[row[place] or None if place < len(row) else None for row in rows]], pa.string())
        for place in range(width)
    ]


def matches(texts: pa.Array, pattern: str) -> Flags:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def folded(texts: pa.Array) -> pa.Array:
    """Lower-case text, with full-width digits, special spaces and minus signs made plain."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring(pc.utf8_normalize(texts, "NFKC"), "−", "-")
    return pc.utf8_lower(texts)


def unique_names(names: Iterable[str]) -> list[str]:
    """Number the repeats: a, a (2), a (3)."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in taken:
            count += 1
            candidate = f"{name} ({count})"
        taken[candidate] = None
    return list(taken)
