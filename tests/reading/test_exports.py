"""Real files from agencies and loggers, against what a careful reader takes from each."""

import json

import pandas as pd
import pytest

from cigraph.api.reading import inspect, read


def test_every_export_gives_its_span_step_counts_and_means(reference_data):
    folder = reference_data / "exports"
    expected = json.loads((folder / "expected.json").read_text())
    assert len(expected) == 17
    for name, wanted in expected.items():
        found = inspect(folder / name).to_dict()
        json.dumps(found, allow_nan=False)
        span = (found["start"], found["end"], found["step_seconds"])
        assert span == (wanted["first"], wanted["last"], wanted["step_seconds"]), name
        assert {channel["name"]: (channel["valid"], channel["mean"]) for channel in found["channels"]} == {
            channel: (facts["n_valid"], pytest.approx(facts["mean"], rel=1e-6))
            for channel, facts in wanted["channels"].items()
        }, name


def test_one_pollutant_a_file_joins_into_one_table(reference_data):
    frame = read(sorted((reference_data / "exports").glob("carb_*.csv")))
    assert frame.count().to_dict() == {"CO": 712, "NO2": 712, "NOX": 712}
    assert len(frame) == 712


@pytest.mark.parametrize("name", ["zurich_2017_hourly", "beijing_2015_pm25_12stations", "air_pollution_2006"])
def test_real_channels_in_separate_files_raise_no_alarm_about_clocks(reference_data, tmp_path, name):
    whole = pd.read_csv(reference_data / "series" / f"{name}.csv", index_col=0).iloc[:3000]
    for place, channel in enumerate(whole):
        whole[channel].to_csv(tmp_path / f"{place:02}.csv")
    assert list(read(sorted(tmp_path.iterdir()))) == list(whole)
