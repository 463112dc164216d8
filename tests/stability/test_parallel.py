"""Everything here stays on loopback, with a scheduler and workers that the tests start themselves."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from types import SimpleNamespace

import pytest
from distributed import Client

from cigraph import Cancelled, DataError, bootstrap_graph, rank_batch, rolling_graphs
from cigraph.stability import cluster as clusters, tasks
from cigraph.stability.cores import on_cores
from tests.stability.series import PROCESS, QUICK, as_json, steady

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def everything(**where):
    sources = [PROCESS.sample(500, seed) for seed in range(3)]
    results = bootstrap_graph(steady(), 40, 7, **where), rolling_graphs(steady(), **where)
    return [as_json(result) for result in (*results, rank_batch(sources, **where, **QUICK))]


@pytest.fixture(scope="module")
def on_one_core():
    return everything(jobs=1)


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            process = subprocess.Popen([sys.executable, "-m", "dask", *arguments, *LOOPBACK], stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        def add_workers(count):
            options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(tmp_path)]
            workers = [start("worker", address, *options) for _ in range(count)]
            with Client(address, set_as_default=False) as client:
                client.wait_for_workers(count, timeout=60)
            return workers

        file = tmp_path / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(file))
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=scheduler, add_workers=add_workers)


def at(fraction, action):
    return lambda report: action() if report.fraction == fraction else None


def cancel():
    raise Cancelled


@pytest.mark.filterwarnings("error")
def test_local_cores_give_the_same_numbers_and_can_be_cancelled(on_one_core, monkeypatch):
    monkeypatch.setattr(tasks, "WORTH_WORKERS", 0.01)  # so the default moves to workers part of the way through
    assert as_json(bootstrap_graph(steady(), 40, 7)) == on_one_core[0]
    assert len(bootstrap_graph(steady(), 400, jobs=2, progress=at(0.1, cancel)).estimates) == 40
    assert as_json(rank_batch([PROCESS.sample(500, seed) for seed in range(3)], jobs=2, **QUICK)) == on_one_core[2]


def test_the_tasks_of_a_killed_worker_run_again(tmp_path):
    def task(number, _):
        if number == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    assert list(on_cores((partial(task, number) for number in range(30)), 2, lambda: None)) == list(range(30))


def test_workers_that_are_always_killed_end_in_a_plain_error(monkeypatch):
    monkeypatch.setattr("cigraph.stability.cores.ATTEMPTS", 1)
    with pytest.raises(DataError, match="want of memory"):
        list(on_cores(iter([lambda _: os.kill(os.getpid(), signal.SIGKILL)]), 2, lambda: None))


# The command, but it says when a hundred resamples are done.
TELLING = """
import signal, sys
from cigraph.cli import main
from cigraph.stability import bootstrap

def run_tasks(*arguments, usual=bootstrap.run_tasks):
    for done, outcome in enumerate(usual(*arguments)):
        if done == 100:
            print("under way", file=sys.stderr, flush=True)
        yield outcome

bootstrap.run_tasks = run_tasks
main()
"""


def test_ctrl_c_to_the_whole_process_group_keeps_the_resamples(tmp_path):
    PROCESS.sample(600).to_csv(tmp_path / "a.csv")
    command = [sys.executable, "-c", TELLING, "stability", "a.csv", "--resamples", "10000", "--jobs", "2", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        assert "under way\n" in process.stderr
        os.killpg(process.pid, signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert process.returncode == 0 and "Traceback" not in err
    assert 100 <= json.loads(out)["resamples"] < 10_000


def test_a_cluster_gives_the_same_numbers_and_survives_a_lost_worker(cluster, on_one_core, monkeypatch, caplog):
    where = {"scheduler": cluster.address}
    with monkeypatch.context() as patch, pytest.raises(DataError, match="has no workers"):
        patch.setattr(clusters, "PATIENCE", 1)
        bootstrap_graph(steady(), **where)
    workers = cluster.add_workers(2)
    assert everything(**where) == on_one_core
    with monkeypatch.context() as patch, pytest.raises(DataError, match="Install that version"):
        patch.setattr(clusters, "__version__", "0.0")
        bootstrap_graph(steady(), **where)

    survived = bootstrap_graph(steady(), 100, progress=at(0.1, workers[0].kill), **where)
    assert workers[0].wait(5) < 0
    assert as_json(survived) == as_json(bootstrap_graph(steady(), 100, jobs=1))

    def lose_the_last_worker(report):
        at(0.004, workers[1].kill)(report)
        if report.stage == "Waiting for a worker":
            raise Cancelled

    assert len(bootstrap_graph(steady(), 10_000, progress=lose_the_last_worker, **where).estimates) >= 40

    cluster.add_workers(1)
    monkeypatch.setattr(clusters, "PATIENCE", 1)
    caplog.clear()
    kept = bootstrap_graph(steady(), 10_000, progress=at(0.004, cluster.scheduler.kill), **where)
    assert len(kept.estimates) >= 40 and "cluster failed" in kept.notes[-1] and not caplog.records


def test_an_unreachable_scheduler_is_explained_before_any_work(monkeypatch):
    monkeypatch.setattr(clusters, "PATIENCE", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{reserved.getsockname()[1]}"
        for address in (f"tcp://{place}", f"pigeon://{place}"):
            with pytest.raises(DataError, match="No Dask scheduler answers"):
                bootstrap_graph(PROCESS.sample(500), scheduler=address, progress=lambda _: cancel())
