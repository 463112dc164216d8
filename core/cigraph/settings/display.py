"""Choices about which model is shown, and how. They change no fit."""

from dataclasses import dataclass

from cigraph.settings.base import Settings, option


@dataclass(frozen=True, kw_only=True)
class RowSettings(Settings):
    row: int | None = option(None, "Describe the model in this row of the list, and not the best.", least=1)


@dataclass(frozen=True, kw_only=True)
class DisplaySettings(Settings):
    min_strength: float | None = option(
        None, "Draw no edge that is weaker than this; by default, as many as are legible.", least=0, most=1
    )
    centre: str | None = option(None, "Draw only this channel and its neighbours.", metavar="NAME")
