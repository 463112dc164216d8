import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

import cigraph
from cigraph.cli.analyses import multiperiod, portfolio
from cigraph.dashboard.sources import SIMULATED
from cigraph.estimators.penalised import solvers
from cigraph.figures.penalised import blocks_figure
from cigraph.figures.style import POSITIVE
from tests.dashboard.driver import find, go_to, open_page, result_of, settle, text_of
from tests.penalised.series import independent_series, market_returns

MARKUP = "<b>%{x}</b>"


@pytest.fixture(scope="module")
def frame():
    values = independent_series(3, 1500, 0)
    values[2:, 1] -= 0.6 * values[:-2, 0]
    values[:, 2] += 0.6 * values[:, 0]
    return pd.DataFrame(values, pd.date_range("2024-01-01", periods=1500, freq="h", name="time"), ["a", "b", MARKUP])


def run(command, table, folder, *options):
    table.to_csv(folder / "table.csv")
    return CliRunner().invoke(command, [str(folder / "table.csv"), *options], catch_exceptions=False)


def test_the_multiperiod_command_prints_the_librarys_answer(frame, tmp_path):
    result = run(multiperiod, frame, tmp_path, "--json", "--periods", "3", "--lambda1", "0.02")
    printed, fit = json.loads(result.stdout), cigraph.fit_multiperiod(frame, 3, 0.02)
    assert printed["edges"] == [["a", "b"], ["a", MARKUP]]
    assert printed["objective"] == pytest.approx(fit.objective)
    assert "conditional structure" in result.stderr
    assert "2 edges among 3 channels" in run(multiperiod, frame, tmp_path, "--path").stdout


def test_the_portfolio_command_prints_the_librarys_answer(tmp_path):
    returns = market_returns(4, 100)
    printed = json.loads(run(portfolio, returns, tmp_path, "--json", "--long-only").stdout)
    assert printed["weights"] == pytest.approx(cigraph.build_portfolio(returns, long_only=True).weights.to_dict())
    assert "Ledoit–Wolf" in run(portfolio, returns, tmp_path, "--penalty", "0.1").stdout


def test_figures_show_direction_lag_and_sign_with_names_as_text(frame):
    fit = cigraph.fit_multiperiod(frame)
    drawn = {
        trace.mode: trace.line.color for trace in fit.plot().data if trace.showlegend is False and "lines" in trace.mode
    }
    assert drawn["lines"] == POSITIVE and "lines+markers" in drawn
    leads = fit.pairs.dropna(subset="delay")
    assert (list(leads["leader"]), list(leads["delay"])) == ([fit.channels[0]], [2])
    blocks = blocks_figure(fit.solution, list(fit.channels))
    assert blocks.data[2].z[0, 1] < 0 and not blocks.data[2].hovertext[1][0]
    assert not any("<" in name for name in blocks.layout.xaxis.ticktext)


def test_the_slider_redraws_without_solving(frame, monkeypatch):
    app = open_page("penalty", frame)
    assert "2 edges among 3 channels" in text_of(app)
    monkeypatch.setitem(solvers.SOLVERS, "quadratic", None)
    slider = find(app.select_slider, "lambda1")
    slider.set_value(float(slider.options[-1]))
    assert "0 edges among 3 channels" in text_of(settle(app))
    find(app.toggle, "refit").set_value(True)
    assert "worse** than the best ranked graph" in text_of(settle(app))


def test_an_adjusted_channel_is_held_fixed_but_not_shown(frame, tmp_path):
    assert cigraph.fit_multiperiod(frame, channels=["b", MARKUP]).graph.has_edge("b", MARKUP)  # both follow a
    printed = json.loads(run(multiperiod, frame, tmp_path, "--json", "--adjust", "a").stdout)
    assert (printed["channels"], printed["edges"]) == (["b", MARKUP], [])
    assert all(link["source"] == link["target"] != "a" for link in printed["links"])
    app = open_page("penalty", frame)
    find(app.multiselect, "adjust").set_value(["a"])
    find(app.toggle, "refit").set_value(True)
    assert "0 edges among 2 channels" in text_of(settle(app)) and "**is** the best ranked" in text_of(app)


def test_a_pegged_asset_is_pointed_out_and_leaves_with_a_click():
    returns = market_returns(5, 100).set_axis(["peg", *"abcd"], axis=1)
    app = open_page("portfolio", returns.assign(peg=returns["peg"] / 50))
    assert "of the weight goes to peg, which barely moves" in text_of(app)
    app.button(key="unpeg").click()
    assert not settle(app).warning and list(result_of(app, "Portfolio").weights.index) == list("abcd")
    find(settle(go_to(app, "graph")).multiselect, "adjust").set_value(["peg"])
    settle(go_to(settle(app), "portfolio"))
    assert list(result_of(app, "Portfolio").weights.index) == list("abcd")
    assert [box.key.partition("--")[0] for box in app.sidebar.multiselect] == ["channels"] and not app.sidebar.selectbox


def test_the_page_says_when_the_second_penalty_is_idle(frame):
    app = open_page("penalty", frame)
    find(app.select_slider, "periods").set_value(2)
    find(app.select_slider, "lambda2").set_value(0.1)
    assert "λ2 has no effect" in settle(app).warning[0].value


def test_the_page_shows_the_known_truth_and_no_idle_control():
    app = open_page("penalty", sample=SIMULATED)
    assert "This graph gets every pair right" in text_of(app)
    assert "Lags" not in [box.label for box in app.sidebar.selectbox]
    slider = find(app.select_slider, "lambda1")
    slider.set_value(float(slider.options[0]))
    assert "This graph adds" in text_of(settle(app))


def test_the_portfolio_page_tests_returns_and_explains_other_data():
    app = open_page("portfolio", market_returns(4, 100))
    assert "On 50 unseen rows" in text_of(app)
    assert len(app.dataframe[0].value) == 4
    assert app.dataframe[0].value["volatility a year"].str.endswith("%").all()
    find(app.selectbox, "training_rows").select(1000)
    assert "has 100 rows" in settle(app).error[0].value and "This page needs" not in text_of(app)
    app.button(key="reset_portfolio").click()
    assert not settle(app).error
    assert "neither prices" in text_of(open_page("portfolio"))


def test_compiled_code_is_reused_by_the_next_run(frame):
    cigraph.fit_multiperiod(frame, 2, 0.01)
    code = "import cigraph; cigraph.solve_multiperiod([[1, 0.5], [0.5, 1]])"
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    log = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, env=environment).stdout
    assert any("data loaded" in line and "sweep" in line for line in log.splitlines())
