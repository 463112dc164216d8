"""Choices about a simulated series."""

from dataclasses import dataclass

from cigraph.errors import DataError
from cigraph.settings.base import Settings, option

MOST_VALUES = 20_000_000


@dataclass(frozen=True, kw_only=True)
class SimulationSettings(Settings):
    channels: int = option(8, "How many channels.", least=2, most=200)
    rows: int = option(8760, "How many rows.", least=1, most=2_000_000)
    lag: int = option(2, "How many steps back the process looks.", least=1, most=12)
    edges: int | None = option(None, "How many edges; by default, one and a quarter for each channel.", least=0)
    drivers: int = option(0, "How many hidden drivers, each of which reaches every channel.", least=0, most=8)
    noise: float = option(0.0, "Each sensor's own noise, as a share of its signal's variance.", least=0, most=10)
    seed: int = option(0, "The same seed gives the same series.", least=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        pairs = self.channels * (self.channels - 1) // 2
        if (self.edges or 0) > pairs:
            raise DataError(f"{self.channels} channels have room for {pairs} edges, not {self.edges}. Ask for fewer.")
        if self.channels * self.rows > MOST_VALUES:
            raise DataError(f"Up to {MOST_VALUES:,} values are simulated. Ask for fewer rows or channels.")
