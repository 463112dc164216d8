import re

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.api import VAR

from cigraph import Cancelled, check_model, fit_graph, fit_multiperiod, rank_graphs, report
from cigraph.stability.checks import VERDICTS
from tests.penalised.series import independent_series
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


def with_late_echo():
    frame = PROCESS.sample(1500)
    return frame.assign(E=frame["E"] + 0.8 * frame["A"].shift(11).fillna(0))


def changed_ways():
    frame = pd.DataFrame(independent_series(3, 1500, 0.9))
    frame.iloc[:1200] = 3 * independent_series(3, 1200, 0, seed=1)
    return frame


def random_walks():
    return pd.DataFrame(independent_series(3, 1000, 1))


@pytest.mark.parametrize(
    ("series", "estimator", "options", "check"),
    [
        (with_late_echo, rank_graphs, QUICK, "errors"),
        (with_late_echo, fit_multiperiod, {}, "errors"),
        (with_late_echo, fit_graph, {"lag": 1}, "errors"),
        (random_walks, rank_graphs, QUICK, "stability"),
        (random_walks, fit_graph, {"lag": 0, "transform": "none"}, "forecasts"),
        (changed_ways, rank_graphs, QUICK, "forecasts"),
        (lambda: PROCESS.sample(2000), rank_graphs, {"forbid": CHAIN}, "forecasts"),
    ],
)
def test_a_failed_check_gets_a_next_step_that_works(series, estimator, options, check):
    before = check_model(estimator(series(), **options))
    result = as_json(before)
    after = check_model(estimator(series(), **options | result["next_steps"][check]), next_steps=False)
    assert VERDICTS.index(after.verdicts[check]) < VERDICTS.index(before.verdicts[check])
    [row] = (row for row in result["checks"] if row["check"] == check)
    assert f"makes this check {after.verdicts[check]}" in row["next_step"]


def test_the_verdicts_come_first_and_outlast_a_cancel():
    def cancel_the_trials(report):
        if report.best is not None:
            raise Cancelled

    result = check_model(rank_graphs(with_late_echo(), **QUICK), progress=cancel_the_trials)
    assert result.cancelled and result.verdicts["errors"] == "poor" and not result.steps


def test_the_report_has_the_three_verdicts_and_the_failed_checks_chart(tmp_path):
    result = check_model(with_late_echo(), **QUICK)
    report(result, tmp_path / "report.html")
    table, chart = (tmp_path / "report.html").read_text(encoding="utf-8").split('id="checks"')[1].split("</table>", 1)
    assert re.findall(r"<strong>(Good|Fair|Poor)<", table) == ["Poor", "Good", "Good"] and "Next step" in table
    assert "Steps apart" in chart and "Forecast error" not in chart
    assert np.argmax(result.plot().data[0].y) + 1 == result.whiteness.largest_at


def test_among_many_correlations_a_large_one_may_be_chance():
    test = check_model(fit_graph(independent_series(30, 300, 0), 0, plain=True)).whiteness
    assert 0.15 < abs(test.largest_correlation) < test.clear_correlation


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
