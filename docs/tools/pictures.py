"""`python -m docs.tools.pictures` takes the manual's screenshots. It needs the test extra, and chromium on the PATH."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.browser.driver import click_point, go_to, pick, serving, settle

FOLDER = Path(__file__).parents[1] / "images"
SCREEN = {"width": 1366, "height": 860}


def take_all(tab: Page) -> None:
    _save(tab, "graph")
    _press(tab, "Time scales")
    _save(tab, "scales")
    _press(tab, "Graph")
    click_point(tab, "graph", ["NO2", "O3"])
    _save(tab, "pair")
    _save(go_to(tab, "Data"), "data")
    go_to(tab, "Stability")
    _press(tab, "Compare groups")
    pick(tab, "groups", "Winter and summer")
    _save(tab, "seasons")
    go_to(tab, "Classroom")
    _press(tab, "2 Time")
    _save(tab, "lesson")
    pick(go_to(tab, "Graph"), "sample", "Simulated, driver and noise")
    settle(tab).get_by_role("tab", name="Drivers and noise").click()
    _save(tab, "drivers")
    pick(tab, "sample", "Euro exchange rates")
    go_to(settle(tab), "Portfolio").get_by_role("button", name="Leave out DKK and RON").click()
    _save(tab, "portfolio")


def _press(tab: Page, words: str) -> None:
    tab.get_by_test_id("stMain").get_by_text(words, exact=True).first.click()
    settle(tab)


def _save(tab: Page, name: str) -> None:
    tab.mouse.move(0, 0)  # off any figure, whose toolbar would show
    settle(tab).wait_for_timeout(1500)
    settle(tab).screenshot(path=FOLDER / f"{name}.png")


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first = browser.new_page(viewport=SCREEN)
        first.set_default_timeout(120_000)
        first.goto(server.url)
        take_all(settle(first))
