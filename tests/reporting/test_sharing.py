import csv
import io
import shlex
import shutil
import subprocess
from html.parser import HTMLParser

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import cigraph
from cigraph.analysis.analysis import Analysis
from cigraph.analysis.recipe import Recipe
from cigraph.analysis.source import Source
from cigraph.reporting.exports import exports_of, to_csv, to_graphml
from cigraph.reporting.report import html_report
from cigraph.settings.display import RowSettings
from tests.cli.driver import run

NAMES = ["<script>", "![x](y)", "=1+1", "%{x}", 'a"b', "$(ls)", "温度", "--top", "it's</script>"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A ranking with awkward names, in which choices of every kind were overruled."""
    path = tmp_path_factory.mktemp("shared") / "-my $HOME's file.csv"
    frame = cigraph.simulate(channels=len(NAMES), rows=2500, lag=1)[0].set_axis(NAMES, axis="columns") + 20
    frame.to_csv(path, sep=";", decimal=",", date_format="%d/%m/%Y %H:%M")
    reading = {"separator": ";", "date_order": "dmy", "missing_codes": ["-1"], "file_shifts": {path.name: "-1h"}}
    choices = {"channels": NAMES, "transforms": {"$(ls)": "log"}, "remove_trend": False, "start": "2024-01-03 12:00"}
    choices |= {"lags": [1, 3], "top": 3, "criterion": "aic", "force": [("--top", 'a"b')], "forbid": [("=1+1", "温度")]}
    analysis = Analysis(source=Source.from_paths([path])).choose(**reading, **choices).work_out(RowSettings)
    return path, Recipe(analysis), cigraph.rank_graphs(cigraph.read(path, **reading), **choices)


def test_the_copied_command_reproduces_the_ranking(shared, monkeypatch):
    path, recipe, ranking = shared
    monkeypatch.chdir(path.parent)
    assert run(*shlex.split(recipe.commands()[0])[1:], "--json").json == ranking.to_dict()


@pytest.mark.skipif(not shutil.which("sh"), reason="no POSIX shell")
def test_a_real_shell_takes_the_names_as_text(shared):
    command = shared[1].commands()[0]
    printed = subprocess.run(["sh", "-c", f"printf '%s\\n' {command}"], capture_output=True, check=True).stdout
    assert printed.decode().splitlines() == shlex.split(command)
    assert set(NAMES) < set(shlex.split(command))


def test_the_copied_python_reproduces_the_ranking(shared, monkeypatch):
    path, recipe, ranking = shared
    monkeypatch.chdir(path.parent)
    scope = {}
    exec(recipe.python(), scope)
    pd.testing.assert_frame_equal(scope["ranking"].table, ranking.table)


def test_files_of_one_name_keep_their_folders(tmp_path):
    paths = [tmp_path / month / "data.csv" for month in ("may", "june")]
    for path in paths:
        path.parent.mkdir()
        path.touch()
    assert Recipe(Analysis(source=Source.from_paths(paths))).commands() == ["cigraph rank may/data.csv june/data.csv"]


def test_graphml_loads_in_networkx(shared):
    graph = shared[2].best.graph
    assert nx.utils.graphs_equal(
        nx.Graph(nx.read_graphml(io.BytesIO(to_graphml(graph).encode())).edges(data=True)),
        nx.Graph(graph.edges(data=True)),
    )
    assert len(nx.parse_graphml(to_graphml(nx.Graph([("a\x01", "a\x02")])))) == 2


def is_formula(cell):
    try:
        float(cell)
    except ValueError:
        return cell.lstrip().startswith(("=", "+", "-", "@"))
    return False


def test_no_exported_cell_is_a_formula(shared):
    for name, text in exports_of(shared[1].analysis).items():
        if name.endswith(".csv"):
            cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
            assert not any(map(is_formula, cells))
            assert name == "ranking.csv" or "'=1+1" in cells


@given(st.text('=+-@;\t\n" a1', max_size=6), st.sampled_from(",;\t"))
def test_text_is_no_formula_whatever_the_list_separator(text, separator):
    written = to_csv(pd.DataFrame({"name": [text], text + "_": [-1.5]}))
    assert not any(is_formula(cell) for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row)
    assert written.rstrip().endswith(",-1.5")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.tags and self.tags[-1][0] != "script":
            self.text.append(data)


def test_the_report_is_complete_and_names_stay_text(shared):
    _, recipe, ranking = shared
    page = Page(html_report(recipe.analysis))
    text = "".join(page.text)
    expected = [
        *NAMES,
        *ranking.notes,
        recipe.analysis.source.files[0].sha256,
        recipe.commands()[0],
        cigraph.__version__,
        "Songsiri",
    ]
    assert [part for part in expected if part not in text] == []
    assert sum(tag == "script" for tag, _ in page.tags) == 6  # plotly, the rule on touches, and four figures
    assert not any({"src", "href"} & set(attributes) for _, attributes in page.tags)
