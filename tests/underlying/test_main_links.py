"""Which links are main ones, and a picture that shows their shape."""

from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given, strategies as st

import cigraph
from benchmarks.underlying import main_links as main_of
from benchmarks.underlying_cases import noisy_tree
from cigraph.figures.model import GraphDrawing
from cigraph.figures.placement import shape_layout
from cigraph.figures.style import NEGATIVE, POSITIVE
from cigraph.model.main_links import main_links


def main(unrelated=(), **strengths):
    pairs = ["".join(pair) for pair in combinations("ABCDE", 2)]
    sizes = np.array([strengths.get(pair, 0.0) for pair in pairs])
    return {pair for pair, flag in zip(pairs, main_links(sizes, ~np.isin(pairs, unrelated) * 1.0), strict=True) if flag}


def test_the_rule_drops_what_is_faint_dwarfed_or_a_shortcut():
    assert main(AB=0.009) == set()
    assert main(AB=0.011) == {"AB"}
    assert main(AB=0.5, BC=0.5, AC=0.15) == {"AB", "BC"}
    assert main(AB=0.5, BC=0.5, AC=0.3) == {"AB", "BC", "AC"}
    assert main(AB=0.5, BC=0.5, AC=0.3, AD=0.005, BE=0.005) == {"AB", "BC"}
    assert main(AB=0.5, BC=0.5, CD=0.5, AD=0.05) == {"AB", "BC", "CD"}
    assert main(AB=0.5, AC=0.5, BC=0.4, unrelated=["BC"]) == {"AB", "AC"}


def test_the_only_tie_between_two_groups_is_a_main_link():
    assert main(AB=0.8, CD=0.8, BC=0.03, AD=0.025) == {"AB", "CD", "BC"}


def test_more_data_give_no_worse_picture():
    case = noisy_tree(0, rows=60_000)
    short, long = (
        cigraph.rank_graphs(case.series[:rows], model="measured", top=1, slower_steps=False) for rows in (3000, None)
    )
    assert len(long.best.edges) > len(short.best.edges) + 2
    assert set(map(frozenset, main_of(long))) == set(map(frozenset, case.graph.edges))


def test_a_minimum_strength_replaces_the_rule_everywhere(sample_data):
    series = cigraph.read(sample_data / "london_marylebone_2004_hourly.csv")
    ranking = cigraph.rank_graphs(series, min_strength=0.2, slower_steps=False)
    strong = [pair for pair in ranking.best.edges if ranking.best.graph.edges[pair]["strength"] >= 0.2]
    assert len(strong) == 2
    assert sorted(main_of(ranking)) == sorted(ranking.best.main_edges) == sorted(strong)
    assert ranking.summary.startswith("2 of 21 pairs of channels have a main direct link")
    assert len(main_of(ranking.with_min_strength(None))) > 2


def crossings(graph, places):
    def turn(a, b, c):
        (ax, ay), (bx, by), (cx, cy) = places[a], places[b], places[c]
        return np.sign((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))

    apart = [(first, second) for first, second in combinations(graph.edges, 2) if not set(first) & set(second)]
    return sum(turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0 for (a, b), (c, d) in apart)


def test_a_shuffled_chain_is_drawn_straight():
    order = list("FBDAHCGE")
    graph = nx.empty_graph(sorted(order))
    nx.add_path(graph, order)
    points = np.array([shape_layout(graph)[name] for name in order])
    assert np.linalg.norm(points[-1] - points[0]) > 0.98 * np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


@given(st.integers(4, 20), st.integers(0, 1000))
def test_a_tree_is_drawn_with_its_nodes_apart_and_hardly_a_crossing(size, seed):
    graph = nx.relabel_nodes(nx.random_labeled_tree(size, seed=seed), str)
    graph.add_nodes_from(["alone", "apart"])
    places = shape_layout(graph)
    points = np.array(list(places.values()))
    assert crossings(graph, places) <= 1
    assert min(np.linalg.norm(a - b) for a, b in combinations(points, 2)) > 0.08
    assert (np.abs(points) <= [1.251, 1.001]).all()


def test_the_layout_stays_put_between_rows_and_signs_differ_in_colour(sample_data):
    ranking = cigraph.rank_graphs(cigraph.read(sample_data / "london_marylebone_2004_hourly.csv"))
    drawings = [GraphDrawing(model, ranking.best) for model in (ranking.best, ranking[-1])]
    assert drawings[0].positions == drawings[1].positions
    legend = {trace.name: trace.line.color for trace in drawings[0].figure().data if trace.showlegend is not False}
    assert (legend["Together"], legend["Opposite"]) == (POSITIVE, NEGATIVE)
