"""A link that shows only in slow changes."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

from cigraph.api.ranking import rank_graphs
from cigraph.experiments.lessons import Recovery

ROWS = 8760
SHORTEST_SPELL = 96  # hours
SLOW_PAIR, FAST_PAIR = ("Well", "Spring"), ("Wind", "Dust")


@dataclass(frozen=True, eq=False)
class StepView(Recovery):
    """What is found at one step."""

    series: pd.DataFrame  # the slow pair, at this step
    strength: float  # of the slow pair; zero if it is not linked here


def slow_link(noise: float) -> dict[str, StepView]:
    """A well and a spring share wet and dry spells, under hourly noise of this many times their size. By step."""
    random = np.random.default_rng(21)
    waves = np.fft.rfft(random.standard_normal(ROWS)) * (np.fft.rfftfreq(ROWS) < 1 / SHORTEST_SPELL)
    spells, own = np.fft.irfft(waves) / np.fft.irfft(waves).std(), random.standard_normal((4, ROWS))
    columns = [spells + noise * own[0], spells + noise * own[1], own[2], own[2] + own[3]]
    hours = pd.date_range("2024-01-01", periods=ROWS, freq="h", name="time")
    best = rank_graphs(pd.DataFrame(dict(zip(SLOW_PAIR + FAST_PAIR, columns, strict=True)), hours), top=1).best
    views = {}
    for model, (label, scale) in zip(best.at_each_step, best.scales.items(), strict=True):
        graph, series = best.evidence.graph(label), model.prepared.frame(model.prepared.values)[list(SLOW_PAIR)]
        strength = graph.edges[SLOW_PAIR]["strength"] if graph.has_edge(*SLOW_PAIR) else 0.0
        views[scale.words] = StepView(nx.Graph([SLOW_PAIR, FAST_PAIR]), graph, series, strength)
    return views
