import json

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from sklearn import covariance as sklearn_covariance

from cigraph import DataError, build_portfolio
from cigraph.portfolio.weights import ledoit_wolf, minimum_variance, penalised_covariances
from cigraph.progress import silent
from tests.penalised.series import market_returns

QUICK = {"training_rows": 60, "holding_rows": 30}


@pytest.mark.parametrize("long_only", [False, True])
def test_weights_match_a_convex_solver(long_only):
    covariance = market_returns(8, 40).cov().to_numpy()
    weights = cp.Variable(8)
    limits = [cp.sum(weights) == 1, *[weights >= 0] * long_only]
    cp.Problem(cp.Minimize(cp.quad_form(weights, 1e4 * covariance)), limits).solve(solver="CLARABEL")
    found = minimum_variance(covariance, long_only)
    assert found == pytest.approx(weights.value, abs=1e-5)
    assert (found.min() >= 0) == long_only


def test_ledoit_wolf_matches_scikit_learn():
    returns = market_returns(8, 40).to_numpy()
    assert ledoit_wolf(returns) == pytest.approx(sklearn_covariance.ledoit_wolf(returns, assume_centered=True)[0])


def test_a_horizon_counts_the_covariances_between_periods():
    returns = np.random.default_rng(0).standard_normal((20_000, 2)) * [1, 2]
    returns[1:, 0] += 0.5 * returns[:-1, 1]
    windows = np.stack([returns[:-1], returns[1:]], axis=1)
    (covariance,) = penalised_covariances(windows, (0.001,), silent)
    assert covariance == pytest.approx(np.array([[4, 2], [2, 8]]), rel=0.06)


@pytest.mark.parametrize("options", [{}, {"horizon": 2, "long_only": True}])
@pytest.mark.parametrize("as_prices", [False, True])
def test_changing_the_future_changes_nothing_before_it(options, as_prices):
    table = market_returns(5, 200)
    table = (1 + table).cumprod() if as_prices else table
    table.iloc[[30, 118, 119], 1] = np.nan
    cut = 120 + as_prices  # the first row that a set of weights is held
    changed = table.copy()
    changed.iloc[cut:] = 50 * market_returns(5, 200, seed=9).iloc[cut:] + 3 * (not as_prices)
    changed.iloc[cut:, 0] = np.nan
    changed.iloc[cut:, 1] = 7.0
    changed.iloc[cut:, 2:] = changed.iloc[cut:, 2:].abs()
    before, after = (build_portfolio(version, **QUICK, **options) for version in (table, changed))
    time = table.index[cut]
    assert len(before.past_weights.loc[:time]) == 3 * 5
    pd.testing.assert_frame_equal(before.past_weights.loc[:time], after.past_weights.loc[:time], check_exact=True)
    pd.testing.assert_frame_equal(before.returns.iloc[:60], after.returns.iloc[:60], check_exact=True)
    assert not np.allclose(before.weights, after.weights)


def test_the_test_earns_what_the_weights_imply():
    returns = market_returns(4, 120)
    result = build_portfolio(returns, **QUICK)
    weights = np.linalg.solve(returns.iloc[30:90].cov(), np.ones(4))
    expected = returns.iloc[90:] @ weights / weights.sum()
    assert list(result.returns["Sample covariance"].iloc[30:]) == pytest.approx(list(expected), abs=1e-8)
    yearly = returns.iloc[60:].mean(axis=1).std() * np.sqrt(261)
    assert result.table.loc["Equal weights"].tolist() == pytest.approx([yearly, 0], rel=0.01)
    assert sum(json.loads(json.dumps(result.to_dict(), allow_nan=False))["weights"].values()) == pytest.approx(1)


def test_prices_in_any_order_give_the_weights_of_their_returns():
    returns = market_returns(4, 121)
    prices = (100 * (1 + returns).cumprod()).asfreq("D").iloc[::-1]  # newest first, with empty weekends
    expected = build_portfolio(returns.iloc[1:], **QUICK).weights
    assert list(build_portfolio(prices, **QUICK).weights) == pytest.approx(list(expected), abs=1e-6)


def test_more_assets_than_rows_beat_the_sample_covariance():
    volatility = build_portfolio(market_returns(40, 130), training_rows=30, holding_rows=50).table["volatility"]
    assert volatility["Penalised"] < 0.8 * volatility[["Sample covariance", "Equal weights"]].min()


def test_assets_are_held_only_while_they_trade():
    prices = (1 + market_returns(4, 200)).cumprod()
    prices.iloc[:80, 0] = np.nan
    prices.iloc[150:, 1] = prices.iloc[150, 1]
    result = build_portfolio(prices, **QUICK)
    assert result.past_weights["Penalised"].iloc[0] == 0 != result.weights["asset 0"]
    assert result.weights["asset 1"] == 0
    assert any("no weight to asset 1" in note for note in result.notes)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (market_returns(3, 25), {}, "has 25 rows"),
        (market_returns(1, 100), {}, "at least two assets"),
        (market_returns(3, 100).abs(), {}, "neither prices"),
        (market_returns(3, 100), {"quotes": "prices"}, "cannot be prices"),
        (market_returns(3, 100) * [1, 0, 0], {}, "Fewer than two assets"),
        (market_returns(3, 100), {"horizon": 5, "training_rows": 20}, "needs 50 training rows"),
        (market_returns(3, 100), {"penalty": -1}, "penalty cannot be -1"),
        (np.ones((100, 3)), {}, "neither prices"),
    ],
)
def test_wrong_input_is_named(table, options, message):
    with pytest.raises(DataError, match=message):
        build_portfolio(table, **options)


def test_ledoit_wolf_is_given_standardised_returns_too():
    returns = market_returns(6, 120) * [0.01, 1, 1, 1, 3, 5]
    latest = returns.iloc[-60:]
    correlations = sklearn_covariance.ledoit_wolf((latest - latest.mean()) / latest.std())[0]
    expected = np.linalg.solve(correlations * np.outer(latest.std(), latest.std()), np.ones(6))
    found = build_portfolio(returns, **QUICK).all_weights["Ledoit–Wolf"]
    assert list(found) == pytest.approx(expected / expected.sum(), abs=1e-6)


def test_a_long_test_chooses_few_penalties_but_the_same_latest_weights(monkeypatch):
    returns = market_returns(4, 300)
    each = build_portfolio(returns, **QUICK)
    monkeypatch.setattr("cigraph.portfolio.walk_forward.MOST_CHOICES", 2)
    few = build_portfolio(returns, **QUICK)
    pd.testing.assert_series_equal(each.weights, few.weights)
    assert any("one training window in 5" in note for note in few.notes)


@pytest.mark.parametrize("unit", [1, 100])
def test_volatility_reads_in_per_cent(unit):
    returns = market_returns(4, 120)
    shown = build_portfolio(unit * returns, **QUICK).readable_table.set_index("method")["volatility a year"]
    yearly = 100 * returns.iloc[60:].mean(axis=1).std() * np.sqrt(261)
    assert float(shown["Equal weights"].removesuffix("%")) == pytest.approx(yearly, rel=0.01)


def test_many_assets_get_fewer_choices_of_the_penalty(monkeypatch):
    monkeypatch.setattr("cigraph.portfolio.walk_forward.MANY_ASSETS", 1)
    notes = build_portfolio(market_returns(4, 300), **QUICK).notes
    assert any("one training window in 5" in note for note in notes)
