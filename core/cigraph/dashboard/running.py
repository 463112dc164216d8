"""Run a long function from a page, with progress and Cancel."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st
from threadpoolctl import threadpool_limits

from cigraph.analysis.question import Question
from cigraph.dashboard.jobs import Jobs, Request, Watch
from cigraph.dashboard.state import workspace
from cigraph.dashboard.text import as_markdown, as_message
from cigraph.errors import DataError
from cigraph.progress import ProgressCallback

Value = TypeVar("Value")

JOBS = Jobs(capacity=400 * 2**20)
QUICK_SECONDS = 0.8  # a result that comes sooner shows no progress bar
REDRAW_SECONDS = 4.0  # between two drawings of the best so far

# For the whole process: limits that overlapping jobs set and lift would undo each other.
threadpool_limits(1, user_api="blas")


@dataclass(frozen=True)
class JobStatus(Generic[Value]):
    """`value` is the result if `final`; before that, and after Cancel, it is the best so far or None."""

    value: Value | None
    final: bool = False
    running: bool = False
    error: DataError | None = None

    def or_stop(self) -> Value:
        """The value; without one, the page ends here."""
        if self.value is None:
            st.stop()
        return self.value


def run_job(
    slot: str,
    name: Hashable,
    task: Callable[[ProgressCallback], Value],
    inputs: tuple[Any, ...] = (),
    needed_for: Question | None = None,
) -> JobStatus[Value]:
    """Run `task(progress)` in the background, and draw its progress, Cancel button or `DataError` here.

    `name` and `inputs` must hold everything that the result depends on. The job stops once the analysis no longer asks
    `needed_for`. Results are shared between visitors, so never change one. `task` must not use streamlit.
    """
    watch = start_job(slot, Request(name, inputs), task, needed_for)
    status = status_of(watch)
    with st.empty() if status.final else st.container():
        draw_status(slot, watch, status)
    return status


def start_job(
    slot: str,
    request: Request,
    task: Callable[[ProgressCallback], Any],
    needed_for: Question | None,
    patience: float = QUICK_SECONDS,
) -> Watch:
    """Like `run_job`, but draws nothing."""
    own = workspace()
    watch, is_new = own.watch(slot, request, lambda: JOBS.watch(request, task, own.is_open, needed_for))
    if is_new:
        watch.job.ended.wait(patience)
    return watch


def status_of(watch: Watch) -> JobStatus[Any]:
    job = watch.job
    if not job.ended.is_set():
        return JobStatus(job.value, running=not watch.cancelled)
    if isinstance(job.error, DataError):
        return JobStatus(None, error=job.error)
    if job.error:
        raise job.error
    return JobStatus(job.value, final=not job.stopped, running=watch.abandoned)


def draw_status(slot: str, watch: Watch, status: JobStatus[Any], previews: bool = False) -> None:
    """With `previews`, the page is drawn again now and then, to show the best so far."""
    if status.running:
        _follow(slot, watch, previews, status.value, time.monotonic())
    elif status.error:
        st.error(as_message(status.error), icon=":material/error:")
    elif not status.final:
        draw_cancelled(slot, "Cancelled before there was anything to show.", lambda: stop_job(slot))


def draw_cancelled(slot: str, words: str, start_again: Callable[[], Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(words, width="content")
        look: dict[str, Any] = {"type": "tertiary", "icon": ":material/refresh:"}
        st.button("Start again", key=f"restart_{slot}", on_click=start_again, **look)


def stop_job(slot: str) -> None:
    """Stop the job in this slot, if there is one, and let go of its result."""
    workspace().stop(slot)


@st.fragment(run_every=0.4)
def _follow(slot: str, watch: Watch, previews: bool, drawn: Any, drawn_at: float) -> None:
    job = watch.job
    seconds = time.monotonic() - drawn_at
    improved = previews and job.value is not drawn and (drawn is None or seconds > REDRAW_SECONDS)
    # Only the timer may restart the page: in a full run, the rest of it has yet to be drawn.
    if watch.cancelled or ((job.ended.is_set() or improved) and seconds > 0.1):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        stage = f"{as_markdown(job.stage)}… :gray[{time.monotonic() - job.started:.0f} s]"
        st.progress(min(max(job.fraction or 0.0, 0.0), 1.0), stage)
        st.button("Cancel", key=f"cancel_{slot}", on_click=_cancel, args=(watch,))


def _cancel(watch: Watch) -> None:
    watch.cancel()
    if not watch.job.is_watched:  # it will hand over its best in a moment
        watch.job.ended.wait(QUICK_SECONDS)
