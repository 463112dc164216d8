"""A class on one server."""

from http.client import HTTPConnection

import pytest
from playwright.sync_api import expect

from cigraph.simulation import random_process
from tests.browser.driver import ASKED_OUTSIDE, upload

USERS = 10


def upload_as(tab, user):
    # The same file name and numbers for everyone: only the channels' names tell the uploads apart.
    upload(tab, random_process(3).sample(300).add_prefix(f"user{user} "), "mine.csv")


def expect_graph_of(tab, user):
    own = [f"user{user} x{number}" for number in (1, 2, 3)]
    expect(tab.locator(".st-key-graph .annotation-text")).to_have_text(own, timeout=120_000)


def test_two_visitors_of_a_class_keep_their_own_work(class_server, new_tab):
    tabs = [new_tab(class_server.url) for _ in range(2)]
    for user, tab in enumerate(tabs):
        upload_as(tab, user)
    for user, tab in enumerate(tabs):
        expect_graph_of(tab, user)
    tabs[0].reload()
    expect_graph_of(tabs[0], 0)
    assert class_server.url in class_server.log.read_text()


def handshake(server, origin):
    """The status of a WebSocket handshake with the test's own server. The origin is only a header."""
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    headers = {"Upgrade": "websocket", "Connection": "Upgrade", "Origin": origin}
    headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
    try:
        connection.request("GET", "/_stcore/stream", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.mark.parametrize("kind", ["server", "class_server"])
def test_a_foreign_origin_is_refused_without_asking_an_outside_service(kind, request):
    server = request.getfixturevalue(kind)
    assert handshake(server, server.url) == 101
    assert handshake(server, "http://other.example") == 403
    assert ASKED_OUTSIDE not in server.log.read_text()


def test_ten_users_see_their_own_data_and_a_long_job_holds_up_nobody(server, new_tab):
    tabs = [new_tab(server.url) for _ in range(2)]
    quick, busy = tabs
    upload(busy, random_process(90, lag=3, edges=700).sample(3000).round(3), "long.csv")
    busy.get_by_text("Searching lags").wait_for(timeout=120_000)
    upload_as(quick, 0)
    expect_graph_of(quick, 0)
    busy.locator(".st-key-cancel_rank button").click()  # it is still running
    busy.get_by_text("Cancelled.").wait_for()

    for user in range(2, USERS):
        tabs.append(new_tab(server.url))
        upload_as(tabs[user], user)
    for user in (*range(2, USERS), 0):
        expect_graph_of(tabs[user], user)
    assert "long.csv" in busy.inner_text("h2") and "user" not in busy.inner_text("body")
