"""Series whose graph of sites, or whose shares of variance, are known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import cigraph
from cigraph.experiments.network import Network

PARTS = ("cycles", "adjusted", "other_channels", "own_past", "unexplained")


def as_read(network: Network) -> pd.DataFrame:
    return cigraph.read(cigraph.Upload("network.csv", network.table.to_csv(index=False).encode()))


def unrelated_sites(seed: int, sites: int = 5, each: int = 4, rows: int = 2000, is_messy: bool = False) -> pd.DataFrame:
    """Closely tied channels within each site. A messy series has skewed readings, shared storms and gaps."""
    random = np.random.default_rng([seed, sites, each])
    shocks = random.standard_normal((rows, sites, each))
    shocks += 1.5 * random.standard_normal((rows, sites, 1))
    shocks[1:, :, 1] += 0.5 * shocks[:-1, :, 0]
    if is_messy:
        shocks *= np.exp(lfilter([0.08], [1, -0.98], random.standard_normal(rows)))[:, None, None]
    columns = {
        f"site{site} q{kind}": lfilter([1], [1, -random.uniform(0.3, 0.9)], shocks[:, site, kind])
        for site in range(sites)
        for kind in range(each)
    }
    frame = pd.DataFrame(columns, pd.date_range("2024", periods=rows, freq="h"))
    if is_messy:
        frame = np.exp(0.3 * frame / frame.std()).mask(random.random((rows // 10, sites * each)).repeat(10, 0) < 0.08)
    frame.attrs["channels"] = {name: {"site": name.split()[0], "quantity": name.split()[1]} for name in frame}
    return frame


def with_known_shares(seed: int, rows: int = 8760, missing: float = 0.0) -> tuple[pd.DataFrame, dict[str, float]]:
    """`target` is a daily cycle, plus `weather` an hour before, plus `neighbour`, plus a part with its own memory.

    The weather and the neighbour have no memory, so the target's past tells nothing more of them.
    """
    random = np.random.default_rng(seed)
    shares = dict(zip(PARTS, 0.05 + 0.75 * random.dirichlet(np.ones(5)), strict=True))
    weather, neighbour, bystander, shocks = random.standard_normal((4, rows))
    memory = np.sqrt(shares["own_past"] / (shares["own_past"] + shares["unexplained"]))
    target = (
        np.sqrt(2 * shares["cycles"]) * np.sin(2 * np.pi * np.arange(rows) / 24)
        + np.sqrt(shares["adjusted"]) * np.roll(weather, 1)
        + np.sqrt(shares["other_channels"]) * neighbour
        + lfilter([np.sqrt(shares["unexplained"])], [1, -memory], shocks)
    )
    columns = {"target": target, "weather": weather, "neighbour": neighbour, "bystander": bystander}
    frame = pd.DataFrame(columns, pd.date_range("2024", periods=rows, freq="h"))
    return frame.mask(random.random((rows // 12, 4)).repeat(12, 0) < missing), shares
