"""Independent channels, recorded in ways that tempt a preparation to link them. Every edge among them is false."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.measure import reference_file
from cigraph import read

Invention = Callable[[np.random.Generator], pd.DataFrame]


def independent(random: np.random.Generator, rows: int | None = None, channels: int = 5) -> pd.DataFrame:
    """Ten-minute autoregressions of unit variance, with a random length and memory."""
    rows = rows or int(random.integers(1500, 6000))
    memory = random.choice([0.0, 0.5, 0.8, 0.95])
    values = lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal((rows + 100, channels)), axis=0)
    times = pd.date_range("2021-01-04", periods=rows, freq="10min")
    return pd.DataFrame(values[100:], times, list("abcdefgh")[:channels])


def _as_saved(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    series = series.round(random.choice([1, 2, 3, 12]))
    return series.reset_index(drop=True) if random.random() < 0.3 else series


def slow_channels(random: np.random.Generator, fill: str = "ffill") -> pd.DataFrame:
    """Two to four channels have a new value only on a slower beat."""
    series, beat = independent(random), random.choice([2, 3, 6, 7, 12, 24])
    slow = series.columns[: random.integers(2, 5)]
    updates = np.arange(len(series)) % beat == random.integers(beat)
    series[slow] = getattr(series[slow][updates].reindex(series.index), fill)()
    return _as_saved(series, random)


def irregular_updates(random: np.random.Generator) -> pd.DataFrame:
    """One logger updates three channels at random moments, and the file repeats them in between."""
    series = independent(random)
    updates = random.random(len(series)) < random.choice([0.05, 0.2, 0.4, 0.7])
    series[["a", "b", "c"]] = series[["a", "b", "c"]][updates].reindex(series.index).ffill()
    return _as_saved(series, random)


def filled_outages(random: np.random.Generator, fill: str) -> pd.DataFrame:
    """All or most channels fail together for a tenth to a third of the time, and the file has filled that in."""
    series, length = independent(random), random.choice([3, 15, 60, 300])
    series += random.choice([0, 2]) * np.sin(2 * np.pi * np.arange(len(series)) / 144)[:, None] + 10
    lost = np.zeros(len(series), bool)
    for start in random.integers(
        1, len(series) - length, max(1, int(random.uniform(0.1, 0.35) * len(series) / length))
    ):
        lost[start : start + length] = True
    series = series.round(random.choice([1, 2, 3]))
    series.loc[lost, series.columns[: random.integers(4, 6)]] = np.nan
    filled = series.fillna(series.mean()) if fill == "mean" else getattr(series, fill)()
    return _as_saved(filled, random)


def on_off_cycle(random: np.random.Generator) -> pd.DataFrame:
    """All channels follow one timer, by one to five times their noise; in some series each a little later."""
    series, length = independent(random), random.choice([37.3, random.uniform(6, 30), random.uniform(30, 200)])
    delays = random.uniform(0, length, 1) + random.choice([0, 0, 3]) * random.random(5)
    on = (np.arange(len(series))[:, None] + delays) / length % 1 < random.uniform(0.15, 0.6)
    return _as_saved(series + 2 * random.choice([1, 2, 2, 5]) * on, random)


def rare_counts(random: np.random.Generator) -> pd.DataFrame:
    series = independent(random)
    series[:] = random.poisson(random.choice([0.002, 0.005, 0.02, 0.1]), series.shape)
    return series


def switches(random: np.random.Generator) -> pd.DataFrame:
    """On/off states that can change in any row, or only on the hour."""
    series, beat = independent(random), random.choice([1, 6])
    flips = random.random(series.shape) < beat * random.choice([0.002, 0.01, 0.05])
    series[:] = np.cumsum(flips * (np.arange(len(series)) % beat == 0)[:, None], axis=0) % 2
    return series


def trials(random: np.random.Generator) -> pd.DataFrame:
    """Runs with their own levels, and a vibration that starts anew in each."""
    count, rows, length = random.integers(4, 17), random.integers(200, 600), random.uniform(8, 25)
    runs = []
    for _ in range(count):
        wave = np.sin(2 * np.pi * (np.arange(rows) / length + random.random()))
        runs.append(independent(random, rows).add(wave, axis=0) + 2 * random.standard_normal(5))
    series = pd.concat(runs, ignore_index=True)
    series.attrs["runs"] = [[f"run {run}", int(run * rows)] for run in range(count)]
    return series


INVENTIONS: dict[str, Invention] = {
    "Slow channels, repeated between updates": slow_channels,
    "Slow channels, with straight lines between updates": partial(slow_channels, fill="interpolate"),
    "Channels that one logger updates at random moments": irregular_updates,
    "Shared outages, filled by a straight line": partial(filled_outages, fill="interpolate"),
    "Shared outages, filled by the last value": partial(filled_outages, fill="ffill"),
    "Shared outages, filled by the mean": partial(filled_outages, fill="mean"),
    "A shared on/off cycle": on_off_cycle,
    "Rare counts": rare_counts,
    "Switches": switches,
    "Trials with their own levels and phases": trials,
}


def beside_itself(series: pd.DataFrame, offset: int, rows: int) -> pd.DataFrame:
    """The first rows of a record, beside those that begin `offset` later. Channels are named 'stretch:channel'."""
    first = series.iloc[:rows]
    later = series.iloc[offset : offset + rows].set_axis(first.index)
    both = pd.concat([first.add_prefix("first:"), later.add_prefix("later:")], axis=1)
    both.attrs = {}
    return both


def unrelated_records() -> Iterator[tuple[str, pd.DataFrame]]:
    """Real records beside another stretch of themselves, at the same season or time of day."""
    rivers = read(reference_file("known/rivers/danube_2000_2009.csv"))
    for first in range(3):
        yield "Rivers", beside_itself(rivers.iloc[:, first::6].iloc[365 * first :, :5], 1826, 1095)
    office = read(reference_file("investigations/office/datatraining.txt")).drop(columns="HumidityRatio")
    for days in (2, 3):
        yield "Office", beside_itself(office, 1440 * days, min(1440 * days, len(office) - 1440 * days))
    pump = read(sorted(reference_file("investigations/pump").glob("*.csv"))).drop(
        columns="changepoint", errors="ignore"
    )
    for offset in (8500, 9500):
        yield "Pump", beside_itself(pump, offset, 8000)
