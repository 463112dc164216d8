import numpy as np
import pytest

import cigraph
from cigraph.figures.series import MOST_POINTS, coverage_figure, cycle_figure, series_figure, thinned, variance_figure
from cigraph.simulation import random_process


def test_thinning_keeps_spikes_and_gaps():
    values = np.random.default_rng(0).normal(size=1_000_003)
    values[[123_457, 1_000_002]], values[500_000:510_000] = (50, -50), np.nan
    rows = thinned(values)
    assert len(rows) <= MOST_POINTS and {123_457, 1_000_002} < set(rows) and np.isnan(values[rows]).any()


@pytest.fixture(scope="module")
def prepared():
    table = random_process(3).sample(2400)
    table["x1"] += 8 * (table.index.hour == 8)
    table.iloc[600:1200, 1] = np.nan
    return cigraph.prepare(table)


def test_coverage_shows_an_outage_where_it_is(prepared):
    shares = coverage_figure(prepared).data[0].z
    assert shares[0].min() == 1 and shares[1].mean() == pytest.approx(0.75, abs=0.01)
    assert shares[1][len(shares[1]) * 3 // 8] == 0


def test_filled_values_are_marked(prepared):
    assert len(next(trace for trace in series_figure(prepared, "x2").data if trace.name == "Filled in").x) == 600


def test_the_cycle_peaks_at_its_hour(prepared):
    cycle = cycle_figure(prepared, "x1", first_row=240).data[1]
    assert np.argmax(cycle.y) % 24 == 8


def test_the_bars_show_what_each_step_took_from_each_channel(prepared):
    bars = {bar.name: bar.x for bar in variance_figure(prepared).data}
    assert bars["Daily cycle"][0] > 0.4 > 0.05 > bars["Daily cycle"][1]
    np.testing.assert_allclose(sum(bars.values()), 1)


def test_a_slow_channel_is_drawn_at_its_own_step():
    table = random_process(3).sample(2400)
    prepared = cigraph.prepare(table.assign(x3=table.x3[::48]))
    assert coverage_figure(prepared).data[0].z[2].min() == 1
    assert len(variance_figure(prepared).data[0].x) == 3
