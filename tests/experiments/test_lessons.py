"""What each lesson tells the class is true, wherever its controls stand."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings, strategies as st

import cigraph
from cigraph.experiments import lessons
from cigraph.experiments.fakes import FAKES
from cigraph.model.nonparametric import nonparametric_spectra

PAIRS = list(combinations(lessons.DRAWN_CHANNELS, 2))


def wrong(recovery):
    return recovery.false + recovery.missed


@pytest.mark.parametrize("shortcut", [False, True])
@pytest.mark.parametrize("coupling", np.arange(0.5, 2.01, 0.25))
def test_a_chains_ends_move_together_but_directly_only_with_a_shortcut(coupling, shortcut):
    result = lessons.chain(coupling, shortcut)
    assert not wrong(result)
    assert result.found.has_edge("Traffic", "Haze") == shortcut
    measured = nonparametric_spectra(result.model.prepared)
    assert measured.coherence[0, 0, 2] > measured.coherence_by_chance
    above_chance = np.mean(measured.partial_coherence[:, 0, 2] > measured.partial_coherence_by_chance)
    assert above_chance > 0.9 if shortcut else above_chance < 0.1


@pytest.mark.parametrize("hours", range(5))
def test_any_delay_breaks_the_graph_without_time(hours):
    static, timed = lessons.delayed(hours)
    assert not wrong(timed)
    assert static.false == [("River", "Well")] * (hours > 0)
    assert len(static.missed) == 2 * (hours > 0)


@settings(max_examples=4)
@given(st.sets(st.sampled_from(PAIRS)))
@example(set(PAIRS))
def test_a_drawn_graph_is_recovered_from_enough_rows(edges):
    recoveries = list(lessons.growing(sorted(edges)).values())
    assert {*recoveries[-1].found.edges} == edges
    assert recoveries[0].missed or len(edges) < 4


def test_bic_is_lowest_at_the_true_graph_and_a_penalty_removes_false_links_first():
    result = lessons.tradeoff()
    scores = result.scores
    assert scores.misfit.is_monotonic_decreasing
    assert (scores.score.diff().dropna() < 0).tolist() == [True] * 5 + [False] * 10
    assert not wrong(result.by_edges[5])

    path = list(result.by_penalty.values())
    assert path[0].false and not path[0].missed
    assert not any(step.false and step.missed for step in path)
    assert not path[-1].found.edges
    exact = max(penalty for penalty, step in result.by_penalty.items() if not wrong(step))
    true_links = result.sizes[list(path[0].truth.edges)]
    assert true_links.loc[exact].sum() < 0.9 * true_links.iloc[0].sum()


@pytest.mark.parametrize("size", [0, 1, 1.5, 2])
@pytest.mark.parametrize("name", FAKES)
def test_each_cause_fakes_an_edge_that_its_remedy_removes(name, size):
    fooled, cured = FAKES[name].run(size)
    if name == "A common driver" and size:  # it reaches every sensor
        assert ("A", "B") in wrong(fooled) and len(wrong(fooled)) > 10
    else:
        assert wrong(fooled) == [("A", "B")] * (size > 0)
    assert not wrong(cured)


@pytest.mark.parametrize("name", ["A noisy sensor", "A common effect"])
def test_the_fakes_that_preparation_cannot_cure_get_their_caution(name):
    table = FAKES[name].run(1.5)[0].model.pairs
    assert FAKES[name].caution in table.query("channel_a == 'A' and channel_b == 'B'").cautions.item()


def test_the_simulated_sample_gives_back_its_true_graph(sample_data):
    truth = pd.read_csv(sample_data / "simulated_true_graph.csv").iloc[:, :2].to_numpy()
    found = cigraph.rank_graphs(cigraph.read(sample_data / "simulated.csv"), top=1).best.edges
    assert set(map(frozenset, found)) == set(map(frozenset, truth))
