"""Short lessons on simulated series whose answer is known, and the papers' experiments."""

from collections.abc import Callable, Hashable
from itertools import combinations
from typing import Any, TypeVar

import streamlit as st

from cigraph.dashboard.controls import choose_view
from cigraph.dashboard.running import run_job
from cigraph.dashboard.selection import current_selection
from cigraph.dashboard.widgets import show_figure
from cigraph.evidence.wording import CAUTIONS
from cigraph.experiments import lessons, papers
from cigraph.experiments.fakes import FAKES
from cigraph.experiments.lessons import Recovery
from cigraph.figures import experiments as paper_figures, lessons as figures
from cigraph.figures.spectra import ModelSpectra, pair_figure, spectra_grid

Result = TypeVar("Result")
KEPT: dict[str, Any] = {"persist_state": "session"}


def computed(work: Callable[..., Result], *controls: Hashable) -> Result:
    return run_job("lesson", (work.__qualname__, controls), lambda _: work(*controls)).or_stop()


def heading(title: str, story: str) -> None:
    st.header(title, anchor=False)
    st.markdown(story)


def draw_recovery(title: str, recovery: Recovery, key: str, height: int = 300) -> None:
    st.markdown(f"**{title}**  \n:{'red' if recovery.false or recovery.missed else 'blue'}[{recovery.summary}]")
    show_figure(figures.recovery_figure(recovery, height), key)


def chain() -> None:
    heading(
        "Correlation is not a direct link",
        "Traffic makes exhaust, and exhaust makes haze. So traffic and haze move together, "
        "yet once exhaust is known, traffic tells nothing more about haze.",
    )
    left, right = st.columns([2, 3], gap="large", vertical_alignment="bottom")
    coupling = left.slider("How strongly each drives the next", 0.5, 2.0, 1.5, 0.25, key="chain_coupling", **KEPT)
    shortcut = right.toggle("Traffic also raises haze directly, as dust", key="chain_shortcut", **KEPT)
    result = computed(lessons.chain, coupling, shortcut)
    left, right = st.columns([2, 3], gap="large")
    with left:
        draw_recovery("The graph found", result, "chain_graph")
    with right:
        st.markdown(
            "**How closely traffic and haze move together** (solid: measured; dashed: the model)  \n"
            ":orange[Overall] (coherence) and :blue[directly] (partial coherence)"
        )
        spectra = pair_figure(ModelSpectra.of(result.model), "Traffic", "Haze")
        show_figure(spectra.update_layout(yaxis_range=[-0.02, 1], showlegend=False), "chain_spectra")
    st.info(
        "Now part of the link is direct: the blue curve leaves the grey band of chance, and the edge appears."
        if shortcut
        else "However high the orange curve goes, the blue one stays near the grey band of chance: no edge joins them."
    )


def delay() -> None:
    heading("Why time matters", "Rain feeds both a river and a well, after a delay. Neither of those feeds the other.")
    hours = st.slider("Delay, in hours", 0, 4, 2, key="delay_hours", width=380, **KEPT)
    static, timed = computed(lessons.delayed, hours)
    series, left, right = st.columns(3, gap="medium")
    with series:
        st.markdown(f"**The first 30 hours**  \nof {lessons.ROWS:,}")
        show_figure(figures.excerpt_figure(timed.series[:30].sort_index(axis=1)), "delay_series")
    with left:
        draw_recovery("Same-hour correlations only", static, "delay_static")
    with right:
        draw_recovery("With the past as well", timed, "delay_timed")
    st.info(
        "This hour's rain says nothing about this hour's water, so a graph without time misses both real links. "
        "The river and the well share the earlier rain, so it joins them."
        if hours
        else "Without a delay, both graphs are right. Any delay breaks the one that ignores time."
    )


def drawing() -> None:
    heading("Draw your own graph", "Choose its edges. A series is simulated from them, and the search sees only that.")
    left, right = st.columns([2, 1], gap="medium")
    pairs = ["–".join(pair) for pair in combinations(lessons.DRAWN_CHANNELS, 2)]
    usual = ["A–B", "A–D", "B–C", "C–D", "D–E"]
    drawn = left.pills("Edges", pairs, selection_mode="multi", default=usual, key="drawn_edges", **KEPT)
    rows = right.select_slider("Rows", lessons.DRAWN_ROWS, 60, key="drawn_rows", **KEPT)
    recoveries = computed(lessons.growing, tuple((pair[0], pair[-1]) for pair in sorted(drawn)))
    truth = recoveries[rows].truth
    yours, found, growth = st.columns(3, gap="medium")
    with yours:
        st.markdown(f"**Your graph**  \n{len(drawn)} of {len(pairs)} possible edges")
        show_figure(figures.recovery_figure(Recovery(truth, truth)).update_layout(showlegend=False), "drawn_truth")
    with found:
        draw_recovery(f"Found in {rows:,} rows", recoveries[rows], "drawn_found")
    with growth:
        st.markdown("**As the rows grow**  \nEach run sees more of the same series")
        show_figure(figures.growth_figure(recoveries, rows), "drawn_growth")
    st.info("Short series lose real edges. With enough rows, the graph found is yours.")


def sparsity() -> None:
    heading(
        "What BIC trades, and what a penalty does",
        "Six channels have five true edges. BIC, the score that ranks graphs, adds a price for each edge to the "
        "model's misfit, and the lowest wins. A penalty instead shrinks every link toward zero.",
    )
    result = computed(lessons.tradeoff)
    left, right = st.columns(2, gap="large")
    edges = left.slider("Edges kept, strongest first", 0, len(result.by_edges) - 1, 9, key="kept_edges", **KEPT)
    penalty = right.select_slider("Penalty λ1", lessons.PENALTIES, 0.005, key="lesson_penalty", **KEPT)
    for name, side, chart, recovery in (
        ("bic", left, figures.score_figure(result, edges, 340), result.by_edges[edges]),
        ("penalty", right, figures.shrinkage_figure(result, penalty, 340), result.by_penalty[penalty]),
    ):
        curves, graph = side.columns([4, 3])
        with curves:
            show_figure(chart, f"{name}_curves")
        with graph:
            draw_recovery("The graph", recovery, f"{name}_graph", 260)
    left.info("Every edge lowers the misfit, but only a true one saves more than its price. BIC is lowest at five.")
    right.info("Here the false links reach zero first. True ones shrink too, and a large penalty removes them.")


def fakes() -> None:
    heading("How an edge is faked", "In none of these cases does A act on B, or B on A.")
    left, right = st.columns([3, 1], gap="medium")
    names = list(FAKES)
    fake = FAKES[left.pills("Cause", names, default=names[0], required=True, key="fake_cause", **KEPT) or names[0]]
    size = right.slider("Its size", 0.0, 2.0, 1.5, 0.25, key="fake_size", **KEPT)
    fooled, cured = computed(fake.run, size)
    series, left, right = st.columns(3, gap="medium")
    with series:
        st.markdown(f"**The first week**  \nof {lessons.ROWS:,} hours")
        show_figure(figures.excerpt_figure(fooled.series[:168], 280), "fake_series")
    with left:
        draw_recovery("Taken as it comes", fooled, "fake_fooled", 280)
    with right:
        draw_recovery(fake.remedy, cured, "fake_cured", 280)
    warned = fake.caution in fooled.model.pairs.query("channel_a == 'A' and channel_b == 'B'")["cautions"].item()
    st.info(fake.story + (f" The Graph page would warn: {CAUTIONS[fake.caution]}." if warned else ""))


SIMULATED = {
    "Figure 1": (
        "Is the convex relaxation exact? It can fail on a very short series, and stops failing as the series grows.",
        papers.exactness,
        paper_figures.exactness_figure,
    ),
    "Figure 2": (
        "Does knowing the graph help? With n = p = 6, it brings the estimate closer to the truth at every length.",
        papers.convergence,
        paper_figures.convergence_figure,
    ),
    "Table 1": (
        "Lie and Suzuki's two solvers reach the same minimum. Published times are of other code, data and machines.",
        papers.solver_race,
        paper_figures.race_figure,
    ),
}


def experiments() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header("The papers' experiments", anchor=False)
        names = sorted([*SIMULATED, "Figure 3"])
        name = st.pills("Experiment", names, default=names[0], required=True, key="experiment", **KEPT)
    if name not in SIMULATED:
        st.markdown(
            "The data chosen in the sidebar: :blue[partial coherence] above the diagonal and :orange[coherence] below. "
            "Solid lines are measured, and dashed ones are the model's."
        )
        if spectra := current_selection().spectra():
            show_figure(spectra_grid(spectra, height=470), "paper_spectra")
        return
    story, run, draw = SIMULATED[name]
    st.markdown(story)
    table = run_job("lesson", name, lambda progress: run(papers.QUICK_SERIES, progress)).or_stop()
    show_figure(draw(table), "paper_figure")
    st.caption(
        f"n counts the channels and p the lags. "
        f"Computed here from {papers.QUICK_SERIES} series a point. `cigraph experiments` uses {papers.FULL_SERIES}."
    )


LESSONS = {
    "1 Direct links": chain,
    "2 Time": delay,
    "3 Your graph": drawing,
    "4 BIC and penalty": sparsity,
    "5 Fake edges": fakes,
    "The papers": experiments,
}
with st.container(gap="xsmall"):
    LESSONS[choose_view("Lesson", list(LESSONS), "lesson")]()
