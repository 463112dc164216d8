"""The changes of settings that may mend a failed check, likeliest first, in the words of the dashboard's controls."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cigraph.errors import short_list
from cigraph.model.base import Model
from cigraph.model.scores import samples_needed
from cigraph.preparation.prepared import Prepared
from cigraph.settings.penalised import MAX_PERIODS
from cigraph.settings.ranking import LARGEST_LAG
from cigraph.stability.checks import SLIGHT_LOSS, Checks, Remedy
from cigraph.words import moment

SLOW = 0.9  # a channel's correlation with its last value
FEWEST_ROWS = 90  # that a longer step or a shorter span must leave


def remedies_for(checks: Checks, check: str) -> Iterator[Remedy]:
    model = checks.model
    yield from _usual_settings(model)
    if check == "errors":
        yield from _for_errors(checks)
    elif check == "stability":
        persistence = _persistence(model.prepared)
        slow = [name for name in model.space.names if persistence[name] >= min(SLOW, max(persistence.values()))]
        yield from _changes_of(model, slow)
    else:
        yield from _for_forecasts(checks)


def leaving_out(model: Model, checks: Checks, check: str, earlier: Sequence[str] = ()) -> Remedy | None:
    """The last resort: `model` without the channels that fail in `checks`, which is a trial without the `earlier`."""
    if check == "errors":
        culprits = list(checks.whiteness.patterned)
    elif check == "stability":
        persistence = _persistence(checks.model.prepared)
        culprits = [max(persistence, key=persistence.__getitem__)]
    else:
        culprits = _badly_forecast(checks)
    prepared, column_of = model.prepared, dict(model.prepared.made_from)
    culprits = list(dict.fromkeys([*earlier, *(column_of.get(name, name) for name in culprits)]))
    columns = prepared.settings.channels or [str(name) for name in prepared.table.select_dtypes("number")]
    kept = tuple(name for name in columns if name not in culprits)
    if len(culprits) == len(earlier) or len(set(model.channels) - set(culprits)) < max(2, len(model.channels) / 3):
        return None
    return Remedy(f"Leave {short_list(culprits, 4)} out of Channels", {"channels": kept}, tuple(culprits))


def _usual_settings(model: Model) -> Iterator[Remedy]:
    """What the user has turned off or ruled out."""
    preparation, own = model.prepared.settings.changed(), model.settings.changed()
    switches = {name: not value for name, value in preparation.items() if isinstance(value, bool)}
    if switches:
        yield Remedy("Turn the usual preparation back on", switches)
    for name, label in (("lags", "Lags"), ("periods", "Periods")):
        if name in own:
            yield Remedy(f"Set {label} to auto", {name: "auto"})
    for name in own.keys() & {"forbid", "absent"}:
        yield Remedy("Allow the edges that were ruled out", {name: ()})


def _for_errors(checks: Checks) -> Iterator[Remedy]:
    model, test = checks.model, checks.whiteness
    prepared, (earlier, later) = model.prepared, test.largest_between
    reach = max(lag for lag, size in enumerate(test.largest_by_lag, 1) if size >= test.clear_correlation)
    if test.largest_at <= model.lag and earlier != later:
        yield from _more_edges(model)
    for lag in dict.fromkeys([test.largest_at, reach, 2 * reach]):
        if lag > model.lag and model.samples >= 2 * samples_needed(len(model.space.names), lag):
            yield from _at_lag(model, lag)
    if earlier == later and test.largest_at > max(model.lag, 2) and test.largest_correlation > 0:
        yield Remedy(f"Remove another cycle, of {test.largest_at} rows", {"cycle_length": test.largest_at})
    if test.largest_at > 1 and prepared.settings.resample is None and _enough(model, 1 / test.largest_at):
        yield Remedy(f"Average to a step of {test.largest_at} rows", {"resample": str(test.largest_at)})


def _for_forecasts(checks: Checks) -> Iterator[Remedy]:
    if checks.verdicts["forecasts"] == "poor":
        yield from _changes_of(checks.model, _badly_forecast(checks))
        yield from _at_lag(checks.model, checks.model.lag + 1)
        yield from _later_spans(checks.model)
    yield from _more_edges(checks.model)


def _later_spans(model: Model) -> Iterator[Remedy]:
    """For a series that has changed its ways."""
    index = model.prepared.index
    for share in (0.5, 0.2):
        start = index[round(len(index) * (1 - share))]
        if isinstance(start, pd.Timestamp) and index[-1] - index[0] > pd.Timedelta(days=30):
            start = start.normalize()
        if _enough(model, share):
            first = moment(start).removeprefix("row ")
            yield Remedy(f"Set From to {first}", {"start": first})


def _enough(model: Model, share: float) -> bool:
    return share * model.samples >= max(FEWEST_ROWS, samples_needed(len(model.space.names), 2))


def _badly_forecast(checks: Checks) -> list[str]:
    errors = checks.forecasts
    rival = "last_value" if checks.verdicts["forecasts"] == "poor" else "complete"
    return list(errors["channel"][errors["graph"] > SLIGHT_LOSS**2 * errors[rival]])


def _persistence(prepared: Prepared) -> dict[str, float]:
    values = prepared.values
    correlations = (values[1:] * values[:-1]).sum(axis=0) / (values**2).sum(axis=0)
    return dict(zip(prepared.channels, np.abs(correlations).tolist(), strict=True))


def _changes_of(model: Model, channels: Sequence[str]) -> Iterator[Remedy]:
    settings = model.prepared.settings
    if 0 < len(channels) < len(model.space.names):
        transforms = dict(settings.transforms) | dict.fromkeys(channels, "difference")
        action = f"Set the transform of {short_list(channels, 4)} to Change from row to row"
        yield Remedy(action, {"transforms": tuple(transforms.items())})
    if settings.transform != "difference":
        choices = {"transform": "difference", "transforms": ()}
        yield Remedy("Set the transform for all channels to Change from row to row", choices)


def _at_lag(model: Model, lag: int) -> Iterator[Remedy]:
    """That lag alone: offered a range, the criterion would choose as it did before."""
    names = model.settings.names()
    if "periods" in names and lag < MAX_PERIODS:
        yield Remedy(f"Set Periods to {lag + 1}", {"periods": lag + 1})
    elif "periods" not in names and lag <= LARGEST_LAG:
        choices: dict[str, Any] = {"lags": str(lag)} if "lags" in names else {"lag": lag}
        yield Remedy(f"Set Lags to {lag}", choices)


def _more_edges(model: Model) -> Iterator[Remedy]:
    if getattr(model.settings, "criterion", None) == "bic" and "lags" in model.settings.names():
        yield Remedy("Set Criterion to AIC", {"criterion": "aic"})
    if "lambda1" in model.settings.changed():
        yield Remedy("Let the penalty be chosen", {"lambda1": "auto"})
