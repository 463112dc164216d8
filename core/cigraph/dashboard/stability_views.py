"""The four views of the Stability page. Their work stays in one thread of the server: it starts no processes."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from cigraph.api.reading import read
from cigraph.dashboard.choices import kept, remembered
from cigraph.dashboard.context import Context, findings_on
from cigraph.dashboard.running import run_job
from cigraph.dashboard.widgets import as_markdown, bullets, offer_csv, show_figure
from cigraph.estimators.autoregressive.ranking import Ranking
from cigraph.figures import stability as figures
from cigraph.figures.placement import Positions, ring_layout
from cigraph.progress import ProgressCallback
from cigraph.reading.sources import Upload
from cigraph.stability.bootstrap import bootstrap_graph
from cigraph.stability.checks import check_model
from cigraph.stability.comparison import Comparison, compare_groups
from cigraph.stability.groups import CALENDAR_GROUPS
from cigraph.stability.result import Result, pairs_in
from cigraph.stability.rolling import rolling_graphs
from cigraph.words import moment

Finding = TypeVar("Finding", bound=Result)

MANY_CHANNELS = 15  # from here a resample takes a good part of a second, so fewer are drawn at first
GROUPINGS = {
    "time": "Before and after",
    "season": "Winter and summer",
    "daytime": "Day and night",
    "weekend": "Weekday and weekend",
    "file": "This and another file",
}
BADGES = {"good": ":green-badge[Good]", "fair": ":orange-badge[Fair]", "poor": ":red-badge[Poor]"}
CHECKS = {"errors": "Are the errors just noise?", "stability": "Is it stable?", "forecasts": "Does it forecast?"}


@dataclass(frozen=True, eq=False)
class Subject:
    context: Context
    ranking: Ranking

    @property
    def positions(self) -> Positions:
        return ring_layout(self.ranking.best.graph)

    def run(self, function: Callable[..., Finding], *key: Any, **options: Any) -> Finding:
        """The page ends here until there is a result. The views share one slot, so leaving one stops its work."""
        job = (self.context.key, self.ranking.settings, function.__name__, *key, *options.items())
        outcome = run_job("stability", job, lambda progress: function(self.ranking, progress=progress, **options))
        if outcome.final:
            findings_on(self.context, self.ranking)[function.__name__, options.get("groups")] = outcome.or_stop()
        return outcome.or_stop()


def solid_edges(subject: Subject) -> None:
    words, control = st.columns([6, 1], vertical_alignment="center")
    with control:
        usual = 200 if len(subject.ranking.channels) < MANY_CHANNELS else 50
        resamples = kept(st.selectbox, "Resamples", "stability_resamples", usual, options=[50, 200, 1000])
    with words:
        result = subject.run(bootstrap_graph, resamples=resamples, jobs=1)
        st.markdown(as_markdown(result.summary))
    left, right = st.columns(2)
    with left:
        show_figure(figures.inclusion_figure(result, subject.positions), "inclusion", _select_pair)
    with right:
        show_figure(figures.interval_figure(result), "intervals", _select_pair)
    st.caption(
        f"The graph was chosen again on {len(result.choices):,} resamples: copies of the series, pieced together "
        f"from random stretches of it. {result.lag_sentence} Click an edge for its spectra."
    )
    pairs = pairs_in(result.table)
    pair = kept(
        st.selectbox, "Spectra of", "stability_pair", pairs[0], options=pairs, format_func=" – ".join, width=320
    )
    show_figure(figures.band_figure(result, *pair), "bands")
    st.caption("Solid lines are measured and dashed ones are the model's. The bands hold 90% of the resampled models.")
    _details(result, "resampled pairs")


def over_time(subject: Subject) -> None:
    words, control = st.columns([5, 1], vertical_alignment="center")
    with control:
        hint = "A length such as 30d or 12h, or a number of rows."
        length = kept(st.text_input, "Window", "stability_window", "", placeholder="automatic", help=hint)
    with words:
        result = subject.run(rolling_graphs, window=length.strip() or None, jobs=1)
        st.markdown(as_markdown(result.summary))
    spans = [f"{moment(start)} to {moment(end)}" for start, _, end in result.windows.itertuples(index=False)]
    left, right = st.columns([3, 2])
    with right:
        window = st.select_slider("The graph in one window", range(len(spans)), format_func=spans.__getitem__)
        strongest = np.nanmax(result.strengths, initial=0)
        graph = figures.plain_graph(
            result.graph(window), subject.positions, strongest, result.switches, "Switches", 380
        )
        show_figure(graph, "window_graph")
    with left:
        show_figure(figures.heat_map(result, window), "over_time")
    st.caption(as_markdown(result.notes[-1]))
    _details(result, "pairs over time")


def compared(subject: Subject) -> None:
    index = subject.ranking.best.study.prepared.index
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options: dict[str, Any] = {"options": _groupings(index), "format_func": GROUPINGS.get, "width": 240}
        groups = kept(st.selectbox, "Groups", "stability_groups", "time", **options)
        middle = moment(index[len(index) // 2]).removeprefix("row ")
        split = groups == "time" and kept(
            st.text_input, "Split at", "stability_split", "", placeholder=middle, width=200
        )
        upload = groups == "file" and st.file_uploader("A file with the same channels", key="stability_other")
    if groups != "file":
        result = subject.run(compare_groups, groups=groups, split=(split or "").strip() or None)
    elif upload:
        other = Upload(upload.name, upload.getvalue())

        def compare_file(ranking: Ranking, progress: ProgressCallback) -> Comparison:
            return compare_groups(ranking, read(other, **subject.context.read_settings.changed()), progress=progress)

        result = subject.run(compare_file, other.name, sha256(other.content).digest())
    else:
        return
    st.markdown(as_markdown(result.summary))
    left, right = st.columns([3, 2])
    with left:
        show_figure(figures.difference_figure(result), "differences")
    strongest, differing = result.table[["strength_1", "strength_2"]].max(axis=None), result.table.query("differs")
    with right:
        for number, (tab, graph) in enumerate(
            zip(st.tabs(list(map(as_markdown, result.names))), result.graphs, strict=True)
        ):
            with tab:
                show_figure(
                    figures.plain_graph(graph, subject.positions, strongest, differing, "Differs", 400),
                    f"group_{number}",
                )
    st.caption(
        "A link can differ in strength, sign or delay. If none really differs, the risk of flagging any pair is 5%. "
        "An edge in only one graph is no proof of a difference."
    )
    _details(result, "comparison")


def model_checks(subject: Subject) -> None:
    result = subject.run(check_model)
    st.markdown(result.summary)
    for column, (check, verdict, finding) in zip(st.columns(3, border=True), result.table.to_numpy(), strict=True):
        column.markdown(f"**{CHECKS[check]}** {BADGES[verdict]}\n\n{as_markdown(finding)}")
    show_figure(figures.forecast_figure(result), "forecasts")
    test = result.whiteness
    st.caption(
        f"For statisticians: the errors' portmanteau test over {test.lags} lags gives {test.statistic:,.0f} on "
        f"{test.degrees_of_freedom:,} degrees of freedom, p = {test.p_value:.2g} "
        f"(robust to storms: {test.robust_p_value:.2g}). "
        f"The largest root is {result.largest_root:.3f}."
    )


def _groupings(index: pd.Index) -> list[str]:
    return [name for name in GROUPINGS if isinstance(index, pd.DatetimeIndex) or name not in CALENDAR_GROUPS]


def _select_pair(names: list[str]) -> None:
    if len(names) == 2:
        remembered()["stability_pair"] = tuple(names)


def _details(result: Result, name: str) -> None:
    with st.expander("All pairs, and notes"):
        st.dataframe(result.table, hide_index=True)
        offer_csv(result.table, name)
        bullets(result.notes)


VIEWS = {"Solid edges": solid_edges, "Over time": over_time, "Compare groups": compared, "Model checks": model_checks}
