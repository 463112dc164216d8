"""Each kind of result as text for a terminal."""

import shlex
import textwrap
from dataclasses import replace
from functools import singledispatch
from typing import Any

import pandas as pd

from cigraph.analysis.recipe import option_words
from cigraph.cli.output import print_table, say
from cigraph.estimators.penalised.model import PenalisedModel, PenaltyPath
from cigraph.evidence.variance import ExplainedVariance
from cigraph.model.base import Model
from cigraph.model.ranking import Ranking
from cigraph.portfolio.result import Portfolio
from cigraph.settings.ranking import CRITERIA, RankSettings
from cigraph.stability.batch import Batch
from cigraph.stability.bootstrap import Bootstrap
from cigraph.stability.checks import Checks
from cigraph.stability.comparison import Comparison
from cigraph.stability.levels import told_apart
from cigraph.stability.result import Finding
from cigraph.stability.rolling import Rolling
from cigraph.words import moment

MOST_VERDICTS, MOST_LINKS, MOST_PAIRS, MOST_SOURCES = 28, 40, 60, 10


@singledispatch
def print_result(result: Any, model: Any = None, all_pairs: bool = False, level: str = "channels") -> None:
    """`model` is the one to describe, if the result is a list of them."""
    raise NotImplementedError


@print_result.register
def _ranking(ranking: Ranking, model: Model, all_pairs: bool, level: str) -> None:
    name = CRITERIA[ranking.settings.criterion]
    table = ranking.table.reset_index().drop(columns=["log_likelihood", "certified"]).rename(columns={"score": name})
    if ranking.kind == "measured":  # no underlying network can be certified
        table["difference"] += ["" if listed.certified else " (fit not certified)" for listed in ranking]
    say(f"{ranking.status} Scored on {ranking.samples:,} rows.\n")
    print_table(table, **{name: ",.2f"}, delta=",.2f", weight=".2f")
    say("\n" + textwrap.fill(f"{ranking.reason} The rest describes {model.description}.".strip(), 110))
    _verdicts(model, all_pairs, level)


@print_result.register
def _model(result: Model, model: Model, all_pairs: bool, level: str) -> None:
    name = CRITERIA[getattr(result.settings, "criterion", "bic")]
    say(f"Lag {result.lag}, {result.parameters:,} parameters, {result.samples:,} rows. {result.how_obtained}")
    say(f"Log-likelihood {result.log_likelihood:,.2f}, {name} {result.score:,.2f}\n")
    _verdicts(result, all_pairs, level)


@print_result.register
def _penalised(result: PenalisedModel, *_: Any) -> None:
    say(f"{result.summary}\n")
    links = result.links.query("source != target").rename(columns={"strength": "size"})
    if len(links):
        print_table(links.head(MOST_LINKS), size=".3f")
    if len(links) > MOST_LINKS:
        say(f"... and {len(links) - MOST_LINKS:,} smaller links; --json lists them all.")


@print_result.register
def _path(path: PenaltyPath, model: PenalisedModel, *_: Any) -> None:
    _penalised(model)
    say()
    print_table(path.table.rename_axis("row").rename(lambda place: place + 1).reset_index(), score=",.1f")


@print_result.register
def _portfolio(portfolio: Portfolio, *_: Any) -> None:
    print_table(portfolio.weights.sort_values(ascending=False).reset_index(), weight=".2%")
    if portfolio.pegged:
        say(f"\n{portfolio.peg_note} Choose other assets with --channel.")
    say(f"\n{portfolio.summary}\n")
    print_table(portfolio.readable_table)


@print_result.register
def _bootstrap(result: Bootstrap, *_: Any) -> None:
    _opening(result)
    _pairs(result.table.drop(columns="rule"), inclusion=".0%")
    say(f"\nLow and high bound a 90% interval for the strength. {result.lag_sentence}")


@print_result.register
def _rolling(result: Rolling, *_: Any) -> None:
    _opening(result)
    strips = result.strengths[:, :: len(result.windows) // 60 + 1]
    marks = ["".join("#" if x > 0 else "." if x == 0 else "?" for x in strip) for strip in strips]
    _pairs(result.table.assign(windows=marks)[result.table["share"] > 0], share=".0%")
    span = f"from {moment(result.windows['start'].iloc[0])} to {moment(result.windows['end'].iloc[-1])}"
    say(f"\n# marks a window with the edge and ? one that was not recorded, {span}.")
    say("Pairs that never have an edge are not listed.")


@print_result.register
def _comparison(result: Comparison, *_: Any) -> None:
    _opening(result)
    table = result.table[result.table[[*result.columns("linked"), "differs"]].any(axis=1)]
    if result.settings.by is None:
        table = result.table.drop(columns=result.columns("correlation"))
    else:
        table = table.drop(columns=["main", "p_value", *result.columns("linked")])
        table = table.rename(columns=lambda name: name.replace("correlation", "r"))
    if len(table):
        _pairs(table, p_value=".2g", adjusted_p=".2g", **{f"r_{k + 1}": "+.2f" for k in range(len(result.names))})
    groups = zip(result.names, result.samples, strict=True)
    say("\n" + ", ".join(f"{k} is {name} ({count:,} rows)" for k, (name, count) in enumerate(groups, 1)) + ".")
    if result.settings.by is not None:
        say("r is the plain correlation. Pairs with no edge in any group are not listed.\n\nMean readings:")
        means = result.levels.groupby("channel", sort=False)["mean"]
        rows = [[channel, *told_apart(*values)] for channel, values in means]
        print_table(pd.DataFrame(rows, columns=["channel", *result.names]))


@print_result.register
def _checks(result: Checks, *_: Any) -> None:
    _opening(result)
    remedies = {step.check: step.remedy for step in result.steps}
    for row in result.table.itertuples():
        say(f"{row.check.capitalize()}: {row.verdict}. {row.finding}")
        if row.next_step:
            say(f"  Next step: {row.next_step}")
        if remedy := remedies.get(row.check):
            say(f"  As options: {_as_options(result.model, remedy.choices)}")
    say("\nTypical (root mean squared) forecast error on the held-out rows:")
    print_table(result.forecasts)


@print_result.register
def _batch(batch: Batch, *_: Any) -> None:
    say(f"{batch.summary}\n")
    print_table(batch.table)
    say()
    _pairs(batch.pairs[batch.pairs["share"] > 0], share=".0%")
    differing = [source for source in batch.most_unusual if source in set(batch.differences["source"])]
    if differing:
        say("\n" + "\n".join(map(batch.difference_in_words, differing[:MOST_SOURCES])))


@print_result.register
def _explained(explained: ExplainedVariance, *_: Any) -> None:
    say("\n" + textwrap.fill(explained.summary, 110) + "\n")
    table = explained.table.loc[:, explained.table.any()]
    print_table(table.reset_index(), **dict.fromkeys(table.select_dtypes(float), ".0%"))


def _as_options(model: Model, choices: dict[str, Any]) -> str:
    """All the options of the analysis, once these choices are made."""
    words = []
    for settings in (model.settings, model.prepared.settings):
        own = {name: value for name, value in (choices | {"top": RankSettings.top}).items() if name in settings.names()}
        words += option_words(replace(settings, **own))
    return shlex.join(words) or "none but the defaults"


def _opening(finding: Finding) -> None:
    say(f"{finding.summary}\nThis describes {finding.model.description}.\n")


def _verdicts(model: Model, all_pairs: bool, level: str) -> None:
    evidence = model.evidence.at(level)
    for text in (evidence.summary, model.drivers and model.drivers.summary, model.evidence.on_replicates):
        if text:
            say(textwrap.fill(text, 110) + "\n")
    pairs = evidence.table.sort_values("main", ascending=False, kind="stable")
    shown = pairs if all_pairs else pairs.head(MOST_VERDICTS)
    table = shown[["channel_a", "channel_b", "verdict", "strength", "score_change", "p_value", "rule"]]
    table.insert(3, "main", shown["main"].map({True: "yes", False: ""}))
    table.insert(5, "sign", shown["sign"].map({1: "+", -1: "-", 0: ""}))
    if len(model.scales) > 1:
        table.insert(6, "scale", shown["scale"].fillna(""))
    table["cautions"] = shown["cautions"].map(", ".join)
    print_table(_without_idle_rule(table), strength=".3f", score_change=",.1f", p_value=".2g")
    if len(shown) < len(pairs):
        say(f"... and {len(pairs) - len(shown):,} weaker pairs, which --pairs prints.")
    told = [row for row in shown.itertuples() if row.main or all_pairs]
    leads = [*map(evidence.wording.leading, told), *map(evidence.wording.facing, told)]
    if any(leads):
        say("\n" + "\n".join(filter(None, leads)))


def _pairs(table: pd.DataFrame, **formats: str) -> None:
    answers = {name: column.map({True: "yes", False: "no"}) for name, column in table.select_dtypes(bool).items()}
    formats = dict.fromkeys(table.select_dtypes(float), ".3f") | formats
    print_table(_without_idle_rule(table).assign(**answers).head(MOST_PAIRS), **formats)
    if len(table) > MOST_PAIRS:
        say(f"... and {len(table) - MOST_PAIRS:,} more pairs; --json lists them all.")


def _without_idle_rule(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="rule") if "rule" in table and (table["rule"] == "").all() else table
