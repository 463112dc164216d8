import os
import signal
import socket
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import cigraph
from cigraph.cli import cigraph as command_group
from cigraph.cli.output import progress_display
from cigraph.progress import Progress
from cigraph.settings.preparation import PreparationSettings
from tests.autoregressive.helpers import edge_set
from tests.cli.driver import run

FRAME, GRAPH = cigraph.simulate(channels=4, rows=1500)


@pytest.fixture
def saved(tmp_path):
    def save(frame=FRAME):
        path = tmp_path / "series.csv"
        path.write_text(frame if isinstance(frame, str) else frame.to_csv(), encoding="utf-8")
        return path

    return save


def test_rank_gives_the_numbers_that_python_does(saved):
    result = run("rank", saved(), "--json", "--lags", "1-3", "--top", "4").json
    assert result == cigraph.rank_graphs(cigraph.read(saved()), range(1, 4), 4).to_dict()
    assert edge_set(result["models"][0]["edges"]) == edge_set(GRAPH.edges)


def test_results_go_to_standard_output_and_notes_to_standard_error(saved):
    outcome = run("rank", saved(FRAME.drop(FRAME.index[100:200])))
    assert outcome.out.startswith("Proved best of 576 models (lags 0-8)") and "linked" in outcome.out
    assert "Note:" in outcome.err and "Note:" not in outcome.out


def test_fit_and_inspect(saved):
    result = run("fit", saved(), "--lag", 2, "--absent", "x1", "x2", "--absent", "x3", "x4", "--json").json
    assert (result["lag"], result["absent"]) == (2, [["x1", "x2"], ["x3", "x4"]])
    assert "Certified" in run("fit", saved(), "--lag", 2).out
    assert "1,500 rows" in run("inspect", saved()).out
    assert run("inspect", saved(), "--json").json["step_seconds"] == 3600


def test_a_simulated_file_ranks_to_its_true_graph(tmp_path):
    series, truth = tmp_path / "series.csv", tmp_path / "truth.csv"
    assert run("simulate", "--channels", 5, "--seed", 3, "--output", series, "--truth", truth).status == 0
    edges = run("rank", series, "--json").json["models"][0]["edges"]
    assert edge_set(edges) == edge_set(pd.read_csv(truth).iloc[:, :2].to_numpy())


@pytest.mark.parametrize("plain", [[], ["--plain"]])
@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("", [], "empty"),
        ("Dear reader,\nthis is a letter.\nYours\n", [], "number"),
        (FRAME[["x1"]], [], "two"),
        (FRAME[:5], [], "rows"),
        (FRAME, ["--channel", "x1", "--channel", "X9"], "no channel named 'X9'"),
        (FRAME, ["--top", "many"], "whole number"),
    ],
    ids=["empty", "text", "one channel", "five rows", "unknown channel", "bad option"],
)
def test_bad_input_exits_with_two_and_a_message(saved, content, options, words, plain):
    outcome = run("rank", saved(content), *options, *plain)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


@pytest.mark.parametrize("plain", [[], ["--plain"]])
def test_a_constant_channel_and_infinities_do_not_change_the_graph(saved, plain):
    frame = FRAME.assign(flat=3.5)
    frame.iloc[[10, 700], [0, 2]] = [np.inf, -np.inf]
    result = run("rank", saved(frame), "--json", *plain).json
    assert edge_set(result["models"][0]["edges"]) == edge_set(GRAPH.edges)
    assert any("flat" in note for note in result["notes"])


def test_an_output_never_replaces_an_input(saved):
    path = saved()
    outcome = run("rank", path, "--report", path)
    assert outcome.status == 2 and path.read_text() == FRAME.to_csv()
    assert run("rank", path, "--report", path.parent / "out", "--export", path.parent / "out").status == 2
    assert run("rank", path, "--export", path.parent / "missing" / "out.zip").status == 2


def test_a_narrow_encoding_gives_no_traceback(saved):
    command = [sys.executable, "-m", "cigraph", "inspect", saved(FRAME.rename(columns={"x1": "NO₂"}))]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert rb"NO\u2082" in done.stdout


def test_a_taken_port_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = run("dashboard", "--no-browser", "--port", taken.getsockname()[1])
    assert outcome.status == 2 and "Choose another" in outcome.err


def test_report_and_export_are_written(saved, tmp_path):
    assert run("rank", saved(), "--report", tmp_path / "r.html", "--export", tmp_path / "e.zip").status == 0
    assert str(tmp_path) not in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "graph.graphml" in zipfile.ZipFile(tmp_path / "e.zip").namelist()


def test_names_cannot_drive_the_terminal(saved):
    assert "\x1b" not in run("rank", saved(FRAME.rename(columns={"x1": "a\x1b]0;title\x07"}))).out


@pytest.mark.skipif(os.name == "nt", reason="POSIX signals")
def test_the_first_interrupt_cancels_through_the_callback():
    with progress_display() as progress:
        signal.raise_signal(signal.SIGINT)
        with pytest.raises(cigraph.Cancelled):
            progress(Progress("Working"))


@pytest.mark.parametrize("name", list(command_group.commands))
def test_every_command_has_help_and_no_option_twice(name):
    assert run(name, "--help").status == 0
    flags = [flag for parameter in command_group.commands[name].params for flag in parameter.opts]
    assert len(flags) == len(set(flags))


def test_switches_keep_their_defaults_until_given(saved, tmp_path):
    run("rank", saved(), "--no-remove-cycles", "--plain", "--save", tmp_path / "work.cigraph")
    assert cigraph.load(tmp_path / "work.cigraph").best.prepared.settings == PreparationSettings(
        remove_cycles=False, plain=True
    )


def test_heavy_libraries_load_only_when_needed(saved):
    script = f"""
import sys, cigraph, cigraph.cli
assert not {{"numpy", "pandas"}} & set(sys.modules)
cigraph.rank_graphs(cigraph.read({str(saved())!r})).to_dict()
assert not {{"streamlit", "plotly", "cvxpy", "numba"}} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
