"""What a model says of the common drivers and the sensors' noise behind a series."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from cigraph.errors import short_list
from cigraph.result import Result, records
from cigraph.words import counted, percent

DRIVERS, NOISE_IN = "common drivers", "noise in "  # what a measured edge is put down to
SHARES = ("drivers", "neighbours", "own", "noise")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Drivers(Result):
    shares: pd.DataFrame  # by channel: the share of its variance from each of `SHARES`
    reach: pd.DataFrame  # by channel and driver: the share of its variance, negative if it falls as the driver rises
    courses: pd.DataFrame  # by time and driver: its estimated value, in its own standard deviations
    resembles: dict[str, tuple[str, float]]  # by driver: the channel that it is most correlated with, and how closely
    reached: dict[str, tuple[str, ...]]  # by driver: the channels in which it is more than a trace

    @property
    def names(self) -> list[str]:
        return list(self.resembles)

    @property
    def noisy(self) -> list[str]:
        """The sensors with noise of their own, the noisiest first."""
        noise = self.shares["noise"]
        return list(noise[noise > 0].sort_values(ascending=False, kind="stable").index)

    @property
    def phrase(self) -> str:
        """What the model adds to a network, in a few words."""
        parts = [counted(len(self.names), "common driver")] if self.names else []
        if self.noisy:
            parts.append(f"noise in {counted(len(self.noisy), 'sensor')}")
        return short_list(parts) or "neither drivers nor noise"

    def reach_of(self, node_of: Mapping[str, str]) -> dict[str, dict[str, float]]:
        """For each driver, the nodes that it reaches, with its largest share of one of their channels' variance."""
        reach: dict[str, dict[str, float]] = {name: {} for name in self.names}
        for name, shares in reach.items():
            for channel in filter(node_of.__contains__, self.reached[name]):
                shares[node_of[channel]] = max(abs(self.reach[name][channel]), shares.get(node_of[channel], 0))
        return reach

    def sentence(self, driver: str) -> str:
        channel, correlation = self.resembles[driver]
        reached = self.reach[driver].abs()[list(self.reached[driver])]
        return (
            f"{driver} reaches {len(reached)} of {len(self.reach)} channels, and accounts for "
            f"{percent(reached.mean())} of their variance on average. "
            f"It most resembles {channel} (correlation {correlation:+.2f})."
        )

    @property
    def summary(self) -> str:
        sentences = [self.sentence(name) for name in self.names] or ["No common driver was found."]
        noise = [f"{name} ({self.shares['noise'][name]:.0%})" for name in self.noisy]
        return " ".join(
            [*sentences, f"Sensor noise shows in {short_list(noise)}." if noise else "No sensor shows noise."]
        )

    def _display(self) -> tuple[str, pd.DataFrame]:
        return self.summary, self.shares

    def to_dict(self) -> dict[str, Any]:
        drivers = [
            {
                "name": name,
                "reach": self.reach[name].to_dict(),
                "reached": list(self.reached[name]),
                "resembles": self.resembles[name][0],
                "correlation": self.resembles[name][1],
            }
            for name in self.names
        ]
        return {"drivers": drivers, "variance_shares": records(self.shares.reset_index())}

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"variance_shares": self.shares}
        if self.names:
            tables |= {"driver_reach": self.reach, "driver_courses": self.courses}
        return {name: table.reset_index(allow_duplicates=True) for name, table in tables.items()}
