import numpy as np
import pytest
from statsmodels.tsa.api import VAR

from cigraph import check_model, fit_graph, rank_graphs
from tests.stability.series import CHAIN, PROCESS, QUICK, as_json, steady


def verdicts(result):
    return dict(zip(result.table["check"], result.table["verdict"], strict=True))


@pytest.mark.parametrize("lag", [1, 2, 4])
def test_the_complete_graph_agrees_with_statsmodels(lag):
    frame = PROCESS.sample(1500)
    result = check_model(fit_graph(frame, lag, plain=True))
    theirs = VAR((frame - frame.mean()).to_numpy()).fit(lag, trend="n")
    test = theirs.test_whiteness(result.whiteness.lags, adjusted=True)
    assert result.whiteness.statistic == pytest.approx(test.test_statistic, rel=1e-8)
    assert result.whiteness.degrees_of_freedom == test.df
    assert result.whiteness.p_value == pytest.approx(test.pvalue, abs=1e-8)
    assert result.largest_root == pytest.approx(1 / np.abs(theirs.roots).min())


def test_forecast_errors_are_those_of_a_fit_to_the_earlier_rows():
    frame = PROCESS.sample(1002) * [1, 10, 100, 1, 1]
    values = (frame - frame.mean()).to_numpy()
    errors = check_model(fit_graph(frame, 2, plain=True)).forecasts
    first, second = VAR(values[:802]).fit(2).coefs
    theirs = values[802:] - values[801:-1] @ first.T - values[800:-2] @ second.T
    np.testing.assert_allclose(errors["complete"], np.sqrt(np.mean(theirs**2, axis=0)), rtol=1e-6)
    np.testing.assert_allclose(errors["last_value"], np.sqrt(np.mean(np.diff(values[801:], axis=0) ** 2, axis=0)))


def test_the_true_model_passes():
    assert {row["verdict"] for row in as_json(check_model(steady()))["checks"]} == {"good"}


def test_a_cycle_that_was_left_in_is_named():
    frame = PROCESS.sample(3000)
    frame["E"] += 4 * (frame.index.hour == 8)
    result = check_model(frame, **QUICK)
    assert verdicts(result)["errors"] == "poor"
    assert "between E and itself 24 steps earlier" in result.table["finding"][0]


def test_a_wrong_graph_forecasts_worse_than_the_complete_one():
    model = fit_graph(PROCESS.sample(3000), 2, absent=CHAIN, plain=True)
    assert verdicts(check_model(model))["forecasts"] == "fair"


def test_growth_without_bound_is_unstable():
    frame = PROCESS.sample(600)
    frame["A"] += 1.01 ** np.arange(600)
    assert verdicts(check_model(frame, **QUICK))["stability"] == "poor"


def test_storms_and_gaps_do_not_pass_for_a_pattern():
    p_values = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        frame = PROCESS.sample(2000, seed).mul(np.exp(0.5 * random.standard_normal(20)).repeat(100), axis=0)
        ranking = rank_graphs(frame.mask(random.random(frame.shape) < 0.03), lags=2, top=1, search="local")
        p_values.append(check_model(ranking).whiteness.robust_p_value)
    assert np.median(p_values) > 0.1


def test_a_model_without_lags_can_be_checked():
    result = check_model(np.random.default_rng(0).standard_normal((400, 3)), lags=0, plain=True)
    assert result.largest_root == 0 and set(verdicts(result).values()) == {"good"}
