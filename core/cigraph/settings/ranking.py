"""Choices about which autoregressive models are fitted and how they are ranked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from cigraph.errors import DataError
from cigraph.settings.base import Names, Pairs, Settings, option

Criterion = Literal["bic", "aic", "aicc"]
CRITERIA = {"bic": "BIC", "aic": "AIC", "aicc": "AICc"}
LARGEST_LAG = 60


@dataclass(frozen=True, kw_only=True)
class AdjustSettings(Settings):
    adjust: Names = option(
        (), "Hold this channel, site, quantity or pattern fixed, but do not draw it (repeatable).", metavar="NAME"
    )


@dataclass(frozen=True, kw_only=True)
class ScoreSettings(AdjustSettings):
    criterion: Criterion = option("bic", "How a good fit is weighed against a simple model.")


@dataclass(frozen=True, kw_only=True)
class FitSettings(ScoreSettings):
    lag: int = option(1, "How many steps back the model looks.", least=0, most=LARGEST_LAG)
    absent: Pairs = option((), "Leave out the edge between these channels (repeatable).", metavar="A B")


@dataclass(frozen=True, kw_only=True)
class RankSettings(ScoreSettings):
    lags: str = option("auto", "The lags to try: auto, a range such as 1-8, or a list such as 1,2,24.", metavar="LAGS")
    top: int = option(10, "How many models to list.", least=1, most=1000)
    search: Literal["auto", "exhaustive", "exact", "local"] = option(
        "auto", "auto searches locally, then spends a few seconds on a proof that nothing is better."
    )
    force: Pairs = option((), "Keep the edge between these channels (repeatable).", metavar="A B")
    forbid: Pairs = option((), "Allow no edge between these channels (repeatable).", metavar="A B")
    model: Literal["auto", "measured", "underlying"] = option(
        "auto", "The graph of the readings as measured, or the network under common drivers and sensor noise."
    )
    whiten: Literal["auto", "always", "never"] = option(
        "auto", "Take each channel's own memory out first; auto lets the criterion choose, unless lags are given."
    )
    long_delays: bool = option(True, "Look for links with delays of up to 200 steps.")
    slower_steps: bool = option(True, "Look for links that show only at slower steps.")

    def __post_init__(self) -> None:
        spelled = self.lags.tolist() if hasattr(self.lags, "tolist") else self.lags
        if isinstance(spelled, Iterable) and not isinstance(spelled, str):
            spelled = ",".join(str(lag) for lag, _ in zip(spelled, range(LARGEST_LAG + 2), strict=False))
        spelled = str(spelled).strip().lower()
        object.__setattr__(self, "lags", spelled if spelled == "auto" else spell_lags(_parse_lags(spelled)))
        super().__post_init__()

    def as_in_the_paper(self) -> Self:
        """What `plain` means for a ranking. What the user has asked for by name stays."""
        return replace(
            self,
            model="measured" if self.model == "auto" else self.model,
            whiten="never" if self.whiten == "auto" else self.whiten,
            long_delays=False,
            slower_steps=False,
        )

    @property
    def chosen_lags(self) -> tuple[int, ...] | None:
        """None for "auto"."""
        return None if self.lags == "auto" else _parse_lags(self.lags)


def spell_lags(lags: tuple[int, ...]) -> str:
    return f"{lags[0]}-{lags[-1]}" if 1 < len(lags) == lags[-1] - lags[0] + 1 else ",".join(map(str, lags))


def _parse_lags(spelled: str) -> tuple[int, ...]:
    lags: set[int] = set()
    for part in spelled.split(","):
        match = re.fullmatch(r"\s*(\d{1,6})\s*(?:[-–]\s*(\d{1,6})\s*)?", part)
        if not match or not int(match[1]) <= int(match[2] or match[1]) <= LARGEST_LAG:
            raise DataError(
                f"The lags cannot be '{spelled}'. Give auto, or whole numbers from 0 to {LARGEST_LAG}: "
                "one lag (4), a range from low to high (1-8) or a list (1,2,24)."
            )
        lags.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return tuple(sorted(lags))
