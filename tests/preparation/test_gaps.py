from dataclasses import replace

import numpy as np
import pytest

from cigraph import prepare
from cigraph.preparation import gaps
from tests.preparation.series import CHAIN, chain, edges, noise, notes


@pytest.mark.parametrize("band_cells", [1 << 19, 16])
def test_filling_agrees_with_dense_gaussian_conditioning(band_cells, monkeypatch):
    monkeypatch.setattr(gaps, "_BAND_CELLS", band_cells)
    random, rows, count, lag = np.random.default_rng(0), 40, 3, 2
    whitener = np.hstack([0.3 * random.standard_normal((count, count * lag)), np.eye(count)])
    weights, values = random.uniform(0.2, 1, rows), random.standard_normal((rows, count))
    missing = random.random((rows, count)) < 0.3
    missing[:lag] = missing[-lag:] = False
    precision = np.zeros((rows * count, rows * count))
    for end in range(lag, rows):
        window = slice((end - lag) * count, (end + 1) * count)
        precision[window, window] += weights[end] * whitener.T @ whitener
    lost = missing.ravel()
    covariance = np.linalg.inv(precision[np.ix_(lost, lost)])
    mean = -covariance @ precision[np.ix_(lost, ~lost)] @ values[~missing]

    whole = band_cells > 16
    draws = np.zeros((20_000 if whole else 0, rows, count))
    filler = gaps.Gaps(values, missing, np.zeros(values.shape), np.zeros(rows), lag)
    for _ in range(1 if whole else 60):  # stretches that are solved one after another need several rounds
        filler.fill(values, draws, whitener, weights, lambda: None)
    np.testing.assert_allclose(values[missing], mean, atol=1e-8)
    if whole:
        np.testing.assert_allclose(np.cov(draws[:, missing].T), covariance, atol=0.05 * covariance.max())


def test_expected_moments_are_those_of_the_complete_series():
    table = chain(6000)
    lossy = table.mask(np.random.default_rng(1).random(table.shape) < 0.3)
    prepared, truth = prepare(lossy, plain=True), np.linalg.inv(prepare(table, plain=True).moments(1).matrix)

    def error(prepared):
        return np.abs(np.linalg.inv(prepared.moments(1).matrix).diagonal() / truth.diagonal() - 1).max()

    assert error(prepared) < 0.06
    assert error(replace(prepared, draws=prepared.draws[:0])) > 0.3


def test_moments_of_blocks_pool_to_the_whole():
    prepared = prepare(chain(800).mask(np.random.default_rng(1).random((800, 4)) < 0.1))
    whole, parts = prepared.moments(26), [prepared.moments(26, e) for e in np.array_split(prepared.sample_rows(26), 5)]
    np.testing.assert_allclose(sum(part.weight * part.matrix for part in parts) / whole.weight, whole.matrix)


@pytest.mark.parametrize("whole_rows", [False, True])
def test_the_share_calibrates_the_likelihood_ratio_of_unrelated_pairs(whole_rows):
    ratios = []
    for seed in range(3):
        lost = np.random.default_rng(seed).random((1500, 1 if whole_rows else 6)) < 0.3
        moments = prepare(noise(1500, 6, seed=seed + 9).mask(np.broadcast_to(lost, (1500, 6))), plain=True).moments(3)

        def misfit(*channels, matrix=moments.matrix):
            window = [6 * age + channel for age in range(4) for channel in channels]
            past = window[: -len(channels)]
            return (
                np.linalg.slogdet(matrix[np.ix_(window, window)])[1] - np.linalg.slogdet(matrix[np.ix_(past, past)])[1]
            )

        for a, b in zip(*np.triu_indices(6, 1), strict=True):
            ratios.append(moments.samples * moments.pair_share[a, b] * (misfit(a) + misfit(b) - misfit(a, b)) / 7)
    assert np.mean(ratios) == pytest.approx(1, abs=0.22)


def test_channels_never_recorded_together_have_no_evidence():
    table = chain(1000)
    prepared = prepare(table.assign(a=table.a[:500], b=table.b[500:]))
    assert prepared.moments(2).pair_share[0, 1] == 0
    assert "Never recorded together, so nothing can be said about their edge: a–b" in notes(prepared)


def test_a_long_outage_in_stormy_data_does_not_link_the_neighbours():
    table = chain(5000).mul(np.exp(0.7 * np.sin(np.arange(5000) / 37.7)), axis=0)
    assert edges(table.assign(b=table.b[:2000])) == CHAIN


def test_without_filling_only_complete_windows_count():
    table = noise()
    table.iloc[100, 0] = np.nan
    prepared = prepare(table, fill_gaps=False)
    assert prepared.observed.all()
    assert len(prepared.sample_rows(3)) == 400 - 3 - 4
