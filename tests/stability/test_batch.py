import pandas as pd
import pytest

from cigraph import DataError, rank_batch
from cigraph.simulation import process_on
from cigraph.stability.batch_notes import summed_up
from tests.stability.series import CHAIN, NAMES, PROCESS, QUICK, as_json, by_pair, with_new_edge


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


def test_each_source_says_how_it_differs_from_the_consensus():
    alone = process_on(NAMES, CHAIN[:2], seed=1).sample(1500)
    sources = {"a": PROCESS.sample(1500, 1), "b": PROCESS.sample(1500, 2), "more": with_new_edge(1500), "less": alone}
    result = rank_batch(sources | {"part": PROCESS.sample(1500, 3)[list("ABC")]}, jobs=1, **QUICK)
    changes = result.differences[["source", "channel_a", "channel_b", "change"]].to_numpy().tolist()
    assert sorted(changes) == [["less", "C", "D", "lacks"], ["more", "A", "E", "adds"]]
    assert result.table[["adds", "lacks"]].to_numpy().tolist() == [[0, 0], [0, 0], [1, 0], [0, 1], [0, 0]]
    assert set(result.most_unusual[:2]) == {"more", "less"} and "2 series differ from it" in result.summary


def test_a_file_of_trials_gives_a_series_for_each(tmp_path):
    trials = [PROCESS.sample(800, 1), with_new_edge(900), PROCESS.sample(700, 2)]
    pd.concat([trial.assign(seconds=range(len(trial))).set_index("seconds") for trial in trials]).rename_axis(
        "time (s)"
    ).to_csv(tmp_path / "trials.csv")
    result = rank_batch([tmp_path / "trials.csv"], jobs=1, **QUICK)
    assert result.table["samples"].tolist() == [797, 897, 697]
    assert [graph.has_edge("A", "E") for graph in result.graphs.values()] == [False, True, False]


def test_notes_are_said_once_with_their_range():
    notes = {
        name: ["Removed drift.", f"Filled in ({share}%)."] for name, share in zip("abcd", (9.5, 12, 2, 4), strict=True)
    }
    notes["a"].append("Left out sensor 1.")
    notes["b"].append("Left out sensor 2.")
    assert summed_up(notes) == [
        "All 4 series: Removed drift.",
        "All 4 series: Filled in (2–12%).",
        "a: Left out sensor 1.",
        "b: Left out sensor 2.",
    ]
    assert summed_up({str(k): [f"Left out x{k}."] for k in range(30)})[-1].startswith("The table of notes has 20 more")


@pytest.mark.parametrize("stations", [["North"], ["North", "South"]])
def test_a_quantity_names_its_channel_in_each_source(tmp_path, stations):
    times = pd.date_range("2024-01-01", periods=400, freq="h", name="Time")
    names = ["NO2 (ppb)", "O3 (ppb)", "CO (ppm)", "SO2 (ppb)", "Wind speed (m/s)"]
    frames = [
        PROCESS.sample(400, seed).set_axis(names, axis=1).set_axis(times).assign(Station=station)
        for seed, station in enumerate(stations)
    ]
    pd.concat(frames).to_csv(tmp_path / "air.csv")
    result = rank_batch([tmp_path / "air.csv"], adjust=["Wind speed"], jobs=1, **QUICK)
    assert [list(graph) for graph in result.graphs.values()] == [names[:4]] * len(stations)
