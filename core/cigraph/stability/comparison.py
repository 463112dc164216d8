"""What a comparison of groups found, pair by pair and channel by channel."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import networkx as nx
import pandas as pd

from cigraph.errors import DataError, check_names, check_pair
from cigraph.model.base import Model
from cigraph.model.space import graph_of
from cigraph.result import PAIR_COLUMNS, records
from cigraph.settings.stability import ComparisonSettings
from cigraph.stability.result import Finding

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Finding):
    """In the tables, columns that end in 1, 2 and so on belong to the groups. `adjusted_p` allows for all the pairs."""

    settings: ComparisonSettings
    points: tuple[str, ...]  # the summary in parts: on levels, on correlations and on links
    names: tuple[str, ...]
    samples: tuple[int, ...]  # in each group; none in one that is too small for a graph
    lag: int
    levels: pd.DataFrame  # each channel's readings in each group; the channels that differ most come first
    correlations: pd.DataFrame  # of the readings, also of channels that are adjusted for
    second_table: pd.DataFrame | None = None  # the second series as it was given, if there is one
    selecting: tuple[str, ...] = ()  # the channels that decide the groups, whose own links are not compared
    edges: tuple[float, ...] = ()  # the degrees at which each group starts, if they are sectors
    rose: pd.DataFrame | None = None  # each channel's mean by direction, if they are

    @property
    def heading(self) -> str:
        if self.settings.by is not None:
            return f"What changes with {self.settings.by}?"
        return f"Do the links differ: {' against '.join(self.names)}?"

    @property
    def undescribed(self) -> set[str]:
        return undescribed(self.model, self.selecting)

    def columns(self, kind: str) -> list[str]:
        """The names of the groups' columns of one kind: "linked", "strength" or "correlation"."""
        return [f"{kind}_{number}" for number in range(1, len(self.names) + 1)]

    @property
    def graphs(self) -> tuple[nx.Graph, ...]:
        """The best graph of each group, without the channels that decide the groups."""
        table, columns = self.table, zip(self.columns("linked"), self.columns("strength"), strict=True)
        channels = [name for name in self.model.channels if name not in self.selecting]
        return tuple(graph_of(channels, table[table[linked]], strength) for linked, strength in columns)

    def pair(self, a: str, b: str) -> pd.DataFrame:
        """One pair, group by group.

        Parameters
        ----------
        a, b : str
            The channels. One that is adjusted for has only its correlation.

        Returns
        -------
        DataFrame
            By group: whether its graph has the edge (`linked`), the link's `strength`, and the plain `correlation`.

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=4, rows=2000)
        >>> list(cigraph.compare_groups(frame, by="x1", at=0).pair("x2", "x3").index)
        ['x1 ≤ 0', 'x1 > 0']
        """
        check_pair(a, b, self.model.space.names)
        columns = {}
        for kind, table in (("linked", self.table), ("strength", self.table), ("correlation", self.correlations)):
            row = table.loc[table[PAIR_COLUMNS].isin([a, b]).all(axis=1), self.columns(kind)]
            columns[kind] = row.iloc[0].to_numpy() if len(row) else (False if kind == "linked" else float("nan"))
        return pd.DataFrame(columns, pd.Index(self.names, name="group"))

    def plot_groups(self, *channels: str) -> "go.Figure":
        """Draw a channel's level or a pair's link in each group. For a wind direction, that is a rose.

        Parameters
        ----------
        *channels : str
            One name gives that channel's level. Two give the strength of their link, and their plain correlation.

        Returns
        -------
        plotly.graph_objects.Figure

        Examples
        --------
        >>> frame, _ = cigraph.simulate(channels=4, rows=2000)
        >>> figure = cigraph.compare_groups(frame, by="x1").plot_groups("x2", "x3")
        """
        from cigraph.figures.conditions import level_figure, link_figure

        if len(channels) not in (1, 2):
            raise DataError("Name one channel for its level, or two for their link.")
        names = [str(name) for name in channels]
        check_names("channel", names, self.model.space.names)
        return level_figure(self, *names) if len(names) == 1 else link_figure(self, *names)

    def to_dict(self) -> dict[str, Any]:
        groups = [{"name": name, "samples": count} for name, count in zip(self.names, self.samples, strict=True)]
        tables = {"pairs": self.table, "levels": self.levels, "correlations": self.correlations}
        return super().to_dict() | {"groups": groups, "lag": self.lag} | {k: records(v) for k, v in tables.items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"comparison": self.table, "levels": self.levels, "correlations": self.correlations}
        if self.rose is not None:
            tables["levels_by_direction"] = self.rose.reset_index(allow_duplicates=True)
        return tables


def undescribed(model: Model, selecting: tuple[str, ...]) -> set[str]:
    """The channels whose levels tell nothing: those that decide the groups, and the parts of a direction."""
    return {*selecting, *dict(model.prepared.made_from)}
