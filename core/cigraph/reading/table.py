"""A file's cells under their column names, and what is found out about each column."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.numerics import Flags, Floats, Integers
from cigraph.reading.spelling import DASHES, VOCABULARY, Kind, kind_of, says, words

Cells = list[pa.ChunkedArray]  # one for each column
# Where a column is sampled. Even spacing could meet the same hour or the same site every time.
_SAMPLED = np.arange(60) * 0.6180339887 % 1


@dataclass(eq=False)
class Column:
    """A profile may set the fields from `role` on; docs/formats.md describes them."""

    name: str
    cells: pa.ChunkedArray  # text with nulls for empty cells, or typed values where the file leaves no doubt
    values: Floats = field(default_factory=lambda: np.empty(0))  # filled in if the column is numeric
    # The rows of a numeric column that hold neither a number nor a word for a missing value.
    unreadable: Integers = field(default_factory=lambda: np.empty(0, np.intp))
    stated: bool = False  # the role is the user's or a profile's, and no guess
    role: str = ""
    reason: str = ""  # why it is not a channel
    unit: str = ""
    group: str = ""  # what a header row above the names says of it
    zone: Any = None
    scale: float = 1
    missing: Sequence[float] = ()
    word_values: Mapping[str, float] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    valid: str = ""
    invalid: str = ""
    unit_in_cells: str = ""
    parts: Sequence[str] = ()

    @property
    def numeric(self) -> bool:
        return len(self.values) > 0

    @property
    def typed(self) -> bool:
        return not pa.types.is_string(self.cells.type)

    @property
    def unnamed(self) -> bool:
        return bool(re.fullmatch(r"column \d+", self.name))

    @property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @cached_property
    def whole(self) -> bool:
        return (
            self.numeric and not (self.values[:100] % 1 > 0).any() and not (self.values > np.floor(self.values)).any()
        )

    @cached_property
    def words(self) -> str:
        return words(self.name)

    def is_called(self, meaning: str) -> bool:
        return bool(re.fullmatch(VOCABULARY[meaning], self.words))

    def mentions(self, meaning: str) -> bool:
        return says(self.name, meaning)

    def text(self, row: int) -> str:
        return self.cells[row].cast(pa.string()).as_py() or ""

    @cached_property
    def sample(self) -> list[str]:
        """Filled cells from all along the column, in lower case."""
        filled = self.cells.drop_null() if self.cells.null_count > len(self.cells) // 2 else self.cells
        rows = np.arange(len(filled)) if len(filled) <= len(_SAMPLED) else np.unique(_SAMPLED * len(filled) // 1)
        cells = (filled[row].as_py() for row in rows.astype(int).tolist())  # `take` would copy the whole column
        return [str(cell).strip().lower() for cell in cells if cell is not None]

    @cached_property
    def kind(self) -> Kind:
        if self.typed:
            return Kind.TIME if pa.types.is_temporal(self.cells.type) else Kind.NUMBER
        kinds = Counter(map(kind_of, self.sample))
        del kinds[Kind.EMPTY], kinds[Kind.MISSING]
        return kinds.most_common(1)[0][0] if kinds else Kind.EMPTY

    def distinct(self) -> tuple[Integers, pa.Array]:
        """Each row's place among the distinct cells, and those cells, trimmed."""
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
    lines: Integers  # each row's line in the file
    remarks: str = ""  # the lines above the column names and below the data
    separator: str = ","
    named: bool = True
    facts: dict[str, str] = field(default_factory=dict)  # what the remarks or the profile state, such as the site

    def having(self, *roles: str) -> list[Column]:
        return [column for column in self.columns if column.role in roles]


def levels(values: Floats) -> int:
    """How many distinct numbers there are among the first many."""
    return len(np.unique(values[~np.isnan(values)][:100_000]))


def rarely_changes(values: Floats) -> bool:
    allowed = max(0.02 * len(values), min(2, len(values) / 20))  # a total below the table is one change
    return bool(np.count_nonzero(np.diff(values)) < allowed)


def matches(texts: pa.Array, pattern: str) -> Flags:
    return pc.match_substring_regex(texts, pattern).fill_null(False).to_numpy(zero_copy_only=False)


def folded(texts: pa.Array) -> pa.Array:
    """Lower-case text, with full-width digits, special spaces and minus signs made plain."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), DASHES, "-")
    return pc.utf8_lower(texts)


def floats(texts: pa.Array) -> Floats:
    """Digits as numbers, with NaN for empty text."""
    return np.array(pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.float64()).to_numpy(zero_copy_only=False))
