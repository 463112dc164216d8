"""Each channel's site and quantity, and the channels that a name or a pattern stands for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Self

import pandas as pd

from cigraph.errors import DataError, unknown_name
from cigraph.preparation.directions import part_names
from cigraph.preparation.quantities import sites_and_quantities
from cigraph.reading.result import ChannelFacts
from cigraph.settings.base import Pairs
from cigraph.settings.preparation import PreparationSettings

_FEWEST_ALIKE = 30  # readings, before two columns count as copies


@dataclass(frozen=True, eq=False)
class Catalogue:
    facts: dict[str, ChannelFacts]  # by column
    # Some files repeat one station's weather for every site. For each such column, the copy that stands for it.
    repeated: dict[str, str]
    together: dict[str, tuple[str, ...]]  # by the name of an average: its columns

    @classmethod
    def of(cls, table: pd.DataFrame, settings: PreparationSettings) -> Self:
        """From the user's settings, or else from what the reader left in `attrs`, or else from the names."""
        facts = _stated(table)
        for field, pairs in (("site", settings.sites), ("quantity", settings.quantities)):
            for column, value in cls(facts, {}, {})._assigned(pairs).items():
                facts[column] = facts[column]._replace(**{field: value})  # type: ignore[arg-type]
        together = defaultdict[str, tuple[str, ...]](tuple)
        for column, name in cls(facts, {}, {})._assigned(settings.together).items():
            if name in facts and name != column:
                raise DataError(f"There is already a channel named '{name}'. Give the average another name.")
            together[name] += (column,)
        return cls(facts, _repeated(table, facts), dict(together))

    def columns(self, name: str) -> list[str]:
        """The columns that this is the name, the average, the quantity or the site of, or else a pattern for."""
        if name in self.together:
            return list(self.together[name])
        if name in self.facts:
            return [name]
        wanted = name.casefold()
        for field in ("quantity", "site"):
            if found := [column for column, own in self.facts.items() if _folded(getattr(own, field)) == wanted]:
                return found
        if not {"*", "?"}.intersection(name):
            return []
        pattern = wanted.replace("[", "[[]")  # brackets hold units
        return [
            column
            for column, own in self.facts.items()
            if any(fnmatchcase(text.casefold(), pattern) for text in (column, own.quantity, own.site) if text)
        ]

    def channels(self, name: str, among: Collection[str]) -> list[str]:
        """Those of these prepared channels that a name stands for. A site does not stand for what all sites repeat."""
        if name in among:
            return [name]
        columns = self.columns(name)
        if name.casefold() in map(_folded, self.sites):
            columns = [column for column in columns if column not in self.repeated]
        wanted = {self.repeated.get(column, column) for column in columns}
        return [channel for channel in among if not wanted.isdisjoint(self._columns_behind(channel))]

    def spelled_out(self, settings: PreparationSettings) -> PreparationSettings:
        """With names in place of sites, quantities and patterns. What stands for nothing stays, for its error."""

        def names(name: str) -> list[str]:
            return [name] if name in self.together else self.columns(name) or [name]

        return replace(
            settings,
            channels=tuple(column for name in settings.channels for column in self.columns(name) or [name]),
            keep=tuple(column for name in settings.keep for column in names(name)),
            transforms=tuple((column, kind) for name, kind in settings.transforms for column in names(name)),
        )

    @property
    def sites(self) -> list[str]:
        return _distinct(own.site for own in self.facts.values())

    @property
    def quantities(self) -> list[str]:
        return _distinct(own.quantity for own in self.facts.values())

    @property
    def coordinates(self) -> dict[str, tuple[float, float]]:
        """The latitude and longitude of each site that has them."""
        return {
            own.site: (own.latitude, own.longitude)
            for own in self.facts.values()
            if own.site and own.latitude is not None and own.longitude is not None
        }

    def site_of(self, channel: str) -> str | None:
        columns = self._columns_behind(channel)
        sites = {None if column in self.repeated else self.facts[column].site for column in columns}
        return sites.pop() if len(sites) == 1 else None

    def quantity_of(self, channel: str) -> str:
        """A channel of no known quantity is one of its own."""
        quantities = {self.facts[column].quantity for column in self._columns_behind(channel)}
        return (quantities.pop() if len(quantities) == 1 else None) or self.node_of(channel)

    def node_of(self, channel: str) -> str:
        """Its name in a graph. The parts of a direction share one, and that of a repeated column has no site."""
        if channel in self.together:
            return channel
        column = next(iter(self._columns_behind(channel)), channel)
        quantity = self.facts[column].quantity if column in self.repeated else None
        return column if quantity is None or quantity in self.facts else quantity

    def label_of(self, channel: str) -> str:
        """For a figure. As `node_of`, but `shortened`, and the parts of a direction stay apart."""
        column = next(iter(self._columns_behind(channel)), channel)
        name = channel.replace(column, self.node_of(channel)) if column in self.repeated else channel
        return self.shortened(name, channel)

    def shortened(self, name: str, channel: str) -> str:
        """With this channel's site less the words that all sites open with, as the town in "London Bloomsbury"."""
        site, words = self.site_of(channel), [own.split(" ") for own in self.sites]
        if site is None or len(words) < 2:
            return name
        common = 0
        while all(own[common] == words[0][common] and _is_name(own[common + 1 :]) for own in words):
            common += 1
        return name.replace(site, " ".join(site.split(" ")[common:]))

    def _columns_behind(self, channel: str) -> Sequence[str]:
        if channel in self.together:
            return self.together[channel]
        if channel in self.facts:
            return [channel]
        column = channel.rpartition(" (")[0]
        return [column] if column in self.facts and channel in part_names(column) else []

    def _assigned(self, pairs: Pairs) -> dict[str, str]:
        """Each column's value, from pairs of a name and a value. A later pair overrules an earlier one."""
        for name, _ in pairs:
            if not self.columns(name):
                raise unknown_name("channel", name, self.facts)
        return {column: value for name, value in pairs for column in self.columns(name)}


def _stated(table: pd.DataFrame) -> dict[str, ChannelFacts]:
    stated = table.attrs.get("channels")
    stated = stated if isinstance(stated, Mapping) else {}  # users' own attrs may hold anything
    facts = {}
    for name in table:
        own = stated.get(name)
        facts[name] = ChannelFacts(*map(own.get, ChannelFacts._fields)) if isinstance(own, Mapping) else ChannelFacts()
    if len(_distinct(own.site for own in facts.values())) < 2:
        for name, (site, quantity) in sites_and_quantities(list(facts)).items():
            facts[name] = ChannelFacts(site, quantity, facts[name].unit)
    return facts


def _repeated(table: pd.DataFrame, facts: Mapping[str, ChannelFacts]) -> dict[str, str]:
    by_quantity = defaultdict[str, list[str]](list)
    for column, own in facts.items():
        if own.site and own.quantity:
            by_quantity[own.quantity].append(column)
    repeated: dict[str, str] = {}
    for columns in by_quantity.values():
        if len({facts[column].site for column in columns}) < 2:
            continue
        if all(_are_alike(table[columns[0]], table[column]) for column in columns[1:]):
            fullest = min(columns, key=lambda column: (-table[column].count(), len(column), column))
            repeated |= dict.fromkeys(columns, fullest)
    return repeated


def _are_alike(first: pd.Series, second: pd.Series) -> bool:
    both = first.notna().to_numpy() & second.notna().to_numpy()
    one, other = first.to_numpy()[both], second.to_numpy()[both]
    return len(one) >= _FEWEST_ALIKE and bool((one == other).all() and (one != one[0]).any())


def _is_name(words: list[str]) -> bool:
    """Names such as "Station 3" and "Site B" need their first word."""
    return bool(words) and len(words[0]) > 1 and words[0][0].isalpha()


def _distinct(values: Iterable[str | None]) -> list[str]:
    return [value for value in dict.fromkeys(values) if value]


def _folded(text: str | None) -> str | None:
    return text and text.casefold()
