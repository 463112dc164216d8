"""Choices about what happens to a table before any model sees it."""

from dataclasses import dataclass

from cigraph.settings.base import Names, Settings, option


@dataclass(frozen=True, kw_only=True)
class PreparationSettings(Settings):
    plain: bool = option(False, "The papers' procedure: subtract means, fill gaps, and nothing else.")
    channels: Names = option((), "Analyse this channel (repeat for each).", flag="--channel", metavar="NAME")
