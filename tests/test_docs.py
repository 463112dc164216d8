"""The docs' examples run, on shortened samples, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

import cigraph
from tests.cli.driver import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
LONDON = "sample_data/london_marylebone_2004_hourly.csv"
TESTED_ELSEWHERE = ("cigraph dashboard", "cigraph experiments", "--scheduler")


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture
def folder(tmp_path, monkeypatch, sample_data):
    """Holds the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    for name in ("sample_data", "stations"):
        Path(name).mkdir()
    for sample in sample_data.glob("*.csv"):
        lines = sample.read_text(encoding="utf-8").splitlines()[: 400 if "ecb" in sample.name else 2400]
        Path("sample_data", sample.name).write_text("\n".join(",".join(line.split(",")[:6]) for line in lines))
    frame = cigraph.read(LONDON)
    frame[["CO"]].shift(freq="1h").to_csv("co.csv")
    frame[["O3"]].to_excel("weather.xlsx")
    frame[:1000].to_csv("stations/north.csv")
    frame[1000:].to_csv("stations/south.csv")
    return frame


@pytest.mark.parametrize("page", [page for page in PAGES if "cigraph" in str(blocks(page))], ids=lambda page: page.name)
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([\w./-]+\.\w+|LICENSE)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_names_every_command_and_function():
    from cigraph.cli import cigraph as commands

    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    names = [*commands.commands, *filter(str.islower, cigraph.__all__)]
    assert [name for name in names if not re.search(rf"`(cigraph )?{name}\b", reference)] == []
