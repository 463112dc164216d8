import numpy as np
import pandas as pd
import pytest

from cigraph import compare_groups, prepare, rank_graphs
from tests.preparation.series import chain, edges, noise, notes

TABLE = 10 * chain(800) + 50
ROWS = np.arange(800)
COMPASS = (30 * noise(800).a.cumsum()) % 360


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (3.0, "constant"),
        (np.nan, "no readings"),
        (noise(800, seed=1).a[:40], "nearly empty"),
        (ROWS, "a counter"),
        (TABLE.index.hour, "a counter or a part of the date"),
        (TABLE.a, "a copy or a multiple of a"),
        ((1.91 * TABLE.a).round(1), "a copy or a multiple of a"),
        ((TABLE.a + TABLE.d).round(), "determined by a and d"),
        ((TABLE.a + TABLE.d + 40 * (ROWS % 200 == 7)).round(1).where(ROWS % 5 > 0), "determined by a and d"),
        (np.exp(TABLE.a / 10), "a curve of a"),
        (np.sin(2 * np.pi * ROWS / 24), "follows the clock"),
        (TABLE.a.shift(2), "earlier rows determine it"),
    ],
)
def test_a_useless_channel_is_left_out_by_name(column, reason):
    prepared = prepare(TABLE.assign(extra=column))
    assert prepared.channels == ("a", "b", "c", "d")
    assert f"Left out extra: {reason}" in notes(prepared)


def test_no_model_fits_a_row_number():
    assert [name for name, _ in prepare(TABLE.assign(row=ROWS), plain=True).left_out] == ["row"]


def test_a_total_of_many_channels_is_left_out():
    parts = pd.DataFrame(np.random.default_rng(0).normal(50, 10, (600, 45)))
    assert [name for name, _ in prepare(parts.assign(total=parts.sum(axis=1).round())).left_out] == ["total"]


@pytest.mark.parametrize("shared", [1e4 * np.sin(2 * np.pi * ROWS / 24), 100.0 * ROWS, 1e6 * (ROWS % 300 == 9)])
def test_a_shared_cycle_trend_or_spike_makes_no_channel_redundant(shared):
    assert prepare(TABLE.add(shared, axis=0)).left_out == ()


@pytest.mark.parametrize("options", [{"keep": ["total"]}, {"screen_channels": False}, {"plain": True}])
def test_the_user_can_keep_a_rounded_sum_but_no_model_fits_an_exact_one(options):
    assert prepare(TABLE.assign(total=(TABLE.a + TABLE.d).round()), **options).left_out == ()
    assert len(prepare(TABLE.assign(total=TABLE.a + TABLE.d), **options).left_out) == 1


def test_a_direction_answers_to_its_own_name_and_to_those_of_its_parts():
    table = TABLE.assign(wind=COMPASS)
    prepared = prepare(table, channels=["a", "wind"], keep=["wind"], transforms={"wind": "difference"})
    assert prepared.made_from == (("wind (east)", "wind"), ("wind (north)", "wind"))
    assert prepared.transforms == ("none", "difference", "difference")
    assert prepare(table, channels=["a", "wind (north)"], transform="log").transforms == ("log", "none")
    assert len(compare_groups(rank_graphs(table[:400], lags=1), table[400:].assign(wind=COMPASS / 2)).table) == 15


@pytest.mark.parametrize("unit", [1e-200, 1e-310, 1e200])
def test_extreme_units_change_nothing(unit):
    prepared = prepare(TABLE.assign(b=TABLE.b * unit))
    np.testing.assert_allclose(prepared.values, prepare(TABLE).values, atol=1e-6)
    assert "The values of b are given in units of 1e" in notes(prepared)


def test_what_the_reader_has_judged_is_not_judged_again():
    table = TABLE.assign(hour=TABLE.index.hour + ROWS // 400, b=TABLE.b.mask(ROWS == 9, -9999))
    assert prepare(table).left_out and not prepare(table).observed.all()
    table.attrs["judged"] = True
    judged = prepare(table, transform="none")
    assert judged.left_out == () and judged.observed.all()


def test_a_direction_is_averaged_as_a_vector():
    prepared = prepare(TABLE.assign(wind=COMPASS), resample="2h")
    np.testing.assert_allclose(
        prepared.frame(prepared.raw)["wind (north)"], np.cos(np.radians(COMPASS)).resample("2h").mean()
    )


def test_transforms_for_all_channels_and_for_one():
    prepared = prepare(TABLE, transform="log_return", transforms={"a": "none", "b": "log", "c": "difference"})
    expected = np.column_stack([TABLE.a, np.log(TABLE.b), TABLE.c.diff(), np.log(TABLE.d).diff()])
    np.testing.assert_allclose(prepared.transformed, expected)
    assert prepared.transforms == ("none", "log", "difference", "log_return")


def test_a_channel_that_reaches_zero_has_a_logarithm():
    prepared = prepare(TABLE.assign(a=TABLE.a - TABLE.a.min()), transform="log")
    assert prepared.observed.all()
    assert "added a little to channels that reach zero: a" in notes(prepared)


def test_prices_and_meters_become_changes_and_a_trend_does_not():
    walks = noise(1500, 4, freq="B").cumsum()
    assert prepare(np.exp(walks / 50)).transforms == ("log_return",) * 4
    assert edges(walks) == edges(np.exp(walks / 50)) == set()
    mixed = TABLE.assign(meter=np.exp(noise(800, seed=1).a).cumsum(), a=TABLE.a + ROWS)
    assert prepare(mixed).transforms == ("none", "none", "none", "none", "difference")
    assert set(prepare(walks, transform="none").transforms) == {"none"}


def test_the_chemical_plant_loses_its_two_copies(reference_data):
    prepared = prepare(pd.read_csv(reference_data / "series/tennessee_eastman_normal_52ch.csv"))
    assert [name for name, _ in prepared.left_out] == ["XMEAS_12", "XMEAS_15"]


def test_exchange_rates_become_log_returns(reference_data):
    prepared = prepare(pd.read_csv(reference_data / "exports/ecb_eurofxref_hist.csv"))
    assert prepared.business_days
    assert set(prepared.transforms) == {"log_return"}


def test_a_channel_from_other_times_is_named_as_such_and_changes_nothing():
    table = chain(1500) + np.linspace(0, 3, 1500)[:, None] ** 2
    stray = noise(100).a.shift(400, freq="D").rename("stray")
    alone, joined = prepare(table), prepare(pd.concat([table, stray], axis=1, sort=True))
    assert joined.left_out == (("stray", "recorded at other times than the rest"),)
    np.testing.assert_allclose(joined.values, alone.values, atol=1e-9)
