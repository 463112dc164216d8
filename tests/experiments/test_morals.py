"""A lesson's text follows what is on the screen."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, strategies as st

import cigraph
from cigraph.experiments import lessons, morals
from cigraph.experiments.fakes import FAKES
from cigraph.experiments.lessons import Recovery
from cigraph.experiments.slow import slow_link
from cigraph.figures.spectra import ModelSpectra

GRAPHS = st.sets(st.sampled_from([("A", "B"), ("A", "C"), ("B", "C")])).map(lambda edges: nx.Graph(sorted(edges)))


@pytest.mark.parametrize("coupling", [0.5, 2.0])
def test_the_first_lesson_says_how_far_the_drawn_curve_leaves_the_band(coupling):
    result = lessons.chain(coupling, False)
    spectra = ModelSpectra.of(result.model)
    _, direct = spectra.curves("partial_coherence", "Traffic", "Haze")[0]
    chance = spectra.measured.partial_coherence_by_chance
    assert "stays in the grey band" in morals.on_chain(result, direct, chance)
    text = morals.on_chain(result, np.r_[2 * chance, direct[1:]], chance)
    assert "at 1 of its 20 points" in text and "2.0 times" in text and "no edge" in text


@given(GRAPHS, st.lists(GRAPHS, min_size=3, max_size=3), st.sampled_from([30, 60, 125]))
def test_the_third_lesson_names_the_mistakes_on_screen_and_no_others(truth, found, rows):
    recoveries = {count: Recovery(truth, graph) for count, graph in zip((30, 60, 125), found, strict=True)}
    text, shown = morals.on_rows(recoveries, rows), recoveries[rows]
    assert ("misses" in text, "too little evidence" in text) == (bool(shown.missed),) * 2
    assert ("wrongly adds" in text) == bool(shown.false)
    assert ("is yours" in text) == shown.is_exact
    assert ("Even 125 rows" in text) == (not recoveries[125].is_exact)
    assert all("–".join(pair) in text for pair in shown.missed + shown.false)


def test_the_fourth_lesson_follows_both_sliders():
    result = lessons.tradeoff()
    for edges in range(len(result.by_edges)):
        expected = "left out would" if edges < 5 else "the true graph" if edges == 5 else "extra edges do not"
        assert expected in morals.on_edges(result, edges)
    for shown in result.by_penalty.values():
        text = morals.on_penalty(shown)
        assert ("too small" in text, "too large" in text) == (bool(shown.false), bool(shown.missed))


@pytest.mark.parametrize("size", [0, 0.25, 1.5])
@pytest.mark.parametrize("name", FAKES)
def test_the_fifth_lesson_explains_only_an_edge_that_is_there(name, size):
    fooled, cured = FAKES[name].run(size)
    text = morals.on_fake(FAKES[name], size, fooled, cured)
    assert (FAKES[name].reason in text) == fooled.found.has_edge("A", "B")
    assert ("too small" in text) == (size > 0 and not fooled.false)


def test_the_grid_of_spectra_has_a_key_and_a_scale_and_counts_its_channels():
    figure = cigraph.fit_graph(cigraph.simulate(channels=10, rows=600)[0], 1).plot_spectra()
    assert "8 of the 10 channels" in figure.layout.xaxis.title.text
    assert set(figure.layout.yaxis2.ticktext) == {"0", "1"}
    key = {trace.name for trace in figure.data if trace.showlegend is not False}
    assert key == {"Direct", "Overall", "Power", "Measured", "Model"}


@pytest.mark.parametrize("noise", [1, 4, 10])
def test_the_slow_lesson_tells_where_the_link_shows(noise):
    views = slow_link(noise)
    assert views["1 day"].is_exact and not any(view.false for view in views.values())
    assert noise == 1 or views["1 hour"].missed == [("Well", "Spring")]
    for step, view in views.items():
        assert ("are linked" in morals.on_slow_link(views, step)) == view.is_exact
