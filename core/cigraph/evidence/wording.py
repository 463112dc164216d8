"""The evidence in plain sentences. Channel names pass through as they are: whoever shows the text escapes it."""

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cigraph.errors import short_list
from cigraph.evidence.one_step import NEGLIGIBLE
from cigraph.model.drivers import DRIVERS
from cigraph.model.scales import Scale, duration
from cigraph.model.space import pair_list
from cigraph.model.strengths import SLOW_STEPS
from cigraph.result import pairs_in
from cigraph.words import counted

RELATED = 0.05  # the mean squared coherence, or squared correlation, from which two channels visibly move together
GRADES = ((0.25, "strong"), (0.05, "moderate"), (0.0, "weak"))
COMPASS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
CAUTIONS = {
    "part": "a total and its part",
    "derived": "one channel may be computed from the other",
    "episodes": "linked only during a few episodes",
    "common_effect": "linked only once a third channel is held fixed",
    "noise": "could be sensor noise in a third channel",
    "drivers": "could be the work of common drivers",
}
RULES = {"forced": "(Forced by you, so not a finding) ", "forbidden": "(Forbidden by you) "}


@dataclass(frozen=True)
class Wording:
    channels: tuple[str, ...]
    adjusted: tuple[str, ...]
    step: pd.Timedelta | None
    scales: tuple[Scale, ...]  # those that were examined, finest first
    reach: int  # the longest delay that was examined, in steps
    noun: str = "channels"  # what `channels` holds, if some are groups

    def sentence(self, row: Any) -> str:
        """The verdict on one row of the pair table, then its doubts, if any."""
        both = f"{row.channel_a} and {row.channel_b}"
        rule = RULES.get(row.rule, "")
        if math.isnan(row.correlation):
            return f"{rule}{both} were never recorded at the same time, so nothing is known about their link."
        verdict = {"linked": self._linked, "negligible": self._negligible, "undecided": _undecided}[row.verdict]
        doubts = "; ".join(self._doubts(row))
        sentences = [
            verdict(row, both),
            self.facing(row) or _chiefly(row),
            self.leading(row),
            _explained(row),
            _shared(row),
        ]
        return rule + " ".join(filter(None, sentences)) + (f" Caution: {doubts}." if doubts else "")

    @property
    def coverage(self) -> str:
        """The steps and delays that were examined."""
        first, last = self.scales[0].words, self.scales[-1].words
        steps = f"a step of {first}" if first == last else f"steps of {first} to {last}"
        return f"{steps} and delays of up to {self.duration(self.reach)}"

    def leading(self, row: Any) -> str:
        """Which channel leads, and by how long; empty if that is not clear."""
        if not isinstance(row.leader, str):
            return ""
        follower = row.channel_b if row.leader == row.channel_a else row.channel_a
        low, delay, high = map(self.duration, (row.delay_low, row.delay, row.delay_high))
        if not row.delay_low:
            return f"{row.leader} leads {follower}, by {delay} or less."
        return f"{row.leader} leads {follower} by about {delay}" + ("." if low == high else f" ({low} to {high}).")

    def facing(self, row: Any) -> str:
        """For a link with a direction such as the wind's, where that points when the other channel is highest."""
        bearing = getattr(row, "bearing", math.nan)
        if math.isnan(bearing):
            return ""
        point = COMPASS[round(bearing / 45) % len(COMPASS)]
        degrees = round(bearing / 10) * 10 % 360
        return f"All else being equal, {row.chiefly[1]} is highest in winds from the {point} (about {degrees}°)."

    def headline(self, table: pd.DataFrame) -> str:
        linked = table[table["verdict"] == "linked"]
        count = self._count(table, linked)
        if rules := rules_in_words(table):
            count = f"{count.removesuffix('.')}; y{rules[1:]}"
        return " ".join([count, *self._strongest(linked)])

    def summary(self, table: pd.DataFrame) -> str:
        negligible, undecided = (table[table["verdict"] == verdict] for verdict in ("negligible", "undecided"))
        sentences, parts = [self.headline(table)], []
        if len(negligible):
            parts.append(f"{_pairs(len(negligible))} no direct link above {NEGLIGIBLE}")
        if len(undecided):
            parts.append(f"{_pairs(len(undecided))} no edge, though a link cannot be ruled out")
        if parts:
            sentences.append("; ".join(parts) + ".")
        if doubtful := sum(bool(set(cautions) - {"part"}) for cautions in table["cautions"]):
            sentences.append(f"{_pairs(doubtful)} a caution, and no link proves a cause.")
        else:
            sentences.append("A link is not a cause: something that was not measured can make one.")
        return " ".join(sentences)

    def _strongest(self, linked: pd.DataFrame) -> list[str]:
        """A total and its part are linked by definition, which is no finding."""
        findings = linked.loc[["part" not in cautions for cautions in linked["cautions"]]]
        parts = len(linked) - len(findings)
        aside = f"{counted(parts, 'link')} between a total and its part"
        if findings.empty:
            return [f"There is only what their definitions give: {aside}."] if parts else []
        shown = findings[findings["main"]] if findings["main"].any() else findings
        strongest = short_list(self._with_strength(row) for row in shown[:3].itertuples())
        subject = "link is" if len(findings) == 1 else "strongest is" if len(shown) == 1 else "strongest links are"
        return [f"On a scale of 0 to 1, the {subject} {strongest}{f', leaving aside {aside}' if parts else ''}."]

    def _count(self, table: pd.DataFrame, linked: pd.DataFrame) -> str:
        held = f", after adjusting for {short_list(self.adjusted)}" if self.adjusted else ""
        unearned = int(((linked["score_change"] < -0.01) & ~linked["approximate"]).sum())
        if len(table) == 1:
            if unearned:
                return f"This model links the two {self.noun}{held}, but it scores better without the link."
            return f"The two {self.noun} are {'not ' if linked.empty else ''}directly linked{held}."
        found = f"{len(linked):,} of {len(table):,} pairs of {self.noun} {'is' if len(linked) == 1 else 'are'}"
        if unearned:
            return f"{found} linked in this model{held}, but it scores better without {unearned} of them."
        main = int(linked["main"].sum())
        if 0 < main < len(linked):
            have = (
                f"{main:,} of {len(table):,} pairs of {self.noun} {'has' if main == 1 else 'have'} a main direct link"
            )
            return f"{have}{held}, and {len(linked) - main:,} more a fainter one."
        return f"{found} directly linked{held}{', but only faintly' if main < len(linked) else ''}."

    def duration(self, steps: float) -> str:
        return duration(steps, self.step)

    def scale(self, label: str) -> Scale:
        return next(scale for scale in self.scales if scale.label == label)

    def _with_strength(self, row: Any) -> str:
        slower = "" if row.scale == self.scales[0].label else f" at a step of {self.scale(row.scale).words}"
        return f"{row.channel_a}–{row.channel_b} ({row.strength:.2g}{slower}{', forced' if row.rule else ''})"

    def _negligible(self, row: Any, both: str) -> str:
        limit = f"any direct link is weaker than {NEGLIGIBLE} on a scale of 0 to 1, and none showed at {self.coverage}"
        if row.through and max(row.coherence, row.correlation**2) >= RELATED and not row.explained_by:
            return f"{both} move together, but only through other channels, chiefly {short_list(row.through)}: {limit}."
        return f"{both} have no direct link worth mentioning: {limit}."

    def _linked(self, row: Any, both: str) -> str:
        grade = next(word for least, word in GRADES if row.strength >= least)
        text = f"{both} have a {grade} direct link (strength {row.strength:.2g} on a scale of 0 to 1)"
        scale = self.scale(row.scale)
        period = self.duration(SLOW_STEPS * scale.steps)
        if scale != self.scales[0]:
            text += f" at a step of {scale.words}"
        if row.strongest > 2 * row.strength:
            text += f", which grows to {row.strongest:.2g} at a step of {self.scale(row.strongest_scale).words}"
        elif row.strength_slow > 2 * row.strength_fast:
            text += f", strongest in changes slower than {period} ({row.strength_slow:.2g})"
        elif row.strength_fast > 2 * row.strength_slow:
            text += f", mostly in changes faster than {period}"
        if row.sign:
            held = "with the other channels held fixed, " if len(self.channels + self.adjusted) > 2 else ""
            text += f": {held}{'they rise and fall together' if row.sign > 0 else 'one rises as the other falls'}"
        if row.sign * row.correlation < -0.1:
            text += f", although their ordinary correlation is {row.correlation:+.2f}"
        return text + "."

    def _doubts(self, row: Any) -> list[str]:
        reasons = {
            "part": "one is a part of the other, so they are linked by definition",
            "derived": "one may be computed from the other, or both may measure the same thing",
            "episodes": f"they are linked only in {len(row.episodes)} episodes ({short_list(row.episodes, 4)})",
            "common_effect": f"they are linked only once {row.common_effect} is held fixed, which both may feed",
            "noise": f"the link could be sensor noise in {row.noise_in}",
            "drivers": "common drivers could make the link, and the underlying network does without it",
        }
        doubts = [reasons[caution] for caution in row.cautions]
        if row.score_change < -0.01 and not row.approximate:
            change = "without" if row.verdict == "linked" else "with"
            doubts.append(f"the graph scores {-row.score_change:,.1f} points better {change} this edge")
        elif row.verdict == "linked" and row.q_value > 0.05:
            doubts.append(f"a robust test does not confirm the link (p = {row.p_value:.2g})")
        return doubts


def _chiefly(row: Any) -> str:
    pair = getattr(row, "chiefly", ())
    return f"Among their channels, it is clearest between {pair[0]} and {pair[1]}." if pair else ""


def _explained(row: Any) -> str:
    if not row.explained_by or row.verdict == "linked":
        return ""
    verb = "account" if row.explained_by == DRIVERS else "accounts"
    return f"Their readings are linked, but {row.explained_by} {verb} for that."


def _shared(row: Any) -> str:
    if not row.shared:
        return ""
    also, were = "also " if row.verdict == "linked" else "", "were" if len(row.shared) > 1 else "was"
    return f"They {also}share {short_list(row.shared)}, which {were} taken out first."


def _undecided(row: Any, both: str) -> str:
    if row.signs or row.q_value < 0.05:
        reason = f"the data show signs of a link {row.signs}".strip()
    elif math.isnan(row.bound):
        reason = "the rows are too few to test for a link"
    else:
        reason = "the data are too few to rule one out"
    limit = "" if math.isnan(row.bound) else f", with a strength of up to {row.bound:.2g}"
    return f"The graph has no edge between {both}, but {reason}{limit}."


def rules_in_words(table: pd.DataFrame) -> str:
    """Which of a table's pairs the user has fixed; empty if none."""
    parts = [
        f"{verb} {pair_list(pairs_in(table[table['rule'] == rule]))}"
        for rule, verb in (("forced", "forced"), ("forbidden", "forbade"))
        if (table["rule"] == rule).any()
    ]
    return f"You {' and '.join(parts)}." if parts else ""


def _pairs(count: int) -> str:
    return "1 pair has" if count == 1 else f"{count:,} pairs have"
