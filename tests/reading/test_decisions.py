"""What the reader decides, what it asks, and how the user overrules it."""

import numpy as np
import pandas as pd
import pytest

from cigraph import DataError
from cigraph.api.reading import Ambiguous
from tests.reading.samples import assert_same, reading, table, written


def test_dates_that_fit_both_orders_raise_a_question():
    frame = table(10, "D", "2021-01-01")
    text = written("date,a,b", "{t:%d/%m/%Y},{a},{b}", frame)
    with pytest.raises(Ambiguous, match=r"date_order \(--date-order\)") as question:
        reading(text)
    assert set(question.value.choices.values()) == {"dmy", "mdy"}
    assert_same(reading(text, date_order="dmy").frame, frame)


@pytest.mark.parametrize(("option", "right", "wrong"), [("time_columns", "date", "clok"), ("split_by", "site", "knd")])
def test_a_misspelt_column_is_refused_beside_a_right_one(option, right, wrong):
    text = written("date,clock,site,kind,a,b", "{t:%Y-%m-%d},{t:%H:%M},north,x,{a},{b}", table(40, "D"))
    with pytest.raises(DataError, match=f"no column named '{wrong}'"):
        reading(text, **{option: [right, wrong]})


def test_another_file_settles_the_order_of_dates():
    frame = table(48, start="2021-03-12")
    texts = [written("date,a,b", "{t:%m/%d/%Y %H:%M},{a},{b}", day) for day in (frame[:24], frame[24:])]
    assert_same(reading(*texts).frame, frame)


@pytest.mark.parametrize(
    ("separator", "cells", "numbers"),
    [
        (";", ["1,5", "1.234,5", "2.000"], [1.5, 1234.5, 2000]),
        (";", ["850", "990", "1.030"], [850, 990, 1030]),
        (";", ["1,250", "2,125", "3,000"], [1.25, 2.125, 3]),
        (",", ['"1,030"', "990", '"1,200"'], [1030, 990, 1200]),
        (",", ["1.250", "2", "3.125"], [1.25, 2, 3.125]),
        ("\t", ["1 234,5", "−2", "<0,5"], [1234.5, -2, 0.5]),
        (",", ["1.5", "2.25-", "(3.5)"], [1.5, -2.25, -3.5]),
        (";", ["1,234", "1,5", "2,25"], [1.234, 1.5, 2.25]),
        (";", ["1,234,5", "987,5", "1,234,567,25"], [1234.5, 987.5, 1234567.25]),
        (",", ["1.2K", "3.4M", "900"], [1200, 3.4e6, 900]),
    ],
)
def test_spellings_of_numbers(separator, cells, numbers):
    text = f"time{separator}a\n" + "".join(f"2021-01-0{day}{separator}{cell}\n" for day, cell in enumerate(cells, 1))
    assert reading(text).frame["a"].tolist() == pytest.approx(numbers)


def test_commas_for_both_thousands_and_decimals_raise_a_question():
    text = "time;large;doubtful;small\n2021-01-01;1,500,000;2,000;3,5\n2021-01-02;1,234,001;2,001;1,5\n"
    with pytest.raises(Ambiguous, match="doubtful, is 2,000"):
        reading(text)
    assert reading(text, decimal="point").frame.iloc[1].tolist() == [1234001, 2001, 1.5]
    assert reading(text, decimal="comma").frame.iloc[1].tolist() == [1234001, 2.001, 1.5]


def test_decimal_points_elsewhere_settle_a_comma():
    assert reading(written("time,a,b", '{t},"2,001",{b}', table())).frame["a"].iloc[1] == 2001


def test_quoted_decimal_commas_make_a_point_a_thousand():
    assert reading(written("time,a,b", '{t},2.001,"{i},5"', table())).frame.iloc[1].tolist() == [2001, 1.5]


def test_a_mark_that_could_be_either_raises_a_question():
    text = "time;a\n2021-01-01;1.250\n2021-01-02;2.125\n2021-01-03;3.000\n"
    with pytest.raises(Ambiguous, match=r"1\.250"):
        reading(text)
    assert reading(text, decimal="comma").frame["a"].tolist() == [1250, 2125, 3000]


@pytest.mark.parametrize(
    ("low", "high", "number", "missing"),
    [
        (0, 1500, -200, True),
        (-20, 30, -999, True),
        (0, 360, 999, True),
        (-400, 400, -200, False),
        (980, 1030, 999, False),
        (30, 98, 99, False),
        (-2000, 0, -999, False),
    ],
)
def test_codes_are_missing_only_where_they_stand_apart(low, high, number, missing):
    frame = table().assign(a=np.random.default_rng(0).permutation(np.linspace(low, high, 60)))
    frame.iloc[[7, 30], 0] = number
    assert reading(frame.to_csv()).frame["a"].count() == 60 - 2 * missing
    assert reading(frame.to_csv(), missing_codes="none").frame["a"].count() == 60
    assert reading(frame.to_csv(), missing_codes=[number]).frame["a"].count() == 58


@pytest.mark.parametrize(
    ("name", "good", "bad", "footer"),
    [("Status", "ok", "Invalid", ""), ("Validity", 1, -1, ""), ("quality", 0, 3, "0, Valid\n3, Judged invalid\n")],
)
def test_flags_blank_the_reading_beside_them(name, good, bad, footer):
    frame = table()
    frame.insert(1, name, [bad] * 4 + [good] * 56)
    assert reading(frame.to_csv() + footer).frame.count().to_dict() == {"a": 56, "b": 60}
    assert reading(frame.to_csv() + footer, quality_flags=False).frame.count().to_dict() == {"a": 60, "b": 60}


def test_an_ignored_column_can_be_kept():
    text = table().assign(No=range(60), NO=np.arange(60) ** 2 % 7).to_csv()
    assert reading(text).ignored == (("No", "a row counter"),)
    assert reading(text, keep_columns="No").selected == ("a", "b", "No", "NO")


def test_unreadable_times_are_refused_until_their_format_is_given():
    text = written("time,a,b", "{t:%Y~%j~%H},{a},{b}", table())
    with pytest.raises(DataError, match="time_format"):
        reading(text)
    assert_same(reading(text, time_format="%Y~%j~%H").frame, table())


def test_unreadable_times_are_refused_under_any_name():
    with pytest.raises(DataError, match="time_format"):
        reading(written("Aika,a,b", "{t:%d. maaliskuuta %Y klo %H:%M},{a},{b}", table()))


@pytest.mark.filterwarnings("error")
def test_one_spreadsheet_day_is_a_time():
    assert reading("date,a\n44000.5,3\n").start == pd.Timestamp("2020-06-18 12:00")


def test_repeated_times():
    assert_same(reading(pd.concat([table(), table()]).to_csv()).frame, table())
    text = pd.concat([table(), table() + 2]).to_csv()
    with pytest.raises(Ambiguous, match="share a time"):
        reading(text)
    for choice, added in {"first": 0, "mean": 1, "last": 2}.items():
        assert_same(reading(text, repeated_times=choice).frame, table() + added)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Europe/London", "America/New_York"])
@pytest.mark.parametrize("start", ["2021-03-10", "2021-10-25"])
@pytest.mark.parametrize("order", [1, -1])
def test_clock_changes_leave_an_even_series(zone, start, order):
    frame = table(500, start=start).tz_localize("UTC").tz_convert(zone)
    for text in (frame[::order].to_csv(), frame.tz_localize(None)[::order].to_csv()):
        found = reading(text).frame
        assert list(found.index) == list(frame.index)
        np.testing.assert_allclose(found, frame)


def test_files_are_appended_or_joined():
    frame = table()
    assert_same(reading(frame[25:].to_csv(), frame[:30].to_csv()).frame, frame)
    assert_same(reading(frame["a"].to_csv(), frame["b"].to_csv()).frame, frame)
    assert list(reading(frame.to_csv(), table(seed=1).to_csv()).frame) == ["a p", "a q", "b p", "b q"]


def test_a_file_that_shares_no_time_is_named():
    notes = reading(table()["a"].to_csv(), table()["b"].to_csv(), table(start="2013-01-01").to_csv()).notes
    assert [note for note in notes if "no time" in note] == [
        "r.csv (2013-01-01 00:00 to 2013-01-03 11:00) shares no time with the other files."
    ]


def test_stated_clocks_line_up():
    frame = table()
    local = frame["b"].shift(-5, freq="h").to_csv(index_label="Time, GMT-05:00")
    assert_same(reading(frame["a"].to_csv(index_label="Time (UTC)"), local).frame, frame)
    ending = "date,hour,b\n" + "".join(f"{t:%Y-%m-%d},{t.hour + 1},{b}\n" for t, b in frame["b"].items())
    assert_same(reading(frame["a"].to_csv(), ending).frame, frame)


def related(rows):
    frame = table(rows, start="2021-01-01")
    return frame.assign(b=frame["a"] + frame["b"] / 2)


def test_an_unstated_offset_raises_a_question():
    frame = related(1000)
    texts = frame["a"].to_csv(), frame["b"].shift(2, freq="h").to_csv()
    with pytest.raises(Ambiguous, match="-2 h") as question:
        reading(*texts)
    move, leave = question.value.choices.values()
    assert_same(reading(*texts, file_shifts=move).frame, frame)
    assert len(reading(*texts, file_shifts=leave).frame) == 1002


def test_an_offset_in_summer_only_raises_a_question():
    frame = related(8760)
    summer = (frame.index.month > 3) & (frame.index.month < 11)
    with pytest.raises(Ambiguous, match="summer time"):
        reading(frame["a"].to_csv(), frame["b"].mask(summer, frame["b"].shift()).to_csv())


def test_padded_cells_and_a_date_saved_as_a_number():
    assert_same(reading(written("id,date,a,b", "   41,{t:%Y%m%d%H},{a:8},{b:8}", table())).frame, table())
    assert_same(reading(written("date;a;b", "{t:%Y%m%d%H}e0;{a};{b}", table())).frame, table())


def test_a_total_does_not_decide_the_decimal_mark():
    text = written("time;a;b", "{t};11.{i:03};{a:.0f}", table()).replace("11.000", "990") + "Total;1132.438;5\n"
    assert reading(text).frame["a"].max() == 11059
