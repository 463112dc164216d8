"""Real files from agencies and loggers, against what a careful reader takes from each."""

import json

import numpy as np
import pandas as pd
import pytest

from cigraph.api.reading import Ambiguous, inspect, read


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


def has_channel(found, count, mean):
    table = found.table
    return ((table["valid"] == count) & np.isclose(table["mean"], mean, rtol=1e-6, atol=1e-4)).any()


def answered(sources, answer=None):
    """The reading, after giving `answer` to a question that must then be asked."""
    if answer is None:
        return inspect(sources)
    with pytest.raises(Ambiguous) as question:
        inspect(sources)
    return inspect(sources, **{question.value.option: question.value.choices[answer]})


def test_more_exports_give_their_rows_span_counts_and_means(reference_data):
    folder = reference_data / "more_exports"
    for name, wanted in json.loads((folder / "expected.json").read_text(encoding="utf-8")).items():
        found = inspect(folder / name, **wanted.get("answer", {}))
        span = [
            pd.Timestamp(time).tz_localize(None) for time in (found.start, found.end, wanted["start"], wanted["end"])
        ]
        assert (len(found.frame), *span[:2]) == (wanted["rows"], *span[2:]), name
        assert all(has_channel(found, **facts) for facts in wanted["channels"].values()), name
        assert not set(wanted.get("not_channels", ())) & set(found.selected), name
        if name != "arm_sgpmet.cdf":  # only two of its variables are labelled
            assert found.frame.shape[1] == wanted.get("channel_count", found.frame.shape[1]), name


# The files, the answer to their question, the table's shape, and the count and mean of one channel.
SMALL = [
    ("blocks_other_order.txt", None, (24, 4), (24, 980.5958)),
    ("day_rows_value_flag.txt", None, (240, 1), (236, 38.011)),
    ("madrid_hours.csv", None, (72, 2), (69, 39.2319)),
    ("seconds_after_midnight.ict", None, (60, 2), (60, 40.4117)),
    ("labview_empty_x.lvm", None, (60, 2), (60, 0.2048)),
    ("header_of_numbers.txt", None, (120, 2), (120, 4.82)),
    ("codes_990_77777.csv", None, (200, 4), (188, 215.6915)),
    ("codes_990_77777.csv", None, (200, 4), (87, 2279.1264)),
    ("qc_fractions.csv", None, (120, 2), (120, 19.9258)),
    ("source_uncert_state.csv", None, (120, 2), (120, 294.4667)),
    ("fractional_days.nas", None, (120, 2), (120, 2.9895)),
    ("eea_offset_after_space.csv", None, (48, 1), (48, 25.7883)),
    ("station_title_blocks.csv", None, (20, 4), (20, 41.64)),
    ("eight_header_lines.epw", None, (48, 29), (48, 81.4583)),
    ("year_doy_hhmm.csv", None, (180, 2), (180, 19.7083)),
    ("no_rain_big5.csv", None, (120, 2), (120, 0.2792)),
    ("k_suffix.csv", None, (400, 2), (400, 1096.7675)),
    ("dot_thousands.csv", None, (400, 2), (400, 1015.885)),
    ("price_999.csv", None, (400, 2), (400, 601.5)),
    ("carb_sparse_flags.csv", None, (712, 1), (709, 0.8521)),
    ("noaa_isd.csv", None, (600, 6), (569, 4.6026)),
    ("h24_extra.csv", None, (400, 26), (400, -0.3389)),
    ("duration_as_time.csv", None, (400, 3), (400, 71.9423)),
    ("comma_thousands.csv", "3134", (400, 2), None),
    ("meter_first.csv", "a channel", (400, 3), None),
    ("mixed_day_month.csv", "swapped", (400, 2), None),
    ("beijing_cst.csv weather_utc.csv", "China", (600, 2), None),
    ("berlin.csv paris.csv", "side by side", (400, 4), None),
]


@pytest.mark.parametrize(("names", "answer", "shape", "channel"), SMALL, ids=[case[0] for case in SMALL])
def test_small_inputs(reference_data, names, answer, shape, channel):
    found = answered([reference_data / "small" / name for name in names.split()], answer)
    assert found.frame.shape == shape
    assert channel is None or has_channel(found, *channel)


def test_each_flagged_reading_is_counted_once(reference_data):
    assert "6 readings with QC Code = 9" in inspect(reference_data / "exports/epa_airnowtech_long.csv").decided(
        "quality_flags"
    )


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
