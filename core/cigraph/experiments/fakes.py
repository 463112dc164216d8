"""Six ways to an edge between A and B that is not there, each with its remedy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cigraph.experiments.lessons import ROWS, Trial, hourly, swings, trial

THROUGH_M = [("A", "M"), ("M", "B")]


@dataclass(frozen=True)
class Fake:
    """`run` takes the size of the cause, in standard deviations, and gives the graphs before and after the remedy."""

    setting: str  # what is going on, at any size above zero
    reason: str  # why that makes an edge, once it does
    remedy: str
    run: Callable[[float], tuple[Trial, Trial]]
    caution: str = ""  # what the evidence on A and B warns of, where no preparation can help


def _cycle(size: float) -> tuple[Trial, Trial]:
    a, m, b = swings(0.5, 3, seed=11)
    day = np.sqrt(2) * size * np.sin(2 * np.pi * np.arange(ROWS) / 24)
    series = hourly(A=a + m + day, M=m, B=b + m + day)
    return trial(series, THROUGH_M), trial(series, THROUGH_M, plain=False)


def _spike(size: float) -> tuple[Trial, Trial]:
    a, m, b = swings(0.5, 3, seed=12)
    spike = np.sqrt(ROWS) * size * (np.arange(ROWS) == 100)
    series = hourly(A=a + m + spike, M=m, B=b + m + spike)
    return trial(series, THROUGH_M), trial(series, THROUGH_M, plain=False)


def _noise(size: float) -> tuple[Trial, Trial]:
    a, m, b = swings(0.8, 3, seed=13)
    series = hourly(A=a + m, M=m + size * swings(0.0, 1, seed=14)[0], B=b + m)
    return trial(series, THROUGH_M), trial(series, THROUGH_M, model="underlying")


def _common_effect(size: float) -> tuple[Trial, Trial]:
    a, m, b = swings(0.5, 3, seed=15)
    series = hourly(A=a, M=m + size * (a + b), B=b)
    return trial(series, THROUGH_M if size else []), trial(series[["A", "B"]], [])


def _hidden(size: float) -> tuple[Trial, Trial]:
    a, m, b = swings(0.5, 3, seed=16)
    series = hourly(A=a + size * m, M=m, B=b + size * m)
    return trial(series[["A", "B"]], []), trial(series, THROUGH_M if size else [])


def _driver(size: float) -> tuple[Trial, Trial]:
    *own, weather = swings(0.5, 9, seed=17)
    own[3], own[5] = own[3] + own[4], own[5] + own[4]
    series = hourly(**{name: values + size * weather for name, values in zip("ABCDEFGH", own, strict=True)})
    chain = [("D", "E"), ("E", "F")]
    return trial(series, chain), trial(series, chain, model="underlying")


FAKES = {
    "A daily cycle": Fake(
        "A and B are linked only through M, but both also follow the clock.",
        "The rhythm that they share passes for a link.",
        "With cycles removed, as by default",
        _cycle,
    ),
    "A spike": Fake(
        f"A and B are linked only through M, but in one hour of {ROWS:,} a power surge hits both sensors.",
        "That one hour passes for a link.",
        "With spikes weighed down, as by default",
        _spike,
    ),
    "A noisy sensor": Fake(
        "A and B are linked only through M, whose sensor is noisy.",
        "A noisy reading of M cannot hold the real M fixed.",
        "The underlying network, with noise",
        _noise,
        "noise",
    ),
    "A common effect": Fake(
        "A and B are unrelated, and both feed M.",
        "Once M is held fixed, more of one means less of the other.",
        "With M left out",
        _common_effect,
        "common_effect",
    ),
    "A hidden channel": Fake(
        "M drives both A and B, but nobody measured it.",
        "What M does to both passes for a link.",
        "With M measured",
        _hidden,
    ),
    "A common driver": Fake(
        "Of eight sensors only D, E and F are linked, but weather that nobody measured reaches them all.",
        "No channel can hold the weather fixed, so it links many pairs at once.",
        "The underlying network, with a driver",
        _driver,
    ),
}
