"""Preparation invents no links, whatever the logger did to independent channels."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import cigraph
from benchmarks.preparation_inventions import INVENTIONS, independent
from cigraph import DataError, prepare
from cigraph.preparation.periods import _Spectrum
from cigraph.preparation.sharing import shared_components
from tests.preparation.awkward import awkward_table
from tests.preparation.series import CHAIN, chain, edges, noise, notes

TABLE = chain()
ROWS = np.arange(len(TABLE))
OUTAGES = (ROWS % 400 >= 50) & (ROWS % 400 < 130)


@pytest.mark.parametrize("name", INVENTIONS)
def test_independent_channels_stay_unlinked(name):
    for seed in (0, 1):
        prepared = prepare(INVENTIONS[name](np.random.default_rng(seed)))
        assert [edges(series) for series in (prepared, *prepared.slower)] == [set()] * (1 + len(prepared.slower))


@pytest.mark.parametrize("digits", [2, 12])
@pytest.mark.parametrize(
    ("fill", "words"),
    [
        (lambda table: table.interpolate(), "lie on a straight line"),
        (lambda table: table.ffill(), "stay at one value"),
        (lambda table: table.bfill(), "stay at one value"),
        (lambda table: table.fillna(table.mean()), "stand at the channel's average"),
    ],
)
def test_a_filled_outage_is_found_again(fill, words, digits):
    prepared = prepare(fill(TABLE.assign(b=TABLE.b.mask(OUTAGES) + 5)).round(digits))
    assert prepared.faulty[OUTAGES, 1].all()
    assert np.count_nonzero(prepared.faulty[~OUTAGES]) < 25
    assert words in notes(prepared)


def test_single_repeats_are_no_readings_where_rounding_cannot_make_them():
    lost = (np.random.default_rng(0).random(len(TABLE)) < 0.2) & (ROWS > 0)
    repeated = TABLE.assign(b=TABLE.b.mask(lost).ffill())
    assert np.mean(prepare(repeated).faulty[:, 1] == lost) > 0.995
    assert not prepare(TABLE.round(1)).faulty.any()


def test_a_tank_that_stands_still_is_not_stuck():
    level = TABLE.d.cumsum().to_numpy() / 30 + 3 * np.sin(ROWS / 60)
    prepared = prepare(TABLE.assign(tank=level[np.cumsum(~OUTAGES) - 1]))
    assert not prepared.faulty.any()


@pytest.mark.parametrize("length", [7.3, 37.3, 211.7])
def test_an_on_off_cycle_is_drawn_to_the_row(length):
    on = 4.0 * (ROWS / length % 1 < 0.4)
    prepared = prepare(noise(3000).reset_index(drop=True).add(on, axis=0))
    assert np.mean(np.abs(prepared.cycles[:, 0] + prepared.trend[:, 0] - on) > 1) < 0.002
    [phrase] = shared_components(prepared)["a", "c"]
    assert float(phrase.removeprefix("a ").removesuffix("-row cycle")) == pytest.approx(length, rel=0.002)


def test_a_cycle_is_not_credited_to_the_calendar_harmonic_beside_it():
    table = independent(np.random.default_rng(0), 5000).add(2 * np.sin(2 * np.pi * np.arange(5000) / 37.3), axis=0)
    assert [component.name for component in prepare(table).components] == ["37.3-row cycle"]


def alarms(*events):
    table = noise(3000, len(events))
    table[:] = np.column_stack([np.isin(ROWS, rows) for rows in events]).astype(float)
    return table


def test_two_coincidences_are_little_evidence_and_twenty_are_much():
    first, second = np.random.default_rng(0).choice(3000, (2, 20), replace=False)
    chance = cigraph.rank_graphs(alarms(first[:15], [*first[:2], *second[:13]])).best
    assert not chance.graph.edges
    # Poisson's own answer for two or more at any one of three delays is 0.008.
    assert chance.explain().table.p_value.item() > 0.003
    linked = cigraph.rank_graphs(alarms([*first, *second[:5]], [*first + 1, *second[5:10]])).best
    assert linked.graph.edges and linked.explain().table.p_value.item() < 1e-6


@pytest.mark.parametrize("size", [1.5, 2])
@pytest.mark.parametrize("seed", range(2))
def test_a_small_step_in_one_sensor_is_removed(size, seed):
    table = chain(seed=seed)
    prepared = prepare(table.assign(b=table.b + size * (ROWS >= 1100)))
    steps = prepared.components[0].values
    np.testing.assert_allclose(steps[-1], [0, size, 0, 0], atol=0.3)
    assert abs(np.argmax(steps[:, 1] != 0) - 1100) <= 5
    assert edges(prepared) == CHAIN


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_no_table_that_passes_preparation_makes_an_estimator_fail(seed):
    try:
        prepared = prepare(awkward_table(seed)[0])
    except DataError as error:
        assert "at least two channels" in str(error)
        return
    assert np.isfinite(prepared.values).all()
    best = cigraph.rank_graphs(prepared, top=1, search="local").best
    assert np.isfinite(best.score) and best.explain().table.strength.between(0, 1).all()
    assert cigraph.fit_multiperiod(prepared, periods=2).explain().table.strength.between(0, 1).all()


def test_slow_channels_in_a_real_file(reference_data):
    prepared = prepare(cigraph.read(reference_data / "small/held_values.csv"))
    assert prepared.channels == ("a", "d", "e")
    assert edges(prepared) == edges(prepared.slower[0]) == set()


@pytest.mark.parametrize("seed", [1154, 1295, 1299])
def test_nearly_determined_channels_do_not_stall_the_penalised_estimator(seed):
    assert cigraph.fit_multiperiod(awkward_table(seed)[0]).explain().table.strength.between(0, 1).all()


@pytest.mark.parametrize("seed", [2054, 2175, 2328])
def test_plain_fits_nearly_determined_channels(seed):
    assert np.isfinite(cigraph.rank_graphs(awkward_table(seed)[0], plain=True, top=1, search="local").best.score)


def test_short_stretches_keep_most_of_their_samples():
    ranking = cigraph.rank_graphs(TABLE[TABLE.index.hour < 9], top=1)
    assert max(ranking.lags) == 4


@pytest.mark.parametrize(("length", "shape"), [(64.06, 5 * (ROWS / 64.06 % 1)), (67.3, 5.0 * (ROWS % 67.3 < 2))])
def test_a_sawtooth_or_a_pulse_is_found_at_its_whole_length(length, shape):
    prepared = prepare(TABLE.add(shape, axis=0))
    assert float(prepared.components[0].name.removesuffix("-row cycle")) == pytest.approx(length, rel=0.002)
    assert edges(prepared) == CHAIN


def test_gaps_that_recur_make_no_cycle_beside_the_daily_one():
    table = chain(8760).add(5 * np.sin(2 * np.pi * np.arange(8760) / 24), axis=0)
    assert [part.name for part in prepare(table[table.index.day <= 20]).components] == ["daily cycle"]


def test_chance_makes_no_cycle_among_many_channels():
    values = np.random.default_rng(2).standard_normal((4000, 400))
    assert _Spectrum([np.diff(values, axis=0)]).strongest_cycle([], []) is None


def test_many_short_channels_without_memory_get_few_chance_edges():
    tables = [np.random.default_rng(seed).standard_normal((200, 20)) for seed in range(5)]
    models = [cigraph.rank_graphs(table, top=1, search="local", slower_steps=False).best for table in tables]
    assert {model.lag for model in models} == {0}
    assert sum(len(model.edges) for model in models) <= 5  # of 950 pairs; BIC's own price would let in 20


@pytest.mark.parametrize("factor", [1000, 0.01])
def test_a_change_of_unit_is_undone(factor):
    table = TABLE + 20
    prepared = prepare(table.assign(b=table.b * np.where(ROWS < 1800, 1, factor)))
    np.testing.assert_allclose(prepared.values, prepare(table).values, atol=1e-9)
    assert f"b (by {factor:g}, from 2024-03-16 on)" in notes(prepared)


def test_steady_growth_and_a_mere_step_are_no_change_of_unit():
    table = TABLE.assign(a=(TABLE.a + 20) * 1.002**ROWS, b=TABLE.b + np.where(ROWS < 1800, 20, 200))
    assert "power of ten" not in notes(prepare(table))


def test_zeros_that_stand_for_lost_readings_are_gaps():
    lost = np.random.default_rng(0).random(len(TABLE)) < 0.03
    prepared = prepare((TABLE + 20).mul(~lost, axis=0))
    assert not prepared.observed[lost].any() and prepared.observed[~lost].all()
    assert edges(prepared) == CHAIN


def test_zeros_among_the_readings_or_of_a_stopped_machine_are_readings():
    table = TABLE.assign(a=TABLE.a.round(1), b=(TABLE.b + 20) * ~OUTAGES)
    assert "drop to zero" not in notes(prepare(table))


def test_totals_that_start_anew_each_month_stay_unlinked():
    daily = noise(1000, 4, "D") ** 2
    prepared = prepare(daily.groupby(daily.index.to_period("M")).cumsum())
    assert "monthly" in notes(prepared) and edges(prepared) == set()


def test_monthly_sums_are_not_linked_by_the_lengths_of_the_months():
    assert edges((100 + 5 * noise(3652, 4, "D")).resample("MS").sum()) == set()
