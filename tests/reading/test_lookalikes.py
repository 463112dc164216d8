"""Ordinary channels whose names or values resemble a time, a flag, a code or a label."""

import numpy as np
import pandas as pd
import pytest

from cigraph import DataError
from tests.reading.samples import assert_same, reading, table, written

RANDOM = np.random.default_rng(1)


def whole(low, high):
    return RANDOM.integers(low, high + 1, 60)


INNOCENT_NAMES = "min max day_length count index level no NO lat_accel status y t hr he mm sensor data value error"
CHANNELS = {
    **{name: {name: whole(0, 22)} for name in INNOCENT_NAMES.split()},
    "a switch": {"pump_status": np.arange(60) // 7 % 2},
    "a score": {"sleep_quality": whole(1, 10)},
    "a count of errors": {"invalid_logins": whole(0, 2)},
    "cadmium": {"Cd": whole(0, 8)},
    "accelerations": {"accel_lat": whole(0, 9) / 7, "accel_long": whole(0, 9) / 7},
    "a price index": {"index": 100 + whole(2, 5).cumsum()},
    "a population": {"population": 10**9 + whole(1_000_000, 1_050_000).cumsum()},
    "a meter": {"meter": 40_000.5 + whole(1000, 1050).cumsum()},
    "large amounts": {"revenue per day": whole(2 * 10**8, 3 * 10**9)},
    "three decimals": {"rain": np.resize([0, 1.234, 2.456, 120, 300], 60)},
    "one humid hour": {"humidity": np.append(whole(45, 65)[1:], 99)},
    "prices": {"price": np.resize([699, 749, 999, 799], 60)},
    "nines": {"availability": np.resize([99, 99.9, 99.99], 60)},
    "odd names": {name: whole(0, 9) for name in ("=1+1", 'a"b', "温度", "#count", "% RH")},
}


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("case", CHANNELS)
def test_a_tidy_table_comes_back_as_it_is(case, timed):
    days = table(step="D")
    frame = pd.DataFrame({**CHANNELS[case], "b": days["b"].to_numpy()}, days.index if timed else None)
    found = reading(frame.to_csv(index=timed, index_label="date", float_format="%.12g")).frame
    assert list(found.index) == list(frame.index)
    assert list(found) == list(frame)
    np.testing.assert_allclose(found, frame)


@pytest.mark.parametrize(
    ("head", "stamp"), [("date,hour,min", "{t:%Y-%m-%d,%H}"), ("year,month,day,hour,mm", "{t:%Y,%m,%d,%H}")]
)
def test_a_minimum_or_millimetres_after_the_hour_are_not_minutes(head, stamp):
    frame = table().round()
    assert_same(reading(written(f"{head},b", stamp + ",{a},{b}", frame)).frame, frame)


def test_minutes_that_tell_rows_apart_are_minutes():
    frame = table(step="10min")
    assert_same(reading(written("date,hour,min,a,b", "{t:%Y-%m-%d,%H,%M},{a},{b}", frame)).frame, frame)


def test_a_clock_among_daily_readings_is_not_their_time():
    frame = table(step="D")
    assert_same(reading(written("date,bed time,a,b", "{t:%Y-%m-%d},22:{i:02},{a},{b}", frame)).frame, frame)


def test_a_rising_temperature_called_t_is_not_the_time():
    frame = table().reset_index(drop=True).assign(t=np.sort(table(seed=1)["a"].to_numpy()))
    pd.testing.assert_frame_equal(reading(frame.to_csv(index=False)).frame, frame)


def test_numbers_as_names():
    frame = table().reset_index(drop=True).set_axis(["400", "410"], axis=1)
    pd.testing.assert_frame_equal(reading(frame.to_csv(index=False)).frame, frame)


def test_dates_as_names_beside_a_time():
    frame = pd.concat([table(seed=seed) for seed in range(4)], axis=1)
    frame.columns = [f"2023-0{month}" for month in range(1, 9)]
    assert_same(reading(frame.to_csv(index_label="time")).frame, frame)


def test_a_status_that_is_about_a_channel_is_still_a_flag():
    found = reading(table().assign(a_status=[0] * 57 + [2] * 3).to_csv())
    assert found.ignored == (("a_status", "a quality flag or code"),)


@pytest.mark.parametrize("spelling", ["%d%m%Y", "%m%d%Y", "%y%m%d"])
def test_the_digits_of_dates_are_no_stopwatch(spelling):
    with pytest.raises(DataError, match="time"):
        reading(written("time,a,b", f"{{t:{spelling}}},{{a}},{{b}}", table(400, "D")))


@pytest.mark.parametrize("decimals", [2, 4])
def test_twelfths_of_a_year_are_months(decimals):
    frame = table(100, "MS", "1990-01-01")
    text = frame.set_axis((1990 + np.arange(100) / 12).round(decimals)).to_csv(index_label="year")
    assert_same(reading(text).to_frame(), frame)


def test_a_dash_before_a_number_is_a_minus():
    frame = (table() - 20).round(2)
    text = frame.to_csv(index_label="time", date_format="%Y/%m/%d %H:%M").replace("-", "–")
    assert_same(reading(text).to_frame(), frame)


def test_a_measurement_called_value_does_not_displace_the_others():
    firms = [
        table(seed=seed).set_axis(["value", "capital"], axis=1).assign(firm=name) for seed, name in enumerate("XY")
    ]
    assert reading(pd.concat(firms).to_csv(index_label="time")).to_frame().shape == (60, 4)
