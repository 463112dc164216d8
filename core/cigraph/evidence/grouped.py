"""The evidence on nodes that hold several channels: a site, a quantity, or the two parts of a direction."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cigraph.evidence.block_coherence import BlockLinks
from cigraph.evidence.evidence import Evidence
from cigraph.evidence.one_step import NEGLIGIBLE
from cigraph.evidence.significance import combined, false_discovery_rates
from cigraph.model.base import Model
from cigraph.model.levels import Nodes, node_by_channel
from cigraph.model.main_links import detours, main_links
from cigraph.model.scales import scale_of
from cigraph.model.space import Pair
from cigraph.preparation.directions import part_names
from cigraph.preparation.quantities import is_total_and_part
from cigraph.result import PAIR_COLUMNS
from cigraph.work import Work

FALSE_LINK = 0.05  # the risk of any false link between groups
CONFIRMED = 0.05  # the p-value at which a link that is already known counts as showing at another step too

Row = dict[str, Any]


def at_each_level(model: Model, evidence: Evidence, work: Work) -> dict[str, Evidence]:
    """The evidence at each level whose nodes are not simply the channels."""
    levels = {level: nodes for level, nodes in model.levels.items() if tuple(nodes) != model.all_channels}
    if not levels:
        return {}
    steps = [BlockLinks(own, model.drivers is None, work) for own in model.at_each_step]
    return {level: _Level(model, evidence, nodes, work).evidence(level, steps) for level, nodes in levels.items()}


class _Level:
    def __init__(self, model: Model, of_channels: Evidence, nodes: Nodes, work: Work) -> None:
        self.model, self.of_channels, self.nodes, self.work = model, of_channels, nodes, work
        self.node_of = node_by_channel(nodes)
        self.pairs = list(combinations(nodes, 2))
        self.largest_p = FALSE_LINK / max(len(self.pairs), 1)
        self.members = self._by_pair(of_channels.table)

    def evidence(self, level: str, steps: list[BlockLinks]) -> Evidence:
        at_steps = defaultdict[Pair, list[Row]](list)
        for step in steps:
            for pair, row in list(self._at_step(step, at_steps)):
                at_steps[pair].append(row)
        columns = [*self.of_channels.table, "chiefly", "bearing"]
        table = pd.DataFrame([self._verdict(pair, at_steps[pair]) for pair in self.pairs], columns=columns)
        for name in ("scale", "strongest_scale", "leader"):
            table[name] = table[name].astype(object).where(table[name].notna(), None)
        table["q_value"] = false_discovery_rates(table["p_value"].to_numpy(float))
        table = table.sort_values(["strength", "bound"], ascending=False, kind="stable", ignore_index=True)
        rows = [row for rows in at_steps.values() for row in rows]
        is_mixed = level == "sites" and not set(self.nodes) <= set(self.model.prepared.catalogue.sites)
        noun = "sites or channels" if is_mixed else level
        wording = replace(self.of_channels.wording, channels=tuple(self.nodes), noun=noun)
        return Evidence(table, pd.DataFrame(rows, columns=self.of_channels.by_scale.columns), wording)

    def _by_pair(self, table: pd.DataFrame) -> dict[Pair, list[Row]]:
        """The rows of a table of channels' pairs, under the pair of nodes that each joins."""
        ordered = {frozenset(pair): pair for pair in self.pairs}
        rows = defaultdict[Pair, list[Row]](list)
        for row in table.to_dict("records"):
            if pair := ordered.get(frozenset(self.node_of[row[end]] for end in PAIR_COLUMNS)):
                rows[pair].append(row)
        return rows

    def _at_step(self, step: BlockLinks, finer: dict[Pair, list[Row]]) -> Iterator[tuple[Pair, Row]]:
        """A row for each pair of nodes that has channels at this step."""
        label, by_scale = scale_of(step.model.prepared, self.model.prepared).label, self.of_channels.by_scale
        is_held = by_scale[PAIR_COLUMNS].isin(step.model.channels).all(axis=1)
        members = self._by_pair(by_scale[is_held & (by_scale["scale"] == label)])
        rows = {pair: self._link(pair, own, step, finer.get(pair, [])) for pair, own in members.items()}
        sizes = np.array([rows[pair]["strength"] if pair in rows else 0.0 for pair in self.pairs])
        coherence = np.array([np.nansum([row["coherence"] for row in self.members[pair]]) for pair in self.pairs])
        is_main, is_shortcut = main_links(sizes, coherence), sizes < detours(sizes)
        for place, pair in enumerate(self.pairs):
            if pair not in rows:
                continue
            row = rows[pair] | dict(zip(PAIR_COLUMNS, pair, strict=True))
            if self._is_block(pair):
                was_linked = any(earlier["linked"] for earlier in finer.get(pair, []))
                row["main"] = bool(is_main[place] and (row["has_news"] or was_linked or not is_shortcut[place]))
            yield pair, row

    def _link(self, pair: Pair, members: list[Row], step: BlockLinks, finer: list[Row]) -> Row:
        """Two groups are linked if their own test says so, or if two of their channels clearly are.

        The test looks only at the model's own lags, and one link among many channels is easily lost in it.
        """
        if not self._is_block(pair):
            return members[0]
        self.work.tick()
        block = step.between(*([name for name in self.nodes[node] if name in step.model.channels] for node in pair))
        linked = [row for row in members if row["linked"]]
        # A slower step is searched for links among channels, with guards that this test lacks. So the test
        # finds new links only where channels join.
        has_news = not finer or len(members) > finer[-1]["count"]
        is_linked = (
            any(row["main"] and row["scale"] == members[0]["scale"] for row in self.members[pair])
            or any(row["p_value"] * len(members) < self.largest_p for row in linked)
            or (has_news and block.p_value < self.largest_p and not self._is_forbidden(pair))
            or (block.p_value < CONFIRMED and any(row["linked"] for row in finer))
        )
        strongest = max(linked or members, key=lambda row: (row["strength"], -row["p_value"]))
        signs = {row["sign"] for row in linked if row["main"] or row is strongest}
        return {
            "scale": members[0]["scale"],
            "linked": is_linked,
            "strength": max(block.strength, strongest["strength"]) if is_linked else 0.0,
            "sign": signs.pop() if is_linked and len(signs) == 1 and not self._directions(pair) else 0,
            "p_value": block.p_value,
            "bound": block.bound,
            "count": len(members),
            "has_news": has_news,
            "chiefly": (strongest["channel_a"], strongest["channel_b"]),
            "model": step.model,
        }

    def _verdict(self, pair: Pair, steps: list[Row]) -> Row:
        members = self.members[pair]
        names = dict(zip(PAIR_COLUMNS, pair, strict=True))
        if not self._is_block(pair) or not steps:
            return self._as_nodes(members[0]) | names | {"chiefly": (), "bearing": np.nan}
        own = next((row for row in steps if row["linked"]), steps[0])
        chief = next(row for row in members if {row[end] for end in PAIR_COLUMNS} == set(own["chiefly"]))
        tested = [row["p_value"] for row in members if not np.isnan(row["p_value"])]
        p_value = combined(np.array(steps[0]["p_value"]), np.array(min(tested, default=np.nan)), np.array(len(tested)))
        row = self._as_nodes(chief) | names | {"p_value": float(p_value), "score_change": np.nan, "approximate": False}
        row |= {"noise_in": "", "common_effect": "", "episodes": (), "chiefly": (), "bearing": np.nan, "cautions": ()}
        row |= dict.fromkeys(["strength", "strength_slow", "strength_fast", "strongest"], own["strength"])
        row |= {"sign": own["sign"], "main": own["main"], "peak_period": np.nan}
        row |= self._linked(pair, own, steps) if own["linked"] else self._unlinked(pair, steps)
        leaders = {self.node_of.get(member["leader"]) for member in members if member["main"] or member is chief}
        if not own["linked"] or len(leaders) > 1:
            row |= {"leader": None, "delay": np.nan, "delay_low": np.nan, "delay_high": np.nan, "delay_sign": 0}
        return row

    def _linked(self, pair: Pair, own: Row, steps: list[Row]) -> Row:
        strongest = max(steps, key=lambda row: row["strength"])
        is_forced = any(row["rule"] == "forced" for row in self.members[pair])
        row = {
            "verdict": "linked",
            "main": own["main"] or is_forced,
            "scale": own["scale"],
            "strongest": strongest["strength"],
            "strongest_scale": strongest["scale"],
            "bound": np.nan,
            "signs": "",
            "through": (),
            "explained_by": "",
            "rule": "forced" if is_forced else "",
            "cautions": ("part",) if is_total_and_part(*pair) else (),
            "chiefly": own["chiefly"],
        }
        if len(directions := self._directions(pair)) == 1:
            direction, other = sorted(own["chiefly"], key=lambda name: self.node_of[name] not in directions)
            row["chiefly"] = direction, other
            row["bearing"] = _bearing(own["model"], self.nodes[directions[0]], other)
        return row

    def _unlinked(self, pair: Pair, steps: list[Row]) -> Row:
        members = self.members[pair]
        bounds = [row["bound"] for row in steps if row["has_news"]]
        bound = np.fmax.reduce([*bounds, *(row["strength"] or row["bound"] for row in members)])
        is_negligible = bound < NEGLIGIBLE and all(row["verdict"] == "negligible" for row in members)
        doubt = next((row for row in members if row["verdict"] == "linked" or row["signs"]), None)
        is_unbounded = any(row["signs"] and np.isnan(row["bound"]) for row in members)
        return {
            "verdict": "negligible" if is_negligible else "undecided",
            "scale": None,
            "strongest_scale": None,
            "bound": np.nan if is_unbounded else bound,
            "signs": f"between {doubt['channel_a']} and {doubt['channel_b']}" if doubt else "",
            "rule": "forbidden" if self._is_forbidden(pair) else "",
        }

    def _as_nodes(self, row: Row) -> Row:
        """A row on two channels, with nodes wherever it names channels."""
        ends = {self.node_of[row[end]] for end in PAIR_COLUMNS}
        through = dict.fromkeys(self.node_of.get(name, name) for name in row["through"])
        return row | {
            "leader": self.node_of.get(row["leader"]),
            "through": tuple(node for node in through if node not in ends),
        }

    def _is_block(self, pair: Pair) -> bool:
        return len(self.members[pair]) > 1

    def _is_forbidden(self, pair: Pair) -> bool:
        return all(row["rule"] == "forbidden" for row in self.members[pair])

    def _directions(self, pair: Pair) -> list[str]:
        """Those of the nodes that are the east and north parts of one direction."""
        columns = set(dict(self.model.prepared.made_from).values())
        return [node for node in pair if list(self.nodes[node]) in map(part_names, columns)]


def _bearing(model: Model, parts: tuple[str, ...], channel: str) -> float:
    """The direction, in degrees, at which the channel is highest once all others are held fixed."""
    series = model.filtered.aligned
    if not set(parts) <= set(series.channels):
        return np.nan
    precision = np.linalg.pinv(series.moments(0).matrix)
    places = [series.channels.index(part) for part in parts]
    east, north = -precision[series.channels.index(channel), places] / series.scales[places]
    return float(np.degrees(np.arctan2(east, north)) % 360)
