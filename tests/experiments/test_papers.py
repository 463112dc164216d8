import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from cigraph.cli.experiments import experiments
from cigraph.estimators.autoregressive.fitting.relaxation import solve_relaxation
from cigraph.experiments import papers
from cigraph.simulation import random_process


def test_the_relaxation_fails_only_for_short_series():
    table = papers.exactness(papers.QUICK_SERIES)
    shares = table.groupby(["channels", "lag"]).rank_n
    assert len(shares) == 4
    assert shares.first().mean() < 0.9
    assert (table[table.samples >= 3 * table.channels * (table.lag + 1)].rank_n == 1).all()


def test_newtons_certificate_agrees_with_the_rank_of_the_relaxation():
    process = random_process(3, lag=8, seed=1)
    duals, absent = [papers._dual(process, 30, seed) for seed in range(6)], papers._absent(process)
    ranks = [solve_relaxation(dual, absent, whiten=True, eps=1e-8).excess < 1e-5 for dual in duals]
    assert [papers.has_rank_n(dual, absent) for dual in duals] == ranks
    assert set(ranks) == {False, True}


def test_the_constrained_estimate_is_closer_at_every_length():
    table = papers.convergence(papers.QUICK_SERIES)
    assert (table.constrained < table.unconstrained).all()
    # In the limit, the divergence is the number of free parameters over 2N.
    assert 2 * 4000 * table.unconstrained.iloc[-1] == pytest.approx(21 + 6 * 36, rel=0.1)


def test_divergence_is_the_loss_in_log_likelihood_for_each_row():
    truth, other = (random_process(3, lag=2, seed=seed) for seed in (0, 1))
    values = truth.sample(50_000).to_numpy()
    windows = np.hstack([values[:-2], values[1:-1], values[2:]])

    def log_likelihood(b):
        return np.linalg.slogdet(b[:, -3:]).logabsdet - np.square(windows @ b.T).sum(axis=1).mean() / 2

    loss = log_likelihood(truth.polynomial) - log_likelihood(other.polynomial)
    assert papers.divergence(truth.polynomial, other.polynomial) == pytest.approx(loss, rel=0.03)


def test_the_command_gives_all_four_results_and_an_offline_page(tmp_path):
    path, page = tmp_path / "series.csv", tmp_path / "papers.html"
    random_process(3, edges=2).sample(1500).rename(columns={"x1": "<img src=x>"}).to_csv(path)
    result = CliRunner().invoke(experiments, [str(path), "--series", "1", "--json", "--report", str(page)])
    tables = json.loads(result.stdout)
    assert list(tables) == ["figure1", "figure2", "figure3", "table1"]
    assert (tables["figure3"][0]["lag"], tables["figure3"][0]["edges"]) == (2, 2)
    assert [row["difference"] < 1e-4 for row in tables["table1"]] == [True] * 6
    html = page.read_text(encoding="utf-8")
    assert len(re.findall(r"<h2[^>]*>(?:Figure|Table) \d", html)) == 4
    assert not re.search("<script[^>]* src=|<img src=x>", html)


def test_the_papers_air_pollution_graph_is_found_at_lag_five(reference_data):
    result = CliRunner().invoke(experiments, [str(reference_data / "series/air_pollution_2006.csv"), "--series", "1"])
    assert re.search(r"5 +9 +129 +382,134\.65 +NO–R\n +4 +9 +106 +382,152\.56 +NO–R", result.stdout)
