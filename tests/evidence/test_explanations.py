"""Verdicts, cautions and sentences, also for awkward models."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from benchmarks.evidence_cases import CAUSES, row_of
from cigraph import Cancelled, DataError, fit_graph, rank_graphs
from cigraph.evidence.explain import explain
from cigraph.model.scales import duration
from cigraph.preparation.durations import MONTH
from cigraph.result import records as as_records
from cigraph.simulation import random_process


def evidence_of(series, **options):
    evidence = explain(rank_graphs(series, **{"lags": "1-3", "top": 1, "model": "measured"} | options).best)
    assert_well_formed(evidence)
    return evidence


def assert_well_formed(evidence):
    records = json.loads(json.dumps(as_records(evidence.with_sentences()), allow_nan=False))
    assert len(records) == len(evidence.table)
    for record in records:
        assert {"pair", "verdict", "strength", "p_value", "cautions"} <= record.keys()
        assert record["p_value"] is None or 0 <= record["p_value"] <= record["q_value"] + 1e-12 <= 1 + 1e-12
        assert record["sentence"] == evidence.sentence(*record["pair"][::-1])
        assert " nan" not in record["sentence"]
        additions = sum(bool(record[name]) for name in ("leader", "shared", "explained_by"))
        assert 1 <= record["sentence"].count(". ") + 1 - additions <= 2
    assert 3 <= evidence.summary.count(". ") + 1 <= 4


def chain(rows):
    a, m, b, c = np.random.default_rng(0).standard_normal((4, rows))
    return pd.DataFrame({"A": a + m, "M": m, "B": b + m, "C": c})


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    ("caution", "words"),
    [
        ("noise", "could be sensor noise in M"),
        ("common_effect", "only once M is held fixed"),
        ("episodes", "episodes (2024-"),
        ("derived", "computed from the other"),
    ],
)
def test_each_cause_raises_its_caution(caution, words, seed):
    evidence = evidence_of(CAUSES[caution](seed))
    assert caution in row_of(evidence.table).cautions
    assert words in evidence.sentence("A", "B")


def test_episodes_are_dated_where_they_happened():
    series, starts = chain(6000), [500, 1700, 2900, 4000, 5200]
    for start in starts:
        series.loc[start : start + 3, ["A", "B"]] += 25
    found = [int(label.removeprefix("row ")) for label in row_of(evidence_of(series).table).episodes]
    assert found == starts


def test_a_forbidden_edge_is_not_put_down_to_episodes():
    series = chain(4000)
    series.loc[[500, 1500, 2500, 3500], ["A", "M"]] += 25
    assert row_of(evidence_of(series, forbid=[("A", "M")]).table, "A", "M").cautions == ()


def test_one_shared_spike_is_not_several_episodes():
    series = chain(3000)
    series.loc[1000, ["A", "B"]] += 60
    assert row_of(evidence_of(series).table).cautions == ()


def test_clean_edges_seldom_get_a_caution():
    tables = [evidence_of(random_process(7, edges=12, seed=seed).sample(2000), lags=[2]).table for seed in range(5)]
    edges = pd.concat(tables).query("strength >= 0.05")
    assert len(edges) > 20
    assert edges.cautions.map(bool).mean() <= 0.1


def test_only_enough_data_allow_saying_that_a_link_is_indirect():
    long, short = evidence_of(chain(5000)), evidence_of(chain(200))
    assert (row_of(long.table).verdict, row_of(short.table).verdict) == ("negligible", "undecided")
    assert "move together, but only through other channels, chiefly M" in long.sentence("A", "B")
    assert "move together" not in long.sentence("A", "C")
    assert "too few to rule one out" in short.sentence("A", "B")
    assert long.summary.startswith("2 of 6 pairs of channels are directly linked.")


def test_adjusted_channels_have_no_row_but_explain_others():
    evidence = evidence_of(chain(5000), adjust=["M"])
    assert {*evidence.table.channel_a, *evidence.table.channel_b} == {"A", "B", "C"}
    assert "chiefly M" in evidence.sentence("A", "B")
    assert "after adjusting for M" in evidence.summary


def test_forced_and_forbidden_pairs_say_what_the_data_prefer():
    evidence = evidence_of(chain(5000), force=[("A", "C")], forbid=[("B", "M")])
    assert row_of(evidence.table, "B", "M").verdict == "undecided"
    assert "signs of a link" in evidence.sentence("B", "M")
    assert "better with this edge" in evidence.sentence("B", "M")
    assert "better without this edge" in evidence.sentence("A", "C")


def test_nothing_is_claimed_about_channels_never_recorded_together():
    series = chain(6000)
    series.loc[:2999, "A"] = series.loc[3000:, "B"] = np.nan
    evidence = evidence_of(series)
    record = next(record for record in as_records(evidence.with_sentences()) if record["pair"] == ["A", "B"])
    assert (record["verdict"], record["p_value"], record["bound"]) == ("undecided", None, None)
    assert "never recorded at the same time" in record["sentence"]


@given(st.integers(2, 5), st.integers(0, 3), st.integers(30, 120), st.integers(0, 99), st.booleans())
def test_any_small_model_can_be_explained(channels, lag, rows, seed, plain):
    values = np.random.default_rng(seed).standard_t(3, (rows, channels))
    names = [f"c{number}" for number in range(channels)]
    absent = [(a, b) for place, a in enumerate(names) for b in names[place + 1 :]][seed % 2 :: 1 + seed % 3]
    evidence = explain(fit_graph(pd.DataFrame(values, columns=names), lag, absent, plain=plain))
    assert_well_formed(evidence)
    assert "negligible" not in set(evidence.table.verdict)


def test_an_uncertified_fit_has_only_approximate_changes():
    samples = (random_process(8, seed=seed).sample(70, seed).cumsum() for seed in range(20))
    absent = [(f"x{a}", f"x{b}") for a in range(1, 9) for b in range(a + 2, 9)]
    model = next(model for series in samples if not (model := fit_graph(series, 6, absent, plain=True)).certified)
    evidence = explain(model)
    assert_well_formed(evidence)
    assert evidence.table.approximate.all()


def test_wrong_names_are_refused_and_names_stay_text():
    evidence = evidence_of(chain(300).rename(columns={"A": "<script>", "B": "{0}"}))
    assert "<script>" not in evidence._repr_html_()
    assert "<script> and {0}" in evidence.sentence("{0}", "<script>")
    with pytest.raises(DataError, match="Did you mean 'M'"):
        evidence.sentence("m", "C")
    with pytest.raises(DataError, match="twice"):
        evidence.sentence("C", "C")


def test_it_can_be_cancelled():
    def cancel(progress):
        raise Cancelled

    with pytest.raises(Cancelled):
        explain(fit_graph(chain(300), 1), cancel)


@pytest.mark.parametrize(
    ("step", "words"), [(None, "12 rows"), ("1h", "12 hours"), ("1D", "12 days"), ("10ms", "0.12 seconds")]
)
def test_periods_are_in_the_series_own_time(step, words):
    assert duration(12, step and pd.Timedelta(step)) == words


@pytest.mark.parametrize(
    ("steps", "step", "words"),
    [
        (2, pd.Timedelta("1h"), "2 hours"),
        (0.5, pd.Timedelta("1h"), "30 minutes"),
        (2, pd.Timedelta("45min"), "90 minutes"),
        (2, pd.Timedelta("1D"), "2 days"),
        (14, pd.Timedelta("1D"), "14 days"),
        (2, pd.Timedelta("7D"), "2 weeks"),
        (1, 3 * MONTH, "3 months"),
        (48, MONTH, "4 years"),
    ],
)
def test_a_delay_is_told_in_no_finer_unit_than_the_step(steps, step, words):
    assert duration(steps, step) == words


@pytest.mark.parametrize(("delay", "words"), [(0, "in their spikes."), (3, "in their spikes, at a delay of 3 rows.")])
def test_a_link_that_shows_only_in_spikes_is_not_called_negligible(delay, words):
    random = np.random.default_rng(0)
    series = pd.DataFrame(random.standard_normal((8000, 3)), columns=list("ABC"))
    spikes = (random.random(8000 + delay) < 0.005) * random.uniform(10, 30, 8000 + delay)
    evidence = evidence_of(series.assign(A=series.A + spikes[delay:], B=series.B + spikes[:8000]))
    assert row_of(evidence.table).verdict == "undecided" and np.isnan(row_of(evidence.table).bound)
    assert f"signs of a link {words}" in evidence.sentence("A", "B")
    assert row_of(evidence.table, "A", "C").verdict == "negligible"


def test_spikes_that_channels_do_not_share_are_no_sign():
    random = np.random.default_rng(0)
    values = random.standard_normal((8000, 5)) + 20 * (random.random((8000, 5)) < 0.005)
    assert not evidence_of(pd.DataFrame(values, columns=list("ABCDE"))).table.signs.str.contains("spikes").any()
