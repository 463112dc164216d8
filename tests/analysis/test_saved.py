import io
import json
import pickle
import random
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cigraph
from cigraph.analysis.saved import INDEX, open_analysis, read_analysis, to_bytes
from cigraph.analysis.stored import FORMAT, HOMES
from cigraph.reporting.exports import exports_of
from cigraph.reporting.report import html_report
from cigraph.settings.penalised import PenalisedSettings
from cigraph.settings.portfolio import PortfolioSettings
from cigraph.settings.stability import BatchSettings
from tests.analysis.example import FOLDER, contents, series
from tests.cli.driver import run

KEPT = sorted(FOLDER.glob("*.cigraph"))
CURRENT = FOLDER / f"format{FORMAT}_files.cigraph"
COMMANDS = [
    "rank --row 2 --force A C --min-strength 0.05",
    "rank --stability --lags 1",
    "fit --lag 2 --absent A C",
    "multiperiod",
    "multiperiod --path --row 3",
    "multiperiod --lambda1 0.1 --adjust C",
    "stability --resamples 20",
    "rolling --penalised",
    "compare --against other.csv",
    "check --row 2",
    "portfolio --quotes returns",
    "batch other.csv",
]


def is_within(stored, found):
    """Later releases may add to the JSON, but change nothing in it."""
    if isinstance(stored, dict):
        return all(name in found and is_within(value, found[name]) for name, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(found) and all(map(is_within, stored, found))
    return found == (pytest.approx(stored, abs=1e-12) if isinstance(stored, float) else stored)


@pytest.fixture
def no_fitting(monkeypatch):
    def forbid():
        for name in ("search.state.SearchState.evaluate", "estimator.fit_fully"):
            monkeypatch.setattr(f"cigraph.estimators.autoregressive.{name}", lambda *_, **__: pytest.fail("fitted"))
        monkeypatch.setattr("cigraph.estimators.penalised.quadratic._free_entries", lambda *_: pytest.fail("solved"))

    return forbid


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_files_of_every_format_open_whole(path):
    analysis = open_analysis(path)
    assert is_within(json.loads(path.with_suffix(".json").read_text()), contents(analysis))
    assert analysis.model.evidence.summary.partition(".")[0] in html_report(analysis)
    for topic in (PenalisedSettings, PortfolioSettings, BatchSettings) if "files" in path.stem else ():
        assert replace(analysis, topic=topic).result.plot().data


def test_the_kept_files_hold_every_class_that_can_be_stored():
    held = set()
    for path in FOLDER.glob(f"format{FORMAT}_*.cigraph"):
        objects = json.loads(zipfile.ZipFile(path).read(INDEX))["objects"]
        held |= {content["instance"][0] for content in objects if "instance" in content}
    assert held == set(HOMES)


@pytest.mark.parametrize("command", COMMANDS)
def test_save_delete_the_data_and_open(command, tmp_path, monkeypatch, no_fitting):
    monkeypatch.chdir(tmp_path)
    series(0, 400).to_csv("site.csv")
    series(1, 400).to_csv("other.csv")
    name, *options = command.split()
    first = run(name, "site.csv", *options, "--json", "--save", "work.cigraph", "--report", "first.html")
    for path in tmp_path.glob("*.csv"):
        path.unlink()
    no_fitting()
    assert run("open", "work.cigraph", "--json", "--report", "second.html").json == first.json
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()
    assert run("open", "work.cigraph", "--export", "results.zip").status == 0
    cigraph.report(cigraph.load("work.cigraph"), "third.html")
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "third.html").read_bytes()


def awkward(frame):
    frame = frame.tz_localize("Europe/Berlin").set_axis([7, ("a", "b"), "µ"], axis="columns")
    frame["mixed"] = pd.Series([1, "x", None, 2.5] * (len(frame) // 4), frame.index, object)
    frame.attrs["mine"] = object()
    return frame


MAKERS = {
    "ranking": cigraph.rank_graphs,
    "of an array": lambda frame: cigraph.rank_graphs(frame.to_numpy()),
    "of an awkward table": lambda frame: cigraph.rank_graphs(awkward(frame)),
    "of times in a column": lambda frame: cigraph.rank_graphs(frame.reset_index(), channels=["A", "B"], adjust=["C"]),
    "a later row": lambda frame: cigraph.rank_graphs(frame)[2],
    "penalised": cigraph.fit_multiperiod,
    "path": cigraph.penalty_path,
    "resampled": lambda frame: cigraph.bootstrap_graph(cigraph.fit_multiperiod(frame), 20),
    "rolling": cigraph.rolling_graphs,
    "two series": lambda frame: cigraph.compare_groups(frame, series(1, 400)),
    "checks": lambda frame: cigraph.check_model(cigraph.fit_graph(frame, 1)),
    "portfolio": lambda frame: cigraph.build_portfolio(frame, quotes="returns"),
    "batch": lambda frame: cigraph.rank_batch({"one": frame, "two": series(1), "none": "absent.csv"}),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_every_result_from_python_is_saved_drawn_reported_and_exported(kind, tmp_path, no_fitting):
    result = MAKERS[kind](series(0, 400))
    cigraph.save(result, tmp_path / "work.cigraph")
    cigraph.report(result, tmp_path / "first.html")
    cigraph.export(result, tmp_path / "results.zip")
    no_fitting()
    loaded = cigraph.load(tmp_path / "work.cigraph")
    cigraph.report(loaded, tmp_path / "second.html")
    assert type(loaded) is type(result) and loaded.to_dict() == result.to_dict() and repr(loaded) == repr(result)
    assert loaded.plot().data and loaded.plot() == result.plot()
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


def test_a_loaded_result_can_be_worked_on_and_saved_again_whole(tmp_path):
    ranking = cigraph.load(CURRENT)
    cigraph.save(ranking, tmp_path / "again.cigraph")
    assert exports_of(open_analysis(tmp_path / "again.cigraph")) == exports_of(open_analysis(CURRENT))
    assert len(ranking.saved_analysis.findings) == 5
    assert cigraph.bootstrap_graph(ranking, 20).table["verdict"].tolist().count("forbidden") == 1


def test_only_answers_about_the_same_model_are_saved_with_it(tmp_path):
    ranking = cigraph.rank_graphs(series())
    with pytest.raises(cigraph.DataError, match="about the model that is described"):
        cigraph.save(ranking, tmp_path / "work.cigraph", [cigraph.check_model(ranking[1])])
    with pytest.raises(cigraph.DataError, match="not the result of an analysis"):
        cigraph.save(series(), tmp_path / "work.cigraph")


def rewritten(change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(CURRENT) as old, zipfile.ZipFile(buffer, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        index = json.loads(members[INDEX])
        change(index, members)
        for name, content in (members | {INDEX: json.dumps(index)}).items():
            new.writestr(name, content)
    return buffer.getvalue()


def refusal(content):
    with pytest.raises(cigraph.DataError) as raised:
        read_analysis(io.BytesIO(content), "work.cigraph")
    return str(raised.value)


def test_a_newer_a_damaged_and_a_foreign_file_are_told_apart():
    whole = CURRENT.read_bytes()
    assert "newer cigraph" in refusal(rewritten(lambda index, _: index.update(format=FORMAT + 1)))
    assert "damaged or cut short" in refusal(whole[: len(whole) // 2])
    assert "damaged or cut short" in refusal(rewritten(lambda _, members: members.pop("data/3")))
    assert "not a saved analysis" in refusal(b"time,a,b\n")
    assert "not a saved analysis" in refusal(b"")
    assert "Use cigraph open" in run("rank", CURRENT).err


def test_a_changed_byte_is_refused_or_changes_nothing():
    whole, draw, expected = CURRENT.read_bytes(), random.Random(0), contents(open_analysis(CURRENT))
    refused = 0
    for _ in range(25):
        content = bytearray(whole)
        content[draw.randrange(len(content))] ^= 0x10
        try:
            assert contents(read_analysis(io.BytesIO(content), "work.cigraph")) == expected
        except cigraph.DataError:
            refused += 1
    assert refused > 15


def test_a_file_can_name_no_other_class_and_hold_no_pickle(monkeypatch):
    def other_class(index, _):
        index["objects"].insert(0, {"instance": ["Popen", {}]})

    def pickled_array(index, members):
        buffer = io.BytesIO()
        np.save(buffer, np.array([{}], object))
        number = next(content["array"] for content in index["objects"] if "array" in content)
        members[f"data/{number}"] = buffer.getvalue()

    contents = [rewritten(other_class), rewritten(pickled_array)]
    for name in ("load", "loads"):
        monkeypatch.setattr(pickle, name, lambda *_, **__: pytest.fail("unpickled"))
    assert all("damaged" in refusal(content) for content in contents)
    assert read_analysis(io.BytesIO(to_bytes(open_analysis(CURRENT))), "work.cigraph").result
