"""Series in which the pair A–B is hard to judge: one weak edge, and a year of hours for each caution."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from cigraph.simulation import process_on

ROWS = 8760
WEAK = 0.0105


def row_of(table: pd.DataFrame, a: str = "A", b: str = "B") -> Any:
    return next(row for row in table.itertuples() if {row.channel_a, row.channel_b} == {a, b})


def weak_edge(rows: int, seed: int) -> pd.DataFrame:
    """B follows A one step later, with a squared coherence of `WEAK` at every frequency."""
    a, b, c = np.random.default_rng(seed).standard_normal((3, rows))
    return pd.DataFrame({"A": a, "B": np.sqrt(WEAK) * np.roll(a, 1) + np.sqrt(1 - WEAK) * b, "C": c})


def _sources(names: str, random: np.random.Generator) -> pd.DataFrame:
    """Independent, persistent channels of unit variance."""
    memories = random.uniform(0.5, 0.9, len(names))
    values = [lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal(ROWS)) for memory in memories]
    return pd.DataFrame(dict(zip(names, values, strict=True)), pd.date_range("2024-01-01", periods=ROWS, freq="h"))


def noise(seed: int) -> pd.DataFrame:
    """A chain A–M–B, with M read through a noisy sensor."""
    random = np.random.default_rng(seed)
    series = _sources("AMBC", random)
    series["A"] = series.M + 0.5 * series.A
    series["B"] = series.M.shift(seed % 2, fill_value=0) + 0.5 * series.B
    return series.assign(M=series.M + random.uniform(0.2, 0.7) * random.standard_normal(ROWS))


def common_effect(seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    series = _sources("AMBC", random)
    return series.assign(M=series.A + series.B.shift(seed % 2, fill_value=0) + random.uniform(0.5, 1.5) * series.M)


def episodes(seed: int) -> pd.DataFrame:
    """Ten six-hour plumes reach A and B, which are otherwise linked only through M."""
    random = np.random.default_rng(seed)
    series = process_on("AMBC", ["AM", "MB", "BC"], seed=seed).sample(ROWS, seed)
    plumes = np.zeros(ROWS)
    for start in random.choice(np.arange(100, ROWS - 100, 48), 10, replace=False):
        plumes[start : start + 6] = random.uniform(5, 15) * np.hanning(8)[1:-1]
    return series.assign(A=series.A + plumes * series.A.std(), B=series.B + plumes * series.B.std())


def derived(seed: int) -> pd.DataFrame:
    """B is a logger's dew point, from temperature A and humidity M, rounded to a tenth of a degree."""
    series = _sources("AMC", np.random.default_rng(seed))
    temperature, humidity = 12 + 5 * series.A, 100 / (1 + np.exp(-0.7 - 0.6 * series.M + 0.3 * series.A))
    magnus = np.log(humidity / 100) + 17.62 * temperature / (243.12 + temperature)
    return series.assign(A=temperature, M=humidity, B=243.12 * magnus / (17.62 - magnus)).round(1)


CAUSES = {cause.__name__: cause for cause in (noise, common_effect, episodes, derived)}
