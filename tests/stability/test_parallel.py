"""Everything here stays on loopback, with a scheduler and workers that the tests start themselves."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from distributed import Client
from joblib.externals.loky import get_reusable_executor

from cigraph import Cancelled, DataError, bootstrap_graph, rank_batch, rolling_graphs
from cigraph.stability import tasks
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
    try:
        assert everything(jobs=2) == on_one_core
        monkeypatch.setattr(tasks, "WORTH_WORKERS", 0.01)  # so the default moves to workers part of the way through
        assert everything() == on_one_core
        assert len(bootstrap_graph(steady(), 400, jobs=2, progress=at(0.1, cancel)).estimates) == 40
    finally:
        get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def test_a_cluster_gives_the_same_numbers_and_survives_a_lost_worker(cluster, on_one_core, monkeypatch):
    where = {"scheduler": cluster.address}
    with monkeypatch.context() as patch, pytest.raises(DataError, match="has no workers"):
        patch.setattr(tasks, "PATIENCE", 1)
        bootstrap_graph(steady(), **where)
    workers = cluster.add_workers(2)
    assert everything(**where) == on_one_core
    with monkeypatch.context() as patch, pytest.raises(DataError, match="Install that version"):
        patch.setattr(tasks, "__version__", "0.0")
        bootstrap_graph(steady(), **where)

    survived = bootstrap_graph(steady(), 100, progress=at(0.1, workers[0].kill), **where)
    assert workers[0].wait(5) < 0
    assert as_json(survived) == as_json(bootstrap_graph(steady(), 100, jobs=1))

    with pytest.raises(DataError, match="failed"):
        bootstrap_graph(steady(), 10_000, progress=at(0.001, cluster.scheduler.kill), **where)


def test_an_unreachable_scheduler_is_explained_before_any_work(monkeypatch):
    monkeypatch.setattr(tasks, "PATIENCE", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{reserved.getsockname()[1]}"
        for address in (f"tcp://{place}", f"pigeon://{place}"):
            with pytest.raises(DataError, match="No Dask scheduler answers"):
                bootstrap_graph(PROCESS.sample(500), scheduler=address, progress=lambda _: cancel())
