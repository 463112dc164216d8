import json

import pytest
from click.testing import CliRunner

from cigraph import bootstrap_graph
from cigraph.cli.analyses import batch, check, compare, rolling, stability
from cigraph.errors import DataError
from tests.stability.series import PROCESS, as_json, switched_on, with_new_edge

FORMULA = "=1+1"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, frame in {"old": PROCESS.sample(1500), "new": with_new_edge(1500), "both": switched_on(3000)}.items():
        frame.rename(columns={"C": FORMULA}).to_csv(f"{name}.csv")


def run(command, *arguments):
    quick = ["--plain", "--lags", "2", "--search", "local"]
    result = CliRunner().invoke(command, [*arguments, *quick], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_stability_prints_the_numbers_of_the_library():
    printed = json.loads(run(stability, "old.csv", "--resamples", "20", "--seed", "3", "--jobs", "1", "--json"))
    expected = as_json(bootstrap_graph(PROCESS.sample(1500), 20, 3, jobs=1, plain=True, lags=2))["pairs"]
    assert len(printed["pairs"]) == 10 and printed["pairs"][0].keys() >= {"pair", "inclusion"}
    for column in ("inclusion", "high"):
        assert [row[column] for row in printed["pairs"]] == pytest.approx([row[column] for row in expected])


@pytest.mark.parametrize(
    ("command", "arguments", "words"),
    [
        (stability, ["old.csv", "--resamples", "20"], "resamples: 3 of 3"),
        (rolling, ["both.csv", "--window", "20d"], "A–E appears around 2024-0"),
        (compare, ["both.csv", "--split", "2024-03-03"], "2024-03-03 onward): A–E"),
        (compare, ["old.csv", "new.csv"], "new.csv): A–E"),
        (compare, ["old.csv", "--against", "new.csv"], "new.csv): A–E"),
        (check, ["old.csv"], "Stability: good"),
        (batch, ["old.csv", "lost.csv", "new.csv", "--jobs", "1"], "Ranked 2 of 3 series"),
    ],
)
def test_commands_state_their_finding_and_write_safe_tables(command, arguments, words, tmp_path):
    assert words in run(command, *arguments, "--csv", "table.csv")
    cells = (tmp_path / "table.csv").read_text("utf-8-sig").replace("\n", ",").split(",")
    assert FORMULA not in cells and ("first" not in cells or f"'{FORMULA}" in cells)


def test_files_of_different_channels_are_one_series_to_compare():
    frame = switched_on(3000)
    frame[["A", "B"]].to_csv("some.csv")
    frame[["C", "D", "E"]].to_csv("others.csv")
    assert "onward): A–E" in run(compare, "some.csv", "others.csv")


def test_a_batch_without_any_result_fails():
    with pytest.raises(DataError, match="None of the files"):
        run(batch, "lost.csv")


@pytest.mark.parametrize("command", [stability, rolling, compare, check, batch])
def test_commands_that_list_no_models_do_not_offer_top(command):
    offered = CliRunner().invoke(command, ["--help"]).stdout
    assert "--lags" in offered and "--top" not in offered
