"""Choices for the minimum-variance portfolio."""

from dataclasses import dataclass
from typing import Literal

from cigraph.settings.base import Names, Settings, option


@dataclass(frozen=True, kw_only=True)
class PortfolioSettings(Settings):
    channels: Names = option((), "Use this asset (repeat for each).", flag="--channel", metavar="NAME")
    start: str | None = option(None, "The first time to use.", metavar="TIME")
    end: str | None = option(None, "The last time to use.", metavar="TIME")
    quotes: Literal["auto", "prices", "returns"] = option("auto", "What the numbers are.")
    mend_jumps: bool = option(True, "Set aside mistyped prices, and take out share splits.")
    horizon: int = option(1, "Minimise the variance of the return over this many rows.", least=1, most=20)
    long_only: bool = option(False, "Allow no negative weights.")
    penalty: Literal["auto"] | float = option(
        "auto", "The penalty λ1; auto chooses it inside each training window.", least=0.001, most=1e12
    )
    training_rows: Literal["auto"] | int = option(
        "auto", "Rows behind each set of weights; auto is 250, or half of a shorter table.", least=20
    )
    holding_rows: Literal["auto"] | int = option(
        "auto", "Rows between changes of weights in the test; auto is a quarter of the training rows.", least=1
    )
