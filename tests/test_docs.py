"""The docs' examples run, on shortened samples, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

import cigraph
from cigraph.cli import cigraph as commands
from docs.tools import headlines, reference
from tests.cli.driver import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
LONDON = "sample_data/london_marylebone_2004_hourly.csv"
TESTED_ELSEWHERE = ("cigraph dashboard", "cigraph experiments", "--scheduler")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def has_examples(page):
    """The docstrings' examples, which the reference repeats, have a test of their own."""
    return any("cigraph" in code for language, code in blocks(page) if language != "pycon")


def links(page):
    return re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8"))


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def folder(tmp_path, monkeypatch, sample_data):
    """Holds the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    for name in ("sample_data", "stations"):
        Path(name).mkdir()
    for sample in sample_data.glob("*.csv"):
        lines = sample.read_text(encoding="utf-8").splitlines()[: 400 if "ecb" in sample.name else 2400]
        Path("sample_data", sample.name).write_text("\n".join(",".join(line.split(",")[:6]) for line in lines))
    network = pd.read_csv(sample_data / "simulated_network.csv")  # a long table needs every site and column
    network.groupby("site").head(500).to_csv("sample_data/simulated_network.csv", index=False)
    frame = cigraph.read(LONDON)
    frame[["CO"]].shift(freq="1h").to_csv("co.csv")
    frame[["O3"]].to_excel("weather.xlsx")
    frame[:1000].to_csv("stations/north.csv")
    frame[1000:].to_csv("stations/south.csv")
    return frame


@pytest.mark.parametrize("page", [page for page in PAGES if has_examples(page)], ids=name_of)
def test_examples_run(page, folder):
    scope = {"cigraph": cigraph, "frame": folder}
    for language, code in blocks(page):
        if language == "python":
            exec(code, scope)
            continue
        for line in code.replace("FILE", LONDON).splitlines():
            if line.startswith("cigraph ") and not any(words in line for words in TESTED_ELSEWHERE):
                words = shlex.split(line, comments=True)[1:]
                outcome = run(*(path for word in words for path in (Path().glob(word) if "*" in word else [word])))
                assert outcome.status == 0, f"{line}: {outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_is_current():
    for path, text in reference.pages().items():
        assert path.read_text(encoding="utf-8") == text, "Run: python -m docs.tools.reference"


def test_the_reference_names_every_command_function_and_option():
    text = "".join(reference.pages().values())
    names = [*commands.commands, *filter(str.islower, cigraph.__all__)]
    assert [name for name in names if f"\n## {name}\n" not in text] == []
    flags = {flag for command in commands.commands.values() for each in command.params for flag in each.opts}
    assert [flag for flag in flags if flag.startswith("--") and not re.search(rf"`{flag}[ `]", text)] == []


def test_the_readme_gives_the_measured_figures():
    assert (ROOT / "README.md").read_text(encoding="utf-8") == headlines.readme(), "Run: python -m docs.tools.headlines"


def test_a_link_leads_to_every_page_and_picture():
    linked = {(page.parent / path).resolve() for page in PAGES for path, _ in links(page) if path}
    assert {*PAGES[2:], *ROOT.glob("docs/images/*")} - linked == set()
