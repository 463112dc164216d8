"""Tasks on this machine's cores, in processes that Ctrl-C leaves to their parent."""

import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from itertools import chain
from multiprocessing import resource_tracker
from typing import Any

from joblib.externals.loky import ProcessPoolExecutor

from cigraph.stability.dispatch import Outcome, Task, WorkersLost, in_order, run

ATTEMPTS = 3
TASKS_PER_WORKER = 2  # under way at once; the pool's own queue holds that many
IDLE_SECONDS = 60  # so that workers do not outlive a parent that was killed


def on_cores(tasks: Iterator[Task[Outcome]], workers: int, waiting: Callable[[], None]) -> Iterator[Outcome]:
    """A worker is mostly killed for want of memory, so the work then goes on with half as many."""
    unfinished: deque[Task[Outcome]] = deque()
    for attempt in range(ATTEMPTS):
        tasks = chain(list(unfinished), tasks)
        unfinished.clear()
        try:
            yield from _in_one_pool(tasks, max(workers // 2**attempt, 1), waiting, unfinished)
        except BrokenExecutor:
            continue
        return
    raise WorkersLost(
        f"Worker processes were killed {ATTEMPTS} times, probably for want of memory. "
        "Close other programs, choose fewer channels, or use no workers (--jobs 1)."
    )


def _in_one_pool(
    tasks: Iterator[Task[Outcome]], workers: int, waiting: Callable[[], None], unfinished: deque[Task[Outcome]]
) -> Iterator[Outcome]:
    # A terminal sends Ctrl-C to the workers as well. Only the parent may act on it, or the outcomes so far are lost.
    ignoring = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = ProcessPoolExecutor(workers, timeout=IDLE_SECONDS, **ignoring)

    latest: Any = None

    def submit(task: Task[Outcome]) -> Any:
        nonlocal latest
        unfinished.append(task)
        with _interrupts_held():
            latest = pool.submit(run, task)
        return latest

    try:
        for outcome in in_order(tasks, submit, lambda: TASKS_PER_WORKER * workers, waiting):
            unfinished.popleft()
            yield outcome
    finally:
        # The pool's thread prints a traceback if it is shut down with a task that it has yet to queue.
        while latest and not (latest.running() or latest.done()):
            time.sleep(0.001)
        pool.shutdown(kill_workers=True)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers that start in here inherit the hold, which guards them until their initializer has run."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    resource_tracker.ensure_running()  # left to the first worker, its start would lift the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
