"""Tasks on a Dask cluster. Dask itself runs a lost worker's tasks again."""

import logging
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any
from warnings import catch_warnings

from cigraph import __version__
from cigraph.errors import DataError
from cigraph.settings.stability import ParallelSettings
from cigraph.stability.dispatch import Outcome, Task, WorkersLost, in_order, run

PATIENCE = 3  # seconds for a scheduler to answer, and then for a first worker
TASKS_PER_THREAD = 4  # under way at once: enough to hide the network, while a batch holds few files in memory
COUNT_SECONDS = 1  # between two counts of the workers


@contextmanager
def cluster_of(settings: ParallelSettings) -> Iterator[None]:
    """Connect to the scheduler, if one is named. Do this first, so that a wrong address fails at once."""
    if (address := settings.scheduler) is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise DataError("A scheduler needs Dask. Install it with: pip install 'cigraph[dask]'") from None
    remedy = "Check the address, such as tcp://host:8786, and that `dask scheduler` runs there."
    if not address.strip():  # Dask would start a cluster of its own
        raise DataError(f"The scheduler's address is empty. {remedy}")
    with _quiet_logs():
        try:
            client = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError, RuntimeError):
            raise DataError(f"No Dask scheduler answers at '{address}'. {remedy}") from None
        with client, client.as_current():
            _check_workers(client, address)
            yield


def on_cluster(tasks: Iterator[Task[Outcome]], waiting: Callable[[str], None]) -> Generator[Outcome]:
    """Use it within `cluster_of`. `waiting` is told what holds the work up, if anything does."""
    from distributed import Client, KilledWorker

    client = Client.current()
    threads, counted_at = 0, -COUNT_SECONDS - 1.0

    def most_under_way() -> int:
        nonlocal threads, counted_at
        if time.monotonic() - counted_at > COUNT_SECONDS:
            try:
                threads = sum(client.nthreads(callback_timeout=COUNT_SECONDS).values())
            except TimeoutError:  # a scheduler that is merely busy must not hold up Ctrl-C
                threads = 0
            counted_at = time.monotonic()
        return TASKS_PER_THREAD * max(threads, 1)

    def submit(task: Task[Outcome]) -> Any:
        with catch_warnings(action="ignore"):  # of large tasks; data that is placed on a worker would be lost with it
            return client.submit(partial(run, task), pure=False)

    try:
        yield from in_order(tasks, submit, most_under_way, lambda: waiting("" if threads else "Waiting for a worker"))
    except Exception as error:
        # Once a client has lost its scheduler, its methods fail in many ways.
        if isinstance(error, OSError | CancelledError | KilledWorker) or client.status != "running":
            raise WorkersLost("The cluster failed during the work. Restart it, and try again.") from None
        raise


@contextmanager
def _quiet_logs() -> Iterator[None]:
    """Dask logs a traceback for each attempt to reach a dead scheduler. Our error says it once."""
    loggers = [logging.getLogger(name) for name in ("distributed", "distributed.client", "asyncio")]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise DataError(f"The scheduler at '{address}' has no workers. Start some: dask worker {address}") from None
    if any(found != __version__ for found in client.run(version, "cigraph", on_error="return").values()):
        raise DataError(f"Some workers of '{address}' lack cigraph {__version__}. Install that version on all of them.")
