"""What the dashboard keeps, forgets and shares."""

import threading
import time

import pytest
from starlette.responses import HTMLResponse

from cigraph.analysis.analysis import Analysis
from cigraph.dashboard import workspaces
from cigraph.dashboard.jobs import Jobs, Request
from cigraph.dashboard.visitors import Connection, VisitorMiddleware
from cigraph.dashboard.workspaces import Workspaces
from cigraph.progress import Progress
from tests.analysis.example import FOLDER, series, source
from tests.dashboard.driver import (
    add_files,
    analysis_of,
    as_file,
    drawn_links,
    find,
    go_to,
    look_at,
    open_page,
    result_of,
    run_async,
    settle,
    text_of,
    upload,
    workspace_of,
)
from tests.dashboard.test_jobs import ended, waiting_for
from tests.penalised.series import market_returns

SAMPLE = Analysis(source=source("sample.csv", series()))
TABLE = series(0, 800)


def closed(workspace, seconds_ago=0.0):
    workspace.connection.closed_at = time.monotonic() - seconds_ago
    return workspace


def test_a_reload_finds_its_own_tab_and_nobody_finds_anothers():
    store = Workspaces(10**8)
    first, second = (store.enter(Connection("anna"), lambda: SAMPLE) for _ in range(2))
    first.update(lambda analysis: analysis.choose(lags="1"))
    second.update(lambda analysis: analysis.choose(lags="2"))
    closed(first)
    closed(store.enter(Connection(None), lambda: SAMPLE)).update(lambda analysis: analysis.choose(lags="3"))
    for stranger in ("ben", None):
        assert store.enter(Connection(stranger), lambda: SAMPLE).analysis is SAMPLE
    assert store.enter(Connection("anna"), lambda: SAMPLE).analysis.choices == {"lags": "1"}


def test_closed_tabs_are_kept_only_up_to_the_capacity():
    store, size = Workspaces(250_000), 100_000
    for number in range(5):
        workspace = store.enter(Connection(str(number)), lambda: SAMPLE.with_view(bulk=bytes(size)))
        closed(workspace, 100 - number)
    kept = [store.enter(Connection(str(number)), lambda: SAMPLE).analysis is not SAMPLE for number in (4, 3, 1, 0)]
    assert kept == [True, True, False, False]


def test_a_job_stops_soon_after_its_tab_is_closed():
    workspace = Workspaces(0).enter(Connection("anna"), lambda: SAMPLE)
    watch = Jobs(0).watch("key", waiting_for(threading.Event()), workspace.is_open)
    closed(workspace)
    assert not watch.job.ended.wait(0.1)  # it may be a reload
    closed(workspace, workspaces.RELOAD_SECONDS)
    assert ended(watch).stopped and watch.abandoned


def test_equal_questions_on_other_answers_share_no_result():
    honest, forged = [1], [1]
    assert Request("rank", (honest,)) == Request("rank", (honest,)) != Request("rank", (forged,))


def exchange(kind, **headers):
    """What the middleware sends for one request, and whether the request reached the app."""
    sent, reached = [], []

    async def app(scope, receive, send):
        reached.append(True)
        if kind == "http":
            await HTMLResponse("")(scope, receive, send)

    async def send(message):
        sent.append(message)

    headers = [(name.encode(), value.encode()) for name, value in ({"host": "localhost:8501"} | headers).items()]
    run_async(VisitorMiddleware(app)({"type": kind, "headers": headers}, None, send))
    return sent, bool(reached)


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize("origin", ["http://other.example", "http://localhost:9000", "null"])
def test_another_sites_request_never_reaches_streamlit(kind, origin):
    assert not exchange(kind, origin=origin)[1]
    assert exchange(kind, origin="http://localhost:8501")[1]


def test_each_browser_gets_one_cookie_that_scripts_cannot_read():
    first, second = (dict(exchange("http", accept="text/html")[0][0]["headers"])[b"set-cookie"] for _ in range(2))
    assert first != second and b"HttpOnly" in first
    known = exchange("http", accept="text/html", cookie=first.decode().partition(";")[0])
    assert b"set-cookie" not in dict(known[0][0]["headers"])


def test_the_portfolios_settings_do_not_outlive_their_file():
    app = open_page("portfolio", market_returns(4, 100))
    find(app.selectbox, "quotes").select("returns")
    settle(upload(settle(app), (1 + market_returns(4, 100)).cumprod()))
    assert find(app.selectbox, "quotes").value == "auto" and "as prices" in text_of(app)


def test_a_bad_file_is_named_and_can_be_left_behind():
    app = open_page("graph", TABLE)
    find(app.selectbox, "lags").select("1-2")
    settle(add_files(settle(app), as_file("no table", "notes.txt")))
    assert "notes.txt" in text_of(app) and "Go on without" in app.button(key="drop_culprit").label
    app.button(key="drop_culprit").click()
    assert not settle(app).error and result_of(app, "Rank").lags == (1, 2)


def test_the_panel_stays_on_a_pair_that_is_forbidden():
    app = look_at(open_page("graph", TABLE), panel="One pair")
    pair = [find(app.selectbox, key).value for key in ("graph_first", "graph_second")]
    find(app.segmented_control, "rule").set_value("forbid")
    assert [find(settle(app).selectbox, key).value for key in ("graph_first", "graph_second")] == pair


def test_every_page_describes_the_chosen_row():
    app = open_page("graph", TABLE)
    workspace_of(app).update(lambda analysis: analysis.with_row(analysis.estimator, 2).choose(centre="A", fainter=True))
    second = result_of(settle(app), "Rank")[1]
    assert set().union(*drawn_links(app)) == {"A", *second.graph["A"]}
    for page in ("spectra", "stability"):
        assert f"table.csv: this describes graph 2 of the ranking, at lag {second.lag}" in text_of(
            settle(go_to(app, page))
        )
    assert result_of(app, "Bootstrap").model is second


def test_the_data_page_follows_from_and_to():
    app = open_page("data", TABLE)
    find(app.date_input, "end_day").set_value(TABLE.index[239].date())
    assert "From and To leave 240 rows" in text_of(settle(app))


def test_the_first_of_two_visitors_to_cancel_keeps_the_resamples_so_far(monkeypatch):
    from cigraph.estimators.autoregressive.model import GraphRefitter

    refit, calls, release = GraphRefitter.refit, [], threading.Event()

    def slow_after_thirty(self, moments, progress):
        calls.append(1)
        while len(calls) > 30 and not release.wait(0.01):
            progress(Progress("Waiting"))
        return refit(self, moments, progress)

    apps = [open_page("graph", series(7, 500)) for _ in range(2)]
    monkeypatch.setattr(GraphRefitter, "refit", slow_after_thirty)
    first, second = (go_to(app, "stability").run() for app in apps)
    while len(calls) <= 30:
        time.sleep(0.01)
    first.button(key="cancel_finding").click().run()
    [kept] = analysis_of(settle(first)).findings.values()
    assert kept.cancelled and 20 <= len(kept.estimates) <= 30 and "found until then" in text_of(first)
    release.set()
    assert len(result_of(settle(second), "Bootstrap").estimates) == 200


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.cigraph")), ids=lambda path: path.stem)
def test_a_saved_analysis_shows_on_every_page_without_a_new_search(path):
    app = settle(add_files(open_page("data", TABLE), as_file(path.read_bytes(), "work.cigraph")))
    stored = analysis_of(app).answers
    model = analysis_of(app).model
    assert model.evidence.summary in text_of(app)
    for page in ("spectra", "data", "stability", "penalty", "portfolio", "graph"):
        settle(go_to(app, page))
    assert all(analysis_of(app).answers[question] is found for question, found in stored.items())
    assert analysis_of(app).model is model


def test_a_damaged_saved_analysis_costs_no_work():
    app = settle(add_files(open_page("graph", TABLE), as_file(b"PK nonsense", "work.cigraph")))
    assert "not a saved analysis" in text_of(app) and analysis_of(app).source.names == ["table.csv"]
