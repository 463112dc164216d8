"""Errors, questions, reloads and file swaps in a random order. The screen, the command and the report must agree."""

import html
import os
import random
import re
import shlex
import zipfile
from itertools import pairwise

import pytest

from cigraph.simulation import process_on
from tests.browser.driver import click_point, click_row, download, figure, go_to, pick, serving, settle, upload, widget
from tests.cli.driver import run

SEEDS = range(int(os.environ.get("CIGRAPH_BROWSER_SEEDS", "1")))
LINKS = """chart => chart.data.filter(trace => trace.name === 'links')
    .flatMap(trace => trace.customdata.filter((_, at) => !trace.hovertext[at].endsWith('no edge')))"""


def table(seed, names="ABCD"):
    frame = process_on(names, pairwise(names), lag=1, seed=seed).sample(700, seed).round(3)
    frame[[names[0], names[-1]]] += 5 * (frame.index.hour == 8)[:, None]  # without preparation, this makes an edge
    return frame


def drawn(tab):
    return set(map(frozenset, figure(tab, "graph").evaluate(LINKS)))


def text_on(tab):
    return " ".join(tab.get_by_test_id("stMain").inner_text().replace("\u2060", "").split())


class Session:
    """A user, who remembers which files and options they have chosen."""

    def __init__(self, tab, draw):
        self.tab, self.draw, self.files, self.options = tab, draw, [], {}

    def remove_files(self):
        for _ in self.files:
            self.tab.locator("[data-testid=stSidebar] [class*=st-key-remove_] button:visible").last.click()
            if not self.tab.wait_for_timeout(700) and widget(self.tab, "sample").count():
                break
        widget(self.tab, "sample").wait_for()
        self.files, self.options = [], {}

    def add(self, content, name, shown=None):
        upload(self.tab, content, name)
        self.tab.get_by_test_id("stSidebar").get_by_role("button", name=shown or name).first.wait_for()
        self.files.append(shown or name)
        self.options.pop("--row", None)
        settle(self.tab)

    def swap_the_file(self):
        self.remove_files()
        self.add(table(self.draw.randrange(99)), "data.csv")

    def add_a_namesake(self):
        number = len(self.files) + 1
        self.add(table(number, [f"E{number}", f"F{number}"]), self.files[0], f"data ({number}).csv")

    def add_a_bad_file_and_go_on(self):
        self.add("Dear colleague,\nthe data will follow.\n", "letter.txt")
        self.tab.get_by_role("button", name="Go on without letter.txt").click()
        self.files.pop()

    def answer_a_question(self):
        self.remove_files()
        days = [f"{day:02}/{month:02}/2024" for month in range(1, 13) for day in range(1, 13)]
        self.add(table(5)[:144].set_axis(days).rename_axis("date"), "data.csv")
        widget(self.tab, "answer_0").get_by_role("button").click()
        settle(self.tab).get_by_text("directly linked").first.wait_for()
        self.options["--date-order"] = None

    def mistype_the_separator(self):
        go_to(self.tab, "Data").get_by_role("tab", name="Reading").click()
        for separator in ";,":
            box = widget(settle(self.tab), "separator").locator("input")
            if not box.is_visible():
                self.tab.get_by_text("Other ways to read").click()
            box.fill(separator)
            box.press("Enter")
        settle(self.tab).get_by_role("tab", name=self.draw.choice(["Preparation", "Channels"])).click()
        self.choose("--separator", ",")

    def switch_a_step(self):
        go_to(self.tab, "Data").get_by_role("tab", name="Preparation").click()
        widget(settle(self.tab), "remove_cycles").get_by_text("Remove cycles").click()
        self.options.pop("--row", None)
        if self.options.pop("--no-remove-cycles", "absent") == "absent":
            self.options["--no-remove-cycles"] = None

    def choose_lags(self):
        lags = "1-4" if self.options.get("--lags") == "1-2" else "1-2"
        pick(self.tab, "lags", lags)
        self.choose("--lags", lags)

    def choose_a_row(self):
        self.tab.get_by_role("tab", name="Ranked graphs").click()
        row = self.draw.randint(2, 4)
        click_row(settle(self.tab), "ranked", row - 1)
        self.tab.get_by_text(f"Graph {row} of the ranking").first.wait_for()
        self.options["--row"] = str(row)

    def forbid_an_edge(self):
        if "--forbid" not in self.options:
            self.tab.get_by_role("tab", name="One pair").click()
            widget(settle(self.tab), "rule").get_by_text("Forbid").click()
            self.choose("--forbid", None)

    def reload(self):
        self.tab.reload()

    def choose(self, option, value):
        self.options[option] = value
        self.options.pop("--row", None)

    def check(self, folder, monkeypatch):
        tab = go_to(settle(self.tab), "Graph")
        on_screen, text = drawn(tab), text_on(tab)
        report = html.unescape(download(tab, "report", folder / "report.html").read_text())
        zipfile.ZipFile(download(tab, "data_files", folder / "data.zip")).extractall(folder)
        tab.get_by_role("button", name="Share").first.click()
        command = tab.locator("code.language-bash:visible").inner_text().strip()
        tab.keyboard.press("Escape")

        words = shlex.split(command)
        assert words[2 : 2 + len(self.files)] == self.files
        assert {word for word in words if word.startswith("--")} == set(self.options)
        assert all(words[words.index(option) + 1] == value for option, value in self.options.items() if value)
        monkeypatch.chdir(folder)
        printed = run(*words[1:], "--json").json
        best, chosen = (set(map(frozenset, printed["models"][row]["edges"])) for row in (0, printed["row"] - 1))
        assert {frozenset(row["pair"]) for row in printed["pairs"] if row["main"]} | (chosen - best) == on_screen
        assert printed["summary"] in text and printed["summary"] in report and command in report
        assert re.search(r'id="describes">This report describes (.*?)\.<', report)[1] == printed["describes"]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_screen_the_command_and_the_report_agree(server, new_tab, seed, tmp_path, monkeypatch):
    session = Session(settle(new_tab(server.url)), random.Random(seed))
    steps = [session.add_a_namesake, session.add_a_bad_file_and_go_on, session.mistype_the_separator, session.reload]
    steps += [session.switch_a_step, session.choose_lags, session.choose_a_row, session.forbid_an_edge, session.reload]
    session.draw.shuffle(steps)
    steps.insert(session.draw.randrange(len(steps)), session.swap_the_file)
    # A file of days joins no file of hours, so the question comes once the namesake has been added.
    steps.insert(session.draw.randint(steps.index(session.add_a_namesake) + 1, len(steps)), session.answer_a_question)
    for number, step in enumerate([session.swap_the_file, *steps]):
        print(step.__name__)
        step()
        (tmp_path / str(number)).mkdir()
        session.check(tmp_path / str(number), monkeypatch)
    assert "Traceback" not in server.log.read_text()


def test_saved_in_the_browser_it_opens_there_at_launch_and_for_nobody_else(server, new_tab, tmp_path):
    session = Session(settle(new_tab(server.url)), random.Random(0))
    for step in (session.swap_the_file, session.choose_lags, session.choose_a_row):
        step()
        settle(session.tab)
    tab = session.tab
    click_point(tab, "graph", ["B"])
    tab.get_by_text("Only B and its neighbours").wait_for()
    click_point(settle(tab), "graph", ["B"])
    tab.get_by_text("Click a link to read about it").wait_for()
    pages = {}
    for title in ("Stability", "Spectra", "Graph"):
        pages[title] = text_on(go_to(tab, title))
    saved, report = download(tab, "save", tmp_path / "work.cigraph"), download(tab, "report", tmp_path / "first.html")

    stranger = settle(new_tab(tab.url))
    assert "London" in text_on(stranger) and "data.csv" not in stranger.inner_text("body")
    upload(stranger, saved.read_bytes(), "work.cigraph")
    stranger.get_by_role("heading", name="data.csv").wait_for()
    with serving(tmp_path, saved) as other:
        for opened in (settle(stranger), settle(new_tab(other.url))):
            assert {title: text_on(go_to(opened, title)) for title in pages} == pages
            assert download(opened, "report", tmp_path / "second.html").read_bytes() == report.read_bytes()
