"""What a lesson tells the class. Each sentence is worked out from what is on the screen, at every setting."""

from collections.abc import Mapping

import numpy as np

from cigraph.evidence.wording import CAUTIONS
from cigraph.experiments.fakes import Fake
from cigraph.experiments.lessons import Recovery, Tradeoff, Trial
from cigraph.experiments.slow import StepView
from cigraph.model.space import pair_list
from cigraph.numerics import Floats
from cigraph.words import counted


def on_chain(result: Trial, direct: Floats, chance: float) -> str:
    """`direct` is the measured curve of partial coherence, and `chance` the top of the grey band."""
    above, points = int(np.count_nonzero(direct > chance)), len(direct)
    if result.found.has_edge("Traffic", "Haze"):
        return (
            f"Now part of the link is direct: the solid blue curve is above the grey band of chance at {above} of its "
            f"{points} points, and the edge appears."
        )
    measured = "The solid blue curve stays in the grey band of chance."
    if above:
        measured = (
            f"The solid blue curve leaves the grey band at {above} of its {points} points, by up to "
            f"{direct.max() / chance:.1f} times the band's height. Chance alone leaves it at about one point in twenty."
        )
    return f"{measured} The model's dashed blue curve is zero, however high the orange one goes: no edge joins them."


def on_delay(static: Recovery, timed: Recovery) -> str:
    if static.is_exact and timed.is_exact:
        return "Without a delay, both graphs are right. Any delay breaks the one that ignores time."
    sentences = []
    if static.missed:
        missed = pair_list(static.missed)
        sentences.append(
            f"This hour's rain says nothing about this hour's water, so a graph without time misses {missed}."
        )
    if static.false:
        sentences.append("The river and the well share the earlier rain, so it joins them.")
    sentences.append("With the past, the graph is right." if timed.is_exact else f"With the past, {_faults(timed)}.")
    return " ".join(sentences)


def on_rows(recoveries: Mapping[int, Recovery], rows: int) -> str:
    shown = recoveries[rows]
    last_wrong = max((count for count, each in recoveries.items() if not each.is_exact), default=0)
    enough = min((count for count in recoveries if count > last_wrong), default=None)
    sentences = [f"With {rows:,} rows, {'the graph found is yours' if shown.is_exact else _faults(shown)}."]
    if shown.missed:
        sentences.append("A short series has too little evidence to pay for every real edge.")
    if shown.false:
        sentences.append("Chance can pass for an edge, above all in a short series.")
    if enough is None:
        sentences.append(f"Even {last_wrong:,} rows do not give your graph exactly.")
    elif not last_wrong:
        sentences.append("So it is at every length here.")
    elif shown.is_exact and rows < enough:
        sentences.append(f"That is partly luck: only from {enough:,} rows on does it stay right.")
    else:
        sentences.append(f"It is right from {enough:,} rows on.")
    return " ".join(sentences)


def on_edges(tradeoff: Tradeoff, edges: int) -> str:
    scores, shown = tradeoff.scores["score"], tradeoff.by_edges[edges]
    best = int(scores.idxmin())
    rule = "Every edge lowers the misfit, but BIC keeps only those worth their price."
    if edges == best:
        return f"{rule} It is lowest here, and {'this is the true graph' if shown.is_exact else _faults(shown)}."
    which = "The edges still left out would" if edges < best else "The extra edges do not"
    excess = f"BIC is {scores[edges] - scores[best]:,.0f} above its lowest, which is at {counted(best, 'edge')}"
    return f"{rule} {which} pay for themselves: {excess}."


def on_penalty(shown: Recovery) -> str:
    if shown.is_exact:
        return "At this penalty the false links have reached zero, and the true ones have only shrunk."
    if not shown.missed:
        return f"This penalty is too small: it leaves {counted(len(shown.false), 'false edge')}. Raise it."
    if not shown.false:
        return f"This penalty is too large: it has also removed {counted(len(shown.missed), 'true edge')}. Lower it."
    return f"At this penalty, {_faults(shown)}."


def on_fake(fake: Fake, size: float, fooled: Trial, cured: Trial) -> str:
    if not size:
        return "At size 0 there is no such cause, and nothing fakes an edge. Raise its size."
    if not fooled.found.has_edge("A", "B"):
        return f"At this size the cause is too small to fake an edge. Raise it. {fake.setting}"
    sentences = [fake.setting, fake.reason]
    if cured.found.has_edge("A", "B"):
        sentences.append("Here the remedy is not enough to remove that edge.")
    cautions = fooled.model.pairs.query("channel_a == 'A' and channel_b == 'B'")["cautions"].item()
    if fake.caution in cautions:
        sentences.append(f"The Graph page would warn: {CAUTIONS[fake.caution]}.")
    return " ".join(sentences)


def on_slow_link(views: Mapping[str, StepView], step: str) -> str:
    found = [name for name, view in views.items() if view.strength]
    if not found:
        return "With this much noise, even a year of readings shows the link at no step. Lower the noise."
    if step not in found:
        return f"At this step the noise hides what the well and the spring share. Choose a step of {found[0]}."
    sentence = f"Here the well and the spring are linked, with a strength of {views[step].strength:.2g}."
    if step == found[0] == next(iter(views)):
        return f"{sentence} Raise the noise, and this step will lose the link."
    return f"{sentence} A slower step drops most of the noise and keeps the spells, so the Graph page looks at several."


def _faults(recovery: Recovery) -> str:
    kinds = (("misses", recovery.missed), ("wrongly adds", recovery.false))
    return "the search " + " and ".join(f"{verb} {pair_list(pairs)}" for verb, pairs in kinds if pairs)
