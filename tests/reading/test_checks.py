"""An interpretation that the file contradicts is not kept: the reader takes another, or asks."""

import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest

from cigraph import Ambiguous, DataError, inspect
from cigraph.reading.questions import with_labels
from tests.reading.samples import assert_same, reading, table, written

WALK = np.random.default_rng(3).normal(size=24 * 40).cumsum().round(1) + 100


def asked(*texts, **options):
    with pytest.raises(Ambiguous) as question:
        reading(*texts, **options)
    return question.value


def after_answer(answer, *texts):
    question = asked(*texts)
    return reading(*texts, **{question.option: question.choices[answer]})


def untimed(frame):
    return frame.reset_index(drop=True)


def test_a_title_above_each_block_names_its_site():
    text = "North\n" + table().to_csv(index_label="time") + "South\n" + table(seed=1)[["b"]].to_csv(index_label="time")
    found = reading(text)
    assert_same(found.frame[["a North", "b North", "b South"]], table().assign(c=table(seed=1)["b"]))
    assert found.facts["b South"][:2] == ("South", "b")


def test_a_second_header_that_shares_no_name_raises_a_question():
    text = table()[:30].to_csv(index_label="when") + written("x,y,z", "{t},{a},{b}", table()[30:])
    assert asked(text).lines[32] == "x,y,z"
    assert_same(after_answer("a remark", text).frame, table())
    assert after_answer("a header", text).frame.count().to_dict() == {"a": 30, "b": 30, "y": 30, "z": 30}


def test_a_table_about_the_station_above_the_data_is_not_its_start():
    about = "from,to,height\n" + "1961-01-01 00:00:00,1974-05-31 23:59:59,73\n" * 3
    found = reading(written(f"{about}date,time,a,b", "{t:%Y-%m-%d,%H:%M},{a},{b}", table())).frame
    assert list(found) == ["a", "b"]
    assert_same(found, table())


def test_lines_with_another_separator_are_accounted_for():
    text = table().to_csv() + "2021-04-01 00:00;1;2\n" + table(start="2021-05-01").to_csv(header=False)
    assert "another separator (1), such as line 62" in " ".join(reading(text).notes)


@pytest.mark.parametrize("place", [1, 2, 3, 30])
def test_a_comment_among_rows_without_times_costs_none(place):
    lines = table().to_csv(index=False).splitlines()
    lines.insert(place + 1, "# restarted, see log")
    pd.testing.assert_frame_equal(reading("\n".join(lines)).frame, untimed(table()))


def test_a_first_row_unlike_the_others_raises_a_question():
    text = "90001.5,2022.5\n" + table().to_csv(index=False, header=False)
    np.testing.assert_allclose(after_answer("a title", text).frame, table())
    assert len(after_answer("data", text).frame) == 61


def test_the_hours_of_one_series_are_not_channels_whatever_their_names():
    days = pd.DataFrame(WALK.reshape(-1, 24), pd.date_range("2021-01-01", periods=40))
    days = days.reindex(columns=np.arange(0, 24, 0.5)).fillna(1)  # each with a flag
    found = after_answer("hours of the day", days.to_csv(header=False, sep=";", float_format="%g").replace("-", "/"))
    np.testing.assert_allclose(found.frame["value"], WALK)


def test_channels_that_are_named_like_hours_are_not_stacked_unasked():
    days = pd.DataFrame(WALK.reshape(24, -1).T + 50 * np.arange(24), pd.date_range("2021-01-01", periods=40))
    text = days.rename(columns=lambda place: f"H{place + 1}").to_csv(index_label="date")
    assert after_answer("channels", text).frame.shape == (40, 24)


def test_columns_beside_the_hours_are_listed():
    days = pd.DataFrame(WALK.reshape(-1, 24), pd.date_range("2021-01-01", periods=40)).add_prefix("H")
    found = reading(days.assign(rain=0.5).to_csv(index_label="date"))
    assert (len(found.frame), dict(found.ignored)) == (960, {"rain": "beside the columns for each hour"})


def test_a_column_for_each_day_of_the_month():
    rows = [f"2021,{month}," + ",".join(map(str, WALK[31 * month :][:31])) for month in range(1, 13)]
    found = reading("\n".join(["year,month," + ",".join(f"D{day}" for day in range(1, 32)), *rows])).frame
    assert (len(found), found.loc["2021-03-02", "value"]) == (365, WALK[31 * 3 + 1])


def test_a_column_that_marks_its_neighbours_gaps_is_a_flag():
    frame = table()
    frame.iloc[5:9, 0] = np.nan
    frame.insert(1, "k", frame["a"].isna() * 7)
    assert reading(frame.to_csv()).selected == ("a", "b")


@pytest.mark.parametrize(
    ("name", "cells", "valid"),
    [
        ("a_QC", [4] * 6 + [1] * 54, 54),
        ("a_QC", [3] * 6 + [0] * 54, 60),
        ("a source", list(range(60))[::-1], 60),
        ("a_QC", np.linspace(0, 1, 60), 60),
        ("air quality", ["bad"] * 6 + ["good"] * 54, 60),
    ],
)
def test_only_flags_with_a_known_meaning_blank_readings(name, cells, valid):
    assert reading(table().assign(**{name: cells}).to_csv()).frame.count().to_dict() == {"a": valid, "b": 60}


def test_the_user_and_the_legend_explain_flags():
    text = table().assign(a_flag=["x"] * 4 + ["bad"] * 2 + [""] * 54).to_csv()
    assert reading(text, invalid_flags="X").frame["a"].count() == 54
    assert reading("x = invalid\nbad = good enough\n" + text).frame["a"].count() == 56


@pytest.mark.parametrize("legend", ["a = direction (25 = variable)", "Missing value: 25"])
def test_a_stated_code_is_missing_even_among_the_readings(legend):
    frame = table()
    frame.iloc[3:6, 0] = 25
    assert reading(f"{legend}\n{frame.to_csv()}").frame["a"].count() == 57


def test_a_word_that_fills_a_channel_raises_a_question():
    rain = table()["a"].where(np.arange(60) % 6 == 0)
    text = table().assign(a=rain).to_csv(na_rep="dry")
    np.testing.assert_allclose(after_answer("zero", text).frame["a"], rain.fillna(0))
    np.testing.assert_allclose(after_answer("no reading", text).frame["a"], rain)


@pytest.mark.parametrize("spelt", [lambda n: f"{n:,}".replace(",", "."), lambda n: f"{n / 1000}K" if n > 999 else n])
def test_numbers_do_not_leap_a_thousandfold_with_their_spelling(spelt):
    counts = (table()["a"] * 50).round().astype(int)
    np.testing.assert_allclose(reading(table().assign(a=counts.map(spelt)).to_csv()).frame["a"], counts)


def test_a_column_wholly_like_thousands_beside_decimal_commas_raises_a_question():
    text = written("time;a;b", "{t};3,{a:.0f}0;{i},5", table().clip(10))
    assert after_answer("3200", text).frame.iloc[0].tolist() == [3200, 0.5]
    assert after_answer("3.2", text).frame.iloc[0].tolist() == [3.2, 0.5]


def test_a_time_that_does_not_run_one_way_is_a_channel():
    frame = untimed(table()).rename(columns={"a": "time"})
    pd.testing.assert_frame_equal(reading(frame.to_csv(index=False)).frame, frame)


@pytest.mark.parametrize(("name", "start"), [("t", 20), ("energy", 1.5e9)])
def test_a_first_column_that_rises_unevenly_raises_a_question(name, start):
    frame = untimed(table()).assign(a=start + (table()["a"] ** 2).cumsum().to_numpy()).rename(columns={"a": name})
    pd.testing.assert_frame_equal(after_answer("a channel", frame.to_csv(index=False)).frame, frame)
    assert after_answer("the time", frame.to_csv(index=False)).selected == ("b",)


def test_a_stopwatch_that_starts_again_makes_runs():
    halves = [untimed(half).rename_axis("time (s)").to_csv() for half in (table()[:40], table()[40:])]
    for found in (reading("".join(halves)), reading(*halves)):
        np.testing.assert_allclose(found.frame, table())
        assert [start for _, start in found.runs] == ["1970-01-01T00:00:00", "1970-01-01T00:00:40"]


def test_a_last_run_without_readings_is_none():
    text = written("time (s),a,b", "{i}0,{a},{b}", table()) + "0,,\n"
    assert reading(text.replace("590,", "595,").replace("\n00,", "\n0,")).runs == ()


def test_subjects_whose_times_start_again_are_series_of_their_own():
    rows = pd.concat([table()[["a"]].assign(id="x"), table(start="2020-01-01")[["a"]].assign(id="y")])
    assert reading(rows.to_csv()).frame.count().to_dict() == {"a x": 60, "a y": 60}


def test_dates_that_a_spreadsheet_swapped_raise_a_question():
    frame = table(step="D", start="2021-01-01")
    dates = [f"{day:%m/%d/%Y}" if day.day <= 12 else f"{day:%d/%m/%Y}" for day in frame.index]
    assert_same(after_answer("swapped", frame.set_axis(dates).to_csv()).frame, frame)


def test_seconds_after_midnight_are_not_spreadsheet_days():
    frame = table().set_axis(43200 + 5 * np.arange(60))
    assert reading(frame.to_csv(index_label="UTC")).step == pd.Timedelta(seconds=5)
    text = frame.set_axis(43200 + np.arange(60)).to_csv(index_label="time")
    assert after_answer("days, as a spreadsheet counts them", text).start == pd.Timestamp("2018-04-10")


def test_fractional_days():
    assert reading(table().set_axis((np.arange(60) / 24).round(6)).to_csv(index_label="time")).step == pd.Timedelta(
        "1h"
    )


@pytest.mark.parametrize(
    "row", ["{t:%Y %j %m %d %H %M} {a} {b}", "7 {t:%Y %j %H%M} {a} {b}", "7 {t:%Y%m%d %H%M} {a} {b}"]
)
def test_times_in_columns_without_names(row):
    frame = table(step="10min", start="2021-01-01")
    assert_same(reading(written("", row, frame)).to_frame(), frame)


@pytest.mark.parametrize(("zone", "start"), [("America/Santiago", "2021-03-25"), ("Asia/Jerusalem", "2021-03-20")])
def test_an_hour_that_comes_twice_in_another_region_raises_a_question(zone, start):
    frame = table(500 if "Santiago" in zone else 6000, start=start).tz_localize("UTC").tz_convert(zone)
    found = after_answer(zone, frame.tz_localize(None).to_csv()).frame
    assert list(found.index) == list(frame.index)


def test_a_stated_zone_beats_a_missing_hour():
    frame = table(500, start="2021-03-20").drop(pd.Timestamp("2021-03-28 02:00"))
    assert reading(frame.to_csv(index_label="time (UTC)")).decided("time_zone") == "UTC, as the file states"


def test_a_zone_with_several_meanings_raises_a_question_beside_another():
    texts = table()["a"].shift(8, freq="h").to_csv(index_label="Time (CST)"), table()["b"].to_csv(index_label="utc")
    np.testing.assert_allclose(after_answer("China", *texts).frame, table())


def test_only_a_statement_about_the_stamps_makes_them_mark_the_end():
    text = table().to_csv(index_label="time")
    assert "stamps" not in reading(f"End time: 2021-03-14\n{text}").to_frame().attrs
    assert reading(f"All data hour ending\n{text}").to_frame().attrs["stamps"] == "end"


def test_files_that_overlap_a_little_and_disagree_raise_a_question():
    texts = table(200)[:105].to_csv(), table(200, seed=1)[100:].to_csv()
    assert after_answer("side by side", *texts).frame.shape == (200, 4)


def test_a_label_written_once_holds_for_the_rows_below():
    rows = pd.concat([table().assign(site=["North"] + [""] * 59), table().assign(site=["South"] + [""] * 59)])
    assert list(reading(rows.to_csv()).stations) == ["North", "South"]


def test_one_parameter_in_two_units_is_two_channels():
    text = written("time,parameter,value,unit", "{t},CO,{a},ppm", table()) + written(
        "", "{t},CO,{b},ppb", table(start="2022")
    )
    assert [facts.unit for facts in reading(text).facts.values()] == ["ppm", "ppb"]


def test_text_columns_of_few_values_are_conditions():
    states = np.resize(["idle", "idle", "running"], 60)
    found = reading(table().assign(machine=states, note=[f"n{row}" for row in range(60)]).to_csv())
    assert found.conditions.index.equals(found.frame.index)
    assert found.conditions.to_dict("list") == {"machine": list(states)}


def test_the_preview_shows_roles_and_each_can_be_overruled():
    text = written("Roof\ntime,a,a_flag,b,note", "{t},{a},ok,{b},x", table())
    (preview,) = reading(text).previews
    assert preview.rows[:2] == (("Roof",), ("time", "a", "a_flag", "b", "note"))
    assert preview.line_roles[:3] == ("left out", "header", "data")
    assert preview.column_roles == ("time", "channel", "flag", "channel", "left out")
    found = reading(text, line_roles={3: "left out"}, column_roles={"b": "left out"})
    assert_same(found.frame, table()[["a"]][1:])
    assert (found.previews[0].line_roles[2], found.previews[0].column_roles[3]) == ("left out", "left out")
    with pytest.raises(DataError, match="no role named 'chanel'"):
        reading(text, column_roles={"b": "chanel"})


def test_a_question_carries_its_file_lines_and_preview(tmp_path):
    (tmp_path / "a.csv").write_text(written("date,a,b", "{t:%d/%m/%Y},{a},{b}", table(10, "D", "2021-01-01")))
    with pytest.raises(Ambiguous) as caught:
        inspect(tmp_path / "a.csv")
    question = pickle.loads(pickle.dumps(caught.value))  # as it comes back from a worker
    assert (question.file, question.lines[1]) == (str(tmp_path / "a.csv"), "date,a,b")
    assert question.lines[3].startswith("02/01/2021") and question.preview.line_roles[0] == "header"
    assert "Set “Order of dates”:" in with_labels(str(question), {"date_order": "Order of dates"})


def test_another_encoding_is_named_and_can_be_set():
    content = written("时间,温度,湿度", "{t},{a},{b}", table()).encode("gbk")
    assert reading(content).decided("encoding") == "Windows-1252"
    assert reading(content, encoding="GBK").selected == ("温度", "湿度")


def test_a_picture_is_called_one():
    with pytest.raises(DataError, match="It is a picture"):
        reading(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))


def test_a_damaged_lzma_archive():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_LZMA) as files:
        files.writestr("a.csv", table().to_csv())
    content = archive.getvalue()
    with pytest.raises(DataError, match="cannot be unpacked") as error:
        reading(content[:60] + b"\xff" * 40 + content[100:])
    assert error.value.file == "p.csv"
