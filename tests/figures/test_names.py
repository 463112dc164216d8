import html

import pytest
from hypothesis import given, strategies as st
from rich.cells import cell_len

import cigraph
from cigraph.figures.checks import forecast_figure
from cigraph.figures.graph import matrix_figure
from cigraph.figures.names import hover_text, lines_of, short_names
from cigraph.figures.penalised import blocks_figure
from cigraph.figures.series import coverage_figure

PARTS = ["feedwater", "flue_gas", "drum", "economiser"]
BOILER = [f"Boiler_number_one_{part}_temperature_C" for part in PARTS]
WORDS = st.sampled_from(["Boiler", "_", " ", "temperature", "1", "12", "A", "温度", "…", "x" * 30, " #2", "é"])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=12).map("".join), max_size=20), st.integers(8, 24))
def test_labels_are_distinct_and_fit(names, longest):
    labels = short_names(names, longest)
    assert len(set(labels.values())) == len(set(names))
    assert all(cell_len(label) <= longest for label in labels.values())
    assert all(label == name for name, label in labels.items() if cell_len(name) <= longest)
    assert all("".join(lines_of(label, 7)) == label for label in labels.values())


@pytest.mark.parametrize(
    ("pattern", "parts"),
    [
        ("Boiler_{}_temperature_C", ["feedwater", "exhaust", "drum"]),
        ("Boiler_stage_{}_outlet_temperature_C", ["1", "2", "12", "120"]),
        ("Vanguard FTSE {} UCITS ETF Accumulation GBP", ["Japan", "Europe", "250", "Emerging"]),
        ("PlantNorthLineTwo{}PressureAverage", ["Inlet", "Outlet"]),
        ("A name that differs only at its very end, {}", ["left", "right"]),
        ("北京市朝阳区{}监测站细颗粒物浓度", ["奥体", "农展馆"]),
    ],
)
def test_the_part_that_differs_is_kept(pattern, parts):
    labels = short_names(map(pattern.format, parts), 16).values()
    assert all(part in label for part, label in zip(parts, labels, strict=True))


def test_names_that_differ_in_two_places_keep_both():
    sites, gases = ("Aotizhongxin", "Wanshouxigong", "Wanliu park"), ("NO2", "PM10", "PM2.5")
    labels = short_names([f"Station {site} hourly mean of {gas}" for site in sites for gas in gases], 16)
    assert all(name.split()[1][:4] in label and name.split()[-1] in label for name, label in labels.items())


def test_a_unit_goes_first_and_as_a_whole():
    names = [f"{gas} (µg/m³) {site}" for gas in ("NO2", "PM10") for site in ("Wald", "Flughafen Nord")]
    labels = ["NO2 (µg/m³) Wald", "NO2…Flughafen Nord", "PM10 (µg/m³) Wald", "PM10…Flughafen Nord"]
    assert list(short_names(names).values()) == labels
    parts = short_names([f"Wind direction (°) Wald ({part})" for part in ("east", "north")]).values()
    assert all(part in label for part, label in zip(("east", "north"), parts, strict=True))


def test_a_long_hover_is_broken_between_names():
    assert hover_text(f"{BOILER[0]} – {BOILER[1]}: 0.3").split("<br>") == [f"{BOILER[0]} –", f"{BOILER[1]}:", "0.3"]


def test_every_figure_tells_each_shortened_name_on_hover():
    frame = cigraph.simulate(channels=4, rows=600, edges=4)[0].set_axis(BOILER, axis=1)
    model = cigraph.rank_graphs(frame).best
    results = [
        model,
        cigraph.bootstrap_graph(model, resamples=20),
        cigraph.rolling_graphs(model),
        cigraph.compare_groups(model),
        cigraph.build_portfolio(frame / 100, quotes="returns"),
    ]
    figures = [result.plot() for result in results]
    figures += [model.plot_spectra(), matrix_figure(model.graph), coverage_figure(model.prepared)]
    figures.append(forecast_figure(cigraph.check_model(model)))
    figures.append(blocks_figure(cigraph.fit_multiperiod(frame).solution, BOILER))
    for figure in figures:
        meanings = {}
        for note in figure.layout.annotations:
            if "…" in note.text:
                assert meanings.setdefault(note.text, note.hovertext) == note.hovertext
        assert all(name in html.unescape(" ".join(meanings.values())) for name in BOILER)
