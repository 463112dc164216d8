import pandas as pd
import pytest

from cigraph import DataError, rank_batch
from tests.stability.series import CHAIN, PROCESS, QUICK, as_json, by_pair, with_new_edge


def test_bad_files_are_reported_and_the_rest_vote(tmp_path):
    frames = {"a": PROCESS.sample(1500, 1), "b": PROCESS.sample(1500, 2)[list("EDCBA")], "c": with_new_edge(1500)}
    for name, frame in frames.items():
        frame.to_csv(tmp_path / f"{name}.csv")
    (tmp_path / "empty.csv").touch()
    result = rank_batch([tmp_path / f"{name}.csv" for name in ("a", "empty", "b", "lost", "c")], jobs=1, **QUICK)
    assert result.table["error"].notna().tolist() == [False, True, False, True, False]
    assert "lost.csv" in result.table["error"][3]
    assert set(result.consensus.edges) == set(CHAIN)
    assert by_pair(result.pairs)["share"]["A", "E"] == pytest.approx(1 / 3)
    assert [source["lag"] for source in as_json(result)["sources"]] == [2, None, 2, None, 2]


def test_only_series_with_both_channels_vote_on_a_pair():
    sources = {"north": with_new_edge(1500), "south": PROCESS.sample(1500)[list("ABCD")]}
    result = rank_batch(sources, jobs=1, **QUICK)
    assert by_pair(result.pairs).loc[("A", "E"), ["sources", "share", "consensus"]].tolist() == [1, 1, False]
    assert list(result.graphs) == ["north", "south"] and "differ in their channels" in result.notes[-1]


def test_a_batch_in_which_all_fail_still_has_its_table():
    result = as_json(rank_batch([PROCESS.sample(3), PROCESS.sample(3)], jobs=1))
    assert result["consensus"] == [] and all(source["error"] for source in result["sources"])


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [([], {}, "empty"), (PROCESS.sample(50), {}, "several series"), (["a.csv"], {"plane": True}, "mean 'plain'")],
)
def test_a_bad_call_is_not_blamed_on_the_files(sources, options, message):
    with pytest.raises(DataError, match=message):
        rank_batch(sources, **options)


@pytest.mark.parametrize("copies", [1, 2])
def test_a_long_file_gives_a_series_for_each_station(tmp_path, copies):
    sites = [PROCESS.sample(1000).assign(station="North"), with_new_edge(1000).assign(station="South")]
    pd.concat(sites).to_csv(tmp_path / "sites.csv")
    result = rank_batch([tmp_path / "sites.csv"] * copies, jobs=1, **QUICK)
    assert [name.split(": ")[-1] for name in result.graphs] == ["North", "South"] * copies
    assert [graph.has_edge("A", "E") for graph in result.graphs.values()] == [False, True] * copies
