import numpy as np
import pandas as pd
import pytest

import cigraph
from cigraph.figures.ranking import lag_figure
from cigraph.figures.spectra import ModelSpectra, leading_channels, pair_figure, spectra_grid
from cigraph.simulation import process_on, random_process

CHAIN = process_on("ABC", ["AB", "BC"], lag=1).sample(4000)


@pytest.fixture(scope="module")
def spectra():
    return ModelSpectra.of(cigraph.fit_graph(CHAIN, 1, [("A", "C")], plain=True))


def test_an_absent_pair_is_flat_above_the_diagonal_and_not_below(spectra):
    modelled = {trace.name: trace for trace in spectra_grid(spectra).data if trace.name and trace.line.dash != "solid"}
    direct, overall = modelled["Direct"], modelled["Overall"]
    assert direct.y[(direct.x >= 2) & (direct.y >= 2)] == pytest.approx(2, abs=1e-4)
    assert overall.y[(overall.x < 1) & (overall.y < 1)].max() > 0.05


def test_the_measured_line_follows_the_models(spectra):
    measured, modelled = (trace for trace in pair_figure(spectra, "A", "B").data if trace.name == "Direct")
    assert np.abs(measured.y - np.interp(measured.x, modelled.x, modelled.y)).mean() < 0.3 * modelled.y.mean()


def test_a_tick_stands_at_its_period(spectra):
    axis = pair_figure(spectra, "A", "B").layout.xaxis
    place = axis.tickvals[axis.ticktext.index("24 h")]
    x, _ = spectra.curves("coherence", "A", "B")[1]
    assert np.interp(place, x, spectra.modelled.frequencies) == pytest.approx(1 / 24, rel=0.01)


@pytest.mark.parametrize("step", ["50ms", "1s", "10min", "1D", "7D", "MS", None])
def test_any_step_gets_ticks(step):
    table = (
        CHAIN[:300].set_axis(pd.date_range("1990-01-01", periods=300, freq=step)) if step else CHAIN[:300].to_numpy()
    )
    spectra = ModelSpectra.of(cigraph.fit_graph(table, 1, plain=True))
    assert pair_figure(spectra, *list(spectra.graph)[:2]).layout.xaxis.ticktext


def test_a_large_graph_shows_a_pair_with_its_neighbours():
    graph = random_process(30).graph
    a, b = next(iter(graph.edges))
    chosen = leading_channels(graph, [a, b])
    assert len(chosen) == 8 and {a, b} < set(chosen) and len(graph.subgraph(chosen).edges) >= 7


def test_the_score_is_lowest_at_the_true_lag():
    line = lag_figure(cigraph.rank_graphs(CHAIN, "0-3", plain=True)).data[0]
    assert line.x[np.argmin(line.y)] == 1 and min(line.y) == pytest.approx(0, abs=0.1)
