"""Independent tasks, run in this process, on local cores, or on a Dask cluster.

A task is a pure function of what it carries, and random choices are made before it leaves. So the place where it runs
changes no number, and a task that is lost with its worker can simply run again.
"""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from joblib import cpu_count

from cigraph.progress import Progress, ProgressCallback
from cigraph.settings.stability import ParallelSettings
from cigraph.stability.cluster import on_cluster
from cigraph.stability.cores import on_cores
from cigraph.stability.dispatch import Outcome, Task, run

WORTH_WORKERS = 5.0  # seconds of work left; a local worker takes one or two to start


def run_tasks(
    tasks: Iterable[Task[Outcome]], count: int, settings: ParallelSettings, stage: str, progress: ProgressCallback
) -> Iterator[Outcome]:
    """The outcomes in order; read them within `cluster_of(settings)`. `tasks` may make each one just in time."""
    done = 0

    def report(remark: str = "") -> None:
        progress(Progress(remark or stage, done / count))

    if settings.scheduler is None:
        outcomes = _on_this_machine(iter(tasks), count, settings.jobs, lambda _: report())
    else:
        outcomes = on_cluster(iter(tasks), report)
    report()
    with closing(outcomes):
        for outcome in outcomes:
            yield outcome
            done += 1
            report()


def _on_this_machine(
    tasks: Iterator[Task[Outcome]], count: int, jobs: int | None, progress: ProgressCallback
) -> Generator[Outcome]:
    """Unless `jobs` are asked for, workers start only once the work has proved slow."""
    started, cores = time.monotonic(), min(jobs or count, cpu_count())
    for done in range(count):
        seconds_left = (time.monotonic() - started) / max(done, 1) * (count - done)
        workers = min(cores, count - done)
        if workers > 1 and (jobs or seconds_left > WORTH_WORKERS):
            yield from on_cores(tasks, workers, lambda: progress(Progress("Waiting")))
            return
        yield run(next(tasks), progress)
