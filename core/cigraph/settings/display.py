"""Choices about which model is shown, and how. They change no fit."""

from dataclasses import dataclass

from cigraph.settings.base import Settings, option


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
