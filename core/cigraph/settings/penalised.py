"""Choices for the penalised multiperiod estimator."""

from dataclasses import dataclass
from typing import Literal

from cigraph.settings.base import option
from cigraph.settings.ranking import AdjustSettings

MAX_PERIODS = 50


@dataclass(frozen=True, kw_only=True)
class PenalisedSettings(AdjustSettings):
    periods: Literal["auto"] | int = option(
        "auto",
        "Consecutive rows in the model: 1 gives same-time links only, 3 adds lags 1 and 2.",
        least=1,
        most=MAX_PERIODS,
    )
    lambda1: Literal["auto"] | float = option("auto", "The penalty on links; more leaves fewer.", least=0, most=1e12)
    lambda2: float = option(
        0.0, "The penalty on differences between lags; it acts from 3 Toeplitz periods.", least=0, most=1e12
    )
    structure: Literal["auto", "toeplitz", "conditional"] = option(
        "auto", "Tie all periods as the paper does (toeplitz), or model the newest given the rest."
    )
    solver: Literal["quadratic", "admm"] = option("quadratic", "Both give the same answer; quadratic is faster.")
