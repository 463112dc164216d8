"""The model and the pair that the user is looking at. The Graph and Spectra pages share them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import streamlit as st

from cigraph.dashboard.choices import remembered, show_value
from cigraph.dashboard.context import Context
from cigraph.dashboard.jobs import Task
from cigraph.dashboard.running import outcome_of, run_job, start_job
from cigraph.dashboard.widgets import as_markdown, show_figure
from cigraph.estimators.autoregressive.model import Model, Pair
from cigraph.estimators.autoregressive.ranking import Ranking
from cigraph.evidence.explain import Evidence, explain
from cigraph.figures.spectra import ModelSpectra, pair_figure


@dataclass(frozen=True, eq=False)
class Selection:
    """A ranking, with the row and the pair that were last clicked: at first, the best model's strongest edge."""

    context: Context
    ranking: Ranking
    searching: bool

    @cached_property
    def place(self) -> int:
        keys = [self._key_of(model) for model in self.ranking]
        return keys.index(key) if (key := remembered().get("model")) in keys else 0

    @property
    def model(self) -> Model:
        return self.ranking[self.place]

    @cached_property
    def graph(self) -> nx.Graph:
        return self.model.graph

    @cached_property
    def pair(self) -> Pair:
        if (pair := remembered().get("pair")) and all(name in self.graph for name in pair):
            return pair
        edges = self.graph.edges
        return max(
            edges, key=lambda edge: edges[edge]["strength"], default=(self.model.channels[0], self.model.channels[1])
        )

    def select_model(self, place: int) -> None:
        remembered()["model"] = self._key_of(self.ranking[place])

    def select_pair(self, pair: Sequence[str]) -> None:
        # Naming a channel twice swaps the two, so that the pair stays a pair.
        remembered()["pair"] = tuple(pair) if pair[0] != pair[1] else self.pair[::-1]

    def evidence_at_hand(self) -> Evidence | None:
        """The evidence if it takes no more than a moment, since the graph must not wait for it."""
        return None if self.searching else outcome_of(start_job(*self._evidence_job(), patience=0.3)).value

    def evidence(self) -> Evidence | None:
        """The evidence, or else its progress. It waits for the search to end."""
        return None if self.searching else run_job(*self._evidence_job()).value

    def spectra(self) -> ModelSpectra | None:
        model = self.model
        return run_job("spectra", (self._key_of(model), model.score), lambda _: ModelSpectra.of(model)).value

    def _evidence_job(self) -> tuple[str, Hashable, Task]:
        model = self.model
        return "evidence", (self._key_of(model), model.score), lambda progress: explain(model, progress)

    def _key_of(self, model: Model) -> Hashable:
        return self.context.key, self.ranking.settings, model.lag, model.absent_flags.tobytes()


def current_selection(context: Context) -> Selection:
    """The page ends here until there is a first graph."""
    outcome = context.ranking(context.prepared())
    return Selection(context, outcome.or_stop(), outcome.running)


def draw_pair(
    selection: Selection, spectra: ModelSpectra | None, evidence: Evidence | None, page: str, height: int
) -> None:
    """Boxes to pick two channels, what the data say about them, and their spectra."""
    a, b = selection.pair
    look = {"options": selection.model.channels, "label_visibility": "collapsed"}
    left, right = st.columns(2, gap="xsmall")
    show_value(left.selectbox, "One channel", f"{page}_first", a, lambda name: selection.select_pair((name, b)), **look)
    show_value(right.selectbox, "The other", f"{page}_second", b, lambda name: selection.select_pair((a, name)), **look)
    st.markdown(as_markdown(evidence.sentence(a, b)) if evidence else ":gray[The verdict follows in a moment.]")
    if spectra:
        show_figure(pair_figure(spectra, a, b, height), "pair_spectra")
