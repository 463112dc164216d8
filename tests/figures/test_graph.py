import html
import itertools
import math

import networkx as nx
import pytest
from hypothesis import given, strategies as st

from cigraph.figures.graph import change_figure, edge_changes, graph_figure, matrix_figure
from cigraph.figures.network import Link, network_figure
from cigraph.figures.placement import communities, ring_layout
from cigraph.figures.style import literal


def graph_of(names, **strengths):
    graph = nx.empty_graph(names)
    graph.add_edges_from((*pair, {"strength": strength}) for pair, strength in strengths.items())
    return graph


def planted():
    """Three cliques whose members are interleaved, weakly tied together, and a channel without edges."""
    graph = nx.empty_graph([f"c{number}" for number in range(25)])
    for a, b in itertools.combinations(range(24), 2):
        graph.add_edge(f"c{a}", f"c{b}", strength=0.2 if a % 3 == b % 3 else 0.003)
    return graph


@given(st.text(alphabet="<>&%{}$ab;#温\"'"))
def test_literal_text_reads_the_same_and_holds_no_markup(text):
    assert html.unescape(literal(text)) == text
    assert not any(mark in literal(text) for mark in ("<", "%{", "$"))


def test_stronger_edges_are_wider():
    figure = graph_figure(graph_of("ABC", AB=0.01, BC=0.4))
    weak, strong = (trace for trace in figure.data if trace.mode == "lines")
    at = ring_layout(graph_of("ABC"))
    assert (strong.x[0], strong.y[0]) == pytest.approx(at["B"], abs=1e-3)
    assert strong.line.width > 3 * weak.line.width


def test_communities_are_found_and_lie_together():
    groups = communities(planted())
    assert {frozenset(group) for group in groups[:3]} == {frozenset(f"c{n}" for n in range(k, 24, 3)) for k in range(3)}
    assert groups[3] == ["c24"]
    assert list(ring_layout(planted())) == [name for group in groups for name in group]


def test_changes_are_told_apart_by_line_style_as_well_as_colour():
    before, after = graph_of("ABCD", AB=0.1, BC=0.1, AD=0.1), graph_of("CBA", BA=0.1, CA=0.1)
    assert edge_changes(before, after) == ([("C", "A")], [("B", "C")])
    dashes = {trace.name: trace.line.dash for trace in change_figure(before, after).data if trace.mode == "lines"}
    assert dashes["Added"] != dashes["Dropped"]


def test_each_cell_of_the_matrix_reports_the_pair_that_it_shows():
    graph = planted()
    heat, handles = matrix_figure(graph).data
    for x, y, (a, b) in zip(handles.x, handles.y, handles.customdata, strict=True):
        strength = graph.edges[a, b]["strength"] if graph.has_edge(a, b) else math.nan
        assert heat.z[y][x] ** 2 == pytest.approx(strength, nan_ok=True)


def test_names_of_close_nodes_take_different_sides():
    figure = network_figure({"first": (0.5, 0), "second": (0.5, 0.01)}, [Link("first", "second")])
    first, second = figure.layout.annotations
    assert (first.text, second.text) == ("first", "second")
    assert (first.xanchor, first.yanchor) != (second.xanchor, second.yanchor)


def test_a_graph_without_edges_is_drawn():
    graph = graph_of([f"c{number}" for number in range(30)])
    assert len(graph_figure(graph).layout.annotations) == 30
    assert len(matrix_figure(graph).layout.yaxis.ticktext) == 30
