"""The same readings, in the layouts of many sources."""

import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cigraph import DataError
from cigraph.api.reading import Ambiguous
from tests.reading.samples import assert_same, reading, table, written

LAYOUTS = {
    "buoy": ("#YY  MM DD hh mm a  b VIS\n#yr  mo dy hr mn m/s degC nmi", "{t:%Y %m %d %H %M} {a:6} {b:6} 99.0"),
    "river gauge": (
        "# Survey\n#  TS  parameter\n#  1  00060\n#\n"
        "agency_cd\tsite_no\tdatetime\ttz_cd\ta\ta_cd\tb\tb_cd\n5s\t15s\t20d\t6s\t14n\t10s\t14n\t10s",
        "USGS\t0164\t{t:%Y-%m-%d %H:%M}\tEST\t{a}\tP\t{b}\tA",
    ),
    "commented header": (
        "# STN LON LAT\n# 260 5.18 52.1\n# a : Wind (in 0.1 m/s), mean\n# STN,YYYYMMDD,   HH,    a,    b\n#",
        "  260,{t:%Y%m%d},{t.hour:5},{a:7},{b:7}",
    ),
    "site table above": (
        "latitude,longitude,elevation,timezone\n52.52,13.41,38.0,GMT\n\ntime,a,b",
        "{t:%Y-%m-%dT%H:%M},{a},{b}",
    ),
    "header block": (
        "-BEGIN HEADER-\nDates: 03/12/2021 to 03/14/2021\nMissing: -999\n-END HEADER-\nYEAR,MO,DY,HR,a,b",
        "{t.year},{t.month},{t.day},{t.hour},{a},{b}",
    ),
    "day of year": ("YEAR,DOY,HHMM,a,b", "{t:%Y,%j,%H%M},{a},{b}"),
    "annotated": (
        "#group,false,false,false,false,false\n#datatype,string,long,dateTime:RFC3339,double,double\n"
        "#default,_result,,,,\n,result,table,_time,a,b",
        ",,0,{t:%Y-%m-%dT%H:%M:%SZ},{a},{b}",
    ),
    "index": (",when,a,b", "{i},{t},{a},{b}"),
    "unnamed row names": ('"when" "a" "b"', '"{i}" "{t}" {a} {b}'),
    "spaces in the stamp": ("time a b", "{t} {a} {b}"),
    "units": ("time,a,b\n,ppb,µg/m³", "{t},{a},{b}"),
    "groups": (",Gases,\ntime,a,b", "{t},{a},{b}"),
    "titles": ("Report,,\nExported,2024-01-05,\nRows,60,\n,,\ntime,a,b", "{t},{a},{b}"),
    "separator line": ("sep=;\ntime;a;b", "{t};{a};{b}"),
    "markdown": ("| time | a | b |\n|---|---|---|", "| {t} | {a} | {b} |"),
    "unix": ("ts,a,b", "{unix},{a},{b}"),
    "unix milliseconds": ("created,a,b", "{unix}000,{a},{b}"),
    "serial": ("Date,a,b", "{serial:.5f},{a},{b}"),
    "twelve hours": ("Date,Time,a,b", "{t:%m/%d/%y,%I:%M %p},{a},{b}"),
    "month names": ("when,a,b", '"{t:%A, %B %d, %Y %I:%M:%S %p}",{a},{b}'),
    "short month names": ("when,a,b", "{t:%d-%b-%y %H:%M},{a},{b}"),
    "ctime": ("when,a,b", "{t:%a %b %d %H:%M:%S %Y},{a},{b}"),
    "compact": ("when;a;b", "{t:%Y%m%d%H%M};{a};{b}"),
    "compact with a short year": ("time,a,b", "{t:%y%m%d%H%M},{a},{b}"),
    "a and p": ("Date\tTime\ta\tb", "{t:%m/%d/%y}\t{t:%I:%M} {half}\t{a}\t{b}"),
    "interval": ("# period;a;b", "{t:%Y-%m-%dT%H:%M:%S}.0/{t:%Y-%m-%dT%H}:59:00.0;{a};{b}"),
    "settings above": ("Name:,a,b\nGain:,low,high", "{t},{a},{b}"),
    "local time and UTC": ("Time (LST),a,Time (GMT),b", "{t},{a},{t:%Y-%m-%d %H}:30:00,{b}"),
    "lower-case z": ("UTCDateTime,mac,a,b", "{t:%Y/%m/%dT%H:%M:%S}z,aa:bb,{a},{b}"),
    "dotted": ("Datum;Zeit;a;b", "{t:%d.%m.%y;%H.%M};{a};{b}"),
    "time last": ("a,b,Time,Date", "{a},{b},{t:%H:%M,%d/%m/%Y}"),
    "start and end": ("Start,End,a,b", "{t},{t:%Y-%m-%d %H}:59:59,{a},{b}"),
    "units in cells": ("time,a,b", '{t},{a} °C,"${b}"'),
    "chinese": ("时间,a,b", "{t:%Y}年{t:%m}月{t:%d}日 {t:%H}时,{a},{b}"),
    "spanish": ("fecha;a;b", "{t:%d} de marzo de {t:%Y %H:%M};{a};{b}"),
    "zone name": ("when,a,b", "{t} Europe/Berlin,{a},{b}"),
    "padded with NUL": ("time,site,a,b", "{t},roof\0\0,{a},{b}"),
    "station": ("Longitude (x),Latitude (y),Met station number,time,a,b", "-75.7,45.3,86071,{t},{a},{b}"),
    "closing time": ("opened,a,b,closed", "{unix}000,{a},{b},{unix}999"),
    "coordinates": ("time,lat,lon,a,b", "{t},51.{i},7.{i},{a},{b}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_table(layout):
    frame = reading(written(*LAYOUTS[layout], table())).frame
    assert list(frame) == ["a", "b"]
    assert_same(frame, table())


@pytest.mark.parametrize("row", ["{t},{a},{b}", "{t:%Y %m %d %H} {a} {b}"])
def test_no_header(row):
    assert_same(reading(written("", row, table())).frame, table())


@pytest.mark.parametrize(
    ("step", "head", "stamp"),
    [
        ("MS", "month", "{t:%Y-%m}"),
        ("MS", "month", "{t:%b-%y}"),
        ("MS", "date", "{t:%Y%m}"),
        ("MS", "period", "{t:%YM%m}"),
        ("MS", "date", "{t:%d/%m/%Y}"),
        ("MS", "date", "{t:%m/%d/%Y}"),
        ("MS", "Year,Month", "{t:%Y,%B}"),
        ("MS", "Year,Period", "{t:%Y,M%m}"),
        ("MS", "", "{t:%Y%m}"),
        ("MS", "date", "{t:%Y.%m}"),
        ("QS", "Year,Period", "{t.year},Q0{t.quarter}"),
        ("QS", "quarter", "{t.year}Q{t.quarter}"),
        ("QS", "Year,Quarter", "{t.year},Q{t.quarter}"),
        ("YS", "Year", "{t.year}"),
        ("W-MON", "week", "{t:%G-W%V}"),
        ("B", "Date", "{t:%d/%m/%y}"),
    ],
)
def test_long_steps(step, head, stamp):
    frame = table(step=step, start="1998-01-01")
    assert_same(reading(written(f"{head},a,b", stamp + ",{a},{b}", frame)).frame, frame)


def test_elapsed_seconds_keep_their_step():
    found = reading(
        written(
            "LabVIEW Measurement\t\nChannels\t2\t\nX0\t0\t0\n***End_of_Header***\nX_Value\ta\tb\tComment",
            "{i}.5\t{a}\t{b}",
            table(),
        )
    )
    assert (list(found.frame), found.step) == (["a", "b"], pd.Timedelta(seconds=1))


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("names", [["a", "b"], [0, 1]])
def test_no_time(index, names):
    frame = table().reset_index(drop=True).set_axis(names, axis=1)
    pd.testing.assert_frame_equal(reading(frame.to_csv(index=index)).frame, frame.rename(columns=str))


def test_several_header_rows_tell_namesakes_apart():
    frame = pd.concat({"north": table(), "south": table(seed=1)}, axis=1).rename_axis("Date")
    found = reading(frame.to_csv()).frame
    assert list(found) == ["north a", "north b", "south a", "south b"]
    assert_same(found, frame)


def test_totals_footers_and_repeated_headers_are_not_data():
    text = (
        table()[:30].to_csv(index_label="time") + table()[30:].to_csv(index_label="time") + "Total,1200,1300\n\nEnd\n"
    )
    assert_same(reading(text).frame, table())


def test_each_block_is_read_under_its_own_header():
    text = table()[:30].to_csv(index_label="time") + table()[30:][["b", "a"]].to_csv(index_label="time")
    assert_same(reading(text).frame, table())


def test_blank_cells_in_aligned_columns_stay_in_their_column():
    frame = table()
    frame.iloc[5:15, 0] = np.nan
    assert_same(reading(written("date time a b", "{t} {a:8.2f} {b:8.2f}", frame).replace("nan", "   ")).frame, frame)


@pytest.mark.parametrize(("head", "row"), [("time,a,b", "{t},1,5,2,{i}"), ("time,a,b,note", '{t},{a},{b},"x')])
def test_slipped_cells_are_refused(head, row):
    with pytest.raises(DataError, match=r"more cells|quotation"):
        reading(written(head, row, table()))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert list(reading(written("time,µg/m³,°C", "{t},{a},{b}", table()).encode(encoding)).frame) == ["µg/m³", "°C"]


def test_containers():
    book, archive = io.BytesIO(), io.BytesIO()
    table().to_excel(book, startrow=2, startcol=1)
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("data/readings.csv", table().to_csv())
        files.writestr("readme.txt", "Readings from the roof.")
    for content in (
        book.getvalue(),
        archive.getvalue(),
        table().to_parquet(),
        gzip.compress(table().to_csv().encode()),
    ):
        assert_same(reading(content).frame, table())


@pytest.mark.parametrize("name", ["readings.xls", "readings.ods"])
def test_older_and_open_workbooks(name):
    """Each holds the first five rows of `table()`, with its times as dates."""
    assert_same(reading((Path(__file__).parent / name).read_bytes()).frame, table()[:5])


def test_several_sheets_of_data_raise_a_question():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        table().to_excel(writer, sheet_name="north")
        table(seed=1).to_excel(writer, sheet_name="south")
    with pytest.raises(Ambiguous) as question:
        reading(book.getvalue())
    assert list(reading(book.getvalue(), sheet=question.value.choices["all of them"]).frame) == [
        "a north",
        "a south",
        "b north",
        "b south",
    ]


def test_long_tables_are_pivoted():
    frame = pd.concat({"north": table(), "south": table(seed=1)}, axis=1, names=["site", "parameter"])
    rows = (
        frame.rename_axis("time")
        .melt(ignore_index=False)
        .assign(unit="ppb", uncertainty=0.5)
        .sample(frac=1, random_state=0)
    )
    found = reading(rows.to_csv())
    assert_same(found.frame[["a north", "b north", "a south", "b south"]], frame)
    assert found.stations["south"] == {"a south": "a", "b south": "b"}


def test_entities_that_report_at_their_own_times():
    text = written("entity_id,state,last_changed", "sensor.a,{a},{t}\nsensor.b,{b},{t:%Y-%m-%d %H}:07:00", table())
    assert reading(text).frame.count().to_dict() == {"sensor.a": 60, "sensor.b": 60}


def test_time_across_the_columns():
    frame = table(step="YS", start="1960-01-01")
    text = frame.set_axis(frame.index.year).T.to_csv(index_label="Country")
    assert_same(reading(text).frame, frame)


def test_a_column_for_each_month():
    series = table(step="MS", start="2000-01-01")[["a"]]
    wide = pd.DataFrame(series.to_numpy().reshape(5, 12), range(2000, 2005), series.index[:12].strftime("%b"))
    assert_same(reading(wide.assign(Annual=wide.mean(axis=1)).to_csv(index_label="Year")).frame, series)


def by_hour(heading):
    series = table(72)[["a"]]
    wide = pd.DataFrame(series.to_numpy().reshape(3, 24), series.index[::24], map(heading.format, range(24)))
    return series, wide, wide.to_csv(index_label="date")


@pytest.mark.parametrize("heading", ["H{:02}", "{:02}:00"])
def test_a_column_for_each_hour(heading):
    series, wide, text = by_hour(heading)
    assert_same(reading(text).frame, series)
    assert_same(reading(text, time_columns="date").frame, wide)


def test_24_numbered_columns_raise_a_question():
    series, wide, text = by_hour("{}")
    with pytest.raises(Ambiguous) as question:
        reading(text)
    assert_same(reading(text, time_columns=question.value.choices["hours of the day"]).frame, series)
    assert_same(reading(text, time_columns=question.value.choices["channels"]).frame, wide)


@pytest.mark.parametrize("late_line", ["2021-03-14 12:00:00,1.5,No data", "2021-03-14 12:00:00,1.5"])
def test_a_word_or_a_short_row_after_many_decimals(late_line):
    frame = reading(table().to_csv() + late_line).frame
    assert_same(frame[:60], table())
    np.testing.assert_array_equal(frame.iloc[60], [1.5, np.nan])


def test_without_a_time_a_gap_keeps_its_place():
    frame = table().reset_index(drop=True)
    frame.iloc[7] = np.nan
    for text in (frame.to_csv(), frame.to_csv(index=False, na_rep="NA")):
        pd.testing.assert_frame_equal(reading(text).frame, frame)
    assert "Empty rows were skipped (1)" in " ".join(reading(frame.to_csv(index=False)).notes)
    frame.iloc[9, 0] = np.nan  # now the file shows that it leaves gaps blank
    pd.testing.assert_frame_equal(reading(frame.to_csv(index=False)).frame, frame)


@pytest.mark.parametrize("slip", ["Température", "température.", "tempe\u0301rature", "ｔempérature"])
def test_a_slip_in_a_label_makes_no_new_channel(slip):
    text = written("time,parameter,value", "{t},température,{a}\n{t},CO,{b}\n{t},Co,{b}", table())
    assert reading(text.replace("température", slip, 1)).frame.count().to_dict() == {
        "température": 60,
        "CO": 60,
        "Co": 60,
    }


def test_prose_above_a_spaced_table_is_not_its_header():
    head = "Heathrow\nMissing data is marked by ---.\n yyyy mm a b\n         degC days"
    frame = table(step="MS")
    found = reading(written(head, " {t.year} {t.month:2} {a:6}* {b:6} Provisional", frame)).frame
    assert list(found) == ["a", "b"]
    assert_same(found, frame)


def test_a_measurement_with_a_name_like_a_time_is_not_the_time():
    found = reading(written("residence time,b", "{a},{b}", table() + 20000))
    assert (found.start, found.selected) == (None, ("residence time", "b"))
