"""Handing tasks to workers of any kind, and waiting for them in a way that can be cancelled."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

from cigraph.errors import DataError
from cigraph.numerics import one_blas_thread
from cigraph.progress import ProgressCallback, silent

Outcome = TypeVar("Outcome")
Task = Callable[[ProgressCallback], Outcome]

POLL_SECONDS, FETCH_SECONDS = 0.1, 5  # to wait for a task, and for a finished one's outcome to cross a network


class WorkersLost(DataError):
    """The outcomes so far are sound, but no more will come."""


def run(task: Task[Outcome], progress: ProgressCallback = silent) -> Outcome:
    with one_blas_thread():
        return task(progress)


def in_order(
    tasks: Iterator[Task[Outcome]],
    submit: Callable[[Task[Outcome]], Any],
    most_under_way: Callable[[], int],
    waiting: Callable[[], None],
) -> Iterator[Outcome]:
    """`submit` gives a future. `waiting` is called several times a second while none is ready, and may raise."""
    futures: deque[Any] = deque()
    while True:
        room = most_under_way() - sum(not future.done() for future in futures)
        futures.extend(map(submit, islice(tasks, max(room, 0))))
        if not futures:
            return
        try:
            outcome = futures[0].result(timeout=FETCH_SECONDS if futures[0].done() else POLL_SECONDS)
        except TimeoutError:
            waiting()
            continue
        futures.popleft()
        yield outcome
