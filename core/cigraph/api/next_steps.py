"""A model's checks, with a next step for each that fails. A step is offered only once it has been tried, and helped."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from numpy.linalg import LinAlgError

from cigraph.api.penalised import fit_multiperiod
from cigraph.api.ranking import fit_graph, rank_graphs
from cigraph.errors import Cancelled, DataError
from cigraph.model.base import Model
from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.ranking import FitSettings, RankSettings
from cigraph.settings.stability import CheckSettings
from cigraph.stability.checks import VERDICTS, Checks, NextStep, Remedy, check
from cigraph.stability.remedies import leaving_out, remedies_for

MOST_ROUNDS = 3  # of leaving channels out: a pattern can move on to the next one


class _Stopped(Exception):
    """Unlike `Cancelled`, this passes through a trial's search, which would otherwise return its best so far."""


def check_with_steps(model: Model, settings: CheckSettings, progress: ProgressCallback) -> Checks:
    """The verdicts are reported before the trials begin, and are returned if those are cancelled."""
    checks = check(model, settings, progress)
    if not settings.next_steps:
        return checks
    trials = _Trials(checks, progress)
    try:
        for name in checks.failed:
            trials.add_step(name)
    except _Stopped:
        return replace(trials.checks, cancelled=True)
    return trials.checks


class _Trials:
    def __init__(self, checks: Checks, progress: ProgressCallback) -> None:
        self.checks, self.progress = checks, progress
        self.outcomes: dict[str, Checks | None] = {}  # by action; None if the settings do not suit the series

    def add_step(self, name: str) -> None:
        tried: list[str] = []
        step = None
        for remedy, outcome in self._attempts(name):
            if outcome is not None and self._helps(name, outcome):
                step = NextStep(name, remedy, outcome.verdicts[name], tuple(tried))
                break
            tried.append(remedy.action)
        step = step or NextStep(name, None, self.checks.verdicts[name], tuple(tried))
        self.checks = self.checks.with_step(step)

    def _attempts(self, name: str) -> Iterator[tuple[Remedy, Checks | None]]:
        earlier = [step.remedy for step in self.checks.steps if step.remedy]  # one step for two checks is simplest
        for remedy in [*earlier, *remedies_for(self.checks, name)]:
            yield remedy, self._outcome(remedy)
        latest: Checks | None = self.checks
        left_out: tuple[str, ...] = ()
        for _ in range(MOST_ROUNDS):
            fewer = None if latest is None else leaving_out(self.checks.model, latest, name, left_out)
            if fewer is None:
                return
            latest, left_out = self._outcome(fewer), fewer.left_out
            yield fewer, latest

    def _helps(self, name: str, outcome: Checks) -> bool:
        before, after = self.checks.verdicts, outcome.verdicts
        spoils_another = any(after[other] == "poor" != before[other] for other in before)
        return VERDICTS.index(after[name]) < VERDICTS.index(before[name]) and not spoils_another

    def _outcome(self, remedy: Remedy) -> Checks | None:
        def report(_: Progress | None = None) -> None:
            try:
                self.progress(Progress(f"Trying a next step: {remedy.action}", None, self.checks))
            except Cancelled:
                raise _Stopped from None

        if remedy.action not in self.outcomes:
            report()
            model, settings = self.checks.model, self.checks.settings
            assert isinstance(settings, CheckSettings)
            try:
                self.outcomes[remedy.action] = check(_estimated_again(model, remedy.choices, report), settings, report)
            except (DataError, LinAlgError):
                self.outcomes[remedy.action] = None
        return self.outcomes[remedy.action]


def _estimated_again(model: Model, choices: dict[str, Any], progress: ProgressCallback) -> Model:
    table, options = model.prepared.table, model.prepared.settings.changed() | vars(model.settings) | choices
    if isinstance(model.settings, RankSettings):
        options["top"] = 1
        return rank_graphs(table, progress=progress, **options).best
    estimate = fit_graph if isinstance(model.settings, FitSettings) else fit_multiperiod
    return estimate(table, progress=progress, **options)
