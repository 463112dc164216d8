"""Choices about which model is shown, and how. They change no fit."""

import math
from dataclasses import dataclass
from typing import Literal

from cigraph.errors import DataError
from cigraph.settings.base import Pairs, Settings, option


@dataclass(frozen=True, kw_only=True)
class RowSettings(Settings):
    row: int | None = option(None, "Describe the model in this row of the list, and not the best.", least=1)


@dataclass(frozen=True, kw_only=True)
class LinkSettings(Settings):
    min_strength: float | None = option(
        None, "Count every link of at least this strength as a main one, in place of the usual rule.", least=0, most=1
    )


@dataclass(frozen=True, kw_only=True)
class DisplaySettings(LinkSettings):
    fainter: bool = option(False, "Draw the fainter links too.")
    scale: str | None = option(None, "Draw only the links at this one of the steps that were examined.", metavar="STEP")
    centre: str | None = option(None, "Draw only this channel and its neighbours.", metavar="NAME")
    nodes: Literal["channels", "sites", "quantities"] = option("channels", "What each node of the graph stands for.")
    colour: Literal["auto", "site", "quantity"] = option("auto", "What a channel's colour tells.")
    coordinates: Pairs = option((), "Place this site or channel (repeat for each).", metavar="NAME LATITUDE,LONGITUDE")
    plan: bool = option(False, "Take the coordinates for x,y on a plan.")
    on_map: bool = option(True, "Draw sites in their places, where those are known.")
    explained: bool = option(False, "Also tell how much of each channel's variance is explained, and by what.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, text in self.coordinates:
            point = _point(text)
            if len(point) != 2 or not all(map(math.isfinite, point)):
                raise DataError(f"The coordinates of {name} cannot be '{text}'. Give two numbers, as in 51.52,-0.15.")

    @property
    def places(self) -> dict[str, tuple[float, float]]:
        return {name: (_point(text)[0], _point(text)[1]) for name, text in self.coordinates}


def _point(text: str) -> list[float]:
    """A Python caller's tuple arrives as text too."""
    try:
        return [float(number) for number in text.strip("()[] ").split(",")]
    except ValueError:
        return []
