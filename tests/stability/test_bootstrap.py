from itertools import product

import numpy as np
import pytest

from cigraph import Cancelled, DataError, bootstrap_graph, rank_graphs
from cigraph.model.spectra import inverse_spectrum, midpoint_frequencies, squared_coherence
from tests.stability.series import CHAIN, NAMES, PROCESS, QUICK, as_json, by_pair, steady


@pytest.fixture(scope="module")
def result():
    return bootstrap_graph(steady(), 100, jobs=1)


def test_true_edges_are_solid_and_absent_pairs_rare(result):
    table = by_pair(result.table)
    assert table.loc[CHAIN, "inclusion"].min() >= 0.9
    assert table.drop(CHAIN)["inclusion"].max() <= 0.3
    assert set(table.index[table["verdict"] == "solid"]) == set(CHAIN)
    assert result.lag_shares[2] > 0.9


@pytest.fixture(scope="module")
def repeats():
    return [bootstrap_graph(PROCESS.sample(1000, seed), 40, jobs=1, **QUICK | {"lags": 2}) for seed in range(30)]


def test_intervals_cover_the_true_strength_about_nine_times_in_ten(repeats):
    covered = []
    for table in (by_pair(repeat.table) for repeat in repeats):
        covered += [table.low[e] <= PROCESS.graph.edges[e]["strength"] <= table.high[e] for e in CHAIN]
    assert 0.82 <= np.mean(covered) <= 0.97


def test_a_resample_is_charged_for_counting_the_noise_twice():
    """AIC takes an absent pair with P(χ²₅ > 10) = 7.5% on real series, but in about 40% of uncorrected resamples."""
    options = QUICK | {"lags": 2, "criterion": "aic"}
    results = [bootstrap_graph(PROCESS.sample(2000, seed), 20, jobs=1, **options) for seed in range(8)]
    assert np.mean([by_pair(result.table).drop(CHAIN)["inclusion"] for result in results]) < 0.27
    assert np.mean([result.bias * 2000 / 2 for result in results]) == pytest.approx(1, abs=0.15)


def test_bands_hold_the_true_spectra_nine_times_in_ten(repeats):
    frequencies = midpoint_frequencies(8)
    inverse = inverse_spectrum(PROCESS.polynomial, frequencies)
    spectrum = np.linalg.inv(inverse)
    covered = {"partial_coherence": [], "coherence": [], "first_power": []}
    for repeat, (a, b) in product(repeats, CHAIN):
        bands, i, j = repeat.bands(b, a, frequencies), NAMES.index(a), NAMES.index(b)
        truths = squared_coherence(inverse)[:, i, j], squared_coherence(spectrum)[:, i, j], spectrum[:, j, j].real
        for name, values in zip(covered, truths, strict=True):
            covered[name].append((bands[f"{name}_low"] <= values) & (values <= bands[f"{name}_high"]))
    for hits in covered.values():  # the standard error is about 0.017
        assert np.mean(hits) == pytest.approx(0.9, abs=0.05)


def test_bands_of_an_unknown_channel_are_refused(result):
    with pytest.raises(DataError, match="no channel named 'Z'"):
        result.bands("A", "Z")


def test_the_seed_alone_decides_the_numbers(result):
    assert as_json(bootstrap_graph(PROCESS.sample(3000, 0), 100, jobs=1, **QUICK)) == as_json(result)
    assert as_json(bootstrap_graph(steady(), 100, seed=1, jobs=1)) != as_json(result)


def test_forced_forbidden_and_adjusted_hold_in_every_resample():
    rules = {"force": [("D", "A")], "forbid": [("A", "B")], "adjust": ["E"]}
    table = by_pair(bootstrap_graph(PROCESS.sample(1000), 20, jobs=1, **QUICK, **rules).table)
    assert (table.inclusion["A", "D"], table.inclusion["A", "B"], len(table)) == (1, 0, 6)


def cancel_at(fraction):
    def progress(report):
        if report.fraction >= fraction:
            raise Cancelled

    return progress


def test_cancel_keeps_the_resamples_so_far_if_there_are_enough(result):
    early = bootstrap_graph(steady(), 100, jobs=1, progress=cancel_at(0.3))
    assert early.cancelled and not result.cancelled
    np.testing.assert_array_equal(
        [each.strengths() for each in early.estimates], [each.strengths() for each in result.estimates[:30]]
    )
    with pytest.raises(Cancelled):
        bootstrap_graph(steady(), 100, jobs=1, progress=cancel_at(0.05))


@pytest.mark.parametrize(
    ("options", "message"),
    [({"resamples": 3}, "from 20"), ({"seed": -1}, "seed"), ({"jobs": 0}, "jobs"), ({"plain": True}, "already ranked")],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(DataError, match=message):
        bootstrap_graph(steady(), **options)


def test_a_series_that_only_just_fits_its_model_is_not_resampled():
    with pytest.raises(DataError, match="Too few rows to resample"):
        bootstrap_graph(rank_graphs(PROCESS.sample(34), **QUICK | {"lags": 3}))


def test_names_stay_text_in_a_notebook():
    frame = PROCESS.sample(500).rename(columns={"A": "<img src=x>"})
    html = bootstrap_graph(frame, 20, jobs=1, **QUICK)._repr_html_()
    assert "&lt;img" in html and "<img" not in html
