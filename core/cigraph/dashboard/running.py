"""Run a long function from a page, with progress and Cancel."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st
from threadpoolctl import threadpool_limits

from cigraph.dashboard.jobs import Jobs, Task, Watch
from cigraph.dashboard.widgets import as_markdown
from cigraph.errors import DataError
from cigraph.progress import ProgressCallback

Result = TypeVar("Result")

JOBS = Jobs(capacity=400 * 2**20)
QUICK_SECONDS = 0.8  # a result that comes sooner shows no progress bar
REDRAW_SECONDS = 4.0  # between two drawings of the best so far

# For the whole process: limits that overlapping jobs set and lift would undo each other.
threadpool_limits(1, user_api="blas")


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """`value` is the result if `final`; before that, and after Cancel, it is the best so far or None."""

    value: Result | None
    final: bool = False
    running: bool = False
    error: DataError | None = None

    def or_stop(self) -> Result:
        """The value; without one, the page ends here."""
        if self.value is None:
            st.stop()
        return self.value


def run_job(
    slot: str, key: Hashable, task: Callable[[ProgressCallback], Result], *, show_error: bool = True
) -> Outcome[Result]:
    """Run `task(progress)` in the background, and draw its progress, Cancel button or `DataError` here.

    `key` must hold everything that the result depends on. A session has one job in each `slot`: a new key stops the
    old job. Results are shared between sessions, and between slots named "same/one" and "same/other", so never
    change one. `task` must not use streamlit.
    """
    watch = start_job(slot, key, task)
    outcome = outcome_of(watch)
    with st.empty() if outcome.final else st.container():
        if outcome.running:
            _follow(slot, watch, outcome.value is not None, time.monotonic())
        elif outcome.error and show_error:
            st.error(as_markdown(str(outcome.error)), icon=":material/error:")
        elif not outcome.final and not outcome.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(
                    "Cancelled." + " This is the best found until then." * (outcome.value is not None), width="content"
                )
                st.button(
                    "Start again",
                    key=f"restart_{slot}",
                    type="tertiary",
                    icon=":material/refresh:",
                    on_click=stop_job,
                    args=(slot,),
                )
    return outcome


def start_job(slot: str, key: Hashable, task: Task, patience: float = QUICK_SECONDS) -> Watch:
    """Like `run_job`, but draws nothing."""
    watches, key = _watches(), (slot.partition("/")[0], key)
    if slot not in watches or watches[slot].key != key:
        stop_job(slot)
        watches[slot] = JOBS.watch(key, task)
        watches[slot].job.ended.wait(patience)
    return watches[slot]


def outcome_of(watch: Watch) -> Outcome[Any]:
    job = watch.job
    if not job.ended.is_set():
        return Outcome(job.value, running=not watch.cancelled)
    if isinstance(job.error, DataError):
        return Outcome(None, error=job.error)
    if job.error:
        raise job.error
    return Outcome(job.value, final=not job.stopped)


def stop_job(slot: str) -> None:
    """Stop the job in this slot, if there is one, and let go of its result."""
    if watch := _watches().pop(slot, None):
        watch.cancel()


def stop_all_jobs(but: str = "") -> None:
    for slot in _watches().keys() - {but}:
        stop_job(slot)


def _watches() -> dict[str, Watch]:
    return st.session_state.setdefault("watches", {})


@st.fragment(run_every=0.4)
def _follow(slot: str, watch: Watch, drawn: bool, drawn_at: float) -> None:
    job = watch.job
    seconds = time.monotonic() - drawn_at
    # Only the timer may restart the page: in a full run, the rest of it has yet to be drawn.
    improved = job.value is not None and (not drawn or seconds > REDRAW_SECONDS)
    if watch.cancelled or ((job.ended.is_set() or improved) and seconds > 0.1):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        stage = f"{as_markdown(job.stage)}… :gray[{time.monotonic() - job.started:.0f} s]"
        st.progress(min(max(job.fraction or 0.0, 0.0), 1.0), stage)
        st.button("Cancel", key=f"cancel_{slot}", on_click=_cancel, args=(watch,))


def _cancel(watch: Watch) -> None:
    watch.cancel()
    watch.job.ended.wait(QUICK_SECONDS)
