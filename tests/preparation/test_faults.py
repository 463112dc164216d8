import numpy as np
import pandas as pd
import pytest

from benchmarks.preparation_cases import (
    common_volatility,
    cycles,
    lost_values,
    shared_spikes,
    site_pairs,
    together,
    trend,
)
from cigraph import prepare
from cigraph.preparation.limits import limits_of
from tests.preparation.series import CHAIN, chain, edges, noise, notes

TABLE = chain()
ROWS = np.arange(len(TABLE))


def spoilt(*faults):
    return together(*faults)(TABLE, np.random.default_rng(1))


@pytest.mark.parametrize(
    ("series", "overrule"),
    [
        (spoilt(cycles), {"remove_cycles": False}),
        (spoilt(cycles).reset_index(drop=True), {"remove_cycles": False}),
        (spoilt(trend, trend), {"remove_trend": False}),
        (spoilt(shared_spikes), {"downweight_spikes": False}),
        (spoilt(shared_spikes, lost_values), {"downweight_spikes": False}),
        (TABLE.add(2.5 * (ROWS % 137 == 9), axis=0), {"downweight_spikes": False}),
        (spoilt(common_volatility, cycles, trend, shared_spikes, lost_values), {"plain": True}),
        (TABLE.assign(b=TABLE.b.mask(ROWS // 700 == 1, 0.3)), {"mask_faults": False}),
        (TABLE.assign(b=TABLE.b.clip(lower=-0.2)), {"mask_faults": False}),
        (spoilt(cycles).pipe(lambda t: t.assign(b=t.b.clip(lower=t.b.quantile(0.3)))), {"mask_faults": False}),
        (TABLE.add(8 * (ROWS > 1700), axis=0), {"remove_steps": False}),
        (TABLE.add(8 * (ROWS > 2930), axis=0), {"plain": True}),
    ],
)
def test_a_fault_spoils_the_graph_only_when_its_step_is_overruled(series, overrule):
    assert edges(series) == CHAIN
    assert edges(series, **overrule) != CHAIN


@pytest.mark.parametrize("rows", [100, 400, 3000])
def test_clean_data_are_left_as_they_are(rows):
    prepared = prepare(TABLE[:rows])
    assert not prepared.cycles.any()
    assert prepared.observed.all()
    assert prepared.weights.mean() > 0.9


@pytest.mark.parametrize(
    ("freq", "rows", "length", "name"),
    [
        ("1min", 30_000, 1440, "daily"),
        ("h", 30_000, 24, "daily"),
        ("h", 168, 24, "daily"),
        ("D", 365, 7, "weekly"),
        ("D", 3650, 365.25, "yearly"),
        ("MS", 240, 12, "yearly"),
        ("10ms", 3000, 13.2, "13.2-row"),
    ],
)
def test_cycles_are_recovered_at_any_step(freq, rows, length, name):
    wave = 4 * np.sin(2 * np.pi * np.arange(rows) / length)
    prepared = prepare(noise(rows, 2, freq).add(wave, axis=0))
    # Twenty years of months are so few rows that the cycle's terms take up a tenth of the noise.
    assert np.std(prepared.cycles[:, 0] - wave) < (0.35 if freq == "MS" else 0.3)
    assert f"Removed the {name} cycle" in notes(prepared)


def test_a_cycle_follows_the_wall_clock_through_summer_time():
    table = noise(4000, 2, tz="Europe/Zurich")
    office = 5.0 * table.index.hour.isin(range(8, 17))
    prepared = prepare(table.add(office, axis=0))
    assert np.std(prepared.cycles[:, 0] + prepared.trend[:, 0] - office) < 0.25


def test_the_parts_add_up_to_the_readings():
    prepared = prepare(spoilt(cycles, trend, lost_values))
    rebuilt = prepared.trend + prepared.cycles + prepared.scales * prepared.values
    np.testing.assert_allclose(rebuilt[prepared.observed], prepared.raw[prepared.observed], atol=1e-9)


def test_readings_on_a_limit_are_filled_in_beyond_it():
    prepared = prepare(TABLE.assign(b=TABLE.b.clip(-1, 1.5)))
    filled = (prepared.trend + prepared.cycles + prepared.scales * prepared.values)[:, 1]
    np.testing.assert_array_equal(prepared.faulty[:, 1], ~TABLE.b.between(-1, 1.5))
    assert filled[TABLE.b < -1].max() <= -1 + 1e-9
    assert filled[TABLE.b > 1.5].min() >= 1.5 - 1e-9
    assert filled[TABLE.b < -1].mean() == pytest.approx(TABLE.b[TABLE.b < -1].mean(), abs=0.1)


def test_a_code_for_no_reading_is_not_taken_for_a_limit():
    prepared = prepare(TABLE.assign(b=TABLE.b.mask(ROWS % 20 == 3, -200)))
    assert np.corrcoef(prepared.values[3::20, 1], TABLE.b.iloc[3::20])[0, 1] > 0.9


def test_dry_spells_nights_switches_and_coarse_rounding_are_readings():
    other = chain(seed=5)
    prepared = prepare(
        TABLE.assign(
            rain=(other.d - 1.5).clip(lower=0).where(ROWS // 800 != 1, 0),
            sun=np.maximum(np.sin(2 * np.pi * ROWS / 24), 0).round(9) * np.exp(other.a / 3),
            switch=ROWS // 437 % 2,
            coarse=np.exp(other.c).round(),
        )
    )
    assert not prepared.faulty.any()
    assert "steps" not in notes(prepared)
    assert prepared.weights.mean() > 0.8


def test_a_step_and_a_spike_are_dated():
    table = TABLE.assign(d=TABLE.d + 6 * (ROWS >= 24 * 60))
    table.loc["2024-02-01 12:00"] += 50
    prepared = prepare(table)
    assert "at 2024-03-01)" in notes(prepared)
    assert prepared.downweighted_periods().nsmallest(1, "weight").start.item() == pd.Timestamp("2024-02-01 12:00")


def test_two_real_sites_are_not_linked(reference_data):
    found = edges(next(site_pairs()))
    assert all(len({name.split(":")[0] for name in edge}) == 1 for edge in found)
    assert len(found) >= 16


def test_a_running_total_that_rests_at_its_end_is_on_no_limit():
    made = np.random.default_rng(0).poisson(3, 1000)
    made[-60:] = 0
    assert limits_of(np.cumsum(made).astype(float)) == []
