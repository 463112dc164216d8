"""No output destroys data, and none is left half written."""

import os
import zipfile
from pathlib import Path

import pytest

import cigraph
from tests.analysis.example import series
from tests.cli.driver import run

WRITERS = [
    "rank b.csv --report",
    "rank b.csv --export",
    "rank b.csv --save",
    "check b.csv --csv",
    "batch b.csv --csv",
    "simulate --rows 50 --output",
    "simulate --rows 50 --truth",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b.csv"):
        series().to_csv(name, encoding="utf-8-sig")


@pytest.mark.parametrize("command", [*WRITERS, "experiments b.csv --report"])
def test_a_data_file_is_never_replaced(command):
    before = Path("a.csv").read_bytes()
    Path("link.csv").symlink_to("a.csv")
    for name in ("a.csv", "link.csv"):
        outcome = run(*command.split(), name)
        assert outcome.status == 2 and "left alone" in outcome.err
    assert Path("a.csv").read_bytes() == before


def test_data_that_resemble_an_output_are_left_alone():
    made = cigraph.simulate(channels=3, rows=50)[0]
    made.to_csv("exact.csv")
    made.round(2).to_csv("rounded.csv")
    with zipfile.ZipFile("league.zip", "w") as archive:
        archive.write("a.csv", "ranking.csv")
    Path("page.html").write_text("""<!DOCTYPE html><meta content="default-src 'none'"><title>Mine</title>""")
    commands = ["simulate --output exact.csv", "simulate --output rounded.csv"]
    for command in [*commands, "rank a.csv --export league.zip", "rank a.csv --report page.html"]:
        assert "left alone" in run(*command.split()).err


@pytest.mark.parametrize("channels", [2, 40])
def test_any_simulated_series_can_be_written_again(channels):
    for seed in range(8):
        assert run("simulate", "--rows", 30, "--channels", channels, "--seed", seed, "--output", "out").status == 0


@pytest.mark.parametrize("command", WRITERS)
def test_an_earlier_output_is_replaced(command):
    assert run(*command.split(), "out").status == 0
    Path("out").chmod(0o600)
    assert run(*command.split(), "out").status == 0
    assert Path("out").stat().st_mode & 0o777 == 0o600


def test_an_input_is_never_replaced_even_by_its_own_kind():
    run("simulate", "--rows", "300", "--output", "made.csv")
    assert "one of the input files" in run("check", "made.csv", "--csv", "made.csv").err
    assert "same file" in run("rank", "a.csv", "--report", "x", "--save", "./x").err
    with pytest.raises(cigraph.DataError, match="left alone"):
        cigraph.save(cigraph.rank_graphs(series()), "made.csv")


def test_a_failed_write_leaves_the_earlier_report_whole(monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    run("rank", "a.csv", "--report", "report.html")
    before = Path("report.html").read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in run("rank", "b.csv", "--report", "report.html").err
    assert Path("report.html").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "b.csv", "report.html"]
