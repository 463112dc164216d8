"""Series whose right graph is known, at least in part: two real sites side by side, and simulations with faults."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.measure import SAMPLES, reference_file
from cigraph.simulation import random_process

Edges = set[frozenset[str]]
Fault = Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]
SITE_DAYS = 360


def site_pairs() -> Iterator[pd.DataFrame]:
    """Each pair of four sites, from the first Monday of each one's year. Channels are named 'site:channel'."""
    sources = {
        "Zurich": (reference_file("series/zurich_2017_hourly.csv"), ["CO", "NO", "NO2", "O3", "radiation"]),
        "London": (SAMPLES / "london_marylebone_2004_hourly.csv", ["CO", "NO", "NO2", "O3", "PM10"]),
        "Beijing": (
            reference_file("series/beijing_2015_72ch.csv"),
            [f"Dongsi_{name}" for name in ("PM2.5", "SO2", "NO2", "CO", "O3")],
        ),
        "2006": (reference_file("series/air_pollution_2006.csv"), ["CO", "NO", "NO2", "O3", "R"]),
    }
    hours, sites = pd.date_range("2024-01-01", periods=24 * SITE_DAYS, freq="h"), []
    for site, (path, channels) in sources.items():
        table = pd.read_csv(path, index_col="time", parse_dates=True)[channels].add_prefix(f"{site}:")
        sites.append(table.iloc[np.argmax(table.index.day_of_week == 0) :].iloc[: len(hours)].set_axis(hours))
    return (pd.concat(pair, axis=1) for pair in combinations(sites, 2))


def simulated(seed: int, rows: int = 8760, channels: int = 8) -> tuple[pd.DataFrame, Edges]:
    """A standardised series and its edges. Odd seeds are made as persistent as sensor data, which keeps the graph."""
    process = random_process(channels, lag=2, seed=seed)
    series = process.sample(rows, seed)
    if seed % 2:
        series[:] = lfilter([1], [1, -0.8], series, axis=0)
    return (series - series.mean()) / series.std(), {frozenset(edge) for edge in process.graph.edges}


def _hub(series: pd.DataFrame, rank: int) -> str:
    """A fault does most harm in a channel that others are linked through."""
    changes = series.diff().corr().abs().sum().sort_values(ascending=False)
    return str(changes.index[rank])


def cycles(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    hours, count = np.arange(len(series))[:, None], series.shape[1]
    season = 1 + 0.6 * np.sin(2 * np.pi * hours / 8760 + random.uniform(0, 1, count))
    shifted = hours + random.uniform(0, 4, count) + season
    daily = 2 * np.sin(2 * np.pi * shifted / 24) + 2 * np.exp(-((shifted % 24 - 9) ** 2) / 4)
    weekend = 1.5 * (hours // 24 % 7 >= 5) * (1 + 0.3 * daily)
    return series + random.uniform(0.5, 2, count) * season * (daily - weekend + 2)


def trend(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    elapsed = np.linspace(0, 1, len(series))[:, None]
    return series + elapsed * random.uniform(3, 10, series.shape[1]) + 4 * elapsed**2


def shared_spikes(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    spikes = np.zeros((len(series), 1))
    spikes[random.choice(len(series), 30), 0] = np.exp(random.uniform(np.log(5), np.log(500), 30))
    return series + spikes


def common_volatility(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    slow = lfilter([1], [1, -0.99], random.standard_normal(len(series)))
    return series.mul(np.exp(0.8 * slow / slow.std()), axis=0)


def long_outages(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    rows, length = np.arange(len(series))[:, None], int(0.15 * len(series))
    starts = random.integers(0, len(series) - length, series.shape[1])
    return series.mask((rows >= starts) & (rows < starts + length))


def lost_values(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return series.mask(random.random(series.shape) < 0.2)


def missing_hour(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return series[series.index.hour != 3]


def units(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    return series * np.logspace(-6, 6, series.shape[1])


def rain(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    clouds = lfilter([1], [1, -0.85], random.standard_normal(len(series)))
    return series.assign(rain=np.maximum(clouds - np.quantile(clouds, 0.93), 0) * random.exponential(1, len(series)))


def stuck_sensor(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    name, start = _hub(series, 0), random.integers(len(series) - 720)
    column = series[name].copy()
    column.iloc[start : start + 720] = column.iloc[start]
    return series.assign(**{name: column})


def detection_limit(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    name = _hub(series, 1)
    return series.assign(**{name: series[name].clip(lower=series[name].quantile(0.3))})


def calibration_step(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    names = [_hub(series, 0), _hub(series, 2)]
    later = np.arange(len(series)) >= random.uniform(0.2, 0.8) * len(series)
    return series.assign(**{name: series[name] + 4 * later for name in names})


def together(*faults: Fault) -> Fault:
    def apply(series: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
        for fault in faults:
            series = fault(series, random)
        return series

    return apply


FAULTS: dict[str, Fault] = {
    "None": together(),
    "Daily and weekly cycles that change with the season": cycles,
    "A trend": trend,
    "30 spikes shared by all channels": shared_spikes,
    "Common volatility": common_volatility,
    "Each channel out for 15% of the time": long_outages,
    "20% of values lost": lost_values,
    "The same hour missing every day": missing_hour,
    "Units from 1e-6 to 1e6": units,
    "A rain-like channel": rain,
    "A sensor stuck for a month": stuck_sensor,
    "30% of a channel on a detection limit": detection_limit,
    "A calibration step in two channels": calibration_step,
    "Cycles, trend, spikes, volatility, lost values, units": together(
        common_volatility, cycles, trend, shared_spikes, lost_values, units
    ),
    "Cycles, limit, stuck, rain, outages": together(cycles, detection_limit, stuck_sensor, rain, long_outages),
    "All of them": together(
        *(common_volatility, calibration_step, cycles, trend, shared_spikes, detection_limit, stuck_sensor),
        *(rain, long_outages, lost_values, missing_hour, units),
    ),
}
