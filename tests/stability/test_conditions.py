import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.signal import lfilter

import cigraph
from benchmarks.conditions import series
from cigraph import DataError, compare_groups, prepare, rank_graphs
from cigraph.analysis.recipe import Recipe
from cigraph.analysis.saved import open_analysis
from cigraph.cli.analyses import compare
from cigraph.cli.printing import print_result
from cigraph.figures.conditions import further_figures
from cigraph.stability.conditions import condition_on
from tests.stability.series import PROCESS, QUICK, as_json, by_pair, steady

LAG_2 = QUICK | {"lags": 2}
SECTORS = LAG_2 | {"plain": False, "model": "measured"}


def differing(result):
    return set(by_pair(result.table).query("differs").index)


def with_states(rows=3000):
    return series(7, "state", 0.6, rows).drop(columns="Z")


@pytest.fixture(scope="module")
def by_wind():
    frame = series(3, "wind", 0.6, 5000)
    return frame, compare_groups(frame, by="wind_dir", **SECTORS)


@pytest.mark.parametrize("options", [{}, {"adjust": ["Z"]}, {"channels": list("ABCDE")}])
def test_a_link_that_needs_a_high_channel_is_found_there_alone(options):
    result = compare_groups(series(1, "high", 0.6, 4000), by="Z", at=0.5, **LAG_2, **options)
    link = result.pair("E", "A")
    assert list(link.index) == ["Z ≤ 0.5", "Z > 0.5"] and link["linked"].tolist() == [False, True]
    assert link["strength"].iloc[0] < 0.01 < 0.1 < link["strength"].iloc[1] and ("A", "E") in differing(result)
    assert all(row["p_value"] is None for row in as_json(result)["pairs"] if "Z" in row["pair"])
    assert ("not held fixed" in " ".join(result.notes)) == ("channels" in options)


def test_a_link_in_one_wind_sector_is_found_there_alone(by_wind):
    frame, result = by_wind
    assert result.names == ("N (315–45°)", "E (45–135°)", "S (135–225°)", "W (225–315°)")
    assert result.pair("A", "E")["linked"].tolist() == [False, True, False, False]
    assert differing(result) == {("A", "E")} and result.table["stands_out"][0] == "E (45–135°)"
    assert result.selecting == ("wind_dir (east)", "wind_dir (north)")
    north = frame[(frame["wind_dir"] >= 315) | (frame["wind_dir"] < 45)]
    assert result.pair("B", "D")["correlation"].iloc[0] == pytest.approx(north["B"].corr(north["D"]))
    assert result.levels.set_index(["channel", "group"])["mean"]["B", result.names[0]] == pytest.approx(north.B.mean())
    assert result.rose.loc[90, "B"] == pytest.approx(frame["B"][(frame["wind_dir"] - 90).abs() < 11.25].mean())


def test_a_rose_has_north_on_top_and_its_petal_where_the_link_is(by_wind):
    figure = by_wind[1].plot_groups("A", "E")
    petals, compass = figure.data[0], figure.layout.polar.angularaxis
    assert petals.theta[np.argmax(petals.r)] == 90 and (compass.rotation, compass.direction) == (90, "clockwise")
    petals = by_wind[1].plot_groups("B").data[0]
    assert 45 <= petals.theta[np.nanargmax(petals.r)] <= 135


def test_sectors_may_have_any_edges(by_wind):
    result = compare_groups(by_wind[1].model, by="wind_dir", at=[135, 45])
    assert result.names == ("E (45–135°)", "W (135–45°)") and result.pair("A", "E")["linked"].tolist() == [True, False]


@pytest.mark.parametrize("by", ["Z", "copy", "cut"])
def test_choosing_rows_by_a_channel_leaves_the_link_of_its_causes_alone(by):
    noise = np.random.default_rng(0).standard_normal((20_000, 3))
    frame = pd.DataFrame(lfilter([1], [1, -0.5], noise[:, :2], axis=0), columns=["B", "D"])
    frame["Z"] = lfilter([1], [1, -0.5], 0.5 * (frame["B"] + frame["D"]).shift(1).fillna(0) + noise[:, 2])
    model = rank_graphs(frame.assign(copy=2 * frame["Z"] + 1), channels=list("BDZ"), **QUICK | {"lags": 1}).best
    division = {"Z": {"by": "Z", "at": 1.5}, "copy": {"by": "copy", "at": 4}, "cut": {"by": frame["Z"] > 1.5}}[by]
    result = compare_groups(model, **division)
    assert result.selecting == ("Z",) and not differing(result)
    np.testing.assert_allclose(result.pair("B", "D")["strength"], model.graph.edges["B", "D"]["strength"], rtol=0.25)


def test_false_alarms_are_rare_among_several_groups():
    tables = []
    for seed in range(20):
        labels = np.random.default_rng(seed).choice(list("xyz"), 50).repeat(30)
        tables.append(compare_groups(PROCESS.sample(1500, seed), by=labels, **LAG_2).table)
    assert sum(table["differs"].any() for table in tables) <= 2
    assert 0.1 <= (pd.concat(tables)["p_value"] < 0.25).mean() <= 0.3


def test_a_column_a_series_and_an_array_give_the_same_groups():
    frame = with_states()
    model = rank_graphs(frame, **LAG_2).best
    named = compare_groups(model, by="state")
    assert named.names == ("state = idle", "state = loading", "state = running") and differing(named) == {("A", "E")}
    for by in (frame["state"], frame["state"][::-1].astype("category"), frame["state"].tolist()):
        assert compare_groups(model, by=by).table["p_value"].equals(named.table["p_value"])
    assert compare_groups(model, by=frame["state"] == "idle").names == ("condition = False", "condition = True")


def test_a_group_too_small_for_links_keeps_its_levels():
    frame = with_states()
    frame.iloc[:12, -1] = "starting"
    result = compare_groups(frame, by="state", **LAG_2)
    assert result.samples[-1] == 0 and "to find links for state = starting" in result.summary
    assert result.levels.query("channel == 'A'")["mean"].iloc[-1] == pytest.approx(frame["A"][:12].mean())
    assert differing(result) == {("A", "E")}


@pytest.mark.parametrize("labels", [["a", "b"] * 1500, ["a"] * 2990 + ["b"] * 10])
def test_levels_are_given_where_no_link_can_be_compared(labels, capsys):
    result = compare_groups(steady(), by=labels)
    assert "No direct link could be compared" in result.summary and result.table["p_value"].isna().all()
    means = steady().best.prepared.table["A"].groupby(np.array(labels)).mean()
    np.testing.assert_allclose(result.levels.query("channel == 'A'")["mean"], means)
    assert len([result.plot(), *further_figures(result, {}).values()]) == 5
    print_result(result)
    assert "Mean readings" in capsys.readouterr().out


def test_a_switch_in_the_graph_divides_the_rows_and_a_still_channel_is_not_tested():
    frame = with_states()
    frame["valve"] = (frame.pop("state") == "running").astype(float)
    frame["C"] *= frame["valve"]
    frame["D"] += 3 * frame["valve"]
    result = compare_groups(frame, by="valve", **LAG_2)
    assert result.names == ("valve = 0", "valve = 1") and ("A", "E") in differing(result)
    assert "so not tested: C." in result.summary and "As recorded, D averages" in result.summary


def test_the_default_cut_is_a_round_median_with_rows_on_both_sides():
    frame = PROCESS.sample(3000)
    wet = frame["E"].rolling(24, min_periods=1).mean()
    frame = frame.assign(
        pressure=1013 + wet, rain=(wet - wet.quantile(0.7)).clip(0), full=wet.clip(None, wet.quantile(0.3))
    )
    frame["spiky"] = frame["full"] + (wet == wet.max())
    model = rank_graphs(frame, channels=list("ABCD"), **LAG_2).best
    assert compare_groups(model, by="rain").names == ("rain ≤ 0", "rain > 0")
    for name, share in (("pressure", 0.5), ("full", 0.3), ("spiky", 0.3)):
        assert compare_groups(model, by=name).levels["readings"][0] == pytest.approx(3000 * share, rel=0.06)


def test_a_condition_follows_the_rows_whatever_their_step():
    frame = PROCESS.sample(24 * 60)
    hours, days = np.arange(len(frame)), frame.index.day.to_numpy()
    frame = frame.assign(shift=np.where(hours % 24 < 9, "early", "late"), wd=np.where(hours % 2, 350.0, 10 + hours % 7))

    def values(table, name, column=None, **options):
        return condition_on(prepare(table, plain=True, channels=list("AB"), **options), name, column, False).values

    np.testing.assert_array_equal(values(frame, "shift", resample="6h")[:4], [0, np.nan, 1, 1])
    assert (np.cos(np.radians(values(frame, "wd", resample="2h"))) > 0.99).all()
    daily = pd.Series(days, frame.index)[::24]
    np.testing.assert_array_equal(values(frame, "day", daily), days)
    for table, options in (
        (frame.reset_index(), {}),
        (frame.reset_index(drop=True), {}),
        (frame[::-1], {"calendar": "rows"}),
        (frame.tz_localize("UTC").tz_convert("Europe/London"), {}),
    ):
        np.testing.assert_array_equal(values(table, "shift", **options), hours % 24 >= 9)
    np.testing.assert_array_equal(values(frame, "shift", start="2024-01-02 03:00"), hours[27:] % 24 >= 9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "a"}, "no column named 'a'. Did you mean 'A'"),
        ({"by": "A", "at": 99}, "leaves one group empty"),
        ({"by": "A", "at": "high"}, "cannot be cut at 'high'"),
        ({"by": "A", "sectors": 4}, "not a direction"),
        ({"by": "A", "groups": "season"}, "Give one of the two"),
        ({"by": "A", "other": PROCESS.sample(500)}, "compared as they are"),
        ({"at": 1}, "Name that column"),
        ({"by": [True, False]}, "has 2 values, and the table 3,000 rows"),
        ({"by": [True] * 3000}, "only one value"),
        ({"by": ["a", "b"] * 1500, "at": 1}, "holds labels"),
        ({"by": list(map(str, range(3000)))}, "limit is 20 groups"),
        ({"by": pd.Series([True, False] * 1500)}, "index does not match"),
        ({"by": PROCESS.sample(3000)["A"].tz_localize("UTC")}, "time zone"),
        ({"by": PROCESS.sample(3000)}, "one value for each row"),
    ],
)
def test_bad_conditions_are_explained(options, message):
    with pytest.raises(DataError, match=message):
        compare_groups(steady(), **options)


def test_a_text_column_of_a_file_reaches_the_command_the_report_the_saved_file_and_the_code(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with_states().replace("idle", "<i>dle").to_csv("plant.csv")
    options = "--by state --plain --lags 2 --save a.cigraph --report a.html"
    ran = CliRunner().invoke(compare, ["plant.csv", *options.split()])
    assert ran.exit_code == 0 and "is state = running" in ran.output and "Mean readings" in ran.output
    report = (tmp_path / "a.html").read_text()
    assert "What changes with state?" in report and "<h3>A and E</h3>" in report and "<i>dle" not in report
    analysis = open_analysis("a.cigraph")
    drawn = [analysis.result.plot(), *further_figures(analysis.result, {}).values()]
    assert all("<i>" not in str(figure.to_dict()) for figure in drawn)
    recipe, names = Recipe(analysis), {}
    assert recipe.commands()[-1] == "cigraph compare plant.csv --by state --lags 2 --plain"
    exec(recipe.python(), names)
    assert as_json(names["comparison"]) == as_json(analysis.result)


def test_a_comparison_by_a_series_is_saved_and_reported(tmp_path):
    frame = with_states()
    result = compare_groups(frame.drop(columns="state"), by=frame["state"], **LAG_2)
    cigraph.save(result, tmp_path / "a.cigraph")
    assert as_json(cigraph.load(tmp_path / "a.cigraph")) == as_json(result)
    cigraph.report(result, tmp_path / "a.html")
    assert "condition = ...  # your Series" in (tmp_path / "a.html").read_text()


def test_lining_channels_up_moves_no_change_of_state_into_another_group():
    random = np.random.default_rng(0)
    running = np.repeat(random.random(60) < 0.5, 50)
    load, heat, noise = lfilter([0.6], [1, -0.8], random.standard_normal((3, 3000)))
    frame = pd.DataFrame(
        {"load": load + 6 * running, "heat": 0.5 * heat + np.roll(load, 8), "noise": noise + 5 * running}
    )
    model = rank_graphs(frame, model="measured", slower_steps=False, top=1).best
    assert model.filtered.shifts.tolist() == [8, 0, 0]
    by_state = compare_groups(model, by=pd.Series(running))
    changes = np.count_nonzero(np.diff(running))
    assert not differing(by_state) and sum(by_state.samples) <= 3000 - 8 * changes
