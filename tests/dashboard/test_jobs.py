import gc
import threading
import time

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from cigraph.dashboard.jobs import Jobs, bytes_in
from cigraph.errors import DataError
from cigraph.progress import Progress
from tests.dashboard.driver import text_of, workspace_of


def ended(watch):
    assert watch.job.ended.wait(20)
    return watch.job


def waiting_for(release):
    def task(progress):
        while not release.is_set():
            progress(Progress("Waiting", best="so far"))
            time.sleep(0.002)
        return "done"

    return task


def test_the_same_key_runs_once():
    jobs, runs = Jobs(2**20), []
    values = [ended(jobs.watch(key, lambda _: runs.append(1) or len(runs))).value for key in "aaba"]
    assert values == [1, 1, 2, 1]


def test_cancel_keeps_the_best_so_far_and_caches_nothing():
    jobs, release = Jobs(2**20), threading.Event()
    watch = jobs.watch("key", waiting_for(release))
    watch.cancel()
    assert (ended(watch).value, watch.job.stopped) == ("so far", True)
    release.set()
    assert ended(jobs.watch("key", waiting_for(release))).value == "done"


def test_one_users_cancel_leaves_anothers_job_running():
    jobs, release = Jobs(2**20), threading.Event()
    first, second = (jobs.watch("key", waiting_for(release)) for _ in range(2))
    assert first.job is second.job
    first.cancel()
    assert not second.job.ended.wait(0.1)
    release.set()
    assert ended(second).value == "done"


def test_a_job_stops_when_its_session_is_gone():
    job = Jobs(2**20).watch("key", waiting_for(threading.Event())).job
    gc.collect()
    assert job.ended.wait(20) and job.stopped


def test_the_cache_stays_within_its_bytes_and_keeps_what_is_used():
    jobs = Jobs(3_500_000)
    for key in range(20):
        ended(jobs.watch(key, lambda _: np.zeros(10**6, np.uint8)))
        assert ended(jobs.watch(0, lambda _: None)).value is not None
        assert jobs.cached_bytes <= jobs.capacity
    assert ended(jobs.watch(1, lambda _: "again")).value == "again"


def test_memory_is_counted_through_objects_frames_and_views():
    array = np.zeros((1000, 100))
    for holder in ({"a": [array]}, pd.DataFrame(array), array[:1], Progress("", best=array)):
        assert array.nbytes <= bytes_in(holder) < 1.5 * array.nbytes


@pytest.mark.parametrize("error", [DataError("Too few rows."), ZeroDivisionError()])
def test_a_failure_is_handed_over_and_not_cached(error):
    def failing(_):
        raise error

    jobs = Jobs(2**20)
    assert ended(jobs.watch("key", failing)).error is error
    assert ended(jobs.watch("key", lambda _: 1)).value == 1


def endless_page():
    import time

    import streamlit as st

    from cigraph.dashboard.running import run_job
    from cigraph.progress import Progress

    def endless(progress):
        while True:
            progress(Progress("Counting", best="rough"))
            time.sleep(0.01)

    outcome = run_job("endless", st.number_input("Key", value=0), endless)
    st.text(f"{outcome.value} running={outcome.running} final={outcome.final}")


def test_a_page_shows_the_best_so_far_supersedes_cancels_and_restarts():
    app = AppTest.from_function(endless_page, default_timeout=30).run()
    assert "rough running=True" in text_of(app)
    old = workspace_of(app).watches["endless"]
    app.number_input[0].set_value(1).run()
    assert ended(old).stopped
    app.button(key="cancel_endless").click().run()
    assert "rough running=False final=False" in text_of(app)
    app.button(key="restart_endless").click().run()
    assert "running=True" in text_of(app)
    workspace_of(app).watches["endless"].cancel()
