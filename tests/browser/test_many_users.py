"""A class on one server."""

from playwright.sync_api import expect

from cigraph.autoregressive.simulation import random_process
from tests.browser.driver import figure, upload

USERS = 10


def test_each_user_sees_their_own_data_while_another_waits_for_a_long_job(server, new_tab):
    busy = new_tab(server.url)
    upload(busy, random_process(100, lag=3, edges=900).sample(4000).round(3), "long.csv")
    busy.get_by_role("heading", name="long.csv").wait_for()

    tabs = []
    for user in range(USERS - 1):
        tabs.append(new_tab(server.url))
        # The same file name and the same numbers for everyone: only the channels' names tell the uploads apart.
        upload(tabs[-1], random_process(3).sample(300).add_prefix(f"user{user} "), "mine.csv")
        if not user:
            expect(figure(tabs[0], "graph")).to_contain_text("user0", timeout=60_000)
            busy.get_by_role("button", name="Cancel").click()
            busy.get_by_text("Cancelled.").wait_for()

    for user, tab in enumerate(tabs):
        own = [f"user{user} x{number}" for number in (1, 2, 3)]
        expect(tab.locator(".st-key-graph .textpoint")).to_have_text(own, timeout=60_000)
    assert "user" not in busy.inner_text("body")
