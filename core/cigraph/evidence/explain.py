"""Every pair's verdict, from all the steps and delays that were examined."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cigraph.evidence.evidence import Evidence
from cigraph.evidence.grouped import at_each_level
from cigraph.evidence.one_step import NEGLIGIBLE, StepEvidence, partial_correlations, unknown_pairs
from cigraph.evidence.replicates import likely_replicates
from cigraph.evidence.significance import combined, false_discovery_rates
from cigraph.evidence.wording import Wording
from cigraph.model.base import Model
from cigraph.model.scales import scale_of
from cigraph.model.space import GraphSpace
from cigraph.numerics import one_blas_thread
from cigraph.preparation.sharing import shared_components
from cigraph.progress import Progress, ProgressCallback, silent
from cigraph.result import PAIR_COLUMNS, pairs_in
from cigraph.work import Work

FALSE_LINK = 0.05  # the risk of any false link at the slower steps together
LARGEST_P = 1e-3  # of a link that only a slower step shows
SIGNS = 0.01  # a pair with a smaller p-value anywhere is not called negligible
COLUMNS = [
    *PAIR_COLUMNS,
    *("verdict", "main", "strength", "scale", "leader", "delay", "delay_low", "delay_high", "delay_sign", "sign"),
    *("strength_slow", "strength_fast", "peak_period", "strongest_scale", "strongest", "correlation", "coherence"),
    *("score_change", "approximate", "p_value", "q_value", "bound", "signs", "through", "shared"),
    *("cautions", "noise_in", "common_effect", "episodes", "explained_by", "rule"),
]
BY_SCALE = [*PAIR_COLUMNS, "scale", "linked", "main", "strength", "sign", "p_value"]


@one_blas_thread()
def explain(model: Model, progress: ProgressCallback = silent) -> Evidence:
    work = Work(lambda: progress(Progress("Weighing the evidence for each pair")))
    steps = [_at_each_step(part, model, work) for part in model.parts or [model]]
    stack = pd.concat([table for tables, _ in steps for table in tables], ignore_index=True)
    table = _verdicts(stack)
    space = GraphSpace(model.all_channels, (), model.space.force, model.space.forbid)
    unknown = unknown_pairs(space, set(table["pair"]))
    table = pd.concat([table, unknown], ignore_index=True) if len(unknown) else table
    shared = {frozenset(pair): phrases for pair, phrases in shared_components(model.prepared).items()}
    table = table.assign(
        q_value=false_discovery_rates(table["p_value"].to_numpy()),
        shared=[shared.get(frozenset(pair), ()) for pair in pairs_in(table)],
    )
    table = table.sort_values(["strength", "bound"], ascending=False, kind="stable", ignore_index=True)
    adjusted = tuple(dict.fromkeys(map(model.prepared.catalogue.label_of, getattr(model.settings, "adjust", ()))))
    scales, reach = tuple(model.scales.values()), min(reach for _, reach in steps)
    wording = Wording(space.names, adjusted, model.prepared.step, scales, reach)
    evidence = Evidence(table[COLUMNS], stack[BY_SCALE], wording)
    replicates = likely_replicates(table, model.prepared.catalogue)
    return replace(evidence, levels=at_each_level(model, evidence, work), replicates=replicates)


@one_blas_thread()
def cross_correlation(model: Model, a: str, b: str) -> pd.DataFrame:
    scale = model.evidence.row(a, b).scale
    own = model.holding(a, b, scale=scale)
    partial = partial_correlations(own)
    pair = np.flatnonzero(own.space.flags([(a, b)]))
    steps = scale_of(own.prepared, model.prepared).steps * (1 if own.space.pairs[pair[0]][0] == a else -1)
    columns = {"correlation": partial.between_news(pair)[0], "chance": 1.96 * partial.errors[pair[0]]}
    delays = pd.Index(partial.delays(pair)[0] * steps, name="delay")
    return pd.DataFrame(columns, delays.astype(int) if float(steps).is_integer() else delays).sort_index()


def _at_each_step(model: Model, whole: Model, work: Work) -> tuple[list[pd.DataFrame], int]:
    """A table of the pairs at each step, finest first, and the longest delay that was examined."""
    own = StepEvidence.of(model, work, is_finest=True)
    slower = [StepEvidence.of(each, work, is_finest=False) for each in model.slower]
    largest_p = min(LARGEST_P, FALSE_LINK / max(sum(len(step.table) for step in slower), 1))
    tables = []
    seen, found, found_first = (set[frozenset[str]]() for _ in range(3))
    for step in (own, *slower):
        scale, table = scale_of(step.model.prepared, whole.prepared), step.table
        is_first, is_known = ~table["pair"].isin(seen), table["pair"].isin(found)
        is_news = is_first | own.leaves_room_for(step, scale.steps / scale_of(model.prepared, whole.prepared).steps)
        # Drivers are known too roughly in slow changes to tell a link from their work.
        is_sure = is_news & (table["p_value"] < largest_p) & ~own.share_a_driver(table["pair"])
        is_new = table["edge"] & ~is_known & (is_first | is_sure)
        linked = is_new | (table["edge"] & is_known)
        is_sign = (
            is_news & ~is_first & (table["p_value"] < SIGNS / max(len(slower), 1)) & (table["bound"] >= NEGLIGIBLE)
        )
        completed = step.completed(linked.to_numpy(), is_new.to_numpy(), scale.steps)
        # Sensor noise leaves shortcuts in a chain, and no underlying network is searched at a slower step to tell.
        may_be_noise = completed["is_shortcut"] & ~is_first & ~table["pair"].isin(found_first)
        tables.append(
            completed.assign(
                main=completed["main"] & ~may_be_noise,
                scale=scale.label,
                is_first=is_first,
                counts=is_first | (model.drivers is None),
                signs=table["signs"].mask(is_sign, f"at a step of {scale.words}"),
            )
        )
        seen.update(table["pair"])
        found.update(table["pair"][linked])
        found_first.update(table["pair"][linked & is_first])
    return tables, own.reach


def _verdicts(stack: pd.DataFrame) -> pd.DataFrame:
    """A pair is described at the finest step at which it is linked, or else at the finest that holds it."""
    pairs = pd.Series(pd.factorize(stack["pair"])[0])
    table = stack.loc[stack["linked"].groupby(pairs).idxmax()].reset_index(drop=True)
    strongest = stack.loc[stack["strength"].groupby(pairs).idxmax()].reset_index(drop=True)
    signs = stack.loc[(stack["signs"] != "").groupby(pairs).idxmax()].reset_index(drop=True)
    linked = table["linked"]

    # The series' own lags are the likeliest place for a link. The delays and the slower steps share the rest.
    own = stack["p_value"][stack["is_first"]].to_numpy()
    others = pd.concat([stack["p_value"].where(stack["counts"] & ~stack["is_first"]), stack["delay_p_value"]])
    others = others.groupby(np.tile(pairs, 2))
    is_negligible = (table["bound"] < NEGLIGIBLE) & (signs["signs"] == "")
    return table.assign(
        verdict=np.select([linked, is_negligible], ["linked", "negligible"], "undecided"),
        scale=table["scale"].astype(object).where(linked, None),
        strongest_scale=strongest["scale"].astype(object).where(linked, None),
        strongest=strongest["strength"],
        p_value=combined(own, others.min().to_numpy(), others.count().to_numpy()),
        bound=np.fmax(table["bound"], signs["bound"]).where(~linked),
        signs=signs["signs"].where(~linked, ""),
    )
