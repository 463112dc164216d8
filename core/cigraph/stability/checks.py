"""Does the model fit? Whether its errors are white, whether it is stable, and how well it forecasts."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import DataError
from cigraph.model.autoregression.dual import dual_of, transition_of
from cigraph.model.base import Model
from cigraph.model.estimate import Refitter
from cigraph.numerics import Floats, one_blas_thread
from cigraph.progress import Progress, ProgressCallback
from cigraph.result import records
from cigraph.settings.stability import CheckSettings
from cigraph.stability.blocks import Blocks
from cigraph.stability.residuals import LEVEL, Whiteness, forecast_errors, preferably_complete, whiteness_of
from cigraph.stability.result import Finding
from cigraph.words import counted

SLOW_FADING = 1 / 20  # of the series, for a disturbance to halve
SLIGHT_LOSS = 1.02  # as a ratio of forecast errors
FORECASTERS = ["graph", "complete", "last_value"]
VERDICTS = ("good", "fair", "poor")
QUESTIONS = {"errors": "Are the errors just noise?", "stability": "Is it stable?", "forecasts": "Does it forecast?"}


@dataclass(frozen=True)
class Remedy:
    action: str  # in the words of the dashboard's controls
    choices: dict[str, Any]  # the same, as keywords
    left_out: tuple[str, ...] = ()  # the channels that it gives up


@dataclass(frozen=True)
class NextStep:
    check: str
    remedy: Remedy | None  # None if nothing helped
    verdict: str  # of the check, after the remedy
    in_vain: tuple[str, ...]  # the actions that were tried first

    @property
    def sentence(self) -> str:
        if self.remedy:
            return f"{self.remedy.action}. That was tried, and makes this check {self.verdict}."
        tried = f"Of {counted(len(self.in_vain), 'likely change')}, none mends this without spoiling another check."
        return f"{tried if self.in_vain else 'No setting suggests itself.'} Open Solid edges, and rely only on those."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Checks(Finding):
    """`table` has a `verdict` (good, fair or poor), a `finding` and any `next_step` for each `check`."""

    whiteness: Whiteness
    largest_root: float  # below 1, a disturbance dies out
    forecasts: pd.DataFrame  # each channel's root mean squared error on the held-out rows, by each forecaster
    steps: tuple[NextStep, ...] = ()  # for the checks that failed
    cancelled: bool = False  # while next steps were being tried

    @property
    def heading(self) -> str:
        return "Does the model fit?"

    @property
    def verdicts(self) -> dict[str, str]:
        return dict(zip(self.table["check"], self.table["verdict"], strict=True))

    @property
    def questions(self) -> dict[str, str]:
        """Each check, in plain words."""
        return QUESTIONS

    @property
    def worst(self) -> str:
        """The check that did worst; of equals, the first."""
        return max(self.verdicts, key=lambda check: (VERDICTS.index(self.verdicts[check]), check in self.failed))

    @property
    def failed(self) -> list[str]:
        """Slight patterns in the errors are no failure, and forecasts that could not be tested are none either."""
        excused = ("errors", "forecasts") if self.forecasts.empty else ("errors",)
        failing = {check: VERDICTS[2:] if check in excused else VERDICTS[1:] for check in QUESTIONS}
        return [check for check, verdict in self.verdicts.items() if verdict in failing[check]]

    def with_step(self, step: NextStep) -> "Checks":
        sentences = self.table["next_step"].mask(self.table["check"] == step.check, step.sentence)
        return replace(self, steps=(*self.steps, step), table=self.table.assign(next_step=sentences))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "checks": records(self.table),
            "next_steps": {step.check: _as_lists(step.remedy.choices) for step in self.steps if step.remedy},
            "whiteness": _as_lists(asdict(self.whiteness)),
            "largest_root": self.largest_root,
            "forecasts": records(self.forecasts),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"checks": self.table, "forecasts": self.forecasts}


def _as_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _as_lists(item) for name, item in value.items()}
    return [_as_lists(item) for item in value] if isinstance(value, tuple) else value


@one_blas_thread()
def check(model: Model, settings: CheckSettings, progress: ProgressCallback) -> Checks:
    progress(Progress("Checking the model"))
    refitter = model.refitter("coefficients" if settings.same_graph else "graph")
    forecasts = _forecasts(model, refitter, settings.holdout, progress)
    whiteness, root = whiteness_of(model), _largest_root(model.filtered.unwhitened(model.estimate.polynomial))
    findings = {
        "errors": _on_whiteness(whiteness),
        "stability": _on_stability(root, len(model.prepared.values)),
        "forecasts": _on_forecasts(forecasts, settings.holdout),
    }
    table = pd.DataFrame([(name, *found) for name, found in findings.items()], columns=["check", "verdict", "finding"])
    table["next_step"] = ""
    summary = "The model passes all three checks."
    if (table["verdict"] != "good").any():
        poor = (table["verdict"] == "poor").any()
        summary = "The model misses something: read its graph with care." if poor else "The model fits fairly well."
    return Checks(
        model=model,
        settings=settings,
        summary=summary,
        table=table,
        whiteness=whiteness,
        largest_root=root,
        forecasts=forecasts,
    )


def _largest_root(polynomial: Floats) -> float:
    n, size = len(polynomial), polynomial.shape[1] - len(polynomial)
    if not size:
        return 0.0
    companion = np.eye(size, k=n)
    companion[-n:] = transition_of(polynomial)
    return float(np.abs(np.linalg.eigvals(companion)).max())


def _forecasts(model: Model, refitter: Refitter, holdout: float, progress: ProgressCallback) -> pd.DataFrame:
    filtered, n, order = model.filtered, len(model.space.names), model.estimate.order
    prepared, reach = filtered.aligned, max(order + filtered.order, 1)
    ends = prepared.sample_rows(reach)
    training, testing = np.split(ends, [round(len(ends) * (1 - holdout))])
    if len(training) < n * (order + 2) or len(testing) < 5:
        raise DataError("Too few rows to hold some out. Give a longer series, or choose fewer channels or a lower lag.")
    testing = preferably_complete(prepared, reach, testing)
    moments = Blocks.of(model.series, order, [training]).pooled()
    last_value = np.hstack([-np.eye(n), np.eye(n)])
    fits = refitter.refit(moments, progress), dual_of(moments).origin()
    forecasters = [*(filtered.unwhitened(fit.polynomial) for fit in fits), last_value]
    table = pd.DataFrame({"channel": prepared.channels})
    for name, polynomial in zip(FORECASTERS, forecasters, strict=True):
        squares = pd.DataFrame(forecast_errors(prepared, polynomial, testing) ** 2).where(prepared.observed[testing])
        table[name] = np.sqrt(squares.mean()) * prepared.scales
    return table[table["channel"].isin(model.channels) & (table["last_value"] > 0)].reset_index(drop=True)


def _on_whiteness(test: Whiteness) -> tuple[str, str]:
    if test.robust_p_value >= LEVEL:
        return "good", "What the model cannot predict looks like pure noise, as it should."
    earlier, later = test.largest_between
    largest = (
        f"The largest is a correlation of {test.largest_correlation:.2f} between {later} and "
        f"{'itself' if earlier == later else earlier} {counted(test.largest_at, 'step')} earlier."
    )
    if abs(test.largest_correlation) < test.clear_correlation:
        return "fair", f"Slight patterns remain in the model's errors. That is usual, and needs no step. {largest}"
    return "poor", f"Clear patterns remain in the model's errors. {largest}"


def _on_stability(root: float, rows: int) -> tuple[str, str]:
    if root >= 1:
        return "poor", "The model is unstable: a disturbance never dies out."
    half_life = math.ceil(math.log(0.5) / math.log(max(root, 0.5)))
    fading = f"a disturbance fades to half within {counted(half_life, 'step')}"
    if half_life > SLOW_FADING * rows:
        return "fair", f"The model is barely stable: {fading}, which is slow for a series of this length."
    return "good", f"The model is stable: {fading}."


def _on_forecasts(errors: pd.DataFrame, holdout: float) -> tuple[str, str]:
    if errors.empty:
        return "fair", "No channel changes in the held-out rows, so forecasts could not be tested."
    complete, last = (float(np.exp(np.log(errors["graph"] / errors[name]).mean())) for name in FORECASTERS[1:])
    verdict = "good"
    if last > SLIGHT_LOSS:
        verdict = "poor"
    elif complete > SLIGHT_LOSS:
        verdict = "fair"
    return verdict, (
        f"On the last {holdout:.0%} of the series, the graph's one-step errors are {_than(last)} those of repeating "
        f"the last value, and {_than(complete)} those of the model with every edge."
    )


def _than(ratio: float) -> str:
    if abs(ratio - 1) < 0.005:
        return "the same as"
    return f"{abs(ratio - 1):.0%} {'larger' if ratio > 1 else 'smaller'} than"
