import re
import shutil

import pytest

from tests.browser.driver import serving

FOREIGN = re.compile(r"^https?://(?!127\.0\.0\.1[:/])")


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no Chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    """A dashboard on loopback, started from a folder that is not the project's."""
    with serving(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def class_server(tmp_path_factory):
    """With the settings of `--share`, but on loopback."""
    with serving(tmp_path_factory.mktemp("class"), share=True) as running:
        yield running


@pytest.fixture
def new_tab(browser):
    """Opens a tab for a new user. The test fails if any such tab asks another host for anything."""
    contexts, foreign = [], []

    def opened(url, **options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        contexts.append(context)
        context.set_default_timeout(60_000)
        context.route(FOREIGN, lambda route: (foreign.append(route.request.url), route.abort()))
        tab = context.new_page()
        tab.goto(url)
        return tab

    yield opened
    for context in contexts:
        context.close()
    assert not foreign
