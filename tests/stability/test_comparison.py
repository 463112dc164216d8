import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from statsmodels.stats.multitest import multipletests

from cigraph import DataError, compare_groups
from cigraph.stability.differences import holm
from tests.stability.series import NEW_EDGE, PROCESS, QUICK, as_json, by_pair, steady, switched_on, with_new_edge


def differing(result):
    return set(by_pair(result.table).query("differs").index)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_agrees_with_statsmodels_and_skips_untested_pairs(p_values):
    adjusted = holm(np.array([np.nan, *p_values]))
    np.testing.assert_allclose(adjusted, [np.nan, *multipletests(p_values, method="holm")[1]])


def test_a_new_edge_is_flagged_after_its_date():
    frame = switched_on()
    result = compare_groups(frame, split=frame.index[2000], **QUICK)
    assert tuple(result.table.loc[0, ["channel_a", "channel_b", "differs"]]) == (*NEW_EDGE, True)
    assert [graph.has_edge(*NEW_EDGE) for graph in result.graphs] == [False, True]
    assert as_json(result)["groups"][0] == {"name": "before 2024-03-24 08:00", "samples": 2000 - result.lag}


def test_false_alarms_are_rare_even_in_storms():
    tables = []
    for seed in range(30):
        storms = np.exp(0.6 * np.random.default_rng(seed).standard_normal(50)).repeat(24)
        tables.append(compare_groups(PROCESS.sample(1200, seed).mul(storms, axis=0), **QUICK | {"lags": 2}).table)
    assert np.mean([table["differs"].any() for table in tables]) <= 0.1
    assert 0.1 <= (pd.concat(tables)["p_value"] < 0.25).mean() <= 0.3


def test_units_and_levels_make_no_difference_but_a_sign_does():
    other = PROCESS.sample(3000, seed=5) * [1, 10, 100, 1, 1] + 7
    assert not differing(compare_groups(steady(), other))
    assert differing(compare_groups(steady(), other * [-1, 1, 1, 1, 1])) == {("A", "B")}


def test_two_series_are_compared_on_their_common_channels_by_name():
    result = compare_groups(PROCESS.sample(3000), with_new_edge()[list("EDBA")], **QUICK)
    assert result.model.channels == tuple("ABDE") and NEW_EDGE in differing(result)
    assert "Left out C: not in the second series." in result.notes


@pytest.mark.parametrize(
    ("groups", "stretches", "rows"), [("daytime", 14 * 7, 14 * 7 * 12), ("weekend", 14, 14 * 5 * 24)]
)
def test_no_window_reaches_outside_its_group(groups, stretches, rows):
    frame = PROCESS.sample(14 * 7 * 24)
    result = compare_groups(frame, groups=groups, **QUICK | {"lags": 2})
    assert result.samples[0] == rows - 2 * stretches
    outside = frame.index.day_of_week >= 5 if groups == "weekend" else ~frame.index.hour.isin(range(7, 19))
    frame[outside] = np.random.default_rng(0).standard_normal((outside.sum(), 5))
    changed = compare_groups(frame, groups=groups, **QUICK | {"lags": 2})
    np.testing.assert_allclose(by_pair(changed.table).strength_1, by_pair(result.table).strength_1, atol=1e-8)
    assert ("A", "B") in differing(changed)


def test_a_lag_too_long_for_a_night_is_lowered():
    result = compare_groups(PROCESS.sample(3000), groups="daytime", **QUICK | {"lags": 13})
    assert result.lag <= 6 and "not 13" in result.notes[-1]


def test_a_pair_that_one_group_lacks_is_not_tested():
    frame = PROCESS.sample(2000)
    frame.iloc[1000:, 0] = np.nan
    pairs = as_json(compare_groups(frame, **QUICK))["pairs"]
    assert all((row["p_value"] is None) == ("A" in row["pair"]) and not row["differs"] for row in pairs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "03/02/2024"}, "cannot be understood"),
        ({"split": "2030-01-01"}, "leaves one group empty"),
        ({"split": "2024-01-01 09:00"}, "Too few rows for the group 'before"),
        ({"split": "2024-02-01", "groups": "season"}, "Give one of the two"),
        ({"other": PROCESS.sample(500), "groups": "season"}, "compared as they are"),
        ({"other": PROCESS.sample(500)[list("ABCD")]}, "no channel named 'E'"),
        ({"other": PROCESS.sample(2000)[::2]}, "different steps"),
    ],
)
def test_bad_groups_are_explained(options, message):
    with pytest.raises(DataError, match=message):
        compare_groups(steady(), **options)


def test_a_series_without_times_splits_at_a_row():
    values = switched_on().to_numpy()
    assert ("0", "4") in differing(compare_groups(values, split=2000, **QUICK))
    with pytest.raises(DataError, match="need dates"):
        compare_groups(values, groups="weekend", **QUICK)


def test_a_season_that_is_barely_or_not_covered_is_pointed_out():
    frame = PROCESS.sample(2500)  # hours from 1 January, so a fortnight of April
    assert "'April–September' has only 13% of the rows (316)" in compare_groups(frame, groups="season", **QUICK).summary
    assert "has only" not in compare_groups(frame, groups="weekend", **QUICK).summary
    with pytest.raises(DataError, match="no rows in the group 'April–September': it runs from 2024-01-01"):
        compare_groups(frame[:1000], groups="season", **QUICK)
