"""Get an answer for a page: from the analysis if it is there, and otherwise by a job that puts it there."""

from dataclasses import replace
from typing import Any

import streamlit as st

from cigraph.analysis.analysis import Analysis
from cigraph.analysis.question import ESTIMATORS, FINDINGS, Question, Topic, answer
from cigraph.dashboard.jobs import Request, Watch
from cigraph.dashboard.running import JobStatus, draw_cancelled, draw_status, start_job, status_of, stop_job
from cigraph.dashboard.state import current, update
from cigraph.progress import silent
from cigraph.settings.display import RowSettings
from cigraph.settings.stability import CheckSettings, ParallelSettings

PREVIEWED = (*ESTIMATORS, CheckSettings)
ONE_THREAD = ParallelSettings(jobs=1)  # the server starts no processes


def ask(topic: Topic, quietly: bool = False, show_error: bool = True) -> JobStatus[Any]:
    """The answer on a topic. Unless `quietly`, its progress, its error or a note that it was cancelled is drawn here.

    While an estimator is at work, the value is its best so far. So are a model's checks, while next steps are tried.
    """
    analysis = current()
    while question := analysis.next_step(topic):
        slot, basis = _slot_of(question), analysis.basis_of(question)
        if question.topic is RowSettings:
            analysis = _file(question, basis, answer(question, basis, ONE_THREAD, silent))
            continue
        watch = _start(slot, question, basis, needed_for=question)
        status = status_of(watch)
        if status.running or status.value is None:
            previews = topic is question.topic and topic in PREVIEWED
            if not quietly:
                with st.container():
                    if show_error or not status.error:
                        draw_status(slot, watch, status, previews=previews)
            return status if previews else replace(status, value=None)
        # After Cancel, the best so far is the answer. Another visitor's job may be going on with the same work.
        analysis = _file(question, basis, status.value if status.final else replace(status.value, cancelled=True))
        stop_job(slot)
    found = analysis.get(topic)
    if not quietly:
        _draw_answered(analysis.question(topic), found)
    return JobStatus(found, final=True)


def ask_aside(analysis: Analysis, topic: Topic, name: str) -> Any:
    """The answer under other choices than the user's, or None until there is one. It does not enter their analysis."""
    needed_for = current().question(topic)
    while question := analysis.next_step(topic):
        slot = f"{name}_{_slot_of(question)}"
        watch = _start(slot, question, analysis.basis_of(question), needed_for)
        status = status_of(watch)
        if not status.final:
            draw_status(slot, watch, status)
            return None
        analysis = analysis.with_answer(question, status.value)
    return analysis.get(topic)


def stop_asking_aside(name: str) -> None:
    for slot in ("preparation", "rank"):
        stop_job(f"{name}_{slot}")


def _slot_of(question: Question) -> str:
    """The findings share one, so that leaving a view stops its work."""
    if question.topic in FINDINGS:
        return "finding"
    return question.topic.__name__.removesuffix("Settings").lower()


def _start(slot: str, question: Question, basis: tuple[Any, ...], needed_for: Question) -> Watch:
    return start_job(
        slot, Request(question, basis), lambda progress: answer(question, basis, ONE_THREAD, progress), needed_for
    )


def _file(question: Question, basis: tuple[Any, ...], found: Any) -> Analysis:
    def with_answer(analysis: Analysis) -> Analysis:
        # The user may have moved on while this page waited.
        still_applies = all(
            analysis.answers.get(step) is value for step, value in zip(question.basis, basis, strict=True)
        )
        return analysis.with_answer(question, found) if still_applies else analysis

    return update(with_answer)


def _draw_answered(question: Question, found: Any) -> None:
    # Either way one element, so that what follows keeps its place on the page.
    if not getattr(found, "cancelled", False):
        st.empty()
        return
    words = "Cancelled. This is what was found until then."
    draw_cancelled(_slot_of(question), words, lambda: update(lambda analysis: analysis.without_answer(question)))
