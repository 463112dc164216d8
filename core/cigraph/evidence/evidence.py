"""What a model says about every pair, as users read it."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd

from cigraph.errors import DataError, unknown_name
from cigraph.evidence.wording import Wording


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """`table` has a row for each pair, the strongest first. docs/results.md describes its columns."""

    table: pd.DataFrame
    wording: Wording

    @cached_property
    def _rows(self) -> dict[frozenset[str], Any]:
        return {frozenset((row.channel_a, row.channel_b)): row for row in self.table.itertuples(index=False)}

    @property
    def summary(self) -> str:
        """The findings in three or four sentences."""
        return self.wording.summary(self.table)

    def sentence(self, a: str, b: str) -> str:
        """What a report can say about two channels.

        Parameters
        ----------
        a, b : str
            The channels, in either order.

        Returns
        -------
        str
            The verdict, followed by any doubts about it.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=3, rows=500)
        >>> "x1 and x2" in cigraph.rank_graphs(frame).best.evidence.sentence("x2", "x1")
        True
        """
        a, b = str(a), str(b)
        for name in (a, b):
            if name not in self.wording.channels:
                raise unknown_name("channel", name, self.wording.channels)
        if a == b:
            raise DataError(f"A pair is two different channels, but '{a}' is given twice. Name another channel.")
        return self.wording.sentence(self._rows[frozenset((a, b))])

    def with_sentences(self) -> pd.DataFrame:
        """The table, with each pair's `sentence`."""
        return self.table.assign(sentence=[self.wording.sentence(row) for row in self._rows.values()])

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.table}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{self.table.to_html(max_rows=60, float_format='{:.3g}'.format)}"
