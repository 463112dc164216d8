"""Invented readings in each agency's layout, and in files that state their types."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray

from cigraph import DataError
from cigraph.reading.profiles import profiles
from tests.reading.samples import assert_same, reading, table

HOURS = table(72, start="2001-03-12")["a"].round(1)
BAD = 5  # the row that each file marks as invalid or missing


def rows(template, good="", bad="", code=None):
    """The fields are the start `t`, the end `e`, the hour `h` from 1, the value `v`, its tenths `n`, the flag `f`."""
    lines = []
    for place, (start, value) in enumerate(HOURS.items()):
        tenths = round(10 * value)
        value, tenths = (code, code) if place == BAD and code is not None else (value, tenths)
        fields = {"v": value, "n": tenths, "f": bad if place == BAD else good, "s": 3600 * place}
        lines.append(template.format(t=start, e=start + pd.Timedelta("1h"), h=start.hour + 1, **fields))
    return "\n".join(lines) + "\n"


def days(opening, cell, good="", bad=""):
    cells = np.reshape(rows(cell, good, bad).splitlines(), (3, 24))
    return "".join(f"{day:{opening}}{''.join(own)}\n" for day, own in zip(HOURS.index[::24], cells, strict=True))


ISD_REPORT = "4+51470-000460FM-12+002599999V020" + "2401N00401" + "9999999N" + "010000199"
FILES = {
    "airbase": days("%Y-%m-%d", "\t{v:.3f}\t{f}", 1, -1),
    "eea_csv": "Countrycode,AirQualityStationEoICode,AirPollutant,Concentration,UnitOfMeasurement,DatetimeBegin,"
    "Validity\n"
    + rows("BE,BE01,NO2,{v},µg/m3,{t} +01:00,{f}", 2, -99),
    "eea_parquet": "Samplingpoint,Pollutant,Start,End,Value,Unit,Validity\n"
    + rows("NL/1,8,{t},{e},{v},ug.m-3,{f}", 1, -1),
    "epa_aqs": "State Code,County Code,Site Num,Parameter Code,POC,Parameter Name,Date Local,Time Local,"
    "Sample Measurement,MDL\n"
    + rows("06,037,0002,44201,1,Ozone,{t:%Y-%m-%d,%H:%M},{v},0.{h}", code=""),
    "epa_airnow": "Agency,Site,Site AQS,Param,Date (LST),Time (LST),Value,QC Code\n"
    + rows("X,Creek,37,O3,{t:%m/%d/%Y,%H:%M},{v},{f}", 0, 9),
    "uk_air": "Hourly data supplied by UK-air\nDate,Time,Ozone,Status\n"
    + rows("{t:%d/%m/%Y},{h:02}:00:00,{v},{f}", "V ugm-3", "", "No data"),
    "openaq": "location,utc,parameter,value,unit\n" + rows("Cardiff,{e:%Y-%m-%dT%H:%M:%SZ},o3,{v},ppm", code=-999),
    "madrid_hourly": "ESTACION;MAGNITUD;PUNTO_MUESTREO;ANO;MES;DIA"
    + "".join(f";H{hour:02};V{hour:02}" for hour in range(1, 25))
    + "\n"
    + days("4;8;4_8;%Y;%m;%d", ";{v:05};{f}", "V", "N"),
    "cpcb": "CENTRAL POLLUTION CONTROL BOARD\nFrom Date,To Date,NO2\n"
    + rows("{t:%d-%m-%Y %H:%M},{e:%d-%m-%Y %H:%M},{v}", code="None"),
    "taiwan": f"日期,測站,測項,{','.join(map(str, range(24)))}\n" + days("%Y/%m/%d,豐原,O3", ",{v}{f}", "", "#"),
    "noaa_isd_csv": "STATION,DATE,TMP,MW1\n" + rows('037,{t:%Y-%m-%dT%H:%M:%S},"{n:+05},{f}","10,1"', 1, 3),
    "noaa_isd": rows("000003772099999{t:%Y%m%d%H%M}" + ISD_REPORT + "{n:+05}{f}+99999999999", 1, 7),
    "noaa_isd_lite": rows("{t:%Y %m %d %H} {n:5}" + " -9999" * 7, code=-9999),
    "ndbc": "#YY  MM DD hh mm WDIR WSPD\n#yr  mo dy hr mn degT m/s\n" + rows("{t:%Y %m %d %H %M} 999 {v}", code=99.0),
    "knmi": "# STN,YYYYMMDD,   HH,   DD\n" + rows("  260,{t:%Y%m%d},{h:5},{v:5}", code=990),
    "dwd": "STATIONS_ID;MESS_DATUM;QN_9;TT_TU;eor\n" + rows("  41;{t:%Y%m%d%H};  3;{v:6};eor", code=-999),
    "campbell": 'TOA5,Mast,CR1000\nTIMESTAMP,RECORD,T_Avg\nTS,RN,degC\n,,Avg\n' + rows('"{e}",{s},{v}', code='"NAN"'),
    "epw": "LOCATION,Here,-,X,Y,1,50.5,5.5,1.0,10\n" + "COMMENTS,1,2,3,4,5,6\n" * 6 + "DATA PERIODS,1,1\n"
    + rows("{t:%Y,%m,%d},{h},60,A7,{v}", code=99.9),
    "tmy3": '7,"HERE",NC,-5.0,36.1,-79.9,273\nDate (MM/DD/YYYY),Time (HH:MM),ETR (W/m^2),GHI source\n'
    + rows("{t:%m/%d/%Y},{h:02}:00,{v},{h}", code=-9900),
    "nasa_ames": "15, 1001\nA\nB\nC\nD\n1, 1\n2001, 03, 12, 2001, 03, 15\n3600\nUTC, s\n1\n0.1\n777\n"
    "O3, ppb\n0\nUTC, O3\n"
    + rows("{s}, {n}", code=777),
}  # fmt: skip
MARK_THE_END = {"uk_air", "openaq", "madrid_hourly", "knmi", "campbell", "epw", "tmy3"}


@pytest.mark.parametrize("name", FILES)
def test_formats_give_the_same_readings(name):
    found = reading(FILES[name].encode(profiles()[name].encoding or "utf-8"))
    expected = HOURS.mask(np.arange(72) == BAD).shift(int(name in MARK_THE_END), freq="h")
    assert found.decided("file_format") == profiles()[name].title
    assert_same(found.to_frame(), expected.to_frame())
    assert found.stamps == ("end" if name in MARK_THE_END else None)


def test_stamps_that_end_their_interval_move_together_or_not_at_all():
    ending = FILES["uk_air"], FILES["openaq"], FILES["campbell"]
    for files, start, stamps in ((ending, "01:00", "end"), ((*ending, FILES["dwd"]), "00:00", None)):
        found = reading(*files)
        assert (len(found.frame), f"{found.start:%H:%M}", found.stamps) == (72, start, stamps)
        assert (found.frame.dropna().nunique(axis=1) == 1).all()


def test_what_files_say_about_channels_is_kept():
    def facts(text):
        return tuple(next(iter(reading(text).to_frame().attrs["channels"].values())).values())

    assert facts(FILES["epw"]) == ("Here", "dry bulb temperature", "°C", 50.5, 5.5)
    assert facts(FILES["eea_csv"]) == ("BE01", "NO2", "µg/m3", None, None)
    assert facts(FILES["campbell"]) == ("Mast", "T_Avg", "degC", None, None)
    assert facts(FILES["uk_air"]) == (None, "Ozone", "ugm-3", None, None)
    assert facts("time,lat,lon,site,T (°C)\n" + rows("{t},51.5,-0.1,Roof,{v}")) == ("Roof", "T", "°C", 51.5, -0.1)
    assert facts("Site Name,,Roof\nLatitude,,56.4\ntime,a\n" + rows("{t},{v}")) == ("Roof", "a", None, 56.4, None)


def test_the_user_overrules_a_format():
    assert reading(FILES["knmi"], missing_codes="none").frame["DD"].max() == 990
    assert reading(FILES["noaa_isd_lite"], file_format="none").frame.iloc[0, 0] == 10 * HOURS.iloc[0]
    with pytest.raises(DataError, match="Did you mean 'knmi'"):
        reading(FILES["knmi"], file_format="kmni")


def test_the_docs_list_every_format():
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    assert set(profiles()) <= set(re.findall(r"`(\w+)`", page))


@pytest.mark.parametrize("engine", ["scipy", "h5netcdf"])
def test_netcdf(engine, tmp_path):
    data = xarray.DataArray(table(), dims=["time", "station"], attrs={"units": "K"}).to_dataset(name="T")
    meanings = {"flag_values": [0, 2], "flag_meanings": "good bad"}
    data = data.assign(p=data["T"][:, 0].drop_vars("station"), lat=51.5)
    data = data.assign(p_qc=("time", np.int32([2] * 4 + [0] * 56), meanings))
    data.to_netcdf(tmp_path / "a.nc", engine=engine)
    content = (tmp_path / "a.nc").read_bytes()
    found = reading(content)
    assert_same(found.frame[["T a", "T b"]], table())
    assert (found.frame["p"].count(), found.facts["T a"].unit, found.facts["p"].latitude) == (56, "K", 51.5)
    with pytest.raises(DataError, match="damaged"):
        reading(content[:200])


def test_parquet_keeps_zones_durations_and_codes_in_single_precision():
    zoned = table().tz_localize("America/Santiago")
    assert reading(zoned.to_parquet()).frame.index.equals(zoned.index)
    assert reading(table().set_axis(pd.to_timedelta(10 * np.arange(60), "s")).to_parquet()).step == pd.Timedelta("10s")
    coded = table().astype(np.float32)
    coded.iloc[:3] = np.float32(-999.9), np.float32(12.3)
    assert reading(coded.to_parquet()).frame.count().tolist() == [57, 60]
    assert reading(coded.to_parquet(), missing_codes="12.3").frame.count().tolist() == [60, 57]


def test_merged_cells_name_the_site_of_all_their_rows():
    book = io.BytesIO()
    pd.concat({"North": table(), "South": table(seed=1)}, names=["site", "time"]).to_excel(book)
    assert_same(reading(book.getvalue()).frame[["a South", "b South"]], table(seed=1))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports its cap on the address space")
def test_a_table_that_cannot_fit_under_a_cap_is_refused():
    program = """if True:
        import re, resource, cigraph.api.reading as api
        upload = api.Upload("a.csv", b"1,2,3,4,5,6,7,8,9,0\\n" * 3_000_000)
        used = 1024 * int(re.search(r"VmSize:\\s+(\\d+)", open("/proc/self/status").read())[1])
        resource.setrlimit(resource.RLIMIT_AS, (used + 300 * 2**20,) * 2)
        api.inspect(upload)"""
    outcome = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert outcome.returncode == 1 and "not enough memory" in outcome.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_wide_table_is_read_under_a_cap(tmp_path):
    pd.DataFrame(np.random.default_rng(0).integers(10, 99, (1500, 1500))).to_csv(tmp_path / "a.csv", index=False)
    command = ["bash", "-c", 'ulimit -v 4194304; exec "$0" -m cigraph inspect a.csv', sys.executable]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.startswith("1,500 rows")
