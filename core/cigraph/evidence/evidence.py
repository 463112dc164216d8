"""What a model says about every pair, as users read it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import check_pair, short_list
from cigraph.evidence.replicates import ALIKE
from cigraph.evidence.wording import Wording
from cigraph.model.levels import no_such_level
from cigraph.model.space import graph_of
from cigraph.result import PAIR_COLUMNS
from cigraph.words import counted


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """`table` has a row for each pair, the strongest first. docs/results.md describes its columns."""

    table: pd.DataFrame
    by_scale: pd.DataFrame  # a row for each pair at each step
    wording: Wording
    levels: dict[str, "Evidence"] = field(default_factory=dict)  # on nodes, at each level where those are not channels
    replicates: tuple[tuple[str, ...], ...] = ()  # channels that are so alike that they may hide each other's links

    def at(self, level: str) -> "Evidence":
        """On the nodes that a graph of "channels", "sites" or "quantities" draws."""
        if level != "channels" and level not in self.levels:
            raise no_such_level(level)
        return self.levels.get(level, self)

    @cached_property
    def _rows(self) -> dict[frozenset[str], Any]:
        return {frozenset((row.channel_a, row.channel_b)): row for row in self.table.itertuples(index=False)}

    @property
    def summary(self) -> str:
        """The findings in three or four sentences."""
        drawn = self.at("channels")
        return drawn.wording.summary(drawn.table)

    @property
    def headline(self) -> str:
        """The `summary` without what it says of the pairs that have no link."""
        drawn = self.at("channels")
        return drawn.wording.headline(drawn.table)

    @property
    def on_replicates(self) -> str:
        """A sentence on the `replicates`; empty without any."""
        if not self.replicates:
            return ""
        more = f", as are {counted(len(self.replicates) - 1, 'more group')}" if self.replicates[1:] else ""
        return (
            f"{short_list(self.replicates[0])} are almost the same (r of {ALIKE} or more){more}, "
            "so each can hide the others' links. If they are replicate sensors, take them together as one."
        )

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
        return self.wording.sentence(self.row(str(a), str(b)))

    def row(self, a: str, b: str) -> Any:
        check_pair(a, b, self.wording.channels)
        return self._rows[frozenset((a, b))]

    def with_min_strength(self, strength: float | None) -> Self:
        """With every link that is this strong at some step as a main one. None keeps the usual rule."""
        if strength is None:
            return self
        table, by_scale = self.table, self.by_scale
        forced = table["rule"] == "forced"
        return replace(
            self,
            table=table.assign(main=(table["verdict"] == "linked") & (forced | (table["strongest"] >= strength))),
            levels={level: own.with_min_strength(strength) for level, own in self.levels.items()},
            by_scale=by_scale.assign(main=by_scale["linked"] & (by_scale["strength"] >= strength)),
        )

    def graph(self, scale: str | None = None) -> nx.Graph:
        """The links at any step, or at this one. `slow` marks those that the finest step does not show."""
        links = self.table[self.table["verdict"] == "linked"]
        links = links.assign(
            sign=links["sign"].where(links["sign"] != 0, links["delay_sign"]),
            slow=links["scale"] != self.wording.scales[0].label,
            part=np.array(["part" in cautions for cautions in links["cautions"]], bool),
            bearing=[self.wording.facing(row) or None for row in links.itertuples()],
            timing=[self.wording.leading(row) or None for row in links.itertuples()],
        )
        of_pair = ["slow", "leader", "delay", "timing", "part", "bearing"]
        if scale is not None:
            own = self.by_scale[self.by_scale["linked"] & (self.by_scale["scale"] == scale)]
            links = own.merge(links[[*PAIR_COLUMNS, *of_pair, "rule"]], on=PAIR_COLUMNS)
        return graph_of(self.wording.channels, links, more=["main", "sign", "scale", *of_pair])

    def with_sentences(self) -> pd.DataFrame:
        """The table, with each pair's `sentence`."""
        return self.table.assign(sentence=[self.wording.sentence(row) for row in self._rows.values()])

    def __repr__(self) -> str:
        return f"{self.summary}\n{self.table}"

    def _repr_html_(self) -> str:
        return f"<p>{escape(self.summary)}</p>{self.table.to_html(max_rows=60, float_format='{:.3g}'.format)}"
