"""The graphs that an estimator may choose from: the channels, and what the user has fixed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.errors import DataError, short_list, unknown_name
from cigraph.numerics import Flags, Floats, upper
from cigraph.preparation.moments import LagMoments
from cigraph.preparation.prepared import Prepared
from cigraph.result import PAIR_COLUMNS

Pair = tuple[str, str]


@dataclass(frozen=True, eq=False)
class GraphSpace:
    """A graph is one flag for each of `pairs`, which come in the order of `numpy.triu_indices`."""

    names: tuple[str, ...]  # every modelled channel
    adjusted: tuple[str, ...] = ()  # held fixed, but not shown
    force: tuple[Pair, ...] = ()
    forbid: tuple[Pair, ...] = ()

    @classmethod
    def of(
        cls, prepared: Prepared, adjust: tuple[str, ...], force: tuple[Pair, ...] = (), forbid: tuple[Pair, ...] = ()
    ) -> Self:
        """The space for a series, after checking the user's names against it."""
        for name in adjust:
            if not channels_named(prepared, [name]):
                _check_name(prepared, next(iter(prepared.catalogue.columns(name)), name))
        adjust = channels_named(prepared, adjust)
        if len(set(all_channels(prepared)) - set(adjust)) < 2:
            raise DataError(
                "A graph needs at least two channels besides those adjusted for. Adjust for fewer, or add some."
            )
        check_pairs(prepared, (*force, *forbid), adjust)
        if set(map(frozenset, force)) & set(map(frozenset, forbid)):
            raise DataError("The same edge is both forced and forbidden. Remove it from one of the two lists.")
        return cls(all_channels(prepared), adjust, force, forbid)

    def at_own_step(self, prepared: Prepared) -> Self:
        """For an estimator that looks at no slower step."""
        space = self.among(prepared.channels)
        if len(space.channels) < 2:
            raise DataError(
                "Only one channel besides those adjusted for is recorded this often. Set resample to a slower step."
            )
        return space

    def among(self, names: tuple[str, ...]) -> Self:
        """The same rules, as far as they concern these channels."""
        force, forbid = (
            tuple(pair for pair in pairs if set(pair) <= set(names)) for pairs in (self.force, self.forbid)
        )
        return type(self)(names, tuple(name for name in self.adjusted if name in names), force, forbid)

    @property
    def channels(self) -> tuple[str, ...]:
        """The channels that are shown."""
        return tuple(name for name in self.names if name not in self.adjusted)

    @property
    def pairs(self) -> list[Pair]:
        return list(combinations(self.names, 2))

    @property
    def shown(self) -> Flags:
        """The pairs without an adjusted channel."""
        drawn = np.array([name not in self.adjusted for name in self.names])
        return upper(np.outer(drawn, drawn))

    def flags(self, pairs: Iterable[Pair]) -> Flags:
        places = {name: place for place, name in enumerate(self.names)}
        matrix = np.zeros((len(places), len(places)), bool)
        for a, b in pairs:
            matrix[places[a], places[b]] = True
        return upper(matrix | matrix.T)

    def named(self, flags: Flags) -> list[Pair]:
        """The flagged pairs that are shown."""
        return [pair for pair, flag in zip(self.pairs, flags & self.shown, strict=True) if flag]

    def constraints(self, moments: LagMoments) -> tuple[Flags, Flags]:
        """The pairs that have no edge, and those that a search decides. All others have an edge.

        An adjusted channel is linked to every other. Channels that were never recorded together are not, unless the
        user forces it.
        """
        forced, apart = self.flags(self.force), never_together(moments)
        forbidden = self.flags(self.forbid) | (apart & ~forced)
        return forbidden, self.shown & ~forced & ~forbidden

    def table(self, **columns: Any) -> pd.DataFrame:
        """These columns for each pair that is shown, and its `rule`. The index is the pair's place in `pairs`."""
        rule = np.select([self.flags(self.force), self.flags(self.forbid)], ["forced", "forbidden"], "")
        return pd.DataFrame(self.pairs, columns=PAIR_COLUMNS).assign(**columns, rule=rule)[self.shown]

    def graph(self, linked: Flags, strengths: Floats, **more: Any) -> nx.Graph:
        return graph_of(self.channels, self.table(strength=strengths, **more)[linked[self.shown]], more=list(more))


def all_channels(prepared: Prepared) -> tuple[str, ...]:
    """Those of the series, and those that join it at slower steps."""
    own = [name for part in (prepared, *prepared.parts) for level in (part, *part.slower) for name in level.channels]
    slowest = prepared.slower[-1].channels if prepared.slower else ()
    return tuple(dict.fromkeys([*slowest, *own]))


def channels_named(prepared: Prepared, names: Iterable[str]) -> tuple[str, ...]:
    """The channels that these names, sites, quantities and patterns stand for."""
    among = all_channels(prepared)
    return tuple(dict.fromkeys(channel for name in names for channel in prepared.catalogue.channels(name, among)))


def never_together(moments: LagMoments) -> Flags:
    return upper(moments.pair_share) == 0


def graph_of(
    channels: Iterable[str], edges: pd.DataFrame, strength: str = "strength", more: Sequence[str] = ()
) -> nx.Graph:
    """The rows of a table of pairs as edges, each with its `strength` and whether it was `forced`.

    An edge also gets its values in the columns `more`, unless they are missing.
    """
    graph = nx.Graph()
    graph.add_nodes_from(channels)
    for a, b, size, rule, *values in edges[[*PAIR_COLUMNS, strength, "rule", *more]].itertuples(index=False):
        known = {name: value for name, value in zip(more, values, strict=True) if not pd.isna(value)}
        graph.add_edge(a, b, strength=float(size), forced=rule == "forced", **known)
    return graph


def pair_list(pairs: Iterable[Pair], limit: int = 6) -> str:
    return short_list((f"{a}–{b}" for a, b in pairs), limit)


def check_pairs(prepared: Prepared, pairs: Iterable[Pair], adjust: tuple[str, ...]) -> None:
    for a, b in pairs:
        if a == b:
            raise DataError(f"An edge joins two different channels, but '{a}' is given twice. Name another channel.")
        if a in adjust or b in adjust:
            raise DataError(f"The pair {a}–{b} holds a channel that is adjusted for. Drop the pair, or the adjustment.")
        _check_name(prepared, a)
        _check_name(prepared, b)


def _check_name(prepared: Prepared, name: str) -> None:
    if reason := dict(prepared.left_out).get(name):
        raise DataError(
            f"The channel '{name}' was left out ({reason}). Keep it with the option keep, or do not name it."
        )
    if parts := [part for part, column in prepared.made_from if column == name]:
        raise DataError(f"The direction '{name}' is modelled as {short_list(parts)}. Name one of those.")
    if name not in all_channels(prepared):
        raise unknown_name("channel", name, all_channels(prepared))
