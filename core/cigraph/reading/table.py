"""A file's cells under their column names, before anything is known about their meaning."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cigraph.errors import DataError
from cigraph.numerics import Floats, Integers
from cigraph.reading.spelling import Kind, kind_of, words

_GOLDEN_RATIO = 0.6180339887


class NoTable(DataError):
    """The file holds no table of readings. Inside an archive, such a file is passed over."""


@dataclass(eq=False)
class Column:
    name: str
    cells: pa.ChunkedArray  # text with nulls for empty cells, or numbers from a typed file
    values: Floats = field(default_factory=lambda: np.empty(0))  # filled in if the column is numeric
    # The rows of a numeric column that hold neither a number nor a word for a missing value.
    unreadable: Integers = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def numeric(self) -> bool:
        return len(self.values) > 0

    @cached_property
    def words(self) -> str:
        return words(self.name)

    @cached_property
    def sample(self) -> list[str]:
        """Filled cells from all along the column, in lower case."""
        filled = self.cells.drop_null() if self.cells.null_count > len(self.cells) // 2 else self.cells
        size = min(len(filled), 60)
        # Not evenly spaced, which could meet the same hour or the same site every time.
        rows = np.unique((np.arange(size) * _GOLDEN_RATIO % 1 * len(filled)).astype(int)).tolist()
        if len(filled) == size:
            rows = list(range(size))
        return [str(cell).strip().lower() for row in rows if (cell := filled[row].as_py()) is not None]

    @cached_property
    def kind(self) -> Kind:
        kinds = Counter(kind for kind in map(kind_of, self.sample) if kind not in (Kind.EMPTY, Kind.MISSING))
        return kinds.most_common(1)[0][0] if kinds else Kind.EMPTY

    @cached_property
    def whole(self) -> bool:
        return self.numeric and not (self.values[:100] % 1 > 0).any() and not (self.values % 1 > 0).any()

    def distinct(self) -> tuple[Integers, pa.Array]:
        """The distinct cells, trimmed, and each row's place among them."""
        text = pc.utf8_trim_whitespace(self.cells.cast(pa.string())).fill_null("")
        encoded = text.combine_chunks().dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary

    def labels(self) -> pd.Categorical:
        places, texts = self.distinct()
        return pd.Categorical.from_codes(places, texts.to_pylist())


@dataclass
class Table:
    columns: list[Column]
    first_line: int = 1  # of the data, in the file
    remarks: str = ""  # the lines above the column names and below the data
    separator: str = ""
    named: bool = True


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Rows of any length as `width` columns."""
    return [
        pa.chunked_array([[row[place] or None if place < len(row) else None for row in rows]], pa.string())
        for place in range(width)
    ]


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
