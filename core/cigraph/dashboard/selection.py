"""The model and the pair that the user is looking at. The Graph and Spectra pages share them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import pandas as pd
import streamlit as st

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import Topic
from cigraph.dashboard.asking import ask
from cigraph.dashboard.controls import show_value
from cigraph.dashboard.jobs import Request
from cigraph.dashboard.opening import read_source
from cigraph.dashboard.running import run_job, start_job
from cigraph.dashboard.state import current, focus_on, look_at, update
from cigraph.dashboard.text import as_markdown
from cigraph.dashboard.widgets import show_figure
from cigraph.errors import DataError
from cigraph.evidence.evidence import Evidence
from cigraph.figures.model import GraphDrawing
from cigraph.figures.names import short_names
from cigraph.figures.placement import Positions
from cigraph.figures.spectra import ModelSpectra, pair_figure
from cigraph.model.base import Model
from cigraph.model.ranking import Ranking
from cigraph.model.space import Pair
from cigraph.preparation.quantities import is_total_and_part
from cigraph.reporting.drawing import channel_positions, drawing_of
from cigraph.settings.display import RowSettings
from cigraph.settings.ranking import FitSettings, RankSettings


@dataclass(frozen=True, eq=False)
class Selection:
    analysis: Analysis
    ranking: Ranking | None  # None for a graph that the user gave
    model: Model
    searching: bool

    @cached_property
    def drawing(self) -> GraphDrawing:
        return drawing_of(self.analysis, self.model, self.ranking, waits=False)

    @property
    def graph(self) -> nx.Graph:
        return self.drawing.graph

    @cached_property
    def pair(self) -> Pair:
        """The two channels that were last clicked: at first, those behind the strongest link that is a finding."""
        pair = self.analysis.view.get("pair")
        if pair and all(name in self.model.all_channels for name in pair):
            return pair
        edges = self.graph.edges
        if not edges:
            return self.model.all_channels[0], self.model.all_channels[1]
        findings = [edge for edge in edges if not is_total_and_part(*edge)] or edges
        return self.channels_behind(max(findings, key=lambda edge: (edges[edge]["main"], edges[edge]["strength"])))

    @property
    def node_pair(self) -> tuple[str, ...]:
        """The nodes that hold the `pair`; empty if one holds both."""
        a, b = map(self.drawing.node_of.__getitem__, self.pair)
        return () if a == b else (a, b)

    @property
    def channel_positions(self) -> Positions:
        return channel_positions(self.analysis, self.model, self.ranking)

    def channels_behind(self, nodes: Sequence[str]) -> Pair:
        """A channel of each of two nodes: those between which their link is clearest."""
        evidence, members = self.drawing.evidence, self.drawing.nodes
        chiefly = getattr(evidence.row(*nodes), "chiefly", ()) if evidence else ()
        a, b = (next((name for name in chiefly if name in members[node]), members[node][0]) for node in nodes)
        return a, b

    def select_row(self, place: int) -> None:
        update(lambda analysis: analysis.with_row(RankSettings, place + 1))

    def select_pair(self, pair: Sequence[str]) -> None:
        # Naming a channel twice swaps the two, so that the pair stays a pair.
        look_at(pair=tuple(pair) if pair[0] != pair[1] else self.pair[::-1])

    def evidence_at_hand(self) -> Evidence | None:
        """The evidence if it takes no more than a moment, since the graph must not wait for it."""
        if not self.searching and not self.model.known_evidence:
            request, question = Request("evidence", (self.model,)), self.analysis.question(RowSettings)
            start_job("evidence", request, self.model.explain, question, patience=0.3)
        return self._known_evidence()

    def evidence(self) -> Evidence | None:
        """The evidence, or else its progress. It waits for the search to end."""
        if self.searching or self.model.known_evidence:
            st.empty()
        else:
            run_job("evidence", "evidence", self.model.explain, (self.model,), self.analysis.question(RowSettings))
        return self._known_evidence()

    def _known_evidence(self) -> Evidence | None:
        model = self.model.with_min_strength(self.analysis.choices.get("min_strength"))
        return model.evidence if model.known_evidence else None

    @property
    def pair_model(self) -> Model:
        """The model at the step at which both channels of the pair are recorded."""
        try:
            return self.model.holding(*self.pair, scale=self.drawing.display.scale)
        except DataError:  # they share no time
            return self.model.holding(self.pair[0])

    def delays(self) -> pd.DataFrame | None:
        """The pair's partial cross-correlation. It needs the evidence."""
        model, pair, question = self.model, self.pair, self.analysis.question(self.analysis.estimator)
        return run_job("delays", ("delays", pair), lambda _: model.cross_correlation(*pair), (model,), question).value

    def spectra(self) -> ModelSpectra | None:
        model, question = self.pair_model, self.analysis.question(self.analysis.estimator)
        return run_job("spectra", "spectra", lambda _: ModelSpectra.of(model), (model,), question).value


def graph_estimator() -> Topic:
    return FitSettings if current().view.get("given_graph") else RankSettings


def current_selection() -> Selection:
    """The page ends here until there is a first graph."""
    estimator = graph_estimator()
    focus_on(estimator, estimator)
    read_source().or_stop()
    status = ask(estimator)
    found = status.or_stop()
    ranking = found if isinstance(found, Ranking) else None
    if ranking and status.running:
        row = min(current().rows.get(estimator, 1), len(ranking))
        return Selection(current(), ranking, ranking.in_row(row), searching=True)
    model = ask(RowSettings, quietly=True).or_stop()
    return Selection(current(), ranking, model, searching=False)


def draw_pair(
    selection: Selection, spectra: ModelSpectra | None, evidence: Evidence | None, page: str, height: int
) -> None:
    """Boxes to pick two channels, what the data say about them, and their spectra."""
    a, b = selection.pair
    channels = selection.model.all_channels
    look = {"options": channels, "format_func": short_names(channels, 18).get, "label_visibility": "collapsed"}
    left, right = st.columns(2, gap="xsmall")
    show_value(left.selectbox, "One channel", f"{page}_first", a, lambda name: selection.select_pair((name, b)), **look)
    show_value(right.selectbox, "The other", f"{page}_second", b, lambda name: selection.select_pair((a, name)), **look)
    if evidence is None:
        st.markdown(":gray[The verdict follows in a moment.]")
    elif page == "graph" and selection.node_pair:
        st.markdown(as_markdown(evidence.at(selection.drawing.display.nodes).sentence(*selection.node_pair)))
    else:
        st.markdown(as_markdown(evidence.sentence(a, b)))
    if spectra and {a, b} <= set(spectra.graph):
        show_figure(pair_figure(spectra, a, b, height), "pair_spectra")
