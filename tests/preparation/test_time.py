"""Channels with different steps, and channels that share no time."""

import numpy as np
import pandas as pd
import pytest

import cigraph
from cigraph import prepare
from tests.preparation.series import CHAIN, chain, edges, noise, notes

FAST = noise(2400, freq="10min")
SLOW = noise(400, 1, seed=1).a.shift(20, freq="min").rename("slow")


@pytest.mark.parametrize("timed", [True, False])
@pytest.mark.parametrize("repeated", [True, False])
def test_a_slow_channel_joins_at_its_own_step_and_in_its_own_phase(repeated, timed):
    table = FAST.assign(slow=SLOW.reindex(FAST.index, method="ffill" if repeated else None))
    prepared = prepare(table if timed else table.reset_index(drop=True))
    np.testing.assert_array_equal(prepared.raw, FAST)
    assert prepared.left_out == () and prepared.all_channels == ("a", "b", "c", "slow")
    assert f"joins at a step of {'1 hour' if timed else '6 rows'}" in notes(prepared)
    [hourly] = prepared.slower
    np.testing.assert_allclose(hourly.raw, FAST.resample("h", offset="20min").mean().join(SLOW))
    assert prepared.holding("slow") is hourly and prepared.holding("a") is prepared


def test_each_slower_step_holds_all_faster_channels():
    table = FAST.assign(hourly=SLOW, slowest=noise(100, freq="4h", seed=2).a, rare=noise(17, freq="D", seed=3).a)
    prepared = prepare(table)
    assert [(str(series.step)[7:], series.channels[3:]) for series in prepared.slower] == [
        ("01:00:00", ("hourly",)),
        ("04:00:00", ("hourly", "slowest")),
    ]
    assert prepared.left_out == (("rare", "too few readings, one every day"),)
    assert len(prepare(table, resample="2h").slower) == 1


@pytest.mark.parametrize("copy", [{}, {"twice": 2 * FAST.a}])
def test_one_fast_channel_alone_is_averaged(copy):
    prepared = prepare(FAST[["a"]].assign(slow=SLOW, **copy))
    assert (prepared.channels, prepared.step, prepared.slower) == (("a", "slow"), pd.Timedelta("1h"), ())


def test_stamps_that_end_their_hour_count_in_the_day_before():
    table = noise(480)
    ending = table.shift(1, freq="h")
    ending.attrs["stamps"] = "end"
    daily = prepare(ending, resample="1d")
    pd.testing.assert_frame_equal(daily.frame(daily.raw), table.resample("D").mean(), check_freq=False)
    assert prepare(ending).index.equals(ending.index)


@pytest.mark.parametrize(("freq", "hours"), [("MS", lambda t: t.month.isin([6, 7, 8])), ("h", lambda t: t.hour < 9)])
def test_a_schedule_s_long_pauses_are_breaks(freq, hours):
    table = chain(1200).set_axis(pd.date_range("1900-01-01", periods=1200, freq=freq))
    prepared = prepare(table[hours(table.index)])
    assert prepared.observed.all()
    assert {frozenset(edge) for edge in cigraph.rank_graphs(prepared).best.graph.edges} == CHAIN


EARLY = chain(900).mask(np.random.default_rng(0).random((900, 4)) < 0.05)
LATE = chain(600, seed=1).shift(400, freq="D").add_prefix("late ").add(np.arange(600) / 100, axis=0)
APART = pd.concat([EARLY, LATE], axis=1, sort=True).iloc[:, [4, 0, 5, 1, 6, 2, 7, 3]]


def test_groups_that_share_no_time_are_prepared_as_if_alone():
    prepared = prepare(APART)
    assert prepared.channels == tuple(APART) and len(prepared.values) == 1500
    moments = prepared.moments(2)
    for part, table in zip(prepared.parts, (EARLY, LATE), strict=True):
        alone = prepare(table)
        np.testing.assert_array_equal(part.values, alone.values)
        own = np.isin(prepared.channels, table.columns)
        inside = np.tile(own, 3)
        np.testing.assert_allclose(moments.matrix[np.ix_(inside, inside)], alone.moments(2).matrix)
        assert not moments.matrix[np.ix_(inside, ~inside)].any() and not moments.pair_share[np.ix_(own, ~own)].any()
    rebuilt = prepared.trend + prepared.cycles + prepared.scales * prepared.values
    np.testing.assert_allclose(rebuilt[prepared.observed], prepared.raw[prepared.observed], atol=1e-9)
    assert "share no time" in notes(prepared)
    assert edges(prepared) == CHAIN | {frozenset(f"late {name}" for name in edge) for edge in CHAIN}


def test_plain_keeps_one_grid_for_all():
    assert prepare(APART, plain=True).parts == ()
    assert len(prepare(FAST.assign(slow=SLOW), plain=True).values) == 401


@pytest.mark.parametrize(
    ("name", "options", "rows", "channels"),
    [
        ("one_slow_column", {}, 480, 4),
        ("paired_readings", {}, 900, 3),
        ("summer_months_only", {}, 120, 5),
        ("hour_ending_daily", {"resample": "1d"}, 12, 2),
    ],
)
def test_small_files_keep_their_rows_and_channels(reference_data, name, options, rows, channels):
    prepared = prepare(cigraph.read(reference_data / f"small/{name}.csv"), **options)
    assert (len(prepared.values), len(prepared.all_channels)) == (rows, channels)
