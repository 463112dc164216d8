"""Preparation keeps what the user is looking for, and says truly what it took out."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import cigraph
from cigraph import prepare
from cigraph.preparation.sharing import shared_components
from tests.preparation.series import CHAIN, chain, edges, noise, notes

TABLE = chain()
ROWS = np.arange(len(TABLE))
SWITCH = np.cumsum(np.random.default_rng(0).random(len(TABLE)) < 0.01) % 2


def in_runs(table, length):
    table = table.copy()
    table.attrs["runs"] = [[f"run {row}", table.index[row].isoformat()] for row in range(0, len(table), length)]
    return table


@pytest.mark.parametrize("state", [SWITCH, (ROWS > 1000) & (ROWS < 1900), ROWS % 997 == 5])
def test_a_switch_or_an_alarm_is_an_ordinary_channel(state):
    prepared = prepare(TABLE.assign(state=state, d=TABLE.d + 8 * state))
    assert prepared.transforms == ("none",) * 5 and prepared.observed.all()
    assert "step" not in notes(prepared)
    assert edges(prepared) == CHAIN | {frozenset(["d", "state"])}


def test_an_averaged_switch_has_no_limit():
    assert not prepare(TABLE.assign(state=SWITCH), resample="20h").faulty.any()


def test_only_a_channel_that_follows_the_clock_exactly_is_said_to():
    table = chain(6000).set_axis(pd.date_range("2024-01-01", periods=6000, freq="5min"))
    timer = table.index.hour.isin(range(8, 17))
    people = timer & (np.arange(6000) % 1000 > 60)
    assert prepare(table.assign(timer=timer, people=people)).left_out == (("timer", "follows the clock exactly"),)


def test_the_length_of_a_trial_is_no_cycle_and_no_sample_spans_two():
    valve = ROWS % 250 // 80 == 1
    table = TABLE.set_axis(pd.date_range("2024-01-01", periods=3000, freq="s"))
    prepared = prepare(in_runs(table.assign(valve=valve, d=table.d - 2 * valve), 250))
    assert not prepared.cycles.any()
    assert prepared.runs == tuple((f"run {row}", row) for row in range(0, 3000, 250))
    assert (prepared.sample_rows(4) % 250 >= 4).all()
    assert edges(prepared) == CHAIN | {frozenset(["d", "valve"])}


@pytest.mark.parametrize("length", [24, 720])
def test_a_logger_s_files_lose_their_cycles_as_one_file_would(length):
    cycles = 3 * np.sin(2 * np.pi * ROWS / 24) + 2 * np.sin(2 * np.pi * ROWS / 12.42)
    prepared = prepare(in_runs(TABLE.add(cycles, axis=0), length))
    assert [part.name for part in prepared.components] == ["12.42-row cycle", "daily cycle"]
    assert np.std(prepared.cycles - cycles[:, None]) < 0.3


def test_a_step_that_channels_take_together_is_an_event():
    once = prepare(TABLE.assign(a=TABLE.a + 6 * (ROWS >= 1440), d=TABLE.d + 6 * (ROWS >= 1440)))
    assert "calibration" not in notes(once)
    assert shared_components(once) == {("a", "d"): ("a step on 2024-03-01",)}
    level = 6 * (ROWS // 600 % 2)
    again = prepare(TABLE.assign(a=TABLE.a + level, d=TABLE.d + level))
    assert "step" not in notes(again)
    assert frozenset("ad") in edges(again)


def test_slow_changes_that_channels_share_outlive_the_drift():
    slow = lfilter([0.17], [1, -0.986], np.random.default_rng(1).standard_normal(40_000))
    table = noise(40_000, 2).add(slow + np.linspace(0, 20, 40_000), axis=0)
    prepared = prepare(table)
    months = pd.DataFrame(np.column_stack([prepared.values[:, 0], slow])).groupby(np.arange(40_000) // 720).mean()
    assert months.corr().iloc[0, 1] > 0.95


def test_what_is_shared_is_named_for_the_pairs_that_share_it():
    daily, trend = 2 * np.sin(2 * np.pi * ROWS / 24), ROWS / 300
    wave = 4 * np.cos(2 * np.pi * ROWS / 3000)
    prepared = prepare(TABLE + np.column_stack([daily + trend, daily, wave, -trend]))
    assert shared_components(prepared) == {("a", "b"): ("the daily cycle",), ("a", "d"): ("slow drift",)}
    assert shared_components(prepare(TABLE)) == {}


def test_the_shares_of_variance_are_the_known_ones():
    daily, trend = 2 * np.sin(2 * np.pi * ROWS / 24), np.sqrt(12) * ROWS / 3000
    shares = prepare(noise(3000, 2).assign(a=lambda table: table.a + daily + trend)).variance_shares
    np.testing.assert_allclose(shares.loc["a"], [0.5, 0.25, 0, 0.25], atol=0.03)
    np.testing.assert_allclose(shares.loc["b", "left for the model"], 1, atol=0.06)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_a_derived_channel_goes_before_a_measured_one():
    pressure, temperature = (990 + 5 * TABLE.d).round(1), (15 + 5 * TABLE.a).round(2)
    potential = ((temperature + 273.15) * (1000 / pressure) ** 0.286).round(1)
    table = pd.DataFrame({"p (mbar)": pressure, "T (degC)": temperature, "Tpot (K)": potential, "c": TABLE.c})
    assert prepare(table).left_out == (("Tpot (K)", "determined by T (degC) and p (mbar)"),)


def test_channels_that_differ_only_in_their_rare_events_are_no_copies():
    base = np.where(ROWS % 3 == 0, 0.01, 0.0)
    prepared = prepare(TABLE.assign(sent=base + 50 * (ROWS % 431 == 7), received=base + 50 * (ROWS % 613 == 90)))
    assert prepared.left_out == ()


def test_a_slow_room_keeps_its_levels():
    room = lfilter([1], np.poly([0.999, 0.95]), noise(3000).to_numpy(), axis=0)
    assert set(prepare(pd.DataFrame(room, noise(3000, freq="min").index)).transforms) == {"none"}


def linked(series, a, b, **options):
    prepared = prepare(series, **options)
    return any(a in "".join(edge) and b in "".join(edge) for edge in edges((prepared, *prepared.slower)[-1]))


def test_the_valve_is_linked_to_the_flow(reference_data):
    files = sorted((reference_data / "investigations/pump").glob("*.csv"))
    assert linked(cigraph.read(files), "Flow", "anomaly", resample="10s")
    assert "Flow" not in notes(prepare(cigraph.read(files[3])))


def test_occupancy_is_linked_to_light_and_co2(reference_data):
    office = cigraph.read(sorted((reference_data / "investigations/office").glob("*.txt")))
    prepared = prepare(office)
    assert prepared.transforms == ("none",) * 6 and not prepared.faulty.any()
    assert linked(office, "Occupancy", "Light", resample="5min") and linked(office, "Occupancy", "CO2", resample="5min")


def test_dust_is_linked_to_the_weather(reference_data):
    lombardy = cigraph.read(sorted((reference_data / "investigations/lombardy").glob("*.csv")))
    assert linked(lombardy, "pm25", "wind")


def test_a_thaw_is_no_calibration_and_pressure_is_measured(reference_data):
    assert "step" not in notes(prepare(cigraph.read(reference_data / "known/rivers/danube_2005_2006.csv")))
    jena = prepare(cigraph.read(reference_data / "exports/jena_mpi_roof_cp1252.csv"))
    assert {"p (mbar)", "T (degC)", "rh (%)"} < set(jena.channels)
