"""Series whose links hide in time: behind a long delay, or in slow changes. And real records without any."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.signal import butter, lfilter, sosfiltfilt

import cigraph
from benchmarks.measure import SAMPLES, reference_file


def memories(random: np.random.Generator, rows: int, names: str = "ABCDE") -> pd.DataFrame:
    """Independent hourly channels of unit variance, each with a memory of its own."""
    columns = {
        name: lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal(rows))
        for name, memory in zip(names, random.uniform(0, 0.9, len(names)), strict=True)
    }
    return pd.DataFrame(columns, pd.date_range("2024-01-01", periods=rows, freq="h"))


def delayed(seed: int, links: dict[tuple[str, str], int], rows: int = 4000) -> pd.DataFrame:
    """For each (leader, follower), in this order, the follower takes on the leader's values so many steps later."""
    random, longest = np.random.default_rng(seed), sum(links.values())
    series = memories(random, rows + longest)
    for (leader, follower), delay in links.items():
        size = random.uniform(0.5, 1.5) * random.choice([-1, 1]) / series[leader].std()
        series[follower] += size * series[leader].shift(delay, fill_value=0)
    return series.iloc[longest:]


def slow_link(seed: int, rows: int = 8760) -> pd.DataFrame:
    """A and B share changes that last three days or more, under hourly noise of twice their size."""
    random = np.random.default_rng(seed)
    series = memories(random, rows)
    shared = sosfiltfilt(butter(4, 2 / 72, output="sos"), random.standard_normal(rows))
    series[["A", "B"]] = random.standard_normal((rows, 2)) + 0.5 * shared[:, None] / shared.std() * random.uniform(
        0.4, 1
    )
    return series


def unrelated_sites(per_pair: int = 8) -> Iterator[pd.DataFrame]:
    """Three channels of each of two cities in different years, on one calendar. Channels are named 'city:channel'."""
    files = {
        "London": SAMPLES / "london_marylebone_2004_hourly.csv",
        "Azusa": reference_file("series/air_pollution_2006.csv"),
        "Zurich": reference_file("series/zurich_2017_hourly.csv"),
        "Beijing": reference_file("series/beijing_2015_72ch.csv"),
    }
    calendar, random = pd.date_range("2021-01-01", periods=8700, freq="h"), np.random.default_rng(0)
    cities = [cigraph.read(file).iloc[:8700].set_axis(calendar).add_prefix(f"{name}:") for name, file in files.items()]
    for two in combinations(cities, 2):
        for _ in range(per_pair):
            rows = random.choice([700, 2200, 8700])
            start = random.integers(8701 - rows)
            yield pd.concat([city.sample(3, axis=1, random_state=random) for city in two], axis=1)[start : start + rows]
