"""The figures, tests and cautions for each pair of one model, at its own step."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import squareform

from cigraph.evidence import cautions
from cigraph.evidence.partial import PartialCorrelations
from cigraph.evidence.significance import (
    CONFIDENT,
    Significance,
    combined,
    peak_p_values,
    significance,
    significance_of_links,
)
from cigraph.evidence.timing import timing_of
from cigraph.model.autoregression.dual import DualPoint, dual_of
from cigraph.model.base import Model
from cigraph.model.drivers import DRIVERS, NOISE_IN
from cigraph.model.main_links import detours, main_links
from cigraph.model.scales import duration
from cigraph.model.space import GraphSpace, never_together
from cigraph.model.spectra import midpoint_frequencies, squared_coherence
from cigraph.model.strengths import Strengths
from cigraph.numerics import Flags, Floats, Integers, upper
from cigraph.preparation.prepared import Prepared
from cigraph.preparation.quantities import is_total_and_part
from cigraph.result import pairs_in
from cigraph.work import Work

NEGLIGIBLE = 0.01  # a strength
FALSE_DELAY = 0.01  # the risk of any false link at a delay beyond the model's lag
SIGNS = 0.01  # a p-value
REACH_AT_SLOWER_STEPS, FEWEST_TOGETHER = 12, 10
FORESEEN, SEEN_HERE = 0.1, 0.25  # shares of a link's strength at a slower step


@dataclass(frozen=True, eq=False)
class StepEvidence:
    """`table` has a row for each pair that is shown, and its index is the pair's place in the model's space."""

    model: Model
    table: pd.DataFrame
    strengths: Strengths  # with the links at long delays
    partial: PartialCorrelations

    @classmethod
    def of(cls, model: Model, work: Work, is_finest: bool) -> Self:
        """Only at the finest step is it worth scanning long delays, and scoring each pair's flip."""
        absent, apart = model.estimate.absent, never_together(model.moments)
        if not is_finest:  # one channel may end within the step in which the other begins
            apart = upper(model.moments.pair_share) * model.samples < FEWEST_TOGETHER
        complete = complete_fit(model, work)
        partial = partial_correlations(model, None if is_finest else REACH_AT_SLOWER_STEPS)
        work.tick()
        tests, changes, approximate = _tests(model, complete, partial, work, is_finest)
        far = _Delayed.of(model, partial, is_finest and complete is not None)
        strengths = far.added_to(model.strengths)
        covariance = model.filtered.aligned.moments(0, model.samples_used).matrix
        deviations = np.sqrt(covariance.diagonal())
        names = np.array(model.space.names, object)
        spikes = cautions.spikes_of(complete, model.series, model.samples_used)
        table = model.space.table(
            pair=list(map(frozenset, model.space.pairs)),
            edge=(~absent & (is_finest | ~apart)) | far.linked,
            strength=strengths.overall,
            strength_slow=strengths.slow,
            strength_fast=strengths.fast,
            peak_period=strengths.peak_period,
            sign=strengths.sign.astype(int),
            correlation=upper(covariance / np.outer(deviations, deviations)),
            coherence=strengths.coherence,
            score_change=np.where(far.linked, np.nan, changes),
            approximate=approximate & ~apart,
            p_value=tests.p_values,
            delay_p_value=far.p_values if model.finds_delays else np.nan,
            bound=np.where(far.signs != "", np.fmax(tests.bounds, far.bounds), tests.bounds),
            signs=far.signs,
            through=[tuple(names[route]) for route in _routes(squareform(strengths.overall))],
            **_cautions(model, complete, changes, spikes),
        )
        if is_finest:
            table = _with_signs_in_spikes(table, model, spikes, partial.reach)
        unknown = ["correlation", "coherence", "score_change", "p_value", "delay_p_value", "bound"]
        table.loc[apart[table.index], unknown] = np.nan
        return cls(model, table, strengths, partial)

    @property
    def reach(self) -> int:
        """The longest delay that was examined."""
        return self.partial.reach

    def leaves_room_for(self, slower: "StepEvidence", factor: float) -> Flags:
        """For each pair at a slower step, whether a link there would be news after what this step shows.

        It is none if this model's drivers and noise foresee it. Nor is it if this step's own slow changes lack it:
        delays of part of a step fit a slower model badly, which can link the two ends of a tight chain.
        """
        pairs, strengths = list(map(frozenset, self.model.space.pairs)), slower.table["strength"].to_numpy()

        def for_slower(values: Floats) -> Floats:
            return slower.table["pair"].map(dict(zip(pairs, values, strict=True))).to_numpy(float)

        is_news, reach = np.ones(len(strengths), bool), round(factor * (slower.model.lag + 1))
        if reach <= self.reach and not slower.model.filtered.shifts.any():
            seen, chance = map(for_slower, self.partial.slow_strengths(factor, reach))
            is_news &= ~((seen - chance < SEEN_HERE * strengths) & (chance < strengths / 2))
        if self.model.drivers:
            inverse = np.linalg.inv(self.model.estimate.spectrum(midpoint_frequencies(16) / factor)).astype(complex)
            is_news &= ~(for_slower(upper(squared_coherence(inverse).mean(axis=0))) >= FORESEEN * strengths)
        return is_news

    def share_a_driver(self, pairs: Collection[frozenset[str]]) -> Flags:
        reached = [set(names) for names in self.model.drivers.reached.values()] if self.model.drivers else []
        return np.array([any(pair <= names for names in reached) for pair in pairs], bool)

    def completed(self, linked: Flags, timed: Flags, steps: float) -> pd.DataFrame:
        """With what depends on which rows are `linked`. Durations are in steps of the finest series."""
        table, space = self.table, self.model.space
        flags = np.zeros(len(space.pairs), bool)
        flags[table.index] = linked
        sizes = self.strengths.overall * flags
        timed = timed & (table["strength"] >= NEGLIGIBLE).to_numpy()
        timing = timing_of(self.partial, table.index[timed].to_numpy())
        side, delays = np.zeros(len(table), np.intp), np.full((3, len(table)), np.nan)
        side[timed] = timing.side
        delays[:, timed] = np.where(timing.side, [timing.delay, timing.low, timing.high], np.nan) * steps
        # A delay turns a link's phase, so that no sign dominates. At that delay it has one.
        signs, led = np.zeros(len(table), int), np.flatnonzero(side)
        if len(led):
            by_delay = self.partial.between_news(table.index[led].to_numpy())
            highest, lowest = by_delay.max(axis=1), -by_delay.min(axis=1)
            signs[led] = np.select([highest > 2 * lowest, lowest > 2 * highest], [1, -1], 0)
        leaders = [(None, a, b)[which] for which, (a, b) in zip(side, pairs_in(table), strict=True)]
        return table.assign(
            linked=linked,
            main=main_links(sizes, self.strengths.network_coherence)[table.index] | (table["rule"] == "forced"),
            is_shortcut=(sizes < detours(sizes))[table.index],
            strength=table["strength"] * linked,
            sign=table["sign"] * linked,
            delay_sign=signs,
            peak_period=table["peak_period"] * steps,
            leader=pd.Series(leaders, table.index, object),
            delay=delays[0],
            delay_low=delays[1],
            delay_high=delays[2],
        )


@dataclass(frozen=True, eq=False)
class _Delayed:
    """Each absent pair's largest partial correlation at a delay beyond the model's lag."""

    correlations: Floats
    p_values: Floats
    bounds: Floats
    linked: Flags
    signs: np.ndarray  # where they are, in words; empty without any

    @classmethod
    def of(cls, model: Model, partial: PartialCorrelations, is_wanted: bool) -> Self:
        pairs, tries = np.arange(len(partial.values)), 2 * (partial.reach - partial.order) * is_wanted
        peaks = np.abs(partial.beyond / partial.errors).argmax(axis=1)
        correlations, errors = partial.beyond[pairs, peaks], partial.errors[pairs, peaks]
        p_values = peak_p_values(correlations / errors, tries)
        bounds = np.minimum((np.abs(correlations) + CONFIDENT * errors) ** 2, 1)
        is_free = model.space.constraints(model.moments)[1] & model.estimate.absent
        linked = model.finds_delays & is_free & (p_values < FALSE_DELAY / len(pairs)) & (correlations**2 >= NEGLIGIBLE)
        signs, delays = np.full(len(pairs), "", object), np.abs(partial.delays(pairs)[pairs, peaks])
        for pair in np.flatnonzero((p_values < SIGNS) & (bounds >= NEGLIGIBLE)):
            signs[pair] = f"at a delay of {duration(delays[pair], model.prepared.step)}"
        return cls(correlations, p_values, bounds, linked, signs)

    def added_to(self, strengths: Strengths) -> Strengths:
        """A link at one delay is equally strong at every frequency."""
        sizes = {
            name: np.where(
                self.linked, np.maximum(self.correlations**2, getattr(strengths, name)), getattr(strengths, name)
            )
            for name in ("overall", "slow", "fast", "coherence", "network_coherence")
        }
        return replace(strengths, **sizes, sign=np.where(self.linked, np.sign(self.correlations), strengths.sign))


def unknown_pairs(space: GraphSpace, known: Collection[frozenset[str]]) -> pd.DataFrame:
    """Rows for the pairs that no model holds, since their channels share no time."""
    count = len(space.pairs)
    table = space.table(
        **dict.fromkeys(["main", "approximate"], False),
        **dict.fromkeys(["strength", "strength_slow", "strength_fast", "strongest"], 0.0),
        **dict.fromkeys(["signs", "noise_in", "common_effect", "explained_by"], ""),
        **{name: [()] * count for name in ("through", "cautions", "episodes")},
        **{name: pd.Series([None] * count, dtype=object) for name in ("scale", "strongest_scale", "leader")},
        verdict="undecided",
        sign=0,
        delay_sign=0,
    )
    return table[[frozenset(pair) not in known for pair in pairs_in(table)]]


def partial_correlations(model: Model, longest: int | None = None) -> PartialCorrelations:
    polynomial = (complete_fit(model, Work()) or model.estimate).polynomial
    return PartialCorrelations.of(model.filtered, polynomial, longest)


def complete_fit(model: Model, work: Work) -> DualPoint | None:
    """The model with every edge, which the tests rest on. A penalised fit may have too few rows for it."""
    moments = model.moments.shortened(model.estimate.order)
    if moments.samples < len(moments.matrix) + moments.channel_count:
        return None
    dual = dual_of(moments, work)
    return dual.at(dual.layout.zeros())


def _tests(
    model: Model, complete: DualPoint | None, partial: PartialCorrelations, work: Work, is_finest: bool
) -> tuple[Significance, Floats, Flags]:
    """Each pair's test, what flipping it does to the score, and whether that is approximate."""
    shares, unknown = model.moments.pair_share, np.full(len(model.estimate.absent), np.nan)
    if links := model.link_estimates(work):
        # How much more the products of two channels vary than those of Gaussian noise without gaps would.
        near = partial.errors[:, partial.reach - model.lag : partial.reach + model.lag + 1]
        overlap = upper(np.outer(shares.diagonal(), shares.diagonal())) / upper(shares).clip(1e-9) ** 2
        inflation = np.maximum(np.square(near).mean(axis=1) * partial.rows * overlap, 1)
        return significance_of_links(links, inflation, model.estimate), links.score_changes, np.isnan(unknown)
    if complete is None:
        return Significance(unknown, unknown), unknown, np.isnan(unknown)
    tests = significance(complete, model.series, model.samples_used, upper(shares))
    work.tick()
    if is_finest:
        return tests, *model.score_changes(complete, Work(work.on_tick))
    # A slower step may hold too few events to confirm all of an edge's coefficients, but enough for its largest.
    prompt = np.abs(partial.values / partial.errors)[:, partial.reach - 1 : partial.reach + 2].max(axis=1)
    p_values = combined(tests.p_values, peak_p_values(prompt, 3), np.ones(len(prompt), np.intp))
    return replace(tests, p_values=p_values), unknown, np.isnan(unknown)


def _cautions(model: Model, complete: DualPoint | None, changes: Floats, spikes: Flags) -> dict[str, Any]:
    """The columns that say how an edge, or its absence, can mislead."""
    prepared, absent, ends, strengths = model.series, model.estimate.absent, model.samples_used, model.strengths
    explained = [model.explained_edges.get(pair, "") for pair in model.space.pairs]
    prices = cautions.edge_prices(model)
    effects = cautions.common_effects(strengths, prices)
    noisy, episodes = np.full(len(absent), cautions.NOBODY), {}
    if complete is not None and model.drivers is None and not model.explained_edges:
        noisy = cautions.noisy_neighbours(complete, strengths.overall, prices)
    for pair, cause in enumerate(explained):
        if cause.startswith(NOISE_IN) and not absent[pair]:
            noisy[pair] = model.space.names.index(cause.removeprefix(NOISE_IN))
    if complete is not None:
        episodes = cautions.episodes(complete, prepared, ends, spikes, absent & ~(changes <= 0), prices)
    is_part = np.array([is_total_and_part(*pair) for pair in model.space.pairs]) & ~absent
    raised = {
        "part": is_part,
        "derived": (strengths.overall > cautions.DERIVED) & ~is_part,
        "episodes": np.isin(np.arange(len(absent)), list(episodes)),
        "common_effect": effects != cautions.NOBODY,
        "noise": noisy != cautions.NOBODY,
        "drivers": (np.array(explained) == DRIVERS) & ~absent,
    }
    names, pairs = np.array([*model.space.names, ""], object), range(len(absent))
    return {
        "cautions": [tuple(name for name in raised if raised[name][pair]) for pair in pairs],
        "explained_by": explained,
        "noise_in": names[noisy],
        "common_effect": names[effects],
        "episodes": [_labels(prepared, episodes[pair]) if pair in episodes else () for pair in pairs],
    }


def _with_signs_in_spikes(table: pd.DataFrame, model: Model, spikes: Flags, reach: int) -> pd.DataFrame:
    """The tests give spikes little weight. So they cannot bound a link that shows in those."""
    found = {pair: "in their spikes" for pair, episodes in table["episodes"].items() if episodes}
    is_moved_alike = upper(np.equal.outer(model.filtered.shifts, model.filtered.shifts))
    for pair, delay in cautions.echoes(model.series, spikes, reach).items():
        if is_moved_alike[pair]:
            found[pair] = f"in their spikes, at a delay of {duration(delay, model.prepared.step)}"
        else:
            found[pair] = "in their spikes, at a delay"
    signs = pd.Series(found, dtype=object).reindex(table.index)
    return table.assign(signs=signs.fillna(table["signs"]), bound=table["bound"].mask(signs.notna()))


def _routes(matrix: Floats) -> list[list[int]]:
    """For each absent pair, the channels on the chain of edges between them with the largest product of strengths."""
    lengths = 1e-9 - np.log(matrix, where=matrix > 0, out=np.full_like(matrix, -np.inf))
    towards = dijkstra(lengths, return_predecessors=True)[1].tolist()
    routes = []
    for a, b in zip(*np.triu_indices(len(matrix), 1), strict=True):
        route, place = [], a
        while not matrix[a, b] and (place := towards[b][place]) >= 0 and place != b:
            route.append(int(place))
        routes.append(route)
    return routes


def _labels(prepared: Prepared, rows: Integers) -> tuple[str, ...]:
    if prepared.step is None:
        return tuple(f"row {row}" for row in prepared.index[rows])
    spelling = "%Y-%m-%d" if prepared.step >= pd.Timedelta(days=1) else "%Y-%m-%d %H:%M"
    return tuple(time.strftime(spelling) for time in prepared.index[rows])
