"""Independent tasks, run through joblib: in this process, on local cores, or on a Dask cluster.

A task is a pure function of what it carries, and random choices are made before it leaves. So the place where it runs
changes no number, and a task that is lost with its worker can simply run again.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar
from warnings import catch_warnings

from joblib import Parallel, cpu_count, delayed, parallel_config

from cigraph import __version__
from cigraph.errors import DataError
from cigraph.numerics import one_blas_thread
from cigraph.progress import Progress, ProgressCallback, silent
from cigraph.settings.stability import ParallelSettings

Outcome = TypeVar("Outcome")
Task = Callable[[ProgressCallback], Outcome]

WORTH_WORKERS = 5.0  # seconds of work left; a local worker takes one or two to start
PATIENCE = 3  # seconds for a scheduler to answer, and then for a first worker


def run_tasks(
    tasks: Iterable[Task[Outcome]], count: int, settings: ParallelSettings, stage: str, progress: ProgressCallback
) -> Iterator[Outcome]:
    """The outcomes in order; read them within `cluster_of(settings)`. `tasks` may make each one just in time."""
    done = 0

    def report(_: Progress | None = None) -> None:
        progress(Progress(stage, done / count))

    report()
    with closing(_outcomes(iter(tasks), count, settings, report)) as outcomes:
        for outcome in outcomes:
            yield outcome
            done += 1
            report()


def _outcomes(
    tasks: Iterator[Task[Outcome]], count: int, settings: ParallelSettings, report: ProgressCallback
) -> Generator[Outcome]:
    if settings.scheduler is not None:
        yield from _dispatched(tasks, -1)
        return
    started, jobs = time.monotonic(), min(settings.jobs or count, cpu_count())
    for done in range(count):
        seconds_left = (time.monotonic() - started) / max(done, 1) * (count - done)
        if min(jobs, count - done) > 1 and (settings.jobs or seconds_left > WORTH_WORKERS):
            yield from _dispatched(tasks, jobs)
            return
        yield _run(next(tasks), report)


def _dispatched(tasks: Iterator[Task[Outcome]], jobs: int) -> Iterator[Outcome]:
    # The data rides inside the function: joblib would park a large argument on one Dask worker, to be lost with it.
    calls = (delayed(partial(_run, task, silent))() for task in tasks)
    outcomes = Parallel(jobs, return_as="generator", max_nbytes=None)(calls)
    try:
        for outcome in outcomes:  # noqa: UP028 (`yield from` would close it before the warning is silenced)
            yield outcome
    finally:
        with catch_warnings(action="ignore"):  # joblib objects to unread results, which is what Cancel asks for
            outcomes.close()


def _run(task: Task[Outcome], progress: ProgressCallback) -> Outcome:
    with one_blas_thread():
        return task(progress)


@contextmanager
def cluster_of(settings: ParallelSettings) -> Iterator[None]:
    """Connect to the scheduler, if one is named. Do this first, so that a wrong address fails at once."""
    if (address := settings.scheduler) is None:
        yield
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise DataError("A scheduler needs Dask. Install it with: pip install 'cigraph[dask]'") from None
    remedy = "Check the address, such as tcp://host:8786, and that `dask scheduler` runs there."
    if not address.strip():  # Dask would start a cluster of its own
        raise DataError(f"The scheduler's address is empty. {remedy}")
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise DataError(f"No Dask scheduler answers at '{address}'. {remedy}") from None
    with client, parallel_config("dask", client=client) as config:
        _check_workers(client, address)
        # Seeing one thread, as when the other workers have yet to join, joblib would do all the work here instead.
        config["backend"].effective_n_jobs = lambda _: max(sum(client.nthreads().values()), 2)
        try:
            yield
        except (OSError, CancelledError, KilledWorker):
            raise DataError(f"The cluster at '{address}' failed during the work. Restart it, and try again.") from None


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise DataError(f"The scheduler at '{address}' has no workers. Start some: dask worker {address}") from None
    if any(found != __version__ for found in client.run(version, "cigraph", on_error="return").values()):
        raise DataError(f"Some workers of '{address}' lack cigraph {__version__}. Install that version on all of them.")
