import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import cigraph
from benchmarks.site_cases import PARTS, as_read, unrelated_sites, with_known_shares
from cigraph.evidence.block_coherence import BlockLinks
from cigraph.experiments.network import simulate_network
from cigraph.result import pairs_in
from cigraph.work import Work


@pytest.fixture(scope="module")
def model(sample_data):
    return cigraph.rank_graphs(cigraph.read(sample_data / "simulated_network.csv"), top=1).best


def test_the_sample_is_what_its_generator_gives(sample_data):
    network = simulate_network(rows=2160)
    sample = pd.read_csv(sample_data / "simulated_network.csv", parse_dates=["date"])
    pd.testing.assert_frame_equal(sample, network.table, check_dtype=False, atol=0.11)
    assert pairs_in(pd.read_csv(sample_data / "simulated_network_true_graph.csv")) == list(network.graph.edges)


def test_the_graph_of_sites_is_the_known_network(model):
    truth = simulate_network(rows=2160).graph
    graph = model.evidence.at("sites").graph().subgraph(truth)
    assert set(map(frozenset, graph.edges)) == set(map(frozenset, truth.edges))
    assert all(main for *_, main in graph.edges(data="main"))


def test_the_wind_is_one_node_whose_link_says_from_where(model):
    for level, other in (("channels", "nox High Street"), ("sites", "High Street"), ("quantities", "nox")):
        evidence = model.evidence.at(level)
        assert evidence.row("wd", other).bearing == pytest.approx(180, abs=15)
        assert "nox High Street is highest in winds from the south" in evidence.sentence(other, "wd")
    assert "(east)" not in model.plot().to_json() + model.summary


def test_a_total_and_its_part_never_lead_the_summary(model):
    assert "part" in model.pairs["cautions"][0]
    assert "nox" not in model.summary and "5 links between a total and its part" in model.summary


def test_a_groups_strength_is_the_share_that_canonical_correlations_give():
    random = np.random.default_rng(0)
    mixing = np.eye(6) + 0.35 * random.standard_normal((6, 6))
    frame = pd.DataFrame(random.standard_normal((20_000, 6)) @ mixing, columns=list("abcdef"))
    covariance = mixing.T @ mixing
    given_f = covariance[:5, :5] - np.outer(covariance[:5, 5], covariance[5, :5]) / covariance[5, 5]
    squares = np.linalg.eigvals(
        np.linalg.solve(given_f[:2, :2], given_f[:2, 2:]) @ np.linalg.solve(given_f[2:, 2:], given_f[2:, :2])
    )
    model = cigraph.fit_graph(frame.apply(lambda column: lfilter([1], [1, -0.5], column)), 1)
    link = BlockLinks(model, True, Work()).between("ab", "cde")
    assert link.strength == pytest.approx(1 - np.prod(1 - squares), abs=0.015) and link.p_value < 1e-9


def test_many_links_too_weak_to_earn_an_edge_count_together():
    values = np.random.default_rng(0).standard_normal((1500, 16))
    signs = np.random.default_rng(1).choice([-1, 1], (8, 8))
    values[:, 8:] += 0.03 * values[:, :8] @ signs
    frame = pd.DataFrame(values, columns=[f"{site}{n}" for site in "ab" for n in range(8)])
    evidence = cigraph.fit_graph(
        frame, 0, absent=[(a, b) for a in frame for b in frame if a < b], sites={"a*": "A", "b*": "B"}
    ).evidence
    assert not (evidence.table["verdict"] == "linked").any()
    row = evidence.at("sites").row("A", "B")
    assert row.verdict == "linked" and row.strength == pytest.approx(64 * 0.03**2, abs=0.03)


def test_the_test_between_unrelated_sites_keeps_its_level():
    p_values = []
    for seed in range(3):
        model = cigraph.fit_graph(unrelated_sites(seed, sites=8, each=3, is_messy=True), 2)
        links, sites = BlockLinks(model, True, Work()), list(model.levels["sites"].values())
        p_values += [links.between(a, b).p_value for place, a in enumerate(sites) for b in sites[:place]]
    assert np.mean(np.array(p_values) < 0.05) < 0.11 and 0.35 < np.mean(p_values) < 0.65


def test_a_link_at_a_long_delay_links_the_sites():
    frame = unrelated_sites(0, sites=3, each=2)
    frame["site2 q1"] += frame["site0 q0"].shift(40)
    table = cigraph.rank_graphs(frame, model="measured").best.evidence.at("sites").table
    assert pairs_in(table[table["verdict"] == "linked"]) == [("site0", "site2")]


def test_data_without_sites_say_how_to_get_them():
    model = cigraph.fit_graph(cigraph.simulate(channels=3, rows=300)[0], 1)
    assert list(model.levels) == ["channels"] and not model.evidence.levels
    with pytest.raises(cigraph.DataError, match="option sites"):
        model.plot(nodes="sites")


@pytest.mark.parametrize("missing", [0, 0.15])
def test_the_shares_match_their_known_values(missing):
    frame, known = with_known_shares(0, missing=missing)
    table = cigraph.fit_graph(frame, 1, adjust="weather").explained_variance().table
    assert table.loc["target", list(PARTS)].to_dict() == pytest.approx(known, abs=0.05)
    assert table.loc["bystander", "unexplained"] > 0.99


def test_held_out_rows_give_noise_no_credit():
    frame = pd.DataFrame(np.random.default_rng(0).standard_normal((120, 30)))
    table = cigraph.fit_graph(frame, 0).explained_variance().table
    assert table["fitted"].mean() > 0.2 and table["unexplained"].mean() > 0.97


def test_a_part_gets_no_credit_for_its_total_and_drivers_get_their_share(sample_data):
    one_site = cigraph.fit_graph(as_read(simulate_network(2, 600)), 1, channels=["nox Park", "no2 Park"])
    assert not one_site.explained_variance().table["other_channels"].any()
    hidden = cigraph.rank_graphs(cigraph.read(sample_data / "simulated_hidden.csv"), top=1, slower_steps=False).best
    table = hidden.explained_variance().table
    assert table["drivers"].corr(hidden.drivers.shares["drivers"]) > 0.9
    assert table.drop(columns=["fitted", "scale"]).sum(axis=1).to_numpy() == pytest.approx(1)


def test_the_wind_at_marylebone_road(reference_data):
    frame = cigraph.read(reference_data / "investigations" / "london_four_sites_2009.csv.gz")
    row = cigraph.fit_graph(frame, 2).evidence.at("sites").row("wd", "London Marylebone Road")
    assert row.main and 160 < row.bearing < 230
