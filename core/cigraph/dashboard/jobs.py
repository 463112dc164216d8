"""Long work in background threads, shared by everyone who asks for the same thing and cached when it ends."""

import gc
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakSet

import numpy as np
import pandas as pd

from cigraph.errors import Cancelled, DataError, enough_memory
from cigraph.progress import Progress, ProgressCallback

Task = Callable[[ProgressCallback], Any]


class Request:
    """Names a piece of work. Inputs count by identity, so what one visitor's saved file says reaches no other."""

    def __init__(self, name: Hashable, inputs: tuple[Any, ...] = ()) -> None:
        self.inputs = inputs  # held, so that their ids stay theirs
        self._key = name, tuple(map(id, inputs))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Request) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


class Job:
    """One run of a task. It stops at its next report once nobody watches it."""

    def __init__(self) -> None:
        self.watches: WeakSet[Watch] = WeakSet()
        self.ended = threading.Event()
        self.started = time.monotonic()
        self.stopped = False
        self.stage = "Starting"
        self.fraction: float | None = None
        self.value: Any = None  # the best so far, and at the end the result
        self.error: Exception | None = None

    @property
    def is_watched(self) -> bool:
        return any(not watch.cancelled and watch.is_present() for watch in list(self.watches))


class Watch:
    """One tab's interest in a job. It lapses when it is cancelled or dropped, and while the tab is closed."""

    def __init__(self, key: Hashable, job: Job, is_present: Callable[[], bool], needed_for: Hashable) -> None:
        self.key, self.job, self.is_present, self.needed_for = key, job, is_present, needed_for
        self.cancelled = False
        job.watches.add(self)

    @property
    def abandoned(self) -> bool:
        """Whether the job stopped although this tab did not cancel it."""
        return self.job.stopped and not self.cancelled

    def cancel(self) -> None:
        self.cancelled = True


class Jobs:
    """The running jobs, and the most recently used results up to `capacity` bytes."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._running: dict[Hashable, Job] = {}
        self._finished: OrderedDict[Hashable, tuple[Job, int]] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def cached_bytes(self) -> int:
        return sum(size for _, size in self._finished.values())

    def watch(
        self, key: Hashable, task: Task, is_present: Callable[[], bool] = lambda: True, needed_for: Hashable = None
    ) -> Watch:
        """Join the job with this key, or start `task` if there is none."""
        with self._lock:
            if key in self._finished:
                self._finished.move_to_end(key)
                return Watch(key, self._finished[key][0], is_present, needed_for)
            if key in self._running and not self._running[key].stopped:
                return Watch(key, self._running[key], is_present, needed_for)
            job = self._running[key] = Job()
            watch = Watch(key, job, is_present, needed_for)
        threading.Thread(target=self._run, args=(key, job, task), daemon=True).start()
        return watch

    def _run(self, key: Hashable, job: Job, task: Task) -> None:
        def report(progress: Progress) -> None:
            job.stage, job.fraction = progress.stage, progress.fraction
            if progress.best is not None:
                job.value = progress.best
            with self._lock:
                job.stopped = job.stopped or not job.is_watched
            if job.stopped:
                raise Cancelled

        try:
            with enough_memory():
                job.value = task(report)
        except Cancelled:
            job.stopped = True
        except DataError as error:
            error.__context__ = error.__cause__ = None  # their frames would keep the whole input alive
            job.error = error.with_traceback(None)
        except Exception as error:  # raised again by the page that waits for it
            job.error = error
        size = None if job.stopped or job.error else bytes_in((key, job.value))
        with self._lock:
            if self._running.get(key) is job:
                del self._running[key]
            if size is not None and size <= self.capacity:
                self._finished[key] = job, size
                while self.cached_bytes > self.capacity:
                    self._finished.popitem(last=False)
        job.ended.set()


def bytes_in(value: Any) -> int:
    """The memory that keeping `value` holds on to, counting all that it refers to."""
    seen, waiting, total = set(), [value], 0
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray):
            total += max(item.nbytes, getattr(item.base, "nbytes", 0))
        else:
            total += sys.getsizeof(item)
            waiting += [] if isinstance(item, pd.DataFrame) else gc.get_referents(item)
    return total
