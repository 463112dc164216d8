import numpy as np
import pandas as pd
import pytest

from cigraph import prepare
from tests.preparation.series import noise


@pytest.mark.parametrize(
    ("freq", "cycle_rows"),
    [("20ms", None), ("10min", 144), ("h", 24), ("D", 7), ("B", 5), ("W", 52), ("ME", 12), ("QS", 4), ("YE", None)],
)
@pytest.mark.parametrize("zone", [None, "Europe/Zurich"])
def test_regular_tables_keep_their_rows(freq, cycle_rows, zone):
    table = noise(200, freq=freq, tz=zone)
    prepared = prepare(table, plain=True)
    np.testing.assert_array_equal(prepared.raw, table)
    assert prepared.cycle_rows == cycle_rows


def test_absent_rows_are_gaps_unless_overruled():
    table = noise()
    thinned = table.drop(table.index[[10, 11, 200]])
    for series in (thinned, table.reset_index(drop=True).drop([10, 11, 200])):
        assert np.flatnonzero(~prepare(series).observed[:, 0]).tolist() == [10, 11, 200]
    assert len(prepare(thinned).sample_rows(2)) == 400 - 2 - 3
    assert prepare(thinned, calendar="rows").observed.all()


def test_jitter_around_the_half_hour_snaps_to_the_grid():
    table = noise()
    late = pd.to_timedelta(1800 + np.random.default_rng(0).integers(-100, 100, 400), "s")
    np.testing.assert_array_equal(prepare(table.set_axis(table.index + late)).raw, table)


def test_no_window_spans_a_long_gap_and_the_gap_costs_nothing():
    table = noise(freq="s")
    prepared = prepare(table.set_axis(table.index.where(np.arange(400) >= 100, table.index - pd.Timedelta(days=19000))))
    assert len(prepared.values) == 400
    assert prepared.sample_rows(5).tolist() == [*range(5, 100), *range(105, 400)]
    assert prepared.sample_rows(5, np.arange(400) > 390).tolist() == [396, 397, 398, 399]
    assert prepared.sample_rows(500).size == 0


def test_holidays_are_not_gaps_but_a_lost_month_is():
    table = noise(freq="B")
    table = table.drop(table.index[[50, 51, *range(100, 115)]])
    prepared = prepare(table)
    assert prepared.business_days
    assert (len(prepared.values), np.count_nonzero(~prepared.observed[:, 0])) == (398, 15)
    assert not prepare(table, calendar="continuous").business_days


def test_plain_averages_fast_channels_to_the_slow_ones():
    fast, slow = noise(2400, freq="10min"), noise(seed=1).add_prefix("slow ")
    prepared = prepare(pd.concat([fast, slow], axis=1, sort=True), plain=True)
    np.testing.assert_allclose(prepared.raw, fast.resample("h").mean().join(slow))


@pytest.mark.parametrize(("ours", "theirs"), [("6h", "6h"), ("1d", "1D"), ("24", "1D"), ("1w", "W"), ("month", "MS")])
def test_resampling_agrees_with_pandas(ours, theirs):
    table = noise(8000, tz="Europe/Zurich" if ours != "6h" else None)
    np.testing.assert_allclose(prepare(table, resample=ours, plain=True).raw, table.resample(theirs).mean())


def test_a_span_includes_its_last_day():
    index = prepare(noise(), start="2024-01-03", end="2024-01-05").index
    assert (index[0], index[-1]) == (pd.Timestamp("2024-01-03 00:00"), pd.Timestamp("2024-01-05 23:00"))
    assert len(prepare(noise().to_numpy(), start=100, end=199).values) == 100
